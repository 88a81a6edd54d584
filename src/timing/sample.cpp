#include "timing/sample.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warpsim::timing {
namespace {

constexpr std::uint64_t kFewestWaves = 8;
constexpr std::uint64_t kMostWaves = 64;
constexpr std::uint64_t kWavesForEachTimed = 40;

/// The first wave starts all at once, and the second still bears its mark: the pace is taken from here on.
constexpr std::size_t kFirstSteadyWave = 2;

/// Waves of one launch can agree closely and still all differ a little from those of the full run.
constexpr double kLeastError = 0.01;

/// Whether a block might wait for another. If so, it cannot be run untimed while earlier ones are still being timed.
bool may_wait_for_others(const ir::Kernel& kernel) {
  std::vector<bool> is_read(kernel.registers.size());
  for (const ir::Instruction& instruction : kernel.instructions) {
    for (const ir::Operand& source : instruction.sources) {
      if (source.is_register()) is_read[source.index] = true;
    }
  }
  return std::ranges::any_of(kernel.instructions, [&](const ir::Instruction& instruction) {
    const bool reads = instruction.opcode == ir::Opcode::Ld || instruction.opcode == ir::Opcode::Atom;
    const bool global = instruction.space == ir::Space::Global || instruction.space == ir::Space::Generic;
    const auto is_used = [&](const ir::Operand& result) { return result.is_register() && is_read[result.index]; };
    return reads && global && instruction.order != ir::Order::Weak &&
           std::ranges::any_of(instruction.destinations, is_used);
  });
}

template <class... Counts>
void scale(double factor, Counts&... counts) {
  ((counts = static_cast<Counts>(static_cast<double>(counts) * factor)), ...);
}

/// Work grows with the number of blocks, and time spent with the cycles.
void scale_up(results::LaunchProfile& profile, double work, double time) {
  for (results::OperationCounts& each : profile.operations) {
    scale(work, each.issues, each.lanes, each.splits, each.transactions, each.fewest_transactions, each.bytes_wanted,
          each.bytes_moved);
    for (std::uint64_t& slots : each.slots.values) scale(time, slots);
  }
  for (results::SmUse& sm : profile.sms) {
    scale(work, sm.blocks, sm.issues, sm.warp_cycles);
    scale(time, sm.active_cycles);
    for (double& cycles : sm.busy_cycles.values) scale(work, cycles);
  }
  for (results::PartitionUse& each : profile.partitions) {
    scale(work, each.transactions, each.bytes_read, each.bytes_written, each.busy_cycles, each.queued_cycles);
  }
  for (results::CacheUse* cache : {&profile.l1, &profile.l2, &profile.texture_cache, &profile.constant_cache}) {
    scale(work, cache->hits, cache->misses);
  }
  scale(time, profile.cycles);
}

}  // namespace

Sample::Sample(std::uint64_t clusters, std::uint64_t wave, const ir::Kernel& kernel, RunUntimed run_untimed)
    : Sample(clusters) {
  const std::uint64_t waves = clusters / wave;
  if (waves < 2 * kFewestWaves) return;
  wave_ = wave;
  timed_ = std::clamp(waves / kWavesForEachTimed, kFewestWaves, kMostWaves) * wave + clusters % wave;
  spread_ = !may_wait_for_others(kernel);
  run_untimed_ = std::move(run_untimed);
  mean_starts_.resize(timed_ / wave);
}

std::uint64_t Sample::take_next(Cycles now) {
  const std::uint64_t wave = started_ / wave_;
  if (wave < mean_starts_.size()) {
    mean_starts_[wave] += now.in_cycles() / wave_;
    const std::uint64_t first = wave * (clusters_ / wave_ - 1) / (mean_starts_.size() - 1) * wave_;
    if (spread_ && next_ < first) run_untimed_(std::exchange(next_, first), first);
  }
  ++started_;
  return next_++;
}

void Sample::complete(results::LaunchProfile& profile) {
  if (timed_ == clusters_) return;
  if (next_ < clusters_) run_untimed_(next_, clusters_);

  const auto steps = static_cast<double>(mean_starts_.size() - 1 - kFirstSteadyWave);
  const double pace = (mean_starts_.back() - mean_starts_[kFirstSteadyWave]) / steps;
  double squares = 0;
  for (std::size_t wave = kFirstSteadyWave + 1; wave < mean_starts_.size(); ++wave) {
    squares += std::pow(mean_starts_[wave] - mean_starts_[wave - 1] - pace, 2);
  }
  const double waves_left_out = static_cast<double>(clusters_ - timed_) / wave_;
  const double cycles = profile.cycles + waves_left_out * pace;
  const double error = waves_left_out * std::sqrt(squares / (steps - 1) / steps) / cycles;

  profile.estimate = {timed_ * (profile.grid.count() / clusters_), std::max(error, kLeastError)};
  scale_up(profile, static_cast<double>(clusters_) / timed_, cycles / profile.cycles);
}

}  // namespace warpsim::timing
