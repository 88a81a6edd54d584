// What the page's tests look at: a kernel with something for each view, and argv[1] launches of a small one.

#include <cstdlib>

template <int kStride>
__global__ void mixed(float* values) {
  __shared__ float tile[256 * kStride];
  const int i = blockIdx.x * 256 + threadIdx.x;
  float x = values[2 * i], y = x;  // </script><img src="//example.invalid" onerror="alert(1)"> &amp; $&
  for (int step = 0; step < 8; ++step) {
    x = rsqrtf(x + 1);
    y = y * 0.5f + x;
    *static_cast<volatile float*>(&tile[threadIdx.x * kStride]) = y;  // conflicts
  }
  values[2 * i + 1] = x + y;
}

__global__ void small(float* values) { values[threadIdx.x] += 1; }

int main(int, char** argv) {
  float* values;
  cudaMalloc(&values, 2 * 96 * 256 * sizeof(float));
  cudaMemset(values, 0, 2 * 96 * 256 * sizeof(float));
  mixed<8><<<96, 256>>>(values);
  for (int launch = 0; launch < std::atoi(argv[1]); ++launch) small<<<1 + launch % 2, 32>>>(values);
  return cudaDeviceSynchronize();
}
