#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/modifier.hpp"

namespace warpsim::exec {

/// Where the spaces that are not global appear among generic addresses: past any that the host gives a program.
inline constexpr std::uint64_t kWindowBytes = std::uint64_t{1} << 32;
inline constexpr std::uint64_t kSharedWindow = 0xfe00'0000'0000;
inline constexpr std::uint64_t kLocalWindow = kSharedWindow + kWindowBytes;
inline constexpr std::uint64_t kParamWindow = kLocalWindow + kWindowBytes;

/// The generic address of a space's address 0.
constexpr std::uint64_t generic_base(ir::Space space) {
  if (space == ir::Space::Shared || space == ir::Space::SharedCluster) return kSharedWindow;
  if (space == ir::Space::Local) return kLocalWindow;
  return space == ir::Space::Param ? kParamWindow : 0;
}

constexpr ir::Space space_of(std::uint64_t generic) {
  if (generic - kSharedWindow < kWindowBytes) return ir::Space::Shared;
  if (generic - kLocalWindow < kWindowBytes) return ir::Space::Local;
  return generic - kParamWindow < kWindowBytes ? ir::Space::Param : ir::Space::Global;
}

/// A shared address holds, above its offset, 0 for the thread's own block or else the owner's rank plus one.
inline constexpr unsigned kRankShift = 24;

/// Addresses that need no further check, and where the host keeps their bytes. It starts at a multiple of 16.
struct Window {
  std::uint64_t begin = 0;
  std::uint64_t size = 0;
  std::byte* host = nullptr;        ///< Of `begin`, for the block's thread 0.
  std::uint64_t thread_stride = 0;  ///< Not 0 for local memory alone.

  bool holds(std::uint64_t address, std::uint64_t bytes) const {
    return address - begin < size && bytes <= size - (address - begin);
  }
};

/// A block's windows. Those of global and generic accesses are where each instruction went last time.
struct Windows {
  static constexpr std::uint32_t kShared = 0;
  static constexpr std::uint32_t kLocal = 1;
  static constexpr std::uint32_t kParam = 2;
  static constexpr std::uint32_t kFirstGlobal = 3;
  static constexpr std::uint32_t kRemembered = 16;
  static constexpr std::uint32_t kFirstGeneric = kFirstGlobal + kRemembered;

  static constexpr std::uint32_t index_for(ir::Space space, std::uint32_t access) {
    if (space == ir::Space::Shared || space == ir::Space::SharedCluster) return kShared;
    if (space == ir::Space::Local) return kLocal;
    if (space == ir::Space::Param) return kParam;
    return (space == ir::Space::Generic ? kFirstGeneric : kFirstGlobal) + access % kRemembered;
  }

  std::array<Window, kFirstGeneric + kRemembered> all;
};

}  // namespace warpsim::exec
