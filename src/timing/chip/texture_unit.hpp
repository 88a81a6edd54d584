#pragma once

#include <cstdint>
#include <span>

#include "gpu/card.hpp"
#include "timing/memory/cache.hpp"
#include "timing/memory/memory_system.hpp"

namespace warpsim::timing {

/// Statement 1: the TEX, which the SMs of a TPC share. It takes a few threads in each cycle of the core clock, and
/// reads their texels through a cache of its own, whatever the rules of coalescing say.
class TextureUnit {
 public:
  TextureUnit(const gpu::Card& card, MemorySystem& memory);

  /// One warp can wait while it works on another.
  Cycles room_at() const { return whole_cycles(free_at_ - time_for(kWarpSize)); }

  Ticks time_for(std::uint32_t lanes) const;

  /// When the filtered texels are back at the SM.
  Cycles fetch(std::uint32_t sm, std::uint32_t lanes, std::span<const Transaction> sectors, Cycles now);

  const results::CacheUse& cache_use() const { return cache_.use(); }

 private:
  MemorySystem& memory_;
  std::uint32_t threads_per_cycle_;
  Ticks core_cycle_;
  Cycles hit_latency_;
  Cache cache_;
  Ticks free_at_;
};

}  // namespace warpsim::timing
