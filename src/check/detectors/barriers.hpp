#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "check/order/thread_order.hpp"
#include "check/scene.hpp"

namespace warpsim::check {

/// Finds barriers that a block's threads do not reach alike, and warp-wide operations with wrong masks.
///
/// A thread that exits is waited for by nobody, and that is no bug. It is one if the thread goes round the barrier, and
/// on to use memory in the code that follows it.
class BarrierDetector {
 public:
  explicit BarrierDetector(const Scene& scene) : scene_(scene) {}

  void on_block_start(const events::Block& block);

  void on_access(const events::Access& access) {
    if (access.space == ir::Space::Local) return;
    WarpState& warp = state_of(*access.site.warp);
    warp.last_access = {access.site.pc, access.site.lanes};
    if (access.space == ir::Space::Shared) warp.last_shared_access = warp.last_access;
  }
  void on_exit(const events::Site& site);

  void on_barrier_arrive(const events::Site& site, unsigned barrier);
  void on_barrier_complete(const events::Block& block, unsigned barrier);

  /// Returns the sets of lanes that name each other.
  std::span<const LaneMask> on_warp_sync(std::span<const events::Site> sites);

 private:
  struct Visit {
    ir::Pc pc = 0;
    LaneMask lanes = 0;
  };

  struct WarpState {
    Visit last_access;
    Visit last_shared_access;  ///< Since its last barrier.
    Visit departed;            ///< The last access of lanes that have exited.
  };

  struct Thread {
    ir::Pc pc = 0;
    unsigned index = 0;
  };

  struct BlockState {
    std::vector<WarpState> warps;
    std::array<std::optional<Thread>, kBarriersInBlock> first_arrivals;
    std::optional<Thread> departed;  ///< One that has exited since the last barrier, with its last shared access.
  };

  WarpState& state_of(const events::Warp& warp) { return blocks_[warp.block->slot].warps[warp.index]; }
  bool went_round(ir::Pc meeting, ir::Pc access) const;
  void check_mask(const events::Site& site, unsigned lane, LaneMask mask, LaneMask dissenters);

  const Scene& scene_;
  std::vector<BlockState> blocks_;  ///< By slot.
  std::vector<LaneMask> groups_;
};

}  // namespace warpsim::check
