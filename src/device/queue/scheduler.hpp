#pragma once

// Who runs a task, and when.
//
// 1. A task is ready once all that it follows have finished. Ready tasks start by priority, then in order of
// submission.
// 2. A host thread that waits for a stream runs that stream's tasks itself. So a launch and a wait wake no thread.
// 3. One worker watches. If tasks are ready and none has started for a while, it takes one and another worker watches.
//    So short tasks run one at a time, each with all the host's cores, and yet a task that waits for another stream or
//    for the host never holds them up.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "device/queue/task.hpp"

namespace warpsim::device {

class Scheduler {
 public:
  /// `execute` does a task's work, and may not throw. A scheduler that has been given a task is never destroyed.
  explicit Scheduler(std::function<void(Task&)> execute) : execute_(std::move(execute)) {}

  /// Null predecessors are passed over.
  void submit(const TaskPtr& task, std::span<const TaskPtr> after);

  /// For a stream's own task, which follows all that were submitted to the stream before it.
  void wait(const TaskPtr& task);

  /// For a host that polls: has a worker start what is ready, if nothing is running.
  void nudge();

  /// Holds up a program that has submitted far more than has been done, as a card's queues do.
  void wait_for_room();

  /// Runs the task on this thread, if it is ready.
  void run_now(const TaskPtr& task);

  /// Has a worker start the task, if it is ready, and waits until it ends or spins, or `patience` runs out.
  void give_head_start(const TaskPtr& task, std::chrono::milliseconds patience);
  void note_spinning(Task& task);

  /// For the end of the process: lets the work run out, or after `patience` cancels what is left.
  void drain(std::optional<std::chrono::milliseconds> patience);
  bool draining() const { return draining_; }
  const std::atomic<bool>& cancelled() const { return cancelled_; }

  /// What could still come to the aid of a running task.
  struct Outlook {
    bool other_work = false;
    std::size_t waiting_threads = 0;
    std::uint64_t changes = 0;  ///< Grows whenever either may have changed.
  };
  Outlook outlook() const;

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct StartsBefore {
    bool operator()(const TaskPtr& a, const TaskPtr& b) const {
      return std::pair(a->priority, a->sequence) < std::pair(b->priority, b->sequence);
    }
  };

  void run(TaskPtr task, Lock& lock);
  TaskPtr ready_task_leading_to(const Task& awaited) const;
  void ensure_watcher();
  void hurry();
  void work();
  void watch(Lock& lock);

  std::function<void(Task&)> execute_;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> cancelled_ = false;
  std::atomic<std::size_t> unfinished_ = 0;

  mutable std::mutex mutex_;
  std::set<TaskPtr, StartsBefore> ready_;
  std::uint64_t submissions_ = 0;
  std::uint64_t starts_ = 0;
  std::uint64_t changes_ = 0;
  std::size_t running_ = 0;
  std::size_t waiting_threads_ = 0;
  std::condition_variable progress_;

  std::size_t workers_ = 0;
  std::size_t idle_workers_ = 0;
  bool watching_ = false;
  bool dozing_ = false;
  bool urgent_ = false;
  std::condition_variable vacancy_;
  std::condition_variable alarm_;
};

}  // namespace warpsim::device
