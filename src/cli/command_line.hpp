#pragma once

#include <string>
#include <vector>

#include "cli/host/process.hpp"

namespace warpsim::cli {

/// The exit status for a command that warpsim cannot carry out.
inline constexpr int kRefused = 2;

/// Does what the words after `warpsim` ask.
Ending run_command_line(std::vector<std::string> words);

}  // namespace warpsim::cli
