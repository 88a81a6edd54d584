#include "device/modes/repeats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "device/module.hpp"

namespace warpsim::device {
namespace {

constexpr double kTolerance = 0.01;
constexpr std::size_t kMostHistories = 1024;

std::string key_of(const Launch& launch) {
  const auto [x, y, z] = launch.grid;
  const auto [width, height, depth] = launch.block;
  std::string key = fmt::format("{} {} {} {} {} {} {} {} ", launch.function->name(), x, y, z, width, height, depth,
                                launch.dynamic_shared_bytes);
  return key.append(reinterpret_cast<const char*>(launch.parameters.data()), launch.parameters.size());
}

}  // namespace

std::optional<results::LaunchProfile> Repeats::estimate(const Launch& launch) {
  if (histories_.size() > kMostHistories) histories_.clear();
  History& history = histories_[key_of(launch)];
  if (std::has_single_bit(++history.launches) || history.disagreement > kTolerance) return std::nullopt;
  results::LaunchProfile profile = *history.last_timed;
  profile.estimate = {0, std::max(history.disagreement, profile.estimate.value_or(results::Estimate{}).error)};
  return profile;
}

void Repeats::record(const Launch& launch, const results::LaunchProfile& profile) {
  History& history = histories_[key_of(launch)];
  if (history.last_timed) {
    history.disagreement = std::abs(static_cast<double>(history.last_timed->cycles) / profile.cycles - 1);
  }
  history.last_timed = profile;
  history.last_timed->pipeline.reset();
  history.last_timed->block_spans.clear();
}

}  // namespace warpsim::device
