#pragma once

#include <algorithm>
#include <cstdint>

#include "timing/memory/cache.hpp"

namespace warpsim::timing {

/// One level of the caches that constants and code come through: an SM's, a TPC's or the chip's.
///
/// They are small and read-only, so their misses are too few to load the memory, and are priced as if it were idle.
/// That leaves an SM free to run ahead of the others while it reads constants and fetches code.
class ConstantCache {
 public:
  ConstantCache(const gpu::CacheTiming& shape, ConstantCache& outer)
      : tags_(shape), latency_(shape.latency), outer_(&outer), miss_latency_(outer.miss_latency_) {}

  /// The last level.
  ConstantCache(const gpu::CacheTiming& shape, Cycles miss_latency)
      : tags_(shape), latency_(shape.latency), miss_latency_(miss_latency) {}

  /// When the word at `address`, asked for now, reaches the SM.
  Cycles read(std::uint64_t address, Cycles now) {
    const Cycles from_memory = now + miss_latency_;
    const Cycles arrival =
        tags_.arrival(address, [&] { return outer_ != nullptr ? outer_->read(address, now) : from_memory; });
    return std::max(now + latency_, std::min(arrival, from_memory));
  }

  const results::CacheUse& use() const { return tags_.use(); }

 private:
  Cache tags_;
  Cycles latency_;
  ConstantCache* outer_ = nullptr;
  Cycles miss_latency_;
};

}  // namespace warpsim::timing
