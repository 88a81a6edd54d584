#include "advice/metrics.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace warpsim::advice {
namespace {

using results::LaunchProfile;
using results::OperationCounts;
using results::Role;
using results::Unit;

Traffic traffic_of(const OperationCounts& counts) {
  return {counts.issues, counts.transactions, counts.fewest_transactions, counts.bytes_wanted, counts.bytes_moved};
}

void count_by_role(Metrics& metrics, Role role, const OperationCounts& counts) {
  switch (role) {
    case Role::GlobalLoad:
      metrics.global_loads += traffic_of(counts);
      break;
    case Role::GlobalStore:
      metrics.global_stores += traffic_of(counts);
      break;
    case Role::GlobalAtomic:
      metrics.global_atomics += traffic_of(counts);
      break;
    case Role::Shared:
      metrics.shared += traffic_of(counts);
      break;
    case Role::Local:
    case Role::Spill:
      metrics.local += traffic_of(counts);
      break;
    case Role::Constant:
      metrics.constant += traffic_of(counts);
      break;
    case Role::Texture:
      metrics.texture += traffic_of(counts);
      break;
    case Role::Branch:
      metrics.branches += counts.issues;
      metrics.divergent_branches += counts.splits;
      break;
    case Role::Other:
    case Role::SlowInteger:
    case Role::Barrier:
      break;
  }
}

void measure_operations(Metrics& metrics, const LaunchProfile& launch) {
  for (std::size_t index = 0; index < launch.operations.size(); ++index) {
    const OperationCounts& counts = launch.operations[index];
    const auto& operation = launch.listing->operations[index];
    metrics.warp_instructions += counts.issues;
    metrics.thread_instructions += counts.lanes;
    metrics.flops += counts.lanes * operation.flops;
    count_by_role(metrics, operation.role, counts);
  }
}

void measure_sms(Metrics& metrics, const gpu::Card& card, const LaunchProfile& launch) {
  const double sm_cycles = static_cast<double>(launch.cycles) * card.sms();
  double active_cycles = 0;
  double warp_cycles = 0;
  for (const results::SmUse& sm : launch.sms) {
    active_cycles += sm.active_cycles;
    warp_cycles += sm.warp_cycles;
    for (std::size_t unit = 0; unit < results::kUnits; ++unit) {
      metrics.unit_use.values[unit] += ratio(sm.busy_cycles.values[unit], sm_cycles);
    }
  }
  metrics.unit_use[Unit::Texture] *= card.chip.sms_per_tpc;
  metrics.sm_use = ratio(active_cycles, sm_cycles);
  metrics.achieved_occupancy = ratio(warp_cycles, active_cycles * card.sm.max_warps);
  metrics.front_end_use = ratio(launch.slots[results::Stall::Issued], total(launch.slots));
}

void measure_partitions(Metrics& metrics, const LaunchProfile& launch) {
  double busy_cycles = 0;
  for (const results::PartitionUse& partition : launch.partitions) {
    busy_cycles += partition.busy_cycles;
    metrics.dram_bytes_read += partition.bytes_read;
    metrics.dram_bytes_written += partition.bytes_written;
  }
  metrics.memory_use = ratio(busy_cycles, static_cast<double>(launch.cycles) * launch.partitions.size());
}

}  // namespace

Traffic& Traffic::operator+=(const Traffic& other) {
  requests += other.requests;
  transactions += other.transactions;
  fewest_transactions += other.fewest_transactions;
  bytes_wanted += other.bytes_wanted;
  bytes_moved += other.bytes_moved;
  return *this;
}

Traffic Metrics::global() const {
  Traffic sum = global_loads;
  sum += global_stores;
  return sum += global_atomics;
}

double Metrics::lanes_per_instruction() const { return ratio(thread_instructions, warp_instructions); }

Metrics measure(const gpu::Card& card, const LaunchProfile& launch) {
  Metrics metrics{.cycles = launch.cycles,
                  .seconds = launch.seconds,
                  .occupancy = gpu::occupancy(card, needs_of(launch)),
                  .slots = launch.slots,
                  .l1 = launch.l1,
                  .l2 = launch.l2,
                  .texture_cache = launch.texture_cache,
                  .constant_cache = launch.constant_cache};
  metrics.waves = ratio(launch.grid.count(), metrics.occupancy.blocks * card.sms());
  measure_operations(metrics, launch);
  measure_sms(metrics, card, launch);
  measure_partitions(metrics, launch);
  return metrics;
}

std::vector<LineCost> cost_by_line(const LaunchProfile& launch) {
  std::map<Location, OperationCounts> lines;
  double charged = 0;
  for (std::size_t index = 0; index < launch.operations.size(); ++index) {
    const OperationCounts& counts = launch.operations[index];
    charged += total(counts.slots);
    if (const auto location = location_of(*launch.listing, index); location && counts.issues > 0) {
      add(lines[*location], counts);
    }
  }
  std::vector<LineCost> costs;
  costs.reserve(lines.size());
  for (const auto& [location, counts] : lines) costs.push_back({location, counts, ratio(total(counts.slots), charged)});
  std::ranges::stable_sort(costs, std::greater{}, &LineCost::share);
  return costs;
}

std::optional<Location> location_of(const results::Listing& listing, std::size_t operation) {
  const auto& instruction = listing.instructions[listing.operations[operation].instruction];
  if (instruction.line == 0) return std::nullopt;
  return Location{listing.files[instruction.file], instruction.line};
}

gpu::BlockNeeds needs_of(const LaunchProfile& launch) {
  return {static_cast<std::uint32_t>(launch.block.count()), launch.registers_per_thread, launch.shared_bytes,
          launch.parameter_bytes};
}

std::uint64_t total(const results::Slots& slots) { return std::reduce(slots.values.begin(), slots.values.end()); }

void add(results::Slots& sum, const results::Slots& slots) {
  std::ranges::transform(sum.values, slots.values, sum.values.begin(), std::plus{});
}

void add(OperationCounts& sum, const OperationCounts& counts) {
  sum.issues += counts.issues;
  sum.lanes += counts.lanes;
  sum.splits += counts.splits;
  add(sum.slots, counts.slots);
  sum.transactions += counts.transactions;
  sum.fewest_transactions += counts.fewest_transactions;
  sum.bytes_wanted += counts.bytes_wanted;
  sum.bytes_moved += counts.bytes_moved;
  sum.lanes_watched += counts.lanes_watched;
  sum.lanes_rereading += counts.lanes_rereading;
}

}  // namespace warpsim::advice
