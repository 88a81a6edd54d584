#pragma once

#include <span>
#include <vector>

#include "ir/kernel.hpp"

namespace warpsim::ir {

/// The registers whose values a thread may still read. A guarded write does not end a value's life. Each function is
/// taken alone: a callee's blocks do not list what its callers keep.
class Liveness {
 public:
  explicit Liveness(const Kernel& kernel);

  /// In ascending order.
  std::span<const RegisterId> live_in(BlockId block) const { return live_in_[block]; }
  std::span<const RegisterId> live_out(BlockId block) const { return live_out_[block]; }
  std::vector<RegisterId> live_before(Pc pc) const;

  bool is_live_in(BlockId block, RegisterId id) const;

 private:
  const Kernel& kernel_;
  std::vector<std::vector<RegisterId>> live_in_;
  std::vector<std::vector<RegisterId>> live_out_;
};

}  // namespace warpsim::ir
