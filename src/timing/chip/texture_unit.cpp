#include "timing/chip/texture_unit.hpp"

#include <algorithm>

#include "base/rounding.hpp"

namespace warpsim::timing {

TextureUnit::TextureUnit(const gpu::Card& card, MemorySystem& memory)
    : memory_(memory),
      threads_per_cycle_(card.timing->texture.threads_per_core_cycle),
      core_cycle_(Clock(card.clock.core_mhz, card.clock.shader_mhz)(1)),
      hit_latency_(card.timing->texture.l1.latency),
      cache_(card.timing->texture.l1) {}

Ticks TextureUnit::time_for(std::uint32_t lanes) const { return core_cycle_ * divide_up(lanes, threads_per_cycle_); }

Cycles TextureUnit::fetch(std::uint32_t sm, std::uint32_t lanes, std::span<const Transaction> sectors, Cycles now) {
  const Ticks start = std::max<Ticks>(now, free_at_);
  free_at_ = start + time_for(lanes);

  Cycles arrival = now + hit_latency_;
  for (const Transaction sector : sectors) {
    const auto fetch_sector = [&] { return memory_.read_texels(sm, sector.address, now); };
    arrival = std::max(arrival, cache_.arrival(sector.address, fetch_sector));
  }
  return arrival + whole_cycles(free_at_ - core_cycle_ - now);
}

}  // namespace warpsim::timing
