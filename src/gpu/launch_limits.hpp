#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/dim3.hpp"
#include "gpu/card.hpp"
#include "gpu/occupancy.hpp"

namespace warpsim::gpu {

/// What a launch asks of a card.
struct LaunchNeeds {
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  std::uint32_t registers_per_thread = 0;  ///< Zero if not known.
  std::uint64_t shared_bytes = 0;          ///< Static and dynamic.
  bool shared_opt_in = false;              ///< The kernel has asked for more than the usual limit.
  std::uint32_t parameter_bytes = 0;
  std::uint64_t local_bytes_per_thread = 0;
  bool cooperative = false;  ///< All its blocks must be resident at once.

  BlockNeeds per_block() const {
    return {static_cast<std::uint32_t>(block.count()), registers_per_thread, shared_bytes, parameter_bytes};
  }
};

/// Each stands for one of CUDA's error codes.
enum class Limit : std::uint8_t {
  GridShape,
  BlockShape,
  ClusterShape,
  SharedMemory,
  Registers,
  Parameters,
  LocalMemory,
  CooperativeBlocks,
};

struct Refusal {
  Limit limit;
  std::string message;  ///< Names the limit, and a built-in card that would take the launch if there is one.
};

/// Why the card cannot take the launch; nothing if it can.
std::optional<Refusal> check_launch(const Card& card, const LaunchNeeds& needs);

}  // namespace warpsim::gpu
