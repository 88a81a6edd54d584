#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advice/metrics.hpp"
#include "gpu/card.hpp"
#include "results/profile.hpp"

namespace warpsim::advice {

struct Advice {
  results::Cause cause = results::Cause::BankConflicts;
  std::vector<Location> locations;  ///< The worst first.
  std::string evidence;
  std::string remedy;
  double stake = 0;               ///< A guess, from the counts alone, at the share of the time that a fix would save.
  std::optional<double> speedup;  ///< Measured, where the launch was replayed without the cause.
};

/// What holds a launch back once there is nothing more to mend.
struct Limit {
  std::string name;  ///< A unit's name, or "front_end", "memory", "latency" or "launch".
  double use = 0;
  std::string explanation;
};

/// The causes that `--what-if` should time the launch again without, one at a time, to fill in its `replays`.
std::vector<results::Cause> causes_to_replay(const gpu::Card& card, const results::LaunchProfile& launch);

/// The most rewarding first. A cause whose replay gained next to nothing is left out.
std::vector<Advice> advise(const gpu::Card& card, const results::LaunchProfile& launch);

Limit limit_of(const Metrics& metrics);

}  // namespace warpsim::advice
