#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "gpu/card.hpp"
#include "gpu/timing.hpp"
#include "results/profile.hpp"
#include "timing/memory/cached/channel.hpp"
#include "timing/memory/cached/sector_cache.hpp"

namespace warpsim::timing {

/// The L2, in slices, each with a DRAM channel behind it. It has two halves, and an SM is wired to one of them:
///
///     SM --- near slice --- bridge --- far slice
///                |                         |
///             channel                   channel
///
/// Every line has a home slice. If that is in the far half, the near half keeps a copy, so a read crosses the bridge
/// only once; a write or an atomic operation always goes home. Each resource is booked for when it is next free.
class L2 {
 public:
  struct Answer {
    Ticks accepted;  ///< When the slowest queue on the way has dealt with it.
    Ticks arrival;   ///< When the SM has the data, or knows that the write is done.
  };

  explicit L2(const gpu::Card& card);

  void start_launch();

  Answer read(std::uint32_t half, LineAccess access, Cycles now);
  Answer write(std::uint32_t half, LineAccess access, std::uint32_t words_each, Cycles now);
  /// More words for sectors whose write has not left its SM yet. They travel with it.
  void add_words(LineAccess access, std::uint32_t words_each, Cycles now);
  /// `turns` is how many operations the slice must do one after another.
  Answer update(std::uint32_t half, LineAccess access, std::uint32_t turns, Cycles now);

  Cycles hit_latency() const { return latency_; }
  /// Of a read that misses, on average over both halves.
  Cycles idle_latency() const;
  void report(results::LaunchProfile& profile) const;

 private:
  struct Place {
    std::uint32_t half;
    std::uint32_t slice;  ///< Within its half.
    std::uint32_t relay;  ///< The slice of the other half that keeps a copy, and the bridge between the two.
    std::uint64_t row;
  };

  Place home_of(std::uint64_t line) const;
  std::uint32_t index_of(std::uint32_t half, Place place) const {
    return half * slices_per_half_ + (half == place.half ? place.slice : place.relay);
  }
  Ticks look_up(std::uint32_t half, Place place, int sectors, Ticks now);
  Ticks cross(Place place, Ticks payload, Ticks now);
  void write_back(SectorCache::Line& line, Cycles now);
  void note_partial(std::uint64_t number, Cycles now);
  SectorCache::Line& claim(std::uint32_t half, std::uint64_t line, Cycles now);
  Cycles fill(SectorCache::Line& line, Place place, Sectors wanted, Cycles now);

  gpu::Card card_;
  const gpu::L2Timing& timing_;
  std::uint32_t slices_per_half_;
  std::uint32_t stripe_shift_;  ///< From a line to its stripe.
  std::uint32_t half_shift_;    ///< From a line to the run of stripes that share a half.
  Ticks request_time_;
  Ticks sector_time_;
  Ticks atomic_time_;
  Ticks bridge_request_time_;
  Ticks bridge_sector_time_;
  Ticks bridge_partial_time_;
  Cycles latency_;
  Cycles bridge_latency_;
  Cycles dram_latency_;

  std::vector<SectorCache> tags_;  ///< For each half.
  std::vector<Ticks> slice_free_;
  std::vector<Ticks> bridge_free_;
  std::vector<Channel> channels_;
  std::deque<std::uint64_t> partial_lines_;
  results::CacheUse use_;
};

}  // namespace warpsim::timing
