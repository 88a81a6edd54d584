#pragma once

// The causes that --what-if takes away by changing the kernel or the final count. The rest are switches in the part
// of the model that they concern: look for `results::Cause`.

#include <cstdint>
#include <optional>

#include "gpu/card.hpp"
#include "ir/kernel.hpp"
#include "lower/kernel.hpp"
#include "results/profile.hpp"

namespace warpsim::timing {

/// The kernel with the cause mended; nothing if the cause does not lie in its operations.
std::optional<lower::Kernel> mended(const ir::Kernel& kernel, const lower::Kernel& lowered, const gpu::Card& card,
                                    results::Cause cause);

/// The cycles of a launch that was timed without the cause, within what its units could have done.
std::uint64_t cycles_without(results::Cause cause, const results::LaunchProfile& profile, const gpu::Card& card);

}  // namespace warpsim::timing
