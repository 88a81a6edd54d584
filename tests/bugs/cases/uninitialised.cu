// nvcc: -lineinfo -std=c++17
// Uses of memory that nothing has written, and copies of it that are no use.
#include "cases.cuh"

__global__ void keep_positive(const int* in, int* out) {
  if (in[threadIdx.x] > 0) out[threadIdx.x] = 1;  // BUG: uninitialized
}

CASE(branch) {
  Buffer<> in(64, kBug ? kUnset : kZeroed), out;
  keep_positive<<<1, 64>>>(in, out);
}

__global__ void gather(const int* indices, const int* in, int* out) {
  out[threadIdx.x] = in[indices[threadIdx.x]];  // BUG: uninitialized
}

CASE(address) {
  Buffer<> indices(64, kBug ? kUnset : kZeroed), in, out;
  gather<<<1, 64>>>(indices, in, out);
}

__global__ void count(int* counter) {
  atomicAdd(counter, 1);  // BUG: uninitialized
}

CASE(atomic_counter) {
  Buffer<> counter(1, kBug ? kUnset : kZeroed);
  count<<<2, 64>>>(counter);
}

template <bool kBug>
__global__ void histogram(int* out) {
  __shared__ int bins[64];
  if (threadIdx.x < (kBug ? 32 : 64)) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x * 7 % 64], 1);  // BUG: uninitialized
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

CASE(shared_bins) {
  Buffer<> out;
  histogram<kBug><<<1, 64>>>(out);
}

__global__ void tally(const int* in, int* out, int cleared) {
  int counts[8];
  for (int k = 0; k < cleared; ++k) counts[k] = 0;
  out[threadIdx.x] = counts[(in[0] + threadIdx.x) % 8] + 1;  // BUG: uninitialized
}

CASE(local_array) {
  Buffer<> in, out;
  tally<<<1, 32>>>(in, out, kBug ? 7 : 8);
}

__global__ void copy(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }

__global__ void twice(int* data) {
  data[threadIdx.x] *= 2;  // BUG: uninitialized
}

CASE(through_a_kernel_and_a_copy) {
  Buffer<> first(64, kUnset), second, third;
  cudaMemset(first, 0, kBug ? 252 : 256);
  copy<<<1, 64>>>(first, second);
  cudaMemcpy(third + 3, second, 256, cudaMemcpyDeviceToDevice);
  twice<<<1, 64>>>(third + 3);
}

__global__ void smooth(const float* in, float* out) {
  __shared__ float staged[64];
  staged[threadIdx.x] = in[threadIdx.x];  // BUG: uninitialized
  __syncthreads();
  out[threadIdx.x] = staged[63 - threadIdx.x] * 0.5f;  // BUG: uninitialized
}

CASE(through_shared_memory) {
  Buffer<float> in(64, kBug ? kUnset : kZeroed), out;
  smooth<<<1, 64>>>(in, out);
}

template <bool kBug>
__global__ void sum_warps(int* out) {
  __shared__ int sums[32];
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = 1;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  int sum = kBug || threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0;   // BUG: uninitialized
  for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);  // BUG: uninitialized
  if (threadIdx.x == 0) *out = sum;
}

CASE(through_shuffles) {
  Buffer<> out;
  sum_warps<kBug><<<1, 128>>>(out);
}

__global__ void set_bit(unsigned* words) {
  words[threadIdx.x] |= 1u << threadIdx.x;  // BUG: uninitialized
}

CASE(bit_set) {
  Buffer<unsigned> words(32, kBug ? kUnset : kZeroed);
  set_bit<<<1, 32>>>(words);
}

__global__ void add_rows(const char* rows, size_t pitch, int* out) {
  out[threadIdx.x] = rows[threadIdx.x] + rows[pitch + threadIdx.x];  // BUG: uninitialized
}

CASE(pitched_memset) {
  Buffer<char> rows(256, kUnset);
  Buffer<> out;
  cudaMemset2D(rows, 128, 1, kBug ? 31 : 32, 2);
  add_rows<<<1, 32>>>(rows, 128, out);
}

struct alignas(8) Padded {
  char tag;
  int value;
};

__global__ void make_padded(Padded* items) {
  *const_cast<volatile char*>(&items[threadIdx.x].tag) = 1;
  *const_cast<volatile int*>(&items[threadIdx.x].value) = 2;
}

__global__ void move_padded(const uint2* in, uint2* out, int* sums) {
  __shared__ uint2 staged[64];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  const uint2 item = out[threadIdx.x] = staged[63 - threadIdx.x];
  sums[threadIdx.x] = (item.x & 0xFF) + item.y;
}

IDIOM(padding) {
  Buffer<Padded> in(64, kUnset), out(64, kUnset);
  Buffer<> sums;
  make_padded<<<1, 64>>>(in);
  move_padded<<<1, 64>>>(reinterpret_cast<uint2*>(+in), reinterpret_cast<uint2*>(+out), sums);
  Padded on_host[64];
  cudaMemcpy(on_host, out, sizeof on_host, cudaMemcpyDeviceToHost);
}

struct Fields {
  unsigned low : 3;
  unsigned high : 7;
  unsigned unused : 22;
};

__global__ void set_fields(Fields* fields) {
  fields[threadIdx.x].low = threadIdx.x;
  fields[threadIdx.x].high = 5;
}

__global__ void add_fields(const Fields* fields, int* out) {
  out[threadIdx.x] = fields[threadIdx.x].low + fields[threadIdx.x].high;
}

IDIOM(bit_fields) {
  Buffer<Fields> fields(32, kUnset);
  Buffer<> out;
  set_fields<<<1, 32>>>(fields);
  add_fields<<<1, 32>>>(fields, out);
}

__global__ void scan_part(int* out, int count) {
  __shared__ int values[32];
  const int t = threadIdx.x;
  if (t < count) values[t] = t;
  int sum = values[t];
  for (int by = 1; by < 32; by *= 2) {
    const int lower = __shfl_up_sync(~0u, sum, by);
    if (t >= by) sum += lower;
  }
  values[t] = sum;
  __syncwarp();
  if (t < count) out[t] = values[count - 1 - t];
}

IDIOM(unused_lanes) {
  Buffer<> out;
  scan_part<<<1, 32>>>(out, 19);
}

IDIOM(memory_that_the_host_writes) {
  int* managed = nullptr;
  cudaMallocManaged(&managed, 256);
  for (int k = 0; k < 64; ++k) managed[k] = k;
  twice<<<1, 64>>>(managed);
  cudaFree(managed);
}
