#pragma once

#include <concepts>
#include <type_traits>

namespace warpsim {

template <std::integral T>
constexpr T divide_up(T value, std::type_identity_t<T> unit) {
  return (value + unit - 1) / unit;
}

template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> unit) {
  return divide_up(value, unit) * unit;
}

}  // namespace warpsim
