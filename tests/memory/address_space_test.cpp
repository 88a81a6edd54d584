#include "memory/address_space.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <random>
#include <vector>

#include "memory/arena.hpp"
#include "memory/range_set.hpp"
#include "memory/snapshot.hpp"

namespace warpsim::memory {
namespace {

TEST(Range, ContainsNothingByOverflow) {
  constexpr Range kRange{100, 10};
  EXPECT_TRUE(kRange.contains(100, 10));
  EXPECT_FALSE(kRange.contains(101, 10));
  EXPECT_FALSE(kRange.contains(99, 1));
  EXPECT_FALSE(kRange.contains(105, UINT64_MAX));
}

TEST(RangeSet, JoinsNeighboursAndSplitsAgain) {
  RangeSet set;
  set.insert({10, 10});
  set.insert({30, 10});
  EXPECT_FALSE(set.overlaps({20, 10}));
  set.insert({20, 10});
  EXPECT_EQ(set.range_at(25), (Range{10, 30}));
  EXPECT_EQ(set.take(4, 16), 16);
  EXPECT_EQ(set.range_at(10), (Range{10, 6}));
  EXPECT_EQ(set.take(21, 1), std::nullopt);
}

TEST(AddressSpace, MapsWholeGranulesAndKnowsExactSizes) {
  AddressSpace space;
  const std::uint64_t address = space.allocate(100);
  EXPECT_EQ(space.mapping_at(address + 5000)->size, kGranule);
  EXPECT_EQ(space.mapping_at(address + kGranule), std::nullopt);
  EXPECT_EQ(space.allocation_at(address + 99)->range, (Range{address, 100}));
  EXPECT_FALSE(space.allocation_at(address + 100));
  EXPECT_EQ(space.allocate(1), address + kAllocationAlignment);
  EXPECT_EQ(space.bytes_on(0), 101);
}

TEST(AddressSpace, GivesTheSameAddressesEveryTime) {
  const auto second_address = [] {
    AddressSpace space;
    space.allocate(5 << 20);
    return space.allocate(12);
  };
  const std::uint64_t first = second_address();
  EXPECT_EQ(second_address(), first);
}

TEST(AddressSpace, UnmapsWhatIsFreedButKeepsItSafeToTouch) {
  AddressSpace space;
  const std::uint64_t address = space.allocate(3 << 20);
  *host_pointer<int>(address) = 7;
  EXPECT_FALSE(space.free(address + 1));
  EXPECT_TRUE(space.free(address));
  EXPECT_FALSE(space.free(address));
  EXPECT_FALSE(space.mapping_at(address));
  EXPECT_EQ(*host_pointer<int>(address), 0);
}

TEST(AddressSpace, RefusesWhatCannotBeHad) {
  AddressSpace space;
  for (const std::uint64_t size : {std::uint64_t{0}, std::uint64_t{1} << 50, UINT64_MAX}) {
    EXPECT_FALSE(space.allocate(Allocation{.range = {.size = size}})) << size;
  }
}

TEST(AddressSpace, GuardedLayoutLeavesGapsAndRemembersFrees) {
  AddressSpace space(Layout::Guarded);
  const std::uint64_t first = space.allocate(100);
  space.free(first);
  const std::uint64_t second = space.allocate(100);
  EXPECT_GT(second, first + (64 << 10));
  EXPECT_TRUE(space.mapping_at(first));
  EXPECT_TRUE(space.nearest(first + 200)->freed);
  EXPECT_EQ(space.nearest(second - 8)->range.begin, second);
  EXPECT_EQ(space.allocations().size(), 1);
}

TEST(AddressSpace, AViewHidesAnotherDevicesGranules) {
  AddressSpace space;
  const auto on = [&](int device) { return space.allocate({.range = {.size = kGranule}, .device = device})->range; };
  const Range before = on(0);
  const Range hidden = on(1);
  const Range after = on(0);
  EXPECT_EQ(space.mapping_at(hidden.begin)->size, 3 * kGranule);
  const AddressSpace view = space.without(0b10);
  EXPECT_EQ(view.mapping_at(before.begin + 1), before);
  EXPECT_EQ(view.mapping_at(hidden.begin), std::nullopt);
  EXPECT_EQ(view.mapping_at(after.begin), after);
}

TEST(AddressSpace, AdoptsHostMemoryOnce) {
  AddressSpace space;
  std::array<char, 64> host{};
  const Range range{address_of(host.data()), host.size()};
  EXPECT_TRUE(space.adopt({.range = range, .kind = Kind::Registered}));
  EXPECT_FALSE(space.adopt({.range = {range.begin - 8, 9}, .kind = Kind::Registered}));
  EXPECT_EQ(space.mapping_at(range.begin), range);
}

TEST(AddressSpace, SharesPagesThroughAFile) {
  AddressSpace space;
  space.allocate(8);
  const std::uint64_t address = space.allocate(8);
  host_pointer<int>(address)[0] = 1;
  const auto pages = space.share(address);
  ASSERT_TRUE(pages);
  host_pointer<int>(address)[1] = 2;
  std::array<int, 2> seen{};
  ASSERT_EQ(pread(pages->file, seen.data(), sizeof seen, pages->offset), sizeof seen);
  EXPECT_EQ(seen, (std::array{1, 2}));
}

TEST(AddressSpace, LiveAllocationsNeverOverlap) {
  AddressSpace space;
  std::mt19937 random(1);
  std::vector<std::uint64_t> live;
  for (int step = 0; step < 2000; ++step) {
    if (!live.empty() && random() % 3 == 0) {
      std::swap(live[random() % live.size()], live.back());
      ASSERT_TRUE(space.free(live.back()));
      live.pop_back();
    } else {
      live.push_back(space.allocate(1 + random() % (std::uint64_t{1} << random() % 23)));
    }
  }
  const auto allocations = space.allocations();
  ASSERT_EQ(allocations.size(), live.size());
  std::uint64_t end = 0;
  for (const Allocation& allocation : allocations) {
    EXPECT_GE(allocation.range.begin, end);
    EXPECT_TRUE(space.mapping_at(allocation.range.begin)->contains(allocation.range.begin, allocation.range.size));
    end = allocation.range.end();
  }
}

TEST(Snapshot, BringsBackBothDataAndZeros) {
  AddressSpace space;
  int* numbers = host_pointer<int>(space.allocate(1 << 20));
  numbers[0] = 1;
  const Snapshot snapshot(space);
  numbers[0] = numbers[200000] = 2;
  snapshot.restore();
  EXPECT_EQ(numbers[0], 1);
  EXPECT_EQ(numbers[200000], 0);
}

}  // namespace
}  // namespace warpsim::memory
