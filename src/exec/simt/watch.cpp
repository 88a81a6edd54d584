#include "exec/simt/watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <string_view>

#include "exec/services.hpp"
#include "exec/simt/cluster.hpp"

namespace warpsim::exec {
namespace {

/// A spell ends after this many signs of life; a spin's first few states are new as well.
constexpr std::uint32_t kMovesInSpell = 16;
constexpr std::uint32_t kCallsBetweenSpells = 256;
constexpr std::uint32_t kRepeatsNeeded = 2;
constexpr std::uint32_t kConfirmationsNeeded = 3;
constexpr std::size_t kMostGlobalReads = 4096;
constexpr std::size_t kMostWaitersTold = 4;

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) { return (std::rotl(hash, 5) ^ value) * 0x9e3779b97f4a7c15; }

std::uint64_t hash_of(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

/// Of those that steer its loops, if they are known, and otherwise of all.
std::uint64_t hash_of_registers(const Warp& warp) {
  const Code& code = *warp.code;
  const auto is_in_call = [](const Group& group) { return group.depth != 0; };
  if (code.steering.empty() || is_in_call(warp.current) || std::ranges::any_of(warp.others, is_in_call)) {
    return hash_of({warp.banks[Slot::Registers], code.register_bytes});
  }
  const auto hash_of_group = [&](const Group& group) {
    std::uint64_t hash = mix(mix(0, group.pc), group.lanes);
    for (const ir::RegisterId id : code.liveness.live_before(group.pc)) {
      const std::size_t row_bytes = std::max(lane_bytes_of(code.kernel.registers[id].type) * kWarpSize, 4U);
      if (code.steering[id]) hash = mix(hash, hash_of({warp.bytes(code.registers[id]), row_bytes}));
    }
    return hash;
  };
  return std::transform_reduce(warp.others.begin(), warp.others.end(), hash_of_group(warp.current), std::plus(),
                               hash_of_group);
}

std::string describe(const Waiter& waiter, const Launch& launch) {
  const ir::Kernel& kernel = launch.program->kernel();
  const Dim3 block = launch.grid.position_of(waiter.block);
  const Dim3 thread = launch.block.position_of(waiter.warp * kWarpSize + first_lane(waiter.lanes));
  std::string what = "waits at the cluster's barrier";
  if (waiter.reason == Waiter::Reason::Barrier) what = fmt::format("waits at barrier {}", waiter.subject);
  if (waiter.reason == Waiter::Reason::WarpSync)
    what = fmt::format("waits for lanes {:#010x} of its warp", waiter.subject);
  if (waiter.reason == Waiter::Reason::Spin) {
    const char* space = space_of(waiter.subject) == ir::Space::Shared ? "shared memory at offset" : "memory at";
    what = waiter.subject == 0 ? "loops for ever"
                               : fmt::format("waits for a change to {} {:#x}", space,
                                             waiter.subject - generic_base(space_of(waiter.subject)));
  }
  return fmt::format("\n  {}: thread ({}, {}, {}) of block ({}, {}, {}) {}",
                     ir::describe_place(kernel.instructions[waiter.pc], kernel), thread.x, thread.y, thread.z, block.x,
                     block.y, block.z, what);
}

}  // namespace

void Watch::look() {
  for (const std::unique_ptr<Block>& block : cluster_.blocks) {
    for (Warp& warp : block->warps) {
      warp.watch = this;
      warp.scrutinised = true;
      records_.emplace_back();
    }
  }
  moves_ = confirmations_ = 0;
}

void Watch::look_away() {
  for (const std::unique_ptr<Block>& block : cluster_.blocks) {
    for (Warp& warp : block->warps) {
      warp.watch = nullptr;
      warp.scrutinised = warp.observer != nullptr;
    }
  }
  records_.clear();
  global_reads_.clear();
  rest_ = kCallsBetweenSpells;
}

Watch::Record& Watch::record_of(const Warp& warp) {
  return records_[warp.home->rank * warp.home->warps.size() + warp.index];
}

void Watch::note_read(const Warp& warp, ir::Pc pc, std::uint64_t generic_address, std::span<const std::byte> value) {
  Record& record = record_of(warp);
  record.values_read = mix(record.values_read, hash_of(value));
  if (warp.code->steps[pc].timed) {
    record.read_pc = pc;
    record.read_address = generic_address;
  }
  if (space_of(generic_address) == ir::Space::Global && global_reads_.size() < kMostGlobalReads &&
      (global_reads_.empty() || global_reads_.back() != generic_address)) {
    global_reads_.push_back(generic_address);
  }
}

void Watch::note_turn_end(const Warp& warp) {
  Record& record = record_of(warp);
  std::uint64_t state = mix(std::exchange(record.values_read, 0), warp.alive);
  state = mix(mix(state, warp.current.pc), hash_of_registers(warp));
  if (std::ranges::count(record.states, state) != 0) {
    ++record.repeats;
  } else {
    record.states[record.next_state++ % record.states.size()] = state;
    moved_ = true;
  }
}

bool Watch::all_repeat() {
  for (const std::unique_ptr<Block>& block : cluster_.blocks) {
    for (const Warp& warp : block->warps) {
      if (warp.can_run() && record_of(warp).repeats < kRepeatsNeeded) return false;
    }
  }
  return true;
}

Watch::Verdict Watch::examine() {
  if (records_.empty()) {
    if (rest_ == 0) {
      look();
    } else {
      --rest_;
    }
    return Verdict::Moving;
  }
  if (std::exchange(moved_, false)) {
    if (++moves_ == kMovesInSpell) look_away();
    confirmations_ = 0;
    return Verdict::Moving;
  }

  if (all_repeat()) {
    const Services* services = cluster_.blocks.front()->warps.front().launch->services;
    const bool may_be_freed = services != nullptr && std::ranges::any_of(global_reads_, [&](std::uint64_t address) {
                                return services->others_may_write(address);
                              });
    confirmations_ = may_be_freed ? 0 : confirmations_ + 1;
    global_reads_.clear();
    for (Record& record : records_) record.repeats = 0;
  }
  return confirmations_ >= kConfirmationsNeeded ? Verdict::Stuck : Verdict::Undecided;
}

Watch::Verdict Watch::examine_all(std::span<Cluster* const> clusters) {
  Verdict verdict = Verdict::Stuck;
  for (Cluster* cluster : clusters) verdict = std::min(verdict, cluster->watch.examine());
  if (verdict == Verdict::Moving) {
    for (Cluster* cluster : clusters) cluster->watch.doubt();
  }
  return verdict;
}

void Watch::add_waiters(std::vector<Waiter>& waiters) {
  for (const std::unique_ptr<Block>& block : cluster_.blocks) {
    for (Warp& warp : block->warps) {
      const Record record = records_.empty() ? Record() : record_of(warp);
      warp.for_each_group([&](const Group& group) {
        Waiter waiter{.block = block->index, .warp = warp.index, .lanes = group.lanes, .pc = group.pc};
        if (group.wait == Wait::Barrier || group.wait == Wait::ClusterBarrier) {
          waiter.reason = group.wait == Wait::Barrier ? Waiter::Reason::Barrier : Waiter::Reason::ClusterBarrier;
          waiter.pc = group.pc - 1;
          waiter.subject = group.awaited;
        } else if (group.wait == Wait::WarpSync) {
          waiter.reason = Waiter::Reason::WarpSync;
          waiter.subject = group.awaited & warp.alive & ~group.lanes;
        } else if (record.read_address != 0) {
          waiter.pc = record.read_pc;
          waiter.subject = record.read_address;
        }
        waiters.push_back(waiter);
      });
    }
  }
}

void Watch::raise_deadlock(std::span<Cluster* const> clusters) {
  std::vector<Waiter> waiters;
  for (Cluster* cluster : clusters) cluster->watch.add_waiters(waiters);
  // Those that spin hold up those that wait for them.
  std::ranges::stable_partition(waiters, [](const Waiter& waiter) { return waiter.reason == Waiter::Reason::Spin; });

  std::string message = "deadlock: the launch can never finish";
  std::vector<ir::Pc> told;
  for (const Waiter& waiter : waiters) {
    if (told.size() == kMostWaitersTold || std::ranges::count(told, waiter.pc) != 0) continue;
    told.push_back(waiter.pc);
    message += describe(waiter, *clusters.front()->blocks.front()->warps.front().launch);
  }
  Fault fault(FaultKind::Deadlock, message);
  fault.pc = waiters.front().pc;
  fault.block = waiters.front().block;
  fault.thread = waiters.front().warp * kWarpSize + first_lane(waiters.front().lanes);
  fault.waiters = std::move(waiters);
  throw Fault(std::move(fault));
}

}  // namespace warpsim::exec
