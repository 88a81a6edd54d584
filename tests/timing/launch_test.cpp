#include <numeric>

#include "exec/fault.hpp"
#include "timing/bench.hpp"

namespace warpsim::timing {
namespace {

using results::Cause;
using results::Role;
using results::Stall;

/// A little of everything: memory, conflicts, a barrier, divergence and the SFUs.
Bench mixed(unsigned blocks) {
  return {.body = address_of_word("%r2") +
                  "ld.global.f32 %f1, [%d2]; shl.b32 %r4, %r0, 3; st.shared.f32 [%r4], %f1; bar.sync 0;"
                  "setp.gt.u32 %p1, %r0, 40; @%p1 bra done;" +
                  loop(kLogarithm + kMultiplyAdd, 4) + "done: add.u32 %r5, %r2, 1; st.global.u32 [%d2], %r5;",
          .blocks = blocks,
          .threads = 128,
          .shared_bytes = 1024};
}

std::uint64_t sum_of(const results::Slots& slots) { return std::reduce(slots.values.begin(), slots.values.end()); }

TEST(Slots, EachHasOneCause) {
  const Outcome outcome = run(mixed(200));
  EXPECT_EQ(sum_of(outcome.slots), (outcome.cycles + 1) / 2 * 16);
  EXPECT_EQ(outcome.slots[Stall::NotPicked], 0);
  for (const Stall why : {Stall::SpBusy, Stall::SharedBusy, Stall::MemoryResult, Stall::NoWarp}) {
    EXPECT_GT(outcome.slots[why], 0) << static_cast<int>(why);
  }
}

TEST(Slots, OfALoneWarpGoToWhatItWaitsFor) {
  const Outcome outcome = run({.body = loop(repeat(kMultiplyAdd, 32), 32)});
  EXPECT_THAT(outcome.slots[Stall::ArithmeticResult], near(32 * 32 * 10, 0.05));
  EXPECT_THAT(outcome.slots[Stall::NoWarp], near(15.0 * outcome.cycles / 2));
}

TEST(Launch, TakesTheSameCyclesEveryTimeAndWhateverIsWatched) {
  Bench watched = mixed(200);
  watched.options = {.window = Window{}, .spans = true, .first_cycle = 12345};
  EXPECT_EQ(run(watched).cycles, run(mixed(200)).cycles);
}

TEST(Launch, OfEmptyBlocksIsPacedByStartingThem) {
  EXPECT_THAT(run({.blocks = 6000, .card = "8800gtx"}).seconds, near(6000 * 17e-9));
}

TEST(Clock, ReadsTheCycleAtWhichItIssues) {
  const Outcome outcome = run({.body = "mov.u32 %r4, %clock; nanosleep.u32 1000; mov.u32 %r5, %clock;"
                                       "st.global.v2.u32 [%d0], {%r4, %r5};",
                               .threads = 1,
                               .options = {.first_cycle = 1'000'000}});
  EXPECT_THAT(outcome.words[0], near(1'000'000, 0.001));
  EXPECT_EQ(outcome.words[1] - outcome.words[0], 8 + 1200);
}

TEST(PipelineWindow, AccountsForEveryWarpInEverySlot) {
  Bench bench{.body = loop(kLogarithm + repeat(kMultiplyAdd, 3) + "bar.sync 0;", 100), .threads = 256};
  bench.options.window = {.begin = 1000, .cycles = 400};
  const results::PipelineWindow window = *run(bench).pipeline;
  ASSERT_EQ(window.warps.size(), 8);
  std::vector<std::uint64_t> covered(8);
  for (const auto& issue : window.issues) covered[issue.warp] += 2;
  for (const auto& wait : window.waits) covered[wait.warp] += wait.end - wait.begin;
  EXPECT_THAT(covered, ::testing::Each(400));
}

TEST(Progress, IsMadeByLanesAndBlocksThatTakeOneLock) {
  const Outcome outcome =
      run({.body = "retry: atom.global.cas.b32 %r4, [%d0], 0, 1; setp.ne.u32 %p1, %r4, 0; @%p1 bra retry;"
                   "ld.volatile.global.u32 %r5, [%d0+4]; add.u32 %r5, %r5, 1;"
                   "st.volatile.global.u32 [%d0+4], %r5; membar.gl; atom.global.exch.b32 %r4, [%d0], 0;",
           .blocks = 4,
           .threads = 8});
  EXPECT_EQ(outcome.words[1], 32);
}

const std::string kGridBarrier =
    "atom.global.add.u32 %r4, [%d0], 1; mov.u32 %r6, %nctaid.x;"
    "poll: ld.volatile.global.u32 %r5, [%d0]; setp.lt.u32 %p1, %r5, %r6; @%p1 bra poll;";

TEST(Progress, IsMadeByResidentBlocksThatWaitForEachOther) {
  EXPECT_EQ(run({.body = kGridBarrier, .blocks = 128, .threads = 1}).words[0], 128);
}

TEST(Progress, IsMadeByTheBlocksOfAClusterOnSeveralSms) {
  const Outcome outcome =
      run({.body = "st.shared.u32 [tile], %r1; barrier.cluster.arrive; barrier.cluster.wait;"
                   "mov.u32 %r4, tile; mapa.shared::cluster.u32 %r4, %r4, 3; ld.shared::cluster.u32 %r5, [%r4];"
                   "barrier.cluster.arrive; barrier.cluster.wait;" +
                   address_of_word("%r1") + "st.global.u32 [%d2], %r5;",
           .blocks = 400,
           .threads = 64,
           .shared_bytes = 4,
           .cluster = 4});
  for (unsigned block = 0; block < 400; ++block) ASSERT_EQ(outcome.words[block], block | 3);
}

exec::FaultKind fault_of(const Bench& bench) {
  try {
    run(bench);
  } catch (const exec::Fault& fault) {
    return fault.kind;
  }
  return exec::FaultKind::Cancelled;
}

TEST(Deadlock, EndsTheLaunch) {
  EXPECT_EQ(fault_of({.body = kGridBarrier, .blocks = 129, .threads = 1}), exec::FaultKind::Deadlock);
  EXPECT_EQ(fault_of({.body = "shr.u32 %r4, %r0, 5; bar.sync %r4;", .threads = 64}), exec::FaultKind::Deadlock);
}

TEST(Sample, RunsEveryBlockAndComesCloseToTheFullCount) {
  Bench bench = mixed(5000);
  const Outcome full = run(bench);
  bench.options.sample = true;
  const Outcome sampled = run(bench);
  ASSERT_TRUE(sampled.estimate);
  EXPECT_LT(sampled.estimate->blocks_timed, 1000);
  EXPECT_THAT(sampled.cycles, near(full.cycles, 0.03));
  EXPECT_THAT(sampled.issues(), near(full.issues(), 0.001));
  EXPECT_EQ(sum_of(sampled.slots), (sampled.cycles + 1) / 2 * 16);
  EXPECT_EQ(sampled.words, full.words);
  EXPECT_FALSE(full.estimate);
}

TEST(Sample, LeavesBlocksThatWaitForEarlierOnesInOrder) {
  const Outcome outcome =
      run({.body = "poll: ld.volatile.global.u32 %r5, [%d0]; setp.lt.u32 %p1, %r5, %r1; @%p1 bra poll;"
                   "add.u32 %r5, %r5, 1; st.volatile.global.u32 [%d0], %r5;",
           .blocks = 300,
           .threads = 1,
           .shared_bytes = 10000,
           .options = {.sample = true}});
  EXPECT_TRUE(outcome.estimate);
  EXPECT_EQ(outcome.words[0], 300);
}

/// The replay must come close to the kernel that is really mended, and that must be much faster.
void expect_foresight(const Bench& slow, Cause cause, const Bench& fast) {
  const double mended = run(fast).cycles;
  EXPECT_GT(run(slow).cycles, 1.4 * mended);
  EXPECT_THAT(run(without(slow, cause)).cycles, near(mended, 0.15));
}

TEST(WhatIf, ForeseesMendingDivergence) {
  const auto split_by = [](const std::string& bit) {
    return Bench{.body = "and.b32 %r4, %r0, " + bit + "; setp.eq.u32 %p1, %r4, 0;" +
                         loop("@%p1 bra other;" + repeat(kMultiplyAdd, 40) +
                                  "bra done; other:" + repeat("add.f32 %f2, %f2, %f2;", 20) + "done:",
                              20),
                 .blocks = 32,
                 .threads = 384};
  };
  expect_foresight(split_by("1"), Cause::Divergence, split_by("32"));
}

TEST(WhatIf, ForeseesMendingOccupancy) {
  const Bench fast{.body = loop(repeat(kMultiplyAdd, 32), 16), .blocks = 256, .threads = 64};
  Bench slow = fast;
  slow.shared_bytes = 10000;
  expect_foresight(slow, Cause::Occupancy, fast);
}

TEST(WhatIf, ForeseesMoreBlocks) {
  const auto spread_over = [](unsigned blocks) {
    return Bench{.body = loop(repeat(kMultiplyAdd, 32), 1024 / blocks), .blocks = blocks, .threads = 256};
  };
  expect_foresight(spread_over(4), Cause::FewBlocks, spread_over(32));
}

TEST(WhatIf, ForeseesCheaperIntegers) {
  const auto reduced_by = [](const std::string& step) {
    return Bench{.body = loop("add.u32 %r9, %r9, %r0;" + step + " %r9, %r9, %r3;", 64), .threads = 512};
  };
  expect_foresight(reduced_by("rem.u32"), Cause::SlowInteger, reduced_by("and.b32"));
}

TEST(WhatIf, ForeseesOverlappingTheSfusWithTheSps) {
  const std::string logarithms = repeat(kLogarithm, 32);
  const std::string multiply_adds = repeat(kMultiplyAdd, 128);
  const Bench slow{.body = loop(logarithms + "bar.sync 0;" + multiply_adds + "bar.sync 0;", 8), .threads = 512};
  const Bench fast{.body = loop(repeat(kLogarithm + repeat(kMultiplyAdd, 4), 32) + "bar.sync 0;", 8), .threads = 512};
  expect_foresight(slow, Cause::UnitImbalance, fast);
}

TEST(WhatIf, ForeseesRegistersEnough) {
  std::string step;
  for (int value = 10; value < 26; ++value) {
    step += fmt::format("fma.rn.f32 %f{0}, %f{0}, %f1, %f1; add.f32 %f1, %f1, %f{0};", value);
  }
  const Bench fast{.body = loop(step, 16), .blocks = 16, .threads = 256};
  const Bench slow = with(fast, "limits.registers_per_thread=12");
  EXPECT_GT(run(slow).total(Role::Spill).transactions, 0);
  expect_foresight(slow, Cause::Spills, fast);
}

TEST(WhatIf, ForeseesStagingWhatABlockRereads) {
  const Bench slow{.body = "and.b32 %r4, %r0, 31;" + address_of_word("%r4") +
                           loop("ld.global.f32 %f5, [%d2]; fma.rn.f32 %f1, %f1, %f1, %f5; add.u64 %d2, %d2, 128;", 64),
                   .blocks = 48,
                   .threads = 256};
  const Outcome outcome = run(slow);
  const results::OperationCounts loads = outcome.total(Role::GlobalLoad);
  EXPECT_THAT(1.0 * loads.lanes_rereading / loads.lanes_watched, near(7.0 / 8));
  EXPECT_LT(run(without(slow, Cause::Rereads)).cycles, 0.8 * outcome.cycles);
}

}  // namespace
}  // namespace warpsim::timing
