// nvcc: -arch=sm_90
// Clusters, distributed shared memory, mbarrier objects and asynchronous copies.

#include <cooperative_groups.h>

#include <cuda/barrier>
#include <cuda/ptx>

#include "recording.cuh"

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;

constexpr unsigned kThreads = 64;
constexpr unsigned kCluster = 4;
constexpr unsigned kBlocks = 8;

__device__ unsigned global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void wait(uint64_t* barrier, unsigned parity) {
  while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, barrier, parity)) {
  }
}

/// Makes a barrier that every block of the cluster, and the copy engine, may use.
__device__ void publish(uint64_t* barrier, unsigned arrivals) {
  if (threadIdx.x == 0) ptx::mbarrier_init(barrier, arrivals);
  ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
  ptx::fence_proxy_async();
  cg::this_cluster().sync();
}

__global__ void __cluster_dims__(kCluster) neighbours(const unsigned* in, unsigned* out) {
  __shared__ unsigned values[kThreads];
  __shared__ unsigned total;
  const cg::cluster_group cluster = cg::this_cluster();
  values[threadIdx.x] = in[global_thread()];
  if (threadIdx.x == 0) total = 0;
  cluster.sync();
  const unsigned* next = cluster.map_shared_rank(values, (cluster.block_rank() + 1) % kCluster);
  atomicAdd(cluster.map_shared_rank(&total, threadIdx.x % kCluster), values[threadIdx.x]);
  const unsigned seen = next[kThreads - 1 - threadIdx.x] + (cluster.query_shared_rank(next) << 24);
  cluster.barrier_arrive();
  cluster.barrier_wait();
  out[global_thread()] = seen + total + (cg::this_grid().cluster_rank() << 28);
}

/// One warp produces and the other consumes, through a buffer of one row.
__global__ void phases(const unsigned* in, unsigned* out) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ alignas(Barrier) char storage[2 * sizeof(Barrier)];
  __shared__ unsigned row[32];
  auto* empty = reinterpret_cast<Barrier*>(storage);
  Barrier* full = empty + 1;
  if (threadIdx.x < 2) init(empty + threadIdx.x, kThreads);
  __syncthreads();
  unsigned sum = 0;
  for (unsigned round = 0; round < 5; ++round) {
    if (threadIdx.x >= 32) {
      empty->arrive_and_wait();
      row[threadIdx.x - 32] = in[global_thread()] + round;
      (void)full->arrive();
    } else {
      (void)empty->arrive();
      full->arrive_and_wait();
      sum = sum * 3 + row[31 - threadIdx.x];
    }
  }
  if (threadIdx.x % 2 == 1) return full->arrive_and_drop();
  for (unsigned round = 0; round < 3; ++round) full->arrive_and_wait();
  out[global_thread()] = sum;
}

__global__ void counts(const unsigned* /*in*/, unsigned* out) {
  __shared__ uint64_t barrier;
  if (threadIdx.x != 0) return;
  out += global_thread();
  ptx::mbarrier_init(&barrier, 5 + blockIdx.x);
  const uint64_t token = ptx::mbarrier_arrive_no_complete(&barrier, 2);
  asm volatile("mbarrier.pending_count.b64 %0, %1;" : "=r"(out[0]) : "l"(token));
  out[1] = ptx::mbarrier_test_wait(&barrier, token);
  out[2] = ptx::mbarrier_test_wait_parity(&barrier, 1);
  asm volatile("mbarrier.expect_tx.shared.b64 [%0], 48;" ::"r"(shared_address(&barrier)) : "memory");
  ptx::mbarrier_arrive(&barrier, 3 + blockIdx.x);
  out[3] = ptx::mbarrier_test_wait(&barrier, token);
  asm volatile("mbarrier.complete_tx.shared.b64 [%0], 48;" ::"r"(shared_address(&barrier)) : "memory");
  out[4] = ptx::mbarrier_test_wait(&barrier, token);
  out[5] = ptx::mbarrier_test_wait_parity(&barrier, 1);
}

__global__ void copy_then_arrive(const unsigned* in, unsigned* out) {
  __shared__ unsigned values[kThreads];
  __shared__ uint64_t barrier;
  publish(&barrier, kThreads);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.mbarrier.arrive.noinc.shared.b64 [%2];" ::"r"(
                   shared_address(values + threadIdx.x)),
               "l"(in + global_thread()), "r"(shared_address(&barrier))
               : "memory");
  wait(&barrier, 0);
  out[global_thread()] = values[kThreads - 1 - threadIdx.x];
}

/// In with one bulk copy, and out with a copy and then a reduction.
__global__ void bulk(const unsigned* in, unsigned* out) {
  __shared__ alignas(16) unsigned values[kThreads];
  __shared__ uint64_t barrier;
  publish(&barrier, 1);
  if (threadIdx.x == 0) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier, sizeof values);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, values, in + global_thread(), sizeof values, &barrier);
  }
  wait(&barrier, 0);
  values[threadIdx.x] += threadIdx.x;
  ptx::fence_proxy_async();
  __syncthreads();
  if (threadIdx.x != 0) return;
  ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + global_thread(), values, sizeof values);
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
  ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, out + global_thread(), values + 4, 64);
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}

__global__ void __cluster_dims__(kCluster) multicast(const unsigned* in, unsigned* out) {
  __shared__ alignas(16) unsigned values[kThreads];
  __shared__ uint64_t barrier;
  publish(&barrier, 1);
  if (threadIdx.x == 0) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier, sizeof values);
  }
  if (threadIdx.x == 0 && blockIdx.x % kCluster < 2) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 256, [%2], "
        "%3;" ::"r"(shared_address(values)),
        "l"(in + global_thread()), "r"(shared_address(&barrier)), "h"(uint16_t(0b1010 >> blockIdx.x % kCluster))
        : "memory");
  }
  wait(&barrier, 0);
  out[global_thread()] = values[threadIdx.x];
  cg::this_cluster().sync();
}

__global__ void __cluster_dims__(kCluster) remote_stores(const unsigned* in, unsigned* out) {
  __shared__ unsigned values[kThreads];
  __shared__ unsigned largest;
  __shared__ uint64_t barrier;
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned next = (cluster.block_rank() + 1) % kCluster;
  if (threadIdx.x == 0) largest = 0;
  publish(&barrier, 1);
  uint64_t* remote = cluster.map_shared_rank(&barrier, next);
  ptx::st_async(cluster.map_shared_rank(values + threadIdx.x, next), in[global_thread()], remote);
  ptx::red_async(ptx::op_max, cluster.map_shared_rank(&largest, next), in[global_thread()], remote);
  if (threadIdx.x == 0) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster, remote, 2 * sizeof values);
  }
  wait(&barrier, 0);
  out[global_thread()] = largest - values[threadIdx.x];
  cluster.sync();
}

void test(const char* name, void (*kernel)(const unsigned*, unsigned*)) {
  Random random;
  std::vector<unsigned> values(kBlocks * kThreads);
  for (unsigned& value : values) value = random.bits() >> 16;
  const DeviceArray in(values);
  DeviceArray<unsigned> out(values.size());
  kernel<<<kBlocks, kThreads>>>(in, out);
  show(name, out.read());
}

int main() {
  test("neighbours", neighbours);
  test("phases", phases);
  test("counts", counts);
  test("copy, then arrive", copy_then_arrive);
  test("bulk copies", bulk);
  test("multicast", multicast);
  test("remote stores", remote_stores);
}
