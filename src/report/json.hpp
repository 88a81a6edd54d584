#pragma once

// The parts of the JSON report. The page is made of the same parts, so their figures cannot differ.

#include <nlohmann/json.hpp>
#include <string>

#include "report/profile.hpp"

namespace warpsim::report {

using Json = nlohmann::ordered_json;

Json card_json(const gpu::Card& card);
Json launch_json(const Profile& profile, const Launch& launch);
/// As a launch, with the counts of all its launches added up.
Json kernel_json(const Kernel& kernel);
Json lines_json(const Kernel& kernel);

/// To six places, which is more than any share needs.
double rounded(double share);

/// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string to_text(const Json& json);

}  // namespace warpsim::report
