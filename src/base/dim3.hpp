#pragma once

#include <cstdint>

namespace warpsim {

/// The size of a grid, cluster or block, or a position inside one.
struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  constexpr std::uint64_t count() const { return std::uint64_t{x} * y * z; }

  /// Where the element `index` of something of this size stands; x runs fastest.
  constexpr Dim3 position_of(std::uint64_t index) const {
    return {static_cast<std::uint32_t>(index % x), static_cast<std::uint32_t>(index / x % y),
            static_cast<std::uint32_t>(index / x / y)};
  }

  constexpr std::uint64_t index_of(Dim3 position) const {
    return position.x + x * (position.y + std::uint64_t{y} * position.z);
  }

  constexpr bool operator==(const Dim3&) const = default;
};

}  // namespace warpsim
