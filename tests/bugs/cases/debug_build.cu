// nvcc: -G -std=c++17
// Under -G nothing is inlined and every address is generic: atomics and shuffles are calls into the toolkit.
#include "cases.cuh"

template <bool kBug>
__global__ void read_sum(int* total, int* out) {
  atomicAdd(total, 1);  // BUG: race
  if (!kBug) __syncthreads();
  out[threadIdx.x] = *total;  // BUG: race
}

CASE(race_with_an_atomic) {
  Buffer<> total, out;
  read_sum<kBug><<<1, 64>>>(total, out);
}

__global__ void overrun(int* out, int by) {
  __shared__ int first[32], second[32];
  first[threadIdx.x] = second[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x + by];  // BUG: out-of-bounds
}

CASE(shared_neighbour) {
  Buffer<> out;
  overrun<<<1, 32>>>(out, kBug);
}

__device__ float halve(float value) {
  return value * 0.5f;  // BUG: uninitialized
}

__global__ void halve_some(const float* in, float* out, int count) {
  const float half = halve(in[threadIdx.x]);  // BUG: uninitialized
  if (threadIdx.x < count) out[threadIdx.x] = half;
}

CASE(uninitialised_argument) {
  Buffer<float> in(32, kUnset), out;
  cudaMemset(in, 0, 20 * sizeof(float));
  halve_some<<<1, 32>>>(in, out, kBug ? 21 : 20);
}

template <bool kBug>
__global__ void sum_short_warp(int* out) {
  int sum = 1;
  for (int by = 16; by > 0; by /= 2) {
    const int other = __shfl_down_sync(~0u, sum, by);  // BUG: barrier
    if (kBug || threadIdx.x + by < blockDim.x) sum += other;
  }
  if (threadIdx.x == 0) *out = sum;
}

CASE(shuffle_from_an_absent_lane) {
  Buffer<> out;
  sum_short_warp<kBug><<<1, 20>>>(out);
}

__global__ void add_by_swapping(int* word) {
  int old = *word, expected;
  do {
    expected = old;
    old = atomicCAS(word, expected, __float_as_int(__int_as_float(expected) + 1));
  } while (old != expected);
}

IDIOM(compare_and_swap_loop) {
  Buffer<> word;
  add_by_swapping<<<2, 40>>>(word);
}

__global__ void last_block_reads(int* parts, unsigned* tickets, int* out) {
  parts[blockIdx.x] = 1;
  __threadfence();
  if (atomicInc(tickets, gridDim.x) != gridDim.x - 1) return;
  *out = parts[0] + parts[1];
  *tickets = 0;
}

IDIOM(last_block) {
  Buffer<> parts, out;
  Buffer<unsigned> tickets;
  last_block_reads<<<4, 1>>>(parts, tickets, out);
}

struct Triple {
  int values[3];
};

__device__ int nth(const int* values, int n) { return values[n]; }
__device__ int sum_down(Triple triple, int n) { return n < 0 ? 0 : nth(triple.values, n) + sum_down(triple, n - 1); }
__global__ void pass_by_value(Triple triple, int* out) { out[threadIdx.x] = sum_down(triple, threadIdx.x % 3); }

IDIOM(address_of_a_parameter) {
  Buffer<> out;
  pass_by_value<<<1, 32>>>({{1, 2, 3}}, out);
}
