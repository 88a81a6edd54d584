#include "timing/what_if.hpp"

#include <algorithm>

#include "gpu/timing.hpp"

namespace warpsim::timing {
namespace {

using results::Cause;

/// A spill, or an access of an array that could not be kept in registers.
bool is_local(const lower::Operation& operation, const ir::Kernel& kernel) {
  if (!operation.access || operation.ordered) return false;
  const ir::Pc pc = operation.access->pc;
  return pc == lower::Access::kSpill || kernel.instructions[pc].space == ir::Space::Local;
}

/// Adds an offset to the address of a global load, which a load from a tile of shared memory takes for free.
bool only_addresses_a_load(const lower::Operation& operation, const ir::Kernel& kernel) {
  const ir::Instruction& origin = kernel.instructions[operation.pc];
  return !operation.access && !operation.ordered && origin.opcode == ir::Opcode::Ld &&
         origin.space == ir::Space::Global;
}

double busiest_partition(const results::LaunchProfile& profile) {
  double most = 0;
  for (const results::PartitionUse& partition : profile.partitions) most = std::max(most, partition.busy_cycles);
  return most;
}

}  // namespace

std::optional<lower::Kernel> mended(const ir::Kernel& kernel, const lower::Kernel& lowered, const gpu::Card& card,
                                    Cause cause) {
  std::optional<lower::Kernel> result;
  if (cause == Cause::SlowInteger) {
    result = lower::lower(kernel, card, {.register_limit = lowered.registers, .fast_integers = true});
    result->registers = std::min(result->registers, lowered.registers);
  } else if (cause == Cause::Spills || cause == Cause::Rereads) {
    const auto is_needless = cause == Cause::Spills ? is_local : only_addresses_a_load;
    result = lowered;
    for (lower::Block& block : result->blocks) {
      std::erase_if(block.operations, [&](const lower::Operation& each) { return is_needless(each, kernel); });
    }
  }
  return result;
}

std::uint64_t cycles_without(Cause cause, const results::LaunchProfile& profile, const gpu::Card& card) {
  double cycles = profile.cycles;
  if (cause == Cause::UnitImbalance) {
    for (const results::SmUse& sm : profile.sms) cycles = std::max(cycles, sm.busy_cycles[results::Unit::Sfu]);
  } else if (cause == Cause::FewBlocks) {
    double active = 0;
    for (const results::SmUse& sm : profile.sms) active += sm.active_cycles;
    const double spread = card.timing->launch.cycles + std::max(active / card.sms(), busiest_partition(profile));
    cycles = std::min(cycles, spread);
  }
  return std::max<std::uint64_t>(1, cycles);
}

}  // namespace warpsim::timing
