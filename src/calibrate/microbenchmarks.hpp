#pragma once

#include <span>

#include "base/embedded_file.hpp"

namespace warpsim::calibrate {

/// The files of the folder microbenchmarks/. The program is `main.cu`, and what it prints is read by Figures.
std::span<const EmbeddedFile> microbenchmarks();

}  // namespace warpsim::calibrate
