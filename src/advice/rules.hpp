#pragma once

// One rule for each cause. A rule reads the counts of a launch and says what it sees; `advise` decides whether that is
// worth a programmer's time.

#include <cstddef>
#include <initializer_list>
#include <map>
#include <optional>
#include <vector>

#include "advice/advice.hpp"

namespace warpsim::advice {

/// One machine operation and what it cost.
struct Cost {
  const results::OperationCounts& counts;
  results::Role role;
  std::optional<Location> location;
  double share;  ///< Of the launch's time, taken as that of the SMs while they had work.

  /// The part of `share` that went on these stalls.
  double share_of(std::initializer_list<results::Stall> stalls) const;
};

struct Subject {
  Subject(const gpu::Card& timed_on, const results::LaunchProfile& timed);

  double share_of(std::initializer_list<results::Stall> stalls) const;

  const gpu::Card& card;
  const results::LaunchProfile& launch;
  Metrics metrics;
  double running_share = 0;  ///< Of the launch's time, that in which its busiest SM had work.
  std::vector<Cost> costs;   ///< Of the operations that were issued, in the order of the code.
};

/// Lost time, gathered by line.
class Blame {
 public:
  void add(const std::optional<Location>& location, double share);
  double total() const { return total_; }
  /// The few lines that matter, the worst first.
  std::vector<Location> worst() const;

 private:
  std::map<Location, double> lines_;
  double total_ = 0;
};

std::optional<Advice> find_bank_conflicts(const Subject& subject);
std::optional<Advice> find_uncoalesced(const Subject& subject);
std::optional<Advice> find_rereads(const Subject& subject);
std::optional<Advice> find_partition_camping(const Subject& subject);
std::optional<Advice> find_spills(const Subject& subject);

std::optional<Advice> find_divergence(const Subject& subject);
std::optional<Advice> find_unit_imbalance(const Subject& subject);
std::optional<Advice> find_slow_integer(const Subject& subject);
std::optional<Advice> find_low_occupancy(const Subject& subject);
std::optional<Advice> find_few_blocks(const Subject& subject);

}  // namespace warpsim::advice
