#include "timing/memory/cached/sector_cache.hpp"

#include <new>
#include <span>

#include "timing/memory/partition.hpp"

namespace warpsim::timing {

SectorCache::SectorCache(std::uint64_t bytes, std::uint32_t ways)
    : ways_(ways),
      sets_(std::max<std::uint64_t>(1, bytes / kLineBytes / ways)),
      run_shift_(std::bit_width(sets_) - 1) {}

SectorCache::Line* SectorCache::set_of(std::uint64_t number) {
  if (!lines_) {
    lines_.reset(static_cast<Line*>(std::calloc(std::size_t{sets_} * ways_, sizeof(Line))));
    if (!lines_) throw std::bad_alloc();
  }
  const std::uint32_t start = (scatter(number >> run_shift_) * sets_) >> 32;
  const std::uint32_t set = start + (number & ((1U << run_shift_) - 1));
  return &lines_[std::size_t{set < sets_ ? set : set - sets_} * ways_];
}

void SectorCache::settle() {
  if (!lines_) return;
  for (Line& line : std::span(lines_.get(), std::size_t{sets_} * ways_)) line.arrival = 0;
}

}  // namespace warpsim::timing
