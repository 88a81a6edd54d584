#include "jit/draft.hpp"

#include <algorithm>

#include "exec/accelerator.hpp"
#include "jit/arithmetic.hpp"

namespace warpsim::jit {

using exec::Control;

bool is_straight(const exec::Code& code, ir::Pc pc) {
  const Control control = code.steps[pc].control;
  return !ir::ends_block(code.kernel.instructions[pc].opcode) &&
         (control == Control::None || control == Control::Guarded || control == Control::WarpSync);
}

bool Draft::write(ir::Pc entry) {
  for (const auto& [id, held] : frame_.held) {
    if (id >= frame_.code.registers.size()) thread_rows_[id] = held;
  }
  go_to(entry);
  for (const auto& [first, end] : plan_.stretches) {
    if (arrivals_.contains(first)) write_stretch(first, end);
  }
  return stands_;
}

std::string Draft::variables() const {
  std::string text;
  for (const auto& [name, type] : variables_) text += fmt::format("{} = alloca {}\n", name, type);
  return text;
}

/// The type and the names of the variables that carry a value into a stretch.
std::pair<std::string, std::vector<std::string>> Draft::carriers(ir::Pc stretch, InputId id, Shape shape) {
  const std::string type = Types{shape == kVarying}.integer(home_of(frame_.code, id).bits);
  std::vector<std::string> names;
  if (shape == kVarying && frame_.is_frugal) return {type, names};
  for (unsigned n = 0; n < (shape.kind == Shape::Affine ? 2 : 1); ++n) {
    variables_[names.emplace_back(fmt::format("%at{}.r{}.{}", stretch, id, n))] = type;
  }
  return {type, names};
}

void Draft::go_to(ir::Pc target) {
  if (!plan_.stretches.contains(target)) return frame_.leave(target, exec::Accelerator::kAgain);
  if (!arrivals_.contains(target)) stands_ = false;
  const std::map<InputId, Frame::Held> before = frame_.held;  // the other way out of a branch starts from these
  if (frame_.is_frugal) frame_.flush(target);
  std::map<InputId, Arrival>& arrivals = arrivals_[target];
  for (const ir::RegisterId id : frame_.code.liveness.live_before(target)) {
    const auto held = frame_.held.find(id);
    if (held == frame_.held.end()) continue;
    const Value value = out_.settle(held->second.value);
    Arrival& arrival = arrivals.try_emplace(id, Arrival{value.shape}).first->second;
    const Arrival joined{join(arrival.shape, value.shape), arrival.is_dirty || held->second.is_dirty};
    stands_ &= std::exchange(arrival, joined) == joined;

    const auto [type, names] = carriers(target, id, arrival.shape);
    if (names.empty()) continue;
    const Value carried = out_.reshape(value, arrival.shape);
    for (unsigned n = 0; n < names.size(); ++n) out_.line("store {} {}, ptr {}", type, carried.names[n], names[n]);
  }
  out_.line("br label %at{}", target);
  frame_.held = before;
}

void Draft::write_stretch(ir::Pc first, ir::Pc end) {
  out_.line("at{}:", first);
  frame_.held = thread_rows_;
  for (const auto& [id, arrival] : arrivals_.at(first)) {
    auto [type, names] = carriers(first, id, arrival.shape);
    if (names.empty()) {
      frame_.leave_in_row(id);
      continue;
    }
    for (std::string& name : names) name = out_.let("load {}, ptr {}", type, name);
    frame_.held[id] = {{arrival.shape, home_of(frame_.code, id).bits, {names.front(), names.back()}}, arrival.is_dirty};
  }

  frame_.pc = first;
  require_no_meeting_before(end);
  write_straight(end);
  if (frame_.pc == end) return go_to(end);
  const exec::Step& step = frame_.code.steps[frame_.pc];
  step.control == Control::Branch ? branch(step.mode<exec::Jump>()) : frame_.leave(frame_.pc);
}

/// From the current branch to its join, in the order of the program, as the interpreter would run it. A branch only
/// takes lanes away until their target comes.
void Draft::write_parted(ir::Pc join) {
  require_no_meeting_before(join);
  while (frame_.pc < join) {
    const exec::Step& step = frame_.code.steps[frame_.pc];
    if (step.control == Control::Branch) {
      const std::optional<ir::Operand>& guard = frame_.code.kernel.instructions[frame_.pc].guard;
      frame_.send_ahead(guard ? frame_.read(*guard, 1) : immediate(1, 1), step.mode<exec::Jump>().target);
      ++frame_.pc;
    } else {
      write_straight(frame_.code.kernel.blocks[frame_.code.kernel.block_of[frame_.pc]].end_pc);
    }
    frame_.take_in_waiting_lanes();
  }
  go_to(join);
}

/// Up to `end`, or to a step of control.
void Draft::write_straight(ir::Pc end) {
  Accesses accesses(frame_, end);
  for (; frame_.pc < end && is_straight(frame_.code, frame_.pc); ++frame_.pc) {
    const exec::Step& step = frame_.code.steps[frame_.pc];
    const ir::Instruction& instruction = frame_.code.kernel.instructions[frame_.pc];
    const bool is_plain =
        step.control == Control::None &&
        std::ranges::all_of(instruction.sources, [&](const ir::Operand& each) { return frame_.can_read(each); });
    if (!is_plain || !(accesses.emit(instruction) || emit_arithmetic(frame_, instruction)))
      interpret(instruction, step);
  }
}

/// Lanes of the warp that did not enter the region may be waiting inside.
void Draft::require_no_meeting_before(ir::Pc end) {
  if (frame_.group.is_whole) return;
  const std::string meeting = out_.let("load i32, ptr {}", frame_.field("%warp", frame_.warp.meeting));
  frame_.require(out_.let("icmp uge i32 {}, {}", meeting, end));
}

void Draft::interpret(const ir::Instruction& instruction, const exec::Step& step) {
  const auto store = [&](const ir::Operand& operand) {
    if (operand.is_register()) frame_.store(operand.index);
  };
  std::ranges::for_each(instruction.sources, store);
  if (instruction.guard) store(*instruction.guard);
  if (instruction.guard || frame_.is_parted()) std::ranges::for_each(instruction.destinations, store);
  if (frame_.is_frugal) {
    frame_.flush(frame_.pc);
    for (const auto& [id, held] : frame_.held) {
      if (held.value.shape == kVarying && !held.is_dirty) frame_.leave_in_row(id);
    }
  }

  const std::string outcome = out_.let("call i32 %execute(ptr %warp, i32 {}, i32 {})", frame_.pc, frame_.active.bits);
  const std::string went_on = out_.fresh("executed");
  const std::string sound = out_.let("icmp ne i32 {}, {}", outcome, static_cast<int>(exec::Executed::Faulted));
  out_.line("br i1 {}, label %{}, label %faulted, !prof !0\n{}:", sound, went_on, went_on);
  if (step.control == Control::WarpSync && (!frame_.active.is_whole || instruction.guard)) {
    frame_.require(out_.let("icmp eq i32 {}, {}", outcome, static_cast<int>(exec::Executed::Yes)));
  }
  for (const ir::Operand& result : instruction.destinations) {
    if (const std::optional<InputId> id = input_of(frame_.code, result)) frame_.load_as(*id, kVarying);
  }
}

void Draft::branch(exec::Jump jump) {
  std::optional<ir::Operand> guard = frame_.code.kernel.instructions[frame_.pc].guard;
  if (!guard) {
    burn_fuel(jump.loop, "true");
    return go_to(jump.target);
  }
  const Value goes = frame_.read(*guard, 1);
  const std::string some_go = frame_.any(goes);
  guard->negated = !guard->negated;
  const std::string all_go = out_.let("xor i1 {}, true", frame_.any(frame_.read(*guard, 1)));
  const auto only_if = [&](const std::string& condition, const auto& write_side) {
    const std::string side = out_.fresh("side");
    out_.line("br i1 {0}, label %{1}, label %not.{1}\n{1}:", condition, side);
    write_side();
    out_.line("not.{}:", side);
  };
  only_if(out_.let("xor i1 {}, true", some_go), [&] { go_to(frame_.pc + 1); });

  if (const auto join = plan_.joins.find(frame_.pc); join != plan_.joins.end() && goes.shape != Shape()) {
    only_if(all_go, [&] { go_to(jump.target); });
    return write_parted(join->second);
  }
  burn_fuel(jump.loop, all_go);
  go_to(jump.target);
}

/// Lanes that part, and a loop's last drop of fuel, are left to the interpreter.
void Draft::burn_fuel(exec::Loop loop, const std::string& together) {
  if (loop == exec::Loop::None) return frame_.require(together);
  const std::string tank = frame_.field("%warp", frame_.warp.fuel + static_cast<unsigned>(loop) * sizeof(std::int32_t));
  const std::string rest = out_.let("sub i32 {}, 1", out_.let("load i32, ptr {}", tank));
  frame_.require(out_.let("and i1 {}, {}", together, out_.let("icmp sgt i32 {}, 0", rest)));
  out_.line("store i32 {}, ptr {}", rest, tank);
}

}  // namespace warpsim::jit
