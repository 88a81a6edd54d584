#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ptx/constant.hpp"
#include "ptx/lexer.hpp"

// PTX as it is written. Every string_view points into the unit's text, and holds no leading dot.
namespace warpsim::ptx {

enum class Linkage : std::uint8_t { Internal, Visible, Weak, Extern };

/// A register, a parameter or a variable.
struct Declaration {
  std::string_view name;
  std::string_view space;
  std::string_view type;
  Linkage linkage = Linkage::Internal;
  bool managed = false;
  std::uint32_t alignment = 0;  // 0 if not given
  std::uint32_t vector_width = 1;
  std::optional<std::uint32_t> range;     // `%r<8>`
  std::vector<std::uint64_t> dimensions;  // 0 for `[]`
  std::optional<Excerpt> initialiser;
  std::uint32_t line = 0;
};

struct Operand {
  enum class Kind : std::uint8_t {
    Name,      // `name`, `!name`, `-name` or `name+value`
    Element,   // `name[value]`
    Constant,  // `value`
    Address,   // `[elements]`; there are several only for a texture, a surface or a tensor
    Vector,    // `{elements}`
    List,      // `(elements)` in a call
    Pair,      // `element|element`
  };

  Kind kind = Kind::Name;
  bool negated = false;
  std::string_view name;
  Constant value;
  std::vector<Operand> elements;
};

struct Instruction {
  std::string mnemonic;  // "ld.global.f32"
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  std::uint32_t line = 0;
};

struct Label {
  std::string_view name;
  std::uint32_t line = 0;
};

/// `name: .branchtargets ...` or `name: .calltargets ...`.
struct Targets {
  std::string_view name;
  std::vector<std::string_view> members;
};

struct Position {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  auto operator<=>(const Position&) const = default;
};

/// `.loc`
struct Location {
  Position position;
  std::optional<Position> inlined_at;
};

struct Block;
using Statement = std::variant<Instruction, Declaration, Label, Targets, Location, Block>;

struct Block {
  std::vector<Statement> statements;
};

/// A directive between a function's parameters and its body, such as `.maxntid 256, 1, 1`.
struct Attribute {
  std::string_view name;
  std::vector<std::uint32_t> values;
};

struct Function {
  std::string_view name;
  bool is_entry = false;
  Linkage linkage = Linkage::Internal;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::vector<Attribute> attributes;
  std::optional<Excerpt> body;  // unparsed
  std::uint32_t line = 0;
};

struct Alias {
  std::string_view name;
  std::string_view target;
};

/// What a unit declares, outside the bodies of its functions.
struct Outline {
  unsigned version = 0;  // 88 for 8.8
  unsigned target = 0;   // 90 for sm_90
  bool debug = false;
  std::vector<Declaration> variables;
  std::vector<Function> functions;
  std::vector<Alias> aliases;
  std::map<std::uint32_t, std::string> files;
};

}  // namespace warpsim::ptx
