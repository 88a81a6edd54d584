// SPs and SFUs. The front end can issue twice as often as the SPs can take an instruction, and a special function
// holds the SFUs four times as long as a multiply-add holds the SPs. Done one after the other, the two kinds of work
// take the sum of their times; mixed in one loop, they take little more than the longer.

#include <cstdio>
#include <vector>

constexpr int kThreads = 512;
constexpr int kItems = 16 * kThreads;
constexpr int kSteps = 64;

__device__ void four_multiply_adds(float4& y, float c) { y = {y.x * c + c, y.y * c + c, y.z * c + c, y.w * c + c}; }

__global__ void one_then_the_other(float* results, float c) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  float x = i + 1;
  float4 y = {x, -x, 2 * x, -3 * x};
  for (int step = 0; step < kSteps; ++step) x = rsqrtf(x);  // slow: the SPs stand idle
  __syncthreads();
  for (int step = 0; step < kSteps; ++step) four_multiply_adds(y, c);
  results[i] = x + y.x + y.y + y.z + y.w;
}

__global__ void alternating(float* results, float c) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  float x = i + 1;
  float4 y = {x, -x, 2 * x, -3 * x};
  for (int step = 0; step < kSteps; ++step) {
    x = rsqrtf(x);
    four_multiply_adds(y, c);
  }
  results[i] = x + y.x + y.y + y.z + y.w;
}

int main() {
  std::vector<float> slow(kItems), fast(kItems);
  const size_t bytes = kItems * sizeof(float);
  float* results;
  cudaMalloc(&results, bytes);

  one_then_the_other<<<kItems / kThreads, kThreads>>>(results, 0.5f);
  cudaMemcpy(slow.data(), results, bytes, cudaMemcpyDeviceToHost);
  alternating<<<kItems / kThreads, kThreads>>>(results, 0.5f);
  cudaMemcpy(fast.data(), results, bytes, cudaMemcpyDeviceToHost);

  cudaFree(results);
  const bool agree = cudaGetLastError() == cudaSuccess && slow == fast;
  std::puts(agree ? "The two versions agree." : "FAILED");
  return agree ? 0 : 1;
}
