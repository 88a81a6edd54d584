#include "timing/simulate.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/rounding.hpp"
#include "exec/launch.hpp"
#include "exec/stepper.hpp"
#include "gpu/occupancy.hpp"
#include "timing/chip/chip.hpp"
#include "timing/listing.hpp"
#include "timing/what_if.hpp"

namespace warpsim::timing {
namespace {

using results::LaunchProfile;

LaunchProfile blank_profile(const exec::Launch& launch, const lower::Kernel& lowered) {
  const ir::Kernel& kernel = launch.program->kernel();
  LaunchProfile profile;
  profile.grid = launch.grid;
  profile.block = launch.block;
  profile.registers_per_thread = lowered.registers;
  profile.shared_bytes = kernel.static_shared_bytes + launch.dynamic_shared_bytes;
  profile.parameter_bytes = kernel.parameter_bytes;
  profile.local_bytes = kernel.stack_bytes + lowered.spill_bytes;
  return profile;
}

gpu::BlockNeeds needs_of(const LaunchProfile& profile) {
  return {static_cast<std::uint32_t>(profile.block.count()), profile.registers_per_thread, profile.shared_bytes,
          profile.parameter_bytes};
}

/// Statements 4 and 11: registers and shared memory bound the blocks that an SM holds.
std::uint32_t blocks_per_sm(const gpu::Card& card, const LaunchProfile& profile, const Options& options) {
  const gpu::Occupancy occupancy = gpu::occupancy(card, needs_of(profile));
  if (occupancy.blocks == 0) {
    throw Error("an SM of the {} has too few {} for one block", card.name, gpu::name_of(occupancy.bound_by));
  }
  return options.without == results::Cause::Occupancy ? occupancy.allowed_by(gpu::Resource::Warps) : occupancy.blocks;
}

/// An SM can hold blocks that are partly over, up to twice as many as whole ones, while it has shared memory for them.
std::uint32_t places_per_sm(const gpu::Card& card, const LaunchProfile& profile, std::uint32_t blocks) {
  const gpu::Occupancy occupancy = gpu::occupancy(card, needs_of(profile));
  const std::uint32_t seats = FrontEnd::kSeats * card.sm.front_ends / divide_up(profile.block.count(), kWarpSize);
  return std::max(blocks, std::min({2 * blocks, seats, occupancy.allowed_by(gpu::Resource::Blocks),
                                    occupancy.allowed_by(gpu::Resource::SharedMemory)}));
}

Sample choose_sample(const exec::Launch& launch, std::uint64_t resident_blocks, const Options& options) {
  if (!options.sample) return Sample(launch.cluster_count());
  const auto interpret = [&launch](std::uint64_t first, std::uint64_t end) {
    exec::run_grid(launch, {.first_cluster = first, .end_cluster = end});
  };
  return {launch.cluster_count(), resident_blocks / launch.cluster.count(), launch.program->kernel(),
          options.run_untimed ? options.run_untimed : interpret};
}

std::shared_ptr<MemorySystem> memory_for(const gpu::Card& card, const Options& options) {
  if (options.caches == nullptr) return make_memory_system(card);
  if (!options.caches->memory) options.caches->memory = make_memory_system(card);
  return options.caches->memory;
}

/// Each slot in which a front end had a warp has been counted for an operation; the rest are slots without one.
void add_up_slots(LaunchProfile& profile, const gpu::Card& card) {
  for (const results::OperationCounts& counts : profile.operations) {
    for (std::size_t why = 0; why < results::kStalls; ++why) profile.slots.values[why] += counts.slots.values[why];
  }
  const std::uint64_t all =
      divide_up(profile.cycles, card.timing->front_end.clock_divider) * card.sms() * card.sm.front_ends;
  const std::uint64_t counted = std::reduce(profile.slots.values.begin(), profile.slots.values.end());
  profile.slots[Stall::NoWarp] = all - std::min(all, counted);
}

LaunchProfile time_launch(const exec::Launch& launch, const lower::Kernel& lowered, const gpu::Card& card,
                          const Options& options) {
  const Code code(launch.program->kernel(), lowered, card);
  LaunchProfile profile = blank_profile(launch, lowered);
  profile.operations.resize(code.operations.size());
  const std::uint32_t blocks = blocks_per_sm(card, profile, options);
  const std::uint32_t warps = divide_up(launch.block.count(), kWarpSize);

  const std::shared_ptr<MemorySystem> memory = memory_for(card, options);
  memory->start_launch(options.without, blocks * gpu::allocated_shared_bytes(card, needs_of(profile)));
  Feed feed(card, code, options.without, options.first_cycle, profile);
  std::optional<PipelineLog> log;
  if (options.window) log.emplace(*options.window, card, launch.grid, launch.cluster, warps);
  Simulation simulation{card, code, *memory, feed, profile, options.without, blocks, warps, log ? &*log : nullptr};
  if (card.timing->launch.frees_warps && launch.cluster.count() == 1 &&
      launch.grid.count() > std::uint64_t{blocks} * card.sms()) {
    simulation.places_per_sm = places_per_sm(card, profile, blocks);
  }
  Sample sample = choose_sample(launch, std::uint64_t{blocks} * card.sms(), options);

  const exec::KernelFloatingPointMode mode;
  const Cycles end = Chip(simulation, launch, options, sample).run();
  profile.cycles = end.count();
  if (log) profile.pipeline = log->finish(end);
  for (results::OperationCounts& counts : profile.operations) counts.slots[Stall::Issued] = counts.issues;
  sample.complete(profile);
  add_up_slots(profile, card);
  return profile;
}

}  // namespace

LaunchProfile simulate(const exec::Launch& launch, const lower::Kernel& lowered, const gpu::Card& card,
                       const Options& options) {
  if (!card.timing) throw Error("the card {} has no timing tables, so it cannot be profiled", card.name);
  const ir::Kernel& kernel = launch.program->kernel();
  const std::optional<lower::Kernel> changed =
      options.without ? mended(kernel, lowered, card, *options.without) : std::nullopt;

  LaunchProfile profile = time_launch(launch, changed ? *changed : lowered, card, options);
  if (options.without) profile.cycles = cycles_without(*options.without, profile, card);
  profile.seconds = card.seconds(profile.cycles);
  profile.listing =
      options.listing && !changed ? options.listing : make_listing(kernel, changed ? *changed : lowered, card);
  return profile;
}

}  // namespace warpsim::timing
