#pragma once

#include <optional>
#include <vector>

#include "check/analysis/manner.hpp"
#include "events/observer.hpp"
#include "ir/kernel.hpp"

namespace warpsim::check {

/// What a kernel means by each of its accesses, judged by where the value goes. The memory model alone would take
/// every `volatile` race for correct, and the first read of every compare-and-swap loop for a race.
class Idioms {
 public:
  explicit Idioms(const ir::Kernel& kernel);

  Manner manner_of(ir::Pc pc, events::AccessKind kind) const;

  /// Whether an atomic counts arrivals, so that the last to come goes on to read what the others left. NVIDIA's own
  /// form of that has a fence before the atomic and none after it.
  bool draws_ticket(ir::Pc pc) const;

  /// Whether anything in the kernel but a barrier of the whole block can order one warp after another.
  bool synchronises_through_memory() const { return synchronises_through_memory_; }

  /// The operand's value, if it is the same wherever and whenever it is read.
  std::optional<std::uint64_t> constant_of(const ir::Operand& operand) const;

 private:
  /// What a register's value is used for, directly or through others: a set of these.
  enum Use : std::uint8_t { kCompared = 1, kExpected = 2, kBroadcast = 4 };

  void find_uses();
  bool spread_uses(const ir::Instruction& instruction);
  bool is_used(const ir::Instruction& load, Use use) const;
  bool is_polled_in_loop(ir::Pc pc) const;
  bool is_poll(const ir::Instruction& load) const;
  bool is_guess(const ir::Instruction& load) const;

  const ir::Kernel& kernel_;
  std::vector<std::uint8_t> uses_;
  std::vector<std::vector<ir::Pc>> definitions_;  ///< For each register.
  std::vector<ir::Operand> polled_addresses_;
  std::vector<ir::Operand> retried_addresses_;  ///< Of atomics that change nothing unless a comparison holds.
  bool spins_ = false;
  bool synchronises_through_memory_ = false;
};

}  // namespace warpsim::check
