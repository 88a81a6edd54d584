#pragma once

#include <cstdint>
#include <vector>

#include "ir/kernel.hpp"

namespace warpsim::ir {

/// Appends a function's code to the kernel, in the order that Kernel promises, with its blocks. `code` is in the
/// PTX's order and ends in an unguarded Ret or Exit, and a Label in it is an index into it.
void lay_out(std::vector<Instruction> code, std::uint32_t function, Kernel& kernel);

}  // namespace warpsim::ir
