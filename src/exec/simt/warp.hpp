#pragma once

// A warp is groups of lanes, each with a pc and a call stack. Three rules give reconvergence and progress:
//  1. Of the groups that can run, the one that is earliest in the program runs (in a call, by where it was called).
//  2. It stops when it reaches the next group's pc, and groups at the same place become one.
//  3. A group that has gone round a polling loop for a while yields, until all the others have had a turn.

#include <array>
#include <cstdint>
#include <exception>
#include <utility>
#include <vector>

#include "exec/bind/code.hpp"
#include "exec/step.hpp"

namespace warpsim::exec {

/// What a call remembers of its caller.
struct Caller {
  ir::Pc call = 0;
  std::uint32_t frame = 0;
  std::uint32_t stack_top = 0;

  bool operator==(const Caller&) const = default;
};

enum class Wait : std::uint8_t { None, Yielded, Barrier, ClusterBarrier, WarpSync };

struct Group {
  ir::Pc pc = 0;  ///< The next instruction; past a barrier that it waits at, but on a warp-wide operation.
  LaneMask lanes = 0;
  Wait wait = Wait::None;
  std::uint32_t awaited = 0;  ///< The barrier's number, or the members of the warp-wide operation.
  std::uint32_t frame = 0;    ///< Local addresses: of the function's variables, and of the first free byte.
  std::uint32_t stack_top = 0;
  std::uint32_t depth = 0;  ///< How many callers it has.
};

/// How a warp's turn ended.
enum class Turn : std::uint8_t {
  Continues,  ///< It has not.
  Tired,      ///< It went round a plain loop for long, or ran all that it was allowed to.
  Spinning,   ///< All its groups that can run have yielded.
  Timed,      ///< It stopped before an instruction that depends on time.
  Waiting,
  Exited,
};

class Watch;

class Warp final : public WarpState {
 public:
  /// Iterations for which a loop keeps the turn. A polling one gets enough for 32 lanes to take turns at an atomic.
  static constexpr std::array<std::int32_t, 2> kFuel{1 << 16, 40};

  std::uint64_t value_of(const ir::Operand& operand, unsigned lane) const override;
  std::uint32_t call_at(std::uint32_t call_depth, unsigned lane) const override {
    return callers[call_depth][lane].call;
  }

  void start(LaneMask threads, std::uint32_t frame_bytes) {
    alive = current.lanes = threads;
    current.pc = 0;
    current.stack_top = frame_bytes;
    meeting = kNowhere;
    fuel = kFuel;
    traced = false;
  }

  /// Makes some of the current lanes a group of their own at `pc`. Call `choose` before anything runs.
  Group& split(LaneMask lanes, ir::Pc pc);

  /// Applies rules 1 and 2. If no group can run, says why.
  Turn choose();

  /// Ends a wait for all groups that have it. Returns whether there were any.
  bool release(Wait wait, std::uint32_t awaited);

  /// Whether a turn would get anything done.
  bool can_run() const {
    return alive != 0 && (current.wait <= Wait::Yielded || (!others.empty() && another_can_run()));
  }

  /// The group's caller at a depth; 0 is the kernel.
  const Caller& caller_of(const Group& group, std::uint32_t at) const { return callers[at][first_lane(group.lanes)]; }

  template <class Visit>
  void for_each_group(Visit visit) {
    if (current.lanes != 0) visit(current);
    for (Group& group : others) visit(group);
  }

  static constexpr ir::Pc kNowhere = (1U << 31) - 1;

  Group current;              ///< It has no lanes just after they exit.
  ir::Pc meeting = kNowhere;  ///< Where the current group must stop for another.
  std::array<std::int32_t, 2> fuel = kFuel;
  std::vector<Group> others;
  std::vector<std::array<Caller, kWarpSize>> callers;  ///< By depth and lane, so that a group is a few words.

  Block* home = nullptr;
  const Code* code = nullptr;
  std::byte* local = nullptr;       ///< Lane 0's local memory; each lane's follows the last.
  LaneMask at_cluster_barrier = 0;  ///< The lanes that have arrived in this phase.
  bool scrutinised = false;         ///< Whether an observer or a watch is to hear of its accesses.
  Watch* watch = nullptr;
  std::exception_ptr fault;  ///< See `execute_step`.

 private:
  bool another_can_run() const;
  bool is_earlier(const Group& a, const Group& b) const;
  bool in_same_call(const Group& a, const Group& b) const;
};

}  // namespace warpsim::exec
