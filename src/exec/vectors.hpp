#pragma once

// One routine, compiled for each CPU level. Its body is plain loops over 32 lanes, which the compiler vectorises;
// only the moves between rows and lane masks need the level's own instructions.

#include <immintrin.h>

#include <cstring>

#include "exec/cpu_level.hpp"
#include "exec/step.hpp"

#define WARPSIM_AVX2 gnu::target("avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt")
#define WARPSIM_AVX512 gnu::target("avx512f,avx512bw,avx512dq,avx512vl,avx512cd,avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt")

// Before a loop over lanes whose results overlap none of its sources, to spare the test for that.
#ifdef __clang__
#define WARPSIM_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define WARPSIM_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace warpsim::exec {

template <class Lane>
struct alignas(64) Row {
  Lane lanes[kWarpSize];

  Lane& operator[](unsigned lane) { return lanes[lane]; }
  const Lane& operator[](unsigned lane) const { return lanes[lane]; }
};

struct Baseline {
  /// Copies the lanes of a mask, and touches no others on either side.
  template <class Lane>
  static void copy(Lane* to, const Lane* from, LaneMask lanes) {
    if (lanes == kAllLanes) return void(std::memcpy(to, from, sizeof(Lane) * kWarpSize));
    for (const unsigned lane : EachLane(lanes)) to[lane] = from[lane];
  }

  /// The lanes whose top bit is set.
  static LaneMask top_bits(const Row<std::uint32_t>& row) {
    LaneMask mask = 0;
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWarpSize; lane += 4) {
      mask |= LaneMask(_mm_movemask_ps(_mm_load_ps(reinterpret_cast<const float*>(&row[lane])))) << lane;
    }
    return mask;
  }

  template <class Body>
  [[gnu::flatten]] static void routine(const Step& step, WarpState& warp, LaneMask lanes) {
    Body::template run<Baseline>(step, warp, lanes);
  }
};

struct Avx2 {
  template <class Lane>
  [[WARPSIM_AVX2]] static void copy(Lane* to, const Lane* from, LaneMask lanes) {
    constexpr unsigned kLanes = 32 / sizeof(Lane);
    if (lanes == kAllLanes) {
#pragma GCC unroll 8
      for (unsigned lane = 0; lane < kWarpSize; lane += kLanes) {
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + lane),
                            _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + lane)));
      }
      return;
    }
    const __m256i to_top = kLanes == 8 ? _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24)
                                       : _mm256_setr_epi32(31, 31, 30, 30, 29, 29, 28, 28);
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWarpSize; lane += kLanes) {
      const __m256i mask = _mm256_sllv_epi32(_mm256_set1_epi32(int(lanes >> lane)), to_top);
      _mm256_maskstore_epi32(reinterpret_cast<int*>(to + lane), mask,
                             _mm256_maskload_epi32(reinterpret_cast<const int*>(from + lane), mask));
    }
  }

  [[WARPSIM_AVX2]] static LaneMask top_bits(const Row<std::uint32_t>& row) {
    LaneMask mask = 0;
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kWarpSize; lane += 8) {
      mask |= LaneMask(_mm256_movemask_ps(_mm256_load_ps(reinterpret_cast<const float*>(&row[lane])))) << lane;
    }
    return mask;
  }

  template <class Body>
  [[WARPSIM_AVX2, gnu::flatten]] static void routine(const Step& step, WarpState& warp, LaneMask lanes) {
    Body::template run<Avx2>(step, warp, lanes);
  }
};

struct Avx512 {
  template <class Lane>
  [[WARPSIM_AVX512]] static void copy(Lane* to, const Lane* from, LaneMask lanes) {
    constexpr unsigned kLanes = 64 / sizeof(Lane);
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kWarpSize; lane += kLanes) {
      // An unmasked store is forwarded to the load that follows it; a masked one makes that load wait.
      if (lanes == kAllLanes) {
        _mm512_storeu_si512(to + lane, _mm512_loadu_si512(from + lane));
      } else if constexpr (sizeof(Lane) == 4) {
        const auto mask = __mmask16(lanes >> lane);
        _mm512_mask_storeu_epi32(to + lane, mask, _mm512_maskz_loadu_epi32(mask, from + lane));
      } else {
        const auto mask = __mmask8(lanes >> lane);
        _mm512_mask_storeu_epi64(to + lane, mask, _mm512_maskz_loadu_epi64(mask, from + lane));
      }
    }
  }

  [[WARPSIM_AVX512]] static LaneMask top_bits(const Row<std::uint32_t>& row) {
    return _mm512_movepi32_mask(_mm512_load_si512(&row[0])) |
           LaneMask{_mm512_movepi32_mask(_mm512_load_si512(&row[16]))} << 16;
  }

  template <class Body>
  [[WARPSIM_AVX512, gnu::flatten]] static void routine(const Step& step, WarpState& warp, LaneMask lanes) {
    Body::template run<Avx512>(step, warp, lanes);
  }
};

/// `Body` has `template <class Cpu> static void run(const Step&, WarpState&, LaneMask)`.
template <class Body>
Routine routine_for(CpuLevel level) {
  if (level == CpuLevel::Avx512) return &Avx512::routine<Body>;
  return level == CpuLevel::Avx2 ? &Avx2::routine<Body> : &Baseline::routine<Body>;
}

}  // namespace warpsim::exec
