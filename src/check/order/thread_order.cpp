#include "check/order/thread_order.hpp"

#include <algorithm>

#include "base/rounding.hpp"

namespace warpsim::check {
namespace {

// A block's actors are its 1024 threads, its 32 warps and itself.
constexpr unsigned kFirstWarpActor = 1024;
constexpr unsigned kWholeBlockActor = 2047;

constexpr Clock::Actor actor_in(BlockSerial block, unsigned member) { return Clock::Actor{block} << 11 | member; }

bool knows(const Clock& clock, const Moment& moment, const Run& run) {
  return !clock.empty() &&
         (clock.at(actor_in(moment.block, kWholeBlockActor)) > moment.time ||
          clock.at(actor_in(moment.block, kFirstWarpActor + moment.thread / kWarpSize)) > moment.time ||
          clock.at(actor_in(moment.block, moment.thread)) > moment.time || run.work->is_known_to(clock));
}

bool knows(const Knowledge& knowledge, const Moment& moment, const Run& run, bool is_strong) {
  if (knows(knowledge.acquired, moment, run)) return true;
  return is_strong && (knows(knowledge.polled, moment, run) || knows(knowledge.read_far, moment, run) ||
                       knows(knowledge.read_near, moment, run));
}

/// How far the lanes, taken together, know each lane of their warp from partial __syncwarps.
std::array<Time, kWarpSize> met_by(const WarpOrder& warp, LaneMask lanes) {
  std::array<Time, kWarpSize> times{};
  if (warp.met.empty()) return times;
  for (unsigned lane : EachLane(lanes)) {
    for (unsigned other = 0; other < kWarpSize; ++other) times[other] = std::max(times[other], warp.met[lane][other]);
  }
  return times;
}

}  // namespace

void ThreadOrder::start_block(const events::Block& block) {
  flush_arrivals();
  if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
  if (!blocks_[block.slot]) blocks_[block.slot] = std::make_unique<BlockOrder>();

  BlockOrder& state = state_of(block);
  std::vector<WarpOrder> warps = std::move(state.warps);
  const std::uint32_t threads = run_.block.count();
  warps.resize(divide_up(threads, kWarpSize));
  for (unsigned warp = 0; warp < warps.size(); ++warp) warps[warp] = {lanes_below(threads - warp * kWarpSize)};
  state = {.serial = static_cast<BlockSerial>(run_.first_block + block.index), .warps = std::move(warps)};
}

bool ThreadOrder::precedes(const Moment& earlier, const Run& earlier_run, const BlockOrder& block, unsigned thread,
                           bool is_strong) const {
  const WarpOrder& warp = block.warps[thread / kWarpSize];
  const unsigned lane = thread % kWarpSize;
  if (earlier.block == block.serial) {
    if (earlier.thread == thread || earlier.time < block.barrier_time) return true;
    if (earlier.thread / kWarpSize == thread / kWarpSize) {
      if (earlier.time < warp.sync_time) return true;
      if (!warp.met.empty() && earlier.time < warp.met[lane][earlier.thread % kWarpSize]) return true;
    }
  }
  return (!warp.lanes.empty() && knows(warp.lanes[lane], earlier, earlier_run, is_strong)) ||
         knows(block.common, earlier, earlier_run, is_strong) ||
         (&earlier_run != &run_ && knows(run_.before, earlier, earlier_run));
}

void ThreadOrder::sync_warp(const events::Warp& warp, LaneMask lanes) {
  flush_arrivals();
  BlockOrder& block = state_of(*warp.block);
  WarpOrder& state = block.warps[warp.index];
  ++block.now;
  if ((warp.alive & ~lanes) == 0) {
    state.sync_time = block.now;
    state.met.clear();
  } else {
    std::array<Time, kWarpSize> times = met_by(state, lanes);
    for (unsigned lane : EachLane(lanes)) times[lane] = block.now;
    state.met.resize(kWarpSize);
    for (unsigned lane : EachLane(lanes)) state.met[lane] = times;
  }

  if (state.lanes.empty()) return;
  Knowledge pooled;
  for (unsigned lane : EachLane(lanes)) pool(pooled, state.lanes[lane]);
  for (unsigned lane : EachLane(lanes)) state.lanes[lane] = pooled;
}

void ThreadOrder::converge_warp(const events::Warp& warp, LaneMask lanes) {
  BlockOrder& block = state_of(*warp.block);
  WarpOrder& state = block.warps[warp.index];
  if ((warp.alive & ~lanes) == 0) state.convergence_time = ++block.now;
  if (state.lanes.empty()) return;

  // One lane acquires for its warp and tells the others by a shuffle, as cooperative groups do.
  flush_arrivals();
  Knowledge pooled;
  for (unsigned lane : EachLane(lanes)) pool_reads(pooled, state.lanes[lane]);
  for (unsigned lane : EachLane(lanes)) pool_reads(state.lanes[lane], pooled);
}

void ThreadOrder::arrive_at_barrier(const events::Site& site, unsigned barrier, bool is_whole_block, bool waits) {
  BlockOrder::Barrier& state = state_of(*site.warp->block).barriers[barrier];
  if (is_whole_block) {
    state.is_whole_block = true;
    return;
  }
  state.arrived.add(publish(site));
  if (waits) state.waiting.emplace_back(site.warp->index, site.lanes);
}

void ThreadOrder::complete_barrier(const events::Block& block, unsigned barrier) {
  flush_arrivals();
  BlockOrder& state = state_of(block);
  BlockOrder::Barrier& completed = state.barriers[barrier];
  for (const auto& [warp, lanes] : completed.waiting) acquire(state.warps[warp], lanes, completed.arrived.clock());
  if (completed.is_whole_block) {
    state.barrier_time = ++state.now;
    for (WarpOrder& warp : state.warps) {
      for (const Knowledge& knowledge : warp.lanes) pool(state.common, knowledge);
      warp.lanes.clear();
    }
  }
  if (completed.arrived.clock().empty()) {
    completed.is_whole_block = false;
  } else {
    completed = {};
  }
}

BlockOrder::Phases& ThreadOrder::cluster_barrier(const events::Block& member) const {
  return blocks_[member.slot - member.rank]->cluster;
}

void ThreadOrder::arrive(const events::Site& site, BlockOrder::Phases& barrier) {
  const events::Site& earlier = arrivals_.site;
  const bool continues = arrivals_.barrier == &barrier && earlier.warp == site.warp && earlier.pc == site.pc &&
                         earlier.lanes < (site.lanes & -site.lanes);
  if (!continues) flush_arrivals();
  BlockOrder& block = state_of(*site.warp->block);
  arrivals_ = {{site.warp, site.pc, earlier.lanes | site.lanes}, &barrier, &block, site.warp->index, ++block.now};
}

void ThreadOrder::flush_arrivals() {
  if (arrivals_.barrier == nullptr) return;
  arrivals_.barrier->arrived.add(snapshot(*arrivals_.block, arrivals_.warp, arrivals_.site.lanes, arrivals_.time));
  arrivals_ = {};
}

void ThreadOrder::complete_phase(BlockOrder::Phases& barrier) {
  flush_arrivals();
  barrier.completed = barrier.arrived.clock();
}

void ThreadOrder::end_wait(const events::Site& site, const BlockOrder::Phases& barrier) {
  flush_arrivals();
  acquire(state_of(*site.warp->block).warps[site.warp->index], site.lanes, barrier.completed);
}

void ThreadOrder::fence(const events::Site& site, bool is_far, bool acquires, bool releases) {
  flush_arrivals();
  const Knowledge& common = state_of(*site.warp->block).common;
  std::vector<Knowledge>& lanes = knowledge_of(*site.warp);
  for (unsigned lane : EachLane(acquires ? site.lanes : 0)) {
    Knowledge& own = lanes[lane];
    add(own.acquired, own.read_near);
    if (!is_far) continue;
    add(own.acquired, common.read_far);
    add(own.acquired, own.read_far);
    add(own.acquired, own.polled);
  }

  if (!releases) return;
  has_released_ = true;
  const Clock published = publish(site);
  for (unsigned lane : EachLane(site.lanes)) {
    lanes[lane].fenced_near = published;
    if (is_far) lanes[lane].fenced_far = published;
  }
}

void ThreadOrder::read_flag(const events::Site& site, const Flag& flag, bool acquires) {
  const BlockOrder& holder = state_of(flag.owner != nullptr ? *flag.owner : *site.warp->block);
  const auto found = holder.flags.find(flag.address);
  const Clock* near = found != holder.flags.end() ? &found->second.clock() : nullptr;
  const Clock* far = flag.owner == nullptr && flag.is_far ? works_.acquire(run_, flag.address) : nullptr;
  if (near == nullptr && far == nullptr) return;

  std::vector<Knowledge>& lanes = knowledge_of(*site.warp);
  for (unsigned lane : EachLane(site.lanes)) {
    Knowledge& own = lanes[lane];
    if (near != nullptr) add(acquires ? own.acquired : own.read_near, *near);
    if (far == nullptr) continue;
    if (acquires) {
      add(own.acquired, *far);
    } else {
      if (own.polled_flag != flag.address) add(own.read_far, own.polled);
      own.polled = *far;
      own.polled_flag = flag.address;
    }
  }
}

void ThreadOrder::write_flag(const events::Site& site, const Flag& flag, bool releases) {
  BlockOrder& block = state_of(*site.warp->block);
  const WarpOrder& warp = block.warps[site.warp->index];
  Clock near = releases ? publish(site) : Clock{};
  Clock far = releases ? near : block.common.fenced_far;
  for (unsigned lane : EachLane(releases || warp.lanes.empty() ? 0 : site.lanes)) {
    add(near, warp.lanes[lane].fenced_near);
    add(far, warp.lanes[lane].fenced_far);
  }
  has_released_ |= releases;

  const bool is_remote = flag.owner != nullptr && flag.owner != site.warp->block;
  if (is_remote && !far.empty()) state_of(*flag.owner).flags[flag.address].add(far);
  if (!is_remote && flag.is_near && !near.empty()) block.flags[flag.address].add(near);
  if (flag.owner != nullptr || !flag.is_far || far.empty()) return;
  works_.release(run_, flag.address, far);
  if (flag.host_sees) works_.tell_host(far);
}

void ThreadOrder::acquire_from_outside(const events::Site& site, const Clock& clock) {
  acquire(state_of(*site.warp->block).warps[site.warp->index], site.lanes, clock);
  works_.learn(run_, clock);
}

std::vector<Knowledge>& ThreadOrder::knowledge_of(const events::Warp& warp) {
  std::vector<Knowledge>& lanes = state_of(*warp.block).warps[warp.index].lanes;
  lanes.resize(kWarpSize);
  return lanes;
}

/// All that the lanes have done before `time`, and all that they know of.
Clock ThreadOrder::snapshot(const BlockOrder& block, unsigned warp, LaneMask lanes, Time time) const {
  const WarpOrder& state = block.warps[warp];
  Clock clock = run_.before;
  clock.join(block.common.acquired);
  const Clock* last = &block.common.acquired;
  for (unsigned lane : EachLane(state.lanes.empty() ? 0 : lanes)) {
    const Clock& acquired = state.lanes[lane].acquired;
    if (!acquired.is_copy_of(*std::exchange(last, &acquired))) clock.join(acquired);
  }

  const bool is_whole_warp = lanes == state.threads;
  clock.raise(actor_in(block.serial, kWholeBlockActor), block.barrier_time);
  clock.raise(actor_in(block.serial, kFirstWarpActor + warp), is_whole_warp ? time : state.sync_time);
  if (is_whole_warp) return clock;

  const std::array<Time, kWarpSize> met = met_by(state, lanes);
  for (unsigned lane : EachLane(state.met.empty() ? lanes : state.threads)) {
    clock.raise(actor_in(block.serial, warp * kWarpSize + lane), has_lane(lanes, lane) ? time : met[lane]);
  }
  return clock;
}

Clock ThreadOrder::publish(const events::Site& site) {
  BlockOrder& block = state_of(*site.warp->block);
  return snapshot(block, site.warp->index, site.lanes, ++block.now);
}

void ThreadOrder::acquire(WarpOrder& warp, LaneMask lanes, const Clock& clock) {
  if (clock.empty()) return;
  warp.lanes.resize(kWarpSize);
  for (unsigned lane : EachLane(lanes)) add(warp.lanes[lane].acquired, clock);
}

void ThreadOrder::add(Clock& into, const Clock& from) {
  if (from.empty() || into.is_copy_of(from)) return;
  for (const Join& join : joins_) {
    if (join.from.is_copy_of(from) && (join.into.is_copy_of(into) || join.result.is_copy_of(into))) {
      into = join.result;
      return;
    }
  }
  Join& join = joins_[next_join_++ % joins_.size()];
  join = {into, from, into};
  join.result.join(from);
  into = join.result;
}

void ThreadOrder::pool_reads(Knowledge& into, const Knowledge& from) {
  add(into.acquired, from.acquired);
  add(into.read_near, from.read_near);
  add(into.read_far, from.read_far);
  add(into.read_far, from.polled);
}

void ThreadOrder::pool(Knowledge& into, const Knowledge& from) {
  pool_reads(into, from);
  add(into.fenced_near, from.fenced_near);
  add(into.fenced_far, from.fenced_far);
}

}  // namespace warpsim::check
