#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "base/lanes.hpp"
#include "timing/cycles.hpp"
#include "timing/memory/transaction.hpp"

namespace warpsim::timing {

inline constexpr std::uint32_t kLineBytes = 128;
inline constexpr std::uint32_t kSectorsPerLine = kLineBytes / kSectorBytes;
inline constexpr std::uint32_t kWordsPerSector = kSectorBytes / 4;

/// A bit for each sector of a line.
using Sectors = std::uint32_t;

/// The part of a request that falls in one line.
struct LineAccess {
  std::uint64_t line = 0;  ///< The address over kLineBytes.
  Sectors sectors = 0;

  int count() const { return std::popcount(sectors); }
};

/// The tags of a cache whose lines fill sector by sector. It evicts the least recently used line of a set.
class SectorCache {
 public:
  struct Line {
    std::uint64_t number : 48;   ///< Zero in an empty place: nothing lives at address zero.
    std::uint64_t written : 16;  ///< For each sector that is dirty but not present, how many of its words.
    std::uint64_t present : 4;
    std::uint64_t awaited : 4;  ///< Of those present, the ones last asked for. They come at `arrival`.
    std::uint64_t dirty : 4;
    std::uint64_t arrival : 48;

    /// When those of the sectors that are present can be read.
    Cycles ready(Sectors wanted) const { return Cycles((wanted & awaited) != 0 ? arrival : 0); }

    /// Written in part and never read in. The DRAM's check bits cover whole sectors, so it must be read first.
    Sectors partial() const { return dirty & ~present; }

    /// Which words is not tracked: a sector is taken to be whole once it has been given enough of them.
    void write(Sectors sectors, std::uint32_t words_each) {
      dirty |= sectors;
      for (const unsigned sector : EachLane(sectors & ~present)) {
        if ((written >> 4 * sector & 15) + words_each >= kWordsPerSector) {
          present |= 1U << sector;
        } else {
          written += words_each << 4 * sector;
        }
      }
    }

    void expect(Sectors coming, Cycles at, Cycles now) {
      const bool others_on_the_way = Cycles(arrival) > now;
      present |= coming;
      awaited = (others_on_the_way ? awaited : 0) | coming;
      arrival = std::max(Cycles(arrival), at).count();
    }
  };

  SectorCache() = default;
  SectorCache(std::uint64_t bytes, std::uint32_t ways);

  std::uint64_t bytes() const { return std::uint64_t{sets_} * ways_ * kLineBytes; }

  /// The line, which is empty if it was not there. `evict` is given the one that it replaces. Lines that are near each
  /// other in memory have sets near each other, which keeps the host's own caches warm.
  template <class Evict>
  Line& claim(std::uint64_t number, Evict&& evict) {
    Line* const first = set_of(number);
    Line* found = first;
    while (found != first + ways_ - 1 && found->number != number && found->number != 0) ++found;
    Line line = *found;
    if (line.number != number) {
      evict(line);
      line = {.number = number};
    }
    std::move_backward(first, found, found + 1);
    return *first = line;
  }

  /// Between launches: time starts again, and every sector has arrived.
  void settle();

 private:
  struct Free {
    void operator()(Line* lines) const { std::free(lines); }
  };

  Line* set_of(std::uint64_t number);

  std::uint32_t ways_ = 0;
  std::uint32_t sets_ = 0;
  std::uint32_t run_shift_ = 0;          ///< Runs of lines, no longer than there are sets, start at scattered sets.
  std::unique_ptr<Line[], Free> lines_;  ///< From calloc at first use, so that untouched sets cost nothing.
};

}  // namespace warpsim::timing
