#include "check/analysis/idioms.hpp"

#include <algorithm>
#include <ranges>

namespace warpsim::check {
namespace {

using ir::Opcode;
using ir::Operation;
using ir::Order;

bool is_volatile_load(const ir::Instruction& instruction) {
  return instruction.opcode == Opcode::Ld && instruction.order == Order::Volatile;
}

bool is_conditional_atomic(const ir::Instruction& instruction) {
  const Operation operation = instruction.operation;
  return (instruction.opcode == Opcode::Atom || instruction.opcode == Opcode::Red) &&
         (operation == Operation::Cas || operation == Operation::Min || operation == Operation::Max);
}

bool orders_other_warps(const ir::Instruction& instruction) {
  return instruction.order >= Order::Acquire || instruction.opcode == Opcode::BarrierArrive;
}

bool contains(const std::vector<ir::Operand>& operands, const ir::Operand& wanted) {
  return std::ranges::find(operands, wanted) != operands.end();
}

}  // namespace

Idioms::Idioms(const ir::Kernel& kernel)
    : kernel_(kernel),
      uses_(kernel.registers.size()),
      definitions_(kernel.registers.size()),
      synchronises_through_memory_(std::ranges::any_of(kernel.instructions, orders_other_warps)) {
  for (ir::Pc pc = 0; pc < kernel.instructions.size(); ++pc) {
    for (const ir::Operand& destination : kernel.instructions[pc].destinations) {
      if (destination.is_register()) definitions_[destination.index].push_back(pc);
    }
  }
  find_uses();

  for (ir::Pc pc = 0; pc < kernel.instructions.size(); ++pc) {
    const ir::Instruction& instruction = kernel.instructions[pc];
    if (is_conditional_atomic(instruction)) retried_addresses_.push_back(instruction.sources[0]);
    if (!is_volatile_load(instruction) || !is_used(instruction, kCompared)) continue;
    polled_addresses_.push_back(instruction.sources[0]);
    spins_ |= is_polled_in_loop(pc);
  }
}

void Idioms::find_uses() {
  const auto mark = [&](const ir::Operand& operand, Use use) {
    if (operand.is_register()) uses_[operand.index] |= use;
  };
  for (const ir::Instruction& instruction : kernel_.instructions) {
    if (instruction.opcode == Opcode::Setp || instruction.opcode == Opcode::Set) {
      for (const ir::Operand& source : instruction.sources) mark(source, kCompared);
    } else if (instruction.opcode == Opcode::Atom && instruction.operation == Operation::Cas) {
      mark(instruction.sources[1], kExpected);
    } else if (instruction.opcode == Opcode::St && instruction.space == ir::Space::Shared &&
               instruction.sources[0].kind == ir::OperandKind::Variable) {
      mark(instruction.sources[1], kBroadcast);
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& instruction : kernel_.instructions | std::views::reverse) changed |= spread_uses(instruction);
  }
}

/// From an instruction's results back to its sources, if it only moves a value or picks it apart.
bool Idioms::spread_uses(const ir::Instruction& instruction) {
  std::uint8_t passed = 0;
  switch (instruction.opcode) {
      // clang-format off
    case Opcode::Mov: case Opcode::Cvt: case Opcode::Shfl: case Opcode::Selp: case Opcode::Prmt:
    case Opcode::And: case Opcode::Or: case Opcode::Xor: case Opcode::Not:
    case Opcode::Shl: case Opcode::Shr: case Opcode::Bfe: case Opcode::Bfi:
      // clang-format on
      passed = kCompared | kExpected | kBroadcast;
      break;
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Rem:
      passed = ir::is_float(instruction.type()) ? 0 : kCompared;
      break;
    default:
      return false;
  }

  std::uint8_t uses = 0;
  for (const ir::Operand& destination : instruction.destinations) {
    if (destination.is_register()) uses |= uses_[destination.index] & passed;
  }
  bool changed = false;
  for (const ir::Operand& source : instruction.sources) {
    if (!source.is_register() || (uses & ~uses_[source.index]) == 0) continue;
    uses_[source.index] |= uses;
    changed = true;
  }
  return changed;
}

bool Idioms::is_used(const ir::Instruction& load, Use use) const {
  return std::ranges::any_of(load.destinations, [&](const ir::Operand& destination) {
    return destination.is_register() && (uses_[destination.index] & use) != 0;
  });
}

/// Whether a loop reads the same address each time round.
bool Idioms::is_polled_in_loop(ir::Pc pc) const {
  const ir::BasicBlock& block = kernel_.blocks[kernel_.block_of[pc]];
  if (block.loop_header == ir::kNoBlock) return false;
  const ir::Operand& address = kernel_.instructions[pc].sources[0];
  const auto is_in_loop = [&](ir::Pc at) {
    return kernel_.block_of[at] >= block.loop_header && kernel_.block_of[at] < block.loop_end;
  };
  const auto varies = [&](const ir::Operand& operand) {
    return operand.is_register() && std::ranges::any_of(definitions_[operand.index], is_in_loop);
  };
  // The compiler may work out an unchanging address again in each round.
  return !varies(address) || std::ranges::all_of(definitions_[address.index], [&](ir::Pc definition) {
    return std::ranges::none_of(kernel_.instructions[definition].sources, varies);
  });
}

/// Whether a volatile load reads a flag. A shared array in a kernel that never spins is data, even if it is compared:
/// that is a reduction which counts on its lanes to move in step.
bool Idioms::is_poll(const ir::Instruction& load) const {
  const ir::Operand& address = load.sources[0];
  if (load.space == ir::Space::Shared) {
    return contains(polled_addresses_, address) && (spins_ || address.kind == ir::OperandKind::Variable);
  }
  return contains(polled_addresses_, address) || is_used(load, kBroadcast);
}

/// Whether a plain load only guesses at a value, which an atomic then tests again.
bool Idioms::is_guess(const ir::Instruction& load) const {
  return is_used(load, kExpected) || (is_used(load, kCompared) && contains(retried_addresses_, load.sources[0]));
}

Manner Idioms::manner_of(ir::Pc pc, events::AccessKind kind) const {
  using Action = Manner::Action;
  using Strength = Manner::Strength;
  const ir::Instruction& instruction = kernel_.instructions[pc];
  const ir::Scope scope = instruction.scope == ir::Scope::None ? ir::Scope::System : instruction.scope;
  const bool is_compared = is_used(instruction, kCompared) || is_used(instruction, kBroadcast);

  if (kind == events::AccessKind::Atomic) {
    return {is_compared ? Action::PollingUpdate : Action::Update, Strength::Strong, scope};
  }
  const bool is_plain = instruction.opcode == Opcode::Ld || instruction.opcode == Opcode::St;
  const Order order = is_plain ? instruction.order : Order::Weak;
  if (kind == events::AccessKind::Store) {
    if (order == Order::Weak) return {Action::Write, Strength::Weak, scope, instruction.opcode == Opcode::CpAsync};
    return {Action::Write, order == Order::Volatile ? Strength::Volatile : Strength::Strong, scope};
  }
  if (order == Order::Weak)
    return {Action::Read, is_plain && is_guess(instruction) ? Strength::Strong : Strength::Weak};
  if (order == Order::Volatile && !is_poll(instruction)) return {Action::Read, Strength::Volatile};
  return {Action::Poll, Strength::Strong, scope};
}

bool Idioms::draws_ticket(ir::Pc pc) const {
  const ir::Instruction& instruction = kernel_.instructions[pc];
  if (instruction.opcode != Opcode::Atom) return false;
  const Operation operation = instruction.operation;
  const bool counts = operation == Operation::Inc || operation == Operation::Dec ||
                      (operation == Operation::Add && constant_of(instruction.sources[1]).value_or(0) != 0);
  return counts && (is_used(instruction, kCompared) || is_used(instruction, kBroadcast));
}

std::optional<std::uint64_t> Idioms::constant_of(const ir::Operand& operand) const {
  if (operand.is_immediate()) return operand.bits;
  if (!operand.is_register() || definitions_[operand.index].size() != 1) return std::nullopt;
  const ir::Instruction& definition = kernel_.instructions[definitions_[operand.index].front()];
  const bool is_constant = definition.opcode == Opcode::Mov && definition.sources.size() == 1 &&
                           definition.destinations.size() == 1 && definition.sources[0].is_immediate();
  return is_constant ? std::optional(definition.sources[0].bits) : std::nullopt;
}

}  // namespace warpsim::check
