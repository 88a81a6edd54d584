// A copy, two launches in an NVTX range, and a copy back.

#include <nvtx3/nvToolsExt.h>

constexpr int kBlocks = 60;
constexpr int kThreads = 256;

__global__ void scale(float* values) { values[blockIdx.x * kThreads + threadIdx.x] *= 2; }

int main() {
  static float host[kBlocks * kThreads];
  float* values;
  cudaStream_t stream;
  cudaMalloc(&values, sizeof host);
  cudaStreamCreate(&stream);
  cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
  nvtxRangePushA("scale \"twice\"");
  scale<<<kBlocks, kThreads>>>(values);
  scale<<<kBlocks, kThreads, 0, stream>>>(values);
  cudaDeviceSynchronize();
  nvtxRangePop();
  return cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
}
