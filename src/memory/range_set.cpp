#include "memory/range_set.hpp"

#include <algorithm>
#include <iterator>

#include "base/rounding.hpp"

namespace warpsim::memory {

void RangeSet::insert(Range range) {
  if (const auto below = range_at(range.begin - 1)) {
    unlink(*below);
    range = {below->begin, below->size + range.size};
  }
  if (const auto above = range_at(range.end())) {
    unlink(*above);
    range.size += above->size;
  }
  link(range);
}

void RangeSet::erase(Range range) {
  const Range whole = range_at(range.begin).value();
  unlink(whole);
  link({whole.begin, range.begin - whole.begin});
  link({range.end(), whole.end() - range.end()});
}

std::optional<std::uint64_t> RangeSet::take(std::uint64_t size, std::uint64_t alignment) {
  for (auto candidate = by_size_.lower_bound({size, 0}); candidate != by_size_.end(); ++candidate) {
    const Range whole{candidate->second, candidate->first};
    const std::uint64_t begin = round_up(whole.begin, alignment);
    if (whole.contains(begin, size)) {
      erase({begin, size});
      return begin;
    }
  }
  return std::nullopt;
}

std::optional<Range> RangeSet::range_at(std::uint64_t address) const {
  auto above = size_at_.upper_bound(address);
  if (above == size_at_.begin()) return std::nullopt;
  const auto [begin, size] = *--above;
  const Range range{begin, size};
  return range.contains(address) ? std::optional(range) : std::nullopt;
}

Range RangeSet::gap_around(std::uint64_t address, Range within) const {
  const auto above = size_at_.upper_bound(address);
  const std::uint64_t end = above == size_at_.end() ? within.end() : std::min(within.end(), above->first);
  if (above == size_at_.begin()) return {within.begin, end - within.begin};
  const auto [below, size] = *std::prev(above);
  const std::uint64_t begin = std::max(within.begin, below + size);
  return {begin, end - begin};
}

bool RangeSet::overlaps(Range range) const {
  const auto above = size_at_.upper_bound(range.begin);
  return range_at(range.begin) || (above != size_at_.end() && range.contains(above->first));
}

void RangeSet::link(Range range) {
  if (range.size == 0) return;
  size_at_.emplace(range.begin, range.size);
  by_size_.emplace(range.size, range.begin);
}

void RangeSet::unlink(Range range) {
  size_at_.erase(range.begin);
  by_size_.erase({range.size, range.begin});
}

}  // namespace warpsim::memory
