#pragma once

#include <string_view>

namespace warpsim {

/// A text file that `warpsim_embed` in cmake/Library.cmake has built into a library.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace warpsim
