#include "exec/simt/block.hpp"

#include <algorithm>
#include <new>

#include "base/rounding.hpp"
#include "exec/access.hpp"
#include "exec/simt/special_registers.hpp"
#include "memory/address_space.hpp"

namespace warpsim::exec {
namespace {

/// A card hands out shared memory in units, and does not fault inside the last.
constexpr std::size_t kSharedUnit = 128;

/// Frames here hold what a card's compiler keeps in registers, so the program's stack limit must go further.
constexpr std::size_t kStackAllowance = 16;

}  // namespace

Block::Block(Cluster& owner, const Launch& launch, events::Observer* observer)
    : warps(divide_up(launch.block.count(), kWarpSize)),
      cluster(owner),
      launch_(launch),
      code_(launch.program->code()),
      observer_(observer),
      program_shared_bytes_(launch.dynamic_shared_bytes == 0
                                ? code_.kernel.static_shared_bytes
                                : code_.kernel.dynamic_shared_start + launch.dynamic_shared_bytes),
      arrived_lanes_(warps.size()) {
  const std::size_t shared_bytes =
      code_.uses_reserved_shared ? reserved_shared_start() + kReservedSharedBytes : program_shared_bytes_;
  const std::size_t shared_room = round_up(shared_bytes, kSharedUnit);
  const std::size_t parameter_room = round_up(launch.parameters.size(), sizeof(CacheLine));
  const std::size_t stack_room = round_up<std::size_t>(
      code_.kernel.stack_bytes + (code_.grows_stack ? kStackAllowance * launch.stack_bytes : 0), 16);

  // Large stacks cost nothing until they are touched, as calloc takes fresh pages for them.
  const std::size_t warp_bytes = code_.register_bytes + stack_room * kWarpSize;
  storage_.reset(static_cast<std::byte*>(std::calloc(
      1, sizeof(CacheLine) + code_.block_wide_bytes + shared_room + parameter_room + warps.size() * warp_bytes)));
  if (!storage_) throw std::bad_alloc();
  auto* next = memory::host_pointer(round_up(memory::address_of(storage_.get()), sizeof(CacheLine)));
  const auto take = [&](std::size_t bytes) { return std::exchange(next, next + bytes); };

  std::byte* block_wide = take(code_.block_wide_bytes);
  shared = {take(shared_room), shared_bytes};
  windows.all[Windows::kShared] = {0, shared_room, shared.data()};
  windows.all[Windows::kParam] = {0, launch.parameters.size(), take(parameter_room)};
  std::ranges::copy(launch.parameters, windows.all[Windows::kParam].host);
  windows.all[Windows::kLocal] = {0, stack_room, take(stack_room * kWarpSize * warps.size()), stack_room};

  auto* constants = reinterpret_cast<std::byte*>(const_cast<CacheLine*>(code_.constants.data()));
  for (std::uint32_t number = 0; number < warps.size(); ++number) {
    Warp& warp = warps[number];
    warp.block = warp.home = this;
    warp.index = number;
    warp.banks = {take(code_.register_bytes), constants, block_wide};
    warp.launch = &launch;
    warp.observer = observer;
    warp.scrutinised = observer != nullptr;
    warp.code = &code_;
    warp.local = windows.all[Windows::kLocal].host + number * kWarpSize * stack_room;
    fill_thread_rows(code_.thread_rows, warp);
  }
  fill_uniform_rows(code_.launch_rows, warps[0]);
}

void Block::start(Dim3 block_position, std::uint32_t on_sm) {
  position = block_position;
  index = launch_.grid.index_of(position);
  sm = on_sm;
  fill_uniform_rows(code_.block_rows, warps[0]);

  const std::uint32_t frame_bytes = code_.kernel.functions[0].frame_bytes;
  for (Warp& warp : warps) warp.start(kAllLanes, frame_bytes);
  warps.back().start(lanes_below(launch_.block.count() - (warps.size() - 1) * kWarpSize), frame_bytes);
  living_warps = lanes_below(warps.size());
  if (observer_ != nullptr) observer_->on_block_start(*this);
}

std::optional<memory::Range> Block::mapping_at(std::uint64_t address) {
  for (const memory::Range& mapping : mappings_) {
    if (mapping.contains(address)) return mapping;
  }
  const std::optional<memory::Range> mapping = launch_.memory->mapping_at(address);
  constexpr std::size_t kMostRemembered = 16;
  if (mappings_.size() == kMostRemembered) mappings_.erase(mappings_.begin());
  if (mapping) mappings_.push_back(*mapping);
  return mapping;
}

void Block::arrive(Warp& warp, const Step& step) {
  const LaneMask lanes = warp.current.lanes;
  const unsigned lane = first_lane(lanes);
  const unsigned number = warp.row<std::uint32_t>(step.slots[1])[lane];
  if (number >= kBarriers) raise(FaultKind::IllegalInstruction, step, warp, lane, "a block has only barriers 0 to 15");
  if (observer_ != nullptr) observer_->on_barrier_arrive(site_of(step, warp, lanes), number);

  const auto mode = step.mode<BarrierMode>();
  Barrier& barrier = barriers_[number];
  barrier.expected = warp.row<std::uint32_t>(step.slots[2])[lane];
  if (mode.reduction != ir::Operation::None) {
    barrier.voters += count_lanes(lanes);
    barrier.votes += count_lanes(lanes & warp.predicate(step.slots[3]));
  }
  ++warp.current.pc;
  if (mode.waits) {
    warp.current.wait = Wait::Barrier;
    warp.current.awaited = number;
  }
  barriers_in_use_ |= lane_bit(number);
  arrived_lanes_[warp.index][number] |= lanes;
  count_if_whole(warp, number);
}

void Block::count_if_whole(Warp& warp, unsigned number) {
  Barrier& barrier = barriers_[number];
  LaneMask& arrived = arrived_lanes_[warp.index][number];
  if (arrived != 0 && (warp.alive & ~arrived) == 0) {
    arrived = 0;
    barrier.warps |= lane_bit(warp.index);
    ++barrier.arrivals;
  }
  const bool has_its_count = barrier.expected != 0 && barrier.arrivals * kWarpSize >= barrier.expected;
  if (has_its_count || (barrier.warps != 0 && (living_warps & ~barrier.warps) == 0)) complete(number);
}

/// Threads that have exited are not waited for.
void Block::reconsider_barriers(Warp& warp) {
  for (const unsigned number : EachLane(barriers_in_use_ | 1)) count_if_whole(warp, number);
}

void Block::complete(unsigned number) {
  const Barrier barrier = std::exchange(barriers_[number], {});
  if (observer_ != nullptr) observer_->on_barrier_complete(*this, number);
  if (!has_lane(barriers_in_use_, number)) {  // every warp arrived together
    for (Warp& warp : warps) warp.current.wait = Wait::None;
    return;
  }

  for (const unsigned member : EachLane(barrier.warps)) {
    Warp& warp = warps[member];
    if (barrier.voters != 0) {
      warp.for_each_group([&](const Group& group) {
        if (group.wait == Wait::Barrier && group.awaited == number) give_reduction(warp, group, barrier);
      });
    }
    warp.release(Wait::Barrier, number);
  }
  if (std::ranges::none_of(arrived_lanes_, [&](const auto& arrived) { return arrived[number] != 0; })) {
    barriers_in_use_ &= ~lane_bit(number);
  }
}

void Block::give_reduction(Warp& warp, const Group& group, const Barrier& barrier) const {
  const Step& step = code_.steps[group.pc - 1];
  const ir::Operation reduction = step.mode<BarrierMode>().reduction;
  if (reduction == ir::Operation::Popc) {
    for (const unsigned lane : EachLane(group.lanes)) warp.row<std::uint32_t>(step.slots[0])[lane] = barrier.votes;
  } else if (reduction != ir::Operation::None) {
    const bool holds = reduction == ir::Operation::And ? barrier.votes == barrier.voters : barrier.votes != 0;
    warp.set_predicate(step.slots[0], holds ? kAllLanes : 0, group.lanes);
  }
}

}  // namespace warpsim::exec
