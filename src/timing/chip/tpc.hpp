#pragma once

#include <cstdint>
#include <deque>

#include "timing/chip/texture_unit.hpp"
#include "timing/memory/constant_cache.hpp"
#include "timing/sm/sm.hpp"

namespace warpsim::timing {

/// Statement 1: a Texture Processor Cluster is one TEX and its SMs. They also share a cache of constants and code.
struct Tpc {
  Tpc(std::uint32_t index, Simulation& simulation, ConstantCache& chip_constants)
      : tex(simulation.card, simulation.memory), constants(simulation.card.timing->constant.l2, chip_constants) {
    const std::uint32_t count = simulation.card.chip.sms_per_tpc;
    for (std::uint32_t sm = 0; sm < count; ++sm) sms.emplace_back(index * count + sm, simulation, tex, constants);
  }

  TextureUnit tex;
  ConstantCache constants;
  std::deque<Sm> sms;
};

}  // namespace warpsim::timing
