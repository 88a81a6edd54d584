// Integer arithmetic. Whatever wraps is done unsigned.

#include <algorithm>

#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {
namespace {

template <class T>
using Twice = std::conditional_t<sizeof(T) == 2, std::conditional_t<std::is_signed_v<T>, S32, U32>,
                                 std::conditional_t<std::is_signed_v<T>, S64, U64>>;

// clang-format off
template <class T> T add(T a, T b) { return a + b; }
template <class T> T subtract(T a, T b) { return a - b; }
template <class T> T negate(T a) { return 0 - a; }
template <class T> T multiply(T a, T b) { return a * b; }
template <class T> T multiply_add(T a, T b, T c) { return a * b + c; }
template <class T> T absolute(T a) { return a < 0 ? T(negate(LaneOf<T>(a))) : a; }
template <class T> T minimum(T a, T b) { return a < b ? a : b; }
template <class T> T maximum(T a, T b) { return a > b ? a : b; }
template <class T> Twice<T> multiply_wide(T a, T b) { return Twice<T>{a} * b; }
template <class T> T multiply_high(T a, T b) { return T(multiply_wide(a, b) >> kWidth<T>); }
// clang-format on

template <class T>
BitsOf<Twice<T>> multiply_add_wide(T a, T b, BitsOf<Twice<T>> c) {
  return c + BitsOf<Twice<T>>(multiply_wide(a, b));
}

/// Hosts have no vector division of integers, but that of doubles is exact enough for 32 bits.
template <class T>
T divide_word(T a, T b) {
  const bool negates = std::is_signed_v<T> && b == T(-1);
  const auto quotient = T(double(a) / double(b == 0 || negates ? T{1} : b));
  return b == 0 ? T(-1) : negates ? T(negate(U32(a))) : quotient;
}

template <class T>
U32 remainder_word(T a, T b) {
  return b == 0 ? ~0U : U32(a) - U32(divide_word(a, b)) * U32(b);
}

struct Mode {
  IntegerType type;
  bool pair = false;  ///< Two 16-bit elements.
  bool high = false;
  bool saturates = false;
  bool rectifies = false;

  S128 value(U64 bits) const { return type.value(bits); }

  U64 result(S128 exact) const {
    if (rectifies) exact = std::max<S128>(exact, 0);
    return U64(saturates ? type.saturate(exact) : exact);
  }
};

template <auto Function>
U64 each_element(Mode mode, U64 a, U64 b) {
  const auto element = [&](unsigned shift) {
    return mode.result(Function(mode.value(a >> shift), mode.value(b >> shift)));
  };
  return mode.pair ? (element(0) & 0xffff) | element(16) << 16 : element(0);
}

U64 divide(Mode mode, U64 a, U64 b) { return mode.value(b) == 0 ? ~U64{0} : U64(mode.value(a) / mode.value(b)); }
U64 remainder(Mode mode, U64 a, U64 b) { return mode.value(b) == 0 ? ~U64{0} : U64(mode.value(a) % mode.value(b)); }

U64 high_product(Mode mode, U64 a, U64 b) { return U64(U128(mode.value(a)) * U128(mode.value(b)) >> mode.type.width); }

U64 high_product_plus(Mode mode, U64 a, U64 b, U64 c) {
  return mode.result(mode.value(high_product(mode, a, b)) + mode.value(c));
}

U32 product24(Mode mode, U32 a, U32 b) {
  const IntegerType factor{24, mode.type.is_signed};
  return U32(S64(factor.value(a)) * S64(factor.value(b)) >> (mode.high ? 16 : 0));
}

U32 product24_plus(Mode mode, U32 a, U32 b, U32 c) {
  return U32(mode.result(mode.value(product24(mode, a, b)) + mode.value(c)));
}

U64 absolute_difference_plus(Mode mode, U64 a, U64 b, U64 c) {
  return c + (mode.value(a) < mode.value(b) ? b - a : a - b);
}

struct DotMode {
  bool a_signed = false;
  bool b_signed = false;
  U8 terms = 4;
  U8 first_byte = 0;  ///< Of b.

  constexpr bool operator==(const DotMode&) const = default;
};

U32 dot_product(DotMode mode, U32 a, U32 b, U32 c) {
  const auto field = [](U32 word, unsigned index, unsigned width, bool is_signed) {
    const U32 at_top = word << (32 - width * (index + 1));
    return is_signed ? U32(S32(at_top) >> (32 - width)) : at_top >> (32 - width);
  };
#pragma GCC unroll 4
  for (unsigned term = 0; term < mode.terms; ++term) {
    c += field(a, term, 32 / mode.terms, mode.a_signed) * field(b, mode.first_byte + term, 8, mode.b_signed);
  }
  return c;
}

Step bind_dot_product(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const DotMode mode{ir::is_signed(instruction.types[0]), ir::is_signed(instruction.types[1]),
                     U8(instruction.opcode == Opcode::Dp4a ? 4 : 2), U8(instruction.has(Modifier::Hi) ? 2 : 0)};
  return vectorised_for<dot_product, DotMode{}, DotMode{true, true}>(binder, mode);
}

/// The forms with `.sat`, `.relu` or a pair of elements.
Step bind_by_element(Binder& binder, Mode mode) {
  switch (binder.instruction().opcode) {
      // clang-format off
    case Opcode::Add: return lane_by_lane(binder, each_element<add<S128>>, mode);
    case Opcode::Sub: return lane_by_lane(binder, each_element<subtract<S128>>, mode);
    case Opcode::Min: return lane_by_lane(binder, each_element<minimum<S128>>, mode);
    case Opcode::Max: return lane_by_lane(binder, each_element<maximum<S128>>, mode);
    case Opcode::Mad: return lane_by_lane(binder, high_product_plus, mode);
    case Opcode::Mad24: return lane_by_lane(binder, product24_plus, mode);
    default: binder.refuse();
      // clang-format on
  }
}

Step bind_product(Binder& binder, Mode mode) {
  const ir::Instruction& instruction = binder.instruction();
  const bool adds = instruction.opcode == Opcode::Mad;
  if (instruction.has(Modifier::Wide)) {
    return for_type<S16, U16, S32, U32>(binder, instruction.type(), [&]<class T>(T) {
      return adds ? vectorised<multiply_add_wide<T>>(binder) : vectorised<multiply_wide<T>>(binder);
    });
  }
  if (!mode.high) {
    return adds ? vectorised_by_row<multiply_add<U32>, multiply_add<U64>>(binder)
                : vectorised_by_row<multiply<U32>, multiply<U64>>(binder);
  }
  if (adds) return lane_by_lane(binder, high_product_plus, mode);
  if (mode.type.width != 32) return lane_by_lane(binder, high_product, mode);
  return mode.type.is_signed ? vectorised<multiply_high<S32>>(binder) : vectorised<multiply_high<U32>>(binder);
}

Step bind_division(Binder& binder, Mode mode) {
  const bool divides = binder.instruction().opcode == Opcode::Div;
  if (mode.type.width != 32) return lane_by_lane(binder, divides ? divide : remainder, mode);
  return for_type<S32, U32>(binder, binder.instruction().type(), [&]<class T>(T) {
    return divides ? vectorised<divide_word<T>>(binder) : vectorised<remainder_word<T>>(binder);
  });
}

}  // namespace

Step bind_integer(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const Type type = instruction.type();
  const Mode mode{IntegerType::of(type), ir::is_packed(type), instruction.has(Modifier::Hi),
                  instruction.has(Modifier::Sat), instruction.has(Modifier::Relu)};
  if (mode.pair || mode.saturates || mode.rectifies) return bind_by_element(binder, mode);
  using enum Opcode;
  switch (instruction.opcode) {
      // clang-format off
    case Add: return vectorised_by_row<add<U32>, add<U64>>(binder);
    case Sub: return vectorised_by_row<subtract<U32>, subtract<U64>>(binder);
    case Neg: return vectorised_by_row<negate<U32>, negate<U64>>(binder);
    case Mul: case Mad: return bind_product(binder, mode);
    case Div: case Rem: return bind_division(binder, mode);
    case Abs: return for_type<S16, S32, S64>(binder, type, [&]<class T>(T) { return vectorised<absolute<T>>(binder); });
    case Min: return for_integer_type(binder, type, [&]<class T>(T) { return vectorised<minimum<T>>(binder); });
    case Max: return for_integer_type(binder, type, [&]<class T>(T) { return vectorised<maximum<T>>(binder); });
    case Mul24: return lane_by_lane(binder, product24, mode);
    case Mad24: return lane_by_lane(binder, product24_plus, mode);
    case Sad: return lane_by_lane(binder, absolute_difference_plus, mode);
    case Dp4a: case Dp2a: return bind_dot_product(binder);
    default: binder.refuse();
      // clang-format on
  }
}

}  // namespace warpsim::exec::isa
