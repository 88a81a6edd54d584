// nvcc: -arch=sm_80
// Shuffles, votes, matches and warp reductions, on full and partial warps.
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                              \
  do {                                                           \
    cudaError_t err_ = (call);                                   \
    if (err_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(err_)); \
      exit(1);                                                   \
    }                                                            \
  } while (0)

constexpr int ROWS = 10, THREADS = 64;
constexpr unsigned FULL = 0xffffffffu;

__global__ void primitives(int (*out)[THREADS]) {
  int t = threadIdx.x, lane = t % warpSize, v = (t * 7 + 3) % 11;
  int scan = v;
  for (int d = 1; d < 32; d *= 2) {
    int up = __shfl_up_sync(FULL, scan, d);
    if (lane >= d) scan += up;
  }
  out[0][t] = scan;
  long long wide = (long long)v << 33;
  for (int d = 4; d > 0; d /= 2) wide += __shfl_xor_sync(FULL, wide, d);
  out[1][t] = (int)(wide >> 33);
  out[2][t] = __shfl_sync(FULL, t, 5, 16);
  out[3][t] = (int)__shfl_down_sync(FULL, t * 1.0f, 3, 8);
  unsigned odd = __ballot_sync(FULL, v & 1);
  out[4][t] = __popc(odd & ((1u << lane) - 1));
  out[5][t] = __any_sync(FULL, t == 40) * 10 + __all_sync(FULL, t < 50);
  out[6][t] = __ffs(__match_any_sync(FULL, v)) - 1;
  if (v & 1)
    out[7][t] = __reduce_add_sync(odd, v);
  else
    out[7][t] = __reduce_min_sync(~odd, -v);
  out[8][t] = __syncthreads_count(v > 5);
  out[9][t] = __syncthreads_or(t == 63) * 10 + __syncthreads_and(v < 10);
}

int main() {
  const char* names[ROWS] = {"scan", "xor8", "bcast", "down", "rank", "vote", "match", "reduce", "count", "or/and"};
  int h[ROWS][THREADS], (*d)[THREADS];
  CHECK(cudaMalloc(&d, sizeof h));
  primitives<<<1, THREADS>>>(d);
  CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  for (int r = 0; r < ROWS; r++) {
    printf("%-6s", names[r]);
    for (int v : h[r]) printf(" %d", v);
    printf("\n");
  }
  CHECK(cudaFree(d));
  return 0;
}
