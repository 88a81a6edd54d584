#pragma once

// What things are called, in data and for people. Every form of the report takes its words from here.

#include <string_view>

#include "results/profile.hpp"

namespace warpsim::advice {

struct Term {
  std::string_view key;  ///< In the JSON, where it never changes.
  std::string_view label;
  std::string_view meaning;
};

const Term& term_of(results::Cause cause);
const Term& term_of(results::Stall stall);
const Term& term_of(results::Unit unit);

}  // namespace warpsim::advice
