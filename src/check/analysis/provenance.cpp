#include "check/analysis/provenance.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace warpsim::check {

using ir::Opcode;

Provenance::Provenance(const ir::Kernel& kernel)
    : frame_objects_(kernel.instructions.size(), kNotYet), registers_(kernel.registers.size(), kNotYet) {
  for (std::uint32_t variable = 0; variable < kernel.variables.size(); ++variable) {
    objects_.push_back({variable, 0, kernel.variables[variable].bytes});
  }
  find_frame_objects(kernel);
  while (propagate(kernel)) {
  }
}

/// nvcc takes the address of a frame's object, and of nothing else, by `add.u64 d, %SP, offset` or the same on %SPL.
/// Each object reaches to the next.
void Provenance::find_frame_objects(const ir::Kernel& kernel) {
  std::map<ir::RegisterId, std::uint32_t> frame_pointers;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<ir::Pc>> starts;
  for (ir::Pc pc = 0; pc < kernel.instructions.size(); ++pc) {
    const ir::Instruction& instruction = kernel.instructions[pc];
    if (instruction.destinations.empty() || instruction.sources.empty()) continue;
    const ir::Operand& from = instruction.sources[0];
    const auto frame = from.is_register() ? frame_pointers.find(from.index) : frame_pointers.end();

    if (instruction.opcode == Opcode::Mov && from.kind == ir::OperandKind::Variable &&
        kernel.variables[from.index].name.starts_with("__local_depot")) {
      frame_pointers[instruction.destinations[0].index] = from.index;
    } else if (frame != frame_pointers.end() && instruction.opcode == Opcode::Cvta) {
      frame_pointers[instruction.destinations[0].index] = frame->second;
    } else if (frame != frame_pointers.end() && instruction.opcode == Opcode::Add &&
               instruction.type() == ir::Type::U64 && instruction.sources[1].is_immediate() &&
               instruction.sources[1].bits < kernel.variables[frame->second].bytes) {
      starts[{frame->second, instruction.sources[1].bits}].push_back(pc);
    }
  }

  for (auto start = starts.begin(); start != starts.end(); ++start) {
    const auto [variable, offset] = start->first;
    const auto next = std::next(start);
    const bool is_last = next == starts.end() || next->first.first != variable;
    for (const ir::Pc pc : start->second) frame_objects_[pc] = objects_.size();
    objects_.push_back({variable, offset, (is_last ? kernel.variables[variable].bytes : next->first.second) - offset});
  }
}

bool Provenance::propagate(const ir::Kernel& kernel) {
  bool changed = false;
  for (ir::Pc pc = 0; pc < kernel.instructions.size(); ++pc) {
    const ir::Instruction& instruction = kernel.instructions[pc];
    const Source result = frame_objects_[pc] != kNotYet ? frame_objects_[pc] : result_of(instruction);
    for (const ir::Operand& destination : instruction.destinations) {
      if (!destination.is_register()) continue;
      const Source merged = either(registers_[destination.index], result);
      changed |= std::exchange(registers_[destination.index], merged) != merged;
    }
  }
  return changed;
}

Provenance::Source Provenance::source_of(const ir::Operand& operand) const {
  if (operand.kind == ir::OperandKind::Variable) return operand.index;
  return operand.is_register() ? registers_[operand.index] : kNumber;
}

Provenance::Source Provenance::result_of(const ir::Instruction& instruction) const {
  const auto source = [&](unsigned index) { return source_of(instruction.sources[index]); };
  const auto offset = [&](unsigned index) { return source(index) >= 0 ? kUnknown : source(index); };

  switch (instruction.opcode) {
    case Opcode::Mov:
    case Opcode::Cvt:
    case Opcode::Cvta:
      if (instruction.sources.size() == 1 && instruction.destinations.size() == 1) return source(0);
      break;
    case Opcode::Mapa:
      return source(0);
    case Opcode::Add:
      return sum(source(0), source(1));
    case Opcode::Sub:
      return sum(source(0), offset(1));
    case Opcode::Mad:
      return sum(sum(offset(0), offset(1)), source(2));
    case Opcode::Selp:
      return either(source(0), source(1));
    case Opcode::Or:  // how the compiler adds to an address that it knows to be aligned
      if (instruction.sources[1].is_immediate()) return source(0);
      break;
    case Opcode::Setp:
      return kNumber;
    default:
      break;
  }
  const bool takes_address = std::ranges::any_of(instruction.sources, [&](const ir::Operand& operand) {
    return !operand.is_address && source_of(operand) != kNumber && source_of(operand) != kNotYet;
  });
  return takes_address ? kUnknown : kNumber;
}

Provenance::Source Provenance::either(Source a, Source b) {
  if (a == kNotYet || b == kNotYet) return a == kNotYet ? b : a;
  return a == b ? a : kUnknown;
}

Provenance::Source Provenance::sum(Source a, Source b) {
  if (a == kNotYet || b == kNotYet) return kNotYet;
  if (a == kNumber || b == kNumber) return a == kNumber ? b : a;
  return kUnknown;
}

std::optional<Object> Provenance::object_of(const ir::Operand& address) const {
  const Source source = source_of(address);
  return source >= 0 ? std::optional(objects_[source]) : std::nullopt;
}

}  // namespace warpsim::check
