// nvcc: -G
// Data-dependent loops, break and continue, and a per-thread digit table.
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

struct Result {
  short steps;
  unsigned char commonDigit;
  unsigned peak;
};
__device__ int stepLimit = 150;
__device__ Result results[1000];

__device__ void countDigits(unsigned v, int* digits) {
  do {
    digits[v % 10]++;
    v /= 10;
  } while (v);
}

__global__ void collatz(int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int digits[10] = {0};
  unsigned v = i + 1;
  Result r = {0, 0, v};
  while (v != 1) {
    if (++r.steps > stepLimit) {
      r.steps = -1;
      break;
    }
    if (v % 2 == 0) {
      v /= 2;
      continue;
    }
    v = 3 * v + 1;
    if (v > r.peak) r.peak = v;
    countDigits(v, digits);
  }
  for (int d = 1; d < 10; d++)
    if (digits[d] > digits[r.commonDigit]) r.commonDigit = d;
  results[i] = r;
}

int main() {
  static Result h[1000];
  for (int pass = 0; pass < 2; pass++) {
    collatz<<<11, 96>>>(1000);
    CHECK(cudaMemcpyFromSymbol(h, results, sizeof h));
    int gaveUp = 0, total = 0;
    for (const Result& r : h) r.steps < 0 ? gaveUp++ : total += r.steps;
    printf("pass %d: %d gave up, %d steps in the rest\n", pass, gaveUp, total);
    for (int v : {1, 7, 27, 703, 871})
      printf("  %3d: steps %d peak %u digit %d\n", v, h[v - 1].steps, h[v - 1].peak, h[v - 1].commonDigit);
    int limit = 200;
    CHECK(cudaMemcpyToSymbol(stepLimit, &limit, sizeof limit));
  }
  return 0;
}
