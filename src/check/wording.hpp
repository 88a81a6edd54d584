#pragma once

// The parts from which the detectors put their findings together.

#include <cstdint>
#include <string>
#include <string_view>

#include "check/order/work_order.hpp"
#include "check/shadow/regions.hpp"
#include "events/observer.hpp"
#include "ir/kernel.hpp"
#include "results/finding.hpp"

namespace warpsim::check {

/// "1 byte", "4 bytes"
std::string counted(std::uint64_t count, std::string_view noun);

/// "write of 4 bytes"
std::string action_of(const events::Access& access);

/// A variable's name as the source has it: "tile" for "_ZZ9transposePfE4tile".
std::string source_name(const std::string& mangled);

/// "the shared variable 'tile'", "an allocation of 4004 bytes"
std::string noun_for(const results::FindingMemory& memory);

/// Where a range that does not fit the memory lies: "12 bytes past the end of the shared variable 'tile'".
std::string overrun_of(const results::FindingMemory& memory);

results::FindingLocation location_in(const ir::Kernel& kernel, ir::Pc pc, std::string action);

/// The host's stack when it submitted the work, with an `action` if that call is itself at fault.
results::HostTrace trace_of(const events::Work& work, std::string action = {});

/// Gives the finding its `memory`, and the host's stacks when that was allocated and freed.
void name_region(results::Finding& finding, const Region& region, std::uint64_t address);

}  // namespace warpsim::check
