#pragma once

#include "jit/frame.hpp"

namespace warpsim::jit {

/// Writes the common arithmetic inline. For anything else it writes nothing, and returns false.
/// Each must give exactly what its routine in exec/isa gives.
bool emit_arithmetic(Frame& frame, const ir::Instruction& instruction);

}  // namespace warpsim::jit
