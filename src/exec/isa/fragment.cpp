#include "exec/isa/fragment.hpp"

#include <algorithm>

namespace warpsim::exec::isa {
namespace {

struct Cell {
  unsigned row;
  unsigned column;

  Cell transposed_if(bool condition) const { return condition ? Cell{column, row} : *this; }
};

/// Nearly every fragment is a list of tiles. A tile has eight lines, one for each quad of lanes, and each lane holds a
/// run of elements in its line. PTX says so of `mma`; for `wmma` it is what the card does.
Cell tiled_cell(const Fragment& fragment, MatrixRole role, unsigned lane, unsigned element) {
  const bool lines_are_columns = role == MatrixRole::B || (role == MatrixRole::Accumulator && fragment.columns == 32);
  const auto [lines, length] = Cell{fragment.rows, fragment.columns}.transposed_if(lines_are_columns);
  const unsigned run = role == MatrixRole::Accumulator ? 2 : fragment.per_register;
  const unsigned tiles_along = length / (4 * run);
  const unsigned stacked = lines == 8 || (role == MatrixRole::B && lines == 16) ? 1 : 2;

  const unsigned tile = element % (fragment.size() / kWarpSize) / run;
  const unsigned across = tile % stacked + tile / (stacked * tiles_along) * stacked;
  const unsigned along = tile / stacked % tiles_along;
  return Cell{8 * across + lane / 4, (4 * along + lane % 4) * run + element % run}.transposed_if(lines_are_columns);
}

Cell quad_pair_cell(const ir::Instruction& instruction, Type type, MatrixRole role, unsigned lane, unsigned element) {
  const unsigned upper = lane >= 16 ? 4 : 0;
  const Cell line_of_lane{lane % 4 + upper, element};
  const Cell line_of_element{element + upper, lane % 4};
  if (role == MatrixRole::A) return instruction.layouts[0] == ir::Layout::Row ? line_of_lane : line_of_element;
  if (role == MatrixRole::B) {
    return (instruction.layouts[1] == ir::Layout::Column ? line_of_lane : line_of_element).transposed_if(true);
  }
  return type == Type::F16 ? line_of_lane : Cell{(lane & 1) + (element & 2) + upper, (element & 5) + (lane & 2)};
}

}  // namespace

Fragment bind_fragment(Binder& binder, MatrixRole role, Type type, std::span<const ir::Operand> operands,
                       bool is_result) {
  const ir::Instruction& instruction = binder.instruction();
  const ir::MatrixShape shape = instruction.shape;
  const bool quad_pairs = is_quad_pair_product(instruction);
  const unsigned rows = role == MatrixRole::B ? shape.k : shape.m;
  const unsigned bits = ir::bits_of(type);
  const unsigned a_columns = instruction.has(Modifier::Sparse) ? shape.k / 2 : shape.k;
  Fragment fragment{type, rows * (quad_pairs ? kQuadPairs : 1), role == MatrixRole::A ? a_columns : shape.n,
                    std::max(32 / bits, 1U)};

  const auto elements = unsigned(operands.size()) * fragment.per_register;
  const bool repeats = instruction.opcode != Opcode::Mma && type == Type::F16 && role != MatrixRole::Accumulator;
  if (fragment.size() == 0 || fragment.size() > kMostElements || operands.size() > 8 ||
      (repeats ? operands.size() != 8 : elements * kWarpSize != fragment.size()) ||
      (role != MatrixRole::Accumulator && a_columns % (quad_pairs ? 4 : 4 * fragment.per_register) != 0)) {
    binder.refuse("the number of registers does not fit the shape");
  }
  for (const ir::Operand& operand : operands) {
    const unsigned lane_bytes = bits == 64 ? 8 : 4;
    fragment.registers.push_back(is_result ? binder.destination(operand, lane_bytes, false)
                                           : binder.source(operand, lane_bytes));
  }
  for (unsigned element = 0; element < elements; ++element) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Cell cell = quad_pairs ? quad_pair_cell(instruction, type, role, lane, element)
                                   : tiled_cell(fragment, role, lane, element);
      const unsigned rows_above = quad_pairs ? lane / 4 % kQuadPairs * rows : 0;
      fragment.places.push_back(U16((rows_above + cell.row) * fragment.columns + cell.column));
    }
  }
  return fragment;
}

}  // namespace warpsim::exec::isa
