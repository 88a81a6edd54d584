// SPs and SFUs. The front end can issue twice as often as the SPs can take an instruction, and a special function
// holds the SFUs four times as long as a multiply-add holds the SPs. Done one after the other, the two kinds of work
// take the sum of their times; mixed in one loop, they take little more than the longer.

#include <cstdio>
#include <vector>

constexpr int kThreads = 512;
constexpr int kItems = 16 * kThreads;
constexpr int kSteps = 64;

__device__ float four_multiply_adds(float y) { return ((((y * 0.9f + 1) * 0.8f + 2) * 0.7f + 3) * 0.6f + 4); }

__global__ void one_then_the_other(float* results) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  float x = i + 1, y = i;
  for (int step = 0; step < kSteps; ++step) x = rsqrtf(x);  // slow: the SPs stand idle
  __syncthreads();
  for (int step = 0; step < kSteps; ++step) y = four_multiply_adds(y);
  results[i] = x + y;
}

__global__ void alternating(float* results) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  float x = i + 1, y = i;
  for (int step = 0; step < kSteps; ++step) {
    x = rsqrtf(x);
    y = four_multiply_adds(y);
  }
  results[i] = x + y;
}

int main() {
  std::vector<float> slow(kItems), fast(kItems);
  const size_t bytes = kItems * sizeof(float);
  float* results;
  cudaMalloc(&results, bytes);

  one_then_the_other<<<kItems / kThreads, kThreads>>>(results);
  cudaMemcpy(slow.data(), results, bytes, cudaMemcpyDeviceToHost);
  alternating<<<kItems / kThreads, kThreads>>>(results);
  cudaMemcpy(fast.data(), results, bytes, cudaMemcpyDeviceToHost);

  cudaFree(results);
  const bool agree = cudaGetLastError() == cudaSuccess && slow == fast;
  std::puts(agree ? "The two versions agree." : "FAILED");
  return agree ? 0 : 1;
}
