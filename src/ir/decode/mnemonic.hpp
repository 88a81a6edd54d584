#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/instruction.hpp"

namespace warpsim::ir {

/// What may stand at one place among an instruction's operands. forms.hpp explains the marks.
struct Slot {
  enum class Kind : std::uint8_t { Value, Address, Label, Coordinates };
  enum class Length : std::uint8_t { One, VectorWidth, Any };

  Kind kind = Kind::Value;
  Type type = Type::None;  // None takes any
  Length length = Length::One;
  bool is_destination = false;
  bool optional = false;
  bool immediate = false;
  bool may_be_wider = false;
  bool may_be_paired = false;
  bool may_be_sink = false;
};

/// An instruction with all but its operands, and what those must be.
struct Pattern {
  Instruction instruction;
  std::vector<Slot> slots;
};

/// The forms that a mnemonic fits: several where only the number of operands tells them apart. Throws an Error that
/// names the opcode or the modifier if there is none.
std::vector<Pattern> patterns_of(std::string_view mnemonic);

}  // namespace warpsim::ir
