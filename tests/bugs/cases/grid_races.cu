// nvcc: -lineinfo -std=c++17 -arch=sm_90
// Races between blocks, and the fences, scopes, barriers in memory and clusters that prevent them.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/barrier>

#include "cases.cuh"

namespace cg = cooperative_groups;

template <bool kBug>
__global__ void clear_and_count(int* total) {
  if (kBug && global_index() == 0) *total = 0;  // BUG: race
  __syncthreads();
  atomicAdd(total, 1);  // BUG: race
}

CASE(cleared_by_the_first_block) {
  Buffer<> total;
  clear_and_count<kBug><<<4, 64>>>(total);
}

template <bool kBug>
__global__ void read_then_reset(int* value, int* out) {
  out[global_index()] = *value;  // BUG: race
  __syncthreads();
  if (kBug && global_index() == 511) *value = 1;  // BUG: race
}

CASE(read_by_all_and_written_by_the_last) {
  Buffer<> value, out;
  read_then_reset<kBug><<<8, 64>>>(value, out);
}

template <bool kBug>
__global__ void scatter(int* out) {
  const int i = global_index();
  out[(kBug && i == 1000 ? 3 : i) * 37 % 1024] = i;  // BUG: race
}

CASE(one_collision_in_a_scatter) {
  Buffer<> out;
  scatter<kBug><<<8, 128>>>(out);
}

template <bool kBug>
__global__ void gather_and_patch(int* table, int* out) {
  const int i = global_index();
  if (blockIdx.x < 7) out[i] = table[i * 37 % 64];  // BUG: race
  if (i == 1023) table[kBug ? 13 : 64] = 1;         // BUG: race
}

CASE(one_write_among_gathers) {
  Buffer<> table, out;
  gather_and_patch<kBug><<<8, 128>>>(table, out);
}

template <bool kBug>
__global__ void count_volatile(volatile int* counter) {
  if (kBug) *counter = *counter + 1;  // BUG: race
  if (!kBug) atomicAdd(const_cast<int*>(counter), 1);
}

CASE(volatile_is_not_atomic) {
  Buffer<> counter;
  count_volatile<kBug><<<4, 1>>>(counter);
}

template <bool kBug>
__global__ void raise_maximum(volatile int* largest) {
  if (global_index() <= *largest) return;  // BUG: race
  if (kBug) *largest = global_index();     // BUG: race
  if (!kBug) atomicMax(const_cast<int*>(largest), global_index());
}

CASE(volatile_check_then_act) {
  Buffer<> largest;
  raise_maximum<kBug><<<4, 1>>>(largest);
}

template <bool kBug>
__global__ void count_in_scope(int* counter) {
  kBug ? atomicAdd_block(counter, 1) : atomicAdd(counter, 1);  // BUG: race
}

CASE(atomic_of_block_scope) {
  Buffer<> counter;
  count_in_scope<kBug><<<2, 64>>>(counter);
}

template <bool kBug>
__global__ void send_with_fence(int* data, volatile int* ready, int* out) {
  if (blockIdx.x == 1) {
    *data = 5;  // BUG: race
    kBug ? __threadfence_block() : __threadfence();
    *ready = 1;
  } else {
    while (*ready == 0) continue;
    __threadfence();
    *out = *data;  // BUG: race
  }
}

CASE(fence_of_block_scope) {
  Buffer<> data, ready, out;
  send_with_fence<kBug><<<2, 1>>>(data, ready, out);
}

template <cuda::memory_order kStore, cuda::memory_order kLoad>
__global__ void send(int* data, int* flag, int* out) {
  cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
  if (blockIdx.x == 0) {
    *data = 5;  // BUG: race
    ready.store(1, kStore);
  } else {
    while (ready.load(kLoad) == 0) continue;
    *out = *data;  // BUG: race
  }
}

CASE(relaxed_load) {
  Buffer<> data, flag, out;
  constexpr auto kLoad = kBug ? cuda::memory_order_relaxed : cuda::memory_order_acquire;
  send<cuda::memory_order_release, kLoad><<<2, 1>>>(data, flag, out);
}

template <bool kBug>
__global__ void write_after_release(int* data, int* ready, int* out) {
  if (blockIdx.x == 0) {
    if (!kBug) *data = 5;
    __threadfence();
    if (kBug) *data = 5;  // BUG: race
    atomicExch(ready, 1);
  } else {
    while (atomicAdd(ready, 0) == 0) continue;
    __threadfence();
    *out = *data;  // BUG: race
  }
}

CASE(fence_too_early) {
  Buffer<> data, ready, out;
  write_after_release<kBug><<<2, 1>>>(data, ready, out);
}

template <bool kBug>
__global__ void add_under_lock(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  if (!kBug) __threadfence();
  *total += 1;  // BUG: race
  __threadfence();
  atomicExch(lock, 0);
}

CASE(lock_without_its_first_fence) {
  Buffer<> lock, total;
  add_under_lock<kBug><<<3, 40>>>(lock, total);
}

template <bool kBug>
__global__ void add_under_own_lock(int* locks, int* total) {
  int* lock = locks + (kBug ? blockIdx.x : 0);
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *total += 1;  // BUG: race
  __threadfence();
  atomicExch(lock, 0);
}

CASE(different_locks) {
  Buffer<> locks, total;
  add_under_own_lock<kBug><<<3, 2>>>(locks, total);
}

template <bool kBug>
__global__ void last_block_reads(int* parts, unsigned* tickets, int* out) {
  __shared__ bool is_last;
  parts[global_index()] = 1;  // BUG: race
  __threadfence();
  if (!kBug) __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(tickets, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (is_last) out[threadIdx.x] = parts[threadIdx.x];  // BUG: race
}

CASE(ticket_drawn_before_the_block_is_done) {
  Buffer<> parts, out;
  Buffer<unsigned> tickets;
  last_block_reads<kBug><<<4, 64>>>(parts, tickets, out);
}

template <bool kBug>
__global__ void reverse_grid(int* data, int* out) {
  data[global_index()] = 1;  // BUG: race
  kBug ? __syncthreads() : cg::this_grid().sync();
  out[global_index()] = data[255 - global_index()];  // BUG: race
}

CASE(block_sync_for_grid_sync) {
  Buffer<> data, out;
  void* arguments[] = {&data, &out};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(reverse_grid<kBug>), 4, 64, arguments);
}

template <bool kBug>
__global__ void __cluster_dims__(2) read_neighbour(int* out) {
  __shared__ int values[64];
  const cg::cluster_group cluster = cg::this_cluster();
  values[threadIdx.x] = 0;
  cluster.sync();
  values[threadIdx.x] += blockIdx.x;  // BUG: race
  kBug ? __syncthreads() : cluster.sync();
  const int* theirs = cluster.map_shared_rank(values, cluster.block_rank() ^ 1);
  out[global_index()] = theirs[threadIdx.x];  // BUG: race
  cluster.sync();
}

CASE(block_sync_for_cluster_sync) {
  Buffer<> out;
  read_neighbour<kBug><<<4, 64>>>(out);
}

template <bool kBug>
__global__ void copy_two_stages(const int* in, int* out) {
  __shared__ int stages[2][64];
  const int t = threadIdx.x;
  for (int stage = 0; stage < 2; ++stage) {
    __pipeline_memcpy_async(&stages[stage][t], in + 64 * stage + t, 4);  // BUG: race
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  __syncthreads();
  out[t] = stages[kBug ? 1 : 0][63 - t];  // BUG: race
  __pipeline_wait_prior(0);
}

CASE(copy_still_in_flight) {
  Buffer<> in, out;
  copy_two_stages<kBug><<<1, 64>>>(in, out);
}

template <bool kBug>
__global__ void arrive_then_write(int* out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int values[64];
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  for (int round = 0; round < 3; ++round) {
    if (!kBug) values[threadIdx.x] = round;
    auto token = barrier.arrive();
    if (kBug) values[threadIdx.x] = round;  // BUG: race
    barrier.wait(std::move(token));
    out[threadIdx.x] += values[63 - threadIdx.x];  // BUG: race
    barrier.arrive_and_wait();
  }
}

CASE(write_after_arriving) {
  Buffer<> out;
  arrive_then_write<kBug><<<1, 64>>>(out);
}

__global__ void wait_for_all_blocks(volatile int* arrived, int expected) {
  atomicAdd(const_cast<int*>(arrived), 1);
  while (*arrived < expected) continue;  // BUG: deadlock
}

CASE(barrier_that_counts_too_many) {
  Buffer<> arrived;
  wait_for_all_blocks<<<4, 1>>>(arrived, kBug ? 5 : 4);
}

__global__ void multiply_atomically(float* product, int* largest) {
  int* word = reinterpret_cast<int*>(product);
  int old = *word, expected;
  do {
    expected = old;
    old = atomicCAS(word, expected, __float_as_int(__int_as_float(expected) * 2 + 1));
  } while (old != expected);
  if (global_index() > *largest) atomicMax(largest, global_index());
}

IDIOM(plain_read_before_an_atomic_that_checks) {
  Buffer<float> product;
  Buffer<> largest;
  multiply_atomically<<<3, 40>>>(product, largest);
}

__global__ void last_thread_reads(int* parts, int* tickets, int* out) {
  const int threads = gridDim.x * blockDim.x;
  parts[global_index()] = 1;
  __threadfence();
  if (atomicAdd(tickets, 1) != threads - 1) return;
  __threadfence();
  for (int k = 0; k < threads; ++k) *out += parts[k];
  *tickets = 0;
}

IDIOM(ticket_for_each_thread) {
  Buffer<> parts, tickets, out;
  last_thread_reads<<<3, 48>>>(parts, tickets, out);
}

__global__ void chain(volatile int* sums, volatile int* turn) {
  while (*turn != gridDim.x - 1 - blockIdx.x) continue;
  sums[blockIdx.x] = sums[blockIdx.x + 1] + 1;
  __threadfence();
  *turn = gridDim.x - blockIdx.x;
}

IDIOM(volatile_data_behind_a_volatile_flag) {
  Buffer<> sums, turn;
  chain<<<6, 1>>>(sums, turn);
}

__global__ void relay(int* data, int* flags, int* out) {
  cuda::atomic_ref<int, cuda::thread_scope_device> own(flags[blockIdx.x]), previous(flags[(blockIdx.x + 2) % 3]);
  if (blockIdx.x == 0) data[threadIdx.x] = 1;
  while (blockIdx.x != 0 && threadIdx.x == 0 && previous.load(cuda::memory_order_acquire) == 0) continue;
  __syncthreads();
  if (threadIdx.x == 63) own.store(1, cuda::memory_order_release);
  if (blockIdx.x == 2) out[threadIdx.x] = data[63 - threadIdx.x];
}

IDIOM(order_passes_through_barriers_and_a_third_block) {
  Buffer<> data, flags, out;
  relay<<<3, 64>>>(data, flags, out);
}

__global__ void sum_wide_tiles(int* out) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  out[threadIdx.x] = cg::reduce(tile, int(threadIdx.x), cg::plus<int>());
  tile.sync();
  out[256 + threadIdx.x] = out[threadIdx.x ^ 63];
}

IDIOM(tile_of_several_warps) {
  Buffer<> out;
  sum_wide_tiles<<<1, 256>>>(out);
}

__global__ void copy_in_bulk(const int* in, int* out) {
  __shared__ alignas(128) int tile[256];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  for (int round = 0; round < 3; ++round) {
    cuda::memcpy_async(cg::this_thread_block(), tile, in + 256 * round, cuda::aligned_size_t<16>(sizeof tile), barrier);
    barrier.arrive_and_wait();
    out[threadIdx.x] += tile[255 - threadIdx.x];
    barrier.arrive_and_wait();
  }
}

IDIOM(bulk_copy_behind_an_mbarrier) {
  Buffer<> in, out;
  copy_in_bulk<<<1, 64>>>(in, out);
}
