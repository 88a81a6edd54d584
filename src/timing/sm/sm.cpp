#include "timing/sm/sm.hpp"

#include <algorithm>

#include "base/rounding.hpp"
#include "timing/listing.hpp"

namespace warpsim::timing {
namespace {

using events::AccessKind;
using gpu::OperationClass;
using results::Unit;

/// Code lies in no memory that a program can address.
constexpr std::uint64_t kCodeAddress = std::uint64_t{1} << 54;
constexpr std::uint32_t kNoLine = ~std::uint32_t{0};

bool leaves_the_sm(Route route) { return route == Route::Memory || route == Route::Texture; }

/// Whether a timed operation concerns only its own block.
bool stays_in_block(const Operation& operation) {
  return operation.kind == OperationClass::Barrier || operation.kind == OperationClass::Clock ||
         operation.route == Route::Shared;
}

Stall busy_stall(Route route) {
  if (route == Route::Shared) return Stall::SharedBusy;
  return route == Route::Texture ? Stall::TextureBusy : Stall::MemoryBusy;
}

}  // namespace

Sm::Sm(std::uint32_t index, Simulation& simulation, TextureUnit& tex, ConstantCache& tpc_constants)
    : index_(index),
      simulation_(simulation),
      code_(simulation.code),
      timing_(*simulation.card.timing),
      log_(simulation.log != nullptr && simulation.log->sm() == index ? simulation.log : nullptr),
      registers_(0, 0),
      shared_(timing_.shared),
      constants_(timing_.constant.l1, tpc_constants),
      instructions_(timing_.constant.instruction_l1, tpc_constants),
      tex_(tex) {}

std::span<Warp> Sm::admit(std::uint32_t place, Cycles now) {
  const gpu::Card& card = simulation_.card;
  // Set up at the first block, since a small launch leaves most SMs without one.
  if (warps_.empty()) {
    const bool endless_sfus = simulation_.without == results::Cause::UnitImbalance;
    schedulers_.assign(card.sm.front_ends, {FrontEnd(timing_.front_end), BackEnd(card, endless_sfus)});
    for (std::uint32_t spare = simulation_.places_per_sm; spare-- > simulation_.blocks_per_sm;)
      spare_places_.push_back(spare);
    warps_.resize(std::size_t{simulation_.places_per_sm} * simulation_.warps_per_block);
    registers_ = RegisterFile(warps_.size(), code_.scoreboard_size);
    for (std::uint32_t slot = 0; Warp& warp : warps_) {
      warp.sm = this;
      warp.front_end = slot % card.sm.front_ends;
      warp.seat = slot / card.sm.front_ends;
      warp.stream.warp_on_chip = index_ * card.sm.max_warps + slot;
      warp.slot = slot++;
    }
  }
  ++use_.blocks;
  if (resident_blocks_++ == 0) active_since_ = now;
  return std::span(warps_).subspan(place * simulation_.warps_per_block, simulation_.warps_per_block);
}

void Sm::start(Warp& warp, Cycles first_issue) {
  ++schedulers_[warp.front_end].running;
  warp.started = first_issue;
  warp.line = kNoLine;
  warp.stores = {};
  warp.copies.clear();
  if (log_ != nullptr) log_->start_warp(warp);
  prepare(warp, {first_issue, 0, Stall::NoWarp}, first_issue);
  simulation_.agenda.set(index_, earliest().front_end.next_cycle());
}

bool Sm::has_room() const {
  const std::uint32_t seats = divide_up(simulation_.blocks_per_sm * simulation_.warps_per_block, schedulers_.size());
  const std::uint32_t needed = divide_up(simulation_.warps_per_block, schedulers_.size());
  return resident_blocks_ < simulation_.blocks_per_sm ||
         std::ranges::all_of(schedulers_, [&](const Scheduler& each) { return each.running + needed <= seats; });
}

bool Sm::dismiss(std::uint32_t place, Cycles now) {
  if (--resident_blocks_ == 0) use_.active_cycles += (now - active_since_).count();
  if (has_room()) return true;
  spare_places_.push_back(place);
  return false;
}

std::optional<std::uint32_t> Sm::take_spare_place() {
  if (spare_places_.empty() || !has_room()) return std::nullopt;
  const std::uint32_t place = spare_places_.back();
  spare_places_.pop_back();
  return place;
}

/// Within a cycle, the one that has gone longest without an issue is first at what they share.
Sm::Scheduler& Sm::earliest() {
  constexpr unsigned kAgeBits = 12;
  const auto rank = [](const Scheduler& each) {
    const Cycles next = each.front_end.next_cycle();
    const std::int64_t age = std::min<std::int64_t>((next - each.front_end.idle_since()).count(), (1 << kAgeBits) - 1);
    return (next.count() << kAgeBits) - age;
  };
  Scheduler* first = schedulers_.data();
  std::int64_t best = rank(*first);
  for (Scheduler& other : std::span(schedulers_).subspan(1)) {
    const std::int64_t its_rank = rank(other);
    first = its_rank < best ? &other : first;
    best = std::min(best, its_rank);
  }
  return *first;
}

inline Cycles Sm::free_at(Route route) const {
  switch (route) {
    case Route::Shared:
      return shared_.free_at();
    case Route::Memory:
      return std::max(simulation_.memory.room_at(index_),
                      timing_.shared.l1_lines_per_pass != 0 ? shared_.free_at() : Cycles());
    case Route::Texture:
      return std::max(tex_.room_at(), simulation_.memory.room_at(index_));
    default:
      return {};
  }
}

std::uint64_t Sm::run(Cycles horizon, Cycles limit) {
  const std::uint64_t issues_before = use_.issues;
  while (simulation_.finished.empty() && simulation_.openings.empty()) {
    Scheduler& scheduler = earliest();
    const Cycles now = scheduler.front_end.next_cycle();
    if (now > limit) break;
    Warp* const warp = scheduler.front_end.pick([&](const Warp& ready) {
      return std::max(scheduler.back_end.free_for(*ready.operation), free_at(ready.route));
    });
    if (warp == nullptr) continue;
    if (warp->reaches_outside && now > horizon) break;
    issue(scheduler, *warp, now);
  }
  simulation_.agenda.set(index_, earliest().front_end.next_cycle());
  return use_.issues - issues_before;
}

/// The slots since the last issue went unused for the reasons that kept this warp, the first to be able to go on.
inline void Sm::blame_idle_slots(const Scheduler& scheduler, const Warp& warp, gpu::Pipe pipe, Cycles now) {
  const FrontEnd& front_end = scheduler.front_end;
  std::int64_t slot = front_end.slots_before(front_end.idle_since());
  const std::int64_t end = front_end.slots_before(now);
  const auto blame = [&](const Wait& wait) {
    const std::int64_t slots = std::min(front_end.slots_before(wait.until), end) - slot;
    if (slots <= 0) return;
    if (wait.why != Stall::NoWarp) simulation_.profile.operations[wait.blame].slots[wait.why] += slots;
    slot += slots;
  };
  if (slot == end) return;
  const BackEnd::Holder& holder = scheduler.back_end.holder(pipe);
  blame({holder.replays_from, holder.operation, busy_stall(pipe)});
  if (slot == end) return;
  blame({holder.until, holder.operation, Stall::SharedBusy});
  blame({free_at(warp.route), last_on_route_[static_cast<std::size_t>(warp.route)], busy_stall(warp.route)});
  if (warp.started > front_end.idle_since()) blame({warp.started, 0, Stall::NoWarp});
  blame({now, warp.wait.blame, warp.wait.why});
}

void Sm::issue(Scheduler& scheduler, Warp& warp, Cycles now) {
  const Operation& operation = *warp.operation;
  const OperationId id = warp.stream.trace.operation();
  const LaneMask lanes = warp.stream.trace.lanes();
  const gpu::Pipe pipe = scheduler.back_end.pipe_for(operation, now);
  blame_idle_slots(scheduler, warp, pipe, now);
  scheduler.front_end.issue(warp);
  results::OperationCounts& counts = simulation_.profile.operations[id];
  ++counts.issues;
  counts.lanes += count_lanes(lanes);
  ++use_.issues;

  Wait pause{now + operation.pause, id, operation.pause_reason};
  if (warp.stream.trace.at_timed()) {
    const std::uint64_t nanoseconds = simulation_.feed.execute_timed(warp.stream, now);
    pause.extend({now + Cycles(nanoseconds * simulation_.card.clock.shader_mhz / 1000), id, Stall::Sleep});
    warp.accesses = warp.stream.trace.opening_accesses(id);
  }
  if (operation.kind == OperationClass::Fence) pause.extend({warp.stores.until, id, Stall::Fence});
  if (operation.groups.commits) warp.copies.commit(warp.stores);
  if (operation.groups.waits_until) pause.extend(warp.copies.await(*operation.groups.waits_until));

  Service service{{now + operation.latency, id, Stall::ArithmeticResult}, scheduler.back_end.hold_on(operation, pipe)};
  for (const Access& access : warp.accesses) serve(warp, operation, access, now, service);
  if (operation.takes_a_pass && warp.accesses.empty()) service.result.until += shared_.lend(1, now);
  scheduler.back_end.take(pipe, id, now, service.hold, service.replays);
  registers_.write(warp.slot, code_.writes_of(operation), service.result);
  if (log_ != nullptr) log_->add(warp, {now, id, lanes, pipe, service.hold + service.replays}, busy_stall(warp.route));

  prepare(warp, pause, now);
  if (simulation_.feed.take_release()) release(*warp.cluster, now);
}

void Sm::serve(Warp& warp, const Operation& operation, const Access& access, Cycles now, Service& service) {
  const OperationId id = access.operation;
  const std::span<const Transaction> transactions = warp.stream.trace.transactions_of(access);
  last_on_route_[static_cast<std::size_t>(access.route)] = id;
  switch (access.route) {
    case Route::Shared: {
      const SharedMemory::Service banks = shared_.serve(access, now);
      if (access.kind == AccessKind::Load) service.hold += Cycles(timing_.shared.operand_cycles);
      service.replays += banks.replays;
      service.result.extend({now + operation.latency + banks.delay, id, Stall::SharedResult});
      break;
    }
    case Route::Constant: {
      const Cycles replays =
          whole_cycles(ticks_of(timing_.constant.pass_cycles) * (access.passes.taken - access.passes.fewest));
      service.hold += replays;
      for (const Transaction sector : transactions) {
        service.result.extend(
            {constants_.read(sector.address, now) + operation.latency + replays, id, Stall::ConstantResult});
      }
      break;
    }
    case Route::Memory: {
      const MemoryRequest request{index_,
                                  access.kind,
                                  access.local,
                                  transactions,
                                  access.lanes,
                                  access.passes.taken,
                                  &code_.kernel.instructions[operation.pc],
                                  access.lane_bytes};
      const Cycles banks = access.l1_passes != 0 ? shared_.lend(access.l1_passes, now) : Cycles();
      const Wait over{simulation_.memory.access(request, now) + banks + operation.latency, id, Stall::MemoryResult};
      (operation.writes == 0 ? warp.stores : service.result).extend(over);
      break;
    }
    case Route::Texture:
      tex_busy_ += tex_.time_for(access.lanes);
      service.result.extend(
          {tex_.fetch(index_, access.lanes, transactions, now) + operation.latency, id, Stall::TextureResult});
      break;
    case Route::None:
      break;
  }
}

/// Finds the warp's next operation, and what it has to wait for beyond `wait`.
void Sm::prepare(Warp& warp, Wait wait, Cycles now) {
  Trace& trace = warp.stream.trace;
  if (!simulation_.feed.step(warp.stream, now)) {
    warp.wait = wait;
    warp.parked = warp.stream.pause != exec::Pause::Exited;
    if (!warp.parked) retire(warp, now);
    return;
  }
  const Operation& operation = code_.operations[trace.operation()];
  if (trace.turns()) wait = {wait.until + Cycles(timing_.front_end.divergence_cycles), wait.blame, Stall::Branch};
  if (operation.line != warp.line) {
    warp.line = operation.line;
    wait.extend({fetch(operation.line, now), trace.operation(), Stall::Branch});
  }
  registers_.await(warp.slot, code_.reads_of(operation), wait);

  warp.wait = wait;
  warp.operation = &operation;
  warp.accesses = {};
  warp.route = Route::None;
  if (operation.route != Route::None) {
    warp.accesses = trace.current_accesses();
    if (!warp.accesses.empty()) warp.route = warp.accesses.front().route;
  }
  if (operation.takes_a_pass && warp.route == Route::None) warp.route = Route::Shared;
  warp.reaches_outside = leaves_the_sm(warp.route);
  if (trace.at_timed()) {
    warp.route = operation.route;
    warp.reaches_outside = !stays_in_block(operation);
  } else if (trace.at_last() && warp.stream.pause == exec::Pause::Exited) {
    warp.reaches_outside = true;  // its place may go to the next block
  }
  schedulers_[warp.front_end].front_end.enqueue(warp);
}

/// When a line of code is there. The line after it is fetched meanwhile, so straight code seldom waits.
Cycles Sm::fetch(std::uint32_t line, Cycles now) {
  const std::uint64_t line_bytes = timing_.constant.instruction_l1.line_bytes;
  const std::uint64_t address = kCodeAddress + line * line_bytes;
  const Cycles arrival = instructions_.read(address, now);
  if (line < code_.operations.back().line) instructions_.read(address + line_bytes, now);
  return arrival;
}

void Sm::retire(Warp& warp, Cycles now) {
  const Cycles end = std::max(now + schedulers_[warp.front_end].front_end.period(), warp.started);
  use_.warp_cycles += (end - warp.started).count();
  ResidentCluster& cluster = *warp.cluster;
  cluster.warp_ends[warp.stream.index] = end;
  --schedulers_[warp.front_end].running;
  if (--cluster.running == 0) {
    simulation_.finished.push_back(&cluster);
  } else if (!spare_places_.empty() && has_room()) {
    simulation_.openings.push_back({index_, end});
  }
}

void Sm::release(ResidentCluster& cluster, Cycles now) {
  Cycles open = now + Cycles(timing_.price_of(OperationClass::Barrier).latency);
  do {
    for (Warp* const warp : cluster.warps) {
      if (!warp->parked || cluster.stepper->is_waiting(warp->stream.index)) continue;
      warp->parked = false;
      warp->sm->prepare(*warp, {open, warp->wait.blame, Stall::Barrier}, now);
      open += Cycles(timing_.front_end.barrier_cycles);
      if (warp->sm != this) simulation_.agenda.set(warp->sm->index_, warp->sm->earliest().front_end.next_cycle());
    }
  } while (simulation_.feed.take_release());
  simulation_.agenda.set(index_, earliest().front_end.next_cycle());
}

void Sm::report(results::LaunchProfile& profile) const {
  results::SmUse& use = profile.sms.emplace_back(use_);
  for (const Scheduler& scheduler : schedulers_) {
    for (std::size_t index = 0; index + 1 < gpu::kPipes; ++index) {
      const auto pipe = static_cast<gpu::Pipe>(index);
      const double share = pipe == gpu::Pipe::Multiplier ? 1.0 * timing_.units.multiplier / simulation_.card.sm.sps : 1;
      use.busy_cycles[unit_of(pipe)] += share * scheduler.back_end.busy(pipe).in_cycles() / schedulers_.size();
    }
  }
  use.busy_cycles[Unit::Shared] = shared_.busy().in_cycles();
  use.busy_cycles[Unit::LoadStore] = std::max(use.busy_cycles[Unit::LoadStore], shared_.lent().in_cycles());
  use.busy_cycles[Unit::Texture] = tex_busy_.in_cycles();
  add(profile.constant_cache, constants_.use());
}

}  // namespace warpsim::timing
