#pragma once

#include <string_view>
#include <vector>

#include "results/finding.hpp"

namespace warpsim::report {

/// The findings of finding_record's lines, as they were written. A line that is not whole is passed over.
std::vector<results::Finding> read_finding_records(std::string_view records);

}  // namespace warpsim::report
