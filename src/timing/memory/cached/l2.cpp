#include "timing/memory/cached/l2.hpp"

#include <algorithm>
#include <bit>

#include "timing/memory/partition.hpp"

namespace warpsim::timing {
namespace {

Ticks book(Ticks& free_at, Ticks length, Ticks now) { return free_at = std::max(free_at, now) + length; }

/// The DRAM moves sectors in aligned pairs.
Sectors with_neighbours(Sectors sectors) { return sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1; }

/// Spreads strides of every size, which one multiplication does not.
std::uint64_t mix(std::uint64_t number) { return scatter(number ^ scatter(number)); }

}  // namespace

L2::L2(const gpu::Card& card)
    : card_(card),
      timing_(card_.timing->l2),
      slices_per_half_(card.memory.partitions / timing_.halves),
      stripe_shift_(std::countr_zero(timing_.stripe_bytes / kLineBytes)),
      half_shift_(std::countr_zero(timing_.half_stripe_bytes / kLineBytes)) {
  const Clock core(card.clock.core_mhz, card.clock.shader_mhz);
  request_time_ = core(1);
  sector_time_ = core(timing_.sector_cycles);
  atomic_time_ = core(timing_.atomic_cycles);
  bridge_request_time_ = core(timing_.bridge_request_cycles);
  bridge_sector_time_ = core(timing_.bridge_sector_cycles);
  bridge_partial_time_ = core(timing_.bridge_partial_cycles);
  latency_ = whole_cycles(core(timing_.latency));
  bridge_latency_ = whole_cycles(core(timing_.bridge_latency));
  dram_latency_ = whole_cycles(core(card.timing->channel.latency));
  for (std::uint32_t half = 0; half < timing_.halves; ++half)
    tags_.emplace_back(card.memory.l2_bytes / timing_.halves, timing_.ways);
}

void L2::start_launch() {
  for (SectorCache& tags : tags_) tags.settle();
  slice_free_.assign(card_.memory.partitions, {});
  bridge_free_.assign(slices_per_half_, {});
  channels_.clear();
  for (std::uint32_t index = 0; index < card_.memory.partitions; ++index) channels_.emplace_back(card_, index);
  use_ = {};
}

/// Each half is dealt its stripes in rounds, which start at a scattered slice.
L2::Place L2::home_of(std::uint64_t line) const {
  const std::uint32_t half_bits = timing_.halves - 1;  // also a mask, as there are at most two
  const std::uint64_t run = line >> half_shift_;
  const std::uint64_t pair = run >> half_bits;
  const std::uint64_t stripe = (pair << half_shift_ | (line & ((1U << half_shift_) - 1))) >> stripe_shift_;
  const std::uint64_t round = stripe / slices_per_half_;
  return {static_cast<std::uint32_t>((run + mix(pair)) & half_bits),
          static_cast<std::uint32_t>((stripe + mix(round)) % slices_per_half_), round};
}

Ticks L2::look_up(std::uint32_t half, Place place, int sectors, Ticks now) {
  return book(slice_free_[index_of(half, place)], std::max(request_time_, sector_time_ * sectors), now);
}

Ticks L2::cross(Place place, Ticks payload, Ticks now) {
  return book(bridge_free_[place.slice], bridge_request_time_ + payload, now);
}

SectorCache::Line& L2::claim(std::uint32_t half, std::uint64_t line, Cycles now) {
  return tags_[half].claim(line, [&](const SectorCache::Line& victim) {
    if (victim.dirty == 0) return;
    const Place place = home_of(victim.number);
    Channel& channel = channels_[index_of(half, place)];
    if (victim.partial != 0) channel.read(place.row, std::popcount(with_neighbours(victim.partial)), now);
    channel.write(place.row, std::popcount<Sectors>(victim.dirty), now);
  });
}

/// When the sectors are in their home slice.
Cycles L2::fill(SectorCache::Line& line, Place place, Sectors wanted, Cycles now) {
  const Sectors missing = wanted & ~line.present;
  use_.hits += std::popcount(wanted & ~missing);
  use_.misses += std::popcount(missing);
  if (missing != 0) {
    const Sectors fetched = with_neighbours(missing) & ~line.present;
    const Ticks wait = channels_[index_of(place.half, place)].read(place.row, std::popcount(fetched), now);
    line.expect(fetched, now + whole_cycles(wait) + dram_latency_, now);
    line.partial &= ~fetched;
  }
  return line.ready(wanted);
}

L2::Answer L2::read(std::uint32_t half, LineAccess access, Cycles now) {
  const Place home = home_of(access.line);
  Ticks accepted = look_up(half, home, access.count(), now);
  SectorCache::Line& near = claim(half, access.line, now);
  if (home.half == half) return {accepted, std::max<Ticks>(accepted, fill(near, home, access.sectors, now)) + latency_};

  const Sectors missing = access.sectors & ~near.present;
  use_.hits += std::popcount(access.sectors & ~missing);
  if (missing != 0) {
    const int sectors = std::popcount(missing);
    accepted =
        std::max({accepted, cross(home, bridge_sector_time_ * sectors, now), look_up(home.half, home, sectors, now)});
    const Cycles at_home = fill(claim(home.half, access.line, now), home, missing, now);
    near.expect(missing, std::max(whole_cycles(accepted), at_home) + bridge_latency_, now);
  }
  return {accepted, std::max<Ticks>(accepted, near.ready(access.sectors)) + latency_};
}

L2::Answer L2::write(std::uint32_t half, LineAccess access, bool whole, Cycles now) {
  const Place home = home_of(access.line);
  Ticks accepted = look_up(home.half, home, access.count(), now);
  Cycles latency = latency_;
  if (home.half != half) {
    const Ticks payload = (whole ? bridge_sector_time_ : bridge_partial_time_) * access.count();
    accepted = std::max({accepted, look_up(half, home, access.count(), now), cross(home, payload, now)});
    claim(half, access.line, now).present |= whole ? access.sectors : 0;
    latency += bridge_latency_;
  }
  // Bytes are not tracked: a sector's second partial write is taken to complete it.
  SectorCache::Line& line = claim(home.half, access.line, now);
  const Sectors completed = whole ? access.sectors : access.sectors & (line.partial | line.present);
  line.partial = (line.partial | access.sectors) & ~completed;
  line.present |= completed;
  line.dirty |= access.sectors;
  // The slice has no room for more until the DRAM has taken what it evicted.
  accepted = std::max(accepted, channels_[index_of(home.half, home)].free_at() - Cycles(timing_.write_backlog_cycles));
  return {accepted, accepted + latency};
}

L2::Answer L2::update(std::uint32_t half, LineAccess access, std::uint32_t turns, Cycles now) {
  const Place home = home_of(access.line);
  Ticks accepted = book(slice_free_[index_of(home.half, home)], atomic_time_ * turns, now);
  Cycles latency = latency_;
  if (home.half != half) {
    const Ticks payload = bridge_partial_time_ * access.count();
    accepted = std::max({accepted, look_up(half, home, 1, now), cross(home, payload, now)});
    latency += bridge_latency_;
  }
  SectorCache::Line& line = claim(home.half, access.line, now);
  const Cycles there = fill(line, home, access.sectors, now);
  line.dirty |= access.sectors;
  accepted = std::max(accepted, channels_[index_of(home.half, home)].free_at() - Cycles(timing_.write_backlog_cycles));
  return {accepted, std::max<Ticks>(accepted, there) + latency};
}

Cycles L2::idle_latency() const {
  return latency_ + dram_latency_ + Cycles(bridge_latency_.count() * (timing_.halves - 1) / 2);
}

void L2::report(results::LaunchProfile& profile) const {
  profile.l2 = use_;
  for (const Channel& channel : channels_) profile.partitions.push_back(channel.use());
}

}  // namespace warpsim::timing
