// What it costs to start a launch, to start a block, to fetch code for the first time, and to copy over the bus.
#pragma once

#include "harness.cuh"

static __global__ void nothing() {}

/// Lives for about `cycles`, and says for exactly how long. The last thing it does may be a store.
static __global__ void linger(unsigned cycles, unsigned* lives, unsigned* words) {
  const unsigned start = clock();
  unsigned life = 0;
  while (life < cycles) life = unsigned(clock()) - start;
  if (blockIdx.x == 0) *lives = life;
  if (words != nullptr) words[blockIdx.x % 1024 * blockDim.x + threadIdx.x] = life;
}

/// From the end of a block to the start of the one that takes its place, when shared memory lets an SM hold only one.
inline double block_turnaround(const Bench& bench, int threads, bool store) {
  const int shared_bytes = bench.card.sharedMemPerBlockOptin;
  require(cudaFuncSetAttribute(linger, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  const double wave = cycles_each(bench, 64, [&](int waves) {
    linger<<<waves * bench.sms, threads, shared_bytes>>>(2000, bench.cycles,
                                                         store ? reinterpret_cast<unsigned*>(bench.arena) : nullptr);
  });
  return wave - cycles_inside(bench);
}

constexpr int kColdOperations = 1024;

/// Runs a long straight line twice, and leaves how much longer it took the first time.
template <int kCopy>
__global__ void straight_line(float* value, int laps, unsigned* cycles) {
  float x = value[0], y = value[1];
  unsigned difference = 0;
#pragma unroll 1
  for (int lap = 0; lap < laps; lap++) {
    const unsigned start = clock();
#pragma unroll
    for (int i = 0; i < kColdOperations / 2; i++) {
      asm volatile("fma.rn.f32 %0, %0, %0, %0; fma.rn.f32 %1, %1, %1, %1;" : "+f"(x), "+f"(y));
    }
    const unsigned time = unsigned(clock()) - start;
    difference = lap == 0 ? time : difference - time;
  }
  *cycles = difference;
  *value = x + y + kCopy;
}

static __constant__ unsigned cold_constants[1024];

static __global__ void read_constants(unsigned* cycles, unsigned* sink) {
  unsigned at = threadIdx.x;
  const unsigned start = clock();
#pragma unroll 1
  for (int line = 0; line < 16; line++) at = cold_constants[at + 64 * line];
  *sink = at;
  *cycles = (unsigned(clock()) - start) / 16;
}

/// Code is cold only the first time that it runs, so each copy serves once.
template <int kCopy>
double cold_code(const Bench& bench) {
  cudaFuncAttributes attributes;
  require(cudaFuncGetAttributes(&attributes, straight_line<kCopy>));  // loads it
  flush_caches(bench);
  straight_line<kCopy><<<1, 32>>>(reinterpret_cast<float*>(bench.arena), 2, bench.cycles);
  return cycles_inside(bench) / kColdOperations;
}

inline void measure_cold_start(const Bench& bench) {
  figure("code.cold", (cold_code<0>(bench) + cold_code<1>(bench) + cold_code<2>(bench)) / 3, "cycles an operation");
  figure("constant.cold", median([&] {
           flush_caches(bench);
           read_constants<<<1, 1>>>(bench.cycles, bench.sink);
           return cycles_inside(bench);
         }),
         "cycles");
}

inline void measure_launches(const Bench& bench) {
  figure("launch.empty",
         cycles_each(bench, 64,
                     [](int count) {
                       for (int launch = 0; launch < count; launch++) nothing<<<1, 32>>>();
                     }),
         "cycles");
  for (int threads : {32, 256, 512, 1024}) {
    const std::string size = std::to_string(threads);
    figure("block.interval_" + size, cycles_each(bench, 65536, [&](int blocks) { nothing<<<blocks, threads>>>(); }),
           "cycles");
    figure("block.turnaround_" + size, block_turnaround(bench, threads, false), "cycles");
    figure("block.turnaround_after_store_" + size, block_turnaround(bench, threads, true), "cycles");
  }
  measure_cold_start(bench);
}

inline void measure_bus(const Bench& bench) {
  constexpr std::size_t kBytes = 32 << 20;
  void* pinned = nullptr;
  require(cudaMallocHost(&pinned, kBytes));
  const auto copy = [&](std::size_t bytes) {
    return microseconds([&] { require(cudaMemcpyAsync(bench.arena, pinned, bytes, cudaMemcpyHostToDevice)); });
  };
  const double least = copy(4);
  figure("bus.latency", least, "microseconds");
  figure("bus.bandwidth", kBytes / (copy(kBytes) - least) / 1000, "GB/s");
  const double back =
      microseconds([&] { require(cudaMemcpyAsync(pinned, bench.arena, kBytes, cudaMemcpyDeviceToHost)); });
  figure("bus.bandwidth_back", kBytes / (back - least) / 1000, "GB/s");
  require(cudaFreeHost(pinned));
}
