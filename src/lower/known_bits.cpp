#include "lower/known_bits.hpp"

#include <algorithm>
#include <bit>

#include "gpu/card.hpp"

namespace warpsim::lower {
namespace {

Range range_of_special(ir::SpecialRegister special, const gpu::Limits& limits) {
  using enum ir::SpecialRegister;
  if (special <= NtidZ) return {0, limits.threads_per_block};
  if (special <= NctaidZ) return {0, std::max(limits.grid.x, limits.grid.y)};
  return special == Laneid ? Range{0, kWarpSize - 1} : Range{};
}

Range range_of_load(const ir::Instruction& load) {
  if (load.opcode == ir::Opcode::Ld && ir::bits_of(load.type()) <= 16 && !ir::is_signed(load.type())) {
    return {0, (1 << ir::bits_of(load.type())) - 1};
  }
  return {};
}

Range product(Range a, Range b) {
  const auto [least, most] = std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
  return {least, most};
}

Range shifted_right(Range a, std::int64_t count, bool is_signed) {
  if (is_signed || a.least >= 0) return {a.least >> count, a.most >> count};
  return {0, std::int64_t{0xffffffff} >> count};
}

constexpr std::uint32_t kLargestModulus = 16;

Congruence congruent(std::uint32_t modulus, std::uint32_t remainder) {
  modulus = std::min(modulus, kLargestModulus);
  return {modulus, remainder % modulus};
}

/// The largest power of two that is known to divide it.
std::uint32_t divisor_of(Congruence a) { return 1U << std::countr_zero(a.modulus | a.remainder); }

Congruence sum(Congruence a, Congruence b) {
  return congruent(std::min(a.modulus, b.modulus), a.remainder + b.remainder);
}

Congruence either(Congruence a, Congruence b) {
  return congruent(1U << std::countr_zero(a.modulus | b.modulus | (a.remainder ^ b.remainder)), a.remainder);
}

}  // namespace

Ranges::Ranges(Code& code, const Uses& uses) : ranges_(code.files.size()) {
  code.each_node([&](const Node& node) {
    if (node.results.size() != 1 && node.kind != OperationClass::Load) return;
    const Range range = of_result(code, node);
    for (const ValueId value : node.results) {
      if (uses.definition(Source::of(value)) != nullptr && range.fits_signed(32)) ranges_[value] = range;
    }
  });
}

Range Ranges::of(const Source& source) const {
  if (source.is_immediate()) return {source.number, source.number};
  return source.is_value() ? ranges_[source.value()] : Range{};
}

Range Ranges::of_result(const Code& code, const Node& node) const {
  const ir::Instruction& origin = code.origin(node);
  if (node.kind == OperationClass::Load) return range_of_load(origin);
  if (node.form == Form::Special || node.form == Form::Parameter) {
    const ir::Operand& read = origin.sources[0];
    return read.kind == ir::OperandKind::Special ? range_of_special(read.special(), code.card.limits) : Range{};
  }
  const auto source = [&](std::size_t index) {
    return index < node.sources.size() ? of(node.sources[index]) : Range{0, 0};
  };
  const auto [a, b, c] = std::array{source(0), source(1), source(2)};
  const bool is_count = b.least == b.most && b.fits_unsigned(5);
  switch (node.form) {
    case Form::Move:
      return a;
    case Form::Add:
      return {a.least + b.least, a.most + b.most};
    case Form::Subtract:
      return {a.least - b.most, a.most - b.least};
    case Form::Multiply:
      return {product(a, b).least + c.least, product(a, b).most + c.most};
    case Form::ShiftLeft:
      return is_count ? product(a, {std::int64_t{1} << b.most, std::int64_t{1} << b.most}) : Range{};
    case Form::ShiftRight:
      return is_count ? shifted_right(a, b.most, node.is_signed) : Range{};
    case Form::And:
      if (a.least < 0 && b.least < 0) return {};
      return {0, std::min(a.least < 0 ? b.most : a.most, b.least < 0 ? a.most : b.most)};
    default:
      return {};
  }
}

Alignments::Alignments(Code& code) : known_(code.files.size()) {
  for (bool changed = true; changed;) {
    changed = false;
    code.each_node([&](const Node& node) {
      for (const ValueId value : node.results) {
        const Congruence found = value == node.results[0] ? of_result(node) : Congruence{};
        const Congruence merged = known_[value] ? either(*known_[value], found) : found;
        changed = changed || known_[value] != merged;
        known_[value] = merged;
      }
    });
  }
}

Congruence Alignments::of(const Source& source) const {
  if (source.is_immediate()) return congruent(kLargestModulus, source.number);
  return source.is_value() ? known_[source.value()].value_or(Congruence{}) : Congruence{};
}

Congruence Alignments::of_result(const Node& node) const {
  const auto source = [&](std::size_t index) {
    return of(index < node.sources.size() ? node.sources[index] : Source{});
  };
  const auto [a, b, c] = std::array{source(0), source(1), source(2)};
  switch (node.form) {
    case Form::Move:
      return a;
    case Form::Add:
      return sum(a, b);
    case Form::Subtract:
      return sum(a, {b.modulus, b.modulus - b.remainder});
    case Form::And:
      return congruent(std::max(divisor_of(a), divisor_of(b)), 0);
    case Form::Logic:
      return congruent(std::min(divisor_of(a), divisor_of(b)), 0);
    case Form::Multiply:
    case Form::MultiplyWide:
      return sum(congruent(divisor_of(a) * divisor_of(b), 0), c);
    case Form::ShiftLeft:
      return congruent(
          divisor_of(a) << (node.sources[1].is_immediate() ? std::clamp<std::int64_t>(node.sources[1].number, 0, 4)
                                                           : 0),
          0);
    default:
      return {};
  }
}

}  // namespace warpsim::lower
