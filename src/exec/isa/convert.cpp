// `cvt`. Any conversion goes through the exact value, as an integer or a double; the few that programs are full of
// also have a vector routine.

#include <cmath>

#include "exec/isa/float_format.hpp"

namespace warpsim::exec::isa {
namespace {

struct Conversion {
  Type to;
  Type from;
  Rounding rounding = Rounding::None;
  bool flushes = false;
  bool saturates = false;
  bool stays_finite = false;
  bool rectifies = false;

  constexpr bool operator==(const Conversion&) const = default;
};

template <class Float>
Float round_to_whole(Rounding rounding, Float value) {
  switch (rounding) {
      // clang-format off
    case Rounding::Rni: return std::nearbyint(value);
    case Rounding::Rzi: return std::trunc(value);
    case Rounding::Rmi: return std::floor(value);
    case Rounding::Rpi: return std::ceil(value);
    default: return value;
      // clang-format on
  }
}

double source_value(Conversion conversion, U64 bits) {
  if (conversion.from == Type::F64) return std::bit_cast<double>(bits);
  const float value = widen(format_of(conversion.from), U32(bits));
  // The card's conversion to f16 does not flush, which shows when it rounds up or down.
  const bool flushes = conversion.flushes && (conversion.from != Type::F32 || conversion.to != Type::F16);
  return flushes ? with_card_nan(flush(value)) : value;
}

/// An integer as a double, rounded to as many digits as the conversion's result has.
double integer_value(Conversion conversion, S128 value) {
  const int digits = conversion.to == Type::F64 ? 53 : format_of(conversion.to).fraction_bits + 1;
  const auto magnitude = U64(value < 0 ? -value : value);
  const int excess = int(std::bit_width(magnitude)) - digits;
  if (excess <= 0) return double(S64(value));
  const double rounded =
      std::ldexp(double(U64(round_off<U128>(magnitude, excess, conversion.rounding, value < 0))), excess);
  return value < 0 ? -rounded : rounded;
}

U64 float_result(Conversion conversion, double value) {
  if (conversion.saturates) value = saturate(value);
  if (conversion.rectifies) value = rectify(value);
  if (conversion.to == Type::F64) return std::bit_cast<U64>(with_card_nan(value, value));

  const FloatFormat format = format_of(conversion.to);
  if (conversion.from == Type::F64 && std::isnan(value)) {
    const U64 bits = std::bit_cast<U64>(value) | kQuietBit;
    return (std::signbit(value) ? format.sign() : 0) | (bits >> (52 - format.fraction_bits) & format.nan());
  }
  const bool directed = conversion.rounding < Rounding::Rni;
  const auto round = [&](double exact) {
    return narrow(format, exact, directed ? conversion.rounding : Rounding::Rn, conversion.stays_finite);
  };
  if (conversion.to == Type::TF32) return round(value) << (32 - format.width());
  const bool flushes = conversion.flushes && conversion.to == Type::F32;
  return flushes ? flush_result(format, round(value), round(2 * value)) : round(value);
}

U64 integer_result(Conversion conversion, double whole) {
  const auto type = IntegerType::of(conversion.to);
  if (std::isnan(whole)) {
    return conversion.from == Type::F64 || type.width == 64 ? U64(type.value(U64{1} << (type.width - 1))) : 0;
  }
  if (whole >= double(type.highest())) return U64(type.highest());
  return whole <= double(type.lowest()) ? U64(type.lowest()) : whole < 0 ? U64(S64(whole)) : U64(whole);
}

/// An integer result is extended by its own sign, as a wider register wants it.
U64 convert(Conversion conversion, U64 a) {
  if (ir::is_float(conversion.from)) {
    const double value = round_to_whole(conversion.rounding, source_value(conversion, a));
    return ir::is_float(conversion.to) ? float_result(conversion, value) : integer_result(conversion, value);
  }
  const S128 value = IntegerType::of(conversion.from).value(a);
  if (ir::is_float(conversion.to)) return float_result(conversion, integer_value(conversion, value));
  const auto type = IntegerType::of(conversion.to);
  return U64(conversion.saturates ? type.saturate(value) : type.value(U64(value)));
}

U32 convert_two(Conversion conversion, U32 high, U32 low) {
  return U32(convert(conversion, high) << format_of(conversion.to).width() | convert(conversion, low));
}

U32 convert_pair(Conversion conversion, U32 pair) {
  return convert_two(conversion, pair >> format_of(conversion.from).width(), pair);
}

/// The card does this one with integers, and takes no care of NaNs.
U32 round_to_tf32_away(bool stays_finite, U32 a) {
  constexpr U32 kLastPlace = 1U << (32 - kTf32.width());
  const auto is_finite = [](U32 bits) { return (bits & kF32.nan()) < kF32.infinity(); };
  const U32 rounded = (is_finite(a) ? a + kLastPlace / 2 : a) & -kLastPlace;
  return stays_finite && !is_finite(rounded) ? rounded - kLastPlace : rounded;
}

U32 pack_saturated(IntegerType type, S32 a, S32 b) {
  return U32((type.saturate(a) & low_bits(type.width)) << type.width | (type.saturate(b) & low_bits(type.width)));
}

U32 pack_saturated_below(IntegerType type, S32 a, S32 b, U32 c) {
  return c << 2 * type.width | pack_saturated(type, a, b);
}

// The vector routines.

template <class To, class From>
To cast(From a) {
  return To(a);
}

template <class Float, Rounding Direction>
Float whole(Float a) {
  return with_card_nan(round_to_whole(Direction, a), a);
}

template <class Integer, class Float, Rounding Direction>
Integer to_word(Float a) {
  using Limits = std::numeric_limits<Integer>;
  constexpr auto kLowest = Float(Limits::min());
  constexpr auto kBeyond = Float(S64{Limits::max()} + 1);
  constexpr auto kOfNan = Integer(sizeof(Float) == 8 ? 1U << 31 : 0);
  const Float rounded = round_to_whole(Direction, a);
  const auto within = Integer(rounded > kLowest && rounded < kBeyond ? rounded : kLowest);
  return std::isnan(a) ? kOfNan : rounded >= kBeyond ? Limits::max() : within;
}

// clang-format off
template <FloatFormat Format> U32 to_half(float a) { return narrow(Format, a); }
template <FloatFormat Format> U32 to_halves(float high, float low) { return narrow(Format, high) << 16 | narrow(Format, low); }
// clang-format on
float from_f16(U32 a) { return with_card_nan(widen(kF16, a)); }
U32 from_bf16(U32 a) { return a << 16; }

struct Common {
  Conversion conversion;
  Step (*bind)(Binder&);
};

using enum Rounding;

constexpr Common kCommon[] = {
    {{Type::S64, Type::S32}, vectorised<cast<S64, S32>>},
    {{Type::U64, Type::U32}, vectorised<cast<U64, U32>>},
    {{Type::U64, Type::U16}, vectorised<cast<U64, U16>>},
    {{Type::U32, Type::U64}, vectorised<cast<U32, U64>>},
    {{Type::U32, Type::U16}, vectorised<cast<U32, U16>>},
    {{Type::U32, Type::U8}, vectorised<cast<U32, U8>>},
    {{Type::S32, Type::S16}, vectorised<cast<S32, S16>>},
    {{Type::S32, Type::S8}, vectorised<cast<S32, S8>>},
    {{Type::U16, Type::U32}, vectorised<cast<U32, U16>>},
    {{Type::S16, Type::S8}, vectorised<cast<S32, S8>>},
    {{Type::F32, Type::S32, Rn}, vectorised<cast<float, S32>>},
    {{Type::F32, Type::U32, Rn}, vectorised<cast<float, U32>>},
    {{Type::F32, Type::U16, Rn}, vectorised<cast<float, U16>>},
    {{Type::F64, Type::S32, Rn}, vectorised<cast<double, S32>>},
    {{Type::F64, Type::U32, Rn}, vectorised<cast<double, U32>>},
    {{Type::F64, Type::S64, Rn}, vectorised<cast<double, S64>>},
    {{Type::F64, Type::U64, Rn}, vectorised<cast<double, U64>>},
    {{Type::F32, Type::F32}, vectorised<cast<U32, U32>>},
    {{Type::F64, Type::F64}, vectorised<cast<U64, U64>>},
    {{Type::F64, Type::F32}, vectorised<cast<double, float>>},
    {{Type::F32, Type::F64, Rn}, vectorised<cast<float, double>>},
    {{Type::S32, Type::F32, Rzi}, vectorised<to_word<S32, float, Rzi>>},
    {{Type::S32, Type::F32, Rzi, true}, vectorised<to_word<S32, float, Rzi>>},
    {{Type::S32, Type::F32, Rni}, vectorised<to_word<S32, float, Rni>>},
    {{Type::U32, Type::F32, Rzi}, vectorised<to_word<U32, float, Rzi>>},
    {{Type::S32, Type::F64, Rzi}, vectorised<to_word<S32, double, Rzi>>},
    {{Type::S32, Type::F64, Rni}, vectorised<to_word<S32, double, Rni>>},
    {{Type::F32, Type::F32, Rni}, vectorised<whole<float, Rni>>},
    {{Type::F32, Type::F32, Rzi}, vectorised<whole<float, Rzi>>},
    {{Type::F32, Type::F32, Rmi}, vectorised<whole<float, Rmi>>},
    {{Type::F64, Type::F64, Rzi}, vectorised<whole<double, Rzi>>},
    {{Type::F64, Type::F64, Rmi}, vectorised<whole<double, Rmi>>},
    {{.to = Type::F32, .from = Type::F32, .saturates = true}, vectorised<saturate<float>>},
    {{Type::F16, Type::F32, Rn}, vectorised<to_half<kF16>>},
    {{Type::BF16, Type::F32, Rn}, vectorised<to_half<kBf16>>},
    {{Type::F16X2, Type::F32, Rn}, vectorised<to_halves<kF16>>},
    {{Type::BF16X2, Type::F32, Rn}, vectorised<to_halves<kBf16>>},
    {{Type::F32, Type::F16}, vectorised<from_f16>},
    {{Type::F32, Type::BF16}, vectorised<from_bf16>},
};

}  // namespace

Step bind_conversion(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.opcode == Opcode::CvtPack) {
    const auto type = IntegerType::of(instruction.type());
    return instruction.sources.size() == 2 ? lane_by_lane(binder, pack_saturated, type)
                                           : lane_by_lane(binder, pack_saturated_below, type);
  }
  const Conversion conversion{instruction.types[0],           instruction.types[1],
                              instruction.rounding,           instruction.has(Modifier::Ftz),
                              instruction.has(Modifier::Sat), instruction.has(Modifier::Satfinite),
                              instruction.has(Modifier::Relu)};
  for (const Common& common : kCommon) {
    if (common.conversion == conversion) return common.bind(binder);
  }
  if (conversion.rounding == Rna) return lane_by_lane(binder, round_to_tf32_away, conversion.stays_finite);
  if (ir::is_packed(conversion.from)) return lane_by_lane(binder, convert_pair, conversion);
  if (ir::is_packed(conversion.to)) return lane_by_lane(binder, convert_two, conversion);
  return lane_by_lane(binder, convert, conversion);
}

}  // namespace warpsim::exec::isa
