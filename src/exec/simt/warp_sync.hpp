#pragma once

// Warp-wide operations (`shfl.sync`, `vote.sync`, `bar.warp.sync`, ...) whose members are not all there yet.

#include "exec/simt/warp.hpp"

namespace warpsim::exec {

/// The living lanes that any of `lanes` names as a member.
LaneMask members_of(const Warp& warp, const Step& step, LaneMask lanes);

/// The warp's current lanes wait at the step.
void wait_for_members(Warp& warp, const Step& step);

/// Runs each operation whose members have now all come or exited, and lets them go on.
void run_completed_meetings(Warp& warp);

}  // namespace warpsim::exec
