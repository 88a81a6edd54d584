// nvcc: -lineinfo
// Block reduction whose last steps count on the lanes of a warp moving in lockstep.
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

__global__ void reduce(const int* in, int* out) {
  __shared__ int part[128];
  int t = threadIdx.x;
  part[t] = in[blockIdx.x * 128 + t];
  __syncthreads();
  if (t < 64) part[t] += part[t + 64];
  __syncthreads();
  if (t < 32) {
    volatile int* v = part;
    int sum = v[t];
    for (int s = 32; s > 0; s /= 2) {
      sum += v[t + s];  // BUG: race
      v[t] = sum;       // BUG: race
    }
    if (t == 0) out[blockIdx.x] = sum;
  }
}

int main() {
  std::vector<int> h(256);
  for (int i = 0; i < 256; i++) h[i] = i % 10 + 1;
  int *in = toDevice(h), *out = toDevice(std::vector<int>(2));
  reduce<<<2, 128>>>(in, out);
  printf("sum = %d\n", fetch(out) + fetch(out + 1));
  cudaFree(in);
  cudaFree(out);
  return 0;
}
