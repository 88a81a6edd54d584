#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lower/kernel.hpp"
#include "timing/wait.hpp"

namespace warpsim::timing {

/// Statement 4: the SPs' register files, with the scoreboard that says when each register can be read. The values are
/// the engine's. How many blocks the files have room for is decided by gpu::occupancy.
class RegisterFile {
 public:
  RegisterFile(std::uint32_t warps, std::uint32_t registers_per_warp)
      : registers_per_warp_(registers_per_warp), pending_(std::size_t{warps} * registers_per_warp) {}

  /// Lengthens `wait` until the warp can read all the registers.
  void await(std::uint32_t warp, std::span<const lower::Register> registers, Wait& wait) const {
    const Wait* const own = pending_.data() + warp * registers_per_warp_;
    for (const lower::Register number : registers) wait.extend(own[number]);
  }

  /// A write does not cancel an earlier one that is still on its way, which may be for other lanes.
  void write(std::uint32_t warp, std::span<const lower::Register> registers, const Wait& result) {
    Wait* const own = pending_.data() + warp * registers_per_warp_;
    for (const lower::Register number : registers) own[number].extend(result);
  }

 private:
  std::size_t registers_per_warp_;
  std::vector<Wait> pending_;
};

}  // namespace warpsim::timing
