#include "timing/memory/cached/l2.hpp"

#include <algorithm>
#include <bit>

#include "timing/memory/partition.hpp"

namespace warpsim::timing {
namespace {

constexpr unsigned kRoundsInStep = 6;  // as a power of two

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

/// Each half is dealt its stripes in rounds, and each round starts a slice further on, so that no stride camps.
L2::Place L2::home_of(std::uint64_t line) const {
  const std::uint32_t half_bits = timing_.halves - 1;  // also a mask, as there are at most two
  const std::uint64_t run = line >> half_shift_;
  const std::uint64_t pair = run >> half_bits;
  const std::uint64_t line_in_half = pair << half_shift_ | (line & ((1U << half_shift_) - 1));
  const std::uint64_t stripe = line_in_half >> stripe_shift_;
  const std::uint64_t round = stripe / slices_per_half_;
  const std::uint64_t skew = round + mix(round >> kRoundsInStep);
  return {.half = static_cast<std::uint32_t>((run + mix(pair)) & half_bits),
          .slice = static_cast<std::uint32_t>((stripe + skew) % slices_per_half_),
          .relay = static_cast<std::uint32_t>((line_in_half + skew) % slices_per_half_),
          .row = round};
}

Ticks L2::look_up(std::uint32_t half, Place place, int sectors, Ticks now) {
  return book(slice_free_[index_of(half, place)], std::max(request_time_, sector_time_ * sectors), now);
}

Ticks L2::cross(Place place, Ticks payload, Ticks now) {
  return book(bridge_free_[place.relay], bridge_request_time_ + payload, now);
}

void L2::write_back(SectorCache::Line& line, Cycles now) {
  const Place place = home_of(line.number);
  Channel& channel = channels_[index_of(place.half, place)];
  if (line.partial() != 0) channel.read(place.row, std::popcount(with_neighbours(line.partial())), now);
  channel.write(place.row, std::popcount<Sectors>(line.dirty), now);
  line.present |= line.dirty;
  line.dirty = 0;
}

/// Only so many lines can wait to be made whole; then the oldest is completed from the DRAM.
void L2::note_partial(std::uint64_t number, Cycles now) {
  partial_lines_.push_back(number);
  if (partial_lines_.size() <= timing_.partial_lines) return;
  const std::uint64_t oldest = partial_lines_.front();
  partial_lines_.pop_front();
  if (SectorCache::Line& line = claim(home_of(oldest).half, oldest, now); line.partial() != 0) write_back(line, now);
}

SectorCache::Line& L2::claim(std::uint32_t half, std::uint64_t line, Cycles now) {
  return tags_[half].claim(line, [&](SectorCache::Line& victim) {
    if (victim.dirty != 0) write_back(victim, now);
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

L2::Answer L2::write(std::uint32_t half, LineAccess access, std::uint32_t words_each, Cycles now) {
  const bool whole = words_each >= kWordsPerSector;
  const Place home = home_of(access.line);
  Ticks accepted = look_up(home.half, home, access.count(), now);
  Cycles latency = latency_;
  if (home.half != half) {
    const Ticks payload = (whole ? bridge_sector_time_ : bridge_partial_time_) * access.count();
    accepted = std::max({accepted, look_up(half, home, access.count(), now), cross(home, payload, now)});
    claim(half, access.line, now).present |= whole ? access.sectors : 0;
    latency += bridge_latency_;
  }
  SectorCache::Line& line = claim(home.half, access.line, now);
  const bool was_partial = line.partial() != 0;
  line.write(access.sectors, words_each);
  if (!was_partial && line.partial() != 0) note_partial(access.line, now);
  // The slice has no room for more until the DRAM has taken what it evicted.
  accepted = std::max(accepted, channels_[index_of(home.half, home)].free_at() - Cycles(timing_.write_backlog_cycles));
  return {accepted, accepted + latency};
}

void L2::add_words(LineAccess access, std::uint32_t words_each, Cycles now) {
  claim(home_of(access.line).half, access.line, now).write(access.sectors, words_each);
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
