// Causes that lie in where a kernel's data is, and how it is reached.

#include <fmt/format.h>

#include <algorithm>

#include "advice/rules.hpp"

namespace warpsim::advice {
namespace {

using results::Cause;
using results::OperationCounts;
using results::Role;
using results::Stall;
using results::Unit;

/// An access that straddles one more sector than it must is not worth a word.
constexpr double kUncoalescedFactor = 1.5;
/// Staging a word in shared memory costs a load, a store and a barrier, so it must be read a few times.
constexpr double kRereadShare = 0.6;
/// Partitions are never all busy all the time.
constexpr double kFullMemoryUse = 0.9;
/// About one trip to memory: a queue that adds as much again doubles the wait.
constexpr double kLongQueueCycles = 500;

bool is_global(Role role) { return role == Role::GlobalLoad || role == Role::GlobalStore; }

double excess(const OperationCounts& counts) { return 1 - ratio(counts.fewest_transactions, counts.transactions); }

/// Faster memory cannot make a kernel quicker than its arithmetic.
double room_above_arithmetic(const Metrics& metrics) {
  return 1 - std::max({metrics.unit_use[Unit::Sp], metrics.unit_use[Unit::Sfu], metrics.unit_use[Unit::Double]});
}

/// Accesses that take more transactions than they must. Stores hold up no warp, so an access is blamed for the time
/// of the `use` of the part that serves it, where that is more than the slots charged to it.
struct Excess {
  Blame blame;
  OperationCounts sum;

  void add(const Cost& cost, double use, const Traffic& all) {
    const double served = use * ratio(cost.counts.transactions, all.transactions);
    blame.add(cost.location, std::max(cost.share, served) * excess(cost.counts));
    advice::add(sum, cost.counts);
  }
};

std::string_view coalescing_remedy(const gpu::Card& card) {
  if (card.capability.number() < 12) {
    return "Make thread k of each half-warp touch word k of an aligned run of 16. Where the data lies the other way, "
           "pass it through a tile of shared memory, or split an array of structures into arrays.";
  }
  return "Make neighbouring threads touch neighbouring words. Where the data lies the other way, pass it through a "
         "tile of shared memory, or split an array of structures into arrays.";
}

}  // namespace

std::optional<Advice> find_bank_conflicts(const Subject& subject) {
  const Metrics& metrics = subject.metrics;
  Excess found;
  for (const Cost& cost : subject.costs) {
    if (cost.role == Role::Shared && cost.counts.transactions > cost.counts.fewest_transactions) {
      found.add(cost, metrics.unit_use[Unit::Shared], metrics.shared);
    }
  }
  const OperationCounts& sum = found.sum;
  if (sum.issues == 0) return std::nullopt;
  return Advice{
      Cause::BankConflicts, found.blame.worst(),
      fmt::format("These shared accesses take {:.1f} passes a warp where {:.1f} would do: a {:.3g}-way conflict.",
                  ratio(sum.transactions, sum.issues), ratio(sum.fewest_transactions, sum.issues),
                  ratio(sum.transactions, sum.fewest_transactions)),
      "Give neighbouring threads words in different banks: use an odd stride, or pad each row of the array "
      "by one word.",
      std::min(found.blame.total(), 1 - metrics.memory_use)};
}

std::optional<Advice> find_uncoalesced(const Subject& subject) {
  const Metrics& metrics = subject.metrics;
  const double use = std::max(metrics.memory_use, metrics.unit_use[Unit::LoadStore]);
  Excess found;
  for (const Cost& cost : subject.costs) {
    if (is_global(cost.role) &&
        ratio(cost.counts.transactions, cost.counts.fewest_transactions) >= kUncoalescedFactor) {
      found.add(cost, use, metrics.global());
    }
  }
  const OperationCounts& sum = found.sum;
  if (sum.issues == 0) return std::nullopt;
  return Advice{Cause::Uncoalesced, found.blame.worst(),
                fmt::format("These global accesses take {:.1f} transactions a warp where {:.1f} would do, and want "
                            "{:.0f}% of the bytes that they move.",
                            ratio(sum.transactions, sum.issues), ratio(sum.fewest_transactions, sum.issues),
                            100 * ratio(sum.bytes_wanted, sum.bytes_moved)),
                std::string(coalescing_remedy(subject.card)),
                std::min(found.blame.total(), room_above_arithmetic(metrics))};
}

std::optional<Advice> find_rereads(const Subject& subject) {
  const Metrics& metrics = subject.metrics;
  const double missed = 1 - ratio(metrics.l1.hits, metrics.l1.hits + metrics.l1.misses);
  Blame blame;
  OperationCounts loads;
  for (const Cost& cost : subject.costs) {
    if (cost.role != Role::GlobalLoad) continue;
    blame.add(cost.location, cost.share * missed * ratio(cost.counts.lanes_rereading, cost.counts.lanes_watched));
    add(loads, cost.counts);
  }
  if (ratio(loads.lanes_rereading, loads.lanes_watched) < kRereadShare) return std::nullopt;
  return Advice{Cause::Rereads, blame.worst(),
                fmt::format("A block reads each word of global memory that it uses {:.1f} times{}.",
                            ratio(loads.lanes_watched, loads.lanes_watched - loads.lanes_rereading),
                            subject.card.features.l1_cache ? "" : ", and this card has no cache"),
                "Work in tiles: let the block load each tile into shared memory once, wait at a barrier, and read it "
                "from there.",
                std::min(blame.total(), room_above_arithmetic(metrics))};
}

std::optional<Advice> find_partition_camping(const Subject& subject) {
  // A card with a level-2 cache hashes addresses over its partitions.
  if (subject.card.memory.l2_bytes > 0) return std::nullopt;
  double queued = 0;
  double transactions = 0;
  for (const results::PartitionUse& partition : subject.launch.partitions) {
    queued += partition.queued_cycles;
    transactions += partition.transactions;
  }
  // Long queues in front of a memory that is far from busy mean that they stand at only a few of its partitions.
  const double wait = ratio(queued, transactions);
  const double use = ratio(subject.metrics.memory_use, subject.running_share);
  const double waiting = subject.share_of({Stall::MemoryResult, Stall::MemoryBusy, Stall::Fence, Stall::Barrier});
  Blame blame;
  for (const Cost& cost : subject.costs) {
    if (is_global(cost.role)) blame.add(cost.location, cost.share);
  }
  return Advice{Cause::PartitionCamping, blame.worst(),
                fmt::format("A transaction queues for {:.0f} cycles at its partition, yet the {} partitions are busy "
                            "only {:.0f}% of the time.",
                            wait, subject.launch.partitions.size(), 100 * use),
                "Make the blocks that run together touch different partitions: number the blocks diagonally, or pad "
                "the rows so that their pitch is no multiple of 256 bytes times the partitions.",
                waiting * wait / (wait + kLongQueueCycles) * (1 - use / kFullMemoryUse)};
}

std::optional<Advice> find_spills(const Subject& subject) {
  Blame blame;
  double spills = 0;
  double locals = 0;
  for (const Cost& cost : subject.costs) {
    if (cost.role != Role::Spill && cost.role != Role::Local) continue;
    blame.add(cost.location, cost.share);
    (cost.role == Role::Spill ? spills : locals) += cost.counts.issues;
  }
  if (spills + locals == 0) return std::nullopt;
  return Advice{
      Cause::Spills, blame.worst(),
      fmt::format("A thread keeps {} bytes in local memory, which is as far away as global memory; {:.0f}% "
                  "of the instructions go there.",
                  subject.launch.local_bytes, 100 * ratio(spills + locals, subject.metrics.warp_instructions)),
      spills > locals
          ? "Keep fewer values alive at once: unroll less, split the kernel, or loosen __launch_bounds__."
          : "Index a thread's own arrays by constants only, unrolling the loops over them, so that they can "
            "stay in registers; or move them to shared memory.",
      std::min(blame.total(), room_above_arithmetic(subject.metrics))};
}

}  // namespace warpsim::advice
