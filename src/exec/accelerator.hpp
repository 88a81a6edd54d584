#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/lanes.hpp"
#include "ir/operand.hpp"

namespace warpsim::exec {

class Warp;

enum class Executed : std::uint32_t { Yes, AwaitsMembers, Faulted };

/// Executes the step at `pc` for some of the current lanes, unless it is a warp-wide one that lacks some members.
/// It leaves a fault in the warp, as nothing may be thrown through compiled code.
Executed execute_step(Warp* warp, ir::Pc pc, LaneMask active) noexcept;

/// Makes some of the current lanes, if there are any, a group that waits further on.
void part_lanes(Warp* warp, LaneMask lanes, ir::Pc pc) noexcept;

/// Where the interpreter finds host code for stretches of a program.
class Accelerator {
 public:
  /// Runs the warp's current group from one pc. Returns the pc of the instruction that the interpreter is to execute
  /// next, perhaps with one of the flags.
  using Entry = std::uint32_t (*)(Warp* warp, decltype(&execute_step), decltype(&part_lanes));
  static constexpr std::uint32_t kAgain = 1U << 31;    ///< That pc may have code of its own.
  static constexpr std::uint32_t kRefused = 1U << 30;  ///< The code was made for warps of another shape.
  static constexpr std::uint32_t kFaulted = 1U << 29;

  Accelerator(std::size_t instructions, std::uint32_t visits_between_samples)
      : entries(2 * instructions), sampling_period(visits_between_samples) {}
  virtual ~Accelerator() = default;

  /// A whole warp needs no masks, so it has code of its own.
  static std::size_t index_of(ir::Pc pc, LaneMask lanes) { return 2 * std::size_t{pc} + (lanes == kAllLanes ? 0 : 1); }

  /// Shows the warp at a pc that has no code for it. Any of the launch's host threads may call.
  virtual void sample(const Warp& warp) = 0;

  std::vector<std::atomic<Entry>> entries;  ///< Null where there is no code yet.
  std::uint32_t sampling_period;
};

}  // namespace warpsim::exec
