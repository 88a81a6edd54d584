#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "report/journal/journal.hpp"
#include "report/profile.hpp"

namespace warpsim::report {
namespace {

using results::LaunchProfile;

/// Perfetto slows down beyond a few hundred thousand slices. Later launches are still traced, without their blocks.
constexpr std::size_t kMostWarpSpans = 200'000;

void add(results::OperationCounts& sum, const results::OperationCounts& part) { advice::add(sum, part); }

void add(results::SmUse& sum, const results::SmUse& part) {
  sum.blocks += part.blocks;
  sum.issues += part.issues;
  sum.active_cycles += part.active_cycles;
  sum.warp_cycles += part.warp_cycles;
  std::ranges::transform(sum.busy_cycles.values, part.busy_cycles.values, sum.busy_cycles.values.begin(), std::plus{});
}

void add(results::PartitionUse& sum, const results::PartitionUse& part) {
  sum.transactions += part.transactions;
  sum.bytes_read += part.bytes_read;
  sum.bytes_written += part.bytes_written;
  sum.busy_cycles += part.busy_cycles;
  sum.queued_cycles += part.queued_cycles;
}

void add(results::CacheUse& sum, const results::CacheUse& part) {
  sum.hits += part.hits;
  sum.misses += part.misses;
}

template <class Counts>
void add_each(std::vector<Counts>& sums, const std::vector<Counts>& parts) {
  sums.resize(std::max(sums.size(), parts.size()));
  for (std::size_t index = 0; index < parts.size(); ++index) add(sums[index], parts[index]);
}

/// A launch that was not replayed without some cause had nothing to gain from it.
std::vector<results::Replay> replays_of_both(const LaunchProfile& one, const LaunchProfile& other) {
  std::map<results::Cause, std::uint64_t> cycles;
  for (const LaunchProfile* launch : {&one, &other}) {
    for (const results::Replay& replay : launch->replays) {
      std::uint64_t& both = cycles.try_emplace(replay.without, one.cycles + other.cycles).first->second;
      both = both + replay.cycles - launch->cycles;
    }
  }
  std::vector<results::Replay> replays;
  replays.reserve(cycles.size());
  for (const auto& [without, both] : cycles) replays.push_back({without, both});
  return replays;
}

std::optional<results::Estimate> estimate_of_both(const LaunchProfile& one, const LaunchProfile& other) {
  if (!one.estimate && !other.estimate) return std::nullopt;
  const auto first = one.estimate.value_or(results::Estimate{one.grid.count()});
  const auto second = other.estimate.value_or(results::Estimate{other.grid.count()});
  return results::Estimate{
      first.blocks_timed + second.blocks_timed,
      advice::ratio(first.error * one.cycles + second.error * other.cycles, one.cycles + other.cycles)};
}

void add_counts(LaunchProfile& sum, const LaunchProfile& launch) {
  sum.replays = replays_of_both(sum, launch);
  sum.estimate = estimate_of_both(sum, launch);
  sum.cycles += launch.cycles;
  sum.seconds += launch.seconds;
  advice::add(sum.slots, launch.slots);
  add_each(sum.operations, launch.operations);
  add_each(sum.sms, launch.sms);
  add_each(sum.partitions, launch.partitions);
  add(sum.l1, launch.l1);
  add(sum.l2, launch.l2);
  add(sum.texture_cache, launch.texture_cache);
  add(sum.constant_cache, launch.constant_cache);
}

void add_launch(Kernel& kernel, LaunchProfile launch) {
  const std::uint64_t cycles = launch.cycles;
  if (kernel.launches++ == 0) {
    kernel.fewest_cycles = kernel.most_cycles = cycles;
    kernel.sum = std::move(launch);
    return;
  }
  add_counts(kernel.sum, launch);
  if (cycles > kernel.most_cycles) {
    kernel.sum.grid = launch.grid;
    kernel.sum.accesses = std::move(launch.accesses);
    if (launch.pipeline) kernel.sum.pipeline = std::move(launch.pipeline);
  }
  kernel.fewest_cycles = std::min(kernel.fewest_cycles, cycles);
  kernel.most_cycles = std::max(kernel.most_cycles, cycles);
}

class Gatherer {
 public:
  explicit Gatherer(Profile& profile) : profile_(profile) {}

  void take(std::uint32_t process, LaunchProfile launch) {
    const auto [entry, is_new] = kernels_.try_emplace(identity_of(launch), profile_.kernels.size());
    if (is_new) profile_.kernels.emplace_back();
    profile_.launches.push_back({entry->second, process, launch.stream, launch.start_seconds, launch.grid,
                                 advice::measure(profile_.card, launch), advice::advise(profile_.card, launch),
                                 launch.estimate, take_spans(launch)});
    add_launch(profile_.kernels[entry->second], std::move(launch));
  }

 private:
  /// Two files or two programs may each have a kernel of one name.
  using Identity = std::tuple<std::string, std::vector<std::string>, std::size_t, std::array<std::uint32_t, 4>>;

  static Identity identity_of(const LaunchProfile& launch) {
    const results::Listing& listing = *launch.listing;
    return {listing.symbol,
            listing.files,
            listing.operations.size(),
            {launch.block.x, launch.block.y, launch.block.z, launch.shared_bytes}};
  }

  std::vector<results::BlockSpan> take_spans(LaunchProfile& launch) {
    std::vector<results::BlockSpan> spans = std::exchange(launch.block_spans, {});
    if (warp_spans_ >= kMostWarpSpans) return {};
    for (const results::BlockSpan& span : spans) warp_spans_ += span.warp_ends.size();
    return spans;
  }

  Profile& profile_;
  std::map<Identity, std::size_t> kernels_;
  std::size_t warp_spans_ = 0;
};

}  // namespace

Profile gather_profile(const std::filesystem::path& folder, gpu::Card card, std::string command) {
  Profile profile{std::move(card), std::move(command)};
  Gatherer gatherer(profile);
  read_journals(folder, {.on_launch = std::bind_front(&Gatherer::take, &gatherer),
                         .on_activity = [&](std::uint32_t process, results::Activity activity) {
                           profile.activities.push_back({process, std::move(activity)});
                         }});
  for (Kernel& kernel : profile.kernels) {
    kernel.metrics = advice::measure(profile.card, kernel.sum);
    kernel.advice = advice::advise(profile.card, kernel.sum);
  }
  return profile;
}

std::vector<std::size_t> kernels_by_time(const Profile& profile) {
  std::vector<std::size_t> order(profile.kernels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t index) { return profile.kernels[index].sum.cycles; });
  return order;
}

}  // namespace warpsim::report
