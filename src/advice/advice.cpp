#include "advice/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "advice/rules.hpp"
#include "advice/terms.hpp"

namespace warpsim::advice {
namespace {

using results::Stall;

constexpr double kStakeWorthReplaying = 0.04;
constexpr double kStakeWorthTelling = 0.12;  // higher than a replay's, since nothing confirms it
constexpr double kSpeedupWorthTelling = 1.1;
constexpr double kUseThatBinds = 0.6;
constexpr std::size_t kMostLines = 3;

constexpr std::optional<Advice> (*kRules[])(const Subject&) = {
    find_bank_conflicts, find_uncoalesced,    find_rereads,      find_partition_camping, find_spills,
    find_divergence,     find_unit_imbalance, find_slow_integer, find_low_occupancy,     find_few_blocks};

std::vector<Advice> suspects(const gpu::Card& card, const results::LaunchProfile& launch) {
  const Subject subject(card, launch);
  std::vector<Advice> found;
  for (const auto rule : kRules) {
    if (auto advice = rule(subject); advice && advice->stake >= kStakeWorthReplaying) found.push_back(*advice);
  }
  return found;
}

double part(const results::Slots& slots, std::initializer_list<Stall> stalls) {
  double sum = 0;
  for (const Stall stall : stalls) sum += slots[stall];
  return sum;
}

double saving(const Advice& advice) { return advice.speedup ? 1 - 1 / *advice.speedup : advice.stake; }

Limit busiest_part(const Metrics& metrics) {
  const auto bound_by = [](std::string_view name, std::string_view label, double use) {
    return Limit{std::string(name), use,
                 fmt::format("It is bound by the {}, busy {:.0f}% of the time.", label, use * 100)};
  };
  std::vector parts{bound_by("memory", "memory partitions", metrics.memory_use),
                    bound_by("front_end", "front end", metrics.front_end_use)};
  for (std::size_t unit = 0; unit < results::kUnits; ++unit) {
    const Term& term = term_of(static_cast<results::Unit>(unit));
    parts.push_back(bound_by(term.key, term.label, metrics.unit_use.values[unit]));
  }
  return *std::ranges::max_element(parts, {}, &Limit::use);
}

}  // namespace

double Cost::share_of(std::initializer_list<Stall> stalls) const {
  return share * ratio(part(counts.slots, stalls), total(counts.slots));
}

Subject::Subject(const gpu::Card& timed_on, const results::LaunchProfile& timed)
    : card(timed_on), launch(timed), metrics(measure(card, launch)) {
  for (const results::SmUse& sm : launch.sms) {
    running_share = std::max(running_share, ratio(sm.active_cycles, launch.cycles));
  }
  const double slots_with_warps = total(launch.slots) - launch.slots[Stall::NoWarp];
  for (std::size_t index = 0; index < launch.operations.size(); ++index) {
    const results::OperationCounts& counts = launch.operations[index];
    if (counts.issues == 0) continue;
    costs.push_back({counts, launch.listing->operations[index].role, location_of(*launch.listing, index),
                     running_share * ratio(total(counts.slots), slots_with_warps)});
  }
}

double Subject::share_of(std::initializer_list<Stall> stalls) const {
  return running_share * ratio(part(launch.slots, stalls), total(launch.slots) - launch.slots[Stall::NoWarp]);
}

void Blame::add(const std::optional<Location>& location, double share) {
  total_ += share;
  if (location && share > 0) lines_[*location] += share;
}

std::vector<Location> Blame::worst() const {
  std::vector<std::pair<Location, double>> ranked(lines_.begin(), lines_.end());
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<Location, double>::second);
  std::vector<Location> locations;
  for (const auto& [location, share] : ranked) {
    if (locations.size() == kMostLines || share < ranked.front().second / 10) break;
    locations.push_back(location);
  }
  return locations;
}

std::vector<results::Cause> causes_to_replay(const gpu::Card& card, const results::LaunchProfile& launch) {
  std::vector<results::Cause> causes;
  for (const Advice& advice : suspects(card, launch)) causes.push_back(advice.cause);
  return causes;
}

std::vector<Advice> advise(const gpu::Card& card, const results::LaunchProfile& launch) {
  std::vector<Advice> found = suspects(card, launch);
  for (Advice& advice : found) {
    const auto replay = std::ranges::find(launch.replays, advice.cause, &results::Replay::without);
    if (replay != launch.replays.end()) advice.speedup = ratio(launch.cycles, replay->cycles);
  }
  std::erase_if(found, [&](const Advice& advice) {
    return launch.replays.empty() ? advice.stake < kStakeWorthTelling
                                  : advice.speedup.value_or(1) < kSpeedupWorthTelling;
  });
  std::ranges::stable_sort(found, std::greater{}, saving);
  return found;
}

Limit limit_of(const Metrics& metrics) {
  Limit limit = busiest_part(metrics);
  if (limit.use >= kUseThatBinds) return limit;

  const auto& slots = metrics.slots.values;
  const auto idle = std::ranges::max_element(slots.begin() + 1, slots.end());  // all but Issued
  const auto stall = static_cast<Stall>(idle - slots.begin());
  const double share = ratio(*idle, total(metrics.slots));
  if (stall == Stall::NoWarp) {
    return {"launch", share,
            fmt::format("It is too short to keep the chip busy: {:.0f}% of issue slots have no warp.", share * 100)};
  }
  return {"latency", share,
          fmt::format("It is bound by waiting: {:.0f}% of issue slots go to \"{}\", and no part is busy over {:.0f}%.",
                      share * 100, term_of(stall).label, limit.use * 100)};
}

}  // namespace warpsim::advice
