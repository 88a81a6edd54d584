#include "check/analysis/idioms.hpp"

#include <algorithm>
#include <array>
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

bool only_moves(const ir::Instruction& instruction) {
  constexpr std::array kMoves = {Opcode::Mov, Opcode::Cvt, Opcode::Shfl, Opcode::Selp, Opcode::Prmt,
                                 Opcode::And, Opcode::Or,  Opcode::Xor,  Opcode::Not,  Opcode::Shl,
                                 Opcode::Shr, Opcode::Bfe, Opcode::Bfi};
  return instruction.has(ir::Modifier::CallFrame) || std::ranges::find(kMoves, instruction.opcode) != kMoves.end();
}

/// What is done to a counter before it is compared.
bool is_integer_step(const ir::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return (opcode == Opcode::Add || opcode == Opcode::Sub || opcode == Opcode::Rem) && !ir::is_float(instruction.type());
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
      uses_(kernel.registers.size() + kernel.variables.size()),
      definitions_(kernel.registers.size()),
      synchronises_through_memory_(std::ranges::any_of(kernel.instructions, orders_other_warps)),
      uses_block_scope_(std::ranges::count(kernel.instructions, ir::Scope::Cta, &ir::Instruction::scope) != 0) {
  for (ir::Pc pc = 0; pc < kernel.instructions.size(); ++pc) {
    for (const ir::Operand& destination : kernel.instructions[pc].destinations) {
      if (destination.is_register()) definitions_[destination.index].push_back(pc);
    }
  }
  find_uses();

  for (ir::Pc pc = 0; pc < kernel.instructions.size(); ++pc) {
    const ir::Instruction& instruction = kernel.instructions[pc];
    if (is_conditional_atomic(instruction)) retried_addresses_.push_back(instruction.sources[0]);
    if (!is_volatile_load(instruction) || !is_used(instruction, kCompared) || !is_polled_in_loop(pc)) continue;
    polls_in_loop_ = true;
    waits_ |= !loop_stores_volatile(pc);
  }
  for (const ir::Instruction& instruction : kernel.instructions) {
    if (is_volatile_load(instruction) && is_used(instruction, waits_ ? kCompared : kTested)) {
      polled_addresses_.push_back(instruction.sources[0]);
    }
    polls_other_blocks_ |= instruction.opcode == Opcode::Ld && instruction.order != Order::Weak &&
                           instruction.space != ir::Space::Shared && is_used(instruction, kCompared);
  }
}

void Idioms::find_uses() {
  for (const ir::Instruction& instruction : kernel_.instructions) {
    const std::vector<ir::Operand>& sources = instruction.sources;
    if (instruction.opcode == Opcode::Setp || instruction.opcode == Opcode::Set) {
      add_uses(sources[0], kCompared | (constant_of(sources[1]) ? kTested : 0));
      add_uses(sources[1], kCompared | (constant_of(sources[0]) ? kTested : 0));
    } else if (instruction.opcode == Opcode::Atom && instruction.operation == Operation::Cas) {
      add_uses(sources[1], kExpected);
    } else if (instruction.opcode == Opcode::St && instruction.space == ir::Space::Shared &&
               sources[0].kind == ir::OperandKind::Variable) {
      add_uses(sources[1], kBroadcast);
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& instruction : kernel_.instructions | std::views::reverse) changed |= spread_uses(instruction);
  }
}

/// From an instruction's results back to its sources, if it only moves a value or picks it apart.
bool Idioms::spread_uses(const ir::Instruction& instruction) {
  if (instruction.opcode == Opcode::Call) return spread_through_call(instruction);
  if (instruction.opcode == Opcode::St && instruction.has(ir::Modifier::CallFrame)) {
    return add_uses(instruction.sources[1], uses_of(instruction.sources[0]));
  }
  Uses uses = 0;
  for (const ir::Operand& destination : instruction.destinations) uses |= uses_of(destination);
  if (is_integer_step(instruction)) {
    uses &= kCompared | kTested;
  } else if (!only_moves(instruction)) {
    return false;
  }
  bool changed = false;
  for (const ir::Operand& source : instruction.sources) changed |= add_uses(source, uses);
  return changed;
}

/// Under -G even an atomic is a call.
bool Idioms::spread_through_call(const ir::Instruction& call) {
  if (call.sources[0].kind != ir::OperandKind::Function) return false;
  const ir::Function& callee = kernel_.functions[call.sources[0].index];
  const auto variable = [](std::uint32_t index) {
    return ir::Operand{.kind = ir::OperandKind::Variable, .index = index};
  };
  bool changed = false;
  for (std::size_t n = 0; n < std::min(callee.parameters.size(), call.sources.size() - 1); ++n) {
    changed |= add_uses(call.sources[n + 1], uses_of(variable(callee.parameters[n])));
  }
  for (std::size_t n = 0; n < std::min(callee.results.size(), call.destinations.size()); ++n) {
    changed |= add_uses(variable(callee.results[n]), uses_of(call.destinations[n]));
  }
  return changed;
}

std::optional<std::size_t> Idioms::holder_of(const ir::Operand& operand) const {
  if (operand.kind == ir::OperandKind::Variable) return kernel_.registers.size() + operand.index;
  return operand.is_register() ? std::optional<std::size_t>(operand.index) : std::nullopt;
}

Idioms::Uses Idioms::uses_of(const ir::Operand& operand) const {
  const std::optional<std::size_t> holder = holder_of(operand);
  return holder ? uses_[*holder] : 0;
}

bool Idioms::add_uses(const ir::Operand& operand, Uses uses) {
  const std::optional<std::size_t> holder = holder_of(operand);
  if (!holder || (uses & ~uses_[*holder]) == 0) return false;
  uses_[*holder] |= uses;
  return true;
}

bool Idioms::is_used(const ir::Instruction& load, Uses uses) const {
  return std::ranges::any_of(load.destinations,
                             [&](const ir::Operand& result) { return (uses_of(result) & uses) != 0; });
}

bool Idioms::loop_stores_volatile(ir::Pc pc) const {
  const ir::BasicBlock& block = kernel_.blocks[kernel_.block_of[pc]];
  const auto start = kernel_.instructions.begin();
  return std::any_of(
      start + kernel_.blocks[block.loop_header].first_pc, start + kernel_.blocks[block.loop_end - 1].end_pc,
      [](const ir::Instruction& store) { return store.opcode == Opcode::St && store.order == Order::Volatile; });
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

/// Whether a volatile load reads a flag: its value is tested against a constant, or compared in a kernel that waits.
/// A shared array that no loop polls is data even so, as in a reduction that counts on its lanes to move in step.
bool Idioms::is_poll(const ir::Instruction& load) const {
  const ir::Operand& address = load.sources[0];
  if (load.space == ir::Space::Shared) {
    return contains(polled_addresses_, address) && (polls_in_loop_ || address.kind == ir::OperandKind::Variable);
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
  const bool is_compared = is_used(instruction, kCompared | kBroadcast);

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
  return counts && (is_used(instruction, kCompared | kBroadcast));
}

bool Idioms::is_library_code(ir::Pc pc) const {
  const ir::SourceLocation& location = kernel_.instructions[pc].location;
  if (location.known()) return location.in_toolkit;
  return kernel_.name.starts_with("_ZN3cub") || kernel_.name.starts_with("_ZN6thrust");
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
