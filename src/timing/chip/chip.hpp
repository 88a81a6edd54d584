#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "exec/launch.hpp"
#include "timing/chip/tpc.hpp"
#include "timing/sample.hpp"
#include "timing/simulate.hpp"
#include "timing/simulation.hpp"

namespace warpsim::timing {

/// Statement 1: the chip is its TPCs, the memory behind them, and a dispatcher that gives each block, in order, to
/// wherever room appears.
///
/// There is no loop over cycles. The SM whose next issue is earliest runs, for as long as no other could tell the
/// difference; so all that SMs share sees their requests in the order of time, and the same order on every run.
class Chip {
 public:
  Chip(Simulation& simulation, const exec::Launch& launch, const Options& options, Sample& sample);

  /// Runs the sample's blocks to their end, fills in the profile's SMs and caches, and returns the time taken.
  Cycles run();

 private:
  void dispatch(Cycles now);
  void start(ResidentCluster& cluster, std::uint64_t index, Cycles now);
  void finish(ResidentCluster& cluster);
  void fill(Opening opening);
  void record_spans(const ResidentCluster& cluster);
  void look_around(Cycles now);
  void throw_if_deadlocked();
  void get_unstuck();
  void report();

  Simulation& simulation_;
  const exec::Launch& launch_;
  const Options& options_;
  Sample& sample_;
  const gpu::LaunchTiming& timing_;

  ConstantCache constants_;
  std::deque<Tpc> tpcs_;
  std::vector<Sm*> sms_;

  std::deque<Place> free_places_;  ///< In the order in which they came free.
  std::deque<ResidentCluster> clusters_;
  std::vector<ResidentCluster*> idle_clusters_;
  Ticks next_dispatch_;
  std::vector<Cycles> next_dispatch_to_;  ///< For each SM.
  Cycles end_;

  std::uint64_t blocks_done_ = 0;
  std::uint64_t blocks_done_at_last_look_ = 0;
  std::uint64_t spins_at_last_look_ = 0;
};

}  // namespace warpsim::timing
