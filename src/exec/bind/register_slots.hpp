#pragma once

#include "exec/bind/code.hpp"

namespace warpsim::exec {

/// Fills in `registers` and `register_bytes`. Registers that are never alive together share a slot, which keeps a
/// block's warps in the host's first-level cache.
void assign_register_slots(Code& code);

}  // namespace warpsim::exec
