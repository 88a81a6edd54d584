#pragma once

#include <functional>
#include <string>

#include "exec/accelerator.hpp"
#include "exec/cpu_level.hpp"

namespace warpsim::jit {

/// Host code for what Region::emit wrote: from memory, from the disk cache, or from LLVM. Throws if there is none.
exec::Accelerator::Entry compile(const std::string& body, exec::CpuLevel level);

/// Runs the job after earlier ones, on the one thread that compiles, which gives way to the threads that run kernels.
void in_background(std::function<void()> job);

}  // namespace warpsim::jit
