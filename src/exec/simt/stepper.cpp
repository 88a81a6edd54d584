#include "exec/stepper.hpp"

#include <xmmintrin.h>

#include <algorithm>

#include "exec/simt/interpreter.hpp"

namespace warpsim::exec {
namespace {

Warp& warp_of(const Cluster& cluster, unsigned warp) {
  std::vector<Warp>& first = cluster.blocks.front()->warps;
  return warp < first.size() ? first[warp] : cluster.blocks[warp / first.size()]->warps[warp % first.size()];
}

bool is_blocked(const Cluster& cluster) {
  return std::ranges::all_of(cluster.blocks,
                             [](const auto& block) { return std::ranges::none_of(block->warps, &Warp::can_run); });
}

}  // namespace

Stepper::Stepper(const Launch& launch, events::Observer& observer, std::uint32_t first_slot)
    : cluster_(std::make_unique<Cluster>(launch, &observer, first_slot)) {}

Stepper::~Stepper() = default;

void Stepper::start(std::uint64_t cluster, std::uint32_t sm) { cluster_->start(cluster, sm); }

Pause Stepper::advance(unsigned warp, unsigned budget, std::uint64_t cycle) {
  Warp& chosen = warp_of(*cluster_, warp);
  if (!chosen.can_run()) return chosen.alive == 0 ? Pause::Exited : Pause::Waiting;
  chosen.home->cycle = cycle;
  Turn turn = run_observed(chosen, {.instructions = std::max(budget, 1U), .stops_before_timed = true});
  if (turn == Turn::Spinning) turn = chosen.choose();
  if (turn == Turn::Waiting) return Pause::Waiting;
  if (turn == Turn::Exited) return Pause::Exited;
  return chosen.code->steps[chosen.current.pc].timed ? Pause::Timed : Pause::Budget;
}

events::Site Stepper::next(unsigned warp) const {
  const Warp& chosen = warp_of(*cluster_, warp);
  return {&chosen, chosen.current.pc, chosen.current.lanes};
}

bool Stepper::is_waiting(unsigned warp) const {
  const Warp& chosen = warp_of(*cluster_, warp);
  return chosen.alive != 0 && !chosen.can_run();
}

bool Stepper::finished() const { return cluster_->finished(); }

std::uint64_t Stepper::spins() const { return cluster_->spins; }

void Stepper::throw_if_deadlocked(std::span<Stepper* const> resident) {
  std::vector<Cluster*> clusters;
  for (const Stepper* stepper : resident) {
    Cluster* cluster = stepper->cluster_.get();
    if (cluster->finished()) continue;
    if (is_blocked(*cluster)) Watch::raise_deadlock({&cluster, 1});
    clusters.push_back(cluster);
  }
  if (!clusters.empty() && Watch::examine_all(clusters) == Watch::Verdict::Stuck) Watch::raise_deadlock(clusters);
}

KernelFloatingPointMode::KernelFloatingPointMode() : saved_(_mm_getcsr()) {
  _mm_setcsr(_MM_MASK_MASK);  // round to nearest, keep subnormals, trap on nothing
}

KernelFloatingPointMode::~KernelFloatingPointMode() { _mm_setcsr(saved_); }

}  // namespace warpsim::exec
