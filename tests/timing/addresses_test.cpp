#include "timing/feed/addresses.hpp"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <numeric>

#include "gpu/load.hpp"

namespace warpsim::timing {
namespace {

using gpu::Coalescing;
using Layout = std::function<std::uint64_t(unsigned lane)>;
using Sizes = std::vector<unsigned>;

constexpr LaneMask kHalf = 0xffff;

Layout strided(unsigned stride, unsigned offset = 0) {
  return [=](unsigned lane) { return offset + lane * stride; };
}

class Lanes {
 public:
  Lanes(const Layout& layout, unsigned bytes, LaneMask lanes) : access{addresses_.data(), lanes, bytes} {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses_[lane] = 4096 + layout(lane);
  }

 private:
  std::array<std::uint64_t, kWarpSize> addresses_{};

 public:
  Addresses access;
};

Sizes sizes(Coalescing rule, const Layout& layout, unsigned bytes = 4, LaneMask lanes = kHalf) {
  std::vector<Transaction> transactions;
  coalesce(rule, Lanes(layout, bytes, lanes).access, transactions);
  Sizes result;
  for (const Transaction each : transactions) result.push_back(each.bytes);
  return result;
}

TEST(Coalescing, OnTheG80NeedsLaneKOnWordK) {
  constexpr Coalescing kRule = Coalescing::InOrder;
  EXPECT_EQ(sizes(kRule, strided(4)), Sizes{64});
  EXPECT_EQ(sizes(kRule, strided(4), 4, kAllLanes), (Sizes{64, 64}));
  EXPECT_EQ(sizes(kRule, strided(4), 4, 0x0f02), Sizes{64});
  EXPECT_EQ(sizes(kRule, strided(8), 8), Sizes{128});
  EXPECT_EQ(sizes(kRule, strided(16), 16), (Sizes{128, 128}));
  EXPECT_EQ(sizes(kRule, strided(4, 4)), Sizes(16, 32));
  EXPECT_EQ(sizes(kRule, strided(0)), Sizes(16, 32));
  EXPECT_EQ(sizes(kRule, strided(2), 2), Sizes(16, 32));
  EXPECT_EQ(sizes(kRule, [](unsigned lane) { return 4 * (lane ^ 1); }), Sizes(16, 32));
}

TEST(Coalescing, OnTheGt200TakesTheUsedPartOfEachSegment) {
  constexpr Coalescing kRule = Coalescing::Segments;
  EXPECT_EQ(sizes(kRule, strided(4)), Sizes{64});
  EXPECT_EQ(sizes(kRule, strided(0)), Sizes{32});
  EXPECT_EQ(sizes(kRule, strided(4, 4)), Sizes{128});
  EXPECT_EQ(sizes(kRule, strided(4, 68)), (Sizes{64, 32}));
  EXPECT_EQ(sizes(kRule, strided(64)), Sizes(8, 128));
  EXPECT_EQ(sizes(kRule, strided(4), 1), (Sizes{32, 32}));
}

TEST(Coalescing, BySectorsCountsEachOnceForTheWarp) {
  constexpr Coalescing kRule = Coalescing::Sectors;
  EXPECT_EQ(sizes(kRule, strided(4), 4, kAllLanes), Sizes(4, 32));
  EXPECT_EQ(sizes(kRule, strided(4, 4), 4, kAllLanes), Sizes(5, 32));
  EXPECT_EQ(sizes(kRule, [](unsigned lane) { return lane % 3 * 512; }, 4, kAllLanes), Sizes(3, 32));
}

unsigned passes(const gpu::SharedTiming& shared, const Layout& layout, unsigned bytes = 4, LaneMask lanes = kAllLanes) {
  return bank_passes(shared, Lanes(layout, bytes, lanes).access).taken;
}

TEST(Banks, OfTheG80ServeEachHalfWarpWithOneBroadcastAPass) {
  const gpu::SharedTiming g80 = gpu::load_card("g80").timing->shared;
  for (const unsigned stride : {1, 2, 3, 4, 8, 16, 17, 32}) {
    EXPECT_EQ(passes(g80, strided(4 * stride)), 2 * std::gcd(stride, 16U)) << stride;
  }
  EXPECT_EQ(passes(g80, strided(0)), 2);
  EXPECT_EQ(passes(g80, strided(4), 4, kHalf), 1);
  EXPECT_EQ(passes(g80, [](unsigned lane) { return lane / 8 * 4; }, 4, kHalf), 2);
  EXPECT_EQ(passes(g80, strided(1), 1, kHalf), 4);
  EXPECT_EQ(passes(g80, strided(8), 8, kHalf), 4);
}

TEST(Banks, OfLaterCardsBroadcastEveryWord) {
  const gpu::SharedTiming later{.banks = 32, .request_lanes = 32, .broadcast = gpu::Broadcast::EveryWord};
  EXPECT_EQ(passes(later, strided(4)), 1);
  EXPECT_EQ(passes(later, strided(1), 1), 1);
  EXPECT_EQ(passes(later, strided(8)), 2);
  EXPECT_EQ(passes(later, strided(128)), 32);
  EXPECT_EQ(passes(later, strided(16), 16), 4);
}

TEST(Constants, TakeAPassForEachAddressOfAHalfWarp) {
  const gpu::SharedTiming g80 = gpu::load_card("g80").timing->shared;
  EXPECT_EQ(constant_passes(g80, Lanes(strided(0), 4, kAllLanes).access).taken, 2);
  EXPECT_EQ(constant_passes(g80, Lanes(strided(4), 4, kAllLanes).access).taken, 32);
}

}  // namespace
}  // namespace warpsim::timing
