#pragma once

#include <filesystem>

namespace warpsim::device {

// A kernel that warpsim cannot run is not checked either, so `check` must not call its program clean. The process that
// meets one leaves word in the folder of results, where the command looks for it.

void note_refused_kernel(const std::filesystem::path& results_folder);
bool any_kernel_was_refused(const std::filesystem::path& results_folder);

}  // namespace warpsim::device
