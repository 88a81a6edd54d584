#pragma once

// How a matrix is spread over the registers of a warp.

#include <span>
#include <vector>

#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {

enum class MatrixRole : U8 { A, B, Accumulator };

/// Elements of the largest matrix: 16 x 256 bits.
inline constexpr unsigned kMostElements = 4096;

struct Fragment {
  Type type;
  unsigned rows;
  unsigned columns;
  unsigned per_register;  ///< Elements.
  std::vector<Slot> registers;
  /// For each register, each element in it and each lane, in that order: `row * columns + column`.
  /// The factors of an f16 `wmma` have more registers than they need, and hold their elements more than once.
  std::vector<U16> places;

  unsigned size() const { return rows * columns; }
};

/// The fragment of the instruction's shape that the operands hold. Refuses too few or too many of them.
Fragment bind_fragment(Binder& binder, MatrixRole role, Type type, std::span<const ir::Operand> operands,
                       bool is_result);

/// Makes the step wait for the whole warp, as every matrix instruction does.
inline void synchronise_warp(Binder& binder) { binder.synchronise(binder.constant(kAllLanes, sizeof(LaneMask))); }

/// `mma.m8n8k4` of halves is four products, each among two quads of lanes. Their matrices stand one below the other.
inline bool is_quad_pair_product(const ir::Instruction& instruction) {
  return instruction.opcode == Opcode::Mma && instruction.shape.m == 8 && instruction.types[1] == Type::F16;
}

inline constexpr unsigned kQuadPairs = 4;

}  // namespace warpsim::exec::isa
