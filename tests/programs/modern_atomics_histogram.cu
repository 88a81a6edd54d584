// nvcc: -O3
// Shared and global atomics of several types whose results do not depend on their order.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                              \
  do {                                                           \
    cudaError_t err_ = (call);                                   \
    if (err_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(err_)); \
      exit(1);                                                   \
    }                                                            \
  } while (0)

static unsigned nextRandom() {
  static unsigned state = 1796u;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

struct Stats {
  unsigned bins[16];
  int lowest, highest;
  unsigned anyBits, parity, wrapped;
  float halves, largestRoot;
  double quarters;
  unsigned long long squares;
};

__device__ void atomicMaxFloat(float* p, float v) {
  int old = __float_as_int(0.0f), seen;
  while (__int_as_float(old) < v && (seen = atomicCAS((int*)p, old, __float_as_int(v))) != old) old = seen;
}

__global__ void gather(const int* data, int n, Stats* s) {
  __shared__ unsigned bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int v = data[i];
    atomicAdd(&bins[__popc(v) % 16], 1);
    atomicMin(&s->lowest, v);
    atomicMax(&s->highest, v);
    atomicOr(&s->anyBits, 1u << (abs(v) % 23));
    atomicXor(&s->parity, v);
    atomicInc(&s->wrapped, 999);
    atomicAdd(&s->halves, (v & 7) * 0.5f);
    atomicAdd(&s->quarters, v * 0.25);
    atomicAdd(&s->squares, (unsigned long long)((long long)v * v));
    atomicMaxFloat(&s->largestRoot, floorf(sqrtf(abs(v))));
  }
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&s->bins[threadIdx.x], bins[threadIdx.x]);
}

int main() {
  const int n = 30123;
  std::vector<int> h(n);
  for (int& v : h) v = (int)(nextRandom() % 200000) - 60000;
  int* d;
  Stats *ds, s;
  CHECK(cudaMalloc(&d, n * sizeof(int)));
  CHECK(cudaMalloc(&ds, sizeof s));
  CHECK(cudaMemcpy(d, h.data(), n * sizeof(int), cudaMemcpyHostToDevice));
  CHECK(cudaMemset(ds, 0, sizeof s));
  gather<<<10, 1024>>>(d, n, ds);
  CHECK(cudaMemcpy(&s, ds, sizeof s, cudaMemcpyDeviceToHost));
  for (unsigned b : s.bins) printf("%u ", b);
  printf("\nrange %d..%d bits %08x parity %08x wrapped %u\n", s.lowest, s.highest, s.anyBits, s.parity, s.wrapped);
  printf("halves %.1f quarters %.2f squares %llu root %.0f\n", s.halves, s.quarters, s.squares, s.largestRoot);
  CHECK(cudaFree(d));
  CHECK(cudaFree(ds));
  return 0;
}
