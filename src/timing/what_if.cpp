#include "timing/what_if.hpp"

#include <algorithm>
#include <map>

#include "gpu/timing.hpp"

namespace warpsim::timing {
namespace {

using results::Cause;

bool multiplies_or_divides(const ir::Instruction& instruction) {
  using enum ir::Opcode;
  const ir::Opcode opcode = instruction.opcode;
  return ir::is_integer(instruction.type()) && (opcode == Mul || opcode == Mad || opcode == Div || opcode == Rem);
}

/// A spill, or an access of an array that could not be kept in registers.
bool is_local(const lower::Operation& operation, const ir::Kernel& kernel) {
  if (!operation.access || operation.ordered) return false;
  const ir::Pc pc = operation.access->pc;
  return pc == lower::Access::kSpill || kernel.instructions[pc].space == ir::Space::Local;
}

/// Keeps the last operation of each slow instruction, which then waits for what the first would have waited for.
void shorten_slow_integers(lower::Block& block, const std::vector<bool>& slow) {
  std::map<ir::Pc, std::vector<lower::Operation*>> steps_of;
  for (lower::Operation& operation : block.operations) {
    if (slow[operation.pc] && !operation.access) steps_of[operation.pc].push_back(&operation);
  }
  std::vector<lower::Operation> kept;
  for (lower::Operation& operation : block.operations) {
    const auto steps = steps_of.find(operation.pc);
    if (steps == steps_of.end() || operation.access) {
      kept.push_back(operation);
    } else if (&operation == steps->second.back()) {
      kept.push_back(operation);
      kept.back().kind = gpu::OperationClass::Integer;
      const std::vector<lower::Register>& inputs = steps->second.front()->reads;
      kept.back().reads.insert(kept.back().reads.end(), inputs.begin(), inputs.end());
    }
  }
  block.operations = std::move(kept);
}

double busiest_partition(const results::LaunchProfile& profile) {
  double most = 0;
  for (const results::PartitionUse& partition : profile.partitions) most = std::max(most, partition.busy_cycles);
  return most;
}

}  // namespace

std::vector<bool> find_slow_integers(const ir::Kernel& kernel, const lower::Kernel& lowered) {
  std::vector<bool> seen(kernel.instructions.size());
  std::vector<bool> slow(kernel.instructions.size());
  for (const lower::Block& block : lowered.blocks) {
    for (const lower::Operation& operation : block.operations) {
      if (operation.access || !multiplies_or_divides(kernel.instructions[operation.pc])) continue;
      slow[operation.pc] = seen[operation.pc];
      seen[operation.pc] = true;
    }
  }
  return slow;
}

std::optional<lower::Kernel> mended(const ir::Kernel& kernel, const lower::Kernel& lowered, Cause cause) {
  if (cause != Cause::Spills && cause != Cause::SlowInteger) return std::nullopt;
  lower::Kernel result = lowered;
  const std::vector<bool> slow = find_slow_integers(kernel, lowered);
  for (lower::Block& block : result.blocks) {
    if (cause == Cause::Spills) {
      std::erase_if(block.operations, [&](const lower::Operation& each) { return is_local(each, kernel); });
    } else {
      shorten_slow_integers(block, slow);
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
