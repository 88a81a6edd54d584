#include <algorithm>
#include <array>
#include <utility>

#include "base/rounding.hpp"
#include "timing/feed/addresses.hpp"

namespace warpsim::timing {
namespace {

constexpr std::uint32_t kWordBytes = 4;
constexpr unsigned kMostBanks = 64;

/// The lanes of one request, as the banks see them. A bank is `width` words wide.
class Request {
 public:
  Request(const Addresses& access, LaneMask lanes, std::uint32_t banks, std::uint32_t width)
      : access_(access),
        lanes_(lanes),
        word_shift_(std::countr_zero(kWordBytes * width)),
        bank_mask_(std::max(banks / width, 1U) - 1) {}

  /// The common cases: one word for all, or a bank for each.
  bool needs_one_pass(bool may_share_words) const {
    const std::uint64_t first = word_of(first_lane(lanes_));
    std::uint64_t differences = 0;
    std::uint64_t banks = 0;
    for (const unsigned lane : EachLane(lanes_)) {
      differences |= word_of(lane) ^ first;
      banks |= std::uint64_t{1} << bank_of(lane);
    }
    return (may_share_words && differences == 0) || static_cast<unsigned>(std::popcount(banks)) == count_lanes(lanes_);
  }

  /// Each pass serves all that want one chosen word, and one lane for each other bank.
  std::uint32_t passes_with_one_broadcast() const {
    std::uint32_t passes = 0;
    for (LaneMask waiting = lanes_; waiting != 0; ++passes) {
      const std::uint64_t chosen = word_of(first_lane(waiting));
      std::uint64_t busy_banks = 0;
      for (const unsigned lane : EachLane(waiting)) {
        const std::uint64_t bank = std::uint64_t{1} << bank_of(lane);
        if (word_of(lane) == chosen || (busy_banks & bank) == 0) waiting &= ~lane_bit(lane);
        busy_banks |= bank;
      }
    }
    return passes;
  }

  /// The most that any one bank is asked for.
  std::uint32_t deepest_bank(bool may_share_words) const {
    std::array<LaneMask, kMostBanks> askers{};
    std::uint32_t deepest = 0;
    for (const unsigned lane : EachLane(lanes_)) {
      LaneMask& others = askers[bank_of(lane)];
      if (may_share_words && any_wants(others, word_of(lane))) continue;
      others |= lane_bit(lane);
      deepest = std::max(deepest, count_lanes(others));
    }
    return deepest;
  }

 private:
  std::uint64_t word_of(unsigned lane) const { return access_[lane] >> word_shift_; }
  unsigned bank_of(unsigned lane) const { return word_of(lane) & bank_mask_; }

  bool any_wants(LaneMask lanes, std::uint64_t word) const {
    for (const unsigned lane : EachLane(lanes)) {
      if (word_of(lane) == word) return true;
    }
    return false;
  }

  const Addresses& access_;
  LaneMask lanes_;
  unsigned word_shift_;
  std::uint32_t bank_mask_;
};

template <class Use>
void each_request(LaneMask lanes, unsigned lanes_per_request, Use use) {
  for (unsigned first = 0; first < kWarpSize; first += lanes_per_request) {
    if (const LaneMask request = lanes & lanes_below(lanes_per_request) << first) use(request);
  }
}

/// Whether each lane has the same address as its neighbour in a pair, or as the one two away.
bool lanes_pair_up(const Addresses& access) {
  const auto pair_up = [&](unsigned distance) {
    for (const unsigned lane : EachLane(access.lanes)) {
      if (has_lane(access.lanes, lane ^ distance) && access[lane] != access[lane ^ distance]) return false;
    }
    return true;
  };
  return pair_up(1) || pair_up(2);
}

LaneMask lanes_at(const Addresses& access, LaneMask among, std::uint64_t address) {
  LaneMask same = 0;
  for (const unsigned lane : EachLane(among)) same |= access[lane] == address ? lane_bit(lane) : 0;
  return same;
}

}  // namespace

Passes bank_passes(const gpu::SharedTiming& shared, const Addresses& access, bool atomic) {
  const std::uint32_t words = std::bit_ceil(divide_up(access.bytes, kWordBytes));
  Passes passes;
  if (shared.broadcast == gpu::Broadcast::OneWord) {
    // A wide access goes a word at a time, and each word meets the same conflicts.
    each_request(access.lanes, shared.request_lanes, [&](LaneMask lanes) {
      const Request request(access, lanes, shared.banks, 1);
      const auto conflicted = [&] {
        return atomic ? request.deepest_bank(false) : request.passes_with_one_broadcast();
      };
      const std::uint32_t degree = request.needs_one_pass(!atomic) ? 1 : conflicted();
      passes.taken += words * degree;
      passes.repeats = std::max(passes.repeats, words * (degree - 1));
      passes.fewest += words;
    });
    return passes;
  }
  // A wide access goes whole, as many lanes at a time as the banks hold; twice as many if they read in pairs.
  const unsigned widened = words > 1 && lanes_pair_up(access) ? 2 : 1;
  each_request(access.lanes, std::max(shared.request_lanes * widened / words, 1U), [&](LaneMask lanes) {
    const Request request(access, lanes, shared.banks, words);
    passes.taken += request.needs_one_pass(!atomic) ? 1 : request.deepest_bank(!atomic);
    passes.fewest += 1;
  });
  passes.repeats = passes.taken - passes.fewest;
  return passes;
}

std::uint32_t l1_passes(const gpu::SharedTiming& shared, const Addresses& access,
                        std::span<const Transaction> sectors) {
  const std::uint32_t row_bytes = shared.banks * kWordBytes;
  const std::uint32_t moved = sectors.size() * kSectorBytes;
  std::uint64_t banks_used = 0;
  std::uint32_t lines = 1;
  for (std::size_t index = 0; index < sectors.size(); ++index) {
    banks_used |= std::uint64_t{1} << sectors[index].address % row_bytes / kSectorBytes;
    lines += index != 0 && (sectors[index].address ^ sectors[index - 1].address) >= row_bytes ? 1 : 0;
  }
  // The common cases: every byte is wanted, or no two sectors share a bank.
  const bool is_plain = access.bytes_wanted() == moved ||
                        (access.bytes <= kWordBytes && std::cmp_equal(std::popcount(banks_used), sectors.size()));
  const std::uint32_t passes =
      is_plain || access.bytes > kSectorBytes ? divide_up(moved, row_bytes) : bank_passes(shared, access).taken;
  return std::max(passes, divide_up(lines, shared.l1_lines_per_pass));
}

Passes constant_passes(const gpu::SharedTiming& shared, const Addresses& access) {
  Passes passes;
  each_request(access.lanes, shared.request_lanes, [&](LaneMask lanes) {
    for (; lanes != 0; ++passes.taken) lanes &= ~lanes_at(access, lanes, access[first_lane(lanes)]);
    ++passes.fewest;
  });
  return passes;
}

std::uint32_t most_lanes_on_one_address(const Addresses& access) {
  std::uint32_t most = 0;
  for (LaneMask rest = access.lanes; rest != 0;) {
    const LaneMask same = lanes_at(access, rest, access[first_lane(rest)]);
    most = std::max(most, count_lanes(same));
    rest &= ~same;
  }
  return most;
}

}  // namespace warpsim::timing
