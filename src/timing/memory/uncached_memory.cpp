#include "timing/memory/uncached_memory.hpp"

#include <algorithm>
#include <bit>

#include "memory/arena.hpp"

namespace warpsim::timing {
namespace {

using events::AccessKind;

Cache tlb(const gpu::TlbTiming& shape) { return {shape.entries, shape.page_bytes, shape.ways}; }

}  // namespace

UncachedMemory::UncachedMemory(const gpu::Card& card)
    : MemorySystem(card),
      card_(card),
      timing_(*card_.timing),
      stripe_shift_(std::countr_zero(timing_.interconnect.stripe_bytes)),
      round_trip_(Clock(card.clock.core_mhz, card.clock.shader_mhz)(timing_.interconnect.core_cycles)),
      transaction_time_(ticks_of(timing_.interconnect.transaction_cycles)),
      sector_link_time_(ticks_of(kSectorBytes / timing_.interconnect.tpc_bytes_per_cycle)),
      tlb_l1_(card.chip.tpcs, tlb(timing_.tlb_l1)),
      tlb_l2_(tlb(timing_.tlb_l2)),
      texture_l2_(card.memory.partitions, Cache(timing_.texture.l2)) {}

void UncachedMemory::start_launch(std::optional<results::Cause> without, std::uint64_t /*shared_bytes*/) {
  hashed_stripes_ = without == results::Cause::PartitionCamping;
  room_at_.assign(card_.sms(), {});
  port_free_.assign(card_.sms(), {});
  links_.assign(card_.chip.tpcs, {});
  partitions_.assign(card_.memory.partitions, Partition(card_, timing_.dram));
  locks_ = {};
  drained_ = {};
  for (Cache& cache : tlb_l1_) cache.settle();
  for (Cache& cache : texture_l2_) cache.settle();
  tlb_l2_.settle();
}

UncachedMemory::Place UncachedMemory::place_of(std::uint64_t address) const {
  const std::uint64_t stripe = memory::in_usual_place(address) >> stripe_shift_;
  const std::uint64_t round = stripe / partitions_.size();
  const std::uint64_t dealt = hashed_stripes_ ? stripe + scatter(round) : stripe;
  return {static_cast<std::uint32_t>(dealt % partitions_.size()),
          (round << stripe_shift_) + (address & (timing_.interconnect.stripe_bytes - 1))};
}

/// When a transaction leaves its SM: after the SM's earlier ones, and in its turn on the TPC's link.
Ticks UncachedMemory::send(std::uint32_t sm, std::uint32_t bytes, Ticks now) {
  Link& link = links_[sm / card_.chip.sms_per_tpc];
  const Ticks turn = std::max(now, link.free_at);
  link.free_at = turn + sector_link_time_ * (bytes / kSectorBytes);
  const Ticks sent = std::max({turn, link.blocked_until, port_free_[sm]});
  port_free_[sm] = sent + transaction_time_;
  return sent;
}

/// The TPC can send nothing more until there is room in the queue for a transaction that is `served` so late.
void UncachedMemory::hold_up(std::uint32_t sm, Ticks served) {
  Ticks& blocked_until = links_[sm / card_.chip.sms_per_tpc].blocked_until;
  blocked_until = std::max(blocked_until, served - Cycles(timing_.interconnect.queue_cycles));
  port_free_[sm] = std::max(port_free_[sm], blocked_until);
  room_at_[sm] = whole_cycles(port_free_[sm]) - Cycles(timing_.interconnect.backlog_cycles);
  drained_ = std::max(drained_, served);
}

/// When the answer to a transaction is back at its SM.
Ticks UncachedMemory::serve(std::uint32_t sm, Place place, std::uint32_t bytes, bool write, Ticks now) {
  Partition& partition = partitions_[place.partition];
  const Ticks sent = send(sm, bytes, now);
  const Ticks served =
      std::max(partition.serve(place.address, bytes, write, now), sent + partition.transfer_time(bytes));
  hold_up(sm, served);
  return served + partition.read_latency() + round_trip_;
}

/// A read and then a write, with the sector locked from one to the other; lanes on one address take turns.
Ticks UncachedMemory::serve_atomic(const MemoryRequest& request, Transaction transaction, Ticks now) {
  const Place place = place_of(transaction.address);
  const Ticks answer = serve(request.sm, place, transaction.bytes, false, now);
  partitions_[place.partition].serve(place.address, transaction.bytes, true, now);

  Lock& lock = locks_[scatter(transaction.address / kSectorBytes) % locks_.size()];
  const Ticks first = lock.address == transaction.address ? std::max(now, lock.free_at) : now;
  // Where each lane has a transaction of its own, those already take the turns.
  const std::uint32_t turns = request.transactions.size() == request.lanes ? 1 : request.turns;
  const Ticks turn = Cycles(timing_.interconnect.atomic_cycles);
  lock = {transaction.address, first + turn * turns};
  hold_up(request.sm, lock.free_at);
  return std::max(answer, lock.free_at - turn + round_trip_);
}

Cycles UncachedMemory::translation_delay(std::uint32_t sm, std::uint64_t address, Cycles now) {
  const Cycles translated = tlb_l1_[sm / card_.chip.sms_per_tpc].arrival(address, [&] {
    const Cycles walked = tlb_l2_.arrival(address, [&] { return now + Cycles(timing_.tlb_l2.miss_cycles); });
    return std::max(now, walked) + Cycles(timing_.tlb_l1.miss_cycles);
  });
  return std::max(now, translated) - now;
}

Cycles UncachedMemory::access(const MemoryRequest& request, Cycles now) {
  Ticks over = now;
  Cycles translation;
  std::uint64_t page = ~std::uint64_t{0};
  for (const Transaction transaction : request.transactions) {
    if ((transaction.address ^ page) >= timing_.tlb_l1.page_bytes) {
      page = transaction.address;
      translation = std::max(translation, translation_delay(request.sm, page, now));
    }
    over = std::max(over, request.kind == AccessKind::Atomic
                              ? serve_atomic(request, transaction, now)
                              : serve(request.sm, place_of(transaction.address), transaction.bytes,
                                      request.kind == AccessKind::Store, now));
  }
  return whole_cycles(over) + translation;
}

Cycles UncachedMemory::read_texels(std::uint32_t sm, std::uint64_t address, Cycles now) {
  const gpu::TextureTiming& texture = timing_.texture;
  const Place place = place_of(address);
  const Cycles sent = whole_cycles(send(sm, kSectorBytes, now));
  hold_up(sm, sent);
  const Cycles arrival = texture_l2_[place.partition].arrival(place.address, [&] {
    Partition& partition = partitions_[place.partition];
    const Ticks served = partition.serve(place.address, texture.l2.line_bytes, false, now);
    hold_up(sm, served);
    return whole_cycles(served + partition.read_latency() + round_trip_) + translation_delay(sm, address, now) +
           Cycles(texture.miss_latency);
  });
  return std::max(arrival, sent + Cycles(texture.l2.latency));
}

Cycles UncachedMemory::idle_latency() const {
  const Partition& partition = partitions_.front();
  return whole_cycles(round_trip_ + partition.read_latency() + partition.transfer_time(kSectorBytes));
}

void UncachedMemory::report(results::LaunchProfile& profile) const {
  for (const Partition& partition : partitions_) profile.partitions.push_back(partition.use());
}

}  // namespace warpsim::timing
