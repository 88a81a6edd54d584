#include "timing/memory/cached/channel.hpp"

#include <algorithm>
#include <utility>

#include "timing/memory/partition.hpp"
#include "timing/memory/transaction.hpp"

namespace warpsim::timing {

Channel::Channel(const gpu::Card& card, std::uint32_t index) {
  const gpu::ChannelTiming& timing = card.timing->channel;
  const Clock clocks(card.clock.memory_mhz, card.clock.shader_mhz);
  const double sector_clocks = kSectorBytes * 8.0 / (2 * card.memory.partition_bus_bits);
  sector_time_ = clocks(sector_clocks);
  activation_ = clocks(timing.activation_clocks);
  write_batch_ = clocks(sector_clocks * timing.write_batch_bytes / kSectorBytes);
  turnaround_ = clocks(sector_clocks * timing.write_batch_bytes / kSectorBytes * timing.turnaround_share);
  refresh_interval_ = clocks(timing.refresh_interval_clocks);
  refresh_ = clocks(timing.refresh_interval_clocks * (1 - timing.efficiency));
  next_refresh_ = clocks(static_cast<double>(timing.refresh_interval_clocks) * index / card.memory.partitions);
  unwritten_ = Ticks(write_batch_.count() * (scatter(index) % 256) / 256);  // or all channels would write in step
}

/// Opening a row is hidden behind other transfers, unless they are too short.
Ticks Channel::time_for(OpenRows& open, std::uint64_t row, std::uint32_t sectors) const {
  const bool is_open = std::exchange(open[scatter(row) % open.size()], row) == row;
  return std::max(sector_time_ * sectors, is_open ? Ticks() : activation_);
}

void Channel::occupy(Ticks length, Ticks now) {
  if (const Ticks idle = now - std::max(free_at_, next_refresh_); idle > refresh_interval_) {
    next_refresh_ += refresh_interval_ * (idle.count() / refresh_interval_.count());
  }
  for (; next_refresh_ <= std::max(free_at_, now); next_refresh_ += refresh_interval_) {
    free_at_ = std::max(free_at_, next_refresh_) + refresh_;
  }
  free_at_ = std::max(free_at_, now) + length;
  use_.busy_cycles += length.in_cycles();
}

Ticks Channel::read(std::uint64_t row, std::uint32_t sectors, Ticks now) {
  const Ticks length = time_for(read_rows_, row, sectors);
  occupy(length, now);
  ++use_.transactions;
  use_.bytes_read += sectors * kSectorBytes;
  use_.queued_cycles += (free_at_ - length - now).in_cycles();
  return free_at_ - now;
}

void Channel::write(std::uint64_t row, std::uint32_t sectors, Ticks now) {
  ++use_.transactions;
  use_.bytes_written += sectors * kSectorBytes;
  unwritten_ += time_for(written_rows_, row, sectors);
  if (unwritten_ < write_batch_) return;
  const bool was_reading = use_.bytes_read != std::exchange(read_at_last_batch_, use_.bytes_read);
  occupy(std::exchange(unwritten_, {}) + (was_reading ? turnaround_ : Ticks()), now);
}

}  // namespace warpsim::timing
