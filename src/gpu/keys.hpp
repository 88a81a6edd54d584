#pragma once

#include <vector>

#include "gpu/card.hpp"
#include "gpu/key.hpp"
#include "gpu/timing.hpp"

namespace warpsim::gpu {

/// What every card has.
std::vector<Key> card_keys(Card& card);

/// What every card that can be timed has.
std::vector<Key> timing_keys(Timing& timing);

/// What a timed card has if its `global.path` is this one.
std::vector<Key> path_keys(Timing& timing, MemoryPath path);

inline constexpr MemoryPath kMemoryPaths[] = {MemoryPath::Uncached, MemoryPath::Cached};

/// Throws an Error if numbers that are each in range do not make a machine together.
void check_consistency(const Card& card);

}  // namespace warpsim::gpu
