#include "timing/memory/partition.hpp"

#include <algorithm>
#include <bit>

#include "timing/memory/transaction.hpp"

namespace warpsim::timing {

Partition::Partition(const gpu::Card& card, const gpu::DramTiming& dram)
    : row_shift_(std::countr_zero(dram.row_bytes)), reorder_window_(dram.reorder_window), banks_(dram.banks) {
  const Clock clocks(card.clock.memory_mhz, card.clock.shader_mhz);
  const double bytes_per_clock = 2.0 * card.memory.partition_bus_bits / 8;
  sector_time_ = clocks(kSectorBytes / bytes_per_clock / dram.efficiency);
  shortest_write_ = clocks(dram.shortest_write_clocks / dram.efficiency);
  read_latency_ = clocks(dram.read_clocks);
  activate_ = clocks(dram.activate_clocks);
  precharge_ = clocks(dram.precharge_clocks);
  row_cycle_ = clocks(dram.row_cycle_clocks);
  bank_to_bank_ = clocks(dram.bank_to_bank_clocks);
}

Partition::Row& Partition::open_row(std::uint64_t number, Ticks now) {
  // Neighbouring rows lie in different banks, and so, mostly, do rows a power of two apart.
  auto& rows = banks_[(number + scatter(number / banks_.size())) & (banks_.size() - 1)].rows;
  if (rows.front().number == number) return rows.front();
  for (Row& row : rows) {
    if (row.number == number && row.last_used > now && use_.transactions - row.last_asked <= reorder_window_)
      return row;
  }

  const Row& previous = rows.front();
  const Ticks slot = std::max(now, next_activation_);
  next_activation_ = slot + bank_to_bank_;
  const Ticks closed = std::max(now, previous.last_used) + precharge_;
  const Ticks opened = std::max(std::max(slot, closed) + activate_, previous.opened + row_cycle_);
  std::shift_right(rows.begin(), rows.end(), 1);
  return rows.front() = {number, opened, opened};
}

Ticks Partition::serve(std::uint64_t address, std::uint32_t bytes, bool write, Ticks now) {
  const Ticks transfer = write ? std::max(transfer_time(bytes), shortest_write_) : transfer_time(bytes);
  const Ticks turn = std::max(now, bus_free_);
  bus_free_ = turn + transfer;

  Row& row = open_row(address >> row_shift_, now);
  const Ticks start = std::max(turn, row.last_used);
  row.last_used = start + transfer;
  row.last_asked = use_.transactions;

  ++use_.transactions;
  (write ? use_.bytes_written : use_.bytes_read) += bytes;
  use_.busy_cycles += transfer.in_cycles();
  use_.queued_cycles += (start - now).in_cycles();
  return row.last_used;
}

}  // namespace warpsim::timing
