#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "check/detectors/history.hpp"
#include "check/order/thread_order.hpp"
#include "check/scene.hpp"

namespace warpsim::check {

/// Finds races. It turns what a launch does into edges of its ThreadOrder, and into records of the History.
class RaceDetector {
 public:
  explicit RaceDetector(const Scene& scene)
      : scene_(scene), order_(scene.process.works, scene.run), history_(scene.process, scene.run, order_, &scene) {}

  void on_block_start(const events::Block& block);
  void on_block_end(const events::Block& block);

  /// For the `lanes` of the access that fall in `target`.
  void on_access(const events::Access& access, const AccessFacts& facts, LaneMask lanes, const Target& target,
                 std::span<const Piece> pieces) {
    const OriginId origin =
        facts.in_toolkit && access.site.warp->depth != 0 ? origin_of_call(access, facts) : facts.origin;
    const Touch touch{facts.manner, origin, target, &order_.state_of(*access.site.warp->block), &access};
    if (facts.is_plain) [[likely]]
      return history_.add(touch, pieces);
    on_special_access(touch, lanes, pieces);
  }
  void on_atomic_done(const events::Site& site, LaneMask written);

  void on_fence(const events::Site& site);
  void on_async_group(const events::Site& site);
  void on_mbarrier(const events::Site& site, events::MbarrierAction action, const events::Block& owner,
                   std::uint32_t offset);

  /// For the lanes that name each other in one warp-wide operation.
  void on_warp_sync(const events::Site& site, LaneMask members);

  void on_barrier_arrive(const events::Site& site, unsigned barrier);
  void on_barrier_complete(const events::Block& block, unsigned barrier) { order_.complete_barrier(block, barrier); }
  void on_cluster_arrive(const events::Site& site) { order_.arrive(site, order_.cluster_barrier(*site.warp->block)); }
  void on_cluster_complete(const events::Block& first) { order_.complete_phase(order_.cluster_barrier(first)); }
  void on_cluster_wait_done(const events::Site& site) {
    order_.end_wait(site, order_.cluster_barrier(*site.warp->block));
  }

 private:
  struct FlagAccess {
    LaneMask lanes = 0;
    ThreadOrder::Flag flag;
  };

  /// A warp's `cp.async` copies that it has not waited for.
  struct CopiesInFlight {
    struct Copy {
      Touch touch;
      Piece piece;
      unsigned lane = 0;
      std::uint32_t group = 0;
    };

    std::vector<Copy> copies;
    std::array<std::uint32_t, kWarpSize> groups_committed{};
  };

  OriginId origin_of_call(const events::Access& access, const AccessFacts& facts) const;
  void on_special_access(const Touch& touch, LaneMask lanes, std::span<const Piece> pieces);
  void on_strong_access(const Touch& touch, LaneMask lanes, std::span<const Piece> pieces);
  void list_flags(const Touch& touch, LaneMask lanes);
  void read_flags(const events::Site& site);
  void write_flags(const events::Site& site, LaneMask written);

  CopiesInFlight& copies_of(const events::Warp& warp);
  /// Those of the lanes but the last `groups_left` groups; without that, all, committed or not.
  void land_copies(const events::Site& site, std::optional<std::uint64_t> groups_left);

  const Scene& scene_;
  ThreadOrder order_;
  History history_;
  unsigned resident_blocks_ = 0;
  std::vector<FlagAccess> flags_;                       ///< Of the instruction in hand.
  std::vector<std::vector<CopiesInFlight>> in_flight_;  ///< By slot and warp.
};

}  // namespace warpsim::check
