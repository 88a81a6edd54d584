// nvcc: -lineinfo
// Single-pass sum: fences and a counter hand the partial results to the block that finishes last.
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

__device__ int blockSum(int v) {
  __shared__ int part[64];
  part[threadIdx.x] = v;
  for (int s = 32; s > 0; s /= 2) {
    __syncthreads();
    if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s];
  }
  __syncthreads();
  return part[0];
}

__global__ void sum(const int* in, int* partial, int* total) {
  __shared__ bool last;
  int s = blockSum(in[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = s;
    __threadfence();
    last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!last) return;
  s = blockSum(threadIdx.x < gridDim.x ? partial[threadIdx.x] : 0);
  if (threadIdx.x == 0) *total = s;
}

int main() {
  const int blocks = 20;
  int *in = toDevice(std::vector<int>(blocks * 64, 3)), *partial, *total;
  cudaMalloc(&partial, blocks * sizeof(int));
  cudaMalloc(&total, sizeof(int));
  for (int pass = 0; pass < 2; pass++) sum<<<blocks, 64>>>(in, partial, total);
  printf("total = %d\n", fetch(total));
  cudaFree(in);
  cudaFree(partial);
  cudaFree(total);
  return 0;
}
