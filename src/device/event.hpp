#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "device/ipc.hpp"
#include "device/stream.hpp"

namespace warpsim::device {

/// Where in a capture an event was recorded.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<void*> nodes;  ///< The capture's own business.
};

/// A point in a stream. To record it or to wait for it, submit a RecordEvent or a WaitEvent.
class Event {
 public:
  // As in both APIs.
  static constexpr unsigned kBlockingSync = 1;
  static constexpr unsigned kDisableTiming = 2;
  static constexpr unsigned kInterprocess = 4;

  /// Throws InvalidValue for flags that make no sense.
  explicit Event(unsigned flags = 0);
  explicit Event(const IpcHandle& exported);
  ~Event();

  IpcHandle export_handle() const;

  /// An event that was never recorded counts as done.
  void synchronize() const;
  bool query() const;

  /// Simulated time under `profile`, and otherwise the host's. Throws NotReady until both are done.
  static float milliseconds_between(const Event& start, const Event& end);

  /// Null unless its last record was captured.
  std::shared_ptr<const CapturePoint> capture_point() const;
  void set_capture_point(CapturePoint point);

  // For streams.
  TaskPtr task() const;
  void set_task(TaskPtr task);
  SharedCounters* shared_counters() const { return shared_.get(); }  ///< Null unless other processes may see it.

 private:
  TaskPtr task_outside_capture() const;

  unsigned flags_;
  std::unique_ptr<SharedCounters> shared_;
  mutable std::mutex mutex_;
  TaskPtr task_;
  std::shared_ptr<const CapturePoint> capture_point_;
};

}  // namespace warpsim::device
