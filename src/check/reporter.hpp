#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "check/checker.hpp"
#include "results/finding.hpp"

namespace warpsim::check {

/// Words a finding the first time that it occurs, and from then on only counts.
class Reporter {
 public:
  /// A kind, and whatever tells one bug of that kind from another.
  using Key = std::tuple<results::FindingKind, std::uint64_t, std::uint64_t>;

  explicit Reporter(FindingSink sink) : sink_(std::move(sink)) {}

  template <class MakeFinding>
  void report(const Key& key, std::uint64_t count, MakeFinding make_finding) {
    if (!count_again(key, count)) report_first(key, count, make_finding());
  }

  /// Passes on what has been counted since the last call.
  void flush();

 private:
  bool count_again(const Key& key, std::uint64_t count);
  void report_first(const Key& key, std::uint64_t count, results::Finding finding);

  FindingSink sink_;
  std::map<Key, results::Finding> repeats_;
  std::vector<results::Finding*> unflushed_;
};

}  // namespace warpsim::check
