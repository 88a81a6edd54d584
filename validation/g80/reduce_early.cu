// Steps 1 to 3 of the reduction ladder in Harris, "Optimizing Parallel Reduction in CUDA".
// 128 threads a block, as published. The published size is 4 Mi integers; this sums 1 Mi, which
// still lasts over 0.4 ms on the card, so the rate should be the same to within a few percent.
#include "support.cuh"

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

// Sums n integers, launching again on the partial sums until one is left. Every level is padded
// with zeros to a whole block, so that the kernels need no bounds test.
// launch(blocks, to, from, count) starts one level; a block takes `span` elements at a time.
template <class Launch>
static void measure(const char* name, int n, int span, int max_blocks, Launch launch) {
  std::vector<int> data(n);
  int want = 0;
  for (int i = 0; i < n; i++) want += data[i] = (i * 2654435761u) >> 24;

  std::vector<int*> level = {upload(data)};
  std::vector<int> count = {n};
  while (count.back() > 1) {
    int blocks = (count.back() + span - 1) / span;
    count.push_back(blocks < max_blocks ? blocks : max_blocks);
    level.push_back(upload(std::vector<int>(count.back() + span)));
  }
  double ms = milliseconds([&] {
    for (size_t k = 1; k < level.size(); k++) launch(count[k], level[k], level[k - 1], count[k - 1]);
  });
  require(download(level.back(), 1)[0] == want, name);
  printf("figure %s %.3f GB/s\n", name, 4e-6 * n / ms);
  for (int* buffer : level) CUDA(cudaFree(buffer));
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
