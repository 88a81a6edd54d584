#include "exec/simt/warp.hpp"

#include <algorithm>

#include "exec/simt/special_registers.hpp"

namespace warpsim::exec {
namespace {

void exchange(Group& a, Group& b) {
  std::swap(a.pc, b.pc);
  std::swap(a.lanes, b.lanes);
  std::swap(a.wait, b.wait);
  std::swap(a.awaited, b.awaited);
  std::swap(a.frame, b.frame);
  std::swap(a.stack_top, b.stack_top);
  std::swap(a.depth, b.depth);
}

}  // namespace

/// Compares the pcs of the calls, outermost first, and then the groups' own.
bool Warp::is_earlier(const Group& a, const Group& b) const {
  if (a.depth == 0 && b.depth == 0) [[likely]]
    return a.pc < b.pc;
  const auto place = [&](const Group& group, std::uint32_t at) {
    return at < group.depth ? caller_of(group, at).call : group.pc;
  };
  for (std::uint32_t at = 0; at <= std::min(a.depth, b.depth); ++at) {
    if (place(a, at) != place(b, at)) return place(a, at) < place(b, at);
  }
  return a.depth < b.depth;
}

bool Warp::in_same_call(const Group& a, const Group& b) const {
  if (a.depth != b.depth || a.frame != b.frame) return false;
  for (std::uint32_t at = 0; at < a.depth; ++at) {
    if (caller_of(a, at) != caller_of(b, at)) return false;
  }
  return true;
}

std::uint64_t Warp::value_of(const ir::Operand& operand, unsigned lane) const {
  switch (operand.kind) {
    case ir::OperandKind::Register: {
      const Slot slot = code->registers[operand.index];
      const ir::Type type = code->kernel.registers[operand.index].type;
      if (type == ir::Type::Pred) return has_lane(predicate(slot), lane) != operand.negated ? 1 : 0;
      if (lane_bytes_of(type) > 4) return row<std::uint64_t>(slot)[lane];
      return row<std::uint32_t>(slot)[lane] & lanes_below(ir::bits_of(type));
    }
    case ir::OperandKind::Special:
      return special_value(operand, *this, lane);
    case ir::OperandKind::Variable: {
      const bool in_frame = code->kernel.variables[operand.index].space == ir::Space::Local;
      return code->variable_addresses[operand.index] + (in_frame ? frame : 0) +
             (operand.is_address ? 0 : operand.offset);
    }
    case ir::OperandKind::Function:
      return code->kernel.functions[operand.index].address;
    default:
      return operand.bits;
  }
}

Group& Warp::split(LaneMask lanes, ir::Pc pc) {
  current.lanes &= ~lanes;
  // Field by field, here and in `exchange`: a wide load of what narrow stores have just written would wait for them.
  Group& group = others.emplace_back();
  group.pc = pc;
  group.lanes = lanes;
  group.frame = current.frame;
  group.stack_top = current.stack_top;
  group.depth = current.depth;
  return group;
}

Turn Warp::choose() {
  if (current.lanes == 0) {
    if (others.empty()) return Turn::Exited;
    current = others.back();
    others.pop_back();
  }
  for (Group& group : others) {
    if (group.wait == Wait::None && (current.wait != Wait::None || is_earlier(group, current)))
      exchange(group, current);
  }
  depth = current.depth;
  frame = current.frame;
  meeting = kNowhere;
  if (current.wait != Wait::None) return release(Wait::Yielded, 0) ? Turn::Spinning : Turn::Waiting;

  for (std::size_t n = others.size(); n-- > 0;) {
    Group& group = others[n];
    if (group.wait != Wait::None || !in_same_call(group, current)) continue;
    if (group.pc != current.pc) {
      meeting = std::min(meeting, group.pc);
      continue;
    }
    current.lanes |= group.lanes;
    current.stack_top = std::max(current.stack_top, group.stack_top);
    if (&group != &others.back()) group = others.back();
    others.pop_back();
  }
  return Turn::Continues;
}

bool Warp::release(Wait wait, std::uint32_t awaited) {
  bool any = false;
  for_each_group([&](Group& group) {
    if (group.wait != wait || (wait == Wait::Barrier && group.awaited != awaited)) return;
    group.wait = Wait::None;
    any = true;
  });
  return any;
}

bool Warp::another_can_run() const {
  return std::ranges::any_of(others, [](const Group& group) { return group.wait <= Wait::Yielded; });
}

}  // namespace warpsim::exec
