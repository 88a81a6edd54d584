#pragma once

// Words that the forms of a finding share.

#include <optional>
#include <string>

#include "results/finding.hpp"

namespace warpsim::report {

/// The path from the working folder, if the file lies under it.
std::optional<std::string> path_from_here(const std::string& file);

/// "write of 4 bytes by thread 7 of block (1, 2), in scale(float*)"
std::string describe(const results::FindingLocation& location);

/// "offset 512 of 'tile', 512 bytes of shared memory"
std::string describe(const results::FindingMemory& memory);

/// "main at app.cu:30", or with less to go by "main (app+0x1234)"
std::string describe(const results::HostFrame& frame);

}  // namespace warpsim::report
