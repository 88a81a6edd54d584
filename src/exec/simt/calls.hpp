#pragma once

// Calls and the stack. Each thread's frames grow upwards through its local memory.

#include "exec/bind/operand_binder.hpp"
#include "exec/simt/warp.hpp"

namespace warpsim::exec {

Step bind_call(OperandBinder& binder);

/// `alloca`, `stacksave` and `stackrestore`.
Step bind_stack_operation(OperandBinder& binder);

/// For the warp's current lanes. Those that call through another pointer than the first are left at the call.
void call(Warp& warp, const Step& step);
void return_from_call(Warp& warp);

}  // namespace warpsim::exec
