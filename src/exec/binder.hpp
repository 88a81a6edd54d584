#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "exec/access.hpp"
#include "exec/cpu_level.hpp"
#include "exec/step.hpp"
#include "ir/instruction.hpp"

namespace warpsim::exec {

/// Turns the operands of one instruction into slots. Whatever the operand is (a register of another width, a negated
/// predicate, a constant, a special register, a variable's address, a sink), the routine sees a plain row.
/// Only byte selectors and the negation of numbers are left to the instruction.
class Binder {
 public:
  virtual const ir::Instruction& instruction() const = 0;
  virtual CpuLevel level() const = 0;

  /// A row with `lane_bytes` (4, 8, or 16 for two rows) for each lane.
  virtual Slot source(const ir::Operand& operand, unsigned lane_bytes) = 0;
  /// If the register is wider, it gets the routine's result extended with zeros, or with its sign if `is_signed`.
  virtual Slot destination(const ir::Operand& operand, unsigned lane_bytes, bool is_signed) = 0;
  virtual Slot source_predicate(const ir::Operand& operand) = 0;
  virtual Slot destination_predicate(const ir::Operand& operand) = 0;

  virtual Slot constant(std::uint64_t bits, unsigned lane_bytes) = 0;
  virtual Slot constant_predicate(bool value) = 0;
  /// Room for a result that nobody reads, row or predicate.
  virtual Slot sink() = 0;
  /// The carry flag, as a predicate.
  virtual Slot carry() = 0;

  virtual Address address(const ir::Operand& operand, ir::Space space) = 0;

  /// Makes the step wait until the living lanes named by this row have come, and then run once for all of them.
  virtual void synchronise(Slot members) = 0;

  /// Keeps a value for as long as the program lives, for `Step::data`.
  template <class Data>
  const Data* keep(Data data) {
    return static_cast<const Data*>(hold(std::make_shared<const Data>(std::move(data))));
  }

  /// Throws the Error that names the instruction and its line.
  [[noreturn]] void refuse(std::string_view why = {}) const { throw refusal(why); }

 protected:
  ~Binder() = default;
  virtual Error refusal(std::string_view why) const = 0;
  virtual const void* hold(std::shared_ptr<const void> data) = 0;
};

/// The step for an instruction that the engine does not handle itself. Defined in isa/, a file for each family.
Step bind_operation(Binder& binder);

}  // namespace warpsim::exec
