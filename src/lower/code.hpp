#pragma once

// The form that the passes work on. It starts as one node for each PTX instruction and ends as one for each machine
// operation. Values are 32 bits wide from the start, so that half of a 64-bit number can be folded away or die alone.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/kernel.hpp"
#include "lower/kernel.hpp"

namespace warpsim::lower {

struct InstructionSet;

using ValueId = std::uint32_t;

/// Scalar registers are the G80's address registers and the H100's uniform ones. Only General bounds occupancy.
enum class File : std::uint8_t { General, Predicate, Scalar };

struct Source {
  enum class Kind : std::uint8_t {
    Value,
    Immediate,  ///< `number` is its 32 bits, with the sign extended
    Fixed,      ///< a parameter, a size of the launch or a constant, read in place; `number` tells them apart
  };

  Kind kind = Kind::Immediate;
  std::int64_t number = 0;

  static Source of(ValueId value) { return {Kind::Value, value}; }
  static Source immediate(std::int64_t bits) { return {Kind::Immediate, static_cast<std::int32_t>(bits)}; }

  bool is_value() const { return kind == Kind::Value; }
  bool is_immediate() const { return kind == Kind::Immediate; }
  ValueId value() const { return static_cast<ValueId>(number); }
  auto operator<=>(const Source&) const = default;
};

/// What the passes can recognise in a node. A pair is a 64-bit number, low word first.
enum class Form : std::uint8_t {
  Other,
  Move,           ///< d = a
  Modifier,       ///< d = -a, |a| or ~a, which a consumer can apply as it reads
  Saturate,       ///< d = a, clamped to [0, 1], which a producer can apply as it writes
  Parameter,      ///< d... = the words at `offset` among the parameters, the launch's sizes and the constants
  Special,        ///< d = the ir::SpecialRegister `offset`
  Add,            ///< d = a + b
  Subtract,       ///< d = a - b
  ShiftLeft,      ///< d = a << b
  ShiftRight,     ///< d = a >> b
  And,            ///< d = a & b
  Logic,          ///< d = any other bitwise function of up to three sources
  Multiply,       ///< d = a * b (+ c)
  Divide,         ///< d = a / b
  Remainder,      ///< d = a % b
  Compare,        ///< p = a against b
  Add64,          ///< pair = pair + pair, or their difference
  ShiftLeft64,    ///< pair = pair << b
  MultiplyWide,   ///< pair = a * b (+ pair)
  Multiply64,     ///< pair = pair * pair (+ pair)
  Compare64,      ///< p = pair against pair
  FloatAdd,       ///< d = a + b, with leave to fuse; likewise on pairs
  FloatMultiply,  ///< d = a * b, with leave to fuse; likewise on pairs
};

struct Node {
  Form form = Form::Other;
  OperationClass kind = OperationClass::Integer;
  std::string_view mnemonic;  ///< also the key of its recipe, if the instruction set needs one
  ir::Pc pc = 0;
  std::vector<ValueId> results;
  std::vector<Source> sources;
  std::optional<ValueId> guard;

  std::optional<Access> access;
  ir::Space space = ir::Space::Generic;
  std::uint8_t address_words = 0;  ///< the first sources are an address, to which `offset` is added
  std::int64_t offset = 0;
  std::uint16_t step = 0;  ///< its place, from 1, in the recipe of a division; those of one divisor start alike

  bool is_signed = false;
  bool has_effect = false;  ///< it stays even if nothing reads its results
  bool ordered = false;
  bool slow_integer = false;
  bool subroutine = false;
  bool erased = false;  ///< it goes when the pass ends

  /// Turns it into plain arithmetic with the same results.
  void become(Form new_form, OperationClass new_kind, std::string_view name, std::vector<Source> new_sources);
  bool is_pure() const { return !has_effect && !ordered && !access && !guard; }
  bool writes(ValueId value) const;
  bool reads(ValueId value) const;

  template <class Visit>
  void each_read(Visit visit) const {
    for (const Source& source : sources) {
      if (source.is_value()) visit(source.value());
    }
    if (guard) visit(*guard);
  }
};

struct CodeBlock {
  std::vector<Node> nodes;
  bool predicated = false;

  /// Adds the node as late as it can go: before the branch, if the block ends in one.
  void append(Node node);
};

struct Code {
  const ir::Kernel& kernel;
  const gpu::Card& card;
  const InstructionSet& instruction_set;
  Options options;
  std::vector<CodeBlock> blocks;
  std::vector<File> files;  ///< of each value

  std::optional<std::uint32_t> compiled_registers;  ///< what the program's own machine code has
  std::uint32_t register_limit = 0;                 ///< live values beyond this are spilled
  std::uint32_t register_target = 0;                ///< passes may lengthen values' lives up to this many at once
  std::uint32_t spill_bytes = 0;

  ValueId new_value(File file = File::General);
  const ir::Instruction& origin(const Node& node) const { return kernel.instructions[node.pc]; }

  template <class Visit>
  void each_node(Visit visit) {
    for (CodeBlock& block : blocks) {
      for (Node& node : block.nodes) visit(node);
    }
  }
};

/// A node that computes one value and does nothing else.
Node arithmetic(OperationClass kind, std::string_view mnemonic, ir::Pc pc, ValueId result, std::vector<Source> sources);

/// A node that takes an issue slot and has no results.
Node marker(OperationClass kind, std::string_view mnemonic, ir::Pc pc);

/// Who writes each value, and how often it is read. It points into the blocks, so adding a node to one spoils it.
class Uses {
 public:
  explicit Uses(Code& code);

  /// The node that gives the source its value; null unless it is a value with one, unguarded, definition.
  Node* definition(const Source& source) const;
  Node* definition(const Source& source, Form form) const;
  std::uint32_t definitions(ValueId value) const { return entries_[value].definitions; }
  std::uint32_t reads(ValueId value) const { return entries_[value].reads; }
  ir::BlockId block_of(ValueId value) const { return entries_[value].block; }

  /// Whether `user`, in `block`, would still find the sources of `producer` as they were.
  bool reaches(const Node& producer, const Node& user, ir::BlockId block) const;

 private:
  struct Entry {
    Node* node = nullptr;
    ir::BlockId block = 0;
    std::uint32_t definitions = 0;
    std::uint32_t reads = 0;
  };
  std::vector<Entry> entries_;
};

/// Removes erased nodes, and those on which no effect depends.
void remove_dead_code(Code& code);

/// One node, or a few, for each instruction of the kernel.
void translate(Code& code);

/// What the kernel uses that the card never had.
std::vector<ForeignInstruction> find_foreign_instructions(const ir::Kernel& kernel, const gpu::Card& card);

/// Gives every value a register, spilling where there are too few, and writes out the result.
Kernel allocate_registers(Code& code);

}  // namespace warpsim::lower
