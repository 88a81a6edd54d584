#pragma once

#include <cstddef>
#include <cstdint>

namespace warpsim::memory {

/// Device addresses are host addresses, so that mapped and managed memory need no translation.
template <class T = std::byte>
T* host_pointer(std::uint64_t address) {
  return reinterpret_cast<T*>(address);
}

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

struct Range {
  std::uint64_t begin = 0;
  std::uint64_t size = 0;

  constexpr std::uint64_t end() const { return begin + size; }
  constexpr bool contains(std::uint64_t address) const { return address - begin < size; }

  /// Safe for any two numbers, even those whose sum overflows.
  constexpr bool contains(std::uint64_t address, std::uint64_t bytes) const {
    return bytes <= size && address - begin <= size - bytes;
  }

  constexpr bool operator==(const Range&) const = default;
};

}  // namespace warpsim::memory
