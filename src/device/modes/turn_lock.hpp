#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>

namespace warpsim::device {

/// A recursive mutex that serves threads in the order in which they came, so that a holder can give them all a turn.
class TurnLock {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    if (holder_ != std::this_thread::get_id()) queue_up(guard);
    ++depth_;
  }

  void unlock() {
    const std::scoped_lock guard(mutex_);
    if (--depth_ == 0) pass_on();
  }

  /// For the holder: goes to the back of the queue.
  void yield() {
    std::unique_lock guard(mutex_);
    if (holder_ != std::this_thread::get_id()) return;
    const unsigned depth = std::exchange(depth_, 0);
    pass_on();
    queue_up(guard);
    depth_ = depth;
  }

 private:
  void queue_up(std::unique_lock<std::mutex>& guard) {
    const std::uint64_t ticket = next_ticket_++;
    turn_.wait(guard, [&] { return serving_ == ticket; });
    holder_ = std::this_thread::get_id();
  }

  void pass_on() {
    holder_ = {};
    ++serving_;
    turn_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable turn_;
  std::uint64_t next_ticket_ = 0;
  std::uint64_t serving_ = 0;
  std::thread::id holder_;
  unsigned depth_ = 0;
};

}  // namespace warpsim::device
