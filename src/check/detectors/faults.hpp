#pragma once

#include "check/scene.hpp"
#include "exec/fault.hpp"

namespace warpsim::check {

/// Says who waits for what in a launch that can never finish. If nobody spins, the barriers are at fault.
void report_deadlock(const Scene& scene, const exec::Fault& fault);

/// For a bad address that only the engine has noticed. Traps and assertions are the program's own, and no findings.
void report_fault(const Scene& scene, const exec::Fault& fault);

}  // namespace warpsim::check
