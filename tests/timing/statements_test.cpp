// The 13 statements of docs/g80.md. Each test holds for the card as it is, and shows that changing the statement's
// number changes what it observes.

#include <map>
#include <numeric>

#include "base/error.hpp"
#include "gpu/load.hpp"
#include "timing/bench.hpp"

namespace warpsim::timing {
namespace {

using results::Role;
using results::Stall;
using results::Unit;

constexpr unsigned kWarps = 16;
const Bench kMultiplyAdds{.body = kMultiplyAdd, .threads = 32 * kWarps};
const Bench kLogarithms{.body = kLogarithm, .threads = 32 * kWarps};

double cycles_of(const Bench& bench) { return run(bench).cycles; }

Bench watched(Bench bench) {
  bench.body = loop(repeat(bench.body, 16), 8);
  bench.options.window = {.begin = 2000, .cycles = 1000};
  return bench;
}

TEST(Statement1, SixteenEqualBlocksTakeTheTimeOfOneAndSeventeenTakeLonger) {
  const auto blocks = [](unsigned count) {
    return Bench{.body = loop(repeat(kMultiplyAdd, 16), 64), .blocks = count, .threads = 256};
  };
  const double one = cycles_of(blocks(1));
  EXPECT_THAT(cycles_of(blocks(16)), near(one));
  EXPECT_THAT(cycles_of(blocks(17)), near(2 * one, 0.05));
  EXPECT_THAT(cycles_of(with(blocks(17), "chip.tpcs=9")), near(one));
}

TEST(Statement1, TwoSmsOfATpcContendForItsTex) {
  // The first eight blocks go to the eight TPCs, so blocks 0 and 8 are neighbours and blocks 0 and 1 are not.
  const auto with_block = [](unsigned other) {
    const std::string fetch = "tex.1d.v4.f32.s32 {%f1, %f5, %f6, %f7}, [%d1, {%r9}]; mov.b32 %r9, %f1;";
    return Bench{.body = "setp.ne.u32 %p1, %r1, 0; setp.ne.and.u32 %p1, %r1, " + std::to_string(other) +
                         ", %p1; @%p1 exit;" + loop(fetch, 200),
                 .blocks = 16,
                 .threads = 512};
  };
  const double alone = cycles_of(with_block(0));
  EXPECT_THAT(cycles_of(with_block(1)), near(alone));
  EXPECT_GT(cycles_of(with_block(8)), 1.5 * alone);
  EXPECT_THAT(cycles_of(with(with(with_block(8), "chip.tpcs=16"), "chip.sms_per_tpc=1")), near(alone));
}

TEST(Statement2, AnSmIsOneFrontEndAndEightSpsInPairsWithTwoSfus) {
  const gpu::SmLayout sm = gpu::load_card("g80").sm;
  EXPECT_EQ(sm.front_ends, 1);
  EXPECT_EQ(sm.sps / sm.sps_per_group, 4);
  EXPECT_THAT(cycles_each(kMultiplyAdds), near(kWarps * 32 / 8.0));
  EXPECT_THAT(cycles_each(with(kMultiplyAdds, "sm.sps=4")), near(kWarps * 32 / 4.0));
  EXPECT_THAT(cycles_each(kLogarithms), near(kWarps * 32 / 2.0));
  EXPECT_THAT(cycles_each(with(kLogarithms, "sm.sfus=4")), near(kWarps * 32 / 4.0));
}

TEST(Statement3, ABranchThatSplitsAWarpCostsBothPaths) {
  const auto split_by = [](unsigned bit) {
    return Bench{.body = "and.b32 %r4, %r0, " + std::to_string(bit) + "; setp.eq.u32 %p1, %r4, 0; @%p1 bra other;" +
                         loop(repeat(kMultiplyAdd, 32), 16) +
                         "bra done; other:" + loop(repeat("add.f32 %f2, %f2, %f2;", 32), 16) + "done:",
                 .threads = 512};
  };
  const Outcome between_warps = run(split_by(32));
  const Outcome within_warps = run(split_by(16));
  EXPECT_THAT(1.0 * within_warps.cycles / between_warps.cycles, near(2, 0.05));
  EXPECT_EQ(between_warps.total(Role::Branch).splits, 0);
  EXPECT_EQ(within_warps.total(Role::Branch).splits, 16);
}

TEST(Statement4, RegistersBoundTheResidentBlocks) {
  // Twenty values are live at once, which makes 21 to 32 registers.
  std::string start;
  std::string step;
  for (int value = 10; value < 30; ++value) {
    start += fmt::format("add.f32 %f{0}, %f2, {0}.0;", value);
    step += fmt::format("fma.rn.f32 %f{0}, %f{0}, %f1, %f1; add.f32 %f1, %f1, %f{0};", value);
  }
  Bench bench{.body = start + loop(step, 8), .blocks = 128, .threads = 128, .options = {.spans = true}};
  const Outcome outcome = run(bench);
  ASSERT_THAT(outcome.registers_per_thread, ::testing::AllOf(::testing::Ge(22), ::testing::Le(32)));
  EXPECT_EQ(outcome.most_resident_blocks(), 2);
  EXPECT_GE(run(with(bench, "sm.registers_per_sp=2048")).most_resident_blocks(), 4);
  bench.threads = 512;
  EXPECT_THROW(run(bench), Error);
}

TEST(Statement5, AnSpExecutesOneInstructionACycle) {
  for (const char* statement :
       {"fma.rn.f32 %f1, %f1, %f1, %f1;", "add.f32 %f1, %f1, %f1;", "cvt.rzi.f32.f32 %f1, %f1;"}) {
    EXPECT_THAT(32 * kWarps / cycles_each({.body = statement, .threads = 32 * kWarps}), near(8)) << statement;
  }
  EXPECT_THAT(32 * kWarps / cycles_each(with(kMultiplyAdds, "operation.float_multiply_add.cycles=2")), near(4));
}

TEST(Statement6, AWarpHoldsTheSfusForSixteenCycles) {
  const Outcome outcome = run(watched(kLogarithms));
  ASSERT_FALSE(outcome.pipeline->issues.empty());
  for (const auto& issue : outcome.pipeline->issues) EXPECT_EQ(issue.busy_cycles, issue.unit == Unit::Sfu ? 16 : 4);
  EXPECT_THAT(cycles_each(with(kLogarithms, "operation.transcendental.cycles=4")), near(kWarps * 64));
}

TEST(Statement7, OnlyTheSpsAndSfusCompute) {
  const Bench bench{.body =
                        "div.rn.f32 %f1, %f1, %f2; rem.u32 %r9, %r0, %r3; sin.approx.f32 %f2, %f2;"
                        "cvt.f64.f32 %fd1, %f3; mul.f64 %fd1, %fd1, %fd1; cvt.rn.f32.f64 %f3, %fd1;"};
  const auto elsewhere = [](const Outcome& outcome) {
    const auto& busy = outcome.sms[0].busy_cycles;
    return std::reduce(busy.values.begin(), busy.values.end()) - busy[Unit::Sp] - busy[Unit::Sfu];
  };
  const Outcome outcome = run(bench);
  EXPECT_EQ(elsewhere(outcome), 0);
  for (const auto& operation : outcome.listing->operations) {
    EXPECT_TRUE(operation.unit == Unit::Sp || operation.unit == Unit::Sfu || operation.text == "exit")
        << operation.text;
  }
  EXPECT_GT(elsewhere(run(with(with(bench, "units.integer=8"), "operation.integer.pipe=integer"))), 0);
}

TEST(Statement8, AWarpInstructionTakesTwoCyclesOfTheFrontEnd) {
  const auto slots_each = [](const Bench& bench) {
    const Outcome outcome = run(watched(bench));
    return 1.0 * (outcome.issues() + outcome.slots[Stall::SpBusy]) / outcome.issues();
  };
  EXPECT_THAT(slots_each(kMultiplyAdds), near(2));
  EXPECT_THAT(slots_each(with(kMultiplyAdds, "front_end.clock_divider=1")), near(4));
}

TEST(Statement9, TheFrontEndIssuesOnceInACycleOfItsOwn) {
  const Bench wide = with(with(kMultiplyAdds, "sm.sps=32"), "sm.registers_per_sp=256");
  const Outcome outcome = run(watched(wide));
  std::map<std::uint64_t, int> issues_in;
  for (const auto& issue : outcome.pipeline->issues) EXPECT_EQ(++issues_in[issue.cycle / 2], 1);
  EXPECT_EQ(issues_in.size(), 500);
  EXPECT_THAT(cycles_each(wide), near(kWarps * 2));
  EXPECT_THAT(cycles_each(with(wide, "sm.front_ends=2")), near(24));
}

TEST(Statement9, MoreWarpsHideLatency) {
  for (const unsigned warps : {1, 2, 4, 6}) EXPECT_THAT(cycles_each({kMultiplyAdd, 1, 32 * warps}), near(24)) << warps;
  EXPECT_THAT(cycles_each({kMultiplyAdd, 1, 32 * 12}), near(48));
}

TEST(Statement10, SpAndSfuWorkTakeTheLongerOfTheirTimesNotTheSum) {
  const Bench mix{.body = repeat(kMultiplyAdd, 4) + kLogarithm, .threads = 32 * kWarps};
  EXPECT_THAT(cycles_each(mix), near(kWarps * 16, 0.05));
  // A front end with no time to spare cannot keep both going.
  EXPECT_GE(cycles_each(with(mix, "front_end.clock_divider=4")), kWarps * 20);
}

TEST(Statement11, SharedMemoryBoundsTheResidentBlocks) {
  const Bench bench{.body = loop(kMultiplyAdd, 100), .blocks = 128, .shared_bytes = 5000, .options = {.spans = true}};
  EXPECT_EQ(run(bench).most_resident_blocks(), 3);
  EXPECT_EQ(run(with(bench, "sm.shared_bytes=32768")).most_resident_blocks(), 6);
}

TEST(Statement11, SharedMemoryIsNoCache) {
  const Bench rereading{.body = "cvt.u64.u32 %d2, %r9; add.u64 %d2, %d2, %d0; ld.global.u32 %r9, [%d2];", .threads = 1};
  EXPECT_GT(cycles_each(rereading), 400);
  EXPECT_EQ(run(rereading).sms[0].busy_cycles[Unit::Shared], 0);
}

TEST(Statement12, AValueCrossesWarpsOverABarrierAndNeverCrossesBlocks) {
  // The second warp takes its time to write its block's number, and the first passes it on.
  const Bench bench{.body = "setp.lt.u32 %p1, %r0, 32; @%p1 bra meet;" + loop(kMultiplyAdd, 50) +
                            "add.u32 %r4, %r1, 100; st.shared.u32 [tile], %r4;"
                            "meet: bar.sync 0; ld.shared.u32 %r5, [tile];" +
                            address_of_word("%r1") + "@%p1 st.global.u32 [%d2], %r5;",
                    .blocks = 64,
                    .threads = 64,
                    .shared_bytes = 4};
  const Outcome outcome = run(bench);
  for (unsigned block = 0; block < 64; ++block) EXPECT_EQ(outcome.words[block], block + 100);
  EXPECT_THAT(cycles_each({.body = "bar.sync 0;"}), near(20));
  EXPECT_THAT(cycles_each({.body = "bar.sync 0;", .set = {"operation.barrier.latency=40"}}), near(40));
}

TEST(Statement13, TheShadersRunAt1200Megahertz) {
  const Bench bench{.body = loop(repeat(kMultiplyAdd, 256), 8), .blocks = 16, .threads = 512};
  const auto flops = [](const Outcome& outcome) { return 2.0 * 256 * 8 * 16 * 512 / outcome.seconds; };
  const Outcome outcome = run(bench);
  EXPECT_DOUBLE_EQ(outcome.seconds, outcome.cycles / 1.2e9);
  EXPECT_THAT(flops(outcome), near(307.2e9, 0.03));
  EXPECT_THAT(flops(run(with(bench, "clock.shader_mhz=1350"))), near(345.6e9, 0.03));
}

}  // namespace
}  // namespace warpsim::timing
