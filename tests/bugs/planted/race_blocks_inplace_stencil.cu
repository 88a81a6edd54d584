// nvcc: -lineinfo
// Smooths an array in place; the barrier separates reads from writes within a block only.
#include <cstdio>
#include <vector>

template <typename T>
static T* toDevice(const std::vector<T>& h) {
  T* d;
  cudaMalloc(&d, h.size() * sizeof(T));
  cudaMemcpy(d, h.data(), h.size() * sizeof(T), cudaMemcpyHostToDevice);
  return d;
}

template <typename T>
static T fetch(const T* d) {
  T v{};
  cudaMemcpy(&v, d, sizeof v, cudaMemcpyDeviceToHost);
  return v;
}

__global__ void smooth(float* a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int d = -1; d <= 1; d++) {
    int j = min(max(i + d, 0), n - 1);
    sum += a[j];  // BUG: race
  }
  __syncthreads();
  a[i] = sum / 3;  // BUG: race
}

int main() {
  const int n = 512;
  std::vector<float> h(n);
  for (int i = 0; i < n; i++) h[i] = i % 7 * 3.0f;
  float* a = toDevice(h);
  smooth<<<n / 128, 128>>>(a, n);
  printf("a[128] = %.2f\n", fetch(a + 128));
  cudaFree(a);
  return 0;
}
