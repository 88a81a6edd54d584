// What every microbenchmark needs: memory, two ways to time a kernel, and one way to print a figure.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

inline void figure(const std::string& name, double value, const char* unit) {
  std::printf("%s\t%.6g\t%s\n", name.c_str(), value, unit);
}

/// The card under test, with memory for the benchmarks to play in.
struct Bench {
  static constexpr std::size_t kArenaBytes = std::size_t{1} << 30;  // far larger than any cache
  static constexpr int kMostBlocks = 4096;

  cudaDeviceProp card{};
  int sms = 0;
  double cycles_per_microsecond = 0;
  char* arena = nullptr;
  unsigned* sink = nullptr;    ///< results go here, so that the compiler keeps the work
  unsigned* cycles = nullptr;  ///< a kernel that times itself leaves one count for each block
};

/// The median of five runs, after one to warm up.
template <class Measure>
double median(Measure measure) {
  measure();
  std::vector<double> runs(5);
  for (double& run : runs) run = measure();
  std::sort(runs.begin(), runs.end());
  return runs[runs.size() / 2];
}

/// The mean of the counts that the last kernel's blocks left.
inline double cycles_inside(const Bench& bench, int blocks = 1) {
  std::vector<unsigned> counts(blocks);
  require(cudaGetLastError());
  require(cudaMemcpy(counts.data(), bench.cycles, blocks * sizeof(unsigned), cudaMemcpyDeviceToHost));
  double sum = 0;
  for (unsigned count : counts) sum += count;
  return sum / blocks;
}

static __global__ void spin(unsigned cycles) {
  const unsigned start = clock();
  while (unsigned(clock()) - start < cycles) {
  }
}

/// Microseconds between two events. The card is kept busy while the host queues the work, so the host's time is not in
/// it.
template <class Work>
double microseconds(Work work) {
  return median([&] {
    cudaEvent_t begin, end;
    require(cudaEventCreate(&begin));
    require(cudaEventCreate(&end));
    spin<<<1, 1>>>(2'000'000);
    require(cudaEventRecord(begin));
    work();
    require(cudaEventRecord(end));
    require(cudaEventSynchronize(end));
    require(cudaGetLastError());
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, begin, end));
    require(cudaEventDestroy(begin));
    require(cudaEventDestroy(end));
    return 1000.0 * milliseconds;
  });
}

/// The cycles that each further unit of work adds, so that fixed costs cancel. `work(n)` does n units.
template <class Work>
double cycles_each(const Bench& bench, int units, Work work) {
  const double once = microseconds([&] { work(units); });
  const double twice = microseconds([&] { work(2 * units); });
  return (twice - once) * bench.cycles_per_microsecond / units;
}

__host__ __device__ inline unsigned scramble(unsigned x) {
  x *= 0x9e3779b1u;
  x ^= x >> 15;
  x *= 0x85ebca6bu;
  return x ^ (x >> 13);
}

static __global__ void read_all(const uint4* from, std::size_t count, unsigned* sink) {
  unsigned sum = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) sum += from[i].x;
  if (sum == 1) *sink = sum;
}

/// Fills the caches with clean lines from the arena's upper half.
inline void flush_caches(const Bench& bench) {
  constexpr std::size_t kHalf = Bench::kArenaBytes / 2;
  read_all<<<bench.sms * 4, 512>>>(reinterpret_cast<const uint4*>(bench.arena + kHalf), kHalf / 16, bench.sink);
}
