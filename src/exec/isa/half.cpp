// Arithmetic on f16 and bf16, alone or in pairs: computed as floats, and rounded once.

#include "exec/isa/float_format.hpp"

namespace warpsim::exec::isa {
namespace {

struct HalfMode {
  FloatFormat format;
  bool pair = false;
  bool flushes = false;
  bool saturates = false;
  bool rectifies = false;

  constexpr U32 operand(U32 bits) const { return flushes ? flush(format, bits) : bits; }
  constexpr float value(U32 bits) const { return widen(format, operand(bits)); }

  constexpr U32 result(float exact) const {
    if (saturates) exact = saturate(exact);
    if (rectifies) exact = rectify(exact);
    const U32 rounded = narrow(format, exact);
    return flushes ? flush_result(format, rounded, narrow(format, 2 * exact)) : rounded;
  }

  constexpr bool operator==(const HalfMode&) const = default;
};

/// a * b + c with a sticky last digit, so that narrowing it rounds as if only once.
float multiply_add_to_odd(float a, float b, float c) {
  constexpr double kAboveUnderflow = 0x1p200;
  const float sum = std::fma(a, b, c);
  const double product = double{a} * b;
  const double lost = std::abs(product) > std::abs(double{c}) ? (product - sum) + c : (double{c} - sum) + product;
  const auto remainder = float(lost * kAboveUnderflow);
  const auto bits = std::bit_cast<S32>(sum);
  const S32 towards_zero = bits + ((bits ^ std::bit_cast<S32>(remainder)) >> 31);
  return std::bit_cast<float>(std::abs(remainder) > 0 ? towards_zero | 1 : bits);
}

U32 multiply_add(HalfMode mode, U32 a, U32 b, U32 c) {
  return mode.result(multiply_add_to_odd(mode.value(a), mode.value(b), mode.value(c)));
}

// A float has more than twice the digits of either format, so a result that is rounded to it first comes out the same.
U32 add(HalfMode mode, U32 a, U32 b) { return mode.result(mode.value(a) + mode.value(b)); }
U32 subtract(HalfMode mode, U32 a, U32 b) { return mode.result(mode.value(a) - mode.value(b)); }
U32 multiply(HalfMode mode, U32 a, U32 b) { return mode.result(mode.value(a) * mode.value(b)); }
U32 absolute(HalfMode mode, U32 a) { return mode.result(std::abs(mode.value(a))); }
U32 negate(HalfMode mode, U32 a) { return mode.result(-mode.value(a)); }

struct HalfExtremumMode {
  FloatFormat format;
  bool pair;
  ExtremumMode extremum;
};

U32 half_extremum(HalfExtremumMode mode, U32 a, U32 b) {
  const HalfMode half{.format = mode.format, .flushes = mode.extremum.flushes};
  return narrow(mode.format, extremum(mode.extremum, half.value(a), half.value(b)));
}

template <auto Function, class Mode, class... Operands>
U32 each_half(Mode mode, Operands... operands) {
  return Function(mode, operands...) | (mode.pair ? Function(mode, operands >> 16 ...) << 16 : 0);
}

template <auto Function, class... Operands>
Step bind_hot(Binder& binder, HalfMode mode) {
  return vectorised_for<each_half<Function, HalfMode, Operands...>, HalfMode{kF16}, HalfMode{kF16, true},
                        HalfMode{kBf16}, HalfMode{kBf16, true}>(binder, mode);
}

}  // namespace

Step bind_half(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.has(Modifier::Oob)) binder.refuse("`.oob` goes with tensor maps, which warpsim does not have");
  const HalfMode mode{format_of(instruction.type()), ir::is_packed(instruction.type()), instruction.has(Modifier::Ftz),
                      instruction.has(Modifier::Sat), instruction.has(Modifier::Relu)};
  using enum Opcode;
  switch (instruction.opcode) {
      // clang-format off
    case Add: return bind_hot<add, U32, U32>(binder, mode);
    case Sub: return bind_hot<subtract, U32, U32>(binder, mode);
    case Mul: return bind_hot<multiply, U32, U32>(binder, mode);
    case Fma: return bind_hot<multiply_add, U32, U32, U32>(binder, mode);
    case Abs: return lane_by_lane(binder, each_half<absolute, HalfMode, U32>, mode);
    case Neg: return lane_by_lane(binder, each_half<negate, HalfMode, U32>, mode);
      // clang-format on
    case Min:
    case Max:
      return lane_by_lane(binder, each_half<half_extremum, HalfExtremumMode, U32, U32>,
                          HalfExtremumMode{mode.format, mode.pair, ExtremumMode::of(instruction)});
    default:
      binder.refuse();
  }
}

}  // namespace warpsim::exec::isa
