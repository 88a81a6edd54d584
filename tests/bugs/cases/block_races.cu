// nvcc: -lineinfo -std=c++17
// Races among the threads of one block, and its barriers and masks.
#include "cases.cuh"

template <bool kBug>
__global__ void broadcast(int* out) {
  __shared__ int value;
  if (threadIdx.x == 0) value = out[512];  // BUG: race
  if (!kBug) __syncthreads();
  out[threadIdx.x] = value;  // BUG: race
}

CASE(write_then_read) {
  Buffer<> out;
  broadcast<kBug><<<1, 128>>>(out);
}

template <bool kBug>
__global__ void reuse(int* out) {
  __shared__ int value;
  if (threadIdx.x == 0) value = 1;
  __syncthreads();
  const int seen = value;  // BUG: race
  if (!kBug) __syncthreads();
  if (threadIdx.x == 127) value = seen + 1;  // BUG: race
  __syncthreads();
  out[threadIdx.x] = seen + value;
}

CASE(last_reader_writes) {
  Buffer<> out;
  reuse<kBug><<<1, 128>>>(out);
}

template <bool kBug>
__global__ void elect(int* winner) {
  *winner = kBug ? threadIdx.x : 1;  // BUG: race
}

CASE(lanes_store_different_values) {
  Buffer<> winner;
  elect<kBug><<<1, 32>>>(winner);
}

template <bool kBug>
__global__ void set_bytes(char* bytes) {
  bytes[kBug ? threadIdx.x % 63 : threadIdx.x] = threadIdx.x;  // BUG: race
}

CASE(neighbouring_bytes) {
  Buffer<char> bytes;
  set_bytes<kBug><<<1, 64>>>(bytes);
}

template <bool kBug>
__global__ void mix_widths(int4* quads, short* out) {
  quads[threadIdx.x] = {1, 2, 3, 4};  // BUG: race
  const int other = kBug ? (threadIdx.x + 1) % 32 : threadIdx.x;
  out[threadIdx.x] = reinterpret_cast<volatile short*>(quads + other)[5];  // BUG: race
}

CASE(part_of_a_vector) {
  Buffer<int4> quads;
  Buffer<short> out;
  mix_widths<kBug><<<1, 32>>>(quads, out);
}

template <bool kBug>
__global__ void interleaved_sum(int* out) {
  __shared__ int part[128];
  const int t = threadIdx.x;
  part[t] = t;
  __syncthreads();
#pragma unroll 1
  for (int by = 1; by < 128; by *= 2) {
    if (2 * by * t < 128) part[2 * by * t] += part[2 * by * t + by];  // BUG: race
    kBug ? __syncwarp() : __syncthreads();
  }
  if (t == 0) *out = part[0];
}

CASE(syncwarp_between_warps) {
  Buffer<> out;
  interleaved_sum<kBug><<<1, 128>>>(out);
}

template <bool kBug>
__global__ void swap_in_tiles(int* out) {
  __shared__ int values[32];
  const int t = threadIdx.x;
  values[t] = t;  // BUG: race
  __syncwarp(0xFFu << (t & 24));
  out[t] = values[t ^ (kBug ? 8 : 4)];  // BUG: race
}

CASE(syncwarp_of_a_tile) {
  Buffer<> out;
  swap_in_tiles<kBug><<<1, 32>>>(out);
}

template <bool kBug>
__global__ void shuffle_as_barrier(int* out) {
  __shared__ int values[32];
  values[threadIdx.x] = threadIdx.x;  // BUG: race
  const int other = __shfl_xor_sync(~0u, threadIdx.x, 1);
  if (!kBug) __syncwarp();
  out[threadIdx.x] = values[other];  // BUG: race
}

CASE(shuffle_is_no_fence) {
  Buffer<> out;
  shuffle_as_barrier<kBug><<<1, 32>>>(out);
}

template <bool kBug>
__global__ void warp_maximum(int* out) {
  __shared__ volatile int values[64];
  const int t = threadIdx.x;
  int best = values[t] = values[t + 32] = t * 7 % 32;
  __syncwarp();
  for (int by = 16; by > 0; by /= 2) {
    const int other = values[t + by];  // BUG: race
    if (!kBug) __syncwarp();
    if (other > best) values[t] = best = other;  // BUG: race
    if (!kBug) __syncwarp();
  }
  if (t == 0) *out = best;
}

CASE(volatile_maximum) {
  Buffer<> out;
  warp_maximum<kBug><<<1, 32>>>(out);
}

template <bool kBug>
__global__ void count_in_shared(int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, 1);  // BUG: race
  if (!kBug) __syncthreads();
  if (threadIdx.x == 0) *out = total;  // BUG: race
}

CASE(plain_read_of_an_atomic_sum) {
  Buffer<> out;
  count_in_shared<kBug><<<1, 96>>>(out);
}

template <bool kBug>
__global__ void hand_over(int* out) {
  __shared__ int data;
  __shared__ volatile int ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    data = out[1];  // BUG: race
    if (!kBug) __threadfence_block();
    ready = 1;
  } else if (threadIdx.x == 0) {
    while (ready == 0) continue;
    __threadfence_block();
    *out = data;  // BUG: race
  }
}

CASE(flag_in_shared_memory) {
  Buffer<> out;
  hand_over<kBug><<<1, 64>>>(out);
}

template <bool kBug>
__global__ void named_barrier(int* out) {
  __shared__ int values[32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (warp == 0) {
    values[lane] = lane;  // BUG: race
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  }
  if (warp == 1) asm volatile("bar.sync 1, 64;" ::: "memory");
  if (warp == (kBug ? 2 : 1)) out[lane] = values[31 - lane];  // BUG: race
}

CASE(outside_a_named_barrier) {
  Buffer<> out;
  named_barrier<kBug><<<1, 96>>>(out);
}

template <bool kBug>
__global__ void uneven_loop(int* out, int count) {
  for (int k = kBug ? threadIdx.x : 0; k < count; k += blockDim.x) {
    ++out[threadIdx.x];
    __syncthreads();  // BUG: barrier
  }
  out[threadIdx.x] *= 2;
  __syncthreads();  // BUG: barrier
}

CASE(barrier_in_an_uneven_loop) {
  Buffer<> out;
  uneven_loop<kBug><<<1, 64>>>(out, 100);
}

template <bool kBug>
__global__ void skip_barrier(int* out, int count) {
  __shared__ volatile int values[64];
  values[threadIdx.x] = 1;
  if (!kBug || threadIdx.x < count) __syncthreads();  // BUG: barrier
  out[threadIdx.x] = values[threadIdx.x];             // BUG: barrier
}

CASE(barrier_in_one_branch) {
  Buffer<> out;
  skip_barrier<kBug><<<1, 64>>>(out, 40);
}

template <bool kBug>
__global__ void vote_in_branch(unsigned* out, int count) {
  const unsigned members = __ballot_sync(~0u, threadIdx.x < count);
  unsigned odd = 0;
  if (threadIdx.x < count) odd = __ballot_sync(kBug ? ~0u : members, threadIdx.x % 2);  // BUG: barrier
  out[threadIdx.x] = odd;
}

CASE(full_mask_in_a_branch) {
  Buffer<unsigned> out;
  vote_in_branch<kBug><<<1, 32>>>(out, 20);
}

template <bool kBug>
__global__ void sum_short_warp(int* out, int count) {
  if (threadIdx.x >= count) return;
  int sum = threadIdx.x;
  for (int by = 16; by > 0; by /= 2) {
    const int other = __shfl_down_sync(~0u, sum, by);  // BUG: barrier
    if (kBug || threadIdx.x + by < count) sum += other;
  }
  if (threadIdx.x == 0) *out = sum;
}

CASE(shuffle_from_an_absent_lane) {
  Buffer<> out;
  sum_short_warp<kBug><<<1, 32>>>(out, 20);
}

template <bool kBug>
__global__ void unequal_masks(int* out) {
  const unsigned half = threadIdx.x < 16 ? 0xFFFF : 0xFFFF0000;
  out[threadIdx.x] = __any_sync(kBug && threadIdx.x == 3 ? 0xFF : half, out[threadIdx.x]);  // BUG: barrier
}

CASE(masks_that_differ) {
  Buffer<> out;
  unequal_masks<kBug><<<1, 32>>>(out);
}

template <bool kBug>
__global__ void wait_for_each_other(int* out) {
  if (threadIdx.x < 16) {
    out[threadIdx.x] = 1;
    __syncwarp(kBug ? ~0u : 0xFFFF);  // BUG: barrier
  }
  __syncthreads();  // BUG: barrier
}

CASE(syncwarp_against_syncthreads) {
  Buffer<> out;
  wait_for_each_other<kBug><<<1, 32>>>(out);
}

template <bool kBug>
__global__ void spin_before_barrier(int* flag) {
  if (!kBug && threadIdx.x == 32) atomicExch(flag, 1);
  while (threadIdx.x == 0 && atomicAdd(flag, 0) == 0) continue;  // BUG: deadlock
  __syncthreads();                                               // BUG: deadlock
  if (kBug && threadIdx.x == 32) atomicExch(flag, 1);
}

CASE(flag_set_after_the_barrier) {
  Buffer<> flag;
  spin_before_barrier<kBug><<<1, 64>>>(flag);
}

__global__ void take_and_advance(int* next, int* out) {
  const int first = *next;
  const int odd = __popc(__ballot_sync(~0u, (first + threadIdx.x) % 2));
  if (threadIdx.x == 0) *next = first + odd;
  out[threadIdx.x] = first;
}

IDIOM(write_after_a_vote_on_what_was_read) {
  Buffer<> next, out;
  take_and_advance<<<1, 32>>>(next, out);
}

__global__ void search(const int* in, int* out) {
  __shared__ volatile int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  for (int k = threadIdx.x; k < 1024 && !found; k += blockDim.x) {
    if (in[k] + k == 300) found = 1;
  }
  __syncthreads();
  out[threadIdx.x] = __syncthreads_count(found);
}

IDIOM(volatile_flag_that_ends_a_search) {
  Buffer<> in, out;
  search<<<1, 64>>>(in, out);
}

__global__ void lock_in_shared(int* out) {
  __shared__ int lock, total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) continue;
  __threadfence_block();
  total += threadIdx.x;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  out[threadIdx.x] = total;
}

IDIOM(lock_in_shared_memory) {
  Buffer<> out;
  lock_in_shared<<<1, 64>>>(out);
}
