#pragma once

#include <cstdint>

#include "results/profile.hpp"
#include "timing/cycles.hpp"

namespace warpsim::timing {

using results::Stall;

/// An index into Code::operations, and into the profile's.
using OperationId = std::uint32_t;

/// Until when something has to be waited for, why, and which operation is to blame.
struct Wait {
  Cycles until;
  OperationId blame = 0;
  Stall why = Stall::NoWarp;

  /// Of two waits, the one that ends last is the one that counts.
  void extend(const Wait& other) {
    if (other.until > until) *this = other;
  }
};

}  // namespace warpsim::timing
