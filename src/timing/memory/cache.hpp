#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "gpu/timing.hpp"
#include "results/profile.hpp"
#include "timing/cycles.hpp"

namespace warpsim::timing {

/// The tags of a set-associative cache, which evicts the least recently used line. It holds no data.
class Cache {
 public:
  Cache(std::uint32_t lines, std::uint32_t line_bytes, std::uint32_t ways);
  explicit Cache(const gpu::CacheTiming& shape) : Cache(shape.bytes / shape.line_bytes, shape.line_bytes, shape.ways) {}

  /// When the line that holds `address` is in the cache: perhaps long ago, perhaps later than now. If it is absent,
  /// `fetch()` brings it in and says when it arrives.
  template <class Fetch>
  Cycles arrival(std::uint64_t address, Fetch&& fetch) {
    const auto [line, hit] = find_or_replace(address);
    if (!hit) line->arrival = fetch();
    return line->arrival;
  }

  /// Between launches: time starts again, and every line has arrived.
  void settle();

  const results::CacheUse& use() const { return use_; }

 private:
  struct Line {
    std::uint64_t tag = ~std::uint64_t{0};
    Cycles arrival;
  };

  std::pair<Line*, bool> find_or_replace(std::uint64_t address);

  std::uint32_t line_shift_;
  std::uint32_t ways_;
  std::uint32_t sets_;
  std::vector<Line> lines_;  ///< Set after set, each with its most recently used line first; empty until first used.
  results::CacheUse use_;
};

inline void add(results::CacheUse& total, const results::CacheUse& more) {
  total.hits += more.hits;
  total.misses += more.misses;
}

}  // namespace warpsim::timing
