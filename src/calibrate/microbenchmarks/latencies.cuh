// The latency and the size of each level of memory, from one thread that follows a ring of pointers.
#pragma once

#include "harness.cuh"

constexpr int kLineBytes = 128;

/// Each line names the one a fixed odd number of lines further on; `lines` is even.
static __global__ void make_ring(char* base, unsigned lines, unsigned step) {
  for (unsigned line = blockIdx.x * blockDim.x + threadIdx.x; line < lines; line += gridDim.x * blockDim.x) {
    *reinterpret_cast<char**>(base + std::size_t{line} * kLineBytes) =
        base + std::size_t{(line + step) % lines} * kLineBytes;
  }
}

struct ThroughL1 {
  static __device__ char* next(char* at) {
    return reinterpret_cast<char*>(__ldca(reinterpret_cast<unsigned long long*>(at)));
  }
};
struct PastL1 {
  static __device__ char* next(char* at) {
    return reinterpret_cast<char*>(__ldcg(reinterpret_cast<unsigned long long*>(at)));
  }
};
struct ByAtomic {
  static __device__ char* next(char* at) {
    return reinterpret_cast<char*>(atomicAdd(reinterpret_cast<unsigned long long*>(at), 0));
  }
};

/// Block b starts `apart` lines after block b - 1.
template <class Read>
__global__ void follow_ring(char* base, unsigned apart, int warm_steps, int steps, unsigned* cycles, unsigned* sink) {
  char* at = base + std::size_t{blockIdx.x} * apart * kLineBytes + threadIdx.x;
  for (int step = 0; step < warm_steps; step++) at = Read::next(at);
  if (at == nullptr) *sink = 1;
  const unsigned start = clock();
#pragma unroll 16
  for (int step = 0; step < steps; step++) at = Read::next(at);
  if (at == nullptr) *sink = 1;
  cycles[blockIdx.x] = unsigned(clock()) - start;
}

/// Cycles for each step, once the whole ring has been round. Every SM takes part, since they are not equally near the
/// L2.
template <class Read>
double warm_latency(const Bench& bench, unsigned bytes, int blocks) {
  const unsigned lines = bytes / kLineBytes;
  constexpr int kSteps = 2048;
  make_ring<<<bench.sms, 256>>>(bench.arena, lines, 1);
  return median([&] {
    follow_ring<Read><<<blocks, 1>>>(bench.arena, lines / blocks, lines, kSteps, bench.cycles, bench.sink);
    return cycles_inside(bench, blocks) / kSteps;
  });
}

inline double cold_latency(const Bench& bench) {
  constexpr unsigned kLines = 1 << 19, kStep = 37, kSteps = 64;
  make_ring<<<bench.sms, 256>>>(bench.arena, kLines, kStep);
  return median([&] {
    flush_caches(bench);
    follow_ring<PastL1><<<bench.sms, 1>>>(bench.arena, kLines / bench.sms, 1, kSteps, bench.cycles, bench.sink);
    return cycles_inside(bench, bench.sms) / kSteps;
  });
}

constexpr int kRingWords = 64;
static __constant__ unsigned constant_ring[kRingWords];  // all zero

enum class Small { Shared, SharedAtomic, Constant, Texture };

template <Small kWhere>
__global__ void follow_words(cudaTextureObject_t texture, int steps, unsigned* cycles, unsigned* sink) {
  __shared__ unsigned ring[kRingWords];
  ring[threadIdx.x] = 0;
  __syncthreads();
  unsigned at = threadIdx.x;  // in bytes, so that no step needs arithmetic
  const auto word = [](auto* base, unsigned offset) { return (unsigned*)((char*)base + offset); };
  const unsigned start = clock();
#pragma unroll 32
  for (int step = 0; step < steps; step++) {
    if (kWhere == Small::Shared) at = *word(ring, at);
    if (kWhere == Small::SharedAtomic) at = atomicExch(word(ring, at), 0);
    if (kWhere == Small::Constant) at = *word(constant_ring, at);
    if (kWhere == Small::Texture) at = tex1Dfetch<unsigned>(texture, at);
  }
  *sink = at;
  *cycles = unsigned(clock()) - start;
}

template <Small kWhere>
double word_latency(const Bench& bench, cudaTextureObject_t texture = 0) {
  constexpr int kSteps = 8192;
  return median([&] {
    follow_words<kWhere><<<1, 1>>>(texture, kSteps, bench.cycles, bench.sink);
    return cycles_inside(bench) / kSteps;
  });
}

inline double texture_latency(const Bench& bench) {
  require(cudaMemset(bench.arena, 0, kLineBytes));
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {bench.arena, cudaCreateChannelDesc<unsigned>(), kLineBytes};
  const cudaTextureDesc sampler{};
  cudaTextureObject_t texture = 0;
  require(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  const double latency = word_latency<Small::Texture>(bench, texture);
  require(cudaDestroyTextureObject(texture));
  return latency;
}

inline void measure_latencies(const Bench& bench) {
  figure("shared.latency", word_latency<Small::Shared>(bench), "cycles");
  figure("shared.atomic_latency", word_latency<Small::SharedAtomic>(bench), "cycles");
  figure("constant.latency", word_latency<Small::Constant>(bench), "cycles");
  figure("texture.latency", texture_latency(bench), "cycles");

  const double l1 = warm_latency<ThroughL1>(bench, 16 << 10, 1);
  figure("l1.latency", l1, "cycles");
  unsigned kilobytes = 16;
  while (kilobytes < 1024 && warm_latency<ThroughL1>(bench, (kilobytes + 8) << 10, 1) < 1.5 * l1) kilobytes += 8;
  figure("l1.bytes", kilobytes << 10, "bytes");

  figure("l2.latency", warm_latency<PastL1>(bench, 1 << 20, bench.sms), "cycles");
  figure("l2.atomic_latency", warm_latency<ByAtomic>(bench, 1 << 20, bench.sms), "cycles");
  figure("dram.latency", cold_latency(bench), "cycles");
}
