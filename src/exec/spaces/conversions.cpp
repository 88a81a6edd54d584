#include "exec/spaces/conversions.hpp"

#include <algorithm>

#include "exec/lanewise.hpp"
#include "exec/simt/block.hpp"

namespace warpsim::exec {
namespace {

using ir::Space;

constexpr std::uint64_t kRankBits = std::uint64_t{0xff} << kRankShift;

template <std::uint64_t Distance>
std::uint64_t moved(std::uint64_t address) {
  return address + Distance;
}

/// The 32-bit addresses of a space wrap round, as programs form some that lie before an array.
template <std::uint64_t Base>
std::uint64_t to_generic(std::uint64_t address) {
  return Base + std::int32_t(address);
}

template <std::uint64_t Base>
Step bind_window(Binder& binder) {
  return binder.instruction().has(ir::Modifier::To) ? vectorised<moved<-Base>>(binder)
                                                    : vectorised<to_generic<Base>>(binder);
}

Step bind_cvta(Binder& binder) {
  switch (generic_base(binder.instruction().space)) {
    case kSharedWindow:
      return bind_window<kSharedWindow>(binder);
    case kLocalWindow:
      return bind_window<kLocalWindow>(binder);
    case kParamWindow:
      return bind_window<kParamWindow>(binder);
    default:
      return vectorised<moved<0>>(binder);
  }
}

bool is_constant(const Code& code, std::uint64_t address) {
  for (std::size_t n = 0; n < code.kernel.variables.size(); ++n) {
    const ir::Variable& variable = code.kernel.variables[n];
    if (variable.space == Space::Const && address - code.variable_addresses[n] < variable.bytes) return true;
  }
  return false;
}

bool is_in(Space space, const Code& code, std::uint64_t address) {
  if (space == Space::Const) return is_constant(code, address);
  if (space == Space::Shared) return space_of(address) == Space::Shared && (address & kRankBits) == 0;
  if (space == Space::Global) return space_of(address) == Space::Global && !is_constant(code, address);
  return space_of(address) == (space == Space::SharedCluster ? Space::Shared : space);
}

void test_space(const Step& step, WarpState& warp, LaneMask lanes) {
  LaneMask inside = 0;
  for (const unsigned lane : EachLane(lanes)) {
    const std::uint64_t address = warp.row<std::uint64_t>(step.slots[1])[lane];
    inside |= is_in(step.mode<Space>(), *static_cast<Warp&>(warp).code, address) ? lane_bit(lane) : 0;
  }
  warp.set_predicate(step.slots[0], inside, lanes);
}

void map_to_block(const Step& step, WarpState& warp, LaneMask lanes) {
  for (const unsigned lane : EachLane(lanes)) {
    const std::uint64_t rank = warp.row<std::uint32_t>(step.slots[2])[lane];
    const std::uint64_t owner = rank == warp.block->rank ? 0 : (rank + 1) << kRankShift & kRankBits;
    warp.row<std::uint64_t>(step.slots[0])[lane] = (warp.row<std::uint64_t>(step.slots[1])[lane] & ~kRankBits) | owner;
  }
}

void find_rank(const Step& step, WarpState& warp, LaneMask lanes) {
  for (const unsigned lane : EachLane(lanes)) {
    const std::uint32_t owner = (warp.row<std::uint64_t>(step.slots[1])[lane] & kRankBits) >> kRankShift;
    warp.row<std::uint32_t>(step.slots[0])[lane] = owner == 0 ? warp.block->rank : owner - 1;
  }
}

}  // namespace

Step bind_address_conversion(OperandBinder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.opcode == ir::Opcode::Cvta) return bind_cvta(binder);
  const ir::Operand& result = instruction.destinations[0];
  const Slot address = binder.source(instruction.sources[0], 8);
  if (instruction.opcode == ir::Opcode::Isspacep) {
    return {.run = test_space,
            .slots = {binder.destination_predicate(result), address},
            .mode_bits = static_cast<std::uint64_t>(instruction.space)};
  }
  if (instruction.opcode == ir::Opcode::Getctarank) {
    return {.run = find_rank, .slots = {binder.destination(result, 4, false), address}};
  }
  return {.run = map_to_block,
          .slots = {binder.destination(result, 8, false), address, binder.source(instruction.sources[1], 4)}};
}

}  // namespace warpsim::exec
