// Latency and rate of arithmetic instructions and of the barrier, after Wong et al. 2010.
// One block runs a chain of 256 dependent operations between two clock() reads. The chain
// runs twice and the second run counts, so that the instruction cache is warm.
// Latency: one thread. Rate: 512 threads, from the first start to the last stop.
// Cycles are back-end (shader) cycles.
#include "support.cuh"

constexpr int CHAIN = 256;

// Emit no instruction, but keep the compiler from moving the chain across a clock read.
__device__ inline void pin(float& v) { asm volatile("" : "+f"(v)); }
__device__ inline void pin(unsigned& v) { asm volatile("" : "+r"(v)); }

// Each pair() is two dependent operations. Integer sums and products feed x and y into each
// other, because the compiler would collapse a chain with a fixed operand.
#define PAIR(type) \
  using T = type;  \
  __host__ __device__ static void pair(T& x, T& y, T p, T q)
struct Mad {
  PAIR(float) {
    x = x * p + q;
    x = x * p + q;
  }
};
struct Mul {
  PAIR(float) {
    x = x * p;
    x = x * q;
  }
};
struct Div {
  PAIR(float) {
    x = x / p;
    x = x / q;
  }
};
struct Add {
  PAIR(unsigned) {
    x += y;
    y += x;
  }
};
struct Imul {
  PAIR(unsigned) {
    x *= y;
    y *= x;
  }
};
struct Rem {
  PAIR(unsigned) {
    x %= p;
    x %= q;
  }
};
#ifdef __CUDA_ARCH__
// nvcc 13 turns __umul24 into two masks and a 32-bit multiply, so name the instruction itself.
__device__ inline unsigned mul24(unsigned a, unsigned b) {
  asm("mul24.lo.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
struct Mul24 {
  PAIR(unsigned) {
    x = mul24(x, y);
    y = mul24(y, x);
  }
};
struct Rsqrt {
  PAIR(float) { x = rsqrtf(rsqrtf(x)); }
};
struct Sin {
  PAIR(float) { x = __sinf(__sinf(x)); }
};
struct Barrier {
  PAIR(unsigned) {
    __syncthreads();
    __syncthreads();
  }
};
#else  // what the host computes to check the result
constexpr unsigned LOW24 = 0xffffff;
struct Mul24 {
  PAIR(unsigned) {
    x = (x & LOW24) * (y & LOW24);
    y = (y & LOW24) * (x & LOW24);
  }
};
struct Rsqrt {
  PAIR(float) { x = 1 / sqrtf(1 / sqrtf(x)); }
};
struct Sin {
  PAIR(float) { x = sinf(sinf(x)); }
};
struct Barrier {
  PAIR(unsigned) {}
};
#endif

template <class Op>
__global__ void chain(const typename Op::T* input, typename Op::T* result, unsigned* ticks, int runs) {
  typename Op::T x = input[0], y = input[1], p = input[2], q = input[3];
  unsigned start = 0, stop = 0;
#pragma unroll 1
  for (int run = 0; run < runs; run++) {
    __syncthreads();
    start = clock();
    pin(x), pin(y);
#pragma unroll
    for (int i = 0; i < CHAIN / 2; i++) Op::pair(x, y, p, q);
    pin(x), pin(y);
    stop = clock();
  }
  result[threadIdx.x] = x + y;
  ticks[2 * threadIdx.x] = start;
  ticks[2 * threadIdx.x + 1] = stop;
}

static bool same(unsigned got, unsigned want) { return got == want; }
static bool same(float got, float want) { return fabsf(got - want) <= 5e-3f * fabsf(want); }

// Cycles for each step of the chain, when `threads` threads run it.
template <class Op>
static double step_cycles(int threads, std::vector<typename Op::T> input) {
  using T = typename Op::T;
  const int runs = 2;
  T *d_input = upload(input), *d_result = upload(std::vector<T>(threads));
  unsigned* d_ticks = upload(std::vector<unsigned>(2 * threads));
  chain<Op><<<1, threads>>>(d_input, d_result, d_ticks, runs);
  CUDA(cudaGetLastError());

  T x = input[0], y = input[1];
  for (int i = 0; i < runs * CHAIN / 2; i++) Op::pair(x, y, input[2], input[3]);
  for (T got : download(d_result, threads)) require(same(got, x + y), "result of the chain");

  std::vector<unsigned> ticks = download(d_ticks, 2 * threads);
  int first = 0, last = 0;  // relative to thread 0's start, so the counter may wrap
  for (unsigned tick : ticks) {
    int at = int(tick - ticks[0]);
    if (at < first) first = at;
    if (at > last) last = at;
  }
  CUDA(cudaFree(d_input));
  CUDA(cudaFree(d_result));
  CUDA(cudaFree(d_ticks));
  return double(last - first) / CHAIN;
}

template <class Op>
static void measure(const char* name, std::vector<typename Op::T> input) {
  printf("figure %s_latency %.2f cycles\n", name, step_cycles<Op>(1, input));
  printf("figure %s_rate %.3f ops/cycle\n", name, 512 / step_cycles<Op>(512, input));
}

int main() {
  measure<Mad>("mad", {0, 0, 1, 1});
  measure<Mul>("mul", {1, 0, 1.01f, 1.02f});
  measure<Div>("div", {1, 0, 1.01f, 1.02f});
  measure<Mul24>("mul24", {3, 5, 0, 0});
  measure<Imul>("imul", {3, 5, 0, 0});
  measure<Rem>("rem", {4000000000u, 0, 1000003, 65521});
  measure<Rsqrt>("rsqrt", {9, 0, 0, 0});
  measure<Sin>("sin", {1, 0, 0, 0});
  printf("figure add_latency_4_warps %.2f cycles\n", step_cycles<Add>(128, {3, 5, 0, 0}));
  printf("figure barrier_latency %.2f cycles\n", step_cycles<Barrier>(32, {3, 5, 0, 0}));
  printf("check ok\n");
}
