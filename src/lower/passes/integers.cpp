#include <bit>
#include <utility>

#include "lower/known_bits.hpp"
#include "lower/passes.hpp"

namespace warpsim::lower {
namespace {

using enum OperationClass;

/// n, if the source is 2 to the n.
std::optional<int> exponent_of(const Source& source) {
  const auto bits = static_cast<std::uint32_t>(source.number);
  return source.is_immediate() && std::has_single_bit(bits) ? std::optional(std::countr_zero(bits)) : std::nullopt;
}

void simplify_division(Node& node, const Ranges& ranges) {
  const bool divides = node.form == Form::Divide;
  const Source dividend = node.sources[0];
  const std::optional<int> exponent = exponent_of(node.sources[1]);
  if (!exponent || (node.is_signed && ranges.of(dividend).least < 0)) {
    node.become(Form::Other, Integer, divides ? "div.constant" : "rem.constant", node.sources);
  } else if (divides) {
    node.become(Form::ShiftRight, Integer, "shr", {dividend, Source::immediate(*exponent)});
  } else {
    node.become(Form::And, Integer, "and", {dividend, Source::immediate(node.sources[1].number - 1)});
  }
}

void simplify(Node& node, const Ranges& ranges) {
  if (node.sources.size() != 2 || !node.sources[1].is_immediate()) return;
  const Source a = node.sources[0];
  const std::int64_t b = node.sources[1].number;
  const auto become_copy = [&](Source of) { node.become(Form::Move, Move, "mov", {of}); };
  switch (node.form) {
    case Form::Divide:
    case Form::Remainder:
      return simplify_division(node, ranges);
    case Form::Multiply:
      if (const std::optional<int> exponent = exponent_of(node.sources[1])) {
        node.become(Form::ShiftLeft, Integer, "shl", {a, Source::immediate(*exponent)});
      }
      return;
    case Form::And:
      if (b == 0) return become_copy(Source::immediate(0));
      if (b == -1 || ranges.of(a).fits_unsigned(std::countr_one(static_cast<std::uint32_t>(b)))) become_copy(a);
      return;
    case Form::Add:
    case Form::Logic:
      if (b == 0) become_copy(a);
      return;
    default:
      return;
  }
}

bool is_number(const Source& source, std::int64_t number) { return source == Source::immediate(number); }

/// What `__umul24` and `__mul24` become in today's PTX: a factor masked, or sign-extended, to 24 bits.
std::optional<Source> cut_to_24_bits(const Source& factor, const Uses& uses) {
  const Node* cut = uses.definition(factor);
  if (cut == nullptr) return std::nullopt;
  if (cut->form == Form::And && is_number(cut->sources[1], 0xffffff)) return cut->sources[0];
  if (cut->mnemonic == "bfe" && is_number(cut->sources[1], 0) && is_number(cut->sources[2], 24)) return cut->sources[0];
  if (cut->form != Form::ShiftRight || !is_number(cut->sources[1], 8)) return std::nullopt;
  const Node* raised = uses.definition(cut->sources[0], Form::ShiftLeft);
  return raised != nullptr && is_number(raised->sources[1], 8) ? std::optional(raised->sources[0]) : std::nullopt;
}

}  // namespace

void simplify_integers(Code& code) {
  const Uses uses(code);
  const Ranges ranges(code, uses);
  code.each_node([&](Node& node) { simplify(node, ranges); });
}

void narrow_multiplies(Code& code) {
  const Uses uses(code);
  const Ranges ranges(code, uses);
  code.each_node([&](Node& node) {
    if (node.form != Form::Multiply) return;
    const bool adds = node.sources.size() > 2;
    const auto fits = [&](const Source& factor) {
      return ranges.of(factor).fits_unsigned(24) || ranges.of(factor).fits_signed(24) || cut_to_24_bits(factor, uses);
    };
    if (fits(node.sources[0]) && fits(node.sources[1])) {
      node.mnemonic = adds ? "mad.24" : "mul.24";
      for (const int factor : {0, 1})
        node.sources[factor] = cut_to_24_bits(node.sources[factor], uses).value_or(node.sources[factor]);
    } else if (adds && exponent_of(node.sources[1])) {
      node.mnemonic = "shl.add";
    } else if (ranges.of(node.sources[0]).fits_unsigned(16) || ranges.of(node.sources[1]).fits_unsigned(16)) {
      node.mnemonic = adds ? "mad.32x16" : "mul.32x16";
    }
  });
}

}  // namespace warpsim::lower
