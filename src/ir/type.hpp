#pragma once

#include <cstdint>
#include <string_view>

namespace warpsim::ir {

/// PTX's types, each kind in one run. `X2` packs two elements, the first in the low half.
enum class Type : std::uint8_t {
  // clang-format off
  None, Pred,
  B1, B8, B16, B32, B64, B128,
  U2, U4, U8, U16, U32, U64, U16X2,
  S2, S4, S8, S16, S32, S64, S16X2,
  E4M3, E5M2, F16, BF16, TF32, F32, F64, E4M3X2, E5M2X2, F16X2, BF16X2, F32X2,
  // clang-format on
};

constexpr bool is_unsigned(Type type) { return type >= Type::U2 && type <= Type::U16X2; }
constexpr bool is_signed(Type type) { return type >= Type::S2 && type <= Type::S16X2; }
constexpr bool is_integer(Type type) { return is_unsigned(type) || is_signed(type); }
constexpr bool is_float(Type type) { return type >= Type::E4M3; }

/// The type of each half of a packed type; any other type is its own element.
constexpr Type element_of(Type type) {
  using enum Type;
  switch (type) {
      // clang-format off
    case U16X2: return U16;
    case S16X2: return S16;
    case E4M3X2: return E4M3;
    case E5M2X2: return E5M2;
    case F16X2: return F16;
    case BF16X2: return BF16;
    case F32X2: return F32;
    default: return type;
      // clang-format on
  }
}

constexpr bool is_packed(Type type) { return element_of(type) != type; }

constexpr unsigned bits_of(Type type) {
  using enum Type;
  switch (type) {
      // clang-format off
    case None: return 0;
    case Pred: case B1: return 1;
    case U2: case S2: return 2;
    case U4: case S4: return 4;
    case B8: case U8: case S8: case E4M3: case E5M2: return 8;
    case B16: case U16: case S16: case F16: case BF16: case E4M3X2: case E5M2X2: return 16;
    case B64: case U64: case S64: case F64: case F32X2: return 64;
    case B128: return 128;
    default: return 32;
      // clang-format on
  }
}

/// Rounded up to a whole byte.
constexpr unsigned bytes_of(Type type) { return (bits_of(type) + 7) / 8; }

/// As PTX spells it, without the dot: "f16x2".
std::string_view name_of(Type type);

}  // namespace warpsim::ir
