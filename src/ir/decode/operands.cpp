#include "ir/decode/operands.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "ir/link/storage.hpp"

namespace warpsim::ir {
namespace {

using Written = ptx::Operand::Kind;

constexpr std::size_t kLongestVector = 128;

std::size_t required_operands(const Pattern& pattern) {
  return std::ranges::count(pattern.slots, false, &Slot::optional);
}

bool is_video(Opcode opcode) { return opcode >= Opcode::Vadd && opcode <= Opcode::Vset4; }

/// What each of `count` parts is when they are packed into one value of the type.
Type part_of(Type whole, std::size_t count) {
  if (count == 1) return whole;
  for (const Type part : {Type::B8, Type::B16, Type::B32, Type::B64}) {
    if ((count == 2 || count == 4) && bits_of(part) * count == bits_of(whole)) return part;
  }
  throw Error("a .{} does not divide into {} parts", name_of(whole), count);
}

/// How many of a texture's first coordinates are integers whatever the type: the layer and the sample.
unsigned integer_coordinates(Geometry geometry) {
  using enum Geometry;
  if (geometry == ArrayMultisample2D) return 2;
  return geometry == Array1D || geometry == Array2D || geometry == ArrayCube || geometry == Multisample2D ? 1 : 0;
}

class OperandDecoder {
 public:
  OperandDecoder(Instruction& instruction, Scopes& scopes, const Kernel& kernel)
      : instruction_(instruction), scopes_(scopes), kernel_(kernel) {}

  void decode(const ptx::Operand& written, const Slot& slot) {
    operands_ = slot.is_destination ? &instruction_.destinations : &instruction_.sources;
    const std::size_t first = operands_->size();
    switch (slot.kind) {
        // clang-format off
      case Slot::Kind::Value: decode_value(written, slot); break;
      case Slot::Kind::Address: decode_address(written); break;
      case Slot::Kind::Label: decode_labels(written); break;
      case Slot::Kind::Coordinates: return decode_coordinates(written, slot);
        // clang-format on
    }
    if (!slot.is_destination) close_group(first);
  }

 private:
  void close_group(std::size_t first) {
    if (groups_ < instruction_.group_sizes.size()) {
      instruction_.group_sizes[groups_++] = std::min<std::size_t>(operands_->size() - first, UINT8_MAX);
    }
  }

  /// A name may stand for several operands.
  void append(const ptx::Operand& written, Type type) {
    if (written.kind == Written::Constant) {
      if (type == Type::None) type = written.value.bits >> 32 == 0 ? Type::U32 : Type::U64;
      operands_->push_back({.kind = OperandKind::Immediate, .type = type, .bits = bits_as(written.value, type)});
      return;
    }
    if (written.kind != Written::Name && written.kind != Written::Element)
      throw Error("an operand is not a plain value");
    if (written.kind == Written::Element)
      throw Error("`{}[...]` is not supported: write `{}+offset`", written.name, written.name);
    const std::size_t first = operands_->size();
    scopes_.resolve(written.name, *operands_);
    if (operands_->size() == first || !written.value.is_integer()) throw Error("`{}` is not a value", written.name);
    operands_->back().negated = written.negated;
    operands_->back().offset = static_cast<std::int64_t>(written.value.bits);
  }

  void decode_value(const ptx::Operand& written, const Slot& slot) {
    if (written.kind == Written::Pair) {
      if (!slot.may_be_paired) throw Error("it has no second result after `|`");
      Slot half = slot;
      half.may_be_paired = false;
      half.may_be_sink = true;
      decode_value(written.elements[0], half);
      return decode_value(written.elements[1], {.type = Type::Pred, .is_destination = true, .may_be_sink = true});
    }
    const bool packs = instruction_.opcode == Opcode::Mov && instruction_.vector_width == 1;
    const std::size_t first = operands_->size();
    const auto elements = written.kind == Written::Vector ? std::span(written.elements) : std::span(&written, 1);
    for (const ptx::Operand& element : elements)
      append(element, packs ? part_of(slot.type, elements.size()) : slot.type);

    const std::size_t count = operands_->size() - first;
    const std::size_t wanted = slot.length == Slot::Length::One ? 1 : instruction_.vector_width;
    if (slot.length == Slot::Length::Any ? count > kLongestVector : count != wanted) {
      throw Error("an operand has the wrong number of elements, {}", count);
    }
    Slot each = slot;
    each.type = packs ? part_of(slot.type, count) : slot.type;
    each.may_be_wider |= instruction_.opcode == Opcode::Mov && bits_of(each.type) == 8 && !packs;
    each.may_be_sink |= count > 1 && (slot.is_destination || instruction_.opcode == Opcode::St);
    for (const Operand& operand : std::span(*operands_).subspan(first)) check(operand, each);
  }

  void check(const Operand& operand, const Slot& slot) const {
    if (operand.kind == OperandKind::Label) throw Error("a label is not a value");
    if (operand.kind == OperandKind::Sink && !slot.may_be_sink) throw Error("`_` cannot stand there");
    if (operand.kind == OperandKind::Sink) return;
    if (slot.is_destination && (!operand.is_register() || operand.negated)) throw Error("a result must be a register");
    if (slot.immediate && !operand.is_immediate()) throw Error("an operand that must be a constant is not");
    if (operand.offset != 0 && operand.kind != OperandKind::Variable) throw Error("only a variable can have an offset");
    if (operand.selector.count != 0 && !is_video(instruction_.opcode)) throw Error("it takes no byte selector");
    if (operand.negated && operand.type != Type::Pred && instruction_.opcode != Opcode::Vmad) {
      throw Error("it takes no negated operand");
    }
    if (slot.type == Type::None) return;
    if ((operand.type == Type::Pred) != (slot.type == Type::Pred)) {
      throw Error("a .{} stands where it needs a .{}", name_of(operand.type), name_of(slot.type));
    }
    const bool fits =
        slot.may_be_wider ? bits_of(operand.type) >= bits_of(slot.type) : bits_of(operand.type) == bits_of(slot.type);
    if (operand.is_register() && !fits) {
      throw Error("`{}` is a .{} where it needs a .{}", kernel_.registers[operand.index].name, name_of(operand.type),
                  name_of(slot.type));
    }
  }

  /// A register, a constant or a variable.
  Operand& append_pointer(const ptx::Operand& written) {
    const std::size_t first = operands_->size();
    append(written, Type::U64);
    Operand& pointer = operands_->back();
    const bool plain = pointer.is_register() || pointer.is_immediate() || pointer.kind == OperandKind::Variable;
    if (!plain || operands_->size() != first + 1 || pointer.negated || pointer.selector.count != 0 ||
        (bits_of(pointer.type) != 32 && bits_of(pointer.type) != 64)) {
      throw Error("`{}` is not an address", written.name);
    }
    return pointer;
  }

  void decode_address(const ptx::Operand& written) {
    if (written.kind != Written::Address || written.elements.size() != 1) throw Error("an address needs `[` and `]`");
    Operand& address = append_pointer(written.elements[0]);
    address.is_address = true;
    if (address.kind != OperandKind::Variable || groups_ != 0) return;
    // The variable knows its space: a generic access need not find it, and a call's `.param` is in the frame.
    const Variable& variable = kernel_.variables[address.index];
    const bool same = instruction_.space == variable.space ||
                      (instruction_.space == Space::SharedCluster && variable.space == Space::Shared);
    if (same) return;
    if (instruction_.space != Space::Generic && !(instruction_.space == Space::Param && variable.is_call_frame)) {
      throw Error("`{}` is not in .{} memory", variable.name, name_of(instruction_.space));
    }
    instruction_.space = variable.space;
    if (variable.is_call_frame) instruction_.add(Modifier::CallFrame);
  }

  void decode_labels(const ptx::Operand& written) {
    const std::size_t first = operands_->size();
    append(written, Type::U64);
    if (operands_->back().kind != OperandKind::Label ||
        (instruction_.opcode == Opcode::Bra && operands_->size() != first + 1)) {
      throw Error("`{}` is not a label", written.name);
    }
  }

  void decode_coordinates(const ptx::Operand& written, const Slot& slot) {
    const std::size_t parts = instruction_.geometry == Geometry::None ? 1 : 2;
    if (written.kind != Written::Address || written.elements.size() != parts) {
      throw Error("it needs [handle{}]; a separate sampler is not supported", parts == 1 ? "" : ", {coordinates}");
    }
    append_pointer(written.elements[0]);
    close_group(operands_->size() - 1);
    if (parts == 1) return;
    const std::size_t first = operands_->size();
    decode_value(written.elements[1], slot);
    const std::vector<ptx::Operand>& coordinates = written.elements[1].elements;
    for (std::size_t index = 0; index < integer_coordinates(instruction_.geometry) && index < coordinates.size();
         ++index) {
      if (coordinates[index].kind != Written::Constant) continue;
      (*operands_)[first + index].type = Type::U32;
      (*operands_)[first + index].bits = bits_as(coordinates[index].value, Type::U32);
    }
    close_group(first);
  }

  Instruction& instruction_;
  Scopes& scopes_;
  const Kernel& kernel_;
  std::vector<Operand>* operands_ = nullptr;
  std::size_t groups_ = 0;
};

}  // namespace

Instruction decode_operands(const ptx::Instruction& written, const std::vector<Pattern>& patterns, Scopes& scopes,
                            const Kernel& kernel) {
  const std::size_t count = written.operands.size();
  const auto pattern = std::ranges::find_if(
      patterns, [&](const Pattern& each) { return required_operands(each) <= count && count <= each.slots.size(); });
  if (pattern == patterns.end()) {
    throw Error("it takes {} operands, not {}", required_operands(patterns.front()), count);
  }

  Instruction instruction = pattern->instruction;
  OperandDecoder decoder(instruction, scopes, kernel);
  const bool samples = instruction.opcode == Opcode::Tex || instruction.opcode == Opcode::Tld4;
  std::size_t spare = count - required_operands(*pattern);
  auto operand = written.operands.begin();
  for (const Slot& slot : pattern->slots) {
    const bool is_vector = slot.length == Slot::Length::Any;
    if (slot.optional && (spare == 0 || (is_vector && spare == 1 && operand->kind != Written::Vector))) continue;
    if (slot.optional) --spare;
    if (slot.optional && samples) instruction.add(is_vector ? Modifier::TexelOffset : Modifier::DepthCompare);
    decoder.decode(*operand++, slot);
  }
  check_vector_lengths(instruction);
  return instruction;
}

}  // namespace warpsim::ir
