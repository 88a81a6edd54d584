#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/dim3.hpp"
#include "check/host_stack.hpp"
#include "check/order/clock.hpp"
#include "events/host_observer.hpp"

namespace warpsim::events {

/// Works are strung into chains, in each of which one follows another. A chain is one actor of a Clock, so clocks
/// grow with how much runs side by side, and not with the number of streams or graphs.
struct Work {
  std::string what;
  std::string where;
  check::HostStack stack;
  check::Clock before;
  std::uint32_t chain = 0;
  check::Time position = 0;

  static constexpr check::Clock::Actor actor_of(std::uint32_t chain) { return std::uint64_t{1} << 63 | chain; }
  bool is_known_to(const check::Clock& clock) const { return clock.at(actor_of(chain)) > position; }
  void make_known_to(check::Clock& clock) const { clock.raise(actor_of(chain), position + 1); }
};

}  // namespace warpsim::events

namespace warpsim::check {

/// Numbers the blocks of all the launches of a process, in the order in which the launches started.
using BlockSerial = std::uint32_t;

/// A work that has started. A copy or a memset runs as one block of one thread.
struct Run {
  events::Mark work;
  Dim3 grid;
  Dim3 block;
  BlockSerial first_block = 0;
  BlockSerial end_block = 0;
  Clock before;                   ///< Its work's, and what the launches in that learnt from flags.
  BlockSerial ordered_below = 0;  ///< All blocks below this come before the run. Others may too.

  bool has(BlockSerial serial) const { return serial >= first_block && serial < end_block; }
  bool follows(const Run& other) const { return other.work == work || other.work->is_known_to(before); }

  /// What is known to whoever has seen the run end.
  Clock through_its_end() const {
    Clock clock = before;
    work->make_known_to(clock);
    return clock;
  }
};

/// The happens-before order between launches, copies and the host. All host threads count as one, since the locks
/// and joins between them cannot be seen.
class WorkOrder {
 public:
  events::Mark submit(const events::Submission& submission, std::span<const events::Mark> after);
  void host_saw_finish(const events::Work& work);

  const Clock& host() const { return host_.clock(); }
  void tell_host(const Clock& clock) { host_.add(clock); }

  std::shared_ptr<const Run> start(const events::Mark& work, Dim3 grid = {}, Dim3 block = {});

  /// The accesses of blocks below this can race with nothing any more.
  BlockSerial horizon() const { return horizon_; }

  /// For a block at or above the horizon.
  const std::shared_ptr<const Run>& run_of(BlockSerial block) const;

  /// The run has come to know of other work through memory, and so will all work that follows it.
  void learn(const Run& run, const Clock& clock);

  /// A flag is a word of global memory that threads release and acquire.
  void release(const Run& run, std::uint64_t flag, const Clock& clock);
  /// What has been released there, if anything that the run does not know already.
  const Clock* acquire(const Run& run, std::uint64_t flag);
  bool has_flags() const { return !flags_.empty(); }

 private:
  struct Flag {
    Tally released;
    BlockSerial first_block = 0;  ///< Between them lie the runs that have released it.
    BlockSerial end_block = 0;
  };

  std::uint32_t chain_for(const Clock& before, std::span<const events::Mark> after) const;
  bool ends_before(std::uint32_t chain, const Clock& clock) const;
  void forget_the_past();

  Tally host_;
  std::vector<Time> chain_lengths_;
  std::vector<std::uint32_t> unseen_chains_;  ///< Holds all whose end the host has not seen.
  std::deque<std::shared_ptr<const Run>> runs_;
  BlockSerial next_block_ = 0;
  BlockSerial horizon_ = 0;
  std::map<std::uint32_t, std::map<Time, Clock>> learnt_;  ///< By chain and position.
  std::unordered_map<std::uint64_t, Flag> flags_;
};

}  // namespace warpsim::check
