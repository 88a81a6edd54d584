#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/instruction.hpp"

namespace warpsim::ir {

/// What one of the dotted words after an opcode sets.
struct Meaning {
  enum class Field : std::uint8_t {
    // clang-format off
    Nothing, Type, Space, SourceSpace, Layout, VectorWidth, Order, Scope, Rounding, Comparison, Operation, Geometry,
    Shape, Modifier,
    // clang-format on
  };

  Field field = Field::Nothing;
  std::uint8_t value = 0;
};

/// A key is a word's spelling, with a qualifier where the word has several meanings: "lo" and "lo/compare".
std::optional<Meaning> meaning_of(std::string_view key);
constexpr std::string_view spelling_of(std::string_view key) { return key.substr(0, key.find('/')); }

std::optional<Opcode> opcode_named(std::string_view name);
std::optional<Type> type_named(std::string_view name);

/// "%tid.x" or "%envreg2", as an operand.
std::optional<Operand> special_register_named(std::string_view name);

/// The pieces between separators, empty ones left out.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace warpsim::ir
