// Exactly rounded arithmetic in single and double precision. The host's is IEEE 754 too; the card differs in its
// NaNs and in `.ftz`.

#include <xmmintrin.h>

#include <cmath>

#include "exec/isa/float_format.hpp"

namespace warpsim::exec::isa {
namespace {

// clang-format off
template <class F> F add(F a, F b) { return with_card_nan(a + b, a, b); }
template <class F> F subtract(F a, F b) { return with_card_nan(a - b, a, b); }
template <class F> F multiply(F a, F b) { return with_card_nan(a * b, a, b); }
template <class F> F multiply_add(F a, F b, F c) { return with_card_nan(std::fma(a, b, c), a, c, b); }
template <class F> F divide(F a, F b) { return with_card_nan(a / b, b, a); }
template <class F> F reciprocal(F a) { return divide<F>(1, a); }
template <class F> F square_root(F a) { return with_card_nan(std::sqrt(a), a); }
template <class F> F absolute(F a) { return with_card_nan(std::abs(a), a); }
template <class F> F negate(F a) { return with_card_nan(-a, a); }
template <class F> F copy_sign(F sign, F magnitude) { return std::copysign(magnitude, sign); }
// clang-format on

float flushed(float result, float doubled) {
  return std::bit_cast<float>(flush_result(kF32, std::bit_cast<U32>(result), std::bit_cast<U32>(doubled)));
}

// A sum that is subnormal is exact, so it cannot round up to a normal number.
float add_ftz(float a, float b) { return flush(add(flush(a), flush(b))); }
float subtract_ftz(float a, float b) { return flush(subtract(flush(a), flush(b))); }
float multiply_ftz(float a, float b) { return flushed(multiply(flush(a), flush(b)), 2 * flush(a) * flush(b)); }
float divide_ftz(float a, float b) { return flushed(divide(flush(a), flush(b)), 2 * flush(a) / flush(b)); }
float reciprocal_ftz(float a) { return flush(reciprocal(flush(a))); }
float square_root_ftz(float a) { return square_root(flush(a)); }
float absolute_ftz(float a) { return absolute(flush(a)); }
float negate_ftz(float a) { return negate(flush(a)); }

float multiply_add_ftz(float a, float b, float c) {
  a = flush(a), b = flush(b), c = flush(c);
  return flushed(multiply_add(a, b, c), std::fma(2 * a, b, 2 * c));
}

float single_extremum(ExtremumMode mode, float a, float b) {
  return with_card_nan(mode.flushes ? extremum(mode, flush(a), flush(b)) : extremum(mode, a, b));
}

double double_extremum(ExtremumMode mode, double a, double b) {
  const double result = extremum(mode, a, b);
  return with_card_nan(result, result);
}

template <class Float>
bool is_of_class(Modifier wanted, Float a) {
  switch (wanted) {
      // clang-format off
    case Modifier::Finite: return std::isfinite(a);
    case Modifier::Infinite: return std::isinf(a);
    case Modifier::Number: return !std::isnan(a);
    case Modifier::NotANumber: return std::isnan(a);
    case Modifier::Normal: return std::isnormal(a) || a == 0;
    default: return std::fpclassify(a) == FP_SUBNORMAL;
      // clang-format on
  }
}

// A form with a rounding mode or `.sat` wraps the step of the plain form, which is its data.

void run_rounded(const Step& step, WarpState& warp, LaneMask lanes) {
  const auto& plain = step.kept<Step>();
  const unsigned saved = _mm_getcsr();
  _mm_setcsr(saved | step.mode<unsigned>());
  plain.run(plain, warp, lanes);
  _mm_setcsr(saved);
}

void run_saturated(const Step& step, WarpState& warp, LaneMask lanes) {
  const auto& plain = step.kept<Step>();
  plain.run(plain, warp, lanes);
  U32* result = warp.row<U32>(step.slots[0]);
  for (const unsigned lane : EachLane(lanes)) result[lane] = to_lane(saturate(from_lane<float>(result[lane])));
}

template <auto Single, auto SingleFtz, auto Double>
Step by_precision(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.type() == Type::F64) return vectorised<Double>(binder);
  return instruction.has(Modifier::Ftz) ? vectorised<SingleFtz>(binder) : vectorised<Single>(binder);
}

Step bind_to_nearest(Binder& binder) {
  using enum Opcode;
  switch (binder.instruction().opcode) {
      // clang-format off
    case Add: return by_precision<add<float>, add_ftz, add<double>>(binder);
    case Sub: return by_precision<subtract<float>, subtract_ftz, subtract<double>>(binder);
    case Mul: return by_precision<multiply<float>, multiply_ftz, multiply<double>>(binder);
    case Fma: return by_precision<multiply_add<float>, multiply_add_ftz, multiply_add<double>>(binder);
    case Div: return by_precision<divide<float>, divide_ftz, divide<double>>(binder);
    case Rcp: return by_precision<reciprocal<float>, reciprocal_ftz, reciprocal<double>>(binder);
    case Sqrt: return by_precision<square_root<float>, square_root_ftz, square_root<double>>(binder);
    case Abs: return by_precision<absolute<float>, absolute_ftz, absolute<double>>(binder);
    case Neg: return by_precision<negate<float>, negate_ftz, negate<double>>(binder);
    case Copysign: return vectorised_by_row<copy_sign<float>, copy_sign<double>>(binder);
    default: binder.refuse();
      // clang-format on
  }
}

Step bind_extremum(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.sources.size() > 2) binder.refuse("a third operand is newer than Hopper");
  constexpr ExtremumMode kMin{};
  constexpr ExtremumMode kMax{.maximum = true};
  constexpr ExtremumMode kMinFtz{.flushes = true};
  constexpr ExtremumMode kMaxFtz{.maximum = true, .flushes = true};
  const auto mode = ExtremumMode::of(instruction);
  if (instruction.type() == Type::F64) return vectorised_for<double_extremum, kMin, kMax>(binder, mode);
  return vectorised_for<single_extremum, kMin, kMax, kMinFtz, kMaxFtz>(binder, mode);
}

Step bind_class_test(Binder& binder) {
  using enum Modifier;
  for (const Modifier wanted : {Finite, Infinite, Number, NotANumber, Normal, Subnormal}) {
    if (!binder.instruction().has(wanted)) continue;
    return for_type<float, double>(binder, binder.instruction().type(),
                                   [&]<class F>(F) { return lane_by_lane(binder, is_of_class<F>, wanted); });
  }
  binder.refuse();
}

}  // namespace

Step with_rounding(Binder& binder, const Step& to_nearest) {
  const Rounding rounding = binder.instruction().rounding;
  if (rounds_to_nearest(rounding)) return to_nearest;
  Step step{.run = run_rounded, .slots = to_nearest.slots, .data = binder.keep(to_nearest)};
  step.set_mode<unsigned>(rounding == Rounding::Rz   ? _MM_ROUND_TOWARD_ZERO
                          : rounding == Rounding::Rm ? _MM_ROUND_DOWN
                                                     : _MM_ROUND_UP);
  return step;
}

Step bind_float(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (ir::is_packed(instruction.type())) binder.refuse("pairs of floats are newer than Hopper");
  if (instruction.opcode == Opcode::Min || instruction.opcode == Opcode::Max) return bind_extremum(binder);
  if (instruction.opcode == Opcode::Testp) return bind_class_test(binder);

  const Step step = with_rounding(binder, bind_to_nearest(binder));
  return instruction.has(Modifier::Sat) ? Step{.run = run_saturated, .slots = step.slots, .data = binder.keep(step)}
                                        : step;
}

}  // namespace warpsim::exec::isa
