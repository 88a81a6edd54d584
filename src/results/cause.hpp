#pragma once

#include <cstdint>

namespace warpsim::results {

/// A reason for slowness that a programmer can mend. Each comment says how the timing model replays a launch without
/// it.
enum class Cause : std::uint8_t {
  BankConflicts,     ///< Every shared access takes its fewest passes.
  Uncoalesced,       ///< Every global access takes the fewest transactions that hold its bytes.
  Divergence,        ///< Lanes are as if regrouped: an operation with n of 32 lanes is issued n times in 32.
  Occupancy,         ///< An SM takes blocks until it runs out of warps, whatever else it has run out of.
  FewBlocks,         ///< The work is spread evenly over the SMs: no SM idles, and no wave is ragged.
  PartitionCamping,  ///< Stripes of memory are dealt to the partitions by a hash.
  Spills,            ///< Spill operations are left out.
  UnitImbalance,     ///< No warp waits for busy SFUs; an SM ends no sooner than its SFUs can do all their work.
  SlowInteger,       ///< Each wide multiply, division or remainder is one operation.
  Rereads,           ///< A global load of words that its block has already read is a shared load.
};

}  // namespace warpsim::results
