#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "ir/operand.hpp"

namespace warpsim::exec {

class Warp;

/// Where the interpreter finds host code for stretches of a program.
class Accelerator {
 public:
  /// Runs the warp's current group from one pc, for as long as its lanes stay together, and returns the pc of the
  /// instruction that the interpreter is to execute next. With kAgain, that pc may have code of its own.
  using Entry = std::uint32_t (*)(Warp* warp);
  static constexpr std::uint32_t kAgain = 1U << 31;

  explicit Accelerator(std::size_t instructions, std::uint32_t visits_between_samples)
      : entries(instructions), sampling_period(visits_between_samples) {}
  virtual ~Accelerator() = default;

  /// Shows the warp at a pc that has no code. Any of the launch's host threads may call.
  virtual void sample(const Warp& warp) = 0;

  std::vector<std::atomic<Entry>> entries;  ///< For each pc; null where there is none yet.
  std::uint32_t sampling_period;
};

}  // namespace warpsim::exec
