#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/fault.hpp"
#include "ir/operand.hpp"

namespace warpsim::exec {

class Cluster;
class Warp;

/// Tells a cluster that will never finish from one that is slow. A warp is stuck if, each time that it gives up its
/// turn, it has read the same values and the registers that steer it are as they were. Watching is slow, so it is done
/// in short spells, and only while nothing finishes.
class Watch {
 public:
  enum class Verdict : std::uint8_t { Moving, Undecided, Stuck };

  explicit Watch(Cluster& cluster) : cluster_(cluster) {}

  /// What has become of the clusters since the last calls. Stuck holds unless some other cluster is still to write.
  static Verdict examine_all(std::span<Cluster* const> clusters);

  /// Another cluster has moved, so the evidence must be gathered again.
  void doubt() { confirmations_ = 0; }

  void stop() {
    if (!records_.empty()) look_away();
    rest_ = 0;
  }

  void note_read(const Warp& warp, ir::Pc pc, std::uint64_t generic_address, std::span<const std::byte> value);
  void note_turn_end(const Warp& warp);

  /// Throws the Fault that says who waits for what.
  [[noreturn]] static void raise_deadlock(std::span<Cluster* const> clusters);

 private:
  struct Record {
    std::uint64_t values_read = 0;  ///< A hash, since the last turn ended.
    std::array<std::uint64_t, 8> states{};
    std::uint32_t next_state = 0;
    std::uint32_t repeats = 0;
    ir::Pc read_pc = 0;
    std::uint64_t read_address = 0;  ///< The last that a polling instruction read; 0 if there was none.
  };

  Verdict examine();
  void look();
  void look_away();
  Record& record_of(const Warp& warp);
  bool all_repeat();
  void add_waiters(std::vector<Waiter>& waiters);

  Cluster& cluster_;
  std::vector<Record> records_;  ///< For each warp; none between spells.
  std::vector<std::uint64_t> global_reads_;
  bool moved_ = false;
  std::uint32_t moves_ = 0;  ///< In this spell.
  std::uint32_t rest_ = 0;   ///< Calls to go before the next.
  std::uint32_t confirmations_ = 0;
};

}  // namespace warpsim::exec
