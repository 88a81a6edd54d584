#include "check/shadow/footprint.hpp"

#include <algorithm>
#include <bit>

namespace warpsim::check {
namespace {

constexpr unsigned kHalfWarp = kWarpSize / 2;
constexpr LaneMask kLowHalf = lanes_below(kHalfWarp);

constexpr bool is_power_of_two(std::uint64_t value) { return value != 0 && (value & (value - 1)) == 0; }

constexpr bool has_no_gaps(LaneMask lanes) { return ((lanes + (lanes & -lanes)) & lanes) == 0; }

constexpr unsigned last_lane(LaneMask lanes) { return std::bit_width(lanes) - 1; }

}  // namespace

inline void Footprint::reset() {
  count_ = 0;
  first_ = ~std::uint64_t{0};
  last_ = 0;
  address_bits_ = 0;
}

inline void Footprint::cover(std::uint64_t address, std::uint64_t bytes) {
  first_ = std::min(first_, address);
  last_ = std::max({last_, address, address + bytes - 1});  // a wild address may wrap
  address_bits_ |= address;
}

inline void Footprint::push(const Piece& piece) {
  if (count_ == room_) [[unlikely]]
    pieces_.resize(room_ = 2 * room_ + kWarpSize);
  pieces_[count_++] = piece;
}

[[gnu::always_inline]] inline void Footprint::add_range(std::uint64_t address, std::uint64_t bytes, Toucher toucher) {
  cover(address, bytes);
  while (bytes != 0) {
    const unsigned at = address % kLineBytes;
    const unsigned taken = std::min<std::uint64_t>(bytes, kLineBytes - at);
    push({address - at, byte_range(at, taken), toucher});
    address += taken;
    bytes -= taken;
  }
}

/// Any writer differs from one of two readers, so the first and the last lane stand for all. Stores need each lane,
/// since their values may differ.
inline void Footprint::add_uniform(const events::Access& access, LaneMask lanes, std::uint64_t address) {
  const unsigned warp = access.site.warp->index;
  const unsigned first = first_lane(lanes);
  if (access.kind == events::AccessKind::Store) return add_scattered(access, lanes);
  if (lanes >> first == kLowHalf && access.kind == events::AccessKind::Load) {
    return add_range(address, access.size, Toucher::half_warp(warp, first));
  }
  add_range(address, access.size, Toucher::single(warp, first));
  if (last_lane(lanes) != first) add_range(address, access.size, Toucher::single(warp, last_lane(lanes)));
}

/// Lanes without a gap, on elements without a gap; `address` is the first one's.
inline void Footprint::add_run(unsigned warp, LaneMask lanes, std::uint64_t address, unsigned size) {
  const unsigned shift = std::countr_zero(size);
  unsigned lane = first_lane(lanes);
  unsigned bytes = (last_lane(lanes) + 1 - lane) << shift;
  cover(address, bytes);
  while (bytes != 0) {
    const unsigned at = address % kLineBytes;
    const unsigned taken = std::min(bytes, kLineBytes - at);
    push({address - at, byte_range(at, taken), Toucher::strided(warp, lane, at, shift)});
    lane += taken >> shift;
    address += taken;
    bytes -= taken;
  }
}

/// Lanes that follow each other in one line, at a stride that is a power of two, still share a piece.
void Footprint::add_scattered(const events::Access& access, LaneMask lanes) {
  const unsigned warp = access.site.warp->index;
  const unsigned size = access.size;
  while (lanes != 0) {
    const unsigned lane = first_lane(lanes);
    const std::uint64_t address = access.addresses[lane];
    lanes &= lanes - 1;

    const std::uint64_t stride = (lanes >> lane & 2) != 0 ? access.addresses[lane + 1] - address : 0;
    if (stride >= kLineBytes || !is_power_of_two(stride) || address % stride + size > stride) {
      add_range(address, size, Toucher::single(warp, lane));
      continue;
    }
    const unsigned at = address % kLineBytes;
    Piece piece{address - at, byte_range(at, size), Toucher::strided(warp, lane, at, std::countr_zero(stride))};
    cover(address, size);
    for (unsigned next = lane + 1, byte = at + stride; byte < kLineBytes && lanes != 0; ++next, byte += stride) {
      if (first_lane(lanes) != next || access.addresses[next] != piece.line + byte) break;
      piece.bytes |= byte_range(byte, size);
      cover(piece.line + byte, size);
      lanes &= lanes - 1;
    }
    push(piece);
  }
}

void Footprint::trace(const events::Access& access, LaneMask lanes) {
  using Shape = events::HalfWarp::Shape;
  reset();
  for (unsigned half = 0; half < 2; ++half) {
    const LaneMask active = lanes & kLowHalf << half * kHalfWarp;
    if (active == 0) continue;
    const auto& [shape, base] = access.halves[half];
    const unsigned size = access.size;
    if (shape == Shape::Uniform) {
      add_uniform(access, active, base);
    } else if (shape == Shape::Contiguous && has_no_gaps(active) && is_power_of_two(size) && size < kLineBytes &&
               (base & (size - 1)) == 0) {
      add_run(access.site.warp->index, active, base + std::uint64_t{size} * (first_lane(active) % kHalfWarp), size);
    } else {
      add_scattered(access, active);
    }
  }
}

void Footprint::trace(std::uint64_t address, std::uint64_t bytes) {
  reset();
  add_range(address, bytes, Toucher::single(0, 0));
}

}  // namespace warpsim::check
