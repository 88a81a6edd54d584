#include <fmt/format.h>

#include <utility>

#include "ir/kernel.hpp"

namespace warpsim::ir {
namespace {

std::string immediate_text(const Operand& operand) {
  if (operand.type == Type::F32) return fmt::format("0f{:08X}", operand.bits);
  if (operand.type == Type::F64) return fmt::format("0d{:016X}", operand.bits);
  if (is_signed(operand.type)) return fmt::to_string(operand.signed_value());
  return operand.bits < 0x10000 ? fmt::to_string(operand.bits) : fmt::format("{:#x}", operand.bits);
}

/// `kernel` may be null.
std::string base_text(const Operand& operand, const Kernel* kernel) {
  const std::uint32_t index = operand.index;
  switch (operand.kind) {
    case OperandKind::Register:
      return kernel != nullptr ? kernel->registers[index].name : fmt::format("%{}", index);
    case OperandKind::Immediate:
      return immediate_text(operand);
    case OperandKind::Special:
      if (operand.special() < SpecialRegister::ReservedSmemOffset) return std::string(name_of(operand.special()));
      return fmt::format("{}{}", name_of(operand.special()), operand.bits);
    case OperandKind::Variable:
      return kernel != nullptr ? kernel->variables[index].name : fmt::format("variable{}", index);
    case OperandKind::Function:
      return kernel != nullptr ? kernel->functions[index].name : fmt::format("function{}", index);
    case OperandKind::Label:
      return fmt::format("L{}", index);
    case OperandKind::Sink:
      break;
  }
  return "_";
}

std::string operand_text(const Operand& operand, const Kernel* kernel) {
  std::string text = base_text(operand, kernel);
  if (operand.negated) text.insert(0, operand.type == Type::Pred ? "!" : "-");
  if (const Selector& selector = operand.selector; selector.count != 0) {
    text += selector.halves ? ".h" : ".b";
    for (unsigned index = 0; index < selector.count; ++index) text += static_cast<char>('0' + selector.digits[index]);
  }
  if (operand.offset != 0) text += fmt::format("{:+}", operand.offset);
  return operand.is_address ? '[' + text + ']' : text;
}

std::string group_text(std::span<const Operand> operands, const Kernel* kernel) {
  std::string text;
  for (const Operand& operand : operands) text += (text.empty() ? "" : ", ") + operand_text(operand, kernel);
  return operands.size() > 1 ? '{' + text + '}' : text;
}

std::string instruction_text(const Instruction& instruction, const Kernel* kernel) {
  std::string text = instruction.guard ? '@' + operand_text(*instruction.guard, kernel) + ' ' : "";
  text += mnemonic(instruction);
  const char* separator = " ";
  const auto add = [&](std::span<const Operand> group) {
    if (!group.empty()) text += std::exchange(separator, ", ") + group_text(group, kernel);
  };
  add(instruction.destinations);
  std::span rest(instruction.sources);
  for (const std::size_t size : instruction.group_sizes) {
    add(rest.first(std::min(size, rest.size())));
    rest = rest.subspan(std::min(size, rest.size()));
  }
  for (const Operand& source : rest) add({&source, 1});
  return text;
}

}  // namespace

std::string mnemonic(const Instruction& instruction) {
  std::string text(name_of(instruction.opcode));
  const auto add = [&](std::string_view word) {
    if (!word.empty()) text.append(".").append(word);
  };
  const bool in_frame = instruction.has(Modifier::CallFrame);
  if (instruction.has(Modifier::To)) add("to");
  if (instruction.order != Order::Weak) add(name_of(instruction.order));
  add(name_of(instruction.scope));
  add(in_frame ? "param::func" : name_of(instruction.space));
  add(name_of(instruction.source_space));
  add(name_of(instruction.comparison));
  add(name_of(instruction.operation));
  add(name_of(instruction.rounding));
  for (unsigned index = 0; index < kModifierCount; ++index) {
    using enum Modifier;
    const auto modifier = static_cast<Modifier>(index);
    const bool is_word = modifier != To && modifier != CallFrame && modifier != TexelOffset && modifier != DepthCompare;
    if (instruction.has(modifier) && is_word) add(name_of(modifier));
  }
  add(name_of(instruction.geometry));
  if (const auto [m, n, k] = instruction.shape; m != 0) {
    add(k != 0 ? fmt::format("m{}n{}k{}", m, n, k) : fmt::format("m{}n{}", m, n));
  }
  for (const Layout layout : instruction.layouts) add(name_of(layout));
  if (instruction.vector_width > 1) add(fmt::format("v{}", instruction.vector_width));
  for (const Type type : instruction.types) add(name_of(type));
  return text;
}

std::string to_string(const Instruction& instruction) { return instruction_text(instruction, nullptr); }

std::string to_string(const Instruction& instruction, const Kernel& kernel) {
  return instruction_text(instruction, &kernel);
}

std::string to_string(const Kernel& kernel) {
  std::string text;
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    const BasicBlock& block = kernel.blocks[id];
    if (const Function& function = kernel.functions[block.function]; function.first_block == id) {
      text += function.name + ":\n";
    }
    text += fmt::format("L{}:\n", block.first_pc);
    for (Pc pc = block.first_pc; pc < block.end_pc; ++pc)
      text += "  " + to_string(kernel.instructions[pc], kernel) + '\n';
  }
  return text;
}

std::string describe_place(const Instruction& instruction, const Kernel& kernel) {
  const SourceLocation& location = instruction.location;
  if (!location.known()) return fmt::format("PTX line {}", instruction.ptx_line);
  return fmt::format("{}:{}", kernel.files[location.file], location.line);
}

}  // namespace warpsim::ir
