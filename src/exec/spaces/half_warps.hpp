#pragma once

// Sixteen lanes at a time, for each CPU level. Tiles 16 threads wide are common, so each half of a warp is looked at
// alone: its addresses are very often all the same, or one after another.

#include "exec/vectors.hpp"

namespace warpsim::exec {

inline constexpr unsigned kHalf = kWarpSize / 2;
inline constexpr LaneMask kWholeHalf = 0xffff;

template <class Cpu>
struct HalfWarps {
  /// The lanes that hold `start + lane * stride`.
  template <class Lane>
  static LaneMask matching(const Lane* half, Lane start, std::uint32_t stride) {
    LaneMask mask = 0;
    for (unsigned lane = 0; lane < kHalf; ++lane)
      mask |= half[lane] == Lane(start + lane * stride) ? lane_bit(lane) : 0;
    return mask;
  }

  /// Touches only the lanes of the mask, on either side.
  template <class Lane>
  static void copy(Lane* to, const Lane* from, LaneMask lanes) {
    if (lanes == kWholeHalf) return void(std::memcpy(to, from, sizeof(Lane) * kHalf));
    for (const unsigned lane : EachLane(lanes)) to[lane] = from[lane];
  }

  template <class Lane>
  static void fill(Lane* to, Lane value, LaneMask lanes) {
    for (const unsigned lane : EachLane(lanes)) to[lane] = value;
  }
};

template <>
struct HalfWarps<Avx2> {
  template <class Lane>
  [[WARPSIM_AVX2]] static LaneMask matching(const Lane* half, Lane start, std::uint32_t stride) {
    LaneMask mask = 0;
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kHalf; lane += 32 / sizeof(Lane)) {
      const __m256i held = _mm256_load_si256(reinterpret_cast<const __m256i*>(half + lane));
      if constexpr (sizeof(Lane) == 4) {
        const __m256i steps =
            _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(int(stride)));
        const __m256i wanted = _mm256_add_epi32(steps, _mm256_set1_epi32(int(start + lane * stride)));
        mask |= LaneMask(_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(held, wanted)))) << lane;
      } else {
        const __m256i steps = _mm256_setr_epi64x(0, stride, 2LL * stride, 3LL * stride);
        const __m256i wanted = _mm256_add_epi64(steps, _mm256_set1_epi64x(std::int64_t(start + lane * stride)));
        mask |= LaneMask(_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(held, wanted)))) << lane;
      }
    }
    return mask;
  }

  template <class Lane>
  [[WARPSIM_AVX2]] static void copy(Lane* to, const Lane* from, LaneMask lanes) {
    if (lanes != kWholeHalf) return Avx2::copy(to, from, lanes);
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kHalf; lane += 32 / sizeof(Lane)) {
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + lane),
                          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + lane)));
    }
  }

  template <class Lane>
  [[WARPSIM_AVX2]] static void fill(Lane* to, Lane value, LaneMask lanes) {
    if (lanes != kWholeHalf) return HalfWarps<Baseline>::fill(to, value, lanes);
    const __m256i all = sizeof(Lane) == 4 ? _mm256_set1_epi32(int(value)) : _mm256_set1_epi64x(std::int64_t(value));
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kHalf; lane += 32 / sizeof(Lane))
      _mm256_store_si256(reinterpret_cast<__m256i*>(to + lane), all);
  }
};

template <>
struct HalfWarps<Avx512> {
  template <class Lane>
  [[WARPSIM_AVX512]] static LaneMask matching(const Lane* half, Lane start, std::uint32_t stride) {
    if constexpr (sizeof(Lane) == 4) {
      const __v16su steps = __v16su{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * stride;
      return _mm512_cmpeq_epi32_mask(_mm512_load_si512(half), __m512i(steps + start));
    } else {
      const __v8du low = __v8du{0, 1, 2, 3, 4, 5, 6, 7} * stride + start;
      return _mm512_kunpackb(_mm512_cmpeq_epi64_mask(_mm512_load_si512(half + 8), __m512i(low + 8ULL * stride)),
                             _mm512_cmpeq_epi64_mask(_mm512_load_si512(half), __m512i(low)));
    }
  }

  template <class Lane>
  [[WARPSIM_AVX512]] static void copy(Lane* to, const Lane* from, LaneMask lanes) {
    if (lanes != kWholeHalf) return Avx512::copy(to, from, lanes);
    _mm512_storeu_si512(to, _mm512_loadu_si512(from));
    if constexpr (sizeof(Lane) == 8) _mm512_storeu_si512(to + 8, _mm512_loadu_si512(from + 8));
  }

  template <class Lane>
  [[WARPSIM_AVX512]] static void fill(Lane* to, Lane value, LaneMask lanes) {
    const __m512i all = sizeof(Lane) == 4 ? _mm512_set1_epi32(int(value)) : _mm512_set1_epi64(std::int64_t(value));
    if (lanes == kWholeHalf) {
      _mm512_store_si512(to, all);
      if constexpr (sizeof(Lane) == 8) _mm512_store_si512(to + 8, all);
    } else if constexpr (sizeof(Lane) == 4) {
      _mm512_mask_store_epi32(to, __mmask16(lanes), all);
    } else {
      _mm512_mask_store_epi64(to, __mmask8(lanes), all);
      _mm512_mask_store_epi64(to + 8, __mmask8(lanes >> 8), all);
    }
  }
};

/// How the active lanes of a half lie, each of them `size` bytes long. One lane alone counts as uniform.
template <class Cpu, class Lane>
events::HalfWarp shape_of(const Lane* half, LaneMask lanes, std::uint32_t size) {
  using Shape = events::HalfWarp::Shape;
  if (lanes == 0) return {};
  const unsigned first = first_lane(lanes);
  if ((lanes & ~HalfWarps<Cpu>::matching(half, half[first], 0)) == 0) return {Shape::Uniform, half[first]};
  const Lane start = half[first] - first * size;
  if ((lanes & ~HalfWarps<Cpu>::matching(half, start, size)) != 0) return {Shape::Scattered};
  return {Shape::Contiguous, std::uint64_t{half[first]} - first * size};
}

}  // namespace warpsim::exec
