#pragma once

#include <functional>

namespace warpsim {

/// Starts a thread of warpsim's inside the user's process, and lets it go. It takes no signals, since the program's
/// handlers expect the program's threads. The name starts with "warpsim", which tells it from those.
void start_thread(const char* name, std::function<void()> work);

}  // namespace warpsim
