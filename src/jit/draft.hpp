#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "jit/accesses.hpp"
#include "jit/frame.hpp"

namespace warpsim::jit {

/// The paths through a region.
struct Plan {
  std::map<ir::Pc, ir::Pc> stretches;  ///< From the first pc of each straight stretch to its end.
  std::map<ir::Pc, ir::Pc> joins;      ///< From a branch at which the lanes may part, to where all are together again.
};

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
  Draft(Frame& frame, const Plan& plan, Arrivals& arrivals)
      : frame_(frame), out_(frame.out), plan_(plan), arrivals_(arrivals) {}

  /// Returns whether the draft stands.
  bool write(ir::Pc entry);

  std::string variables() const;

 private:
  std::pair<std::string, std::vector<std::string>> carriers(ir::Pc stretch, InputId id, Shape shape);
  void go_to(ir::Pc target);
  void write_stretch(ir::Pc first, ir::Pc end);
  void write_parted(ir::Pc join);
  void write_straight(ir::Pc end);
  void require_no_meeting_before(ir::Pc end);
  void interpret(const ir::Instruction& instruction, const exec::Step& step);
  void branch(exec::Jump jump);
  void burn_fuel(exec::Loop loop, const std::string& together);

  Frame& frame_;
  Builder& out_;
  const Plan& plan_;
  Arrivals& arrivals_;
  std::map<InputId, Frame::Held> thread_rows_;
  std::map<std::string, std::string> variables_;
  bool stands_ = true;
};

/// Whether the instruction always leads to the next, and needs nothing of the interpreter but its routine.
bool is_straight(const exec::Code& code, ir::Pc pc);

}  // namespace warpsim::jit
