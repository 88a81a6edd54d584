#include <gtest/gtest.h>

#include <array>
#include <set>
#include <utility>

#include "check/shadow/footprint.hpp"
#include "check/shadow/regions.hpp"

namespace warpsim::check {
namespace {

using Shape = events::HalfWarp::Shape;

struct ThirdWarp final : events::Warp {
  ThirdWarp() { index = 2; }
  std::uint64_t value_of(const ir::Operand& /*operand*/, unsigned /*lane*/) const override { return 0; }
  std::uint32_t call_at(std::uint32_t /*call_depth*/, unsigned /*lane*/) const override { return 0; }
};

/// Traces a store, checks that its pieces give each byte to the thread that has it, and counts them.
std::size_t pieces_of(std::uint64_t base, std::int64_t stride, unsigned size, LaneMask lanes = kAllLanes) {
  const ThirdWarp warp;
  std::array<std::uint64_t, kWarpSize> addresses{};
  std::set<std::pair<std::uint64_t, unsigned>> wanted;
  for (unsigned lane : EachLane(lanes)) {
    addresses[lane] = base + stride * lane;
    for (unsigned byte = 0; byte < size; ++byte) wanted.emplace(addresses[lane] + byte, 64 + lane);
  }
  const Shape shape = stride == 0 ? Shape::Uniform : stride == size ? Shape::Contiguous : Shape::Scattered;
  Footprint footprint;
  footprint.trace({.site = {&warp, 0, lanes},
                   .kind = events::AccessKind::Store,
                   .size = size,
                   .addresses = addresses.data(),
                   .halves = {{{shape, base}, {shape, base + 16 * stride}}}},
                  lanes);

  std::set<std::pair<std::uint64_t, unsigned>> traced;
  for (const Piece& piece : footprint.pieces()) {
    for (unsigned byte = 0; byte < kLineBytes; ++byte) {
      if ((piece.bytes >> byte & 1) != 0) traced.emplace(piece.line + byte, piece.toucher.first_thread_at(byte));
    }
  }
  EXPECT_EQ(traced, wanted) << "base " << base << ", stride " << stride << ", size " << size << ", lanes " << lanes;
  EXPECT_EQ(footprint.first(), wanted.begin()->first);
  EXPECT_EQ(footprint.last(), wanted.rbegin()->first);
  return footprint.pieces().size();
}

TEST(Footprint, GivesEachByteToItsThread) {
  for (const unsigned size : {1, 2, 4, 16, 100}) {
    for (const std::int64_t elements : {-1, 0, 1, 2, 3, 8}) {
      for (const LaneMask lanes : {kAllLanes, 0x00FFFF00U, 0xA5F00F5AU, 0x80000000U}) {
        for (const unsigned start : {0, 1, 3 * 16}) pieces_of(4096 + start, elements * size, size, lanes);
      }
    }
  }
}

TEST(Footprint, HasOnePieceALineForARegularAccess) {
  EXPECT_EQ(pieces_of(4096, 4, 4), 2U);
  EXPECT_EQ(pieces_of(4096, 16, 16), 8U);
  EXPECT_EQ(pieces_of(4096, 8, 4), 4U);
}

TEST(Shadow, BoundsTheRecordsOfALine) {
  Shadow shadow(4096, 64);
  Line& line = shadow.line_at(4096);
  while (shadow.extend(line) != nullptr) {
  }
  unsigned records = 0;
  shadow.for_each_record(line, [&](const Record&) { ++records; });
  EXPECT_EQ(records, Shadow::kMostRecords);
}

TEST(Regions, BlameAStrayAccessOnTheLikelierNeighbour) {
  Regions regions;
  regions.add({.address = 0x1000'0000'0000, .bytes = 100}, {});
  regions.add({.address = 0x1000'0001'0000, .bytes = 200}, {});
  EXPECT_EQ(regions.near(0x1000'0000'9000)->bytes, 100U);
  EXPECT_EQ(regions.near(0x1000'0000'FFFC)->bytes, 200U);
  EXPECT_EQ(regions.near(0x10), nullptr);
}

TEST(Regions, ForgetAFreedOneWhenItsAddressesAreUsedAgain) {
  Regions regions;
  regions.add({.address = 4096, .bytes = 1000}, {});
  regions.at(4096)->free({});
  regions.add({.address = 4608, .bytes = 8}, {});
  EXPECT_EQ(regions.at(4096), nullptr);
  EXPECT_TRUE(regions.at(4608)->is_live());
}

}  // namespace
}  // namespace warpsim::check
