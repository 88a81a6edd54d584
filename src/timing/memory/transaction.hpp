#pragma once

#include <cstdint>

namespace warpsim::timing {

/// The least that moves between an SM and memory.
inline constexpr std::uint32_t kSectorBytes = 32;

/// An aligned run of 32, 64 or 128 bytes that moves as one.
struct Transaction {
  std::uint64_t address : 56;
  std::uint64_t bytes : 8;
};

}  // namespace warpsim::timing
