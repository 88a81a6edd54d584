#include "report/compare.hpp"

#include <fmt/core.h>

#include "cli/commands/commands.hpp"

namespace warpsim::cli {

Ending compare(const CompareOptions& options) {
  const report::Comparison comparison = report::compare_profiles(options.before, options.after, options.max_slowdown);
  fmt::print("{}", comparison.text);
  return {.status = comparison.passed ? 0 : 1};
}

}  // namespace warpsim::cli
