#pragma once

#include "ir/modifier.hpp"

namespace warpsim::exec::isa {

template <class T>
constexpr bool holds(ir::Comparison comparison, T a, T b) {
  using enum ir::Comparison;
  switch (comparison) {
      // clang-format off
    case Eq: return a == b;
    case Ne: return (a < b) != (a > b);
    case Lt: return a < b;
    case Le: return a <= b;
    case Gt: return a > b;
    case Ge: return a >= b;
    case Equ: return (a < b) == (a > b);
    case Neu: return a != b;
    case Ltu: return !(a >= b);
    case Leu: return !(a > b);
    case Gtu: return !(a <= b);
    case Geu: return !(a < b);
    case Num: return (a < b) != (a >= b);
    default: return (a < b) == (a >= b);
      // clang-format on
  }
}

}  // namespace warpsim::exec::isa
