#include "check/detectors/definedness.hpp"

#include <algorithm>

namespace warpsim::check {
namespace {

using ir::Instruction;
using ir::Opcode;
using Sources = std::span<const Bits>;

constexpr Outcome kDefined{};
constexpr Outcome kSpoilt{~std::uint64_t{0}, true};

bool any_undefined(Sources sources) {
  return std::ranges::any_of(sources, [](const Bits& source) { return source.undefined != 0; });
}

std::uint64_t extended(std::uint64_t bits, unsigned width, bool is_signed) {
  if (width == 0) return 0;
  bits &= low_bits(width);
  return is_signed && (bits >> (width - 1) & 1) != 0 ? bits | ~low_bits(width) : bits;
}

/// A defined 0 settles an `and`.
std::uint64_t undefined_in_and(Bits a, Bits b) {
  return (a.undefined & b.undefined) | (a.undefined & b.value) | (a.value & b.undefined);
}

std::uint64_t undefined_in_or(Bits a, Bits b) {
  return undefined_in_and({~a.value, a.undefined}, {~b.value, b.undefined});
}

Outcome of_move(const Instruction& move, unsigned destination, Sources sources) {
  const unsigned width = bits_of(move.type());
  if (sources.size() == move.destinations.size()) return {sources[destination].undefined, false, destination};
  if (width > 64) return kDefined;
  if (sources.size() == 1) return {sources[0].undefined >> destination * (width / move.destinations.size())};

  const unsigned part = width / sources.size();
  std::uint64_t packed = 0;
  for (unsigned index = 0; index < sources.size(); ++index)
    packed |= (sources[index].undefined & low_bits(part)) << index * part;
  return {packed};
}

Outcome of_conversion(const Instruction& conversion, Sources sources) {
  const ir::Type to = conversion.types[0];
  const ir::Type from = conversion.types[1];
  const std::uint64_t undefined = extended(sources[0].undefined, bits_of(from), is_signed(from));
  if (is_integer(to) && is_integer(from) && !conversion.has(ir::Modifier::Sat)) {
    return {extended(undefined, bits_of(to), is_signed(to))};
  }
  return undefined != 0 || any_undefined(sources.subspan(1)) ? kSpoilt : kDefined;
}

/// To mask a field in or out is to move it. To set or clear bits of a word that is wholly undefined is to use it.
Outcome of_logic(const Instruction& logic, Sources sources) {
  const std::uint64_t all = low_bits(bits_of(logic.type()));
  const bool has_void = (sources[0].undefined & all) == all || (sources[1].undefined & all) == all;
  if (logic.opcode == Opcode::Or) return {undefined_in_or(sources[0], sources[1]), has_void};
  return {undefined_in_and(sources[0], sources[1]), has_void && !logic.sources[1].is_immediate()};
}

/// A shift by whole bytes packs or unpacks. Any other, of a word that is wholly undefined, multiplies or divides it.
Outcome of_shift(const Instruction& shift, Sources sources) {
  if (sources[1].undefined != 0) return kSpoilt;
  const unsigned width = bits_of(shift.type());
  const unsigned count = std::min<std::uint64_t>(sources[1].value & low_bits(32), width);
  const std::uint64_t undefined = sources[0].undefined & low_bits(width);
  const bool is_computed = count % 8 != 0 && undefined == low_bits(width);
  if (count == width) return is_signed(shift.type()) && undefined >> (width - 1) != 0 ? kSpoilt : kDefined;
  if (shift.opcode == Opcode::Shl) return {undefined << count, is_computed};
  return {extended(undefined >> count, width - count, is_signed(shift.type())), is_computed};
}

Outcome of_funnel_shift(const Instruction& shift, Sources sources) {
  if (sources[2].undefined != 0) return kSpoilt;
  const std::uint64_t asked = sources[2].value & low_bits(32);
  const unsigned count = shift.has(ir::Modifier::Clamp) ? std::min<std::uint64_t>(asked, 32) : asked % 32;
  const std::uint64_t both = sources[1].undefined << 32 | (sources[0].undefined & low_bits(32));
  return {shift.has(ir::Modifier::Left) ? both << count >> 32 : both >> count};
}

Outcome of_field(const Instruction& instruction, Sources sources) {
  if (any_undefined(sources.last(2))) return kSpoilt;
  const unsigned position = std::min<unsigned>(sources.last(2)[0].value & 0xFF, 63);
  const unsigned length = std::min<unsigned>(sources.last(2)[1].value & 0xFF, 64);
  if (instruction.opcode == Opcode::Bfe)
    return {extended(sources[0].undefined >> position, length, is_signed(instruction.type()))};
  const std::uint64_t field = low_bits(length) << position;
  return {(sources[0].undefined << position & field) | (sources[1].undefined & ~field)};
}

Outcome of_permutation(const Instruction& permutation, Sources sources) {
  if (permutation.modifiers.any() || (sources[2].undefined & 0xFFFF) != 0) return kSpoilt;
  const std::uint64_t both = sources[1].undefined << 32 | (sources[0].undefined & low_bits(32));
  std::uint64_t undefined = 0;
  for (unsigned byte = 0; byte < 4; ++byte) {
    const unsigned selector = sources[2].value >> 4 * byte;
    const std::uint64_t chosen = both >> 8 * (selector & 7) & 0xFF;
    const bool spreads_sign = (selector & 8) != 0;
    undefined |= (spreads_sign ? (chosen >> 7) * 0xFF : chosen) << 8 * byte;
  }
  return {undefined};
}

Outcome of_comparison(const Instruction& comparison, Sources sources) {
  const std::uint64_t all = low_bits(bits_of(comparison.type()));
  const std::uint64_t undefined = (sources[0].undefined | sources[1].undefined) & all;
  const bool asks_equality = comparison.comparison == ir::Comparison::Eq || comparison.comparison == ir::Comparison::Ne;
  const bool is_settled = undefined == 0 || (asks_equality && !is_float(comparison.type()) &&
                                             ((sources[0].value ^ sources[1].value) & all & ~undefined) != 0);
  if (sources.size() == 2) return is_settled ? kDefined : kSpoilt;
  if (sources[2].undefined != 0) return kSpoilt;
  const bool joined_settles = comparison.operation == (sources[2].value != 0 ? ir::Operation::Or : ir::Operation::And);
  return is_settled || joined_settles ? kDefined : kSpoilt;
}

/// A carry only moves upwards, and an integer times a defined zero is zero.
Outcome of_arithmetic(const Instruction& instruction, Sources sources) {
  if (!is_integer(instruction.type()) || is_packed(instruction.type()) || instruction.has(ir::Modifier::Hi))
    return kSpoilt;
  const auto is_zero = [](const Bits& source) { return source.undefined == 0 && source.value == 0; };
  const bool multiplies = instruction.opcode == Opcode::Mul || instruction.opcode == Opcode::Mad;
  std::uint64_t undefined = 0;
  for (const Bits& source : multiplies && (is_zero(sources[0]) || is_zero(sources[1])) ? sources.subspan(2) : sources) {
    undefined |= source.undefined;
  }
  return {undefined | -undefined, true};
}

}  // namespace

Outcome outcome_of(const Instruction& instruction, unsigned destination, Sources sources) {
  if (!any_undefined(sources)) return kDefined;
  switch (instruction.opcode) {
    case Opcode::Mov:
      return of_move(instruction, destination, sources);
    case Opcode::Cvta:
      return {sources[0].undefined};
    case Opcode::Cvt:
      return of_conversion(instruction, sources);
    case Opcode::And:
    case Opcode::Or:
      return of_logic(instruction, sources);
    case Opcode::Xor:
      return {sources[0].undefined | sources[1].undefined, true};
    case Opcode::Not:
      return {sources[0].undefined, true};
    case Opcode::Shl:
    case Opcode::Shr:
      return of_shift(instruction, sources);
    case Opcode::Shf:
      return of_funnel_shift(instruction, sources);
    case Opcode::Bfe:
    case Opcode::Bfi:
      return of_field(instruction, sources);
    case Opcode::Prmt:
      return of_permutation(instruction, sources);
    case Opcode::Setp:
      return of_comparison(instruction, sources);
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::Mad:
      return of_arithmetic(instruction, sources);
    case Opcode::Selp: {
      if (sources[2].undefined != 0) return {kSpoilt.undefined, true, 2};
      const unsigned chosen = sources[2].value != 0 ? 0 : 1;
      return {sources[chosen].undefined, false, chosen};
    }
    default:
      return kSpoilt;
  }
}

}  // namespace warpsim::check
