#pragma once

#include <array>
#include <string>
#include <vector>

#include "jit/frame.hpp"

namespace warpsim::jit {

/// Writes the loads and stores of one straight stretch of code. Those whose half-warps each go to one address, or to
/// consecutive ones, become plain or masked moves, and all that go through one register share one bounds check.
class Accesses {
 public:
  Accesses(Frame& frame, ir::Pc end) : frame_(frame), end_(end) {}

  /// For any other access, or instruction, it writes nothing and returns false.
  bool emit(const ir::Instruction& instruction);

 private:
  using Pointers = std::array<std::string, 2>;

  /// Accesses that have been checked together.
  struct Checked {
    std::vector<ir::Pc> members;
    Pointers pointers;  ///< For each half-warp, where its lane 0 goes with no offset.
  };

  bool load_parameter(const ir::Instruction& instruction);
  const Checked& check(const ir::Instruction& instruction, const Value& base);
  std::vector<ir::Pc> companions(const ir::Instruction& instruction) const;
  void load_flat(const ir::Instruction& instruction, const Pointers& pointers, Shape shape);
  void load_consecutive(const ir::Instruction& instruction, const Pointers& pointers);
  void store_consecutive(const ir::Instruction& instruction, const Pointers& pointers);
  std::string mask_of(unsigned half, unsigned count);

  Frame& frame_;
  ir::Pc end_;
  std::vector<Checked> checked_;
};

}  // namespace warpsim::jit
