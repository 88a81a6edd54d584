#include "check/detectors/races.hpp"

#include <bit>

namespace warpsim::check {
namespace {

using ir::Opcode;
using ir::Order;

bool acquires(Order order) { return order == Order::Acquire || order >= Order::AcqRel; }
bool releases(Order order) { return order >= Order::Release; }

}  // namespace

void RaceDetector::on_block_start(const events::Block& block) {
  order_.start_block(block);
  history_.set_alone(++resident_blocks_ == 1);
}

void RaceDetector::on_block_end(const events::Block& block) {
  history_.set_alone(--resident_blocks_ == 1);
  if (block.slot < in_flight_.size()) in_flight_[block.slot].clear();
}

OriginId RaceDetector::origin_of_call(const events::Access& access, const AccessFacts& facts) const {
  const ir::Pc call = scene_.place_of(access.site, first_lane(access.site.lanes));
  return scene_.process.origins.id_of({facts.manner, call, &scene_.kernel()});
}

void RaceDetector::on_special_access(const Touch& touch, LaneMask lanes, std::span<const Piece> pieces) {
  if (touch.manner.is_strong()) return on_strong_access(touch, lanes, pieces);

  const events::Warp& warp = *touch.access->site.warp;
  if (touch.manner.is_asynchronous) {
    history_.add(touch, pieces);
    CopiesInFlight& in_flight = copies_of(warp);
    for (const Piece& piece : pieces) {
      const unsigned lane = piece.toucher.first_thread_at(std::countr_zero(piece.bytes)) % kWarpSize;
      in_flight.copies.push_back({touch, piece, lane, in_flight.groups_committed[lane]});
    }
    return;
  }
  // A matrix is moved by the warp as one, whichever lane is given which element.
  order_.sync_warp(warp, warp.alive);
  history_.add(touch, pieces);
  order_.sync_warp(warp, warp.alive);
}

/// An acquire covers its own read, and a release its own write.
void RaceDetector::on_strong_access(const Touch& touch, LaneMask lanes, std::span<const Piece> pieces) {
  const events::Access& access = *touch.access;
  const events::Site site{access.site.warp, access.site.pc, lanes};
  const Region* region = touch.target.region;
  if (touch.manner.polls() && region != nullptr && region->host_sees()) {
    order_.acquire_from_outside(site, scene_.process.works.host());
  }
  if (order_.has_released() || releases(scene_.instruction(site.pc).order)) list_flags(touch, lanes);

  if (access.kind != events::AccessKind::Store) read_flags(site);
  history_.add(touch, pieces);
  if (access.kind == events::AccessKind::Store) write_flags(site, lanes);
  if (access.kind != events::AccessKind::Atomic) flags_.clear();
}

/// The lanes of one atomic take their turns, so each may read what another has just released.
void RaceDetector::on_atomic_done(const events::Site& site, LaneMask written) {
  write_flags(site, written);
  if (written != 0 && count_lanes(site.lanes) > 1) read_flags(site);
  flags_.clear();
}

void RaceDetector::list_flags(const Touch& touch, LaneMask lanes) {
  const events::Access& access = *touch.access;
  const Region* region = touch.target.region;
  const std::size_t first = flags_.size();
  for (unsigned lane : EachLane(lanes)) {
    if (flags_.size() == first || flags_.back().flag.address != access.addresses[lane]) {
      flags_.push_back({.flag = {.address = access.addresses[lane],
                                 .owner = region == nullptr ? access.owner : nullptr,
                                 .is_far = touch.manner.scope != ir::Scope::Cta,
                                 .is_near = region == nullptr || scene_.facts.idioms().uses_block_scope(),
                                 .host_sees = region != nullptr && region->host_sees()}});
    }
    flags_.back().lanes |= lane_bit(lane);
  }
}

void RaceDetector::read_flags(const events::Site& site) {
  const ir::Instruction& instruction = scene_.instruction(site.pc);
  if (flags_.empty() || instruction.destinations.empty()) return;  // `red` reads nothing that the thread could use
  const bool at_once = acquires(instruction.order) || scene_.facts.idioms().draws_ticket(site.pc);
  for (const auto& [lanes, flag] : flags_) order_.read_flag({site.warp, site.pc, lanes}, flag, at_once);
}

void RaceDetector::write_flags(const events::Site& site, LaneMask written) {
  const bool at_once = releases(scene_.instruction(site.pc).order);
  for (const auto& [lanes, flag] : flags_) {
    if ((lanes & written) != 0) order_.write_flag({site.warp, site.pc, lanes & written}, flag, at_once);
  }
}

void RaceDetector::on_fence(const events::Site& site) {
  const ir::Instruction& fence = scene_.instruction(site.pc);
  if (fence.opcode != Opcode::Fence) return;
  order_.fence(site, fence.scope != ir::Scope::Cta, acquires(fence.order), releases(fence.order));
}

void RaceDetector::on_async_group(const events::Site& site) {
  const ir::Instruction& instruction = scene_.instruction(site.pc);
  if (instruction.opcode == Opcode::CpAsyncCommitGroup) {
    CopiesInFlight& in_flight = copies_of(*site.warp);
    for (unsigned lane : EachLane(site.lanes)) ++in_flight.groups_committed[lane];
  } else if (instruction.opcode == Opcode::CpAsyncWaitGroup) {
    land_copies(site, instruction.sources[0].bits);
  } else if (instruction.opcode == Opcode::CpAsyncWaitAll) {
    land_copies(site, std::nullopt);
  }
}

RaceDetector::CopiesInFlight& RaceDetector::copies_of(const events::Warp& warp) {
  const std::uint32_t slot = warp.block->slot;
  if (slot >= in_flight_.size()) in_flight_.resize(slot + 1);
  if (warp.index >= in_flight_[slot].size()) in_flight_[slot].resize(warp.index + 1);
  return in_flight_[slot][warp.index];
}

void RaceDetector::land_copies(const events::Site& site, std::optional<std::uint64_t> groups_left) {
  CopiesInFlight& in_flight = copies_of(*site.warp);
  std::erase_if(in_flight.copies, [&](const CopiesInFlight::Copy& copy) {
    const bool lands = has_lane(site.lanes, copy.lane) &&
                       (!groups_left || copy.group + *groups_left < in_flight.groups_committed[copy.lane]);
    if (lands) history_.land(copy.touch, copy.piece);
    return lands;
  });
}

void RaceDetector::on_mbarrier(const events::Site& site, events::MbarrierAction action, const events::Block& owner,
                               std::uint32_t offset) {
  using enum events::MbarrierAction;
  BlockOrder::Phases& barrier = order_.state_of(owner).mbarriers[offset];
  switch (action) {
    case Initialised:
      return;  // what an earlier use of it ordered stays ordered
    case Arrived:
      if (scene_.instruction(site.pc).opcode == Opcode::CpAsyncMbarrierArrive) land_copies(site, std::nullopt);
      return order_.arrive(site, barrier);
    case PhaseCompleted:
      return order_.complete_phase(barrier);
    case WaitSucceeded:
      return order_.end_wait(site, barrier);
  }
}

/// Only __syncwarp orders memory. But a read whose lane has gone on to a shuffle or a vote is over.
void RaceDetector::on_warp_sync(const events::Site& site, LaneMask members) {
  if (scene_.instruction(site.pc).opcode == Opcode::WarpSync) {
    order_.sync_warp(*site.warp, members);
  } else {
    order_.converge_warp(*site.warp, members);
  }
}

void RaceDetector::on_barrier_arrive(const events::Site& site, unsigned barrier) {
  const ir::Instruction& instruction = scene_.instruction(site.pc);
  order_.arrive_at_barrier(site, barrier, is_for_whole_block(instruction), instruction.opcode != Opcode::BarrierArrive);
}

}  // namespace warpsim::check
