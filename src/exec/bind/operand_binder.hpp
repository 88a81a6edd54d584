#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "exec/bind/code.hpp"
#include "exec/binder.hpp"

namespace warpsim::exec {

/// The Binder: it lays out constants, special registers and scratch rows as the instructions ask for them.
class OperandBinder final : public Binder {
 public:
  explicit OperandBinder(Code& code);

  /// Turns to an instruction. With `through_scratch`, no operand is used in place.
  void begin(ir::Pc pc, bool through_scratch = false);
  /// The step, with those that its operands needed.
  Sequence finish(Step step);
  /// What the instruction gave to `synchronise`.
  std::optional<Slot> members() const { return members_; }

  Code& code() const { return code_; }
  ir::Pc pc() const { return pc_; }
  /// A number for each call, so that neighbouring accesses do not share what they remember.
  std::uint32_t next_access() { return accesses_++; }

  const ir::Instruction& instruction() const override { return code_.kernel.instructions[pc_]; }
  CpuLevel level() const override { return code_.level; }
  Slot source(const ir::Operand& operand, unsigned lane_bytes) override;
  Slot destination(const ir::Operand& operand, unsigned lane_bytes, bool is_signed) override;
  Slot source_predicate(const ir::Operand& operand) override;
  Slot destination_predicate(const ir::Operand& operand) override;
  Slot constant(std::uint64_t bits, unsigned lane_bytes) override;
  Slot constant_predicate(bool value) override;
  Slot sink() override { return scratch(); }
  Slot carry() override { return carry_; }
  Address address(const ir::Operand& operand, ir::Space space) override;
  void synchronise(Slot members) override { members_ = members; }

 private:
  Error refusal(std::string_view why) const override;
  const void* hold(std::shared_ptr<const void> data) override;

  Slot take_registers(std::uint32_t bytes);
  Slot scratch();
  Slot row_in_place(const ir::Operand& operand, unsigned lane_bytes);
  Slot special(const ir::Operand& operand, unsigned lane_bytes);
  Slot variable(const ir::Operand& operand, unsigned lane_bytes);
  /// A scratch row that `step` fills before the instruction runs.
  Slot computed(Step step);

  Code& code_;
  std::map<std::pair<std::uint64_t, unsigned>, Slot> constants_;
  std::vector<Slot> scratch_;
  Slot carry_;
  std::uint32_t accesses_ = 0;

  ir::Pc pc_ = 0;
  bool through_scratch_ = false;
  std::size_t scratch_used_ = 0;
  std::optional<Slot> members_;
  Sequence sequence_;
};

}  // namespace warpsim::exec
