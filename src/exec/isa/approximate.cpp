// The `.approx` instructions. The card interpolates in tables that are not published, so these aim at the true value:
// that keeps them within PTX's error bounds of whatever the card gives. They use no library call, so they become
// vector code, and give the same bits on every host.

#include <array>
#include <numbers>

#include "exec/isa/float_format.hpp"

namespace warpsim::exec::isa {
namespace {

template <class Float, std::size_t Count>
Float polynomial(const std::array<Float, Count>& coefficients, Float x) {
  Float sum = coefficients[Count - 1];
#pragma GCC unroll 16
  for (std::size_t done = 1; done < Count; ++done) sum = std::fma(sum, x, coefficients[Count - 1 - done]);
  return sum;
}

/// The coefficients `first`, `first * ratio(1)`, `first * ratio(1) * ratio(2)` and so on.
template <class Float, std::size_t Count>
consteval std::array<Float, Count> series(double first, auto ratio) {
  std::array<Float, Count> coefficients{};
  for (std::size_t index = 0; index < Count; ++index) {
    coefficients[index] = Float(first);
    first *= ratio(double(index + 1));
  }
  return coefficients;
}

constexpr double kTurn = 2 * std::numbers::pi;
constexpr auto kExp2Series = series<float, 8>(1, [](double n) { return std::numbers::ln2 / n; });
constexpr auto kSineSeries = series<double, 7>(kTurn, [](double n) { return -kTurn * kTurn / (2 * n * (2 * n + 1)); });
constexpr auto kAtanhSeries =
    series<float, 5>(2 * std::numbers::log2e, [](double n) { return (2 * n - 1) / (2 * n + 1); });

constexpr float kInfinity = std::numeric_limits<float>::infinity();

float power_of_two(S32 exponent) { return std::bit_cast<float>((exponent + kF32.bias()) << kF32.fraction_bits); }

float exp2(float a) {
  const float bounded = a > -160 ? (a < 160 ? a : 160) : -160;
  const float whole = std::nearbyint(bounded);
  const auto exponent = S32(whole);
  const float result =
      polynomial(kExp2Series, bounded - whole) * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
  return std::isnan(a) ? a : result;
}

float log2(float a) {
  constexpr auto kRootOfHalf = std::bit_cast<S32>(std::numbers::sqrt2_v<float> / 2);
  const bool subnormal = a < std::numeric_limits<float>::min();
  const auto bits = std::bit_cast<S32>(std::abs(subnormal ? a * 0x1p24F : a));
  const S32 exponent = (bits - kRootOfHalf) >> kF32.fraction_bits;
  const auto near_one = std::bit_cast<float>(U32(bits) - (U32(exponent) << kF32.fraction_bits));
  const float ratio = (near_one - 1) / (near_one + 1);
  const float result = std::fma(ratio, polynomial(kAtanhSeries, ratio * ratio), float(exponent - (subnormal ? 24 : 0)));
  const float unless_positive = a == 0 ? -kInfinity : std::numeric_limits<float>::quiet_NaN();
  return a > 0 ? (a < kInfinity ? result : a) : unless_positive;
}

float sine_of_turns(double turns) {
  const double centred = turns - std::nearbyint(turns);
  const double folded = std::abs(centred) > 0.25 ? std::copysign(0.5, centred) - centred : centred;
  return float(folded * polynomial(kSineSeries, folded * folded));
}

float sine(float a) { return std::copysign(1.0F, a) * sine_of_turns(std::abs(flush(a)) * (1 / kTurn)); }
float cosine(float a) { return sine_of_turns(a * (1 / kTurn) + 0.25); }

float hyperbolic_tangent(float a) {
  const float decay = exp2(-2 * std::numbers::log2e_v<float> * std::abs(a));
  const float near_zero = a * (1 - a * a * (1.0F / 3));
  return std::abs(a) < 0x1p-5F ? near_zero : std::copysign((1 - decay) / (1 + decay), a);
}

float reciprocal(float a) { return 1 / a; }
float square_root(float a) { return std::sqrt(a); }
float reciprocal_root(float a) { return 1 / std::sqrt(a); }
float full_quotient(float a, float b) { return a / b; }

/// The card multiplies by the reciprocal, which it flushes.
float quotient(float a, float b) { return std::abs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b; }

template <auto Function, class... Operands>
float single(bool flushes, Operands... operands) {
  return with_card_nan(flushes ? flush(Function(flush(operands)...)) : Function(operands...));
}

struct HalfMode {
  FloatFormat format;
  bool flushes;
};

/// Works on both halves: what stands above a single one does not matter.
template <auto Function>
U32 halves(HalfMode mode, U32 a) {
  const auto flushed = [&](U32 bits) { return mode.flushes ? flush(mode.format, bits) : bits; };
  const auto half = [&](U32 bits) { return flushed(narrow(mode.format, Function(widen(mode.format, flushed(bits))))); };
  return half(a) | half(a >> 16) << 16;
}

/// What `.ftz.f64` forms see of an operand and give of a result: the upper word, flushed.
double upper_word(double value) {
  constexpr U64 kUpperWord = ~low_bits(32);
  const auto upper = std::bit_cast<double>(std::bit_cast<U64>(value) & kUpperWord);
  if (std::isnan(upper)) return std::bit_cast<double>(low_bits(63) & kUpperWord);
  return std::abs(upper) < std::numeric_limits<double>::min() ? std::copysign(0.0, upper) : upper;
}

double coarse_reciprocal(double a) { return upper_word(1 / upper_word(a)); }
double coarse_reciprocal_root(double a) { return upper_word(1 / std::sqrt(upper_word(a))); }

/// One Newton step takes away the error of the two roundings.
double double_reciprocal_root(double a) {
  const double estimate = 1 / std::sqrt(a);
  const double root = a * estimate;
  const double residual = std::fma(-root, estimate, 1) - std::fma(a, estimate, -root) * estimate;
  return with_card_nan(std::isnan(residual) ? estimate : std::fma(estimate / 2, residual, estimate), a);
}

template <auto Function, class... Operands>
Step bind_single(Binder& binder) {
  return vectorised_for<single<Function, Operands...>, false, true>(binder, binder.instruction().has(Modifier::Ftz));
}

template <auto Function>
Step bind_single_or_half(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.type() == Type::F32) return bind_single<Function, float>(binder);
  return lane_by_lane(binder, halves<Function>,
                      HalfMode{format_of(instruction.type()), instruction.has(Modifier::Ftz)});
}

Step bind_double(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.opcode == Opcode::Rcp) return vectorised<coarse_reciprocal>(binder);
  if (instruction.opcode != Opcode::Rsqrt) binder.refuse();
  return instruction.has(Modifier::Ftz) ? vectorised<coarse_reciprocal_root>(binder)
                                        : vectorised<double_reciprocal_root>(binder);
}

}  // namespace

Step bind_approximation(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.type() == Type::F64) return bind_double(binder);
  using enum Opcode;
  switch (instruction.opcode) {
      // clang-format off
    case Ex2: return bind_single_or_half<exp2>(binder);
    case Tanh: return bind_single_or_half<hyperbolic_tangent>(binder);
    case Lg2: return bind_single<log2, float>(binder);
    case Sin: return bind_single<sine, float>(binder);
    case Cos: return bind_single<cosine, float>(binder);
    case Rcp: return bind_single<reciprocal, float>(binder);
    case Sqrt: return bind_single<square_root, float>(binder);
    case Rsqrt: return bind_single<reciprocal_root, float>(binder);
      // clang-format on
    case Div:
      return instruction.has(Modifier::Full) ? bind_single<full_quotient, float, float>(binder)
                                             : bind_single<quotient, float, float>(binder);
    default:
      binder.refuse();
  }
}

}  // namespace warpsim::exec::isa
