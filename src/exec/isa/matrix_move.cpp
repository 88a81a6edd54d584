// Matrices on their way between memory and a warp's registers: `ldmatrix`, `stmatrix`, `movmatrix`, and `wmma`'s loads
// and stores.

#include <algorithm>

#include "exec/isa/fragment.hpp"

namespace warpsim::exec::isa {
namespace {

using events::AccessKind;

/// 8 x 8 elements of 16 bits, row after row. As it happens, that is also a register: a lane holds two neighbours.
using Tile = std::array<std::array<U16, 8>, 8>;

Tile transposed(const Tile& tile) {
  Tile result;
  for (unsigned row = 0; row < 8; ++row) {
    for (unsigned column = 0; column < 8; ++column) result[column][row] = tile[row][column];
  }
  return result;
}

Tile read_tile(const WarpState& warp, Slot slot) { return std::bit_cast<Tile>(*warp.row<Row<U32>>(slot)); }

void write_tile(const WarpState& warp, Slot slot, const Tile& tile, LaneMask lanes) {
  commit<Baseline, U32>(warp, slot, std::bit_cast<Row<U32>>(tile), lanes);
}

void transpose_register(const Step& step, WarpState& warp, LaneMask lanes) {
  write_tile(warp, step.slots[0], transposed(read_tile(warp, step.slots[1])), lanes);
}

/// The step's slots are the tiles' registers. Each lane gives the address of one row.
struct TileTransfer {
  Address rows;
  unsigned tiles;
  bool transposes;

  Located locate_rows(const Step& step, WarpState& warp, LaneMask lanes, AccessKind kind) const {
    const LaneMask giving = lanes & lanes_below(8 * tiles);
    if (giving == 0) return {};
    return locate(step, warp, giving, evaluate(rows, warp), {kind, rows.space, sizeof(Tile::value_type)});
  }

  static void load(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<TileTransfer>();
    const Located located = self.locate_rows(step, warp, lanes, AccessKind::Load);
    for (unsigned index = 0; index < self.tiles; ++index) {
      Tile tile{};
      for (const unsigned row : EachLane(located.lanes >> 8 * index & 0xff)) {
        std::memcpy(&tile[row], located.bytes[8 * index + row], sizeof tile[row]);
      }
      write_tile(warp, step.slots[index], self.transposes ? transposed(tile) : tile, lanes);
    }
  }

  static void store(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<TileTransfer>();
    const Located located = self.locate_rows(step, warp, lanes, AccessKind::Store);
    for (unsigned index = 0; index < self.tiles; ++index) {
      const Tile held = read_tile(warp, step.slots[index]);
      const Tile tile = self.transposes ? transposed(held) : held;
      for (const unsigned row : EachLane(located.lanes >> 8 * index & 0xff)) {
        std::memcpy(located.bytes[8 * index + row], &tile[row], sizeof tile[row]);
      }
    }
  }
};

Step bind_tile_transfer(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const bool loads = instruction.opcode == Opcode::Ldmatrix;
  const auto operands = loads ? std::span(instruction.destinations) : instruction.source_group(1);
  if (instruction.type() != Type::B16 || operands.size() > 4) binder.refuse();
  Step step{.run = loads ? TileTransfer::load : TileTransfer::store,
            .data = binder.keep(TileTransfer{binder.address(instruction.sources[0], instruction.space),
                                             unsigned(operands.size()), instruction.has(Modifier::Trans)})};
  for (std::size_t index = 0; index < operands.size(); ++index) {
    step.slots[index] =
        loads ? bind_destination<U32>(binder, operands[index]) : bind_source<U32>(binder, operands[index]);
  }
  return step;
}

/// `wmma.load` and `wmma.store`. A line is a row or a column, whichever is contiguous in memory; each lane accesses
/// one. The lines are staged side by side, and the fragment moves from or to there in units: whole registers where
/// their elements are neighbours in memory, and otherwise single elements.
struct FragmentTransfer {
  static constexpr unsigned kMostBytes = 1024;

  Address start;
  Slot stride;  ///< In elements.
  unsigned element_bits;
  unsigned lines;
  unsigned line_bytes;
  std::vector<Slot> registers;
  std::vector<U16> staged_units;  ///< For each unit of each register, as the register holds them.

  Located locate_lines(const Step& step, WarpState& warp, LaneMask lanes, AccessKind kind) const {
    if (lanes != kAllLanes) {
      raise(FaultKind::IllegalInstruction, step, warp, first_lane(lanes), "wmma needs a whole warp");
    }
    AddressRow addresses = evaluate(start, warp);
    for (unsigned line = 0; line < lines; ++line) {
      addresses[line] += U64{warp.row<U32>(stride)[line]} * element_bits / 8 * line;
    }
    return locate(step, warp, lanes_below(lines), addresses, {kind, start.space, line_bytes, (element_bits + 7) / 8});
  }

  template <class Unit, class Move>
  void for_each_unit(const WarpState& warp, Move move) const {
    constexpr unsigned kUnits = sizeof(Row<LaneOf<Unit>>) / sizeof(Unit);
    const U16* staged = staged_units.data();
    for (const Slot slot : registers) {
      std::byte* held = warp.bytes(slot);
      for (unsigned unit = 0; unit < kUnits; ++unit) move(held + unit * sizeof(Unit), *staged++ * sizeof(Unit));
    }
  }

  template <class Unit>
  static void load(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<FragmentTransfer>();
    const Located located = self.locate_lines(step, warp, lanes, AccessKind::Load);
    std::array<std::byte, kMostBytes> staging;
    if (located.lanes != lanes_below(self.lines)) staging.fill({});
    for (const unsigned line : EachLane(located.lanes)) {
      std::memcpy(&staging[line * self.line_bytes], located.bytes[line], self.line_bytes);
    }
    self.for_each_unit<Unit>(warp,
                             [&](std::byte* held, std::size_t at) { std::memcpy(held, &staging[at], sizeof(Unit)); });
  }

  template <class Unit>
  static void store(const Step& step, WarpState& warp, LaneMask lanes) {
    const auto& self = step.kept<FragmentTransfer>();
    const Located located = self.locate_lines(step, warp, lanes, AccessKind::Store);
    std::array<std::byte, kMostBytes> staging;
    self.for_each_unit<Unit>(warp,
                             [&](std::byte* held, std::size_t at) { std::memcpy(&staging[at], held, sizeof(Unit)); });
    for (const unsigned line : EachLane(located.lanes)) {
      std::memcpy(located.bytes[line], &staging[line * self.line_bytes], self.line_bytes);
    }
  }

  template <class Unit>
  static Routine routine(bool loads) {
    return loads ? load<Unit> : store<Unit>;
  }
};

Step bind_fragment_transfer(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  const bool loads = instruction.opcode == Opcode::WmmaLoad;
  const MatrixRole role = instruction.has(Modifier::MatrixA)   ? MatrixRole::A
                          : instruction.has(Modifier::MatrixB) ? MatrixRole::B
                                                               : MatrixRole::Accumulator;
  const Fragment fragment =
      bind_fragment(binder, role, instruction.type(),
                    loads ? std::span(instruction.destinations) : instruction.source_group(1), loads);
  const bool by_rows = instruction.layouts[0] == ir::Layout::Row;
  const unsigned length = by_rows ? fragment.columns : fragment.rows;
  const unsigned bits = ir::bits_of(fragment.type);
  const auto staged = [&](std::size_t element, unsigned lane) {
    const unsigned place = fragment.places[element * kWarpSize + lane];
    return by_rows ? place : place % fragment.columns * length + place / fragment.columns;
  };
  const unsigned per_unit = fragment.per_register > 1 && staged(1, 0) == 1 ? fragment.per_register : 1;
  const unsigned unit_bits = per_unit * bits;
  if (unit_bits < 8 || fragment.size() * bits / 8 > FragmentTransfer::kMostBytes ||
      fragment.size() / length > kWarpSize) {
    binder.refuse();
  }

  const auto stride = instruction.source_group(loads ? 1 : 2);
  FragmentTransfer transfer{binder.address(instruction.sources[0], instruction.space),
                            stride.empty() ? binder.constant(length, sizeof(U32)) : bind_source<U32>(binder, stride[0]),
                            bits,
                            fragment.size() / length,
                            length * bits / 8,
                            fragment.registers};
  for (std::size_t first = 0; first < fragment.places.size() / kWarpSize; first += fragment.per_register) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      for (unsigned element = 0; element < fragment.per_register; element += per_unit) {
        transfer.staged_units.push_back(U16(staged(first + element, lane) / per_unit));
      }
    }
  }
  return {.run = unit_bits == 8    ? FragmentTransfer::routine<U8>(loads)
                 : unit_bits == 16 ? FragmentTransfer::routine<U16>(loads)
                 : unit_bits == 32 ? FragmentTransfer::routine<U32>(loads)
                                   : FragmentTransfer::routine<U64>(loads),
          .data = binder.keep(std::move(transfer))};
}

}  // namespace

Step bind_matrix_move(Binder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  synchronise_warp(binder);
  if (instruction.opcode == Opcode::Movmatrix) {
    return {.run = transpose_register,
            .slots = {bind_destination<U32>(binder, instruction.destinations[0]),
                      bind_source<U32>(binder, instruction.sources[0])}};
  }
  const bool of_tiles = instruction.opcode == Opcode::Ldmatrix || instruction.opcode == Opcode::Stmatrix;
  return of_tiles ? bind_tile_transfer(binder) : bind_fragment_transfer(binder);
}

}  // namespace warpsim::exec::isa
