#include "check/launch_checker.hpp"

#include <vector>

#include "check/detectors/barriers.hpp"
#include "check/detectors/bounds.hpp"
#include "check/detectors/faults.hpp"
#include "check/detectors/races.hpp"
#include "check/detectors/uninitialised.hpp"

namespace warpsim::check {
namespace {

using events::Access;
using events::Block;
using events::Site;

/// It never holds a lane back: a program does under `check` just what it does under `run`.
class LaunchChecker final : public LaunchObserver {
 public:
  LaunchChecker(Process& process, KernelFacts& facts, const events::Mark& work, const LaunchInfo& launch)
      : run_(process.works.start(work, launch.grid, launch.block)),
        scene_{process,        *run_,
               facts,          {launch.variables.begin(), launch.variables.end()},
               launch.cluster, launch.dynamic_shared_bytes} {
    if (facts.has_unseen_writes()) process.regions.assume_all_written();
  }

  ~LaunchChecker() override { scene_.process.reporter.flush(); }

  void on_block_start(const Block& block) override {
    if (block.slot >= shared_.size()) shared_.resize(block.slot + 1);
    if (shared_[block.slot]) {
      shared_[block.slot]->clear();
    } else {
      shared_[block.slot] = std::make_unique<Shadow>(0, block.shared.size());
    }
    races_.on_block_start(block);
    uninitialised_.on_block_start(block);
    barriers_.on_block_start(block);
  }

  void on_block_end(const Block& block) override { races_.on_block_end(block); }

  void on_instruction(const Site& site) override { uninitialised_.on_instruction(site); }

  LaneMask on_access(const Access& access) override {
    const AccessFacts& facts = scene_.facts.of(access);
    barriers_.on_access(access);
    footprint_.trace(access, access.site.lanes);
    if (const auto all = bounds_.admit_all(access, facts, footprint_)) [[likely]] {
      inspect(access, facts, *all);
      return access.site.lanes;
    }
    for (const BoundsDetector::Group& group : bounds_.admit_each(access, facts)) {
      footprint_.trace(access, group.lanes);
      inspect(access, facts, group);
    }
    return access.site.lanes;
  }

  void on_texels(const Access& access) override { on_access(access); }
  void on_atomic_done(const Site& site, LaneMask written) override { races_.on_atomic_done(site, written); }
  void on_fence(const Site& site) override { races_.on_fence(site); }
  void on_async_group(const Site& site) override { races_.on_async_group(site); }

  void on_mbarrier(const Site& site, events::MbarrierAction action, const Block& owner, std::uint32_t offset) override {
    if (action == events::MbarrierAction::Initialised) {
      shared_[owner.slot]->line_at(offset).written |= byte_range(offset % kLineBytes, sizeof(std::uint64_t));
    }
    races_.on_mbarrier(site, action, owner, offset);
  }

  void on_warp_sync(std::span<const Site> sites) override {
    for (const LaneMask members : barriers_.on_warp_sync(sites)) races_.on_warp_sync(sites.front(), members);
    uninitialised_.on_warp_sync(sites);
  }

  void on_barrier_arrive(const Site& site, unsigned barrier) override {
    barriers_.on_barrier_arrive(site, barrier);
    races_.on_barrier_arrive(site, barrier);
  }

  void on_barrier_complete(const Block& block, unsigned barrier) override {
    barriers_.on_barrier_complete(block, barrier);
    races_.on_barrier_complete(block, barrier);
  }

  void on_cluster_arrive(const Site& site) override { races_.on_cluster_arrive(site); }
  void on_cluster_complete(const Block& first) override { races_.on_cluster_complete(first); }
  void on_cluster_wait_done(const Site& site) override { races_.on_cluster_wait_done(site); }
  void on_exit(const Site& site) override { barriers_.on_exit(site); }

  void on_fault(const exec::Fault& fault) override {
    scene_.process.has_faulted = true;
    if (fault.kind == exec::FaultKind::Deadlock) {
      report_deadlock(scene_, fault);
    } else if (!bounds_.has_reported(fault.pc)) {
      report_fault(scene_, fault);
    }
  }

 private:
  /// `footprint_` is that of the group's lanes.
  [[gnu::always_inline]] void inspect(const Access& access, const AccessFacts& facts,
                                      const BoundsDetector::Group& group) {
    if (access.space == ir::Space::Local) return uninitialised_.on_local_access(access, facts, group.lanes);
    const Target target{group.region != nullptr ? &group.region->shadow() : shared_[access.owner->slot].get(),
                        group.region};
    races_.on_access(access, facts, group.lanes, target, footprint_.pieces());
    uninitialised_.on_access(access, group.lanes, target, footprint_.pieces());
  }

  std::shared_ptr<const Run> run_;
  Scene scene_;
  std::vector<std::unique_ptr<Shadow>> shared_;  ///< By slot.
  Footprint footprint_;

  BoundsDetector bounds_{scene_};
  RaceDetector races_{scene_};
  UninitialisedDetector uninitialised_{scene_};
  BarrierDetector barriers_{scene_};
};

}  // namespace

std::unique_ptr<LaunchObserver> make_launch_checker(Process& process, KernelFacts& facts, const events::Mark& work,
                                                    const LaunchInfo& launch) {
  return std::make_unique<LaunchChecker>(process, facts, work, launch);
}

}  // namespace warpsim::check
