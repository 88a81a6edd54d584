#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "device/stream.hpp"
#include "events/host_observer.hpp"

namespace warpsim::device {

struct Task {
  Work work;  ///< Dropped when it is done.
  Context* context = nullptr;
  std::uint64_t stream = 0;
  int priority = 0;
  bool is_host_function = false;

  std::atomic<bool> finished = false;
  std::atomic<bool> seen = false;  ///< The program knows that it has finished.

  // The scheduler's, under its mutex.
  std::uint64_t sequence = 0;
  std::size_t unfinished_predecessors = 0;
  std::vector<TaskPtr> successors;
  bool awaited = false;
  bool has_spun = false;

  // The mode's. The scheduler carries `seconds` forward, so that a task starts with no less than any that it follows.
  events::Mark mark;
  double seconds = 0;
  bool may_wait = false;
};

}  // namespace warpsim::device
