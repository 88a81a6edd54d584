// The latency and the issue interval of each class of operation, from chains timed by the SM's own clock.
#pragma once

#include "harness.cuh"

// Each step() is one machine operation that needs the result of the step before it.
#define STEP(Name, Type, ...)                                         \
  struct Name {                                                       \
    using Value = Type;                                               \
    static __device__ void step(Type& x, unsigned y) { __VA_ARGS__; } \
  }
STEP(Integer, unsigned, asm volatile("shf.l.wrap.b32 %0, %0, %1, %1;" : "+r"(x) : "r"(y)));
STEP(IntegerMultiply, unsigned, asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(x) : "r"(y)));
STEP(WideMultiply, std::uint64_t,
     asm volatile("mul.wide.u32 %0, %1, %2;" : "=l"(x) : "r"(unsigned(x)), "r"(unsigned(x >> 32))));
STEP(FloatAdd, unsigned, asm volatile("add.rn.f32 %0, %0, %1;" : "+r"(x) : "r"(y)));
STEP(FloatMultiply, unsigned, asm volatile("mul.rn.f32 %0, %0, %1;" : "+r"(x) : "r"(y)));
STEP(FloatMultiplyAdd, unsigned, asm volatile("fma.rn.f32 %0, %0, %1, %1;" : "+r"(x) : "r"(y)));
STEP(FloatCompare, unsigned, asm volatile("set.lt.f32.f32 %0, %0, %1;" : "+r"(x) : "r"(y)));
STEP(Half, unsigned, asm volatile("fma.rn.f16x2 %0, %0, %1, %1;" : "+r"(x) : "r"(y)));
STEP(Double, std::uint64_t, asm volatile("fma.rn.f64 %0, %0, %0, %0;" : "+l"(x)));
STEP(Convert, unsigned, asm volatile("cvt.rzi.s32.f32 %0, %0;" : "+r"(x)));
STEP(BitCount, unsigned, asm volatile("popc.b32 %0, %0;" : "+r"(x)));
STEP(Transcendental, unsigned, asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+r"(x)));
STEP(Shuffle, unsigned, x = __shfl_xor_sync(~0u, x, y));
STEP(Barrier, unsigned, __syncthreads());
#undef STEP

/// A 16 x 8 x 16 product of halves. Its factors keep registers of their own, or the compiler would add moves.
struct Tensor {
  struct Value {
    float4 sum;
    uint4 a;
    uint2 b;
  };
  static __device__ void step(Value& x, unsigned) {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(x.sum.x), "+f"(x.sum.y), "+f"(x.sum.z), "+f"(x.sum.w)
        : "r"(x.a.x), "r"(x.a.y), "r"(x.a.z), "r"(x.a.w), "r"(x.b.x), "r"(x.b.y));
#else
    for (int half = 0; half < 2; half++) {
      asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                   : "+f"(x.sum.x), "+f"(x.sum.y), "+f"(x.sum.z), "+f"(x.sum.w)
                   : "r"(x.a.x), "r"(x.a.y), "r"(x.b.x));
    }
#endif
  }
};

constexpr int kStepsInLoop = 256;

template <class Step, int kChains>
__global__ void __launch_bounds__(512, 1)
    chains(typename Step::Value* values, const unsigned* operands, int laps, unsigned* cycles) {
  typename Step::Value x[kChains];
  for (int chain = 0; chain < kChains; chain++) x[chain] = values[threadIdx.x + chain];
  const unsigned y = operands[threadIdx.x];
  unsigned start = 0;
#pragma unroll 1
  for (int lap = -1; lap < laps; lap++) {  // the first lap fetches the code
    if (lap == 0) {
      __syncthreads();
      start = clock();
    }
#pragma unroll
    for (int i = 0; i < kStepsInLoop; i++) Step::step(x[i % kChains], y);
  }
  __syncthreads();
  if (threadIdx.x == 0) *cycles = unsigned(clock()) - start;
  for (int chain = 0; chain < kChains; chain++) values[threadIdx.x + chain] = x[chain];
}

template <class Step, int kChains>
double step_cycles(const Bench& bench, int threads) {
  constexpr int kLaps = 256;
  return median([&] {
    auto* values = reinterpret_cast<typename Step::Value*>(bench.arena);
    chains<Step, kChains>
        <<<1, threads>>>(values, reinterpret_cast<unsigned*>(bench.arena + 65536), kLaps, bench.cycles);
    return cycles_inside(bench) / (kLaps * kStepsInLoop);
  });
}

template <class Step>
void measure_pipe(const Bench& bench, const std::string& name) {
  constexpr int kWarpsEach = 4;  // for each of the four schedulers
  figure(name + ".latency", step_cycles<Step, 1>(bench, 32), "cycles");
  figure(name + ".interval", step_cycles<Step, 4>(bench, 4 * kWarpsEach * 32) / kWarpsEach, "cycles a scheduler");
}

/// A loop of one multiply-add, its counter, a comparison and the branch.
static __global__ void bare_loop(float* value, int laps, unsigned* cycles) {
  float x = *value;
  const unsigned start = clock();
#pragma unroll 1
  for (int lap = threadIdx.x / 32; lap < laps; lap++) x = fmaf(x, x, x);
  *cycles = unsigned(clock()) - start;
  *value = x;
}

/// Each side of the branch holds a loop, so that it cannot be predicated. Lanes below `split` take the first.
static __global__ void two_sides(float* value, unsigned split, int inner, int laps, unsigned* cycles) {
  float x = *value;
  const unsigned start = clock();
#pragma unroll 1
  for (int lap = 0; lap < laps; lap++) {
    if ((threadIdx.x ^ (lap & 1)) < split) {
#pragma unroll 1
      for (int i = 0; i < inner; i++) x = fmaf(x, x, x);
    } else {
#pragma unroll 1
      for (int i = 0; i < inner; i++) x *= x;
    }
  }
  *cycles = unsigned(clock()) - start;
  *value = x;
}

static __global__ void fences(unsigned* word, int laps, unsigned* cycles) {
  const unsigned start = clock();
  for (int lap = 0; lap < laps; lap++) {
    word[threadIdx.x] = lap;
    __threadfence();
  }
  *cycles = unsigned(clock()) - start;
}

inline void measure_pipes(const Bench& bench) {
  measure_pipe<Integer>(bench, "integer");
  measure_pipe<IntegerMultiply>(bench, "integer_multiply");
  measure_pipe<WideMultiply>(bench, "wide_multiply");
  measure_pipe<FloatAdd>(bench, "float_add");
  measure_pipe<FloatMultiply>(bench, "float_multiply");
  measure_pipe<FloatMultiplyAdd>(bench, "float_multiply_add");
  measure_pipe<FloatCompare>(bench, "float_compare");
  measure_pipe<Half>(bench, "half");
  measure_pipe<Double>(bench, "double");
  measure_pipe<Convert>(bench, "convert");
  measure_pipe<BitCount>(bench, "bit_count");
  measure_pipe<Transcendental>(bench, "transcendental");
  measure_pipe<Tensor>(bench, "tensor");
  measure_pipe<Shuffle>(bench, "shuffle");
  for (int warps : {1, 16}) {
    figure("barrier.warps_" + std::to_string(warps), step_cycles<Barrier, 1>(bench, 32 * warps), "cycles");
  }
  constexpr int kLaps = 1024;
  figure("branch.loop", median([&] {
           bare_loop<<<1, 32>>>(reinterpret_cast<float*>(bench.arena), kLaps, bench.cycles);
           return cycles_inside(bench) / kLaps;
         }),
         "cycles");
  for (unsigned split : {32, 16}) {
    figure(split == 32 ? "branch.one_side" : "branch.both_sides", median([&] {
             two_sides<<<1, 32>>>(reinterpret_cast<float*>(bench.arena), split, 1, kLaps, bench.cycles);
             return cycles_inside(bench) / kLaps;
           }),
           "cycles");
  }
  figure("fence.latency", median([&] {
           fences<<<1, 32>>>(reinterpret_cast<unsigned*>(bench.arena), kLaps, bench.cycles);
           return cycles_inside(bench) / kLaps;
         }),
         "cycles");
}
