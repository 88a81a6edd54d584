#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/card.hpp"

namespace warpsim::gpu {

/// The card that `--gpu` names: a built-in one in any letter case, or a TOML file. Each override is a `KEY=VALUE`
/// from `--set`. Throws an Error that names the card, key or value at fault.
Card load_card(std::string_view name_or_file, std::span<const std::string> overrides = {});

/// Oldest first.
std::vector<std::string> built_in_card_names();

/// One value of a card, as a person would look it up.
struct Setting {
  std::string key;      ///< "clock.shader_mhz"
  std::string value;    ///< As TOML spells it.
  std::string unit;     ///< Empty for a plain count, a switch or a policy.
  std::string meaning;  ///< A few words.
};

/// Every value of the card, in the order of its file.
std::vector<Setting> settings_of(const Card& card);

/// A card file that stands alone and loads as this same card.
std::string to_toml(const Card& card);

}  // namespace warpsim::gpu
