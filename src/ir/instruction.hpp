#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/modifier.hpp"
#include "ir/opcode.hpp"
#include "ir/operand.hpp"
#include "ir/type.hpp"

namespace warpsim::ir {

/// The innermost line of the user's own source that an instruction comes from.
struct SourceLocation {
  std::uint32_t file = 0;  // an index into Kernel::files
  std::uint32_t line = 0;  // 0 where the program was built without line information
  std::uint16_t column = 0;
  bool in_toolkit = false;  // a toolkit function that was not inlined: the user's line is that of a call to it

  constexpr bool known() const { return line != 0; }
  bool operator==(const SourceLocation&) const = default;
};

struct MatrixShape {
  std::uint16_t m = 0;
  std::uint16_t n = 0;
  std::uint16_t k = 0;

  bool operator==(const MatrixShape&) const = default;
};

/// A PTX instruction whose modifiers and operands have been checked. Opcode gives the order of the operands.
struct Instruction {
  Opcode opcode = Opcode::Trap;
  std::array<Type, 4> types{};  // in PTX's order, then None
  std::uint8_t vector_width = 1;
  Space space = Space::Generic;         // of a copy: where it writes
  Space source_space = Space::Generic;  // of a copy: where it reads
  Order order = Order::Weak;
  Scope scope = Scope::None;
  Rounding rounding = Rounding::None;
  Comparison comparison = Comparison::None;
  Operation operation = Operation::None;
  Geometry geometry = Geometry::None;
  std::array<Layout, 2> layouts{};
  MatrixShape shape;
  std::bitset<kModifierCount> modifiers;

  std::optional<Operand> guard;  // a predicate register, perhaps negated
  std::vector<Operand> destinations;
  std::vector<Operand> sources;
  std::array<std::uint8_t, 8> group_sizes{};  // how many sources each of PTX's first eight source operands became

  std::uint32_t ptx_line = 0;
  SourceLocation location;
  bool synthetic = false;  // a branch that the layout of blocks added: the program has no such instruction

  bool has(Modifier modifier) const { return modifiers[static_cast<unsigned>(modifier)]; }
  void add(Modifier modifier) { modifiers[static_cast<unsigned>(modifier)] = true; }
  Type type() const { return types[0]; }

  /// The bytes that one lane's Ld, St, Atom or Red moves.
  unsigned access_bytes() const { return bytes_of(type()) * vector_width; }

  /// The sources that PTX's source operand number `group` became: group 1 of an Mma is `b...`. Empty if absent.
  std::span<const Operand> source_group(unsigned group) const {
    unsigned first = 0;
    for (unsigned before = 0; before < group; ++before) first += group_sizes[before];
    return std::span(sources).subspan(first, group_sizes[group]);
  }
};

/// The opcode with its modifiers and types: "ld.global.v4.f32".
std::string mnemonic(const Instruction& instruction);

/// The whole instruction, with numbers for names: "@!%3 ld.global.f32 %7, [%5+16]". See also kernel.hpp.
std::string to_string(const Instruction& instruction);

}  // namespace warpsim::ir
