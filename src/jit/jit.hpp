#pragma once

// Compiles the stretches of a kernel that the interpreter finds itself in most often.
//
// A stretch, or region, starts wherever a group of lanes starts to run, and follows branches for as long as the
// lanes agree, or soon meet again. It ends at a barrier or a call. It is made for the shapes that the registers were
// seen to have (see shape.hpp), and tests them on entry. Whatever it cannot do, or any test that fails, hands the warp
// back to the interpreter, which is thus the only judge of faults and of progress.

#include <memory>

#include "exec/accelerator.hpp"
#include "exec/launch.hpp"

namespace warpsim::jit {

enum class Policy : bool {
  WhenHot,  ///< In the background, once a region has run long enough to repay it.
  Always,   ///< Before a region first runs. If that fails, the launch does, with an Error.
};

/// For `RunOptions::accelerator`, in all launches of the program. The program must outlive it.
std::unique_ptr<exec::Accelerator> accelerator_for(const exec::Program& program, Policy policy);

}  // namespace warpsim::jit
