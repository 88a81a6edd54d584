// Steps 1 to 3 of the reduction ladder in Harris, "Optimizing Parallel Reduction in CUDA".
// 128 threads a block, as published. The published size is 4 Mi integers; this sums 1 Mi, which
// still lasts over 0.4 ms on the card, so the rate should be the same to within a few percent.
#include "reduce.cuh"

constexpr int THREADS = 128;

// Step 1: a remainder picks the threads that add, so every warp diverges. `one` is 1; as a
// parameter, it keeps the compiler from seeing a power of two and masking instead of dividing.
__global__ void by_remainder(int* to, const int* from, unsigned one) {
  extern __shared__ int part[];
  unsigned t = threadIdx.x;
  part[t] = from[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned gap = one; gap < blockDim.x; gap *= 2) {
    if (t % (2 * gap) == 0) part[t] += part[t + gap];
    __syncthreads();
  }
  if (t == 0) to[blockIdx.x] = part[0];
}

// Step 2: the lowest threads add, at a growing stride, so they collide in the banks.
__global__ void by_stride(int* to, const int* from) {
  extern __shared__ int part[];
  unsigned t = threadIdx.x;
  part[t] = from[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    unsigned slot = 2 * gap * t;
    if (slot < blockDim.x) part[slot] += part[slot + gap];
    __syncthreads();
  }
  if (t == 0) to[blockIdx.x] = part[0];
}

// Step 3: the upper half is folded onto the lower half, with no conflict.
__global__ void by_halves(int* to, const int* from) {
  extern __shared__ int part[];
  unsigned t = threadIdx.x;
  part[t] = from[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) to[blockIdx.x] = part[0];
}

int main() {
  constexpr int n = 1 << 20, bytes = THREADS * sizeof(int), any = 65535;
  measure("step_1", n, THREADS, any,
          [](int blocks, int* to, int* from, int) { by_remainder<<<blocks, THREADS, bytes>>>(to, from, 1); });
  measure("step_2", n, THREADS, any,
          [](int blocks, int* to, int* from, int) { by_stride<<<blocks, THREADS, bytes>>>(to, from); });
  measure("step_3", n, THREADS, any,
          [](int blocks, int* to, int* from, int) { by_halves<<<blocks, THREADS, bytes>>>(to, from); });
  printf("check ok\n");
}
