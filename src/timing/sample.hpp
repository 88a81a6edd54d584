#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ir/kernel.hpp"
#include "results/profile.hpp"
#include "timing/cycles.hpp"

namespace warpsim::timing {

/// Which of a launch's clusters are timed, in which order, and what the whole launch would have taken.
///
/// A wave is as many clusters as the chip holds at once. A sample times the first wave, the last (however ragged) and
/// some whole waves spread between them, one straight after the other; the waves in the gaps only run. What is left
/// out is priced at the pace at which the timed waves followed one another.
class Sample {
 public:
  using RunUntimed = std::function<void(std::uint64_t first, std::uint64_t end)>;

  /// Every cluster is timed.
  explicit Sample(std::uint64_t clusters) : clusters_(clusters), timed_(clusters) {}

  /// Some are, if the launch is long enough for that to pay.
  Sample(std::uint64_t clusters, std::uint64_t wave, const ir::Kernel& kernel, RunUntimed run_untimed);

  bool has_next() const { return started_ < timed_; }

  /// The cluster that starts `now`. Those that it skips over are run first.
  std::uint64_t take_next(Cycles now);

  std::uint64_t skipped() const { return next_ - started_; }

  /// Once the timed clusters have finished: runs any that remain, and scales the profile up to the whole launch.
  void complete(results::LaunchProfile& profile);

 private:
  std::uint64_t clusters_;
  std::uint64_t timed_;
  std::uint64_t wave_ = 1;
  bool spread_ = false;  ///< If not, the first clusters are timed and the rest run afterwards.
  RunUntimed run_untimed_;

  std::uint64_t started_ = 0;
  std::uint64_t next_ = 0;
  std::vector<double> mean_starts_;  ///< Of each whole wave that was timed.
};

}  // namespace warpsim::timing
