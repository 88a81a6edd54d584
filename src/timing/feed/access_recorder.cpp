#include "timing/feed/access_recorder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/rounding.hpp"
#include "timing/memory/partition.hpp"

namespace warpsim::timing {
namespace {

using events::AccessKind;
using results::Cause;

// Addresses that no program has, for what the model alone places in memory.
constexpr std::uint64_t kLocalMemory = std::uint64_t{1} << 52;
constexpr std::uint64_t kMendedStream = std::uint64_t{1} << 53;

constexpr std::uint32_t kWordBytes = 4;
constexpr std::uint32_t kRowBytes = kWarpSize * kWordBytes;
constexpr std::uint32_t kWidestAccess = 32;
constexpr std::uint32_t kNoSample = ~std::uint32_t{0};

using LaneAddresses = std::array<std::uint64_t, kWarpSize>;

Access entry_for(const Trace& trace, OperationId operation, Route route, AccessKind kind, LaneMask lanes) {
  return {.operation = operation,
          .route = route,
          .kind = kind,
          .lanes = static_cast<std::uint8_t>(count_lanes(lanes)),
          .first_transaction = static_cast<std::uint32_t>(trace.transactions.size())};
}

std::uint64_t bytes_from(const Trace& trace, std::size_t first) {
  std::uint64_t bytes = 0;
  for (std::size_t i = first; i < trace.transactions.size(); ++i) bytes += trace.transactions[i].bytes;
  return bytes;
}

}  // namespace

LaneMask ReadWords::reread(const Addresses& access) {
  constexpr std::size_t kPlaces = 8192;
  words_.resize(kPlaces);
  LaneMask lanes = 0;
  for (const unsigned lane : EachLane(access.lanes)) {
    // The low bit tells a word from an empty place.
    const auto word = static_cast<std::uint32_t>(access[lane] / std::min(access.bytes, kWordBytes) << 1 | 1);
    if (std::exchange(words_[scatter(word) % kPlaces], word) == word) lanes |= lane_bit(lane);
  }
  return lanes;
}

AccessRecorder::AccessRecorder(const gpu::Card& card, const Code& code, std::optional<Cause> without,
                               results::LaunchProfile& profile)
    : timing_(*card.timing),
      code_(code),
      without_(without),
      profile_(profile),
      warps_on_chip_(std::uint64_t{card.sms()} * card.sm.max_warps),
      sample_of_(code.operations.size(), kNoSample),
      stream_(kMendedStream) {}

void AccessRecorder::record(const Owner& owner, const events::Access& access) {
  if (access.site.lanes == 0) return;
  for (const AccessUser& user : code_.instructions[access.site.pc].users) {
    const std::uint32_t bytes = user.access.bytes != 0 ? user.access.bytes : access.size;
    Addresses addresses{access.addresses, access.site.lanes, std::bit_ceil(std::min(bytes, kWidestAccess))};
    if (user.access.combined && access.space == ir::Space::Global) {
      addresses.lanes = lane_bit(first_lane(addresses.lanes));
    }
    LaneAddresses shifted;
    if (user.access.offset != 0) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) shifted[lane] = addresses[lane] + user.access.offset;
      addresses.of_lane = shifted.data();
    }
    const Access entry = entry_for(owner.trace, user.operation, route_of(access.space), access.kind, addresses.lanes);
    if (entry.route == Route::Shared) {
      record_shared(owner, entry, addresses, user.access);
    } else if (entry.route == Route::Constant) {
      record_constant(owner, entry, addresses);
    } else if (access.space == ir::Space::Local) {
      record_local(owner, entry, addresses);
    } else if (bytes > kWidestAccess) {
      // A bulk copy: each lane moves a whole run of memory.
      for (const unsigned lane : EachLane(addresses.lanes)) {
        for (std::uint32_t done = 0; done < bytes; done += kSectorBytes) {
          owner.trace.transactions.push_back({(addresses[lane] + done) / kSectorBytes * kSectorBytes, kSectorBytes});
        }
      }
      addresses.bytes = bytes;
      finish_transactions(owner.trace, entry, addresses, divide_up(addresses.bytes_wanted(), kSectorBytes));
    } else {
      record_global(owner, entry, addresses);
    }
  }
}

void AccessRecorder::record_shared(const Owner& owner, Access entry, const Addresses& addresses,
                                   const lower::Access& how) {
  const Passes once = bank_passes(timing_.shared, addresses, entry.kind == AccessKind::Atomic && !how.combined);
  entry.passes = {once.taken * how.repeats, once.fewest * how.repeats, once.repeats * how.repeats};
  if (without_ == Cause::BankConflicts) entry.passes = {entry.passes.fewest, entry.passes.fewest};
  finish_passes(owner.trace, entry, addresses);
}

void AccessRecorder::record_constant(const Owner& owner, Access entry, const Addresses& addresses) {
  entry.passes = constant_passes(timing_.shared, addresses);
  coalesce(gpu::Coalescing::Sectors, addresses, owner.trace.transactions);
  entry.transactions = owner.trace.transactions.size() - entry.first_transaction;
  finish_passes(owner.trace, entry, addresses);
}

void AccessRecorder::record_global(const Owner& owner, Access entry, const Addresses& addresses) {
  if (owner.block_reads != nullptr && entry.kind == AccessKind::Load) {
    const LaneMask rereading = owner.block_reads->reread(addresses);
    profile_.operations[entry.operation].lanes_watched += entry.lanes;
    profile_.operations[entry.operation].lanes_rereading += count_lanes(rereading);
    if (without_ == Cause::Rereads) return record_as_staged(owner, entry, addresses, rereading);
  }
  if (entry.kind == AccessKind::Atomic) entry.passes.taken = most_lanes_on_one_address(addresses);

  Trace& trace = owner.trace;
  coalesce(timing_.global.coalescing, addresses, trace.transactions);
  const std::uint32_t fewest = fewest_transactions(timing_.global.coalescing, addresses);
  if (without_ == Cause::Uncoalesced && entry.kind != AccessKind::Atomic) {
    const bool wasteful = bytes_from(trace, entry.first_transaction) > addresses.bytes_wanted();
    const std::size_t taken = trace.transactions.size() - entry.first_transaction;
    if (taken > fewest || (taken == fewest && wasteful)) {
      trace.transactions.resize(entry.first_transaction);
      append_streamed(trace, addresses);
    }
  }
  finish_transactions(trace, entry, addresses, fewest);
}

/// As if the block kept what it reads in shared memory: new words are fetched a warp's width at a time.
void AccessRecorder::record_as_staged(const Owner& owner, Access entry, const Addresses& addresses,
                                      LaneMask rereading) {
  unstaged_bytes_ += count_lanes(addresses.lanes & ~rereading) * addresses.bytes;
  if (unstaged_bytes_ < kRowBytes) {
    entry.route = Route::Shared;
    entry.passes.taken = entry.passes.fewest = kWarpSize / timing_.shared.request_lanes;
    return finish_passes(owner.trace, entry, addresses);
  }
  for (; unstaged_bytes_ >= kRowBytes; unstaged_bytes_ -= kRowBytes) {
    append_streamed(owner.trace, {nullptr, kAllLanes, kWordBytes});
  }
  finish_transactions(owner.trace, entry, addresses, owner.trace.transactions.size() - entry.first_transaction);
}

void AccessRecorder::append_streamed(Trace& trace, const Addresses& addresses) {
  coalesce_at_best(timing_.global.coalescing, addresses, stream_, trace.transactions);
  stream_ = trace.transactions.back().address + trace.transactions.back().bytes;
}

/// Local memory is interleaved word by word over all the chip's threads, so that equal offsets coalesce.
void AccessRecorder::record_local(const Owner& owner, Access entry, const Addresses& addresses) {
  entry.local = true;
  LaneAddresses placed;
  const Addresses word{placed.data(), addresses.lanes, kWordBytes};
  const std::uint32_t words = divide_up(addresses.bytes, kWordBytes);
  for (std::uint32_t index = 0; index < words; ++index) {
    for (const unsigned lane : EachLane(addresses.lanes)) {
      const std::uint64_t row = (addresses[lane] / kWordBytes + index) * warps_on_chip_ + owner.warp_on_chip;
      placed[lane] = kLocalMemory + row * kRowBytes + lane * kWordBytes;
    }
    coalesce(timing_.global.coalescing, word, owner.trace.transactions);
  }
  finish_transactions(owner.trace, entry, addresses, words * fewest_transactions(timing_.global.coalescing, word));
}

void AccessRecorder::record_spill(const Owner& owner, const AccessUser& spill, LaneMask lanes) {
  LaneAddresses offsets;
  offsets.fill(code_.kernel.stack_bytes + spill.access.offset);
  const bool store = code_.operations[spill.operation].kind == gpu::OperationClass::Store;
  const AccessKind kind = store ? AccessKind::Store : AccessKind::Load;
  record_local(owner, entry_for(owner.trace, spill.operation, Route::Memory, kind, lanes),
               {offsets.data(), lanes, std::max(spill.access.bytes, kWordBytes)});
}

/// The texels of one instruction are told in turn, and make one entry with each sector once.
void AccessRecorder::record_texels(const Owner& owner, const events::Access& access) {
  const std::vector<AccessUser>& users = code_.instructions[access.site.pc].users;
  if (users.empty() || access.site.lanes == 0) return;
  Trace& trace = owner.trace;
  const Addresses addresses{access.addresses, access.site.lanes, access.size};
  const OperationId operation = users.front().operation;
  const bool is_first = trace.accesses.size() == trace.accesses_in_runs || trace.accesses.back().operation != operation;
  if (is_first) trace.accesses.push_back(entry_for(trace, operation, Route::Texture, access.kind, addresses.lanes));

  Access& entry = trace.accesses.back();
  coalesce(gpu::Coalescing::Sectors, addresses, trace.transactions);
  const auto first = trace.transactions.begin() + entry.first_transaction;
  const auto added = first + entry.transactions;
  const auto is_known = [&](Transaction sector) {
    return std::any_of(first, added, [&](Transaction known) { return known.address == sector.address; });
  };
  trace.transactions.erase(std::remove_if(added, trace.transactions.end(), is_known), trace.transactions.end());

  const std::uint32_t sectors = trace.transactions.size() - entry.first_transaction - entry.transactions;
  entry.transactions += sectors;
  count(operation, addresses, {sectors, fewest_transactions(gpu::Coalescing::Sectors, addresses)},
        sectors * kSectorBytes);
}

void AccessRecorder::finish_passes(Trace& trace, const Access& entry, const Addresses& addresses) {
  trace.accesses.push_back(entry);
  count(entry.operation, addresses, entry.passes, addresses.bytes_wanted());
}

void AccessRecorder::finish_transactions(Trace& trace, Access entry, const Addresses& addresses, std::uint32_t fewest) {
  entry.transactions = trace.transactions.size() - entry.first_transaction;
  entry.lane_bytes = std::min(addresses.bytes, 255U);
  if (timing_.shared.l1_lines_per_pass != 0) {
    entry.l1_passes = std::min(l1_passes(timing_.shared, addresses, trace.transactions_of(entry)), 255U);
  }
  trace.accesses.push_back(entry);
  count(entry.operation, addresses, {entry.transactions, fewest}, bytes_from(trace, entry.first_transaction));
}

void AccessRecorder::count(OperationId operation, const Addresses& addresses, Passes cost, std::uint64_t bytes_moved) {
  results::OperationCounts& counts = profile_.operations[operation];
  counts.transactions += cost.taken;
  counts.fewest_transactions += std::min(cost.fewest, cost.taken);
  counts.bytes_wanted += addresses.bytes_wanted();
  counts.bytes_moved += bytes_moved;

  if (sample_of_[operation] == kNoSample) {
    sample_of_[operation] = profile_.accesses.size();
    profile_.accesses.push_back({.operation = operation});
  }
  results::AccessSample& sample = profile_.accesses[sample_of_[operation]];
  if (cost.taken <= sample.transactions) return;
  sample = {operation, addresses.lanes, addresses.bytes, cost.taken};
  for (const unsigned lane : EachLane(addresses.lanes)) sample.addresses[lane] = addresses[lane];
}

}  // namespace warpsim::timing
