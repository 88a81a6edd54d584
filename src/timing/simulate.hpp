#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "results/profile.hpp"

namespace warpsim::exec {
struct Launch;
}
namespace warpsim::gpu {
struct Card;
}
namespace warpsim::lower {
struct Kernel;
}

namespace warpsim::timing {

/// The part of a launch that the pipeline view shows.
struct Window {
  std::uint32_t sm = 0;
  std::optional<std::uint64_t> begin;  ///< If not given, the SM's first issue.
  std::uint64_t cycles = 2000;
};

class MemorySystem;

/// What a card's caches hold between launches. Empty at first; a launch that is given it fills it.
struct WarmCaches {
  std::shared_ptr<MemorySystem> memory;
};

struct Options {
  std::optional<results::Cause> without;  ///< Times the launch as if this were mended. Its results do not change.
  std::optional<Window> window;           ///< Fills in the profile's `pipeline`.
  bool spans = false;                     ///< Fills in the profile's `block_spans`.

  /// Times only some waves of a long launch, runs its other blocks at full speed, and gives an estimate.
  bool sample = false;
  /// Runs the clusters [first, end) that a sample leaves out. If not given, the interpreter does so on this thread.
  std::function<void(std::uint64_t first, std::uint64_t end)> run_untimed;

  WarmCaches* caches = nullptr;   ///< If null, the launch starts cold.
  std::uint64_t first_cycle = 0;  ///< What `clock64()` reads as the launch starts.

  /// That of an earlier launch of this kernel on this card, which saves making it again.
  std::shared_ptr<const results::Listing> listing;

  /// Called now and then, on the calling thread.
  std::function<void(std::uint64_t blocks_done, std::uint64_t cycle)> progress;
};

/// Executes a launch on the card's cycle-level model, on the calling thread, and says where its time went. The same
/// launch on the same memory always takes the same cycles. The card must have timing tables and room for the launch
/// (`gpu::check_launch`). Throws an exec::Fault, also for a deadlock.
results::LaunchProfile simulate(const exec::Launch& launch, const lower::Kernel& lowered, const gpu::Card& card,
                                const Options& options = {});

}  // namespace warpsim::timing
