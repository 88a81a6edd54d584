#pragma once

// Binary floating-point formats of up to 32 bits, and the rounding into them. Nothing here branches on a value, so
// with a constant format it all becomes vector code.

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {

using ir::Rounding;

struct FloatFormat {
  U8 exponent_bits;
  U8 fraction_bits;

  constexpr unsigned width() const { return 1U + exponent_bits + fraction_bits; }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr U32 sign() const { return 1U << (width() - 1); }
  constexpr U32 nan() const { return sign() - 1; }  ///< The one that the card makes.
  constexpr U32 one() const { return U32(bias()) << fraction_bits; }
  constexpr U32 smallest_normal() const { return 1U << fraction_bits; }

  /// The first magnitude that is not finite. E4M3 has no infinity: there it is the NaN.
  constexpr U32 infinity() const { return exponent_bits == 4 ? nan() : sign() - smallest_normal(); }

  constexpr bool operator==(const FloatFormat&) const = default;
};

inline constexpr FloatFormat kE4m3{4, 3};
inline constexpr FloatFormat kE5m2{5, 2};
inline constexpr FloatFormat kF16{5, 10};
inline constexpr FloatFormat kBf16{8, 7};
inline constexpr FloatFormat kTf32{8, 10};  ///< A register holds it in its top 19 bits.
inline constexpr FloatFormat kF32{8, 23};

/// Of each element, if the type is packed. Not for F64.
constexpr FloatFormat format_of(Type type) {
  switch (ir::element_of(type)) {
      // clang-format off
    case Type::E4M3: return kE4m3;
    case Type::E5M2: return kE5m2;
    case Type::F16: return kF16;
    case Type::BF16: return kBf16;
    case Type::TF32: return kTf32;
    default: return kF32;
      // clang-format on
  }
}

/// The exact value of the format's bits, whatever stands above them. A NaN keeps its sign and payload.
constexpr float widen(FloatFormat format, U32 bits) {
  const U32 magnitude = bits & format.nan();
  const U32 aligned = magnitude << (kF32.fraction_bits - format.fraction_bits);
  const auto rebias = std::bit_cast<float>(U32(2 * kF32.bias() - format.bias()) << kF32.fraction_bits);
  const auto finite = std::bit_cast<U32>(std::bit_cast<float>(aligned) * rebias);
  const U32 sign = (bits & format.sign()) << (32 - format.width());
  return std::bit_cast<float>(sign | (magnitude >= format.infinity() ? aligned | kF32.infinity() : finite));
}

constexpr bool rounds_away(Rounding rounding, bool negative) {
  return negative ? rounding == Rounding::Rm : rounding == Rounding::Rp;
}

constexpr bool rounds_to_nearest(Rounding rounding) {
  return rounding == Rounding::None || rounding == Rounding::Rn || rounding == Rounding::Rna;
}

/// A magnitude without its lowest `count` bits, of which there is at least one.
template <class Bits>
constexpr Bits round_off(Bits magnitude, Bits count, Rounding rounding, bool negative) {
  const Bits dropped = (Bits{1} << count) - 1;
  if (!rounds_to_nearest(rounding)) return (magnitude + (rounds_away(rounding, negative) ? dropped : 0)) >> count;
  const Bits tie_goes_up = rounding == Rounding::Rna ? 1 : magnitude >> count & 1;
  return (magnitude + (dropped >> 1) + tie_goes_up) >> count;
}

/// Rounds a float or a double to a format with fewer digits. If `finite`, the largest number stands for infinity.
template <class Wide>
constexpr U32 narrow(FloatFormat format, Wide value, Rounding rounding = Rounding::Rn, bool finite = false) {
  using Bits = std::make_signed_t<BitsOf<Wide>>;
  constexpr Bits kFractionBits = std::numeric_limits<Wide>::digits - 1;
  constexpr Bits kBias = std::numeric_limits<Wide>::max_exponent - 1;
  constexpr auto kInfinity = std::bit_cast<Bits>(std::numeric_limits<Wide>::infinity());

  const bool negative = std::bit_cast<Bits>(value) < 0;
  const Bits magnitude = std::bit_cast<Bits>(value) & std::numeric_limits<Bits>::max();
  const Bits wide_exponent = std::max<Bits>(magnitude >> kFractionBits, 1);
  const Bits significand = magnitude - ((wide_exponent - 1) << kFractionBits);
  const Bits exponent = wide_exponent - kBias + format.bias();
  const Bits subnormal_places = std::clamp<Bits>(1 - exponent, 0, format.fraction_bits + 2);

  // The significand's leading one, or a carry out of it, counts towards the exponent.
  const Bits rounded =
      (std::max<Bits>(exponent - 1, 0) << format.fraction_bits) +
      round_off<Bits>(significand, kFractionBits - format.fraction_bits + subnormal_places, rounding, negative);
  const bool overflows = rounds_to_nearest(rounding) || rounds_away(rounding, negative) || magnitude == kInfinity;
  const Bits limit = format.infinity() - (overflows && !finite ? 0 : 1);
  const Bits number = std::min(rounded, limit) | (negative ? Bits(format.sign()) : 0);
  return U32(magnitude > kInfinity ? Bits(format.nan()) : number);
}

/// `.ftz` on an operand: a subnormal becomes the zero of its sign.
constexpr U32 flush(FloatFormat format, U32 bits) {
  return (bits & format.nan()) < format.smallest_normal() ? bits & format.sign() : bits;
}

constexpr float flush(float value) { return std::bit_cast<float>(flush(kF32, std::bit_cast<U32>(value))); }

/// `.ftz` on a result: it goes if it would be below the smallest normal even with all its digits, which it has when
/// the exact value is doubled before rounding.
constexpr U32 flush_result(FloatFormat format, U32 result, U32 doubled) {
  const bool rounded_up = (doubled & format.nan()) < 2 * format.smallest_normal();
  return (result & format.nan()) < format.smallest_normal() + (rounded_up ? 1 : 0) ? result & format.sign() : result;
}

/// `.sat`. NaN and -0 become +0.
template <class Float>
constexpr Float saturate(Float value) {
  return value > 0 ? (value < 1 ? value : Float{1}) : Float{0};
}

/// `.relu`. NaN stays.
template <class Float>
constexpr Float rectify(Float value) {
  return value <= 0 ? Float{0} : value;
}

inline constexpr U64 kQuietBit = U64{1} << 51;
inline constexpr U64 kNewDoubleNan = 0xfff8'0000'0000'0000;

/// The card's NaN in place of the host's. Single precision has only one.
template <class... Operands>
inline float with_card_nan(float result, Operands... /*operands*/) {
  return std::bit_cast<float>(std::isnan(result) ? kF32.nan() : std::bit_cast<U32>(result));
}

/// Double precision passes on a NaN operand, quieted: of several, the last named here.
template <class... Operands>
inline double with_card_nan(double result, Operands... operands) {
  U64 bits = std::isnan(result) ? kNewDoubleNan : std::bit_cast<U64>(result);
  ((bits = std::isnan(operands) ? std::bit_cast<U64>(operands) | kQuietBit : bits), ...);
  return std::bit_cast<double>(bits);
}

/// Runs a step of the host's arithmetic in the instruction's rounding mode.
Step with_rounding(Binder& binder, const Step& to_nearest);

struct ExtremumMode {
  bool maximum = false;
  bool keeps_nan = false;  ///< `.NaN`
  bool xorsign = false;    ///< `.xorsign.abs`
  bool flushes = false;

  static ExtremumMode of(const ir::Instruction& instruction) {
    return {instruction.opcode == Opcode::Max, instruction.has(Modifier::NaN), instruction.has(Modifier::Xorsign),
            instruction.has(Modifier::Ftz)};
  }

  constexpr bool operator==(const ExtremumMode&) const = default;
};

/// `min` and `max` of operands that are flushed already. -0 is below +0. Which NaN it gives is left open.
template <class Float>
inline Float extremum(ExtremumMode mode, Float a, Float b) {
  using Bits = BitsOf<Float>;
  const auto sign = std::bit_cast<Float>(Bits(std::bit_cast<Bits>(a) ^ std::bit_cast<Bits>(b)));
  if (mode.xorsign) a = std::abs(a), b = std::abs(b);
  const auto a_bits = std::bit_cast<Bits>(a);
  const auto b_bits = std::bit_cast<Bits>(b);
  const auto of_equals = std::bit_cast<Float>(Bits(mode.maximum ? a_bits & b_bits : a_bits | b_bits));
  const Float unless_nan = (mode.maximum ? b > a : b < a) ? b : a;
  const Float chosen = a == b ? of_equals : std::isnan(mode.keeps_nan ? b : a) ? b : unless_nan;
  return mode.xorsign ? std::copysign(chosen, sign) : chosen;
}

}  // namespace warpsim::exec::isa
