#pragma once

// The happens-before order among the threads of one launch, after the PTX memory model.
//
// A block has one count of time, which each synchronisation in it advances, and an access is stamped with it. The
// common edges then cost one store: all accesses before `barrier_time` are known to the whole block, and those before
// `sync_time` to the whole warp. Every other edge passes a Clock, whose actors are blocks, warps and single threads.

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/lanes.hpp"
#include "check/order/clock.hpp"
#include "check/order/work_order.hpp"
#include "events/observer.hpp"

namespace warpsim::check {

inline constexpr unsigned kBarriersInBlock = 16;

/// An access that has been made: by whom, and when.
struct Moment {
  BlockSerial block = 0;
  unsigned thread = 0;
  Time time = 0;
};

/// What a thread has come to know through memory, and what it has ready to pass on. Near is for its own block.
struct Knowledge {
  Clock acquired;
  Clock read_near;  ///< From relaxed reads: its next fence acquires them.
  Clock read_far;
  Clock fenced_near;  ///< As of its last fence: its relaxed writes release them.
  Clock fenced_far;

  /// The last flag's part of `read_far`. A flag's clock only grows, so a spin replaces this and joins nothing.
  Clock polled;
  std::uint64_t polled_flag = 0;
};

struct WarpOrder {
  LaneMask threads = 0;
  Time sync_time = 0;
  Time convergence_time = 0;  ///< Of the last shuffle or vote of all lanes, by which their reads had ended.
  std::vector<std::array<Time, kWarpSize>> met;  ///< After a __syncwarp of some lanes: how far each knows each.
  std::vector<Knowledge> lanes;                  ///< Empty until one has any.
};

struct BlockOrder {
  struct Barrier {
    Tally arrived;
    std::vector<std::pair<unsigned, LaneMask>> waiting;
    bool is_whole_block = false;
  };

  /// An mbarrier, or the cluster's barrier.
  struct Phases {
    Tally arrived;
    Clock completed;
  };

  BlockSerial serial = 0;
  Time now = 0;
  Time barrier_time = 0;
  std::vector<WarpOrder> warps;
  Knowledge common;  ///< What its threads knew at the last barrier.

  std::array<Barrier, kBarriersInBlock> barriers;
  Phases cluster;                                       ///< Only in the cluster's first block.
  std::unordered_map<std::uint32_t, Phases> mbarriers;  ///< By offset.
  std::unordered_map<std::uint64_t, Tally> flags;  ///< What was released to this block alone, by address or offset.
};

class ThreadOrder {
 public:
  ThreadOrder(WorkOrder& works, const Run& run) : works_(works), run_(run) {}

  void start_block(const events::Block& block);
  BlockOrder& state_of(const events::Block& block) const { return *blocks_[block.slot]; }

  /// Whether `earlier`, of `earlier_run`, happens before what the lane does now. A strong access bypasses the cache
  /// that an acquiring fence would empty, so it needs no such fence.
  bool precedes(const Moment& earlier, const Run& earlier_run, const BlockOrder& block, unsigned thread,
                bool is_strong) const;

  void sync_warp(const events::Warp& warp, LaneMask lanes);
  void converge_warp(const events::Warp& warp, LaneMask lanes);

  void arrive_at_barrier(const events::Site& site, unsigned barrier, bool is_whole_block, bool waits);
  void complete_barrier(const events::Block& block, unsigned barrier);

  BlockOrder::Phases& cluster_barrier(const events::Block& member) const;
  void arrive(const events::Site& site, BlockOrder::Phases& barrier);
  void complete_phase(BlockOrder::Phases& barrier);
  void end_wait(const events::Site& site, const BlockOrder::Phases& barrier);

  /// A word on which some lanes make a strong access.
  struct Flag {
    std::uint64_t address = 0;
    const events::Block* owner = nullptr;  ///< Null in global memory.
    bool is_far = false;                   ///< Whether the access's scope reaches beyond the block.
    bool is_near = false;  ///< Whether anything in the kernel may acquire it with the block's scope only.
    bool host_sees = false;
  };

  void fence(const events::Site& site, bool is_far, bool acquires, bool releases);
  void read_flag(const events::Site& site, const Flag& flag, bool acquires);
  void write_flag(const events::Site& site, const Flag& flag, bool releases);

  /// The lanes have seen a value that the host or a copy wrote, which knew `clock`.
  void acquire_from_outside(const events::Site& site, const Clock& clock);

  /// False as long as relaxed accesses have nothing to pass on.
  bool has_released() const { return has_released_ || works_.has_flags(); }

 private:
  /// An mbarrier's arrivals are told lane by lane, and a whole warp makes a far smaller clock than 32 threads.
  struct Arrivals {
    events::Site site;
    BlockOrder::Phases* barrier = nullptr;
    BlockOrder* block = nullptr;
    unsigned warp = 0;
    Time time = 0;
  };

  /// The last join: the lanes of a warp mostly make the same one.
  struct Join {
    Clock into, from, result;
  };

  std::vector<Knowledge>& knowledge_of(const events::Warp& warp);
  Clock snapshot(const BlockOrder& block, unsigned warp, LaneMask lanes, Time time) const;
  Clock publish(const events::Site& site);
  void acquire(WarpOrder& warp, LaneMask lanes, const Clock& clock);
  void add(Clock& into, const Clock& from);
  void pool_reads(Knowledge& into, const Knowledge& from);
  void pool(Knowledge& into, const Knowledge& from);
  void flush_arrivals();

  WorkOrder& works_;
  const Run& run_;
  std::vector<std::unique_ptr<BlockOrder>> blocks_;  ///< By slot.
  Arrivals arrivals_;
  std::array<Join, 4> joins_;
  unsigned next_join_ = 0;
  bool has_released_ = false;
};

}  // namespace warpsim::check
