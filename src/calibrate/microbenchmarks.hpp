#pragma once

#include <span>
#include <string_view>

namespace warpsim::calibrate {

struct SourceFile {
  std::string_view name;
  std::string_view text;
};

/// The files of the folder microbenchmarks/. The program is `main.cu`, and what it prints is read by Figures.
std::span<const SourceFile> microbenchmark_sources();

}  // namespace warpsim::calibrate
