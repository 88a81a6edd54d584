#include "timing/code.hpp"

#include <algorithm>
#include <cmath>

#include "exec/stepper.hpp"

namespace warpsim::timing {
namespace {

using gpu::OperationClass;

Route expected_route(const lower::Operation& operation, const ir::Kernel& kernel) {
  if (!operation.access) return Route::None;
  if (operation.kind == OperationClass::Texture) return Route::Texture;
  if (operation.access->pc == lower::Access::kSpill) return Route::Memory;
  return route_of(kernel.instructions[operation.access->pc].space);
}

/// What a warp waits for if it can do nothing at all until the operation is over; nothing for the other kinds.
std::optional<Stall> blocking_reason(OperationClass kind) {
  switch (kind) {
    case OperationClass::Barrier:
      return Stall::Barrier;
    case OperationClass::Fence:
      return Stall::Fence;
    case OperationClass::Branch:
    case OperationClass::Convergence:
      return Stall::Branch;
    default:
      return std::nullopt;
  }
}

AsyncGroups groups_of(const ir::Instruction& instruction) {
  using enum ir::Opcode;
  switch (instruction.opcode) {
    case CpAsyncCommitGroup:
    case CpAsyncBulkCommitGroup:
      return {.commits = true};
    case CpAsyncWaitGroup:
    case CpAsyncBulkWaitGroup:
      return {.waits_until = std::min<std::uint64_t>(instruction.sources[0].bits, 255)};
    case CpAsyncWaitAll:
      return {.commits = true, .waits_until = 0};
    default:
      return {};
  }
}

Operation priced(const lower::Operation& lowered, const gpu::Card& card) {
  const gpu::FrontEndTiming& front_end = card.timing->front_end;
  const gpu::Price& price = card.timing->price_of(lowered.kind);
  Operation operation{
      .kind = lowered.kind,
      .pipe = price.pipe,
      .may_use_sfu =
          lowered.kind == OperationClass::FloatMultiply && front_end.sfu_multiply_cycles > 0 && !lowered.access,
      .reads = static_cast<std::uint8_t>(lowered.reads.size()),
      .writes = static_cast<std::uint8_t>(lowered.writes.size()),
      .pc = lowered.pc,
      .hold = hold_of(card, price.pipe, price.cycles),
      .latency = Cycles(price.latency),
      .pause = Cycles(front_end.warp_interval),
  };
  if (const auto reason = blocking_reason(lowered.kind)) {
    operation.pause = std::max(operation.pause, operation.latency);
    operation.pause_reason = *reason;
  }
  return operation;
}

}  // namespace

Route route_of(ir::Space space) {
  switch (space) {
    case ir::Space::Shared:
    case ir::Space::SharedCluster:
      return Route::Shared;
    case ir::Space::Const:
    case ir::Space::Param:
      return Route::Constant;
    default:
      return Route::Memory;
  }
}

Cycles hold_of(const gpu::Card& card, gpu::Pipe pipe, double cycles) {
  if (pipe == gpu::Pipe::None) return {};
  const double units = static_cast<double>(gpu::units_of(card, pipe)) / card.sm.front_ends;
  return Cycles(static_cast<std::int64_t>(std::ceil(kWarpSize * cycles / units)));
}

Code::Code(const ir::Kernel& ir_kernel, const lower::Kernel& lowered, const gpu::Card& card)
    : kernel(ir_kernel),
      instructions(ir_kernel.instructions.size()),
      scoreboard_size(lowered.scoreboard_size),
      spill_bytes(lowered.spill_bytes) {
  const gpu::ConstantTiming& fetch = card.timing->constant;
  std::uint64_t address = 0;
  for (const lower::Block& source : lowered.blocks) {
    const auto first = static_cast<OperationId>(operations.size());
    Block block{.all = {first, first}, .tail = {first, first}, .predicated = source.predicated};
    for (const lower::Operation& each : source.operations) {
      const OperationId id = block.all.end++;
      Operation& operation = operations.emplace_back(priced(each, card));
      operation.route = expected_route(each, kernel);
      operation.line = address / fetch.instruction_l1.line_bytes;
      if (!each.subroutine) address += fetch.operation_bytes;
      operation.takes_a_pass =
          card.timing->shared.l1_lines_per_pass != 0 && (each.access || each.kind == OperationClass::Shuffle);
      if (each.kind == OperationClass::Convergence) operation.groups = groups_of(kernel.instructions[each.pc]);
      operation.first_register = registers.size();
      registers.insert(registers.end(), each.reads.begin(), each.reads.begin() + operation.reads);
      registers.insert(registers.end(), each.writes.begin(), each.writes.begin() + operation.writes);

      if (each.access) {
        const bool spill = each.access->pc == lower::Access::kSpill;
        (spill ? block.spills : instructions[each.access->pc].users).push_back({id, *each.access});
      }
      block.tail.end = block.all.end;
      if (each.ordered && exec::depends_on_time(kernel, kernel.instructions[each.pc])) {
        instructions[each.pc].lead_up = block.tail;
        block.tail.first = block.tail.end;
      }
      block.ends_in_branch = each.kind == OperationClass::Branch;
    }
    blocks.push_back(std::move(block));
  }
}

}  // namespace warpsim::timing
