#include <algorithm>

#include "gpu/load.hpp"
#include "timing/bench.hpp"
#include "timing/memory/cache.hpp"
#include "timing/memory/partition.hpp"

namespace warpsim::timing {
namespace {

using results::Cause;
using results::Role;

TEST(Cache, EvictsTheLeastRecentlyUsedLineOfASet) {
  Cache cache(4, 64, 2);
  int fetches = 0;
  const auto arrival = [&](std::uint64_t address) { return cache.arrival(address, [&] { return Cycles(++fetches); }); };
  EXPECT_EQ(arrival(0), Cycles(1));
  EXPECT_EQ(arrival(128), Cycles(2));
  EXPECT_EQ(arrival(64), Cycles(3));
  EXPECT_EQ(arrival(63), Cycles(1));
  EXPECT_EQ(arrival(256), Cycles(4));
  EXPECT_EQ(arrival(0), Cycles(1));
  EXPECT_EQ(arrival(128), Cycles(5));
}

/// With equal clocks and no losses, so that a cycle is a clock of the DRAM.
Partition plain_partition() {
  const gpu::Card card = gpu::load_card("g80", std::vector<std::string>{"clock.memory_mhz=1200", "dram.efficiency=1"});
  return {card, card.timing->dram};
}

TEST(Partition, OpensARowOnceAndThenMovesSixteenBytesAClock) {
  Partition partition = plain_partition();
  EXPECT_EQ(partition.serve(0, 64, false, Cycles(100)), Cycles(100 + 10 + 12 + 4));
  EXPECT_EQ(partition.serve(64, 64, false, Cycles(100)), Cycles(100 + 10 + 12 + 8));
  EXPECT_EQ(partition.serve(128, 32, false, Cycles(200)), Cycles(202));
}

TEST(Partition, OpensRowsNoFasterThanItsBanksAllow) {
  Partition partition = plain_partition();
  Ticks last;
  for (std::uint64_t row = 0; row < 1000; ++row) last = std::max(last, partition.serve(row << 12, 32, false, {}));
  EXPECT_THAT(last.in_cycles(), near(1000 * 15));
}

Bench copy(unsigned stride, unsigned offset = 0) {
  return {
      .body = address_of_word("%r2", stride, offset) + "ld.global.u32 %r4, [%d2]; st.global.u32 [%d2+33554432], %r4;",
      .blocks = 1024,
      .threads = 256};
}

double gigabytes_per_second(const Bench& bench) { return 8e-9 * bench.blocks * bench.threads / run(bench).seconds; }

TEST(GlobalMemory, ACopyReachesMostOfThePeakAndAMisalignedOneATenthOfThat) {
  EXPECT_THAT(gigabytes_per_second(copy(1)), near(72, 0.05));
  EXPECT_THAT(gigabytes_per_second(with(copy(1), "clock.memory_mhz=450")), near(37, 0.05));
  EXPECT_THAT(gigabytes_per_second(with(copy(1), "memory.partitions=3")), near(37, 0.05));
  EXPECT_THAT(gigabytes_per_second(copy(1, 1)), near(7, 0.05));
  EXPECT_THAT(gigabytes_per_second(without(copy(1, 1), Cause::Uncoalesced)), near(72, 0.05));
}

TEST(GlobalMemory, BlocksThatCrowdOntoOnePartitionGetOnlyItsShare) {
  const auto rows_apart = [](unsigned words) {
    return Bench{.body = "mad.lo.u32 %r4, %r1, " + std::to_string(words) + ", %r0;" + address_of_word("%r4") +
                         repeat("ld.volatile.global.u32 %r5, [%d2]; add.u32 %r9, %r9, %r5;", 8),
                 .blocks = 1024,
                 .threads = 64};
  };
  const double spread = run(rows_apart(7 * 64)).cycles;
  const Outcome camping = run(rows_apart(6 * 64));
  EXPECT_THAT(camping.cycles / spread, near(6, 0.15));
  EXPECT_EQ(std::ranges::count(camping.partitions, 0, &results::PartitionUse::transactions), 5);
  EXPECT_THAT(run(without(rows_apart(6 * 64), Cause::PartitionCamping)).cycles, near(spread, 0.3));
}

TEST(GlobalMemory, AtomicsOnOneAddressTakeTurns) {
  const auto adding_at = [](const std::string& word) {
    return run({.body = address_of_word(word) + "red.global.add.u32 [%d2], 1;", .blocks = 8, .card = "gtx280"});
  };
  const Outcome together = adding_at("0");
  EXPECT_EQ(together.words[0], 256);
  EXPECT_GT(together.cycles, 10 * adding_at("%r2").cycles);
}

TEST(LocalMemory, CoalescesWhereLanesHaveEqualOffsets) {
  const auto indexed_by = [](const std::string& index) {
    return run({.body = ".local .u32 array[32]; mov.u64 %d3, array; mad.wide.u32 %d3, " + index +
                        ", 4, %d3; st.local.u32 [%d3], %r0;"});
  };
  EXPECT_EQ(indexed_by("%r1").total(Role::Local).transactions, 2);
  EXPECT_EQ(indexed_by("%r0").total(Role::Local).transactions, 32);
}

TEST(SharedMemory, ConflictsMultiplyAnAccessesTime) {
  const auto strided = [](unsigned stride) {
    return Bench{.body = "mul.lo.u32 %r4, %r0, " + std::to_string(4 * stride) + "; and.b32 %r4, %r4, 1023;" +
                         loop(repeat("ld.volatile.shared.f32 %f5, [%r4];", 64), 16),
                 .threads = 512,
                 .shared_bytes = 1024};
  };
  const double plain = run(strided(1)).cycles;
  EXPECT_THAT(run(strided(3)).cycles, near(plain));
  EXPECT_THAT(run(strided(4)).cycles, near(4 * plain, 0.06));
  EXPECT_THAT(run(without(strided(4), Cause::BankConflicts)).cycles, near(plain));
}

TEST(Texture, ReadsEscapeTheRulesOfCoalescingAndHitInTheCache) {
  const Outcome outcome =
      run({.body = "add.u32 %r4, %r0, 1; tex.1d.v4.f32.s32 {%f1, %f5, %f6, %f7}, [%d1, {%r4}];", .blocks = 9});
  EXPECT_EQ(outcome.total(Role::Texture).transactions, 9 * 5);
  EXPECT_EQ(outcome.texture_cache.hits, 5);  // the ninth block shares a TEX with the first
}

TEST(WarmCaches, KeepWhatTheLaunchBeforeRead) {
  WarmCaches caches;
  const Bench bench{.body = "tex.1d.v4.f32.s32 {%f1, %f5, %f6, %f7}, [%d1, {%r0}];", .options = {.caches = &caches}};
  const auto bytes_read = [&] {
    const Outcome outcome = run(bench);
    return std::ranges::max(outcome.partitions, {}, &results::PartitionUse::bytes_read).bytes_read;
  };
  EXPECT_EQ(bytes_read(), 256);
  EXPECT_EQ(bytes_read(), 0);
}

}  // namespace
}  // namespace warpsim::timing
