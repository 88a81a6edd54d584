// nvcc: -lineinfo -g -std=c++17
// Bounds, alignment and lifetimes.
#include "cases.cuh"

__global__ void shift_left(const int* in, int* out, int by) {
  out[threadIdx.x] = in[int(threadIdx.x) - by];  // BUG: out-of-bounds
}

CASE(global_underrun) {
  Buffer<> in, out;
  shift_left<<<1, 64>>>(in, out, kBug);
}

__global__ void store_quads(float4* out) {
  out[threadIdx.x] = {1, 2, 3, 4};  // BUG: out-of-bounds
}

CASE(vector_over_the_end) {
  Buffer<float> out(kBug ? 126 : 128);
  store_quads<<<1, 32>>>(reinterpret_cast<float4*>(+out));
}

__global__ void store_one(int* out) {
  *out = 1;  // BUG: out-of-bounds
}

CASE(host_pointer) {
  int on_host = 0;
  Buffer<> out;
  store_one<<<1, 1>>>(kBug ? &on_host : out);
}

__device__ int table[16];
__device__ int next_table[16];

__global__ void fill_tables() {
  table[threadIdx.x] = 1;  // BUG: out-of-bounds
  next_table[threadIdx.x % 16] = 2;
}

CASE(device_variable) { fill_tables<<<1, kBug ? 17 : 16>>>(); }

__constant__ float taps[5] = {1, 2, 3, 2, 1};
__constant__ float gains[8] = {1, 1, 1, 1, 1, 1, 1, 1};

__global__ void filter(float* out, int count) {
  float sum = gains[threadIdx.x % 8];
  for (int k = 0; k < count; ++k) sum += taps[k];  // BUG: out-of-bounds
  out[threadIdx.x] = sum;
}

CASE(constant_neighbour) {
  Buffer<float> out;
  filter<<<1, 32>>>(out, kBug ? 6 : 5);
}

__global__ void look_back(int* out, int by) {
  __shared__ int first[64], second[64];
  const int t = threadIdx.x;
  first[t] = second[t] = t;
  __syncthreads();
  out[t] = first[63 - t] + second[t - by];  // BUG: out-of-bounds
}

CASE(shared_underrun) {
  Buffer<> out;
  look_back<<<1, 64>>>(out, kBug);
}

__global__ void stage(float* out) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = 1;  // BUG: out-of-bounds
  __syncthreads();
  out[threadIdx.x] = staged[0];
}

CASE(dynamic_shared_in_elements) {
  Buffer<float> out;
  stage<<<1, 20, 20 * (kBug ? 1 : sizeof(float))>>>(out);
}

__global__ void two_locals(const int* in, int* out, int count) {
  int a[8], b[8];
  for (int k = 0; k < 8; ++k) a[k] = b[k] = k;
#pragma unroll 1
  for (int k = 0; k < count; ++k) a[k] += b[in[k]];  // BUG: out-of-bounds
  b[in[0]] = 3;
  out[threadIdx.x] = a[in[1]] + b[in[2]];
}

CASE(local_neighbour) {
  Buffer<> in, out;
  two_locals<<<1, 32>>>(in, out, kBug ? 9 : 8);
}

__noinline__ __device__ int pick(const int* in, int index) {
  int values[4];
  for (int k = 0; k < 4; ++k) values[k] = in[k];
  return values[index];  // BUG: out-of-bounds
}

__global__ void call_pick(const int* in, int* out, int index) { out[threadIdx.x] = pick(in, index); }

CASE(local_of_a_callee) {
  Buffer<> in, out;
  call_pick<<<1, 32>>>(in, out, kBug ? 4 : 3);
}

__global__ void use_heap(int* out, int count) {
  auto* items = static_cast<volatile int*>(malloc(5 * sizeof(int)));
  for (int k = 0; k < count; ++k) items[k] = k;  // BUG: out-of-bounds
  out[threadIdx.x] = items[4];
  free(const_cast<int*>(items));
}

CASE(heap_overrun) {
  Buffer<> out;
  use_heap<<<1, 8>>>(out, kBug ? 6 : 5);
}

template <bool kBug>
__global__ void free_early(int* out) {
  auto* item = static_cast<volatile int*>(malloc(sizeof(int)));
  *item = 7;
  if (kBug) free(const_cast<int*>(item));
  out[threadIdx.x] = *item;  // BUG: use-after-free
  if (!kBug) free(const_cast<int*>(item));
}

CASE(heap_use_after_free) {
  Buffer<> out;
  free_early<kBug><<<1, 4>>>(out);
}

__global__ void carve(double* out, int flags) {
  extern __shared__ char pool[];
  auto* sums = reinterpret_cast<double*>(pool + flags);
  sums[threadIdx.x] = threadIdx.x;  // BUG: misaligned
  __syncthreads();
  out[threadIdx.x] = sums[0];
}

CASE(misaligned_shared) {
  Buffer<double> out;
  carve<<<1, 32, 512>>>(out, kBug ? 12 : 16);
}

__global__ void count_at(char* bytes, int offset) {
  atomicAdd(reinterpret_cast<int*>(bytes + offset), 1);  // BUG: misaligned
}

CASE(misaligned_atomic) {
  Buffer<char> bytes;
  count_at<<<1, 32>>>(bytes, kBug ? 2 : 4);
}

__global__ void increment(int* data) {
  ++data[threadIdx.x];  // BUG: use-after-free
}

CASE(stale_pointer_after_growth) {
  int* old_data = nullptr;
  cudaMalloc(&old_data, 256);
  cudaFree(old_data);
  Buffer<> data(64);
  increment<<<1, 64>>>(kBug ? old_data : data);
}

__global__ void set_ones(int* data) {
  data[threadIdx.x] = 1;  // BUG: use-after-free
}

CASE(freed_in_another_stream) {
  cudaStream_t user, other;
  cudaStreamCreate(&user);
  cudaStreamCreate(&other);
  int* data = nullptr;
  cudaMallocAsync(&data, 256, user);
  set_ones<<<1, 64, 0, user>>>(data);
  cudaFreeAsync(data, kBug ? other : user);
}

CASE(double_free) {
  int* data = nullptr;
  cudaMalloc(&data, 256);
  cudaFree(data);
  if (kBug) cudaFree(data);  // BUG: use-after-free
}

CASE(interior_free) {
  Buffer<> data;
  if (kBug) cudaFree(data + 4);  // BUG: out-of-bounds
}

CASE(copy_too_long) {
  int on_host[65] = {};
  Buffer<> data(64);
  const size_t bytes = sizeof on_host - (kBug ? 0 : 4);
  cudaMemcpy(data, on_host, bytes, cudaMemcpyHostToDevice);  // BUG: out-of-bounds
}

CASE(memset_too_long) {
  Buffer<> data(64);
  cudaMemset(data + 1, 0, kBug ? 256 : 252);  // BUG: out-of-bounds
}

CASE(copy_from_freed) {
  int on_host = 0;
  int* data = nullptr;
  cudaMalloc(&data, 256);
  if (kBug) cudaFree(data);
  cudaMemcpy(&on_host, data, 4, cudaMemcpyDeviceToHost);  // BUG: use-after-free
  if (!kBug) cudaFree(data);
}

CASE(leak_in_a_loop) {
  for (int round = 0; round < 3; ++round) {
    void* data = nullptr;
    cudaMallocManaged(&data, 100);  // BUG: leak
    if (!kBug) cudaFree(data);
  }
}

__global__ void ping_pong(int* out, int rounds) {
  __shared__ int ping[64], pong[64];
  int* from = ping;
  int* to = pong;
  from[threadIdx.x] = 1;
  for (int round = 0; round < rounds; ++round) {
    __syncthreads();
    to[threadIdx.x] = from[63 - threadIdx.x] + 1;
    int* const swapped = from;
    from = to;
    to = swapped;
  }
  out[threadIdx.x] = from[threadIdx.x];
}

IDIOM(pointer_to_either_array) {
  Buffer<> out;
  ping_pong<<<1, 64>>>(out, 7);
}

__global__ void from_one(const int* one_based, int* const* rows) {
  rows[threadIdx.x % 2][threadIdx.x] = one_based[threadIdx.x + 1];
}

IDIOM(pointers_outside_and_into_several_allocations) {
  Buffer<> in(32), even, odd;
  Buffer<int*> rows(2);
  int* const on_host[] = {even, odd};
  cudaMemcpy(rows, on_host, sizeof on_host, cudaMemcpyHostToDevice);
  from_one<<<1, 32>>>(in - 1, rows);
}
