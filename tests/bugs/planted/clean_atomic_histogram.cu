// nvcc: -lineinfo
// Shared and global counters that are only ever updated atomically.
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

__global__ void histogram(const unsigned char* data, int n, unsigned* bins) {
  __shared__ unsigned local[32];
  if (threadIdx.x < 32) local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&local[data[i] / 8], 1);
  __syncthreads();
  if (threadIdx.x < 32) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

int main() {
  std::vector<unsigned char> h(5003);
  for (size_t i = 0; i < h.size(); i++) h[i] = i * i;
  unsigned char* data = toDevice(h);
  unsigned* bins = toDevice(std::vector<unsigned>(32));
  histogram<<<5, 96>>>(data, h.size(), bins);
  printf("%u %u\n", fetch(bins), fetch(bins + 31));
  cudaFree(data);
  cudaFree(bins);
  return 0;
}
