#pragma once

#include <vector>

#include "ir/kernel.hpp"

namespace warpsim::ir {

/// What is provably the same in all lanes of a warp. It errs towards "not uniform".
class Uniformity {
 public:
  explicit Uniformity(const Kernel& kernel);

  /// Whether all the lanes that read the register together see one value, wherever they read it.
  bool is_uniform(RegisterId id) const { return !varying_[id]; }
  bool is_uniform(const Operand& operand) const;

  /// Whether the lanes that end the block together may go different ways.
  bool may_diverge(BlockId block) const { return diverges_[block]; }

  /// Whether every lane of the warp that has not exited runs the block together, or none does.
  bool is_convergent(BlockId block) const { return !partial_[block]; }

 private:
  std::vector<bool> varying_;
  std::vector<bool> diverges_;
  std::vector<bool> partial_;
};

}  // namespace warpsim::ir
