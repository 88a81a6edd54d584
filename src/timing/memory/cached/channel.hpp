#pragma once

#include <array>
#include <cstdint>

#include "gpu/card.hpp"
#include "gpu/timing.hpp"
#include "results/profile.hpp"
#include "timing/cycles.hpp"

namespace warpsim::timing {

/// One channel of stacked DRAM, behind one slice of the L2. Reads go in order. Writes collect, and go out in batches
/// that reads must wait for; so must they for a refresh. Those two give latency its tail.
class Channel {
 public:
  /// Channels refresh in turn, by `index`.
  Channel(const gpu::Card& card, std::uint32_t index);

  /// How long after `now` the data has crossed the bus, beyond the DRAM's fixed latency. A row is any number that is
  /// the same for the bytes that one activation opens.
  Ticks read(std::uint64_t row, std::uint32_t sectors, Ticks now);
  void write(std::uint64_t row, std::uint32_t sectors, Ticks now);

  Ticks free_at() const { return free_at_; }
  const results::PartitionUse& use() const { return use_; }

 private:
  using OpenRows = std::array<std::uint64_t, 32>;

  Ticks time_for(OpenRows& open, std::uint64_t row, std::uint32_t sectors) const;
  void occupy(Ticks length, Ticks now);

  Ticks sector_time_;
  Ticks activation_;
  Ticks turnaround_;
  Ticks write_batch_;
  Ticks refresh_interval_;
  Ticks refresh_;

  Ticks free_at_;
  Ticks next_refresh_;
  Ticks unwritten_;
  std::uint64_t read_at_last_batch_ = 0;
  OpenRows read_rows_{};
  OpenRows written_rows_{};
  results::PartitionUse use_;
};

}  // namespace warpsim::timing
