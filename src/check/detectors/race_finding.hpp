#pragma once

#include "check/detectors/history.hpp"

namespace warpsim::check {

/// `scene` is that of the later access, or null if that is a copy or a memset.
void report_race(const Race& race, Reporter& reporter, const Scene* scene);

/// Where in a kernel an access was made, and by which thread.
results::FindingLocation location_of(const Race::Side& side);

}  // namespace warpsim::check
