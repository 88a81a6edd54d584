#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace warpsim::report {

struct Comparison {
  std::string text;
  bool passed = true;
};

/// Compares two reports from `profile --json`, kernel by kernel. It fails if any kernel, or all together, got slower by
/// more than `max_slowdown` percent. Throws an Error if a file is no such report.
Comparison compare_profiles(const std::filesystem::path& before, const std::filesystem::path& after,
                            std::optional<double> max_slowdown);

}  // namespace warpsim::report
