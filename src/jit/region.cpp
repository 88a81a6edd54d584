#include "jit/region.hpp"

#include <algorithm>
#include <set>

#include "exec/accelerator.hpp"
#include "jit/draft.hpp"

namespace warpsim::jit {
namespace {

using exec::Accelerator;
using exec::Control;

/// Compiling takes more than linear time, and a region's end costs only some stores and loads.
/// A part of a warp seldom goes far before it meets the rest.
constexpr std::size_t kMostInstructions = 400;
constexpr std::size_t kMostForPartOfAWarp = 100;
constexpr std::size_t kFrugalAbove = 80;
/// What lies between a branch and its join is written a second time, for lanes that have parted. Beyond this length
/// it matters little that the interpreter parts them.
constexpr std::size_t kLongestParting = 48;

template <class Visit>
void for_each_operand(const ir::Instruction& instruction, Visit visit) {
  std::ranges::for_each(instruction.destinations, visit);
  std::ranges::for_each(instruction.sources, visit);
  if (instruction.guard) visit(*instruction.guard);
}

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

  const std::vector<ir::RegisterId> live = code.liveness.live_before(entry);
  std::ranges::copy_if(touched, std::back_inserter(inputs_),
                       [&](InputId id) { return id >= code.registers.size() || std::ranges::binary_search(live, id); });
}

std::map<ir::Pc, ir::Pc> Region::joins() const {
  std::map<ir::Pc, ir::Pc> found;
  for (const auto& [first, end] : stretches_) {
    if (const std::optional<ir::Pc> join = join_of(end - 1)) found[end - 1] = *join;
  }
  return found;
}

std::optional<ir::Pc> Region::join_of(ir::Pc branch) const {
  // Parted lanes share one top of the stack.
  if (code_.steps[branch].control != Control::Branch || !code_.kernel.instructions[branch].guard || code_.grows_stack) {
    return std::nullopt;
  }
  std::set<ir::Pc> targets;
  for (ir::Pc pc = branch; pc - branch < kLongestParting; ++pc) {
    const exec::Step& step = code_.steps[pc];
    bool falls_through = true;
    if (step.control == Control::Branch && step.mode<exec::Jump>().loop == exec::Loop::None) {
      targets.insert(step.mode<exec::Jump>().target);
      falls_through = code_.kernel.instructions[pc].guard.has_value();
    } else if (!is_straight(code_, pc) || step.control == Control::WarpSync) {
      break;
    }
    if (!step.ends_block) continue;

    const ir::Pc next = pc + 1;
    if (targets.erase(next) == 0 && !falls_through) break;  // the way into that block is from elsewhere
    if (targets.empty()) return next;
    const auto stretch = stretches_.find(next);
    if (stretch == stretches_.end() || !code_.steps[stretch->second - 1].ends_block) break;
  }
  return std::nullopt;
}

std::string Region::emit(const WarpLayout& layout, const Guess& guess) const {
  const Plan plan{stretches_, guess.joins};
  for (Arrivals arrivals;;) {
    Frame frame(code_, layout, is_whole_, size_ > kFrugalAbove);
    std::string fits = "true";
    for (std::size_t n = 0; n < inputs_.size(); ++n)
      fits = frame.out.let("and i1 {}, {}", fits, frame.load_as(inputs_[n], guess.shapes[n]));
    frame.out.line("br i1 {}, label %fits, label %refused, !prof !0", fits);
    frame.out.line("refused:\nret i32 {}\nfaulted:\nret i32 {}\nfits:", Accelerator::kRefused, Accelerator::kFaulted);
    Draft draft(frame, plan, arrivals);
    if (draft.write(entry_)) return draft.variables() + frame.out.text;
  }
}

}  // namespace warpsim::jit
