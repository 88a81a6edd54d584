// Instructions that pass values between the lanes of a warp. The engine has gathered the members by the time a routine
// runs, but its lanes may hold several groups, each with a member mask of its own.

#include <algorithm>

#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {
namespace {

enum SlotOf : U8 { Result, Flag, Members, A, B, C };

/// Calls `visit(group)` for each set of lanes that name the same members.
template <class Visit>
void for_each_group(const Step& step, const WarpState& warp, LaneMask lanes, Visit visit) {
  const Input<LaneMask> members(warp, step.slots[Members]);
  while (lanes != 0) {
    const LaneMask group = lanes & (members[first_lane(lanes)] | lane_bit(first_lane(lanes)));
    visit(group);
    lanes &= ~group;
  }
}

void broadcast(const Step& step, const WarpState& warp, LaneMask lanes, U32 value) {
  Row<U32> result;
  std::ranges::fill(result.lanes, value);
  commit<Baseline, U32>(warp, step.slots[Result], result, lanes);
}

void set_flag(const WarpState& warp, Slot slot, LaneMask lanes, bool value) {
  warp.set_predicate(slot, value ? kAllLanes : 0, lanes);
}

template <Modifier Direction>
struct Shuffle {
  template <class Cpu>
  static void run(const Step& step, WarpState& warp, LaneMask lanes) {
    Row<U32> values{};  // on the card, a lane that is not there gives zero
    Cpu::copy(values.lanes, warp.row<U32>(step.slots[A]), lanes);
    const Input<S32> distances(warp, step.slots[B]);
    const Input<S32> controls(warp, step.slots[C]);
    Row<U32> sources;
    Row<U32> in_range;
    WARPSIM_INDEPENDENT_LANES
    for (S32 lane = 0; lane < S32{kWarpSize}; ++lane) {
      const S32 distance = distances[lane] & 31;
      const S32 segment = controls[lane] >> 8 & 31;
      const S32 bound = (lane & segment) | (controls[lane] & 31 & ~segment);
      const S32 source = Direction == Modifier::Up     ? lane - distance
                         : Direction == Modifier::Down ? lane + distance
                         : Direction == Modifier::Bfly ? lane ^ distance
                                                       : (lane & segment) | (distance & ~segment);
      const bool valid = Direction == Modifier::Up ? source >= bound : source <= bound;
      sources[lane] = valid ? source : lane;
      in_range[lane] = to_lane(valid);
    }
    Row<U32> result;
    WARPSIM_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane) result[lane] = values[sources[lane]];
    commit<Cpu, U32>(warp, step.slots[Result], result, lanes);
    commit<Cpu, bool>(warp, step.slots[Flag], in_range, lanes);
  }
};

void ballot(const Step& step, WarpState& warp, LaneMask lanes) {
  const LaneMask votes = warp.predicate(step.slots[A]);
  for_each_group(step, warp, lanes, [&](LaneMask group) { broadcast(step, warp, group, votes & group); });
}

/// Which tallies carry the vote.
struct Motion {
  bool by_none;
  bool by_some;
  bool by_all;
};

void vote(const Step& step, WarpState& warp, LaneMask lanes) {
  const auto motion = step.mode<Motion>();
  const LaneMask votes = warp.predicate(step.slots[A]);
  for_each_group(step, warp, lanes, [&](LaneMask group) {
    const LaneMask ayes = votes & group;
    set_flag(warp, step.slots[Result], group,
             ayes == 0       ? motion.by_none
             : ayes == group ? motion.by_all
                             : motion.by_some);
  });
}

/// Those of the lanes that have the same value as the first.
LaneMask peers_of_first(Input<U64> values, LaneMask lanes) {
  LaneMask peers = 0;
  for (const unsigned lane : EachLane(lanes)) peers |= values[lane] == values[first_lane(lanes)] ? lane_bit(lane) : 0;
  return peers;
}

void match_any(const Step& step, WarpState& warp, LaneMask lanes) {
  for_each_group(step, warp, lanes, [&](LaneMask rest) {
    while (rest != 0) {
      const LaneMask peers = peers_of_first({warp, step.slots[A]}, rest);
      broadcast(step, warp, peers, peers);
      rest &= ~peers;
    }
  });
}

void match_all(const Step& step, WarpState& warp, LaneMask lanes) {
  for_each_group(step, warp, lanes, [&](LaneMask group) {
    const bool agree = peers_of_first({warp, step.slots[A]}, group) == group;
    broadcast(step, warp, group, agree ? group : 0);
    set_flag(warp, step.slots[Flag], group, agree);
  });
}

struct Reduction {
  ir::Operation operation;
  bool is_signed;

  U32 combine(U32 a, U32 b) const {
    const bool less = is_signed ? S32(a) < S32(b) : a < b;
    switch (operation) {
        // clang-format off
      case ir::Operation::Add: return a + b;
      case ir::Operation::Min: return less ? a : b;
      case ir::Operation::Max: return less ? b : a;
      case ir::Operation::And: return a & b;
      case ir::Operation::Or: return a | b;
      default: return a ^ b;
        // clang-format on
    }
  }
};

void reduce(const Step& step, WarpState& warp, LaneMask lanes) {
  const auto reduction = step.mode<Reduction>();
  const Input<U32> values(warp, step.slots[A]);
  for_each_group(step, warp, lanes, [&](LaneMask group) {
    U32 total = values[first_lane(group)];
    for (const unsigned lane : EachLane(group & (group - 1))) total = reduction.combine(total, values[lane]);
    broadcast(step, warp, group, total);
  });
}

void elect(const Step& step, WarpState& warp, LaneMask lanes) {
  for_each_group(step, warp, lanes, [&](LaneMask group) {
    broadcast(step, warp, group, first_lane(group));
    warp.set_predicate(step.slots[Flag], lane_bit(first_lane(group)), group);
  });
}

void active_mask(const Step& step, WarpState& warp, LaneMask lanes) { broadcast(step, warp, lanes, lanes); }

Routine shuffle_routine(const ir::Instruction& instruction, CpuLevel level) {
  using enum Modifier;
  if (instruction.has(Up)) return routine_for<Shuffle<Up>>(level);
  if (instruction.has(Down)) return routine_for<Shuffle<Down>>(level);
  return instruction.has(Bfly) ? routine_for<Shuffle<Bfly>>(level) : routine_for<Shuffle<Idx>>(level);
}

/// The member mask is the last source. The old forms without one take whichever lanes are there.
Slot bind_members(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (!instruction.has(Modifier::Sync)) return binder.constant(kAllLanes, sizeof(LaneMask));
  const Slot members = bind_source<LaneMask>(binder, instruction.sources.back());
  binder.synchronise(members);
  return members;
}

}  // namespace

Step bind_collective(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const auto& sources = instruction.sources;
  const ir::Operand& result = instruction.destinations[0];
  Step step{.slots = {instruction.type() == Type::Pred ? binder.destination_predicate(result)
                                                       : bind_destination<U32>(binder, result),
                      optional_predicate(binder, 1), bind_members(binder)}};
  switch (instruction.opcode) {
    case Opcode::Shfl:
      step.run = shuffle_routine(instruction, binder.level());
      for (unsigned index = 0; index < 3; ++index) step.slots[A + index] = bind_source<U32>(binder, sources[index]);
      break;
    case Opcode::Vote:
      step.run = instruction.has(Modifier::Ballot) ? ballot : vote;
      step.slots[A] = binder.source_predicate(sources[0]);
      step.set_mode(Motion{instruction.has(Modifier::Uniform), instruction.has(Modifier::Any), true});
      break;
    case Opcode::Match:
      step.run = instruction.has(Modifier::Any) ? match_any : match_all;
      step.slots[A] = bind_source<U64>(binder, sources[0]);
      break;
    case Opcode::Redux:
      if (ir::is_float(instruction.type())) binder.refuse("a reduction of floats is newer than Hopper");
      step.run = reduce;
      step.slots[A] = bind_source<U32>(binder, sources[0]);
      step.set_mode(Reduction{instruction.operation, ir::is_signed(instruction.type())});
      break;
    default:
      step.run = instruction.opcode == Opcode::Elect ? elect : active_mask;
  }
  return step;
}

}  // namespace warpsim::exec::isa
