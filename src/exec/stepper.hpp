#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "events/observer.hpp"
#include "exec/fault.hpp"
#include "exec/launch.hpp"

namespace warpsim::ir {
struct Instruction;
}

namespace warpsim::exec {

class Cluster;

/// Why `Stepper::advance` returned.
enum class Pause : std::uint8_t {
  Budget,   ///< It ran far enough for now.
  Timed,    ///< The next instruction is one that `depends_on_time`.
  Waiting,  ///< All its lanes wait for other warps: see `is_waiting`.
  Exited,
};

/// Whether the result depends on when the instruction runs: a clock, an atomic, a volatile or ordered access, a
/// fence, a block or cluster barrier, an `mbarrier`, a sleep, or a call that leaves the kernel.
bool depends_on_time(const ir::Kernel& kernel, const ir::Instruction& instruction);

/// One resident cluster (without clusters, one block), for a caller that decides itself when each warp runs.
/// Warps are numbered through the cluster: rank * warps of a block + warp. Use it on one host thread.
class Stepper {
 public:
  /// Its blocks are told to the observer with the slots from `first_slot` on. The launch must outlive it.
  Stepper(const Launch& launch, events::Observer& observer, std::uint32_t first_slot);
  ~Stepper();

  /// Starts one of the launch's `cluster_count()` clusters, once the last has finished. `sm` is the first's `%smid`.
  void start(std::uint64_t cluster, std::uint32_t sm);

  /// Runs a warp for about `budget` instructions, and tells the observer its paths and accesses. Only the very first
  /// may be one that `depends_on_time`, and it sees `cycle` on the clock. Throws a Fault.
  Pause advance(unsigned warp, unsigned budget, std::uint64_t cycle);

  /// The instruction and the lanes that come next, after Pause::Timed.
  events::Site next(unsigned warp) const;

  bool is_waiting(unsigned warp) const;
  bool finished() const;

  /// How many times its warps gave way in a loop that may be a spin. While this grows, ask `throw_if_deadlocked`.
  std::uint64_t spins() const;

  /// For a caller that has seen no block finish for long, or has no warp left to run: each call compares the state
  /// of all resident clusters with that of earlier calls, and throws the Fault once they provably cannot go on.
  static void throw_if_deadlocked(std::span<Stepper* const> resident);

 private:
  std::unique_ptr<Cluster> cluster_;
};

/// While it lives, the calling thread has the floating-point mode that kernels need.
class KernelFloatingPointMode {
 public:
  KernelFloatingPointMode();
  KernelFloatingPointMode(const KernelFloatingPointMode&) = delete;
  KernelFloatingPointMode& operator=(const KernelFloatingPointMode&) = delete;
  ~KernelFloatingPointMode();

 private:
  unsigned saved_;
};

}  // namespace warpsim::exec
