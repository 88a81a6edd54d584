#include "gpu/occupancy.hpp"

#include <algorithm>
#include <limits>

#include "base/rounding.hpp"

namespace warpsim::gpu {
namespace {

constexpr std::uint32_t kUnbounded = std::numeric_limits<std::uint32_t>::max();

std::uint64_t warps_of(const BlockNeeds& needs) {
  return std::max<std::uint64_t>(1, divide_up<std::uint64_t>(needs.threads, kWarpSize));
}

std::uint64_t registers_per_warp(const Card& card, const BlockNeeds& needs) {
  return round_up(std::uint64_t{needs.registers_per_thread} * kWarpSize, card.allocation.register_unit);
}

std::uint32_t blocks_by_registers(const Card& card, const BlockNeeds& needs) {
  if (needs.registers_per_thread == 0) return kUnbounded;
  if (card.allocation.registers == RegisterAllocation::PerBlock) {
    return card.registers_per_sm() / allocated_registers(card, needs);
  }
  const std::uint64_t warps_per_front_end =
      card.registers_per_sm() / card.sm.front_ends / registers_per_warp(card, needs);
  return warps_per_front_end * card.sm.front_ends / warps_of(needs);
}

std::uint32_t blocks_by_shared_memory(const Card& card, const BlockNeeds& needs) {
  if (needs.shared_bytes > card.sm.shared_bytes) return 0;
  const std::uint64_t bytes = allocated_shared_bytes(card, needs);
  return bytes == 0 ? kUnbounded : card.sm.shared_bytes / bytes;
}

}  // namespace

std::string_view name_of(Resource resource) {
  constexpr std::string_view kNames[] = {"warps", "blocks", "registers", "shared memory"};
  return kNames[static_cast<std::size_t>(resource)];
}

std::uint64_t allocated_registers(const Card& card, const BlockNeeds& needs) {
  const Allocation& rules = card.allocation;
  if (rules.registers == RegisterAllocation::PerWarp) return warps_of(needs) * registers_per_warp(card, needs);
  const std::uint64_t threads = round_up(warps_of(needs), rules.warp_unit) * kWarpSize;
  return round_up(threads * needs.registers_per_thread, rules.register_unit);
}

std::uint64_t allocated_shared_bytes(const Card& card, const BlockNeeds& needs) {
  const Allocation& rules = card.allocation;
  const std::uint64_t parameters = rules.parameters_in_shared ? needs.parameter_bytes : 0;
  return round_up(needs.shared_bytes + parameters + rules.reserved_shared_bytes, rules.shared_unit_bytes);
}

Occupancy occupancy(const Card& card, const BlockNeeds& needs) {
  Occupancy result;
  result.blocks_allowed = {static_cast<std::uint32_t>(card.sm.max_warps / warps_of(needs)), card.sm.max_blocks,
                           blocks_by_registers(card, needs), blocks_by_shared_memory(card, needs)};
  result.bound_by = std::ranges::min(kResources, {}, [&](Resource resource) { return result.allowed_by(resource); });
  result.blocks = result.allowed_by(result.bound_by);
  result.warps = result.blocks * warps_of(needs);
  result.fraction = static_cast<double>(result.warps) / card.sm.max_warps;
  return result;
}

std::uint32_t register_budget(const Card& card, std::uint32_t threads, std::uint32_t blocks) {
  std::uint32_t registers = card.limits.registers_per_thread;
  while (registers > 0 && blocks_by_registers(card, {threads, registers}) < blocks) --registers;
  return registers;
}

std::uint32_t max_threads_per_block(const Card& card, std::uint32_t registers_per_thread) {
  std::uint32_t threads = card.limits.threads_per_block / kWarpSize * kWarpSize;
  while (threads > 0 && blocks_by_registers(card, {threads, registers_per_thread}) == 0) threads -= kWarpSize;
  return threads;
}

}  // namespace warpsim::gpu
