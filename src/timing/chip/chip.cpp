#include "timing/chip/chip.hpp"

#include <algorithm>
#include <utility>

#include "base/rounding.hpp"
#include "exec/services.hpp"

namespace warpsim::timing {
namespace {

/// How far one SM may get ahead of the rest. The blocks of a cluster meet at barriers across SMs, and so keep close.
constexpr Cycles kLead{4096};
constexpr Cycles kLeadInClusters{16};

/// How many operations are issued between two looks at the progress, and for a deadlock.
constexpr std::uint64_t kIssuesBetweenLooks = 1 << 16;

}  // namespace

Chip::Chip(Simulation& simulation, const exec::Launch& launch, const Options& options, Sample& sample)
    : simulation_(simulation),
      launch_(launch),
      options_(options),
      sample_(sample),
      timing_(simulation.card.timing->launch),
      constants_(simulation.card.timing->constant.l3,
                 simulation.memory.idle_latency() + Cycles(simulation.card.timing->constant.miss_latency)),
      next_dispatch_to_(simulation.card.sms()) {
  const gpu::ChipLayout& layout = simulation.card.chip;
  for (std::uint32_t index = 0; index < layout.tpcs; ++index) {
    for (Sm& sm : tpcs_.emplace_back(index, simulation, constants_).sms) sms_.push_back(&sm);
  }
  // Packed onto as few SMs as hold it, a small grid runs as its work would on a full chip.
  const std::uint64_t sms_used =
      options.without == results::Cause::FewBlocks
          ? std::min<std::uint64_t>(sms_.size(), divide_up(launch.grid.count(), simulation.blocks_per_sm))
          : sms_.size();
  // The first blocks go one to each TPC, then to each TPC's next SM; only then does an SM get a second.
  for (std::uint32_t index = 0; index < simulation.blocks_per_sm && free_places_.size() < launch.grid.count();
       ++index) {
    for (std::uint32_t turn = 0; turn < sms_used; ++turn) {
      free_places_.push_back({turn % layout.tpcs * layout.sms_per_tpc + turn / layout.tpcs, index});
    }
  }
}

Cycles Chip::run() {
  Agenda& agenda = simulation_.agenda;
  const Cycles lead = launch_.cluster.count() > 1 ? kLeadInClusters : kLead;
  std::uint64_t issues_since_look = 0;
  dispatch(Cycles(timing_.cycles));
  while (idle_clusters_.size() < clusters_.size()) {
    if (!simulation_.finished.empty()) {
      ResidentCluster& cluster = *simulation_.finished.back();
      simulation_.finished.pop_back();
      finish(cluster);
    } else if (!simulation_.openings.empty()) {
      const Opening opening = simulation_.openings.back();
      simulation_.openings.pop_back();
      fill(opening);
    } else if (const Cycles now = agenda.first_cycle(); now == kNever) {
      get_unstuck();
    } else {
      const std::uint32_t sm = agenda.first_sm();
      agenda.set(sm, kNever);
      issues_since_look += sms_[sm]->run(agenda.first_cycle(), now + lead);
      end_ = std::max(end_, now);
      if (issues_since_look >= kIssuesBetweenLooks) {
        issues_since_look = 0;
        look_around(now);
      }
    }
  }
  report();
  return std::max(end_, simulation_.memory.drained());
}

void Chip::dispatch(Cycles now) {
  const std::uint32_t blocks = launch_.cluster.count();
  while (free_places_.size() >= blocks && sample_.has_next()) {
    if (idle_clusters_.empty()) {
      ResidentCluster& added = clusters_.emplace_back();
      added.stepper = std::make_unique<exec::Stepper>(launch_, simulation_.feed, (clusters_.size() - 1) * blocks);
      idle_clusters_.push_back(&added);
    }
    ResidentCluster& cluster = *idle_clusters_.back();
    idle_clusters_.pop_back();
    cluster.places.assign(free_places_.begin(), free_places_.begin() + blocks);
    free_places_.erase(free_places_.begin(), free_places_.begin() + blocks);

    // Both the dispatcher and each SM can start blocks only so fast.
    const Ticks turn = std::max<Ticks>(now, next_dispatch_);
    next_dispatch_ = turn + ticks_of(timing_.block_interval) * blocks;
    Cycles begin = whole_cycles(turn);
    for (const Place place : cluster.places) begin = std::max(begin, next_dispatch_to_[place.sm]);
    for (const Place place : cluster.places) next_dispatch_to_[place.sm] = begin + Cycles(timing_.sm_block_interval);
    start(cluster, sample_.take_next(begin), begin);
  }
}

void Chip::start(ResidentCluster& cluster, std::uint64_t index, Cycles now) {
  cluster.index = index;
  cluster.start = now;
  cluster.stepper->start(index, cluster.places.front().sm);
  cluster.reads.clear();
  const bool watched = index == 0 || options_.without == results::Cause::Rereads;

  cluster.warps.clear();
  for (const Place place : cluster.places) {
    std::uint32_t threads_left = launch_.block.count();
    for (Warp& warp : sms_[place.sm]->admit(place.index, now)) {
      warp.cluster = &cluster;
      warp.stream.start(*cluster.stepper, cluster.warps.size(), std::min(threads_left, kWarpSize),
                        watched ? &cluster.reads : nullptr);
      cluster.warps.push_back(&warp);
      threads_left -= kWarpSize;
    }
  }
  cluster.running = cluster.warps.size();
  cluster.warp_ends.resize(cluster.warps.size());
  for (Warp* const warp : cluster.warps) {
    const std::uint32_t in_block = warp->stream.index % simulation_.warps_per_block;
    warp->sm->start(*warp, now + Cycles(timing_.block_cycles + in_block * timing_.warp_cycles));
  }
  if (simulation_.feed.take_release()) cluster.warps.front()->sm->release(cluster, now);
}

void Chip::finish(ResidentCluster& cluster) {
  const Cycles now = std::ranges::max(cluster.warp_ends);
  end_ = std::max(end_, now);
  for (const Place place : cluster.places) {
    if (sms_[place.sm]->dismiss(place.index, now)) free_places_.push_back(place);
  }
  if (options_.spans) record_spans(cluster);
  blocks_done_ += cluster.places.size();
  idle_clusters_.push_back(&cluster);
  dispatch(now);
}

void Chip::fill(Opening opening) {
  if (const std::optional<std::uint32_t> place = sms_[opening.sm]->take_spare_place()) {
    free_places_.push_back({opening.sm, *place});
    dispatch(opening.from);
  }
}

void Chip::record_spans(const ResidentCluster& cluster) {
  if (cluster.index * cluster.places.size() >= results::kMostBlockSpans) return;
  for (std::uint32_t rank = 0; rank < cluster.places.size(); ++rank) {
    results::BlockSpan& span = simulation_.profile.block_spans.emplace_back();
    span.block = block_index(launch_.grid, launch_.cluster, cluster.index, rank);
    span.sm = cluster.places[rank].sm;
    span.begin = cluster.start.count();
    for (std::uint32_t warp = 0; warp < simulation_.warps_per_block; ++warp) {
      span.warp_ends.push_back(cluster.warp_ends[rank * simulation_.warps_per_block + warp].count());
    }
  }
}

void Chip::look_around(Cycles now) {
  if (launch_.cancelled != nullptr && *launch_.cancelled) {
    throw exec::Fault(exec::FaultKind::Cancelled, "the launch was cancelled");
  }
  if (options_.progress) options_.progress(blocks_done_ + sample_.skipped() * launch_.cluster.count(), now.count());

  std::uint64_t spins = 0;
  for (const ResidentCluster& cluster : clusters_) spins += cluster.stepper->spins();
  const bool spinning = std::exchange(spins_at_last_look_, spins) != spins;
  const bool stalled = std::exchange(blocks_done_at_last_look_, blocks_done_) == blocks_done_;
  if (spinning && stalled) throw_if_deadlocked();
}

void Chip::throw_if_deadlocked() {
  std::vector<exec::Stepper*> resident;
  for (const ResidentCluster& cluster : clusters_) {
    if (!cluster.stepper->finished()) resident.push_back(cluster.stepper.get());
  }
  if (resident.empty()) return;
  if (launch_.services != nullptr) launch_.services->while_spinning();
  exec::Stepper::throw_if_deadlocked(resident);
}

/// No warp has anything to issue: either some can be let go, or they wait for each other for ever.
void Chip::get_unstuck() {
  for (ResidentCluster& cluster : clusters_) {
    if (cluster.running != 0) cluster.warps.front()->sm->release(cluster, end_);
  }
  if (simulation_.agenda.first_cycle() != kNever || !simulation_.finished.empty()) return;
  look_around(end_);
  throw_if_deadlocked();
}

void Chip::report() {
  for (const Tpc& tpc : tpcs_) {
    add(simulation_.profile.texture_cache, tpc.tex.cache_use());
    for (const Sm& sm : tpc.sms) sm.report(simulation_.profile);
  }
  simulation_.memory.report(simulation_.profile);
}

}  // namespace warpsim::timing
