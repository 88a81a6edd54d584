#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/progress.hpp"
#include "device/queue/task.hpp"
#include "memory/allocation.hpp"

namespace warpsim::exec {
struct RunOptions;
}
namespace warpsim::results {
struct Activity;
}

namespace warpsim::device {

class Grid;
class System;

/// How work is done, and who hears of it. This class is `run`, which only does the work; `check` and `profile` derive
/// from it. Any thread may call.
class Mode {
 public:
  static std::unique_ptr<Mode> make(const System& system);

  explicit Mode(const System& system);
  Mode(const Mode&) = delete;
  Mode& operator=(const Mode&) = delete;
  virtual ~Mode() = default;

  // On the thread that made the CUDA call.

  /// Before the scheduler has the task, and with its context locked.
  virtual void submitted(Task& /*task*/, std::span<const TaskPtr> /*after*/, std::string_view /*where*/) {}
  /// After the scheduler has it, with nothing locked.
  virtual void queued(const TaskPtr& /*task*/) {}
  virtual bool appears_finished(const Task& task) { return task.finished; }
  virtual void host_saw_finish(const Task& /*task*/) {}

  virtual void allocated(const memory::Allocation& /*allocation*/) {}
  virtual void freed(std::uint64_t /*address*/, const Task* /*work*/) {}
  virtual void exported(std::uint64_t /*address*/) {}
  virtual void abandoned(const memory::Allocation& /*allocation*/) {}
  /// Whether the user will hear of it.
  virtual bool free_refused(std::uint64_t /*address*/) { return false; }
  virtual void range_refused(const Pitched& /*rows*/, const Extent& /*extent*/, bool /*is_destination*/) {}

  /// The host's clock in this mode's seconds, for work that the host does itself.
  virtual double now() const;
  /// Something for the trace that is no stream's work: an NVTX range.
  virtual void note(const results::Activity& /*activity*/) {}

  // On the thread that runs the task.

  virtual void run(Grid& grid);
  virtual void copy(Task& task, const Copy& work);
  virtual void fill(Task& task, const Fill& work);
  virtual void write_value(Task& task, const WriteValue& work);
  virtual void value_awaited(Task& /*task*/, std::uint64_t /*address*/) {}
  virtual void host_function_starts(Task& /*task*/) {}
  virtual void routine_starts(Task& /*task*/, const Routine& /*routine*/) {}
  virtual void routine_accesses(Task& /*task*/, const Pitched& /*rows*/, const Extent& /*extent*/, bool /*is_write*/) {}
  /// Sets the time that an event's record stands for.
  virtual void stamp(Task& task) { task.seconds = now(); }

  // At the end of the process.

  /// For how long work that nobody waited for may go on. Nothing if it is all to be done.
  virtual std::optional<std::chrono::milliseconds> patience_at_exit() const { return std::chrono::milliseconds(200); }
  virtual void process_ends() {}

 protected:
  const System& system() const { return system_; }
  ProgressBoard::Posting post(const Grid& grid);

  std::optional<std::uint64_t> seed() const;

  /// For the fastest engine that the settings allow.
  exec::RunOptions full_speed(const Grid& grid) const;

 private:
  const System& system_;
  unsigned threads_;
  ProgressBoard progress_;
};

std::unique_ptr<Mode> make_check_mode(const System& system);
std::unique_ptr<Mode> make_profile_mode(const System& system);

}  // namespace warpsim::device
