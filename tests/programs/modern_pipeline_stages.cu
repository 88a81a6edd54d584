// nvcc: -arch=sm_80 -std=c++20
// Asynchronous copies to shared memory through a two-stage cuda::pipeline and a cuda::barrier.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <vector>
namespace cg = cooperative_groups;
#pragma nv_diag_suppress static_var_with_dynamic_init

#define CHECK(call)                                              \
  do {                                                           \
    cudaError_t err_ = (call);                                   \
    if (err_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(err_)); \
      exit(1);                                                   \
    }                                                            \
  } while (0)

constexpr int TILE = 128, TILES = 9, BLOCKS = 4;

__global__ void pipelined(const int* in, int* out) {
  __shared__ alignas(16) int stage[2][TILE];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto block = cg::this_thread_block();
  auto pipe = cuda::make_pipeline(block, &state);
  in += blockIdx.x * TILES * TILE;
  int acc = 0;
  for (int use = 0, fetch = 0; use < TILES; use++) {
    for (; fetch < TILES && fetch < use + 2; fetch++) {
      pipe.producer_acquire();
      cuda::memcpy_async(block, stage[fetch % 2], in + fetch * TILE, cuda::aligned_size_t<16>(sizeof stage[0]), pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    acc += (use + 1) * stage[use % 2][TILE - 1 - threadIdx.x];
    pipe.consumer_release();
  }
  out[blockIdx.x * TILE + threadIdx.x] = acc;
}

__global__ void neighbours(const int* in, int* out) {
  __shared__ alignas(16) int tile[TILE];
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  auto block = cg::this_thread_block();
  if (block.thread_rank() == 0) init(&ready, block.size());
  block.sync();
  cuda::memcpy_async(block, tile, in + blockIdx.x * TILE, sizeof tile, ready);
  ready.arrive_and_wait();
  out[blockIdx.x * TILE + threadIdx.x] = tile[threadIdx.x] - 2 * tile[(threadIdx.x + 37) % TILE];
}

int main() {
  std::vector<int> h(BLOCKS * TILES * TILE), out(BLOCKS * TILE);
  for (size_t i = 0; i < h.size(); i++) h[i] = i * i % 251;
  int *in, *mid, *res;
  CHECK(cudaMalloc(&in, h.size() * sizeof(int)));
  CHECK(cudaMalloc(&mid, out.size() * sizeof(int)));
  CHECK(cudaMalloc(&res, out.size() * sizeof(int)));
  CHECK(cudaMemcpy(in, h.data(), h.size() * sizeof(int), cudaMemcpyHostToDevice));
  pipelined<<<BLOCKS, TILE>>>(in, mid);
  neighbours<<<BLOCKS, TILE>>>(mid, res);
  for (int* d : {mid, res}) {
    CHECK(cudaMemcpy(out.data(), d, out.size() * sizeof(int), cudaMemcpyDeviceToHost));
    unsigned hash = 0;
    for (int v : out) hash = hash * 31 + v;
    printf("%d %d %d hash %08x\n", out[0], out[200], out.back(), hash);
  }
  cudaFree(in);
  cudaFree(mid);
  cudaFree(res);
  return 0;
}
