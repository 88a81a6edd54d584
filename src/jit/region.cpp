#include "jit/region.hpp"

#include <algorithm>
#include <set>

#include "exec/accelerator.hpp"
#include "jit/accesses.hpp"
#include "jit/arithmetic.hpp"

namespace warpsim::jit {
namespace {

using exec::Accelerator;
using exec::Control;

/// Compiling takes more than linear time, and a region's end costs only some stores and loads.
/// A part of a warp seldom goes far before it meets the rest.
constexpr std::size_t kMostInstructions = 400;
constexpr std::size_t kMostForPartOfAWarp = 100;
constexpr std::size_t kFrugalAbove = 80;

/// Whether the instruction always leads to the next, and needs nothing of the interpreter but its routine.
bool is_straight(const exec::Code& code, ir::Pc pc) {
  const Control control = code.steps[pc].control;
  return !ir::ends_block(code.kernel.instructions[pc].opcode) &&
         (control == Control::None || control == Control::Guarded || control == Control::WarpSync);
}

template <class Visit>
void for_each_operand(const ir::Instruction& instruction, Visit visit) {
  std::ranges::for_each(instruction.destinations, visit);
  std::ranges::for_each(instruction.sources, visit);
  if (instruction.guard) visit(*instruction.guard);
}

/// How a value enters a stretch, whichever way control comes.
struct Arrival {
  Shape shape;
  bool is_dirty = false;

  bool operator==(const Arrival&) const = default;
};

using Arrivals = std::map<ir::Pc, std::map<InputId, Arrival>>;

/// One attempt at writing a region. Values cross between stretches in variables, which LLVM turns into phi nodes. An
/// edge may find that a stretch was written for too narrow a shape: then the attempt is made again.
class Draft {
 public:
  Draft(Frame& frame, const std::map<ir::Pc, ir::Pc>& stretches, Arrivals& arrivals)
      : frame_(frame), out_(frame.out), stretches_(stretches), arrivals_(arrivals) {}

  /// Returns whether the draft stands.
  bool write(ir::Pc entry) {
    for (const auto& [id, held] : frame_.held) {
      if (id >= frame_.code.registers.size()) thread_rows_[id] = held;
    }
    go_to(entry);
    for (const auto& [first, end] : stretches_) {
      if (arrivals_.contains(first)) write_stretch(first, end);
    }
    return stands_;
  }

  std::string variables() const {
    std::string text;
    for (const auto& [name, type] : variables_) text += fmt::format("{} = alloca {}\n", name, type);
    return text;
  }

 private:
  /// The type and the names of the variables that carry a value into a stretch.
  std::pair<std::string, std::vector<std::string>> carriers(ir::Pc stretch, InputId id, Shape shape) {
    const std::string type = Types{shape == kVarying}.integer(home_of(frame_.code, id).bits);
    std::vector<std::string> names;
    if (shape == kVarying && frame_.is_frugal) return {type, names};
    for (unsigned n = 0; n < (shape.kind == Shape::Affine ? 2 : 1); ++n) {
      variables_[names.emplace_back(fmt::format("%at{}.r{}.{}", stretch, id, n))] = type;
    }
    return {type, names};
  }

  void go_to(ir::Pc target) {
    if (!stretches_.contains(target)) return frame_.leave(target, Accelerator::kAgain);
    if (!arrivals_.contains(target)) stands_ = false;
    const std::map<InputId, Frame::Held> before = frame_.held;  // the other way out of a branch starts from these
    if (frame_.is_frugal) frame_.flush(target);
    std::map<InputId, Arrival>& arrivals = arrivals_[target];
    for (const ir::RegisterId id : live_before(frame_.code, target)) {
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

  void write_stretch(ir::Pc first, ir::Pc end) {
    out_.line("at{}:", first);
    frame_.held = thread_rows_;
    for (const auto& [id, arrival] : arrivals_.at(first)) {
      auto [type, names] = carriers(first, id, arrival.shape);
      if (names.empty()) {
        frame_.leave_in_row(id);
        continue;
      }
      for (std::string& name : names) name = out_.let("load {}, ptr {}", type, name);
      frame_.held[id] = {{arrival.shape, home_of(frame_.code, id).bits, {names.front(), names.back()}},
                         arrival.is_dirty};
    }

    frame_.pc = first;
    if (!frame_.is_whole) {  // other lanes may be waiting inside
      const std::string meeting = out_.let("load i32, ptr {}", frame_.field("%warp", frame_.warp.meeting));
      frame_.require(out_.let("icmp uge i32 {}, {}", meeting, end));
    }
    Accesses accesses(frame_, end);
    for (; frame_.pc < end; ++frame_.pc) {
      const exec::Step& step = frame_.code.steps[frame_.pc];
      if (step.control == Control::Branch) return branch(step.mode<exec::Jump>());
      if (!is_straight(frame_.code, frame_.pc)) return frame_.leave(frame_.pc);
      const ir::Instruction& instruction = frame_.code.kernel.instructions[frame_.pc];
      const bool is_plain =
          step.control == Control::None &&
          std::ranges::all_of(instruction.sources, [&](const ir::Operand& each) { return frame_.can_read(each); });
      if (!is_plain || !(accesses.emit(instruction) || emit_arithmetic(frame_, instruction)))
        interpret(instruction, step);
    }
    go_to(end);
  }

  void interpret(const ir::Instruction& instruction, const exec::Step& step) {
    const auto store = [&](const ir::Operand& operand) {
      if (operand.is_register()) frame_.store(operand.index);
    };
    std::ranges::for_each(instruction.sources, store);
    if (instruction.guard) for_each_operand(instruction, store);
    if (frame_.is_frugal) {
      frame_.flush(frame_.pc);
      for (const auto& [id, held] : frame_.held) {
        if (held.value.shape == kVarying && !held.is_dirty) frame_.leave_in_row(id);
      }
    }

    const std::string outcome = out_.let("call i32 %execute(ptr %warp, i32 {})", frame_.pc);
    const std::string went_on = out_.fresh("executed");
    const std::string sound = out_.let("icmp ne i32 {}, {}", outcome, static_cast<int>(exec::Executed::Faulted));
    out_.line("br i1 {}, label %{}, label %faulted, !prof !0\n{}:", sound, went_on, went_on);
    if (step.control == Control::WarpSync && (!frame_.is_whole || instruction.guard)) {
      frame_.require(out_.let("icmp eq i32 {}, {}", outcome, static_cast<int>(exec::Executed::Yes)));
    }
    for (const ir::Operand& result : instruction.destinations) {
      if (const std::optional<InputId> id = input_of(frame_.code, result)) frame_.load_as(*id, kVarying);
    }
  }

  void branch(exec::Jump jump) {
    if (std::optional<ir::Operand> guard = frame_.code.kernel.instructions[frame_.pc].guard) {
      const std::string some_go = frame_.any(frame_.read(*guard, 1));
      guard->negated = !guard->negated;
      const std::string some_stay = frame_.any(frame_.read(*guard, 1));
      const std::string taken = out_.fresh("taken");
      const std::string passed = out_.fresh("passed");
      out_.line("br i1 {}, label %{}, label %{}\n{}:", some_go, taken, passed, passed);
      go_to(frame_.pc + 1);
      out_.line("{}:", taken);
      burn_fuel(jump.loop, out_.let("xor i1 {}, true", some_stay));
    } else {
      burn_fuel(jump.loop, "true");
    }
    go_to(jump.target);
  }

  /// Lanes that part, and a loop's last drop of fuel, are left to the interpreter.
  void burn_fuel(exec::Loop loop, const std::string& together) {
    if (loop == exec::Loop::None) return frame_.require(together);
    const std::string tank =
        frame_.field("%warp", frame_.warp.fuel + static_cast<unsigned>(loop) * sizeof(std::int32_t));
    const std::string rest = out_.let("sub i32 {}, 1", out_.let("load i32, ptr {}", tank));
    frame_.require(out_.let("and i1 {}, {}", together, out_.let("icmp sgt i32 {}, 0", rest)));
    out_.line("store i32 {}, ptr {}", rest, tank);
  }

  Frame& frame_;
  Builder& out_;
  const std::map<ir::Pc, ir::Pc>& stretches_;
  Arrivals& arrivals_;
  std::map<InputId, Frame::Held> thread_rows_;
  std::map<std::string, std::string> variables_;
  bool stands_ = true;
};

}  // namespace

Region::Region(const exec::Code& code, ir::Pc entry, bool whole_warp)
    : code_(code), entry_(entry), is_whole_(whole_warp) {
  const std::size_t most = whole_warp ? kMostInstructions : kMostForPartOfAWarp;
  std::set<InputId> touched;
  for (std::set<ir::Pc> reached{entry}; !reached.empty() && size_ < most;) {
    const ir::Pc first = reached.extract(reached.begin()).value();
    if (stretches_.contains(first)) continue;
    ir::Pc pc = first;
    for (bool goes_on = true; goes_on; ++pc) {
      const exec::Step& step = code.steps[pc];
      const ir::Instruction& instruction = code.kernel.instructions[pc];
      if (!is_straight(code, pc) && step.control != Control::Branch) {
        ++pc;
        break;
      }
      for_each_operand(instruction, [&](const ir::Operand& operand) {
        if (const std::optional<InputId> id = input_of(code, operand)) touched.insert(*id);
      });
      goes_on = ++size_ < most && !step.ends_block;
      if (step.control == Control::Branch) reached.insert(step.mode<exec::Jump>().target);
      if (step.ends_block && !(ir::ends_block(instruction.opcode) && !instruction.guard)) reached.insert(pc + 1);
    }
    stretches_[first] = pc;
  }

  const std::vector<ir::RegisterId> live = live_before(code, entry);
  std::ranges::copy_if(touched, std::back_inserter(inputs_),
                       [&](InputId id) { return id >= code.registers.size() || std::ranges::binary_search(live, id); });
}

std::string Region::emit(const WarpLayout& layout, const std::vector<Shape>& shapes) const {
  for (Arrivals arrivals;;) {
    Frame frame(code_, layout, is_whole_, size_ > kFrugalAbove);
    std::string fits = "true";
    for (std::size_t n = 0; n < inputs_.size(); ++n)
      fits = frame.out.let("and i1 {}, {}", fits, frame.load_as(inputs_[n], shapes[n]));
    frame.out.line("br i1 {}, label %fits, label %refused, !prof !0", fits);
    frame.out.line("refused:\nret i32 {}\nfaulted:\nret i32 {}\nfits:", Accelerator::kRefused, Accelerator::kFaulted);
    Draft draft(frame, stretches_, arrivals);
    if (draft.write(entry_)) return draft.variables() + frame.out.text;
  }
}

}  // namespace warpsim::jit
