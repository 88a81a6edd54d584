#include "exec/simt/interpreter.hpp"

#include <algorithm>

#include "exec/accelerator.hpp"
#include "exec/access.hpp"
#include "exec/simt/calls.hpp"
#include "exec/simt/warp_sync.hpp"

namespace warpsim::exec {
namespace {

LaneMask passing(const Warp& warp, const Step& step) {
  return warp.current.lanes & (warp.predicate(step.guard) ^ step.guard_flip);
}

bool has_met(const Warp& warp, const Step& step, LaneMask lanes) {
  return lanes == warp.alive || (members_of(warp, step, lanes) & ~lanes) == 0;
}

[[gnu::noinline]] Turn refuel(Warp& warp, Loop loop) {
  warp.fuel[static_cast<unsigned>(loop)] = Warp::kFuel[static_cast<unsigned>(loop)];
  ++warp.home->cluster.spins;
  if (warp.watch != nullptr) warp.watch->note_turn_end(warp);
  if (loop == Loop::Plain) return Turn::Tired;
  warp.current.wait = Wait::Yielded;
  return warp.choose();
}

/// For lanes that have just gone back to the head of a loop, as the current group.
Turn burn_fuel(Warp& warp, Loop loop) {
  return --warp.fuel[static_cast<unsigned>(loop)] > 0 ? Turn::Continues : refuel(warp, loop);
}

Turn jump(Warp& warp, Jump to) {
  warp.current.pc = to.target;
  if (to.loop != Loop::None) return burn_fuel(warp, to.loop);
  return to.target < warp.meeting ? Turn::Continues : warp.choose();
}

Turn jump_by_table(Warp& warp, const Step& step) {
  const auto& table = step.kept<std::vector<Jump>>();
  const auto* indices = warp.row<std::uint32_t>(step.slots[0]);
  const unsigned first = first_lane(warp.current.lanes);
  if (indices[first] >= table.size())
    raise(FaultKind::InvalidPc, step, warp, first, "a branch past the end of its table");

  // Each part of the group takes its own jump, the next time that it is chosen.
  LaneMask rest = 0;
  for (const unsigned lane : EachLane(warp.current.lanes)) rest |= indices[lane] != indices[first] ? lane_bit(lane) : 0;
  if (rest != 0) warp.split(rest, step.pc);
  const Turn turn = jump(warp, table[indices[first]]);
  return turn == Turn::Continues ? warp.choose() : turn;
}

void exit(Warp& warp, const Step& step) {
  if (warp.observer != nullptr) warp.observer->on_exit(site_of(step, warp, warp.current.lanes));
  Group& group = warp.current;
  group.frame = group.depth = warp.frame = warp.depth = 0;
  warp.home->exit(warp);
  if (!warp.others.empty()) run_completed_meetings(warp);
  warp.home->cluster.note_exit(warp);
}

/// Every step of control, for the lanes that its guard lets through.
[[gnu::noinline]] Turn control(Warp& warp, const Step& step, LaneMask lanes) {
  if (lanes != warp.current.lanes) {
    warp.split(warp.current.lanes & ~lanes, step.pc + 1);
    if (step.control == Control::Branch) warp.meeting = std::min(warp.meeting, step.pc + 1);
  }
  if (step.run != nullptr && step.control != Control::WarpSync) step.run(step, warp, lanes);
  switch (step.control) {
    case Control::Branch:
      return jump(warp, step.mode<Jump>());
    case Control::IndirectBranch:
      return jump_by_table(warp, step);
    case Control::Call:
      call(warp, step);
      break;
    case Control::Return:
      return_from_call(warp);
      break;
    case Control::Exit:
      exit(warp, step);
      break;
    case Control::Barrier:
      warp.home->arrive(warp, step);
      break;
    case Control::ClusterBarrier:
      step.mode<bool>() ? warp.home->cluster.wait(warp, step) : warp.home->cluster.arrive(warp, step);
      break;
    default:
      wait_for_members(warp, step);
  }
  return warp.choose();
}

/// Returns whether there is code for the warp now.
[[gnu::noinline]] bool take_sample(const Warp& warp, Acceleration& acceleration,
                                   const std::atomic<Accelerator::Entry>& entry) {
  acceleration.visits_to_sample = acceleration.accelerator->sampling_period;
  const Accelerator::Entry before = entry.load(std::memory_order_relaxed);
  acceleration.accelerator->sample(warp);
  return entry.load(std::memory_order_relaxed) != before;
}

/// Runs what has been compiled from the current pc on.
[[gnu::always_inline]] inline void accelerate(Warp& warp, Acceleration& acceleration) {
  for (;;) {
    const auto& entry = acceleration.accelerator->entries[Accelerator::index_of(warp.current.pc, warp.current.lanes)];
    const Accelerator::Entry code = entry.load(std::memory_order_acquire);
    const std::uint32_t next = code != nullptr ? code(&warp, execute_step, part_lanes) : Accelerator::kRefused;
    if (next < Accelerator::kFaulted) [[likely]] {
      warp.current.pc = next;
      return;
    }
    if (next == Accelerator::kFaulted) std::rethrow_exception(warp.fault);
    if (next == Accelerator::kRefused) {
      if (--acceleration.visits_to_sample != 0 || !take_sample(warp, acceleration, entry)) return;
    } else {
      warp.current.pc = next & ~Accelerator::kAgain;
      if (warp.current.pc >= warp.meeting) return;
    }
  }
}

/// Runs the current group up to a step of control, or to its meeting with another.
const Step* run_straight(Warp& warp, const Step* steps) {
  const LaneMask lanes = warp.current.lanes;
  const ir::Pc meeting = warp.meeting;
  ir::Pc pc = warp.current.pc;
  for (; pc < meeting; ++pc) {
    const Step& step = steps[pc];
    if (step.control == Control::None) [[likely]] {
      step.run(step, warp, lanes);
      continue;
    }
    const LaneMask guarded = passing(warp, step);
    if (guarded == 0) continue;
    if (step.control != Control::Guarded && (step.control != Control::WarpSync || !has_met(warp, step, guarded))) break;
    step.run(step, warp, guarded);
  }
  warp.current.pc = pc;
  return &steps[pc];
}

[[gnu::always_inline]] inline Turn take_turn(Warp& warp, const Step* steps, Acceleration& acceleration) {
  Turn turn = warp.others.empty() ? Turn::Continues : warp.choose();
  while (turn == Turn::Continues) {
    if (acceleration.accelerator != nullptr && !warp.scrutinised) accelerate(warp, acceleration);
    const Step& step = *run_straight(warp, steps);
    if (warp.current.pc >= warp.meeting) {
      turn = warp.choose();
      continue;
    }
    // The three that every kernel runs, where the lanes stay together.
    const LaneMask lanes = passing(warp, step);
    if (lanes == warp.current.lanes && step.control == Control::Branch) {
      turn = jump(warp, step.mode<Jump>());
    } else if (lanes == warp.alive && step.control == Control::Barrier && step.mode<BarrierMode>().is_syncthreads) {
      warp.home->arrive_together(warp);
      return Turn::Waiting;
    } else if (lanes == warp.alive && step.control == Control::Exit && warp.depth == 0) {
      warp.home->exit(warp);
      warp.home->cluster.note_exit(warp);
      return Turn::Exited;
    } else {
      turn = control(warp, step, lanes);
    }
  }
  return turn;
}

/// The stretch of a basic block that the current group has run and its observer has not yet heard of.
class Path {
 public:
  explicit Path(const Warp& warp) : warp_(warp), site_{&warp, warp.current.pc, warp.current.lanes} {}

  /// Returns its length.
  std::uint32_t tell(ir::Pc end) const {
    if (end != site_.pc && warp_.observer != nullptr && warp_.observer->wants_paths)
      warp_.observer->on_path(site_, end);
    return end - site_.pc;
  }

 private:
  const Warp& warp_;
  events::Site site_;
};

/// Runs the current group for at most the rest of its basic block. `fresh` says that the turn has run nothing yet.
Turn run_path(Warp& warp, Allowance allowance, bool fresh, std::uint32_t& length) {
  const Path path(warp);
  const Step* step = &warp.code->steps[warp.current.pc];
  const ir::Pc last_pc = allowance.last_pc_from(step->pc);
  const auto stop_at = [&](ir::Pc pc) {
    length = path.tell(pc);
    warp.current.pc = pc;
  };
  for (;; ++step, fresh = false) {
    if (step->timed && allowance.stops_before_timed && !fresh) {
      stop_at(step->pc);
      return Turn::Timed;
    }
    const LaneMask lanes = step->control == Control::None ? warp.current.lanes : passing(warp, *step);
    if (warp.traced) warp.observer->on_instruction(site_of(*step, warp, warp.current.lanes));

    if (step->control > Control::Guarded && lanes != 0) {
      if (step->control != Control::WarpSync || !has_met(warp, *step, lanes)) {
        // A warp-wide operation that must wait is told when it runs.
        length = path.tell(step->control == Control::WarpSync ? step->pc : step->pc + 1);
        warp.current.pc = step->pc;
        return control(warp, *step, lanes);
      }
      const events::Site site = site_of(*step, warp, lanes);
      if (warp.observer != nullptr) warp.observer->on_warp_sync({&site, 1});
    }
    if (lanes != 0) step->run(*step, warp, lanes);
    if (step->ends_block || step->pc + 1 == warp.meeting || step->pc == last_pc) {
      stop_at(step->pc + 1);
      return warp.current.pc < warp.meeting ? Turn::Continues : warp.choose();
    }
  }
}

}  // namespace

void part_lanes(Warp* warp, LaneMask lanes, ir::Pc pc) noexcept {
  if (lanes == 0) return;
  warp->split(lanes, pc);
  warp->meeting = std::min(warp->meeting, pc);
}

Executed execute_step(Warp* warp, ir::Pc pc, LaneMask active) noexcept {
  const Step& step = warp->code->steps[pc];
  const LaneMask lanes = active & passing(*warp, step);
  if (lanes == 0) return Executed::Yes;
  if (step.control == Control::WarpSync && !has_met(*warp, step, lanes)) return Executed::AwaitsMembers;
  try {
    step.run(step, *warp, lanes);
    return Executed::Yes;
  } catch (...) {
    warp->fault = std::current_exception();
    return Executed::Faulted;
  }
}

Round run_bare(Cluster& cluster, Acceleration& acceleration) {
  const Step* steps = cluster.blocks.front()->warps.front().code->steps.data();
  for (;;) {
    RoundTally round;
    for (const std::unique_ptr<Block>& block : cluster.blocks) {
      for (Warp& warp : block->warps) {
        if (warp.can_run()) round.add(take_turn(warp, steps, acceleration));
      }
    }
    if (!round.all_moved(cluster)) return round.result(cluster);
  }
}

Turn run_observed(Warp& warp, Allowance allowance) {
  Turn turn = warp.others.empty() ? Turn::Continues : warp.choose();
  for (std::uint64_t done = 0; turn == Turn::Continues;) {
    if (done >= allowance.instructions) return Turn::Tired;
    std::uint32_t length = 0;
    turn =
        run_path(warp, {std::uint32_t(allowance.instructions - done), allowance.stops_before_timed, allowance.is_exact},
                 done == 0, length);
    done += length;
  }
  return turn;
}

}  // namespace warpsim::exec
