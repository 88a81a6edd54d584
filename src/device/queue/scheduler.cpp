#include "device/queue/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "base/threads.hpp"

namespace warpsim::device {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 250us;
constexpr auto kGivingWay = 1ms;  // how long a waiting host lets earlier work of other streams go first
constexpr int kTicksBeforeDozing = 40;
constexpr std::size_t kMostWorkers = 160;  // a card runs 128 kernels at once, and copies beside them
constexpr std::size_t kMostUnfinished = 1 << 16;

thread_local bool inside_task = false;

}  // namespace

void Scheduler::submit(const TaskPtr& task, std::span<const TaskPtr> after) {
  const Lock lock(mutex_);
  task->sequence = ++submissions_;
  ++unfinished_;
  ++changes_;
  for (const TaskPtr& predecessor : after) {
    if (!predecessor) continue;
    if (predecessor->finished) {
      task->seconds = std::max(task->seconds, predecessor->seconds);
    } else {
      predecessor->successors.push_back(task);
      ++task->unfinished_predecessors;
    }
  }
  if (task->unfinished_predecessors == 0) {
    ready_.insert(task);
    ensure_watcher();
  }
}

void Scheduler::wait(const TaskPtr& task) {
  if (task->finished) return;
  if (inside_task) throw Failure(Status::NotPermitted, "a stream's host function may not wait for the device");
  Lock lock(mutex_);
  ++waiting_threads_;
  ++changes_;
  bool gave_way = false;
  while (!task->finished) {
    TaskPtr next = ready_task_leading_to(*task);
    if (next && (gave_way || next == *ready_.begin())) {
      run(std::move(next), lock);
      continue;
    }
    task->awaited = true;
    if (next || running_ == 0) hurry();
    if (next) {
      gave_way = progress_.wait_for(lock, kGivingWay) == std::cv_status::timeout;
    } else {
      progress_.wait(lock);
    }
  }
  --waiting_threads_;
  ++changes_;
  ensure_watcher();
}

void Scheduler::nudge() {
  const Lock lock(mutex_);
  if (running_ == 0) hurry();
}

void Scheduler::wait_for_room() {
  if (unfinished_ < kMostUnfinished || inside_task) return;
  Lock lock(mutex_);
  ++waiting_threads_;
  while (unfinished_ > kMostUnfinished / 2) progress_.wait_for(lock, 1ms);
  --waiting_threads_;
}

void Scheduler::run_now(const TaskPtr& task) {
  Lock lock(mutex_);
  if (ready_.contains(task)) run(task, lock);
  ensure_watcher();
  task->awaited = true;  // a worker may have been quicker
  progress_.wait(lock, [&] { return task->finished || task->unfinished_predecessors > 0; });
}

void Scheduler::give_head_start(const TaskPtr& task, std::chrono::milliseconds patience) {
  Lock lock(mutex_);
  if (task->unfinished_predecessors > 0) return;
  hurry();
  task->awaited = true;
  progress_.wait_for(lock, patience, [&] { return task->finished || task->has_spun; });
}

void Scheduler::note_spinning(Task& task) {
  const Lock lock(mutex_);
  if (!std::exchange(task.has_spun, true)) progress_.notify_all();
  hurry();
}

void Scheduler::drain(std::optional<std::chrono::milliseconds> patience) {
  if (inside_task) return;
  Lock lock(mutex_);
  const auto done = [&] { return unfinished_ == 0; };
  draining_ = true;
  hurry();
  if (!patience) {
    progress_.wait(lock, done);
  } else if (!progress_.wait_for(lock, *patience, done)) {
    cancelled_ = true;
    progress_.wait_for(lock, 1s, done);
  }
  draining_ = false;
}

Scheduler::Outlook Scheduler::outlook() const {
  const Lock lock(mutex_);
  return {running_ > 1 || !ready_.empty(), waiting_threads_, changes_};
}

void Scheduler::run(TaskPtr task, Lock& lock) {  // NOLINT(performance-unnecessary-value-param): it leaves `ready_`
  ready_.erase(task);
  ++starts_;
  ++running_;
  ensure_watcher();

  lock.unlock();
  const bool nested = std::exchange(inside_task, true);
  execute_(*task);
  task->work = Nothing{};
  inside_task = nested;
  lock.lock();

  for (const TaskPtr& successor : std::exchange(task->successors, {})) {
    successor->seconds = std::max(successor->seconds, task->seconds);
    if (--successor->unfinished_predecessors == 0) ready_.insert(successor);
  }
  task->finished = true;
  --running_;
  --unfinished_;
  ++changes_;
  if (task->awaited || draining_) progress_.notify_all();
}

/// Any other task might wait for this very thread. Host functions expect a thread that is not the program's.
TaskPtr Scheduler::ready_task_leading_to(const Task& awaited) const {
  const auto found = std::ranges::find_if(ready_, [&](const TaskPtr& task) {
    return task->stream == awaited.stream && task->sequence <= awaited.sequence && !task->is_host_function;
  });
  return found == ready_.end() ? nullptr : *found;
}

void Scheduler::ensure_watcher() {
  if (ready_.empty()) return;
  if (watching_) {
    if (std::exchange(dozing_, false)) alarm_.notify_one();
  } else if (idle_workers_ > 0) {
    vacancy_.notify_one();
  } else if (workers_ < kMostWorkers) {
    start_thread("warpsim-stream", [this] { work(); });
    ++workers_;
    ++idle_workers_;
  }
}

void Scheduler::hurry() {
  if (ready_.empty()) return;
  urgent_ = true;
  ensure_watcher();
  alarm_.notify_one();
}

void Scheduler::work() {
  Lock lock(mutex_);
  for (;;) {
    vacancy_.wait(lock, [&] { return !watching_; });
    --idle_workers_;
    watching_ = true;
    watch(lock);
    watching_ = false;
    while (!ready_.empty()) run(*ready_.begin(), lock);
    ++idle_workers_;
  }
}

/// Returns when a ready task has waited long enough. It stays awake while tasks come and go, since to wake it would
/// cost a launch more than all the rest.
void Scheduler::watch(Lock& lock) {
  for (int quiet_ticks = 0;;) {
    if (quiet_ticks > kTicksBeforeDozing && ready_.empty()) {
      dozing_ = true;
      alarm_.wait(lock, [&] { return !dozing_; });
    }
    const std::uint64_t starts_before = starts_;
    const bool were_ready = !ready_.empty();
    const auto patience = kTick * (1 << std::min<std::size_t>(2 * running_, 6));
    alarm_.wait_for(lock, patience, [&] { return urgent_; });

    const bool quiet = starts_ == starts_before;
    if ((std::exchange(urgent_, false) || (were_ready && quiet)) && !ready_.empty()) return;
    quiet_ticks = quiet ? quiet_ticks + 1 : 0;
  }
}

}  // namespace warpsim::device
