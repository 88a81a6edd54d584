#pragma once

#include <regex.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "device/settings/settings.hpp"

namespace warpsim::device {

/// `--kernel` and `--launches`.
class LaunchFilter {
 public:
  /// Throws an Error that says what is wrong with the pattern.
  explicit LaunchFilter(const Settings& settings);
  LaunchFilter(const LaunchFilter&) = delete;
  LaunchFilter& operator=(const LaunchFilter&) = delete;
  ~LaunchFilter();

  /// Whether to look at the next launch, which is of the kernel with this mangled name. Any thread may ask.
  bool admits(const std::string& kernel);

 private:
  bool matches(const std::string& name) const;

  std::optional<regex_t> pattern_;
  std::uint64_t most_;
  std::atomic<std::uint64_t> matched_ = 0;
};

}  // namespace warpsim::device
