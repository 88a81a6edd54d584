#pragma once

#include <span>

#include "base/embedded_file.hpp"

namespace warpsim::gpu {

/// The files of gpus/, which the build embeds.
std::span<const EmbeddedFile> built_in_cards();

}  // namespace warpsim::gpu
