#include "device/settings/launch_filter.hpp"

#include <array>

#include "base/demangle.hpp"
#include "base/error.hpp"

namespace warpsim::device {

LaunchFilter::LaunchFilter(const Settings& settings) : most_(settings.launches) {
  if (settings.kernel_pattern.empty()) return;
  const int error = regcomp(&pattern_.emplace(), settings.kernel_pattern.c_str(), REG_EXTENDED | REG_NOSUB);
  if (error == 0) return;
  std::array<char, 256> reason{};
  regerror(error, &*pattern_, reason.data(), reason.size());
  throw Error("--kernel '{}' is not a regular expression: {}", settings.kernel_pattern, reason.data());
}

LaunchFilter::~LaunchFilter() {
  if (pattern_) regfree(&*pattern_);
}

bool LaunchFilter::admits(const std::string& kernel) {
  if (pattern_) {
    // '^scan$' is meant to find "scan(int*)", and "void scan<int>(int*)" too.
    const std::string whole = demangle(kernel);
    const std::string head = whole.substr(0, whole.find_first_of("<(", 1));
    const std::string bare = head.substr(head.find_last_of(" :") + 1);
    if (!matches(kernel) && !matches(whole) && !matches(bare)) return false;
  }
  return most_ == 0 || ++matched_ <= most_;
}

bool LaunchFilter::matches(const std::string& name) const {
  return regexec(&*pattern_, name.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace warpsim::device
