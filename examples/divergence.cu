// Divergence. A warp has one instruction for all its 32 threads. If odd and even threads take different paths, it
// runs both, each with half its lanes idle. If odd and even warps do, each runs only its own.

#include <cstdio>
#include <set>
#include <vector>

constexpr int kThreads = 256;
constexpr int kItems = 48 * kThreads;
constexpr int kSteps = 100;

__device__ float grow(float value) {
  for (int step = 0; step < kSteps; ++step) value = value * 1.01f + 1;
  return value;
}

__device__ float settle(float value) {
  for (int step = 0; step < kSteps; ++step) value = value * value * 0.2f + 0.5f;
  return value;
}

__global__ void split_by_thread(float* values) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (threadIdx.x % 2 == 0) {  // slow: every warp goes both ways
    values[i] = grow(values[i]);
  } else {
    values[i] = settle(values[i]);
  }
}

__global__ void split_by_warp(float* values) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (threadIdx.x / 32 % 2 == 0) {
    values[i] = grow(values[i]);
  } else {
    values[i] = settle(values[i]);
  }
}

// The two versions give the same values in another order.
std::multiset<float> results_of(void (*kernel)(float*)) {
  std::vector<float> values(kItems, 1);
  const size_t bytes = kItems * sizeof(float);
  float* on_device;
  cudaMalloc(&on_device, bytes);
  cudaMemcpy(on_device, values.data(), bytes, cudaMemcpyHostToDevice);
  kernel<<<kItems / kThreads, kThreads>>>(on_device);
  cudaMemcpy(values.data(), on_device, bytes, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  return {values.begin(), values.end()};
}

int main() {
  const auto slow = results_of(split_by_thread);
  const auto fast = results_of(split_by_warp);
  const bool agree = cudaGetLastError() == cudaSuccess && slow == fast;
  std::puts(agree ? "The two versions agree." : "FAILED");
  return agree ? 0 : 1;
}
