#pragma once

#include <vector>

#include "exec/bind/code.hpp"

namespace warpsim::exec {

/// For each register, whether it has any bearing on what the kernel's loops do: on a branch, an address, or a value
/// that leaves the thread. A spin's count of its own iterations has none. Empty if the loops also depend on state that
/// is in no register: a clock, the carry flag, a surface, a callee.
std::vector<bool> find_steering_registers(const Code& code);

}  // namespace warpsim::exec
