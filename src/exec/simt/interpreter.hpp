#pragma once

// The two loops that give a warp a turn. They share what steps of control do, and differ in what they tell.

#include <algorithm>
#include <cstdint>

#include "exec/simt/cluster.hpp"

namespace warpsim::exec {

/// One host thread's use of compiled code.
struct Acceleration {
  Accelerator* accelerator = nullptr;
  std::uint32_t visits_to_sample = 1;
};

/// The worst first: what is to be done about a cluster whose warps have each had a turn.
enum class Round : std::uint8_t { Finished, Blocked, Spinning, Tired, Moved };

/// Gives the cluster's warps turns until it finishes or needs a decision. It tells nobody anything.
Round run_bare(Cluster& cluster, Acceleration& acceleration);

struct Allowance {
  std::uint32_t instructions = UINT32_MAX;  ///< Counted at the ends of basic blocks, unless `is_exact`.
  bool stops_before_timed = false;
  bool is_exact = false;  ///< So that another warp can come between a load and a store.

  ir::Pc last_pc_from(ir::Pc pc) const { return is_exact ? pc + instructions - 1 : Warp::kNowhere; }
};

/// A turn for a warp that `can_run`, told to its observer if it has one.
Turn run_observed(Warp& warp, Allowance allowance);

/// What the turns of one round add up to.
class RoundTally {
 public:
  void add(Turn turn) {
    Round part = turn == Turn::Tired ? Round::Tired : Round::Moved;
    if (turn == Turn::Spinning) part = Round::Spinning;
    best_ = std::max(best_, part);
    worst_ = std::min(worst_, part);
  }

  Round result(const Cluster& cluster) const { return cluster.finished() ? Round::Finished : best_; }

  /// Whether the next round can follow with no decision.
  bool all_moved(const Cluster& cluster) const { return result(cluster) == Round::Moved && worst_ == Round::Moved; }

 private:
  Round best_ = Round::Blocked;
  Round worst_ = Round::Moved;
};

}  // namespace warpsim::exec
