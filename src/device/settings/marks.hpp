#pragma once

// `check` must not call a program clean that it did not look at. So a process leaves marks in the folder of results,
// where the command looks for them.

#include <cstdint>
#include <filesystem>

namespace warpsim::device {

enum class Mark : std::uint8_t { LaunchChecked, KernelRefused };

void leave_mark(const std::filesystem::path& results_folder, Mark mark);
bool has_mark(const std::filesystem::path& results_folder, Mark mark);

}  // namespace warpsim::device
