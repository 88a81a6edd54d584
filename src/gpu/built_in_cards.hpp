#pragma once

#include <span>
#include <string_view>

namespace warpsim::gpu {

struct BuiltInCard {
  std::string_view name;
  std::string_view toml;
};

/// The files of gpus/, which the build embeds.
std::span<const BuiltInCard> built_in_cards();

}  // namespace warpsim::gpu
