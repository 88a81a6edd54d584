#pragma once

#include <cstdint>
#include <vector>

#include "gpu/timing.hpp"
#include "timing/memory/cached/l2.hpp"
#include "timing/memory/cached/sector_cache.hpp"
#include "timing/memory/memory_system.hpp"

namespace warpsim::timing {

/// The H100's memory: in each SM an L1 and a port on the crossbar, and beyond them the L2. The L1 writes through, and
/// has what shared memory leaves of the SM's array. Its banks are those of shared memory, so the SM itself times them.
class CachedMemory final : public MemorySystem {
 public:
  explicit CachedMemory(const gpu::Card& card);

  void start_launch(std::optional<results::Cause> without, std::uint64_t shared_bytes) override;
  Cycles access(const MemoryRequest& request, Cycles now) override;
  Cycles read_texels(std::uint32_t sm, std::uint64_t address, Cycles now) override;
  Cycles idle_latency() const override { return l2_.idle_latency(); }
  Cycles drained() const override { return whole_cycles(drained_); }
  void report(results::LaunchProfile& profile) const override;

 private:
  struct PendingWrite {
    LineAccess access;
    Ticks leaves;
  };

  struct Port {
    SectorCache l1;
    std::uint32_t half = 0;  ///< Of the L2.
    Ticks sends_from;
    Ticks receives_from;
    std::vector<PendingWrite> writes;  ///< The latest, as a ring.
    std::size_t oldest_write = 0;
  };

  void group_by_line(std::span<const Transaction> sectors);
  Ticks send(Port& port, Ticks length, Cycles now) const;
  Ticks arrive(Port& port, Ticks sent, L2::Answer answer, int sectors, Cycles now);
  Ticks fetch(Port& port, LineAccess access, Cycles now);
  Ticks load(Port& port, LineAccess access, Cycles now);
  Ticks store(Port& port, LineAccess access, std::uint32_t words_each, Cycles now);
  Ticks update(Port& port, LineAccess access, std::uint32_t turns, Cycles now);

  gpu::Card card_;
  const gpu::L1Timing& timing_;
  Ticks request_time_;
  Ticks receive_time_;  ///< For each sector, as is the next.
  Ticks send_time_;
  Ticks shortest_write_;

  std::vector<Port> ports_;
  L2 l2_;
  std::vector<LineAccess> lines_;  ///< Of the request in hand.
  results::CacheUse l1_use_;
  Ticks drained_;
};

}  // namespace warpsim::timing
