#include "check/detectors/barriers.hpp"

#include <fmt/format.h>

#include "base/rounding.hpp"

namespace warpsim::check {
namespace {

using ir::Opcode;
using results::FindingKind;

/// Null for an operation of the whole warp.
const ir::Operand* mask_operand_of(const ir::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Shfl:
    case Opcode::Vote:
      return instruction.has(ir::Modifier::Sync) ? &instruction.sources.back() : nullptr;
    case Opcode::Match:
    case Opcode::Redux:
    case Opcode::Elect:
    case Opcode::WarpSync:
      return &instruction.sources.back();
    default:
      return nullptr;
  }
}

unsigned first_thread_of(const events::Warp& warp, LaneMask lanes) {
  return warp.index * kWarpSize + first_lane(lanes);
}

constexpr std::string_view kMaskHelp =
    "the mask must name just the lanes that make the call, the same in each: take it from __ballot_sync before the "
    "branch, or let all the lanes take part";

}  // namespace

void BarrierDetector::on_block_start(const events::Block& block) {
  if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
  BlockState& state = blocks_[block.slot];
  state.warps.assign(divide_up<std::uint64_t>(scene_.run.block.count(), kWarpSize), {});
  state.first_arrivals = {};
  state.departed.reset();
}

void BarrierDetector::on_exit(const events::Site& site) {
  WarpState& warp = state_of(*site.warp);
  if (const LaneMask lanes = warp.last_access.lanes & site.lanes) warp.departed = {warp.last_access.pc, lanes};
  if (const LaneMask lanes = warp.last_shared_access.lanes & site.lanes) {
    blocks_[site.warp->block->slot].departed = {warp.last_shared_access.pc, first_thread_of(*site.warp, lanes)};
  }
}

bool BarrierDetector::went_round(ir::Pc meeting, ir::Pc access) const {
  return access > meeting && scene_.facts.leads_to(meeting, access);
}

void BarrierDetector::on_barrier_arrive(const events::Site& site, unsigned barrier) {
  state_of(*site.warp).last_shared_access.lanes &= ~site.lanes;
  const ir::Instruction& instruction = scene_.instruction(site.pc);
  if (!is_for_whole_block(instruction) || !instruction.has(ir::Modifier::Aligned)) return;

  std::optional<Thread>& first = blocks_[site.warp->block->slot].first_arrivals[barrier];
  if (!first) first = {site.pc, first_thread_of(*site.warp, site.lanes)};
  if (first->pc == site.pc) return;
  scene_.process.reporter.report(scene_.key(FindingKind::Barrier, site.pc), count_lanes(site.lanes), [&] {
    return scene_.finding(
        "the threads of a block wait at different barriers",
        {scene_.location(site, first_lane(site.lanes), "barrier reached"),
         scene_.location(first->pc, "barrier reached", site.warp->block->index, first->index)},
        "all threads of a block must reach the same __syncthreads(): move it out of the branch or loop");
  });
}

void BarrierDetector::on_barrier_complete(const events::Block& block, unsigned barrier) {
  BlockState& state = blocks_[block.slot];
  const std::optional<Thread> waiter = std::exchange(state.first_arrivals[barrier], std::nullopt);
  const std::optional<Thread> departed = std::exchange(state.departed, std::nullopt);
  if (!waiter || !departed || !went_round(waiter->pc, departed->pc)) return;
  scene_.process.reporter.report(scene_.key(FindingKind::Barrier, waiter->pc), 1, [&] {
    return scene_.finding(
        "some threads of the block go round this barrier, and use shared memory after it",
        {scene_.location(waiter->pc, "barrier reached", block.index, waiter->index),
         scene_.location(departed->pc, "reached without the barrier", block.index, departed->index)},
        "all threads of a block must reach the same __syncthreads(): move it out of the branch or loop");
  });
}

std::span<const LaneMask> BarrierDetector::on_warp_sync(std::span<const events::Site> sites) {
  LaneMask present = 0;
  for (const events::Site& site : sites) present |= site.lanes;

  std::array<LaneMask, kWarpSize> masks;
  LaneMask in_some = 0;
  LaneMask in_all = kAllLanes;
  for (const events::Site& site : sites) {
    const ir::Operand* operand = mask_operand_of(scene_.instruction(site.pc));
    const auto constant = operand != nullptr ? scene_.facts.idioms().constant_of(*operand) : present;
    if (constant == kAllLanes && site.lanes == kAllLanes) return groups_ = {kAllLanes};
    for (unsigned lane : EachLane(site.lanes)) {
      masks[lane] = constant ? *constant : site.warp->value_of(*operand, lane);
      in_some |= masks[lane];
      in_all &= masks[lane];
    }
  }

  groups_.clear();
  LaneMask rest = present;
  for (const events::Site& site : sites) {
    while ((rest & site.lanes) != 0) {
      const unsigned lane = first_lane(rest & site.lanes);
      const LaneMask group = (masks[lane] & present) | lane_bit(lane);
      LaneMask dissenters = 0;
      for (unsigned member : EachLane(in_some != in_all ? group : 0)) {
        if (((masks[member] ^ masks[lane]) & site.warp->alive) != 0) dissenters |= lane_bit(member);
      }
      check_mask(site, lane, masks[lane], dissenters);
      groups_.push_back(group);
      rest &= ~group;
    }
  }
  return groups_;
}

void BarrierDetector::check_mask(const events::Site& site, unsigned lane, LaneMask mask, LaneMask dissenters) {
  const Visit& departed = state_of(*site.warp).departed;
  const LaneMask truants = (mask & departed.lanes) != 0 && went_round(site.pc, departed.pc) ? mask & departed.lanes : 0;
  if (has_lane(mask, lane) && dissenters == 0 && truants == 0) return;

  scene_.process.reporter.report(scene_.key(FindingKind::Barrier, site, lane), 1, [&] {
    const std::string what =
        fmt::format("{} with the mask {:#010x}", name_of(scene_.instruction(site.pc).opcode), mask);
    std::string message;
    if (!has_lane(mask, lane)) {
      message = fmt::format("lane {} runs {}, which leaves it out", lane, what);
    } else if (dissenters != 0) {
      message = fmt::format("{} names lane {}, which gives another mask", what, first_lane(dissenters));
    } else {
      message = fmt::format("{} names lane {}, which goes round it", what, first_lane(truants));
    }
    return scene_.finding(message, {scene_.location(site, lane, "run")}, std::string(kMaskHelp));
  });
}

}  // namespace warpsim::check
