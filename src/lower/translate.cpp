#include <algorithm>
#include <span>
#include <utility>

#include "base/rounding.hpp"
#include "lower/code.hpp"
#include "lower/naming.hpp"

namespace warpsim::lower {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Space;
using ir::SpecialRegister;
using enum OperationClass;
using Words = std::vector<Source>;

/// Made-up addresses that keep apart the places which Form::Parameter can name. Parameters start at zero.
constexpr std::int64_t kLaunchSizes = 1 << 16;
constexpr std::int64_t kVariableStride = 1 << 17;

unsigned words_in(ir::Type type) { return std::max(1U, divide_up(ir::bits_of(type), 32)); }

bool is_clock(SpecialRegister special) {
  return special >= SpecialRegister::Clock && special <= SpecialRegister::GlobaltimerHi;
}

bool is_launch_size(SpecialRegister special) {
  return (special >= SpecialRegister::NtidX && special <= SpecialRegister::NtidZ) ||
         (special >= SpecialRegister::NctaidX && special <= SpecialRegister::NctaidZ);
}

class Translator {
 public:
  explicit Translator(Code& code) : code_(code), carry_(code.new_value(File::Predicate)) {
    for (const ir::Register& declared : code.kernel.registers) {
      first_word_.push_back(code.files.size());
      const File file = declared.type == ir::Type::Pred ? File::Predicate : File::General;
      for (unsigned word = 0; word < words_in(declared.type); ++word) code.new_value(file);
    }
  }

  void translate(ir::Pc pc) {
    pc_ = pc;
    const ir::Instruction& instruction = current();
    if (instruction.synthetic && instruction.opcode == Opcode::Bra) return;
    if (instruction.has(Modifier::CallFrame)) return pass_argument();
    switch (instruction.opcode) {
      case Opcode::Mov:
        return move();
      case Opcode::Cvta:
        return convert_address();
      case Opcode::Cvt:
        return convert();
      case Opcode::And:
        return word_by_word("and", Form::And);
      case Opcode::Or:
        return word_by_word("or", Form::Logic);
      case Opcode::Xor:
        return word_by_word("xor", Form::Logic);
      case Opcode::Not:
        return word_by_word("not", Form::Modifier);
      case Opcode::Selp:
      case Opcode::Slct:
        return word_by_word("select", Form::Other);
      case Opcode::Mma:
      case Opcode::WmmaMma:
      case Opcode::WgmmaMma:
        return multiply_matrices();
      case Opcode::WmmaLoad:
      case Opcode::WmmaStore:
        return move_fragment();
      default:
        return whole();
    }
  }

 private:
  const ir::Instruction& current() const { return code_.kernel.instructions[pc_]; }

  Node& emit(Naming naming, std::vector<ValueId> results, Words sources) {
    Node node;
    node.pc = pc_;
    node.results = std::move(results);
    node.is_signed = ir::is_signed(current().type());
    node.become(naming.form, naming.kind, naming.mnemonic, std::move(sources));
    if (current().guard) node.guard = first_word_[current().guard->index];
    return code_.blocks[code_.kernel.block_of[pc_]].nodes.emplace_back(std::move(node));
  }

  std::vector<ValueId> results() {
    std::vector<ValueId> values;
    for (const ir::Operand& operand : current().destinations) {
      for (unsigned word = 0; word < words_in(operand.type); ++word) {
        values.push_back(operand.is_register() ? first_word_[operand.index] + word : code_.new_value());
      }
    }
    return values;
  }

  Source read_special(SpecialRegister special) {
    const ValueId value = code_.new_value();
    const auto number = static_cast<std::int64_t>(special);
    if (is_clock(special)) {
      emit({"clock", Clock}, {value}, {}).ordered = true;
    } else if (is_launch_size(special)) {
      emit({"ld.size", LoadParameter, Form::Parameter}, {value}, {}).offset = kLaunchSizes + 4 * number;
    } else {
      emit({ir::name_of(special), ReadSpecial, Form::Special}, {value}, {}).offset = number;
    }
    return Source::of(value);
  }

  std::int64_t address_of(const ir::Operand& operand) const {
    const ir::Variable& variable = code_.kernel.variables[operand.index];
    if (variable.space == Space::Global || variable.space == Space::Const) return kVariableStride * (operand.index + 1);
    return variable.is_dynamic ? code_.kernel.dynamic_shared_start : variable.offset;
  }

  /// Exactly `count` words: an operand that has more is cut short, and one that has fewer is filled with zeros.
  Words words(const ir::Operand& operand, unsigned count) {
    Words all;
    if (operand.is_register()) {
      for (unsigned word = 0; word < words_in(operand.type); ++word)
        all.push_back(Source::of(first_word_[operand.index] + word));
    } else if (operand.kind == ir::OperandKind::Special) {
      all = {read_special(operand.special())};
    } else if (operand.kind == ir::OperandKind::Variable) {
      all = {Source::immediate(address_of(operand) + (operand.is_address ? 0 : operand.offset))};
    } else if (operand.is_immediate()) {
      all = {Source::immediate(operand.signed_value()), Source::immediate(operand.signed_value() >> 32)};
    }
    all.resize(count);
    return all;
  }

  Words words(std::span<const ir::Operand> operands) {
    Words all;
    for (const ir::Operand& operand : operands) {
      if (operand.kind == ir::OperandKind::Label) continue;
      const Words some = words(operand, words_in(operand.type));
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }

  void copy(const std::vector<ValueId>& to, Words from) {
    from.resize(to.size());
    for (std::size_t word = 0; word < to.size(); ++word) emit({"mov", Move, Form::Move}, {to[word]}, {from[word]});
  }

  void move() {
    const ir::Instruction& instruction = current();
    const std::vector<ValueId> to = results();
    if (instruction.sources.size() == 1 && instruction.destinations.size() == 1) {
      return copy(to, words(instruction.sources[0], to.size()));
    }
    Words from = words(instruction.sources);
    if (from.size() == to.size()) return copy(to, std::move(from));
    for (const ValueId value : to) emit({"permute"}, {value}, from);  // halves or bytes, packed or unpacked
  }

  void convert_address() {
    const std::vector<ValueId> to = results();
    const Words from = words(current().sources[0], to.size());
    if (current().space == Space::Global || current().has(Modifier::To)) return copy(to, from);
    emit({"add"}, to, from);
  }

  void convert() {
    const ir::Instruction& instruction = current();
    const auto [to_type, from_type] = std::pair(instruction.types[0], instruction.types[1]);
    if (ir::is_float(to_type) || ir::is_float(from_type) || instruction.has(Modifier::Sat)) return whole();
    const std::vector<ValueId> to = results();
    const unsigned from_bits = ir::bits_of(from_type);
    const Words from = words(instruction.sources[0], words_in(from_type));
    if (ir::bits_of(to_type) <= from_bits) return copy(to, from);

    if (from_bits == 32) {
      copy({to[0]}, from);
    } else if (ir::is_signed(from_type)) {
      emit({"extend"}, {to[0]}, from);
    } else {
      emit({"and", Integer, Form::And}, {to[0]}, {from[0], Source::immediate((1 << from_bits) - 1)});
    }
    if (to.size() == 1) return;
    if (!ir::is_signed(from_type)) return copy({to[1]}, {});
    emit({"shr", Integer, Form::ShiftRight}, {to[1]}, {Source::of(to[0]), Source::immediate(31)}).is_signed = true;
  }

  void word_by_word(std::string_view mnemonic, Form form) {
    const std::vector<ValueId> to = results();
    std::vector<Words> operands;
    for (const ir::Operand& operand : current().sources) {
      const bool chooses = operands.size() == 2;  // a selection's condition serves every word
      operands.push_back(chooses ? Words(to.size(), words(operand, 1)[0]) : words(operand, to.size()));
    }
    for (std::size_t word = 0; word < to.size(); ++word) {
      Words from;
      for (const Words& operand : operands) from.push_back(operand[word]);
      emit({mnemonic, Integer, form}, {to[word]}, std::move(from));
    }
  }

  /// A call's arguments and results travel in registers, though the engine keeps them in memory.
  void pass_argument() {
    for (const ValueId value : results()) emit({"mov.argument", Move}, {value}, {}).has_effect = true;
    for (const Source& word : words(std::span(current().sources).subspan(1))) {
      emit({"mov.argument", Move}, {}, {word}).has_effect = true;
    }
  }

  /// Each operation makes a part of the result. Where there are more operations than parts, they accumulate.
  void multiply_matrices() {
    const std::vector<ValueId> to = results();
    Words from = words(current().sources);
    std::erase_if(from, [](const Source& source) { return !source.is_value(); });
    const std::size_t operations = tensor_operations(current());
    const std::size_t parts = std::min(operations, divide_up(to.size(), 4));
    const std::size_t each = divide_up(to.size(), parts);
    for (std::size_t operation = 0; operation < operations; ++operation) {
      const std::size_t first = std::min(operation % parts * each, to.size() - 1);
      const std::vector<ValueId> part(to.begin() + first, to.begin() + std::min(first + each, to.size()));
      Words reads = from;
      std::erase_if(reads, [&](const Source& source) {
        return std::ranges::count(to, source.value()) > std::ranges::count(part, source.value());
      });
      if (operation >= parts) reads.push_back(Source::of(part.front()));
      emit({"mma", Tensor}, part, std::move(reads));
    }
  }

  /// The engine's access has a lane for each row or column of the fragment. The card moves those a piece at a time.
  void move_fragment() {
    const ir::Instruction& instruction = current();
    const ir::MatrixShape shape = instruction.shape;
    const unsigned rows = instruction.has(Modifier::MatrixB) ? shape.k : shape.m;
    const unsigned columns = instruction.has(Modifier::MatrixA) ? shape.k : shape.n;
    const unsigned bits = ir::bits_of(instruction.type());
    const unsigned line_bytes = (instruction.layouts[0] == ir::Layout::Row ? columns : rows) * bits / 8;
    const unsigned piece = std::clamp(line_bytes, 1U, bits >= 32 && instruction.space != Space::Shared ? 32U : 16U);

    whole();
    std::vector<Node>& nodes = code_.blocks[code_.kernel.block_of[pc_]].nodes;
    nodes.back().access->bytes = piece;
    for (unsigned offset = piece; offset < line_bytes; offset += piece) {
      Node next = nodes.back();
      next.access->offset = offset;
      const std::size_t kept = next.results.size() / (line_bytes / piece - offset / piece + 1);
      nodes.back().results.resize(kept);
      next.results.erase(next.results.begin(), next.results.begin() + kept);
      nodes.push_back(std::move(next));
    }
  }

  bool is_at_fixed_place() const {
    const ir::Instruction& load = current();
    return load.opcode == Opcode::Ld && (load.space == Space::Param || load.space == Space::Const) &&
           load.sources[0].kind == ir::OperandKind::Variable;
  }

  void whole() {
    const ir::Instruction& instruction = current();
    if (is_at_fixed_place()) {
      const ir::Operand& place = instruction.sources[0];
      emit({"ld.fixed", LoadParameter, Form::Parameter}, results(), {}).offset = address_of(place) + place.offset;
      return;
    }
    const bool has_address = !instruction.sources.empty() && instruction.sources[0].is_address;
    const bool is_far = instruction.space == Space::Global || instruction.space == Space::Generic;
    const unsigned address_words = has_address ? (is_far ? 2 : 1) : 0;
    Words from = has_address ? words(instruction.sources[0], address_words) : Words{};
    std::ranges::copy(words(std::span(instruction.sources).subspan(has_address ? 1 : 0)), std::back_inserter(from));

    Node& node = emit(name_instruction(instruction), results(), std::move(from));
    node.space = instruction.space;
    node.address_words = address_words;
    node.offset = has_address ? instruction.sources[0].offset : 0;
    node.ordered = is_ordered(instruction);
    node.has_effect = node.results.empty() || node.kind == Shuffle || node.kind == Vote;
    if (node.kind >= Load && node.kind <= Texture) node.access = Access{.pc = pc_};
    use_carry(node);
  }

  void use_carry(Node& node) const {
    const bool reads = current().opcode >= Opcode::Addc && current().opcode <= Opcode::Madc;
    const bool writes = current().has(Modifier::Cc);
    if (reads) node.sources.push_back(Source::of(carry_));
    if (writes) node.results.push_back(carry_);
    if (reads || writes) node.form = Form::Other;
  }

  Code& code_;
  ValueId carry_;
  std::vector<ValueId> first_word_;  // of each of the IR's registers
  ir::Pc pc_ = 0;
};

}  // namespace

void translate(Code& code) {
  code.blocks.resize(code.kernel.blocks.size());
  Translator translator(code);
  for (ir::Pc pc = 0; pc < code.kernel.instructions.size(); ++pc) translator.translate(pc);
}

}  // namespace warpsim::lower
