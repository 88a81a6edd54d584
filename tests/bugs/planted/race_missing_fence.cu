// nvcc: -lineinfo
// Single-pass sum: the block that finishes last adds up the partial results.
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

__device__ unsigned finished;

__global__ void sum(const int* in, int* partial, int* total) {
  __shared__ int blockSum;
  if (threadIdx.x == 0) blockSum = 0;
  __syncthreads();
  atomicAdd(&blockSum, in[blockIdx.x * blockDim.x + threadIdx.x]);
  __syncthreads();
  if (threadIdx.x != 0) return;
  partial[blockIdx.x] = blockSum;  // BUG: race
  if (atomicAdd(&finished, 1) == gridDim.x - 1) {
    int s = 0;
    for (int b = 0; b < gridDim.x; b++) s += partial[b];  // BUG: race
    *total = s;
  }
}

int main() {
  const int blocks = 12;
  int* in = toDevice(std::vector<int>(blocks * 64, 2));
  int *partial = toDevice(std::vector<int>(blocks)), *total = toDevice(std::vector<int>(1));
  sum<<<blocks, 64>>>(in, partial, total);
  printf("total = %d\n", fetch(total));
  cudaFree(in);
  cudaFree(partial);
  cudaFree(total);
  return 0;
}
