// A launch over host threads. Each runs one cluster at a time to its end. Only when one seems to wait for another
// does the thread set it aside and start more, up to as many as the card would hold.

#include <algorithm>
#include <exception>
#include <mutex>
#include <numeric>
#include <random>
#include <thread>

#include "exec/grid/helpers.hpp"
#include "exec/launch.hpp"
#include "exec/services.hpp"
#include "exec/simt/interpreter.hpp"
#include "exec/stepper.hpp"

namespace warpsim::exec {
namespace {

/// Rounds for which a cluster may loop before it is set aside.
constexpr unsigned kPatience = 64;
/// Rounds in which nothing starts or finishes before the clusters are watched for a deadlock.
constexpr unsigned kRoundsBeforeWatching = 16;
constexpr std::uint64_t kMostClustersClaimed = 64;
/// Warp instructions that one thread runs in about the time that it takes to wake another.
constexpr std::uint64_t kWorthSharing = 4096;
/// With a seed: the most instructions in a turn, and the most clusters that are shuffled among themselves. Programs
/// rely on blocks starting in about their order.
constexpr std::uint32_t kLongestSeededTurn = 24;
constexpr std::uint64_t kMostShuffled = 64;

/// What the threads of a launch share.
class Grid {
 public:
  Grid(const Launch& what, const RunOptions& how, unsigned threads)
      : launch(what),
        options(how),
        end_(std::min(how.end_cluster, what.cluster_count())),
        next_(how.first_cluster),
        claim_(std::clamp<std::uint64_t>((end_ - how.first_cluster) / (threads * kMostClustersClaimed), 1,
                                         kMostClustersClaimed)) {}

  /// Some clusters that no other thread will run; none at the end.
  std::pair<std::uint64_t, std::uint64_t> claim(std::uint64_t at_least) {
    const std::uint64_t count = std::max(claim_, at_least);
    const std::uint64_t first = std::min(next_.fetch_add(count, std::memory_order_relaxed), end_);
    const std::uint64_t end = std::min(first + count, end_);
    if (options.clusters_started != nullptr)
      options.clusters_started->fetch_add(end - first, std::memory_order_relaxed);
    return {first, end};
  }

  bool has_failed() const {
    if (launch.cancelled != nullptr && launch.cancelled->load(std::memory_order_relaxed)) {
      throw Fault(FaultKind::Cancelled, "the launch was cancelled");
    }
    return failed_.load(std::memory_order_relaxed);
  }

  void fail(std::exception_ptr fault) {
    if (!failed_.exchange(true)) fault_ = std::move(fault);
  }

  void rethrow() const {
    if (fault_) std::rethrow_exception(fault_);
  }

  /// A thread joins, leaves or gets something done: whoever thought itself stuck must look again.
  void note_progress(int joining = 0) {
    const std::lock_guard lock(mutex_);
    working_ += joining;
    stuck_ = 0;
    ++epoch_;
  }

  std::uint64_t epoch() const { return epoch_; }

  /// Counts a thread as stuck since `epoch`, once. Returns whether all are.
  bool all_stuck_with(std::uint64_t epoch) {
    const std::lock_guard lock(mutex_);
    return epoch == epoch_ && ++stuck_ == working_;
  }

  const Launch& launch;
  const RunOptions& options;

 private:
  std::uint64_t end_;
  std::atomic<std::uint64_t> next_;
  std::uint64_t claim_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr fault_;

  std::mutex mutex_;
  std::atomic<std::uint64_t> epoch_ = 0;
  int working_ = 0;
  int stuck_ = 0;
};

class Worker {
 public:
  explicit Worker(Grid& grid)
      : grid_(grid),
        launch_(grid.launch),
        most_resident_(std::max<std::uint64_t>(launch_.resident_blocks / launch_.cluster.count(), 1)),
        acceleration_{grid.options.accelerator} {
    if (grid.options.seed) random_.emplace(*grid.options.seed + launch_.id);
  }

  void run() {
    while (!grid_.has_failed()) {
      const bool started = set_aside_.size() < most_resident_ && start_another();
      if (set_aside_.empty()) {
        if (started) continue;
        return;
      }
      const bool finished = resume_all();
      if (started || finished) {
        stalled_rounds_ = 0;
        grid_.note_progress();
      } else {
        stall();
      }
    }
  }

 private:
  std::optional<std::uint64_t> next_cluster() {
    if (next_ == end_) {
      std::tie(next_, end_) = grid_.claim(random_ ? std::min(kMostShuffled, most_resident_) : 1);
      if (random_) {
        shuffled_.resize(end_ - next_);
        std::iota(shuffled_.begin(), shuffled_.end(), next_);
        std::ranges::shuffle(shuffled_, *random_);
      }
    }
    if (next_ == end_) return std::nullopt;
    return random_ ? shuffled_[end_ - ++next_] : next_++;
  }

  bool start_another() {
    const std::optional<std::uint64_t> index = next_cluster();
    if (!index) return false;
    if (idle_.empty()) {
      const auto slot = static_cast<std::uint32_t>(clusters_.size() * launch_.cluster.count());
      idle_.push_back(clusters_.emplace_back(std::make_unique<Cluster>(launch_, grid_.options.observer, slot)).get());
    }
    Cluster& cluster = *idle_.back();
    cluster.start(*index, static_cast<std::uint32_t>(*index * cluster.blocks.size()));

    // In a cooperative launch, a block that spins is waiting for the rest of the grid.
    unsigned patience = launch_.grid_workspace != 0 ? 1 : kPatience;
    if (random_) patience = 1 + (*random_)() % kPatience;
    while (patience-- > 0 && !grid_.has_failed()) {
      if (finishes_in_a_round(cluster)) return true;
    }
    set_aside_.push_back(&cluster);
    idle_.pop_back();
    return true;
  }

  /// Returns whether any finished.
  bool resume_all() {
    return 0 != std::erase_if(set_aside_, [&](Cluster* cluster) {
             if (grid_.has_failed() || !finishes_in_a_round(*cluster)) return false;
             idle_.push_back(cluster);
             return true;
           });
  }

  bool finishes_in_a_round(Cluster& cluster) {
    const Round round =
        grid_.options.observer != nullptr || random_ ? run_told(cluster) : run_bare(cluster, acceleration_);
    if (Cluster* blocked = &cluster; round == Round::Blocked) Watch::raise_deadlock({&blocked, 1});
    worked_ |= round != Round::Spinning;
    return round == Round::Finished;
  }

  /// Like `run_bare`. With a seed, it is one short turn for each warp.
  Round run_told(Cluster& cluster) {
    order_.clear();
    for (const std::unique_ptr<Block>& block : cluster.blocks) {
      for (Warp& warp : block->warps) order_.push_back(&warp);
    }
    if (random_) std::ranges::shuffle(order_, *random_);
    for (;;) {
      RoundTally round;
      for (Warp* warp : order_) {
        if (warp->can_run()) round.add(run_observed(*warp, next_allowance()));
      }
      if (random_ || !round.all_moved(cluster)) return round.result(cluster);
    }
  }

  Allowance next_allowance() {
    if (!random_) return {};
    return {.instructions = 1 + std::uint32_t((*random_)() % kLongestSeededTurn), .is_exact = true};
  }

  void stall() {
    if (launch_.services != nullptr) launch_.services->while_spinning();
    if (!std::exchange(worked_, false)) std::this_thread::yield();
    if (++stalled_rounds_ < kRoundsBeforeWatching) return;

    if (const std::uint64_t epoch = grid_.epoch(); epoch != watched_epoch_) {
      watched_epoch_ = epoch;
      counted_as_stuck_ = false;
      for (Cluster* cluster : set_aside_) cluster->watch.doubt();
    }
    const Watch::Verdict verdict = Watch::examine_all(set_aside_);
    if (verdict == Watch::Verdict::Moving) grid_.note_progress();
    if (verdict == Watch::Verdict::Stuck && !std::exchange(counted_as_stuck_, true) &&
        grid_.all_stuck_with(watched_epoch_)) {
      Watch::raise_deadlock(set_aside_);
    }
  }

  Grid& grid_;
  const Launch& launch_;
  std::uint64_t most_resident_;
  Acceleration acceleration_;
  std::optional<std::minstd_rand> random_;

  std::uint64_t next_ = 0;  ///< The clusters that it has claimed and not started.
  std::uint64_t end_ = 0;
  std::vector<std::uint64_t> shuffled_;

  std::vector<std::unique_ptr<Cluster>> clusters_;
  std::vector<Cluster*> idle_;
  std::vector<Cluster*> set_aside_;
  std::vector<Warp*> order_;

  bool worked_ = false;
  std::uint64_t stalled_rounds_ = 0;
  std::uint64_t watched_epoch_ = 0;
  bool counted_as_stuck_ = false;
};

unsigned threads_for(const Launch& launch, const RunOptions& options) {
  const Code& code = launch.program->code();
  const std::uint64_t clusters = std::min(options.end_cluster, launch.cluster_count()) - options.first_cluster;
  const bool is_short = !code.has_loops && !code.grows_stack && clusters < kWorthSharing &&
                        clusters * launch.block.count() * code.steps.size() < kWorthSharing * kWarpSize;
  if (options.observer != nullptr || options.seed || is_short) return 1;
  return std::clamp<std::uint64_t>(clusters, 1, std::max(options.threads, 1U));
}

}  // namespace

void run_grid(const Launch& launch, const RunOptions& options) {
  const unsigned threads = threads_for(launch, options);
  Grid grid(launch, options, threads);
  work_together(threads - 1, [&] {
    const KernelFloatingPointMode mode;
    grid.note_progress(+1);
    try {
      Worker(grid).run();
    } catch (...) {
      grid.fail(std::current_exception());
    }
    grid.note_progress(-1);
  });
  grid.rethrow();
}

}  // namespace warpsim::exec
