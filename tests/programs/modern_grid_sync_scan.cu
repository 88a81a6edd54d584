// nvcc: -arch=sm_90
// A whole-grid scan in one cooperative launch, with tile reductions for a checksum.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cstdlib>
#include <vector>
namespace cg = cooperative_groups;

static void check(cudaError_t err, const char* what) {
  if (err == cudaSuccess) return;
  printf("%s failed: %s\n", what, cudaGetErrorString(err));
  exit(1);
}
#define CHECK(call) check((call), #call)

static unsigned nextRandom() {
  static unsigned state = 8689u;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

__global__ void gridScan(int* a, int* b, int n, unsigned long long* checksum) {
  cg::grid_group grid = cg::this_grid();
  for (int d = 1; d < n; d *= 2) {
    for (int i = grid.thread_rank(); i < n; i += grid.size()) b[i] = a[i] + (i >= d ? a[i - d] : 0);
    grid.sync();
    int* t = a;
    a = b;
    b = t;
  }
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  int mine = a[n - 1 - grid.thread_rank()] % 1000;
  int sum = cg::reduce(tile, mine, cg::plus<int>());
  int top = cg::reduce(tile, mine, cg::greater<int>());
  if (tile.thread_rank() == 0) atomicAdd(checksum, (unsigned long long)sum * top * (tile.meta_group_rank() + 1));
}

int main() {
  int supported = 0, n = 4000;  // twelve rounds: the result ends up in the first buffer
  CHECK(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
  printf("cooperative launch %s\n", supported ? "supported" : "missing");
  std::vector<int> in(n), out(n);
  for (int& v : in) v = nextRandom() % 50;
  int *a, *b;
  unsigned long long *dSum, sum;
  CHECK(cudaMalloc(&a, n * sizeof(int)));
  CHECK(cudaMalloc(&b, n * sizeof(int)));
  CHECK(cudaMalloc(&dSum, sizeof sum));
  CHECK(cudaMemset(dSum, 0, sizeof sum));
  CHECK(cudaMemcpy(a, in.data(), n * sizeof(int), cudaMemcpyHostToDevice));
  void* args[] = {&a, &b, &n, &dSum};
  CHECK(cudaLaunchCooperativeKernel((void*)gridScan, 8, 128, args));
  CHECK(cudaMemcpy(out.data(), a, n * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy(&sum, dSum, sizeof sum, cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (int i = 0, run = 0; i < n; i++) wrong += out[i] != (run += in[i]);
  printf("total %d, %d wrong, checksum %llu\n", out[n - 1], wrong, sum);
  cudaFree(a);
  cudaFree(b);
  cudaFree(dSum);
  return 0;
}
