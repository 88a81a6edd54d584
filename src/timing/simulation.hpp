#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gpu/card.hpp"
#include "results/profile.hpp"
#include "timing/chip/agenda.hpp"
#include "timing/code.hpp"
#include "timing/feed/feed.hpp"
#include "timing/memory/memory_system.hpp"
#include "timing/pipeline_log.hpp"

namespace warpsim::timing {

struct ResidentCluster;

/// An SM that may have room for a block, though none of its blocks has ended.
struct Opening {
  std::uint32_t sm = 0;
  Cycles from;
};

/// What all the parts of the chip share for the length of one launch.
struct Simulation {
  const gpu::Card& card;
  const Code& code;
  MemorySystem& memory;
  Feed& feed;
  results::LaunchProfile& profile;
  std::optional<results::Cause> without;
  std::uint32_t blocks_per_sm = 0;
  std::uint32_t warps_per_block = 0;
  PipelineLog* log = nullptr;  ///< Null unless a window was asked for.

  Agenda agenda{card.sms()};
  std::vector<ResidentCluster*> finished;  ///< Those whose places the chip has yet to fill again.
  std::vector<Opening> openings;

  /// More than `blocks_per_sm` if blocks can start in the room that the ended warps of others have left.
  std::uint32_t places_per_sm = blocks_per_sm;
};

}  // namespace warpsim::timing
