#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "advice/advice.hpp"
#include "base/error.hpp"
#include "device/context.hpp"
#include "device/grid/grid.hpp"
#include "device/modes/mode.hpp"
#include "device/modes/repeats.hpp"
#include "device/modes/timeline.hpp"
#include "device/modes/turn_lock.hpp"
#include "device/module.hpp"
#include "device/queue/scheduler.hpp"
#include "device/settings/launch_filter.hpp"
#include "device/system.hpp"
#include "exec/fault.hpp"
#include "memory/snapshot.hpp"
#include "report/journal/journal.hpp"
#include "timing/simulate.hpp"

namespace warpsim::device {
namespace {

using namespace std::chrono_literals;

/// What the first query in a row costs the host. Each further one costs twice as much, so a polling loop soon ends.
constexpr double kQuerySeconds = 1e-6;

/// Whether the work might wait for the thread that submitted it, or for work that is yet to be submitted.
bool may_wait(const Work& work) {
  if (const auto* launch = std::get_if<Launch>(&work)) return launch->function->may_wait();
  return std::holds_alternative<HostCall>(work) || std::holds_alternative<WaitValue>(work) ||
         std::holds_alternative<Sequence>(work);
}

/// Times launches on the cycle-level model, and keeps the simulated clock.
///
/// So that every run gives the same times, work is done as it is submitted, and only *appears* asynchronous: the
/// program sees it finished once the host's simulated clock has reached its end. That clock moves only when the host
/// waits or polls.
class ProfileMode final : public Mode {
 public:
  explicit ProfileMode(const System& system) : Mode(system), settings_(system.settings()), filter_(settings_) {
    if (!card().timing) throw Error("the card {} has no timing model, so it cannot be profiled", card().name);
    if (!settings_.results_folder.empty()) journal_.emplace(settings_.results_folder);
  }

  void submitted(Task& task, std::span<const TaskPtr> /*after*/, std::string_view /*where*/) override {
    task.seconds = now();
    task.may_wait = may_wait(task.work);
  }

  void queued(const TaskPtr& task) override {
    if (!task->may_wait) {
      system().scheduler().run_now(task);
    } else if (task->is_host_function) {
      system().scheduler().give_head_start(task, 100ms);
    } else {
      // A replay must have the memory to itself. Otherwise a wait that never shows as a spin may not stop the host.
      system().scheduler().give_head_start(task, settings_.what_if ? 24h : 5s);
    }
  }

  bool appears_finished(const Task& task) override {
    if (!task.finished) return false;
    const std::scoped_lock lock(mutex_);
    if (host_seconds_ >= task.seconds) return true;
    host_seconds_ = std::min(host_seconds_ + query_seconds_, task.seconds);
    query_seconds_ *= 2;
    return false;
  }

  void host_saw_finish(const Task& task) override {
    const std::scoped_lock lock(mutex_);
    if (task.seconds > host_seconds_) host_seconds_ = task.seconds + card().host.wait_microseconds * 1e-6;
    query_seconds_ = kQuerySeconds;
  }

  double now() const override {
    const std::scoped_lock lock(mutex_);
    return host_seconds_;
  }

  void note(const results::Activity& activity) override {
    if (journal_) journal_->append(activity);
  }

  void stamp(Task& /*task*/) override {}

  void run(Grid& grid) override {
    const auto exclusive = exclude_others();
    grid.yield = [this] { replays_.yield(); };
    if (!filter_.admits(grid.work().function->name())) {
      Mode::run(grid);
      return;
    }
    Task& task = grid.task();
    const std::uint64_t blocks = grid.launch().grid.count();

    std::unique_lock lock(mutex_);
    CardState& state = state_of(task);
    const double start = state.timeline.start_of_kernel(task.seconds + card().host.launch_microseconds * 1e-6, blocks);
    timing::WarmCaches caches = std::exchange(state.caches, {});
    auto profile = settings_.sample ? repeats_.estimate(grid.work()) : std::nullopt;
    lock.unlock();

    const bool timed = !profile;
    if (timed) {
      profile = time(grid, start, caches);
    } else {
      Mode::run(grid);
    }

    lock.lock();
    if (settings_.sample && timed) repeats_.record(grid.work(), *profile);
    state.caches = std::move(caches);
    state.timeline.place_kernel(start, profile->seconds, blocks);
    task.seconds = start + profile->seconds;
    profile->stream = task.stream;
    profile->start_seconds = start;
    if (journal_) journal_->append(std::move(*profile));
  }

  void copy(Task& task, const Copy& work) override {
    const auto exclusive = exclude_others();
    Mode::copy(task, work);
    const Residence to = residence_of(work.to.address);
    const Residence from = residence_of(work.from.address);
    if (to <= Residence::Pinned && from <= Residence::Pinned) return;  // the host's own time is not simulated
    const std::scoped_lock lock(mutex_);
    record(task, state_of(task).timeline.place_copy(task.seconds, bytes_in(work.extent), to, from));
  }

  void fill(Task& task, const Fill& work) override {
    const auto exclusive = exclude_others();
    Mode::fill(task, work);
    const std::scoped_lock lock(mutex_);
    record(task, state_of(task).timeline.place_fill(task.seconds, bytes_in(work.extent)));
  }

  void routine_starts(Task& task, const Routine& routine) override {
    const std::scoped_lock lock(mutex_);
    record(task, {.kind = results::Activity::Kind::Routine, .name = routine.name, .start_seconds = task.seconds});
  }

  std::optional<std::chrono::milliseconds> patience_at_exit() const override { return std::nullopt; }

 private:
  struct CardState {
    Timeline timeline;
    timing::WarmCaches caches;
  };

  static std::uint64_t bytes_in(const Extent& extent) { return extent.row_bytes * extent.rows * extent.slices; }

  const gpu::Card& card() const { return system().card(); }

  CardState& state_of(const Task& task) {
    const int device = task.context->device().ordinal();
    if (!cards_.contains(device)) cards_.emplace(device, CardState{Timeline(card())});
    return cards_.at(device);
  }

  /// While a launch is replayed, memory goes back and forth in time.
  std::unique_lock<TurnLock> exclude_others() {
    return settings_.what_if ? std::unique_lock(replays_) : std::unique_lock<TurnLock>();
  }

  void record(Task& task, results::Activity activity) {
    activity.track = task.stream;
    task.seconds = activity.start_seconds + activity.seconds;
    if (journal_) journal_->append(activity);
  }

  results::LaunchProfile time(Grid& grid, double start, timing::WarmCaches& caches) {
    auto posting = post(grid);
    timing::Options options{.sample = settings_.sample,
                            .first_cycle = static_cast<std::uint64_t>(std::llround(start / card().seconds(1)))};
    options.run_untimed = [&](std::uint64_t first, std::uint64_t end) {
      exec::RunOptions part = full_speed(grid);
      part.first_cluster = first;
      part.end_cluster = end;
      exec::run_grid(grid.launch(), part);
    };
    options.progress = [&](std::uint64_t blocks, std::uint64_t /*cycle*/) {
      posting.done() = blocks / grid.launch().cluster.count();
    };
    const timing::Options plain = options;

    options.spans = settings_.trace;
    if (settings_.warm_caches) options.caches = &caches;
    if (settings_.pipeline_cycles > 0) {
      options.window = {.sm = settings_.pipeline_sm, .cycles = settings_.pipeline_cycles};
      if (settings_.pipeline_begin > 0) options.window->begin = settings_.pipeline_begin;
    }

    std::optional<memory::Snapshot> before;
    if (settings_.what_if) before.emplace(system().memory());
    results::LaunchProfile profile = simulate(grid, options);
    if (before && !grid.has_waited_for_others()) replay(grid, plain, *before, profile);
    return profile;
  }

  /// Replays start with cold caches, so under `--warm-caches` their cycles are scaled by those of a cold one.
  void replay(Grid& grid, timing::Options options, const memory::Snapshot& before, results::LaunchProfile& profile) {
    const auto causes = advice::causes_to_replay(card(), profile);
    if (causes.empty()) return;
    const memory::Snapshot after(system().memory());
    const auto cycles_without = [&](std::optional<results::Cause> cause) {
      options.without = cause;
      grid.prepare_replay();
      before.restore();
      return static_cast<double>(simulate(grid, options).cycles);
    };
    try {
      const double warmth = settings_.warm_caches ? profile.cycles / cycles_without(std::nullopt) : 1;
      for (const results::Cause cause : causes) {
        profile.replays.push_back({cause, static_cast<std::uint64_t>(std::llround(warmth * cycles_without(cause)))});
      }
    } catch (const exec::Fault& fault) {
      tell_user(fmt::format("--what-if cannot replay a launch, which fails the second time: {}", fault.what()));
    }
    after.restore();
  }

  results::LaunchProfile simulate(const Grid& grid, timing::Options options) {
    const auto lowered = grid.work().function->lowered(grid.work().block.count());
    std::unique_lock lock(mutex_);
    options.listing = listings_[lowered];
    lock.unlock();
    results::LaunchProfile profile = timing::simulate(grid.launch(), *lowered, card(), options);
    lock.lock();
    if (!options.without) listings_[lowered] = profile.listing;
    return profile;
  }

  const Settings& settings_;
  LaunchFilter filter_;
  std::optional<report::Journal> journal_;
  TurnLock replays_;

  mutable std::mutex mutex_;
  double host_seconds_ = 0;
  double query_seconds_ = kQuerySeconds;
  std::map<int, CardState> cards_;
  std::map<std::shared_ptr<const lower::Kernel>, std::shared_ptr<const results::Listing>> listings_;
  Repeats repeats_;
};

}  // namespace

std::unique_ptr<Mode> make_profile_mode(const System& system) { return std::make_unique<ProfileMode>(system); }

}  // namespace warpsim::device
