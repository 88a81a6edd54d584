#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "exec/stepper.hpp"
#include "timing/feed/feed.hpp"
#include "timing/wait.hpp"

namespace warpsim::timing {

class Sm;
struct ResidentCluster;

/// When each of a warp's latest groups of asynchronous copies arrives.
class CopyGroups {
 public:
  void clear() { count_ = 0; }
  void commit(const Wait& arrival) { groups_[count_++ % groups_.size()] = arrival; }

  /// Until no more than `pending` groups are on their way.
  Wait await(std::size_t pending) const {
    return pending < std::min(count_, groups_.size()) ? groups_[(count_ - 1 - pending) % groups_.size()] : Wait{};
  }

 private:
  std::array<Wait, 8> groups_{};
  std::size_t count_ = 0;
};

/// Statement 3: the 32 threads that one instruction is applied to. Each stands in one of an SM's places for warps.
struct Warp {
  // The operation that it issues next.
  Wait wait;  ///< For all that it needs but a free unit.
  const Operation* operation = nullptr;
  std::span<const Access> accesses;
  Route route = Route::None;
  bool reaches_outside = false;  ///< Other SMs could tell when it issues.

  bool parked = false;  ///< It waits for other warps, and has no next operation yet.
  std::uint8_t front_end = 0;
  std::uint8_t seat = 0;   ///< Among its front end's warps.
  std::uint32_t slot = 0;  ///< Among its SM's.
  std::uint32_t line = 0;  ///< Of the instruction cache: the last that it fetched.
  Wait stores;             ///< Until all that it has written, or copied, has arrived.
  Cycles started;
  Sm* sm = nullptr;
  ResidentCluster* cluster = nullptr;
  Stream stream;
  CopyGroups copies;
};

/// Room for one block on one SM.
struct Place {
  std::uint32_t sm = 0;
  std::uint32_t index = 0;
};

/// Blocks that start and end together. Without clusters that is one block.
struct ResidentCluster {
  std::unique_ptr<exec::Stepper> stepper;
  std::uint64_t index = 0;
  std::vector<Place> places;  ///< By rank.
  std::vector<Warp*> warps;   ///< As the stepper numbers them.
  std::uint32_t running = 0;  ///< The warps that have not retired.
  std::vector<Cycles> warp_ends;
  Cycles start;
  ReadWords reads;
};

/// The index in the grid of the block that has `rank` in the cluster with `index`.
constexpr std::uint64_t block_index(Dim3 grid, Dim3 cluster, std::uint64_t index, std::uint32_t rank) {
  const Dim3 outer = Dim3{grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z}.position_of(index);
  const Dim3 inner = cluster.position_of(rank);
  return grid.index_of({outer.x * cluster.x + inner.x, outer.y * cluster.y + inner.y, outer.z * cluster.z + inner.z});
}

}  // namespace warpsim::timing
