#pragma once

#include <functional>

namespace warpsim::exec {

/// Calls `work` on this thread, and on up to `helpers` others that come free before it returns here. Returns when
/// all calls have. `work` must not throw.
void work_together(unsigned helpers, const std::function<void()>& work);

}  // namespace warpsim::exec
