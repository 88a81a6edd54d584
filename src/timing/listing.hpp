#pragma once

#include <memory>

#include "gpu/timing.hpp"
#include "results/listing.hpp"

namespace warpsim::ir {
struct Kernel;
}
namespace warpsim::lower {
struct Kernel;
}

namespace warpsim::timing {

results::Unit unit_of(gpu::Pipe pipe);

std::shared_ptr<const results::Listing> make_listing(const ir::Kernel& kernel, const lower::Kernel& lowered,
                                                     const gpu::Card& card);

}  // namespace warpsim::timing
