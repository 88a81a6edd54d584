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

  /// Whether the instruction is part of a kernel of the toolkit's own, and not of a function that the user gave it.
  ///
  /// CUB and Thrust do two things that the memory model does not vouch for, and that their users cannot change. They
  /// compare whatever lies beyond a part-filled tile in shared memory, and discard the answer. And their compactions in
  /// place overwrite a tile once its block has published its count, with no fence.
  bool is_library_code(ir::Pc pc) const;

  /// Whether it waits for other blocks by strong reads of global memory, as a decoupled look-back does.
  bool polls_other_blocks() const { return polls_other_blocks_; }

  bool uses_block_scope() const { return uses_block_scope_; }

  /// The operand's value, if it is the same wherever and whenever it is read.
  std::optional<std::uint64_t> constant_of(const ir::Operand& operand) const;

 private:
  /// What a value is used for, directly or through others.
  using Uses = std::uint8_t;
  static constexpr Uses kCompared = 1;
  static constexpr Uses kTested = 2;     ///< Compared with a constant.
  static constexpr Uses kExpected = 4;   ///< By a compare-and-swap.
  static constexpr Uses kBroadcast = 8;  ///< To the block, through a shared scalar.

  void find_uses();
  bool spread_uses(const ir::Instruction& instruction);
  bool spread_through_call(const ir::Instruction& call);
  std::optional<std::size_t> holder_of(const ir::Operand& operand) const;
  Uses uses_of(const ir::Operand& operand) const;
  bool add_uses(const ir::Operand& operand, Uses uses);
  bool is_used(const ir::Instruction& load, Uses uses) const;

  bool loop_stores_volatile(ir::Pc pc) const;
  bool is_polled_in_loop(ir::Pc pc) const;
  bool is_poll(const ir::Instruction& load) const;
  bool is_guess(const ir::Instruction& load) const;

  const ir::Kernel& kernel_;
  std::vector<Uses> uses_;                        ///< For each register, and then for each variable of a call.
  std::vector<std::vector<ir::Pc>> definitions_;  ///< For each register.
  std::vector<ir::Operand> polled_addresses_;
  std::vector<ir::Operand> retried_addresses_;  ///< Of atomics that change nothing unless a comparison holds.
  bool polls_other_blocks_ = false;
  bool polls_in_loop_ = false;
  bool waits_ = false;  ///< It polls in a loop that leaves the writing to others.
  bool synchronises_through_memory_;
  bool uses_block_scope_;
};

}  // namespace warpsim::check
