#include "exec/simt/calls.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/rounding.hpp"
#include "exec/services.hpp"
#include "exec/simt/block.hpp"

namespace warpsim::exec {
namespace {

/// What a card keeps of each call. It bounds a recursion that has no variables.
constexpr std::uint32_t kReturnAddressBytes = 16;

std::uint64_t stack_room(const Warp& warp) { return warp.home->windows.all[Windows::kLocal].size; }

std::byte* local_bytes(const Warp& warp, unsigned lane, std::uint32_t address) {
  return warp.local + lane * stack_room(warp) + address;
}

void grow_stack(Warp& warp, const Step& step, std::uint64_t top) {
  if (top > stack_room(warp)) {
    raise(FaultKind::StackOverflow, step, warp, first_lane(warp.current.lanes),
          fmt::format("stack overflow, {} calls deep; cudaDeviceSetLimit(cudaLimitStackSize, ...) gives more",
                      warp.depth));
  }
  warp.current.stack_top = top;
}

void copy_variable(const Warp& warp, std::uint32_t to_frame, const ir::Variable& to, std::uint32_t from_frame,
                   const ir::Variable& from) {
  for (const unsigned lane : EachLane(warp.current.lanes)) {
    std::memcpy(local_bytes(warp, lane, to_frame + to.offset), local_bytes(warp, lane, from_frame + from.offset),
                std::min(to.bytes, from.bytes));
  }
}

/// The registers that a call must keep on the stack, because it may enter the caller's function again.
std::span<const ir::RegisterId> kept_registers(const Code& code, ir::Pc call) {
  if (!code.kernel.function_at(call).recursive) return {};
  return code.liveness.live_out(code.kernel.block_of[call]);
}

std::uint32_t kept_bytes(const Code& code, ir::RegisterId id) {
  return std::max(lane_bytes_of(code.kernel.registers[id].type), 4U);
}

enum class Direction : bool { Save, Restore };

void move_register(const Warp& warp, ir::RegisterId id, std::uint32_t address, Direction direction) {
  const Slot slot = warp.code->registers[id];
  const unsigned lane_bytes = lane_bytes_of(warp.code->kernel.registers[id].type);
  for (const unsigned lane : EachLane(warp.current.lanes)) {
    std::byte* kept = local_bytes(warp, lane, address);
    if (lane_bytes == 0 && direction == Direction::Save) *kept = std::byte{has_lane(warp.predicate(slot), lane)};
    if (lane_bytes == 0 && direction == Direction::Restore) {
      warp.set_predicate(slot, *kept != std::byte{} ? kAllLanes : 0, lane_bit(lane));
    }
    for (unsigned word = 0; word < lane_bytes; word += 4) {
      std::byte* live = warp.bytes(slot) + word / 8 * 8 * kWarpSize + lane * std::min(lane_bytes, 8U) + word % 8;
      std::memcpy(direction == Direction::Save ? kept + word : live, direction == Direction::Save ? live : kept + word,
                  4);
    }
  }
}

void move_kept_registers(const Warp& warp, const Caller& caller, Direction direction) {
  std::uint32_t address = caller.stack_top;
  for (const ir::RegisterId id : kept_registers(*warp.code, caller.call)) {
    move_register(warp, id, address, direction);
    address += kept_bytes(*warp.code, id);
  }
}

class LaneCall final : public ExternalCall {
 public:
  LaneCall(Warp& warp, const Step& step, unsigned lane) : warp_(warp), step_(step), lane_(lane) {}

  std::byte* memory(std::uint64_t address, std::size_t size) const override {
    AddressRow addresses{};
    addresses[lane_] = address;
    const Request request{.size = static_cast<std::uint32_t>(size), .alignment = 1, .told = false};
    return locate(step_, warp_, lane_bit(lane_), addresses, request).bytes[lane_];
  }

 private:
  Warp& warp_;
  const Step& step_;
  unsigned lane_;
};

void call_external(Warp& warp, const Step& step, const ir::Function& callee) {
  const ir::Kernel& kernel = warp.code->kernel;
  const ir::Instruction& instruction = kernel.instructions[step.pc];
  std::vector<std::span<const std::byte>> arguments(instruction.sources.size() - 1);
  LaneMask asserted = 0;
  for (const unsigned lane : EachLane(warp.current.lanes)) {
    const auto bytes_of = [&](const ir::Operand& operand) {
      const ir::Variable& variable = kernel.variables[operand.index];
      return std::span(local_bytes(warp, lane, warp.frame + variable.offset), variable.bytes);
    };
    std::ranges::transform(std::span(instruction.sources).subspan(1), arguments.begin(), bytes_of);
    LaneCall external(warp, step, lane);
    external.name = callee.name;
    external.arguments = arguments;
    if (!instruction.destinations.empty()) external.result = bytes_of(instruction.destinations[0]);
    external.block = warp.home->position;
    external.thread = warp.launch->block.position_of(warp.index * kWarpSize + lane);
    external.pc = step.pc;
    if (!warp.launch->services->call(external)) asserted |= lane_bit(lane);
  }
  if (asserted != 0) raise(FaultKind::Assertion, step, warp, first_lane(asserted), "an assertion failed");
  ++warp.current.pc;
}

/// The function that the first lane calls. The lanes that call another are split off.
const ir::Function& resolve_pointer(Warp& warp, const Step& step) {
  const auto* pointers = warp.row<std::uint64_t>(step.slots[0]);
  const unsigned first = first_lane(warp.current.lanes);
  LaneMask rest = 0;
  for (const unsigned lane : EachLane(warp.current.lanes))
    rest |= pointers[lane] != pointers[first] ? lane_bit(lane) : 0;
  if (rest != 0) warp.split(rest, step.pc);

  const std::vector<ir::Function>& functions = warp.code->kernel.functions;
  const auto callee = std::ranges::find(functions, pointers[first], &ir::Function::address);
  if (callee == functions.end() ||
      (callee->kind != ir::FunctionKind::Device && callee->kind != ir::FunctionKind::External)) {
    raise(FaultKind::InvalidPc, step, warp, first,
          fmt::format("a call through {:#x}, which is no device function's address", pointers[first]));
  }
  return *callee;
}

void allocate_on_stack(const Step& step, WarpState& state, LaneMask lanes) {
  auto& warp = static_cast<Warp&>(state);
  std::uint64_t most = 0;
  for (const unsigned lane : EachLane(lanes)) most = std::max(most, warp.row<std::uint64_t>(step.slots[1])[lane]);
  const std::uint64_t address = round_up<std::uint64_t>(warp.current.stack_top, step.mode<std::uint64_t>());
  grow_stack(warp, step, address + round_up<std::uint64_t>(std::min(most, kWindowBytes), 16));
  for (const unsigned lane : EachLane(lanes)) warp.row<std::uint64_t>(step.slots[0])[lane] = address;
}

void restore_stack(const Step& step, WarpState& state, LaneMask lanes) {
  std::uint64_t top = 0;
  for (const unsigned lane : EachLane(lanes)) top = std::max(top, state.row<std::uint64_t>(step.slots[0])[lane]);
  grow_stack(static_cast<Warp&>(state), step, top);
}

}  // namespace

Step bind_call(OperandBinder& binder) {
  const ir::Operand& callee = binder.instruction().sources[0];
  Step step{.control = Control::Call};
  if (callee.kind != ir::OperandKind::Function) step.slots[0] = binder.source(callee, 8);
  return step;
}

Step bind_stack_operation(OperandBinder& binder) {
  const ir::Instruction& instruction = binder.instruction();
  if (instruction.opcode == ir::Opcode::Stackrestore) {
    return {.run = restore_stack, .slots = {binder.source(instruction.sources[0], 8)}};
  }
  const bool allocates = instruction.opcode == ir::Opcode::Alloca;  // to save the stack is to allocate nothing
  binder.code().grows_stack |= allocates;
  return {.run = allocate_on_stack,
          .slots = {binder.destination(instruction.destinations[0], 8, false),
                    allocates ? binder.source(instruction.sources[0], 8) : binder.constant(0, 8)},
          .mode_bits = std::max<std::uint64_t>(instruction.sources.size() > 1 ? instruction.sources[1].bits : 0, 16)};
}

void call(Warp& warp, const Step& step) {
  const Code& code = *warp.code;
  const ir::Instruction& instruction = code.kernel.instructions[step.pc];
  const ir::Operand& target = instruction.sources[0];
  const ir::Function& callee =
      target.kind == ir::OperandKind::Function ? code.kernel.functions[target.index] : resolve_pointer(warp, step);
  if (callee.kind == ir::FunctionKind::External) return call_external(warp, step, callee);

  Group& group = warp.current;
  const Caller caller{step.pc, group.frame, group.stack_top};
  std::uint32_t frame = caller.stack_top + (callee.recursive ? kReturnAddressBytes : 0);
  for (const ir::RegisterId id : kept_registers(code, step.pc)) frame += kept_bytes(code, id);
  frame = round_up(frame, callee.frame_alignment);
  grow_stack(warp, step, std::uint64_t{frame} + callee.frame_bytes);

  move_kept_registers(warp, caller, Direction::Save);
  for (std::size_t n = 0; n < std::min(callee.parameters.size(), instruction.sources.size() - 1); ++n) {
    copy_variable(warp, frame, code.kernel.variables[callee.parameters[n]], caller.frame,
                  code.kernel.variables[instruction.sources[n + 1].index]);
  }
  if (warp.callers.size() == group.depth) warp.callers.emplace_back();
  for (const unsigned lane : EachLane(group.lanes)) warp.callers[group.depth][lane] = caller;
  ++group.depth;
  group.frame = frame;
  group.pc = callee.first_pc;
}

void return_from_call(Warp& warp) {
  const ir::Kernel& kernel = warp.code->kernel;
  Group& group = warp.current;
  const Caller caller = warp.caller_of(group, group.depth - 1);
  const std::vector<std::uint32_t>& results = kernel.function_at(group.pc).results;
  const std::vector<ir::Operand>& wanted = kernel.instructions[caller.call].destinations;
  for (std::size_t n = 0; n < std::min(results.size(), wanted.size()); ++n) {
    copy_variable(warp, caller.frame, kernel.variables[wanted[n].index], group.frame, kernel.variables[results[n]]);
  }
  move_kept_registers(warp, caller, Direction::Restore);
  --group.depth;
  group.frame = caller.frame;
  group.stack_top = caller.stack_top;
  group.pc = caller.call + 1;
}

}  // namespace warpsim::exec
