#include "exec/bind/steering.hpp"

#include <algorithm>

#include "exec/simt/special_registers.hpp"

namespace warpsim::exec {
namespace {

using ir::Opcode;

/// Whether its sources matter only if its result does.
bool only_computes(const ir::Instruction& instruction) {
  using enum Opcode;
  constexpr std::array kOpcodes{Add, Sub, Mul, Mad, Fma, Min, Max, Shl, Shr, And, Or, Xor, Mov, Cvt, Selp, Nanosleep};
  return std::ranges::count(kOpcodes, instruction.opcode) != 0;
}

bool has_hidden_state(const ir::Instruction& instruction) {
  return instruction.opcode == Opcode::Call || instruction.opcode == Opcode::BrxIdx ||
         instruction.opcode == Opcode::Suld || instruction.has(ir::Modifier::Cc) || reads_clock(instruction);
}

/// The kernel's own instructions that a jump back may repeat.
std::vector<const ir::Instruction*> instructions_in_loops(const Code& code) {
  std::vector<const ir::Instruction*> found;
  ir::Pc earliest_head = code.kernel.functions[0].end_pc;
  for (ir::Pc pc = earliest_head; pc-- > 0;) {
    const Step& step = code.steps[pc];
    if (step.control == Control::Branch) earliest_head = std::min(earliest_head, step.mode<Jump>().target);
    if (earliest_head <= pc || step.control == Control::IndirectBranch) found.push_back(&code.kernel.instructions[pc]);
  }
  return found;
}

}  // namespace

std::vector<bool> find_steering_registers(const Code& code) {
  std::vector<std::vector<const ir::Instruction*>> computed_by(code.registers.size());
  std::vector<const ir::Instruction*> pending;
  for (const ir::Instruction* instruction : instructions_in_loops(code)) {
    if (has_hidden_state(*instruction)) return {};
    if (!only_computes(*instruction)) {
      pending.push_back(instruction);
      continue;
    }
    for (const ir::Operand& result : instruction->destinations) {
      if (result.is_register()) computed_by[result.index].push_back(instruction);
    }
  }

  std::vector<bool> steers(code.registers.size());
  const auto mark = [&](const ir::Operand& source) {
    if (!source.is_register() || steers[source.index]) return;
    steers[source.index] = true;
    pending.insert(pending.end(), computed_by[source.index].begin(), computed_by[source.index].end());
  };
  while (!pending.empty()) {
    const ir::Instruction& instruction = *pending.back();
    pending.pop_back();
    std::ranges::for_each(instruction.sources, mark);
    if (instruction.guard) mark(*instruction.guard);
  }
  return steers;
}

}  // namespace warpsim::exec
