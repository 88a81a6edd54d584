// Causes that lie in what a kernel executes, and in how its blocks fill the chip.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advice/rules.hpp"
#include "base/rounding.hpp"

namespace warpsim::advice {
namespace {

using results::Cause;
using results::Role;
using results::Stall;
using results::Unit;

/// A unit that is less busy than this has too little work for its overlap with another to matter.
constexpr double kUseWorthOverlapping = 0.15;

/// The waits that more warps would hide.
constexpr std::initializer_list<Stall> kLatencies = {
    Stall::ArithmeticResult, Stall::SharedResult, Stall::ConstantResult, Stall::MemoryResult,
    Stall::TextureResult,    Stall::Barrier,      Stall::Branch};

/// Fewer instructions cannot make a kernel quicker than its memory.
double room_above_memory(const Metrics& metrics) { return 1 - metrics.memory_use; }

/// More warps cannot make a kernel quicker than the busiest part of the chip.
double room_above_busiest(const Metrics& metrics) {
  return 1 - std::max({metrics.memory_use, metrics.front_end_use, std::ranges::max(metrics.unit_use.values)});
}

Blame blame_for_latency(const Subject& subject) {
  Blame blame;
  for (const Cost& cost : subject.costs) blame.add(cost.location, cost.share_of(kLatencies));
  return blame;
}

/// Where the kernel begins, for advice that is about its launch and no line of it.
std::vector<Location> heading_of(const results::Listing& listing) {
  for (const auto& [text, file, line] : listing.instructions) {
    if (line != 0) return {{listing.files[file], line}};
  }
  return {};
}

/// The branch that left an operation short of lanes: the first to split since the warp was last whole, or else the
/// next, which closes a loop. Null for a predicated operation, which a warp issues whichever way it goes.
const Cost* branch_behind(const std::vector<Cost>& costs, std::size_t index, double whole_warp) {
  const auto is_whole = [&](const Cost& cost) { return cost.counts.lanes >= whole_warp * cost.counts.issues; };
  for (std::size_t before = index + 1; before-- > 0;) {
    if (costs[before].counts.splits > 0) return &costs[before];
    if (is_whole(costs[before])) break;
  }
  for (std::size_t after = index; after < costs.size() && !is_whole(costs[after]); ++after) {
    if (costs[after].counts.splits > 0) return &costs[after];
  }
  return nullptr;
}

std::string occupancy_remedy(const Subject& subject) {
  const gpu::Card& card = subject.card;
  const gpu::Occupancy& occupancy = subject.metrics.occupancy;
  const gpu::BlockNeeds needs = needs_of(subject.launch);
  switch (occupancy.bound_by) {
    case gpu::Resource::Registers:
      return fmt::format(
          "Use fewer registers: a thread has {}, and at {} one more block would fit. Smaller blocks also "
          "pack more tightly.",
          needs.registers_per_thread, gpu::register_budget(card, needs.threads, occupancy.blocks + 1));
    case gpu::Resource::SharedMemory:
      return fmt::format("Use less shared memory, or more threads for the same: a block takes {} of the SM's {} bytes.",
                         gpu::allocated_shared_bytes(card, needs), card.sm.shared_bytes);
    case gpu::Resource::Blocks:
    case gpu::Resource::Warps:
      break;
  }
  return fmt::format("Use larger blocks: an SM holds at most {}, so it takes {} threads in each to fill it.",
                     card.sm.max_blocks, divide_up(card.sm.max_warps, card.sm.max_blocks) * kWarpSize);
}

}  // namespace

std::optional<Advice> find_divergence(const Subject& subject) {
  if (subject.metrics.divergent_branches == 0) return std::nullopt;
  // A block that is no multiple of 32 threads leaves lanes idle too, but no branch is to blame for those.
  const std::uint64_t threads = subject.launch.block.count();
  const double whole_warp = ratio(threads, divide_up(threads, kWarpSize));
  Blame blame;
  for (std::size_t index = 0; index < subject.costs.size(); ++index) {
    const Cost& cost = subject.costs[index];
    const double idle = 1 - ratio(cost.counts.lanes, whole_warp * cost.counts.issues);
    if (idle <= 0) continue;
    const double computing = cost.share - cost.share_of({Stall::MemoryResult, Stall::MemoryBusy, Stall::Barrier});
    if (const Cost* branch = branch_behind(subject.costs, index, whole_warp))
      blame.add(branch->location, computing * idle);
  }
  const Metrics& metrics = subject.metrics;

  return Advice{
      Cause::Divergence, blame.worst(),
      fmt::format("{:.3g}% of branches split their warp, and an instruction has {:.1f} of its 32 lanes active.",
                  100 * ratio(metrics.divergent_branches, metrics.branches), metrics.lanes_per_instruction()),
      "Let the 32 threads of a warp go the same way: branch on the warp's number, not the thread's, or sort "
      "the work so that like items are neighbours.",
      std::min(blame.total(), room_above_memory(metrics))};
}

std::optional<Advice> find_unit_imbalance(const Subject& subject) {
  const double sp = subject.metrics.unit_use[Unit::Sp];
  const double sfu = subject.metrics.unit_use[Unit::Sfu];
  if (std::min(sp, sfu) < kUseWorthOverlapping) return std::nullopt;
  Blame blame;
  for (const Cost& cost : subject.costs) blame.add(cost.location, cost.share_of({Stall::SfuBusy}));
  return Advice{Cause::UnitImbalance, blame.worst(),
                fmt::format("The SPs are busy {:.0f}% of the time and the SFUs {:.0f}%, and each stands idle while "
                            "warps queue for the other.",
                            100 * sp, 100 * sfu),
                "Alternate special functions with other arithmetic, in one loop, so that the front end can feed the "
                "SPs while the SFUs work.",
                std::min({blame.total(), sp, sfu, subject.running_share - 1 + room_above_busiest(subject.metrics)})};
}

std::optional<Advice> find_slow_integer(const Subject& subject) {
  Blame blame;
  double issues = 0;
  for (const Cost& cost : subject.costs) {
    if (cost.role != Role::SlowInteger) continue;
    blame.add(cost.location, cost.share);
    issues += cost.counts.issues;
  }
  if (issues == 0) return std::nullopt;
  const bool narrow_multiplier = subject.card.capability.major < 2;
  return Advice{
      Cause::SlowInteger, blame.worst(),
      fmt::format("{:.0f}% of the instructions only stand in for integer {}, which this card lacks.",
                  100 * ratio(issues, subject.metrics.warp_instructions),
                  narrow_multiplier ? "division and 32-bit multiplication" : "division and 64-bit multiplication"),
      fmt::format("Divide by constants, at best powers of two, or step an index rather than compute it anew{}.",
                  narrow_multiplier ? "; use __mul24 where 24 bits suffice" : ""),
      std::min(blame.total(), room_above_memory(subject.metrics))};
}

std::optional<Advice> find_low_occupancy(const Subject& subject) {
  const Metrics& metrics = subject.metrics;
  const gpu::Occupancy& occupancy = metrics.occupancy;
  if (occupancy.bound_by == gpu::Resource::Warps || metrics.waves <= 1) return std::nullopt;
  const Blame blame = blame_for_latency(subject);
  return Advice{Cause::Occupancy, blame.worst(),
                fmt::format("An SM holds {} of its {} warps, bound by {}, and for {:.0f}% of the time they all wait.",
                            occupancy.warps, subject.card.sm.max_warps, name_of(occupancy.bound_by),
                            100 * subject.share_of(kLatencies)),
                occupancy_remedy(subject),
                std::min(blame.total() * (1 - occupancy.fraction), room_above_busiest(metrics))};
}

std::optional<Advice> find_few_blocks(const Subject& subject) {
  const Metrics& metrics = subject.metrics;
  const std::uint64_t blocks = subject.launch.grid.count();
  const std::uint64_t wave = std::uint64_t{metrics.occupancy.blocks} * subject.card.sms();
  if (wave == 0 || blocks % wave == 0) return std::nullopt;

  const double idle_sms = subject.running_share - metrics.sm_use;
  const double empty_places = 1 - metrics.waves / std::ceil(metrics.waves);
  const std::string evidence =
      blocks < wave
          ? fmt::format("The grid has {} of the {} blocks that the {} SMs hold at once.", blocks, wave,
                        subject.card.sms())
          : fmt::format("The last wave has {} of the {} blocks that the chip holds at once.", blocks % wave, wave);
  return Advice{Cause::FewBlocks, heading_of(*subject.launch.listing), evidence,
                fmt::format("Split the work over more threads, in a multiple of {} blocks or in many waves.", wave),
                std::min(std::max(idle_sms, subject.share_of(kLatencies) * empty_places), room_above_busiest(metrics))};
}

}  // namespace warpsim::advice
