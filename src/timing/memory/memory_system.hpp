#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "events/observer.hpp"
#include "gpu/card.hpp"
#include "results/profile.hpp"
#include "timing/cycles.hpp"
#include "timing/memory/transaction.hpp"

namespace warpsim::timing {

/// One warp's global or local access, after coalescing.
struct MemoryRequest {
  std::uint32_t sm = 0;
  events::AccessKind kind = events::AccessKind::Load;
  bool local = false;
  std::span<const Transaction> transactions;
  std::uint32_t lanes = 0;                       ///< How many take part.
  std::uint32_t turns = 1;                       ///< Of an atomic: the most lanes that share one address.
  const ir::Instruction* instruction = nullptr;  ///< For its order, scope and cache hints.
  std::uint32_t lane_bytes = 4;
};

/// Everything between the SMs and the DRAM. The card's `global.path` says which kind it is.
///
/// It is told of requests in the order of time, and answers each at once with the cycle at which it will be over: it
/// books each resource on the way for when that is next free. So nothing is stepped while the memory works.
class MemorySystem {
 public:
  explicit MemorySystem(const gpu::Card& card) : room_at_(card.sms()) {}
  virtual ~MemorySystem() = default;

  /// Time starts again at zero; caches keep what they hold. `shared_bytes` is what the resident blocks of one SM take.
  virtual void start_launch(std::optional<results::Cause> without, std::uint64_t shared_bytes) = 0;

  /// When a load's data is back at the SM, or a store has been performed.
  virtual Cycles access(const MemoryRequest& request, Cycles now) = 0;

  /// When a sector that the first-level texture cache lacks arrives there.
  virtual Cycles read_texels(std::uint32_t sm, std::uint64_t address, Cycles now) = 0;

  /// What a read from the DRAM takes when nothing else is going on.
  virtual Cycles idle_latency() const = 0;

  /// When the launch can end as far as the memory is concerned.
  virtual Cycles drained() const = 0;

  /// Fills in the partitions and the caches that it has.
  virtual void report(results::LaunchProfile& profile) const = 0;

  /// When the SM can next issue a global, local or texture access.
  Cycles room_at(std::uint32_t sm) const { return room_at_[sm]; }

 protected:
  std::vector<Cycles> room_at_;
};

std::unique_ptr<MemorySystem> make_memory_system(const gpu::Card& card);

}  // namespace warpsim::timing
