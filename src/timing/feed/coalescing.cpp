#include <algorithm>
#include <bit>

#include "base/rounding.hpp"
#include "timing/feed/addresses.hpp"

namespace warpsim::timing {
namespace {

using gpu::Coalescing;

constexpr unsigned kHalfWarp = kWarpSize / 2;
constexpr std::uint32_t kLargestTransaction = 128;
constexpr LaneMask kHalves[] = {lanes_below(kHalfWarp), ~lanes_below(kHalfWarp)};

void append(std::vector<Transaction>& transactions, std::uint64_t address, std::uint32_t bytes) {
  transactions.push_back({address & ~std::uint64_t{bytes - 1}, bytes});
}

/// Compute capability 1.0: a half-warp coalesces only if lane k takes word k of an aligned run of 16.
void coalesce_in_order(const Addresses& access, LaneMask half, std::vector<Transaction>& transactions) {
  const std::uint32_t run_bytes = kHalfWarp * access.bytes;
  const auto start_for = [&](unsigned lane) { return access[lane] - lane % kHalfWarp * access.bytes; };
  const std::uint64_t start = start_for(first_lane(half));
  bool in_order = access.bytes >= 4 && (start & (run_bytes - 1)) == 0;
  for (const unsigned lane : EachLane(half)) in_order &= start_for(lane) == start;

  if (in_order) {
    const std::uint32_t bytes = std::min(run_bytes, kLargestTransaction);
    for (std::uint32_t done = 0; done < run_bytes; done += bytes) append(transactions, start + done, bytes);
  } else {
    for (const unsigned lane : EachLane(half)) append(transactions, access[lane], kSectorBytes);
  }
}

/// Compute capability 1.2: one transaction for each segment in use, halved while only one half of it is.
void coalesce_segments(const Addresses& access, LaneMask half, std::vector<Transaction>& transactions) {
  const std::uint32_t segment_bytes = std::min(kSectorBytes * access.bytes, kLargestTransaction);
  while (half != 0) {
    const std::uint64_t leader = access[first_lane(half)];
    std::uint64_t differing_bits = 0;
    for (const unsigned lane : EachLane(half)) {
      if ((access[lane] ^ leader) >= segment_bytes) continue;
      differing_bits |= access[lane] ^ leader;
      half &= ~lane_bit(lane);
    }
    append(transactions, leader, std::max<std::uint64_t>(kSectorBytes, std::bit_ceil(differing_bits + 1)));
  }
}

void coalesce_sectors(const Addresses& access, std::vector<Transaction>& transactions) {
  const std::size_t first = transactions.size();
  std::uint64_t highest = 0;
  for (const unsigned lane : EachLane(access.lanes)) {
    const std::uint64_t sector = access[lane] / kSectorBytes * kSectorBytes;
    const auto is_this = [&](Transaction known) { return known.address == sector; };
    if (sector > highest || std::none_of(transactions.rbegin(), transactions.rend() - first, is_this)) {
      append(transactions, sector, kSectorBytes);
      highest = std::max(highest, sector);
    }
  }
}

/// Calls `use(bytes)` for each transaction that the lanes would need if they stood side by side.
template <class Use>
void each_best_transaction(Coalescing rule, const Addresses& access, Use use) {
  if (rule == Coalescing::Sectors) {
    for (std::uint32_t done = 0; done < access.bytes_wanted(); done += kSectorBytes) use(kSectorBytes);
    return;
  }
  for (const LaneMask half : kHalves) {
    const std::uint32_t wanted = count_lanes(access.lanes & half) * access.bytes;
    for (std::uint32_t done = 0; done < wanted; done += kLargestTransaction) {
      use(std::clamp(std::bit_ceil(wanted - done), kSectorBytes, kLargestTransaction));
    }
  }
}

}  // namespace

void coalesce(Coalescing rule, const Addresses& access, std::vector<Transaction>& transactions) {
  if (rule == Coalescing::Sectors) return coalesce_sectors(access, transactions);
  for (const LaneMask half : kHalves) {
    if ((access.lanes & half) == 0) continue;
    (rule == Coalescing::InOrder ? coalesce_in_order : coalesce_segments)(access, access.lanes & half, transactions);
  }
}

void coalesce_at_best(Coalescing rule, const Addresses& access, std::uint64_t start,
                      std::vector<Transaction>& transactions) {
  each_best_transaction(rule, access, [&](std::uint32_t bytes) {
    start = round_up(start, bytes);
    append(transactions, start, bytes);
    start += bytes;
  });
}

std::uint32_t fewest_transactions(Coalescing rule, const Addresses& access) {
  std::uint32_t count = 0;
  each_best_transaction(rule, access, [&](std::uint32_t /*bytes*/) { ++count; });
  return count;
}

}  // namespace warpsim::timing
