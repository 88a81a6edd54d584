#pragma once

#include <bit>
#include <cstdint>

namespace warpsim {

inline constexpr unsigned kWarpSize = 32;

/// One bit for each lane of a warp; lane 0 is the lowest.
using LaneMask = std::uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }
constexpr unsigned first_lane(LaneMask lanes) { return std::countr_zero(lanes); }
constexpr unsigned count_lanes(LaneMask lanes) { return std::popcount(lanes); }
constexpr LaneMask lanes_below(unsigned count) { return count >= kWarpSize ? kAllLanes : lane_bit(count) - 1; }

/// `for (unsigned lane : EachLane(mask))` visits the lanes of a mask, lowest first.
class EachLane {
 public:
  constexpr explicit EachLane(LaneMask lanes) : rest_(lanes) {}
  constexpr EachLane begin() const { return *this; }
  static constexpr EachLane end() { return EachLane(0); }
  constexpr unsigned operator*() const { return first_lane(rest_); }
  constexpr void operator++() { rest_ &= rest_ - 1; }
  constexpr bool operator==(const EachLane&) const = default;

 private:
  LaneMask rest_;
};

}  // namespace warpsim
