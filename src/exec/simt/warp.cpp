#include "exec/simt/warp.hpp"

#include <algorithm>
#include <compare>

#include "exec/simt/special_registers.hpp"

namespace warpsim::exec {
namespace {

/// Compares the pcs of the calls, outermost first, and then the groups' own.
bool is_earlier(const Group& a, const Group& b) {
  const auto place = [](const Group& group, std::size_t depth) {
    return depth < group.callers.size() ? group.callers[depth].call : group.pc;
  };
  const std::size_t shared_depth = std::min(a.callers.size(), b.callers.size());
  for (std::size_t depth = 0; depth <= shared_depth; ++depth) {
    if (place(a, depth) != place(b, depth)) return place(a, depth) < place(b, depth);
  }
  return a.callers.size() < b.callers.size();
}

bool in_same_call(const Group& a, const Group& b) { return a.frame == b.frame && a.callers == b.callers; }

}  // namespace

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
  Group& group = others.emplace_back(current);
  group.lanes = lanes;
  group.pc = pc;
  return group;
}

Turn Warp::choose() {
  if (current.lanes == 0) {
    if (others.empty()) return Turn::Exited;
    current = std::move(others.back());
    others.pop_back();
  }
  for (Group& group : others) {
    if (group.wait == Wait::None && (current.wait != Wait::None || is_earlier(group, current)))
      std::swap(group, current);
  }
  depth = current.callers.size();
  frame = current.frame;
  meeting = kNowhere;
  if (current.wait != Wait::None) return release(Wait::Yielded, 0) ? Turn::Spinning : Turn::Waiting;

  std::erase_if(others, [&](const Group& group) {
    if (group.wait != Wait::None || !in_same_call(group, current)) return false;
    if (group.pc != current.pc) {
      meeting = std::min(meeting, group.pc);
      return false;
    }
    current.lanes |= group.lanes;
    current.stack_top = std::max(current.stack_top, group.stack_top);
    return true;
  });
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
