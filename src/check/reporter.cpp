#include "check/reporter.hpp"

#include <utility>

namespace warpsim::check {

bool Reporter::count_again(const Key& key, std::uint64_t count) {
  const auto known = repeats_.find(key);
  if (known == repeats_.end()) return false;
  if (known->second.count == 0) unflushed_.push_back(&known->second);
  known->second.count += count;
  return true;
}

void Reporter::report_first(const Key& key, std::uint64_t count, results::Finding finding) {
  finding.kind = std::get<results::FindingKind>(key);
  finding.count = count;
  sink_(finding);

  // A repeat needs only what identifies it.
  finding.count = 0;
  finding.message.clear();
  finding.help.clear();
  if (!finding.locations.empty()) finding.host_traces.clear();
  repeats_.emplace(key, std::move(finding));
}

void Reporter::flush() {
  for (results::Finding* repeat : std::exchange(unflushed_, {})) {
    sink_(*repeat);
    repeat->count = 0;
  }
}

}  // namespace warpsim::check
