// The video instructions: on one selected part of each operand, or on two or four parts side by side.

#include <algorithm>

#include "exec/isa/compare.hpp"
#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {
namespace {

/// Where the elements of an operand are. A packed instruction picks them from a and b together.
struct Parts {
  IntegerType type;
  std::array<U8, 4> places{};
  bool negated = false;

  S64 element(U64 bits, unsigned index = 0) const {
    const auto value = S64(type.value(bits >> places[index] * type.width));
    return negated ? -value : value;
  }
};

struct Video {
  Opcode operation;  ///< The scalar opcode, or Vavrg2.
  unsigned elements;
  Parts a;
  Parts b;
  Parts c;
  Parts result;
  unsigned written;  ///< Of a packed instruction: a bit for each element that it sets or adds.
  ir::Comparison comparison;
  ir::Operation second_step;
  bool saturates;
  bool clamps_count;
  bool adds_one;
  unsigned scale;

  S128 apply(S64 x, S64 y) const {
    const S64 count = clamps_count ? std::min<S64>(y, 32) : y & 31;
    switch (operation) {
        // clang-format off
      case Opcode::Vadd: return x + y;
      case Opcode::Vsub: return x - y;
      case Opcode::Vabsdiff: return x < y ? y - x : x - y;
      case Opcode::Vmin: return std::min(x, y);
      case Opcode::Vmax: return std::max(x, y);
      case Opcode::Vshl: return S128{x} << count;
      case Opcode::Vshr: return x >> count;
      case Opcode::Vset: return holds(comparison, x, y) ? 1 : 0;
      default: return (x + y + (x + y >= 0 ? 1 : 0)) >> 1;
        // clang-format on
    }
  }

  U32 merge(U32 word, S128 value, unsigned place) const {
    const auto mask = U32(low_bits(result.type.width) << place * result.type.width);
    return (word & ~mask) | (U32(value) << place * result.type.width & mask);
  }
};

/// A Video is too large to be a step's mode itself.
struct Mode {
  const Video* kept;

  const Video* operator->() const { return kept; }
};

U32 scalar(Mode video, U32 a, U32 b, U32 c) {
  const IntegerType type = video->result.type;
  S128 value = video->apply(video->a.element(a), video->b.element(b));
  if (video->saturates) {
    // The card bounds an unsigned word only below.
    const bool wraps = type.width == 32 && !type.is_signed && video->operation != Opcode::Vshl;
    value = wraps ? std::max<S128>(value, 0) : type.saturate(value);
  }
  const bool below_c = type.is_signed ? value < S32(c) : U64(value) < c;
  switch (video->second_step) {
      // clang-format off
    case ir::Operation::Add: return U32(value) + c;
    case ir::Operation::Min: return below_c ? U32(value) : c;
    case ir::Operation::Max: return below_c ? c : U32(value);
    default: return video->merge(c, value, video->result.places[0]);
      // clang-format on
  }
}

U32 scalar_of_two(Mode video, U32 a, U32 b) { return scalar(video, a, b, 0); }

/// The card takes all three words as signed, whatever their types.
U32 multiply_add(Mode video, U32 a, U32 b, U32 c) {
  const S64 product = S64{S32(video->a.element(a))} * S32(video->b.element(b));
  const S64 sum = product + video->c.element(c) + (video->adds_one ? 1 : 0);
  const bool is_signed =
      video->a.type.is_signed || video->b.type.is_signed || video->a.negated != video->b.negated || video->c.negated;
  const S64 value = is_signed ? sum >> video->scale : S64(U64(sum) >> video->scale);
  return U32(video->saturates ? IntegerType{32, is_signed}.saturate(value) : value);
}

U32 packed(Mode video, U32 a, U32 b, U32 c) {
  const U64 both = U64{b} << 32 | a;
  for (const unsigned index : EachLane(video->written)) {
    S128 value = video->apply(video->a.element(both, index), video->b.element(both, index));
    if (video->saturates) value = video->result.type.saturate(value);
    c = video->second_step == ir::Operation::Add ? c + U32(value) : video->merge(c, value, index);
  }
  return c;
}

/// Without a selector, the elements are in order from the place `first`.
Parts parts_of(const ir::Operand& operand, bool is_signed, unsigned elements, unsigned first) {
  const ir::Selector& selector = operand.selector;
  Parts parts{.type = {U8(selector.count == 0 ? 32 / elements
                          : selector.halves   ? 16
                                              : 8),
                       is_signed},
              .negated = operand.negated};
  for (unsigned index = 0; index < elements; ++index) {
    parts.places[index] = index < selector.count ? selector.digits[selector.count - 1 - index] : first + index;
  }
  return parts;
}

Opcode operation_of(Opcode opcode) {
  using enum Opcode;
  constexpr Opcode kOfPacked[] = {Vadd, Vsub, Vavrg2, Vabsdiff, Vmin, Vmax, Vset};
  return opcode < Vadd2 ? opcode : kOfPacked[(unsigned(opcode) - unsigned(Vadd2)) % std::size(kOfPacked)];
}

Video decode(const ir::Instruction& instruction) {
  const Opcode operation = operation_of(instruction.opcode);
  const unsigned elements = instruction.opcode >= Opcode::Vadd4 ? 4 : instruction.opcode >= Opcode::Vadd2 ? 2 : 1;
  const unsigned a_type = operation == Opcode::Vset ? 0 : 1;
  const auto is_signed = [&](unsigned type) { return ir::is_signed(instruction.types[type]); };

  const ir::Selector& mask = instruction.destinations[0].selector;
  auto written = unsigned(mask.count == 0 ? low_bits(elements) : 0);
  for (unsigned digit = 0; digit < mask.count; ++digit) written |= 1U << mask.digits[digit];

  return {.operation = operation,
          .elements = elements,
          .a = parts_of(instruction.sources[0], is_signed(a_type), elements, 0),
          .b = parts_of(instruction.sources[1], is_signed(a_type + 1), elements, elements == 1 ? 0 : elements),
          .c = {.type = {32, true}, .negated = instruction.sources.back().negated},
          .result = parts_of(instruction.destinations[0], is_signed(0), elements, 0),
          .written = written,
          .comparison = instruction.comparison,
          .second_step = instruction.operation,
          .saturates = instruction.has(Modifier::Sat),
          .clamps_count = instruction.has(Modifier::Clamp),
          .adds_one = instruction.has(Modifier::Po),
          .scale = instruction.has(Modifier::Shr7)    ? 7U
                   : instruction.has(Modifier::Shr15) ? 15U
                                                      : 0U};
}

}  // namespace

Step bind_video(Binder& binder) {
  const Mode video{binder.keep(decode(binder.instruction()))};
  if (binder.instruction().sources.size() == 2) return lane_by_lane(binder, scalar_of_two, video);
  if (video->elements > 1) return lane_by_lane(binder, packed, video);
  return lane_by_lane(binder, video->operation == Opcode::Vmad ? multiply_add : scalar, video);
}

}  // namespace warpsim::exec::isa
