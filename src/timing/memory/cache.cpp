#include "timing/memory/cache.hpp"

#include <algorithm>

namespace warpsim::timing {

Cache::Cache(std::uint32_t lines, std::uint32_t line_bytes, std::uint32_t ways)
    : line_shift_(std::countr_zero(line_bytes)), ways_(ways), sets_(lines / ways) {}

void Cache::settle() {
  for (Line& line : lines_) line.arrival = {};
  use_ = {};
}

std::pair<Cache::Line*, bool> Cache::find_or_replace(std::uint64_t address) {
  if (lines_.empty()) lines_.resize(std::size_t{sets_} * ways_);
  const std::uint64_t tag = address >> line_shift_;
  Line* const first = &lines_[tag % sets_ * ways_];
  Line* const found = std::find_if(first, first + ways_ - 1, [&](const Line& line) { return line.tag == tag; });
  const bool hit = found->tag == tag;
  ++(hit ? use_.hits : use_.misses);

  const Line line{tag, found->arrival};
  std::move_backward(first, found, found + 1);
  *first = line;
  return {first, hit};
}

}  // namespace warpsim::timing
