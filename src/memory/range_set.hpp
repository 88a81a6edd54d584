#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "memory/range.hpp"

namespace warpsim::memory {

/// A set of addresses, kept as the fewest ranges. It serves as a free list, and as the record of what is mapped.
class RangeSet {
 public:
  /// None of `range` may be in the set yet.
  void insert(Range range);

  /// All of `range` must be in the set.
  void erase(Range range);

  /// Erases `size` bytes from the smallest range that can give them.
  std::optional<std::uint64_t> take(std::uint64_t size, std::uint64_t alignment);

  std::optional<Range> range_at(std::uint64_t address) const;
  /// What is left of `within` around `address` when the set is taken from it. The set may not hold `address`.
  Range gap_around(std::uint64_t address, Range within) const;
  bool overlaps(Range range) const;

 private:
  void link(Range range);
  void unlink(Range range);

  std::map<std::uint64_t, std::uint64_t> size_at_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;
};

}  // namespace warpsim::memory
