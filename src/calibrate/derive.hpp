#pragma once

#include <string>

#include "calibrate/figures.hpp"

namespace warpsim::calibrate {

/// A card file that extends `h100` with every number that the figures decide. A comment after each names its figures.
std::string derive_card(const Figures& figures);

}  // namespace warpsim::calibrate
