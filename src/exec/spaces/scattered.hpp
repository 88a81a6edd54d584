#pragma once

// One word for each lane, wherever the lanes point inside one window. All are checked at once, and then moved.

#include "exec/spaces/windows.hpp"
#include "exec/vectors.hpp"

namespace warpsim::exec {

/// Each lane's distance from the window's start. Returns the lanes that are outside it, or misaligned.
template <class Cpu, class Word, class Base>
LaneMask find_in_window(const Window& window, const Base* base, std::int32_t offset, Row<Base>& distances) {
  if (window.size < sizeof(Word) || Base(window.begin + window.size) != window.begin + window.size) return kAllLanes;
  const auto shift = Base(offset - window.begin);
  const auto last = Base(window.size - sizeof(Word));
  Row<std::uint32_t> is_stray;
  WARPSIM_INDEPENDENT_LANES
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Base distance = base[lane] + shift;
    distances[lane] = distance;
    is_stray[lane] = (distance > last ? ~0U : 0) | (distance % sizeof(Word) != 0 ? ~0U : 0);
  }
  return Cpu::top_bits(is_stray);
}

/// Calls `move(lane)` in the order of the lanes. A whole warp's calls are unrolled.
template <class Move>
void move_each(LaneMask lanes, Move move) {
  if (lanes != kAllLanes) {
    for (const unsigned lane : EachLane(lanes)) move(lane);
    return;
  }
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < kWarpSize; ++lane) move(lane);
}

}  // namespace warpsim::exec
