// How fast each level of memory serves a pattern of accesses, when enough of them are in flight to hide its latency.
#pragma once

#include "harness.cuh"

enum class Use {
  Load,
  LoadPastL1,
  Store,
  StoreFields,
  Copy,
  Reduce,
  SharedLoad,
  SharedAtomic,
  SharedCount,
  SharedFloatAtomic,
  ConstantLoad
};

/// Where a warp's accesses fall. Each access of a warp has a number; its lanes form runs that are each `run` lanes
/// long.
struct Pattern {
  unsigned bytes;        ///< the footprint, a power of two
  unsigned lane_stride;  ///< bytes from one lane of a run to the next
  unsigned warp_stride;  ///< bytes from one run to the next
  unsigned run = 32;
  bool scattered = false;  ///< runs fall at random, not in order
};

constexpr int kInFlight = 8;
static __constant__ unsigned constant_words[512];

template <Use kUse, class Word>
__global__ void __launch_bounds__(1024) stream(char* base, Pattern pattern, int laps, unsigned* sink) {
  __shared__ __align__(16) char shared[16384];
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned runs = gridDim.x * blockDim.x / pattern.run;
  const unsigned within = thread % pattern.run * pattern.lane_stride;
  unsigned run = thread / pattern.run;
  unsigned sum = 0;
  for (int lap = 0; lap < laps; lap++) {
    // Addresses are worked out once for a whole lap, so that arithmetic bounds nothing.
    const unsigned first = pattern.scattered ? scramble(run) : run;
    const unsigned next = (pattern.scattered ? scramble(first) | 1 : runs) * pattern.warp_stride;
    unsigned offset = first * pattern.warp_stride + within;
    run += kInFlight * runs;
    Word words[kInFlight]{};
#pragma unroll
    for (int i = 0; i < kInFlight; i++, offset += next) {
      const unsigned place = offset & (pattern.bytes - 1);
      Word* word = reinterpret_cast<Word*>(base + place);
      if (kUse == Use::Load) words[i] = __ldca(word);
      if (kUse == Use::LoadPastL1 || kUse == Use::Copy) words[i] = __ldcg(word);
      if (kUse == Use::Store) *word = Word{thread};
      for (int field = 0; field < 3 && kUse == Use::StoreFields; field++) word[field] = Word{thread};
      if (kUse == Use::ConstantLoad) words[i] = Word{constant_words[place / 4]};
      if (kUse == Use::SharedCount) atomicAdd(reinterpret_cast<unsigned*>(shared + place), 1);
      if (kUse == Use::SharedFloatAtomic) atomicAdd(reinterpret_cast<float*>(shared + place), 1.0f);
      if (kUse == Use::Reduce) atomicAdd(reinterpret_cast<unsigned*>(word), thread);
      if (kUse == Use::SharedLoad) words[i] = *reinterpret_cast<Word*>(shared + place);
      if (kUse == Use::SharedAtomic) atomicAdd(reinterpret_cast<unsigned*>(shared + place), thread);
    }
#pragma unroll
    for (int i = kInFlight - 1; i >= 0; i--) {
      offset -= next;
      if (kUse == Use::Copy) *reinterpret_cast<Word*>(base + pattern.bytes + (offset & (pattern.bytes - 1))) = words[i];
      const unsigned* parts = reinterpret_cast<const unsigned*>(&words[i]);
      for (unsigned part = 0; part < sizeof(Word) / 4; part++) sum ^= parts[part];
    }
  }
  if (sum == 0x12345678) *sink = *reinterpret_cast<unsigned*>(shared) = sum;
}

/// Cycles for each access of a warp, with `blocks` blocks of 1024 threads at work.
template <Use kUse, class Word = unsigned>
double access_cycles(const Bench& bench, int blocks, Pattern pattern, int laps = 32) {
  const double lap = cycles_each(
      bench, laps, [&](int count) { stream<kUse, Word><<<blocks, 1024>>>(bench.arena, pattern, count, bench.sink); });
  return lap / (kInFlight * 32.0 * blocks);
}

inline void measure_l1(const Bench& bench) {
  const auto report = [](const char* name, double cycles) { figure(name, cycles, "cycles an access"); };
  constexpr unsigned kSmall = 16 << 10, kLarge = 4 << 20;
  constexpr int kLaps = 256;
  report("shared.one_bank", access_cycles<Use::SharedLoad>(bench, 1, {kSmall, 128, 4}, kLaps));
  report("shared.atomic", access_cycles<Use::SharedAtomic>(bench, 1, {kSmall, 4, 128}, kLaps));
  report("shared.atomic_one_bank", access_cycles<Use::SharedAtomic>(bench, 1, {kSmall, 128, 4}, kLaps));
  report("shared.atomic_one_word", access_cycles<Use::SharedAtomic>(bench, 1, {kSmall, 0, 4}, kLaps));
  report("shared.count_one_word", access_cycles<Use::SharedCount>(bench, 1, {kSmall, 0, 4}, kLaps));
  report("shared.float_atomic", access_cycles<Use::SharedFloatAtomic>(bench, 1, {kSmall, 4, 128}, kLaps));
  report("shared.float_atomic_one_word", access_cycles<Use::SharedFloatAtomic>(bench, 1, {kSmall, 0, 4}, 8));
  report("constant.one_word", access_cycles<Use::ConstantLoad>(bench, 1, {1024, 0, 4}, kLaps));
  report("constant.every_word", access_cycles<Use::ConstantLoad>(bench, 1, {1024, 4, 128}, kLaps));
  report("l1.coalesced", access_cycles<Use::Load>(bench, 1, {kSmall, 4, 128}, kLaps));
  report("l1.coalesced_wide", access_cycles<Use::Load, uint4>(bench, 1, {kSmall, 16, 512}, kLaps));
  report("l1.one_bank", access_cycles<Use::Load>(bench, 1, {kSmall, 128, 4}, kLaps));
  report("l1.every_line", access_cycles<Use::Load>(bench, 1, {kSmall, 132, 4}, kLaps));
  report("l1.every_sector", access_cycles<Use::Load>(bench, 1, {kSmall, 32, 1024}, kLaps));
  report("l1.scattered", access_cycles<Use::Load>(bench, 1, {kSmall, 0, 4, 1, true}, kLaps));
  report("port.load", access_cycles<Use::LoadPastL1, uint4>(bench, 1, {kLarge, 16, 512}, kLaps));
  report("port.load_scattered", access_cycles<Use::LoadPastL1>(bench, 1, {kLarge, 0, 4, 1, true}, kLaps));
  report("port.store", access_cycles<Use::Store, uint4>(bench, 1, {kLarge, 16, 512}, kLaps));
  report("port.store_scattered", access_cycles<Use::Store>(bench, 1, {kLarge, 0, 4, 1, true}, kLaps));
}

/// An array that is indexed at run time lies in local memory.
static __global__ void __launch_bounds__(1024) local_stores(int laps, unsigned mask, unsigned* sink) {
  unsigned array[2 * kInFlight] = {};
  for (int lap = 0; lap < laps; lap++) {
#pragma unroll
    for (int i = 0; i < kInFlight; i++) array[(lap & mask) + i] = lap;
  }
  if (array[mask] == 0x12345678) *sink = 1;
}

/// Each thread changes the first fields of a structure that is a sector long.
template <int kFields>
__global__ void __launch_bounds__(1024) update_fields(unsigned* base, unsigned words, int laps) {
  for (int lap = 0; lap < laps; lap++) {
    unsigned* const fields = base + ((lap * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x) * 8 % words;
    unsigned values[kFields];
    for (int field = 0; field < kFields; field++) values[field] = fields[field];
    for (int field = 0; field < kFields; field++) fields[field] = values[field] + 1;
  }
}

template <int kFields>
double update_cycles(const Bench& bench) {
  constexpr unsigned kWords = 4 << 20;
  const double lap = cycles_each(bench, 64, [&](int laps) {
    update_fields<kFields><<<2 * bench.sms, 1024>>>(reinterpret_cast<unsigned*>(bench.arena), kWords, laps);
  });
  return lap / (64.0 * bench.sms);
}

inline void measure_l2(const Bench& bench) {
  const auto report = [](const std::string& name, double cycles) { figure(name, cycles, "cycles an access"); };
  constexpr unsigned kFits = 8 << 20;
  const int blocks = 2 * bench.sms;
  report("l2.load", access_cycles<Use::LoadPastL1, uint4>(bench, blocks, {kFits, 16, 512}));
  report("l2.load_scattered", access_cycles<Use::LoadPastL1>(bench, blocks, {kFits, 0, 4, 1, true}));
  report("l2.store", access_cycles<Use::Store, uint4>(bench, blocks, {kFits, 16, 512}));
  report("l2.store_scattered", access_cycles<Use::Store>(bench, blocks, {kFits, 0, 4, 1, true}));
  report("l2.store_sectors", access_cycles<Use::Store, uint4>(bench, blocks, {kFits, 16, 32, 2, true}));
  report("l2.store_local", cycles_each(bench, 64, [&](int laps) {
                             local_stores<<<bench.sms, 1024>>>(laps, 7, bench.sink);
                           }) / (kInFlight * 32.0 * bench.sms));
  report("l2.store_narrow", access_cycles<Use::Store>(bench, blocks, {kFits, 4, 128}));
  report("l2.store_every_other_word", access_cycles<Use::Store>(bench, blocks, {kFits, 8, 256}));
  report("l2.store_every_sector", access_cycles<Use::Store>(bench, blocks, {kFits, 32, 1024}));
  report("l2.store_two_sectors", access_cycles<Use::Store>(bench, blocks, {kFits, 64, 2048}));
  report("l2.store_every_line", access_cycles<Use::Store>(bench, blocks, {kFits, 128, 4096}));
  report("l2.store_three_fields", access_cycles<Use::StoreFields>(bench, blocks, {kFits, 32, 1024}));
  report("l2.update_one_field", update_cycles<1>(bench));
  report("l2.update_three_fields", update_cycles<3>(bench));
  report("l2.atomic", access_cycles<Use::Reduce>(bench, blocks, {kFits, 4, 128}));
  report("l2.atomic_scattered", access_cycles<Use::Reduce>(bench, blocks, {kFits, 0, 4, 1, true}));
  report("l2.atomic_one_word", access_cycles<Use::Reduce>(bench, blocks, {4, 0, 0}, 1));
  report("l2.atomic_one_line", access_cycles<Use::Reduce>(bench, blocks, {128, 4, 0}, 1));
  for (unsigned lines : {8, 32, 128, 512, 2048}) {
    report("l2.atomic_lines_" + std::to_string(lines),
           access_cycles<Use::Reduce>(bench, blocks, {lines * 128, 0, 4, 1, true}, 2));
  }
  for (unsigned megabytes : {16, 32, 64}) {
    report("l2.load_megabytes_" + std::to_string(megabytes),
           access_cycles<Use::LoadPastL1, uint4>(bench, blocks, {megabytes << 20, 16, 512, 32, true}));
  }
}

/// Each thread moves one word and ends, so a wave of blocks lasts as long as its slowest read under that load.
template <bool kCopy>
__global__ void one_word_each(const unsigned* from, unsigned* to) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned word = from[at];
  if (kCopy || word == 0x12345678) to[at] = word;
}

/// Shared memory that is never used sets how many blocks an SM holds.
template <bool kCopy>
void measure_waves(const Bench& bench, int resident) {
  constexpr int kThreads = 256;
  const int shared_bytes =
      bench.card.sharedMemPerMultiprocessor * 7 / 8 / resident - bench.card.reservedSharedMemPerBlock;
  require(cudaFuncSetAttribute(one_word_each<kCopy>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  const int waves = (128 << 20) / (4 * kThreads * resident * bench.sms);
  const double wave = cycles_each(bench, waves, [&](int count) {
    one_word_each<kCopy><<<count * resident * bench.sms, kThreads, resident == 8 ? 0 : shared_bytes>>>(
        reinterpret_cast<unsigned*>(bench.arena), reinterpret_cast<unsigned*>(bench.arena + Bench::kArenaBytes / 2));
  });
  figure(std::string(kCopy ? "dram.copy" : "dram.load") + "_wave_" + std::to_string(resident), wave, "cycles");
}

inline void measure_dram(const Bench& bench) {
  const auto report = [](const char* name, double cycles) { figure(name, cycles, "cycles an access"); };
  constexpr unsigned kHuge = Bench::kArenaBytes / 2;
  const int blocks = 2 * bench.sms;
  constexpr int kLaps = 7;  // twice as many nearly cover the footprint
  report("dram.load", access_cycles<Use::LoadPastL1, uint4>(bench, blocks, {kHuge, 16, 512}, kLaps));
  report("dram.store", access_cycles<Use::Store, uint4>(bench, blocks, {kHuge, 16, 512}, kLaps));
  report("dram.copy", access_cycles<Use::Copy, uint4>(bench, blocks, {kHuge, 16, 512}, kLaps));
  report("dram.load_every_other_sector", access_cycles<Use::LoadPastL1>(bench, blocks, {kHuge, 64, 2048}, 2));
  report("dram.load_every_line", access_cycles<Use::LoadPastL1>(bench, blocks, {kHuge, 128, 4096}, 1));
  report("dram.load_scattered", access_cycles<Use::LoadPastL1>(bench, blocks, {kHuge, 0, 4, 1, true}, 2));
  report("dram.load_scattered_lines", access_cycles<Use::LoadPastL1>(bench, blocks, {kHuge, 4, 128, 32, true}));
  report("dram.store_every_sector", access_cycles<Use::Store>(bench, blocks, {kHuge, 32, 1024}, 3));
  report("dram.store_scattered", access_cycles<Use::Store>(bench, blocks, {kHuge, 0, 4, 1, true}, 2));
  for (int resident : {1, 2, 4, 8}) {
    measure_waves<false>(bench, resident);
    measure_waves<true>(bench, resident);
  }
}
