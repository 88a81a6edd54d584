// Binds a kernel: a step for each instruction.

#include <algorithm>

#include "exec/bind/operand_binder.hpp"
#include "exec/bind/register_slots.hpp"
#include "exec/bind/steering.hpp"
#include "exec/lanewise.hpp"
#include "exec/launch.hpp"
#include "exec/simt/calls.hpp"
#include "exec/simt/special_registers.hpp"
#include "exec/spaces/conversions.hpp"
#include "exec/spaces/load_store.hpp"
#include "exec/stepper.hpp"

namespace warpsim::exec {
namespace {

using ir::Opcode;

bool calls_out(const ir::Kernel& kernel, const ir::Instruction& call) {
  const ir::Operand& callee = call.sources[0];
  return callee.kind == ir::OperandKind::Function && kernel.functions[callee.index].kind == ir::FunctionKind::External;
}

/// Whether a loop around the instruction may be waiting for another thread, or for time to pass.
bool polls(const ir::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Ld:
      return instruction.order != ir::Order::Weak || instruction.has(ir::Modifier::Cv) ||
             instruction.has(ir::Modifier::Cg);
    case Opcode::Atom:
    case Opcode::Fence:
    case Opcode::Nanosleep:
    case Opcode::MbarrierTestWait:
    case Opcode::MbarrierTryWait:
      return true;
    default:
      return reads_clock(instruction);
  }
}

/// Tells polling loops from plain ones, by a running count of the instructions that poll.
class Loops {
 public:
  explicit Loops(const ir::Kernel& kernel) : kernel_(kernel), polls_before_(kernel_.instructions.size() + 1) {
    const auto size = static_cast<ir::Pc>(kernel_.instructions.size());
    bool callees_poll = false;
    for (ir::Pc pc = kernel_.functions[0].end_pc; pc < size; ++pc) callees_poll |= polls(kernel_.instructions[pc]);
    for (ir::Pc pc = 0; pc < size; ++pc) {
      const bool counts =
          polls(kernel_.instructions[pc]) || (callees_poll && kernel_.instructions[pc].opcode == Opcode::Call);
      polls_before_[pc + 1] = polls_before_[pc] + (counts ? 1 : 0);
    }
  }

  Jump jump(ir::Pc from, ir::Pc target) const {
    if (target > from) return {target, Loop::None};
    const ir::BasicBlock& header = kernel_.blocks[kernel_.block_of[target]];
    const ir::Pc end =
        header.loop_end == ir::kNoBlock ? from : std::max(from, kernel_.blocks[header.loop_end - 1].end_pc);
    return {target, polls_before_[end] > polls_before_[target] ? Loop::Polling : Loop::Plain};
  }

 private:
  const ir::Kernel& kernel_;
  std::vector<std::uint32_t> polls_before_;
};

void do_nothing(const Step& /*step*/, WarpState& /*warp*/, LaneMask /*lanes*/) {}

void fence(const Step& step, WarpState& warp, LaneMask lanes) {
  if (warp.observer != nullptr) warp.observer->on_fence(site_of(step, warp, lanes));
  if (step.mode<ir::Scope>() >= ir::Scope::Gpu) _mm_mfence();  // a cluster is all on one host thread
}

void trap(const Step& step, WarpState& warp, LaneMask lanes) {
  raise(FaultKind::Trap, step, warp, first_lane(lanes), "the kernel trapped");
}

template <class T>
T same(T value) {
  return value;
}

Step bind_move(OperandBinder& binder) {
  const ir::Instruction& move = binder.instruction();
  if (move.destinations.size() != 1 || move.sources.size() != 1) return bind_operation(binder);
  switch (lane_bytes_of(move.type())) {
    case 0:
      return vectorised<same<bool>>(binder);
    case 4:
      return vectorised<same<std::uint32_t>>(binder);
    case 8:
      return vectorised<same<std::uint64_t>>(binder);
    default:
      return bind_operation(binder);
  }
}

/// Slots: the result, the barrier's number, the count of threads (0: all), and the predicate to reduce.
Step bind_barrier(OperandBinder& binder) {
  const ir::Instruction& barrier = binder.instruction();
  const bool reduces = barrier.opcode == Opcode::BarrierRed;
  const bool counted = barrier.sources.size() == (reduces ? 3 : 2);
  Step step{.control = Control::Barrier};
  step.slots[1] = binder.source(barrier.sources[0], 4);
  step.slots[2] = counted ? binder.source(barrier.sources[1], 4) : binder.constant(0, 4);
  if (reduces) {
    // The result comes when the barrier completes, so it goes straight to its register.
    const ir::Operand& result = barrier.destinations[0];
    step.slots[0] = result.is_register() ? binder.code().registers[result.index] : binder.sink();
    step.slots[3] = binder.source_predicate(barrier.sources.back());
  }
  const ir::Operand& number = barrier.sources[0];
  step.set_mode(
      BarrierMode{barrier.operation, barrier.opcode != Opcode::BarrierArrive,
                  barrier.opcode == Opcode::BarrierSync && !counted && number.is_immediate() && number.bits == 0});
  return step;
}

Step bind_control(OperandBinder& binder, const Loops& loops) {
  const ir::Instruction& instruction = binder.instruction();
  Step step;
  switch (instruction.opcode) {
    case Opcode::Bra:
      step.control = Control::Branch;
      step.set_mode(loops.jump(binder.pc(), instruction.sources[0].index));
      return step;
    case Opcode::BrxIdx: {
      std::vector<Jump> jumps;
      for (const ir::Operand& label : std::span(instruction.sources).subspan(1)) {
        jumps.push_back(loops.jump(binder.pc(), label.index));
      }
      return {.slots = {binder.source(instruction.sources[0], 4)},
              .data = binder.keep(std::move(jumps)),
              .control = Control::IndirectBranch};
    }
    case Opcode::Call:
      return bind_call(binder);
    case Opcode::Ret:
      return {.control = Control::Return};
    case Opcode::Exit:
      return {.control = Control::Exit};
    default:
      return {.run = trap};
  }
}

Step bind_instruction(OperandBinder& binder, const Loops& loops) {
  const ir::Instruction& instruction = binder.instruction();
  if (ir::ends_block(instruction.opcode)) return bind_control(binder, loops);
  switch (instruction.opcode) {
    case Opcode::Mov:
      return bind_move(binder);
    case Opcode::Ld:
    case Opcode::St:
      return bind_load_store(binder);
    case Opcode::Cvta:
    case Opcode::Isspacep:
    case Opcode::Mapa:
    case Opcode::Getctarank:
      return bind_address_conversion(binder);
    case Opcode::Alloca:
    case Opcode::Stacksave:
    case Opcode::Stackrestore:
      return bind_stack_operation(binder);
    case Opcode::BarrierSync:
    case Opcode::BarrierArrive:
    case Opcode::BarrierRed:
      return bind_barrier(binder);
    case Opcode::ClusterArrive:
    case Opcode::ClusterWait:
      return {.mode_bits = instruction.opcode == Opcode::ClusterWait ? 1U : 0U, .control = Control::ClusterBarrier};
    case Opcode::WarpSync:
      binder.synchronise(binder.source(instruction.sources[0], 4));
      return {.run = do_nothing};
    case Opcode::Fence:
      return {.run = fence, .mode_bits = static_cast<std::uint64_t>(instruction.scope)};
    case Opcode::Brkpt:
      return {.run = trap};
    // Hints; and waits for what is already so, as copies finish at once and a launch starts after the one before it.
    case Opcode::Createpolicy:  // a policy only steers caches, so any value will do
    case Opcode::Prefetch:
    case Opcode::Applypriority:
    case Opcode::Discard:
    case Opcode::FenceProxy:
    case Opcode::GridLaunchDependents:
    case Opcode::GridWait:
    case Opcode::Nanosleep:
    case Opcode::Pmevent:
    case Opcode::Setmaxnreg:
      return {.run = do_nothing};
    default:
      return bind_operation(binder);
  }
}

void run_sequence(const Step& step, WarpState& warp, LaneMask lanes) {
  const auto& sequence = step.kept<Sequence>();
  for (const Step& each : sequence.before) each.run(each, warp, lanes);
  if (sequence.main.run != nullptr) sequence.main.run(sequence.main, warp, lanes);
  for (const Step& each : sequence.after) each.run(each, warp, lanes);
}

/// A step of control keeps its slots and mode, and its routine, if it has one, makes its operands ready.
Step flatten(OperandBinder& binder, Sequence sequence) {
  Step step = sequence.main;
  if (sequence.before.empty() && sequence.after.empty()) return step;
  if (step.data != nullptr && step.control != Control::None) binder.refuse("its operand must be a register");
  step.run = run_sequence;
  step.data = binder.keep(std::move(sequence));
  return step;
}

void bind(OperandBinder& binder, const Loops& loops, ir::Pc pc) {
  Code& code = binder.code();
  const ir::Instruction& instruction = code.kernel.instructions[pc];
  binder.begin(pc);
  Step step = flatten(binder, binder.finish(bind_instruction(binder, loops)));

  if (const std::optional<Slot> members = binder.members()) {
    step.control = Control::WarpSync;
    code.members[pc] = *members;
    if (instruction.opcode >= Opcode::Shfl && instruction.opcode <= Opcode::Elect) {
      binder.begin(pc, true);
      code.rendezvous[pc] = binder.finish(bind_operation(binder));
    }
  }
  if (instruction.guard && step.control == Control::None) step.control = Control::Guarded;
  const bool has_register_guard = instruction.guard && instruction.guard->is_register();
  step.guard = has_register_guard ? code.registers[instruction.guard->index]
                                  : binder.constant_predicate(!instruction.guard || instruction.guard->bits != 0);
  step.guard_flip = instruction.guard && instruction.guard->negated ? kAllLanes : 0;
  step.ends_block = code.kernel.blocks[code.kernel.block_of[pc]].end_pc == pc + 1;
  step.timed = depends_on_time(code.kernel, instruction);
  code.steps[pc] = step;
}

std::uint64_t address_of(const ir::Variable& variable, const ir::Kernel& kernel,
                         std::span<const std::uint64_t> module) {
  if (variable.space == ir::Space::Global || variable.space == ir::Space::Const) return module[variable.module_index];
  return variable.is_dynamic ? kernel.dynamic_shared_start : variable.offset;
}

}  // namespace

bool depends_on_time(const ir::Kernel& kernel, const ir::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::Ld || opcode == Opcode::St) return instruction.order != ir::Order::Weak;
  if (opcode == Opcode::Call) return calls_out(kernel, instruction);
  const auto within = [&](Opcode first, Opcode last) { return opcode >= first && opcode <= last; };
  return within(Opcode::Atom, Opcode::RedAsync) || within(Opcode::MbarrierInit, Opcode::MbarrierTryWait) ||
         within(Opcode::BarrierSync, Opcode::ClusterWait) || opcode == Opcode::CpAsyncMbarrierArrive ||
         opcode == Opcode::Fence || opcode == Opcode::Nanosleep || reads_clock(instruction);
}

Program::Program(const ir::Kernel& kernel, std::span<const std::uint64_t> variables, CpuLevel level)
    : code_(std::make_unique<Code>(kernel, level)) {
  for (const ir::Variable& variable : kernel.variables) {
    code_->variable_addresses.push_back(address_of(variable, kernel, variables));
  }
  code_->grows_stack = std::ranges::any_of(kernel.functions, &ir::Function::recursive);
  code_->has_loops =
      std::ranges::any_of(kernel.blocks, [](const ir::BasicBlock& block) { return block.loop_depth > 0; });
  assign_register_slots(*code_);

  code_->steps.resize(kernel.instructions.size());
  code_->members.resize(kernel.instructions.size());
  OperandBinder binder(*code_);
  const Loops loops(kernel);
  for (ir::Pc pc = 0; pc < kernel.instructions.size(); ++pc) bind(binder, loops, pc);
  if (code_->has_loops) code_->steering = find_steering_registers(*code_);
}

Program::~Program() = default;

const ir::Kernel& Program::kernel() const { return code_->kernel; }

}  // namespace warpsim::exec
