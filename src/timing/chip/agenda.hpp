#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "timing/cycles.hpp"

namespace warpsim::timing {

/// When each SM next has something to do, and which is first. Of two at the same cycle, the lower number is.
class Agenda {
 public:
  explicit Agenda(std::uint32_t sms) : leaves_(std::bit_ceil(sms)), tree_(2 * leaves_, key(0, kNever)) {}

  std::uint32_t first_sm() const { return tree_[1] & ((1U << kSmBits) - 1); }
  Cycles first_cycle() const { return Cycles(static_cast<std::int64_t>(tree_[1] >> kSmBits)); }

  void set(std::uint32_t sm, Cycles cycle) {
    std::size_t node = leaves_ + sm;
    std::uint64_t winner = tree_[node] = key(sm, cycle);
    for (; node > 1; node /= 2) tree_[node / 2] = winner = std::min(winner, tree_[node ^ 1]);
  }

 private:
  static constexpr unsigned kSmBits = 12;

  static std::uint64_t key(std::uint32_t sm, Cycles cycle) {
    return static_cast<std::uint64_t>(cycle.count()) << kSmBits | sm;
  }

  std::size_t leaves_;
  std::vector<std::uint64_t> tree_;  ///< A tournament: each node holds the earlier of its two children.
};

}  // namespace warpsim::timing
