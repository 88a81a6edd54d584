#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gpu/timing.hpp"
#include "timing/memory/cache.hpp"
#include "timing/memory/memory_system.hpp"
#include "timing/memory/partition.hpp"

namespace warpsim::timing {

/// The G80's and the GT200's memory: each transaction goes from its SM, over its TPC's link, to the partition that
/// holds its stripe. A TPC sends in order, so one full partition holds up all that it has to send: partition camping.
class UncachedMemory final : public MemorySystem {
 public:
  explicit UncachedMemory(const gpu::Card& card);

  void start_launch(std::optional<results::Cause> without, std::uint64_t shared_bytes) override;
  Cycles access(const MemoryRequest& request, Cycles now) override;
  Cycles read_texels(std::uint32_t sm, std::uint64_t address, Cycles now) override;
  Cycles idle_latency() const override;
  Cycles drained() const override { return whole_cycles(drained_); }
  void report(results::LaunchProfile& profile) const override;

 private:
  struct Place {
    std::uint32_t partition;
    std::uint64_t address;  ///< Within the partition.
  };

  struct Link {
    Ticks free_at;
    Ticks blocked_until;  ///< By a transaction for which its partition has no room yet.
  };

  /// A sector that atomic operations have queued for.
  struct Lock {
    std::uint64_t address = 0;
    Ticks free_at;
  };

  Place place_of(std::uint64_t address) const;
  Ticks send(std::uint32_t sm, std::uint32_t bytes, Ticks now);
  Ticks serve(std::uint32_t sm, Place place, std::uint32_t bytes, bool write, Ticks now);
  Ticks serve_atomic(const MemoryRequest& request, Transaction transaction, Ticks now);
  Cycles translation_delay(std::uint32_t sm, std::uint64_t address, Cycles now);
  void hold_up(std::uint32_t sm, Ticks served);

  gpu::Card card_;
  const gpu::Timing& timing_;
  std::uint32_t stripe_shift_;
  Ticks round_trip_;
  Ticks transaction_time_;
  Ticks sector_link_time_;
  bool hashed_stripes_ = false;

  std::vector<Ticks> port_free_;  ///< For each SM.
  std::vector<Link> links_;       ///< For each TPC.
  std::vector<Cache> tlb_l1_;     ///< For each TPC.
  Cache tlb_l2_;
  std::vector<Partition> partitions_;
  std::vector<Cache> texture_l2_;  ///< For each partition.
  std::array<Lock, 256> locks_;
  Ticks drained_;
};

}  // namespace warpsim::timing
