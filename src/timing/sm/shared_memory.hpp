#pragma once

#include <algorithm>

#include "gpu/timing.hpp"
#include "timing/feed/trace.hpp"

namespace warpsim::timing {

/// Statements 11 and 12: the banks of an SM's shared memory. It is no cache, so an access has no way to miss, and
/// costs only its passes. Each block's bytes are the engine's; how many blocks fit is decided by gpu::occupancy.
class SharedMemory {
 public:
  struct Service {
    Cycles delay;    ///< Of the result, beyond the operation's own latency.
    Cycles replays;  ///< How much longer conflicts keep the operation in its pipe.
  };

  explicit SharedMemory(const gpu::SharedTiming& timing)
      : pass_(ticks_of(timing.pass_cycles)),
        replay_(ticks_of(timing.replay_cycles)),
        atomic_turn_(Cycles(timing.atomic_cycles)),
        latency_(timing.latency),
        backlog_(timing.backlog_cycles) {}

  Cycles free_at() const { return Cycles(free_at_.count() / kTicksPerCycle) - backlog_; }
  Ticks busy() const { return busy_; }

  Service serve(const Access& access, Cycles now) {
    const Ticks start = std::max<Ticks>(now, free_at_);
    const std::uint32_t conflicts = access.passes.taken - access.passes.fewest;
    free_at_ = start + pass_ * access.passes.taken;
    busy_ += pass_ * access.passes.taken;

    // Atomic operations on one bank follow each other only as fast as each can read and write back.
    const Ticks replays = replay_ * access.passes.repeats;
    const Ticks waits =
        access.kind == events::AccessKind::Atomic ? atomic_turn_ * access.passes.repeats : pass_ * conflicts;
    return {whole_cycles(start - now + std::max(waits, replays)) + latency_, whole_cycles(replays)};
  }

  /// Lends the banks to the L1, or to a shuffle. Returns how much later than now the last pass starts.
  Cycles lend(std::uint32_t passes, Cycles now) {
    free_at_ = std::max<Ticks>(now, free_at_) + pass_ * passes;
    lent_ += pass_ * passes;
    return whole_cycles(free_at_ - pass_ - now);
  }
  Ticks lent() const { return lent_; }

 private:
  Ticks pass_;
  Ticks replay_;
  Ticks atomic_turn_;
  Cycles latency_;
  Cycles backlog_;
  Ticks free_at_;
  Ticks lent_;
  Ticks busy_;
};

}  // namespace warpsim::timing
