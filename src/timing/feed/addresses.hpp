#pragma once

// What the lanes' addresses of one access cost: transactions in global memory, passes in shared and constant memory.

#include <cstdint>
#include <span>
#include <vector>

#include "base/lanes.hpp"
#include "gpu/timing.hpp"
#include "timing/memory/transaction.hpp"

namespace warpsim::timing {

struct Addresses {
  const std::uint64_t* of_lane = nullptr;  ///< One for each of the 32, active or not.
  LaneMask lanes = 0;
  std::uint32_t bytes = 0;  ///< For each lane.

  std::uint64_t operator[](unsigned lane) const { return of_lane[lane]; }
  std::uint32_t bytes_wanted() const { return count_lanes(lanes) * bytes; }
};

/// Appends the transactions of a global access.
void coalesce(gpu::Coalescing rule, const Addresses& access, std::vector<Transaction>& transactions);

/// Appends those that the same lanes would need if they stood side by side from the aligned address `start`.
void coalesce_at_best(gpu::Coalescing rule, const Addresses& access, std::uint64_t start,
                      std::vector<Transaction>& transactions);

/// How many `coalesce_at_best` gives.
std::uint32_t fewest_transactions(gpu::Coalescing rule, const Addresses& access);

struct Passes {
  std::uint32_t taken = 0;
  std::uint32_t fewest = 0;   ///< With no conflict.
  std::uint32_t repeats = 0;  ///< Of the whole operation: as many as its worst request needs.
};

/// Over the banks of shared memory. The lanes of an atomic access cannot share a pass even if they share a word.
Passes bank_passes(const gpu::SharedTiming& shared, const Addresses& access, bool atomic = false);

/// Of a global access, over the banks that the L1 has in common with shared memory.
std::uint32_t l1_passes(const gpu::SharedTiming& shared, const Addresses& access, std::span<const Transaction> sectors);

/// Through the constant cache: one for each distinct address in a request.
Passes constant_passes(const gpu::SharedTiming& shared, const Addresses& access);

/// The most lanes that have one and the same address.
std::uint32_t most_lanes_on_one_address(const Addresses& access);

}  // namespace warpsim::timing
