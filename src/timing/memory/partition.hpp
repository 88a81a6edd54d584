#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gpu/card.hpp"
#include "gpu/timing.hpp"
#include "results/profile.hpp"
#include "timing/cycles.hpp"

namespace warpsim::timing {

/// Scatters consecutive numbers, and those a power of two apart.
constexpr std::uint64_t scatter(std::uint64_t number) { return number * 0x9E37'79B9'7F4A'7C15 >> 32; }

/// One memory partition: a queue, a bus, and the DRAM's banks, each with one row open at a time.
///
/// The controller serves row hits first. So a transaction needs no new row if one before it that is close by in the
/// queue has opened the same, and while a row opens the bus serves others.
class Partition {
 public:
  Partition(const gpu::Card& card, const gpu::DramTiming& dram);

  /// When the last byte has crossed the bus. `address` counts only this partition's bytes.
  Ticks serve(std::uint64_t address, std::uint32_t bytes, bool write, Ticks now);

  /// From a read's turn to its data, which is not part of `serve`.
  Ticks read_latency() const { return read_latency_; }
  /// What `serve` takes for that many bytes of an open row, if nothing else is queued.
  Ticks transfer_time(std::uint32_t bytes) const { return sector_time_ * (bytes / 32); }

  const results::PartitionUse& use() const { return use_; }

 private:
  struct Row {
    std::uint64_t number = ~std::uint64_t{0};
    Ticks opened;
    Ticks last_used;
    std::uint64_t last_asked = 0;  ///< How many transactions had come by then.
  };

  struct Bank {
    std::array<Row, 4> rows;  ///< Those that it was last asked to open, the latest first.
  };

  Row& open_row(std::uint64_t number, Ticks now);

  std::uint32_t row_shift_;
  std::uint32_t reorder_window_;
  Ticks sector_time_;
  Ticks shortest_write_;
  Ticks read_latency_;
  Ticks activate_;
  Ticks precharge_;
  Ticks row_cycle_;
  Ticks bank_to_bank_;

  std::vector<Bank> banks_;
  Ticks bus_free_;
  Ticks next_activation_;
  results::PartitionUse use_;
};

}  // namespace warpsim::timing
