#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "gpu/card.hpp"

namespace warpsim::gpu {

/// What one block asks of an SM, before any rounding.
struct BlockNeeds {
  std::uint32_t threads = 0;
  std::uint32_t registers_per_thread = 0;  ///< Zero if not known; registers then bound nothing.
  std::uint64_t shared_bytes = 0;          ///< Static and dynamic.
  std::uint32_t parameter_bytes = 0;
};

/// What an SM can run out of.
enum class Resource : std::uint8_t { Warps, Blocks, Registers, SharedMemory };
inline constexpr std::array kResources{Resource::Warps, Resource::Blocks, Resource::Registers, Resource::SharedMemory};

/// "warps", "blocks", "registers" or "shared memory".
std::string_view name_of(Resource resource);

struct Occupancy {
  std::uint32_t blocks = 0;  ///< Resident on one SM; zero if not even one fits.
  std::uint32_t warps = 0;
  double fraction = 0;                                            ///< Of the warps that an SM can hold.
  Resource bound_by = Resource::Warps;                            ///< Of several that tie, the first.
  std::array<std::uint32_t, kResources.size()> blocks_allowed{};  ///< By each resource alone; see `allowed_by`.

  std::uint32_t allowed_by(Resource resource) const { return blocks_allowed[static_cast<std::size_t>(resource)]; }
};

/// What a block really takes, after rounding and with the system's share.
std::uint64_t allocated_registers(const Card& card, const BlockNeeds& needs);
std::uint64_t allocated_shared_bytes(const Card& card, const BlockNeeds& needs);

Occupancy occupancy(const Card& card, const BlockNeeds& needs);

/// The most registers a thread may have if `blocks` blocks of `threads` are to be resident; zero if they never can be.
std::uint32_t register_budget(const Card& card, std::uint32_t threads, std::uint32_t blocks = 1);

/// The largest block, in whole warps, that the register file holds.
std::uint32_t max_threads_per_block(const Card& card, std::uint32_t registers_per_thread);

}  // namespace warpsim::gpu
