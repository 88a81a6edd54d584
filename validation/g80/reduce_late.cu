// Steps 4 to 7 of the reduction ladder in Harris, "Optimizing Parallel Reduction in CUDA", at the
// published sizes (4 Mi integers, 128 threads a block) except step 4, which sums half as many and
// still lasts about 0.5 ms on the card. The slides do not give step 7's grid; 64 blocks is the
// default of the SDK's reduction sample. Steps 5 to 7 rely on a warp running in lockstep, as it
// does on these cards.
#include "reduce.cuh"

constexpr int THREADS = 128;

// Folds 64 values into part[0], using the first warp alone and no barrier.
__device__ inline void fold_in_warp(volatile int* part, unsigned t) {
#pragma unroll
  for (int half = 32; half > 0; half /= 2) part[t] += part[t + half];
}

// Folds THREADS values into part[0], with no loop.
__device__ inline void fold_unrolled(int* part, unsigned t) {
  __syncthreads();
  if (t < 64) part[t] += part[t + 64];
  __syncthreads();
  if (t < 32) fold_in_warp(part, t);
}

// Step 4: each thread adds two elements as it loads them.
__global__ void two_loads(int* to, const int* from) {
  extern __shared__ int part[];
  unsigned t = threadIdx.x, i = blockIdx.x * (2 * blockDim.x) + t;
  part[t] = from[i] + from[i + blockDim.x];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) to[blockIdx.x] = part[0];
}

// Step 5: the loop stops when one warp can finish alone.
__global__ void warp_tail(int* to, const int* from) {
  extern __shared__ int part[];
  unsigned t = threadIdx.x, i = blockIdx.x * (2 * blockDim.x) + t;
  part[t] = from[i] + from[i + blockDim.x];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 32; half /= 2) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t < 32) fold_in_warp(part, t);
  if (t == 0) to[blockIdx.x] = part[0];
}

// Step 6: the block size is a constant and the loop is gone.
__global__ void no_loop(int* to, const int* from) {
  extern __shared__ int part[];
  unsigned t = threadIdx.x, i = blockIdx.x * (2 * THREADS) + t;
  part[t] = from[i] + from[i + THREADS];
  fold_unrolled(part, t);
  if (t == 0) to[blockIdx.x] = part[0];
}

// Step 7: a small grid walks the whole array, each thread keeping its sum in shared memory.
__global__ void many_loads(int* to, const int* from, unsigned n) {
  extern __shared__ int part[];
  unsigned t = threadIdx.x;
  part[t] = 0;
#pragma unroll 1
  for (unsigned i = blockIdx.x * (2 * THREADS) + t; i < n; i += gridDim.x * (2 * THREADS))
    part[t] += from[i] + from[i + THREADS];
  fold_unrolled(part, t);
  if (t == 0) to[blockIdx.x] = part[0];
}

int main() {
  constexpr int n = 4 << 20, bytes = THREADS * sizeof(int), any = 65535;
  measure("step_4", n / 2, 2 * THREADS, any,
          [](int blocks, int* to, int* from, int) { two_loads<<<blocks, THREADS, bytes>>>(to, from); });
  measure("step_5", n, 2 * THREADS, any,
          [](int blocks, int* to, int* from, int) { warp_tail<<<blocks, THREADS, bytes>>>(to, from); });
  measure("step_6", n, 2 * THREADS, any,
          [](int blocks, int* to, int* from, int) { no_loop<<<blocks, THREADS, bytes>>>(to, from); });
  measure("step_7", n, 2 * THREADS, 64,
          [](int blocks, int* to, int* from, int count) { many_loads<<<blocks, THREADS, bytes>>>(to, from, count); });
  printf("check ok\n");
}
