// Divergence, barriers, calls and forward progress.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "exec/fault.hpp"
#include "support/rig.hpp"

namespace warpsim::exec {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using testing::Rig;
using testing::tabulate;

Fault fault_of(Rig& rig) {
  try {
    rig.run();
  } catch (const Fault& fault) {
    return fault;
  }
  return {FaultKind::Cancelled, "the launch finished"};
}

TEST(Divergence, LanesMeetAgainAfterBothPaths) {
  Rig rig(R"(and.b32 %r2, %r0, 1; setp.eq.u32 %p0, %r2, 0; @%p0 bra EVEN;
             activemask.b32 %r3; bra JOIN;
       EVEN: activemask.b32 %r3;
       JOIN: activemask.b32 %r4; st.global.u32 [%d1], %r3; st.global.u32 [%d1+128], %r4;)");
  EXPECT_EQ(rig.run(64), tabulate(64, [](unsigned n) { return n >= 32 ? ~0U : 0x55555555U << n % 2; }));
}

TEST(Divergence, LanesThatLeaveALoopWaitForTheRest) {
  Rig rig(R"(mov.u32 %r2, 0;
       LOOP: add.u32 %r2, %r2, 1; setp.le.u32 %p0, %r2, %r0; @%p0 bra LOOP;
             activemask.b32 %r3; add.u32 %r2, %r2, %r3; st.global.u32 [%d1], %r2;)");
  EXPECT_EQ(rig.run(), tabulate(32, [](unsigned n) { return n; }));
}

TEST(Divergence, ATableOfBranchesSendsEachLaneItsOwnWay) {
  Rig rig(R"(rem.u32 %r2, %r0, 3; TABLE: .branchtargets A, B, C; brx.idx %r2, TABLE;
          A: mov.u32 %r3, 10; bra JOIN;
          B: mov.u32 %r3, 20; bra JOIN;
          C: mov.u32 %r3, 30;
       JOIN: st.global.u32 [%d1], %r3;)");
  EXPECT_EQ(rig.run(), tabulate(32, [](unsigned n) { return 10 + n % 3 * 10; }));
}

TEST(WarpSync, LanesShuffleFromDifferentInstructions) {
  Rig rig(R"(add.u32 %r5, %r0, 100; setp.lt.u32 %p0, %r0, 16; @%p0 bra LOW;
             shfl.sync.bfly.b32 %r2, %r5, 16, 31, -1; st.global.u32 [%d1], %r2; exit;
        LOW: shfl.sync.bfly.b32 %r3, %r0, 16, 31, -1; st.global.u32 [%d1], %r3;)");
  EXPECT_EQ(rig.run(), tabulate(32, [](unsigned n) { return n < 16 ? n + 116 : n - 16; }));
}

TEST(WarpSync, MembersThatExitAreNotWaitedFor) {
  Rig rig(R"(setp.ge.u32 %p0, %r0, 8; @%p0 bra LEAVE;
             vote.sync.ballot.b32 %r2, !%p0, -1; st.global.u32 [%d1], %r2;
      LEAVE: exit;)");
  EXPECT_THAT(rig.run(8), Each(0xff));
}

TEST(Barrier, AValueCrossesWarpsAndExitedOnesDoNotCount) {
  Rig rig(R"(.shared .u32 cells[128]; setp.ge.u32 %p0, %r0, 70; @%p0 exit;
             mov.u32 %r2, cells; mad.lo.u32 %r3, %r0, 4, %r2; st.shared.u32 [%r3], %r0; bar.sync 0;
             mad.lo.u32 %r3, %r0, -4, %r2; ld.shared.u32 %r4, [%r3+276]; st.global.u32 [%d1], %r4;)");
  rig.launch.block = {128};
  EXPECT_EQ(rig.run(70), tabulate(70, [](unsigned n) { return 69 - n; }));
}

TEST(Barrier, AProducerArrivesWithoutWaiting) {
  Rig rig(R"(.shared .u32 cell; setp.lt.u32 %p0, %r0, 32; @%p0 bra CONSUME;
             st.shared.u32 [cell], 7; bar.arrive 3, 64; exit;
    CONSUME: bar.sync 3, 64; ld.shared.u32 %r2, [cell]; st.global.u32 [%d1], %r2;)");
  rig.launch.block = {64};
  EXPECT_THAT(rig.run(), Each(7));
}

TEST(Cluster, ABlockReadsItsNeighboursSharedMemory) {
  Rig rig(R"(.shared .u32 cell; mov.u32 %r2, %ctaid.x; st.shared.u32 [cell], %r2;
             barrier.cluster.arrive; barrier.cluster.wait;
             mov.u32 %r3, %cluster_ctarank; xor.b32 %r3, %r3, 1; mov.u32 %r4, cell; mapa.shared::cluster.u32 %r4, %r4, %r3;
             ld.shared::cluster.u32 %r5, [%r4]; st.global.u32 [%d1], %r5;)");
  rig.launch.grid = {4};
  rig.launch.cluster = {2};
  EXPECT_EQ(rig.run(128), tabulate(128, [](unsigned n) { return n / 32 ^ 1; }));
}

constexpr std::string_view kTriangle = R"(
  .func (.param .b32 sum) triangle(.param .b32 n) {
    .reg .b32 %n, %less, %rest; .reg .pred %done;
    ld.param.b32 %n, [n]; mov.u32 %rest, 0; setp.eq.u32 %done, %n, 0; @%done bra END;
    sub.u32 %less, %n, 1;
    { .param .b32 argument; .param .b32 result; st.param.b32 [argument], %less;
      call (result), triangle, (argument); ld.param.b32 %rest, [result]; }
  END: add.u32 %rest, %rest, %n; st.param.b32 [sum], %rest; ret; })";

std::string call_triangle(std::string_view argument) {
  return "{ .param .b32 n; .param .b32 sum; st.param.b32 [n], " + std::string(argument) +
         "; call (sum), triangle, (n); ld.param.b32 %r2, [sum]; } st.global.u32 [%d1], %r2;";
}

TEST(Calls, EachLaneRecursesToItsOwnDepth) {
  EXPECT_EQ(Rig(call_triangle("%r0"), kTriangle).run(), tabulate(32, [](unsigned n) { return n * (n + 1) / 2; }));
}

TEST(Calls, EndlessRecursionOverflowsTheStack) {
  Rig rig(call_triangle("1000000"), kTriangle);
  EXPECT_EQ(fault_of(rig).kind, FaultKind::StackOverflow);
}

TEST(Progress, LanesOfOneWarpTakeTurnsAtALock) {
  Rig rig(R"(SPIN: atom.global.cas.b32 %r2, [%d0+4], 0, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra SPIN;
             ld.volatile.global.u32 %r3, [%d0]; add.u32 %r3, %r3, 1; st.volatile.global.u32 [%d0], %r3;
             atom.global.exch.b32 %r2, [%d0+4], 0;)");
  rig.launch.grid = {3};
  rig.launch.block = {64};
  rig.options.threads = 2;
  EXPECT_EQ(rig.run(1)[0], 192);
}

constexpr std::string_view kGridBarrier = R"(red.global.add.u32 [%d0], 1; mov.u32 %r3, %nctaid.x;
    SPIN: ld.volatile.global.u32 %r2, [%d0]; setp.lt.u32 %p0, %r2, %r3; @%p0 bra SPIN;)";

TEST(Progress, BlocksWaitForOnesThatHaveNotStarted) {
  for (const unsigned threads : {1, 3}) {
    Rig rig(kGridBarrier);
    rig.launch.grid = {20};
    rig.launch.block = {1};
    rig.options.threads = threads;
    EXPECT_EQ(rig.run(1)[0], 20);
  }
}

TEST(Progress, ALongLoopIsNoDeadlock) {
  Rig rig(R"(mov.u32 %r2, 0; LOOP: ld.volatile.global.u32 %r3, [%d0+4]; add.u32 %r2, %r2, 1;
             setp.lt.u32 %p0, %r2, 100000; @%p0 bra LOOP; st.global.u32 [%d0], %r2;)");
  EXPECT_EQ(rig.run(1)[0], 100000);
}

TEST(Progress, NorIsAWaitForTheClock) {
  Rig rig(R"(mov.u64 %d2, %clock64; add.u64 %d2, %d2, 50000000;
             LOOP: mov.u64 %d3, %clock64; setp.lt.u64 %p0, %d3, %d2; @%p0 bra LOOP; st.global.u32 [%d0], 1;)");
  EXPECT_EQ(rig.run(1)[0], 1);
}

TEST(Progress, NorIsACountThatAnotherWarpWaitsFor) {
  Rig rig(R"(.shared .u32 count; st.shared.u32 [count], 0; bar.sync 0; mov.u32 %r2, 0; setp.lt.u32 %p1, %r0, 32;
             LOOP: add.u32 %r2, %r2, 1; shr.u32 %r3, %r2, 17; @%p1 st.volatile.shared.u32 [count], %r3;
             ld.volatile.shared.u32 %r4, [count]; setp.eq.u32 %p0, %r4, 0; @%p0 bra LOOP; st.global.u32 [%d0], %r4;)");
  rig.launch.block = {64};
  EXPECT_EQ(rig.run(1)[0], 1);
}

TEST(Deadlock, MoreBlocksThanAreResidentCannotAllMeet) {
  Rig rig(kGridBarrier);
  rig.launch.grid = {9};
  rig.launch.block = {1};
  rig.launch.resident_blocks = 4;
  rig.options.threads = 2;
  const Fault fault = fault_of(rig);
  EXPECT_EQ(fault.kind, FaultKind::Deadlock);
  EXPECT_THAT(fault.what(), HasSubstr("waits for a change to memory at"));
}

TEST(Deadlock, WarpsAtDifferentBarriersAreNamed) {
  Rig rig("shr.u32 %r2, %r0, 5; bar.sync %r2;");
  rig.launch.block = {64};
  const Fault fault = fault_of(rig);
  ASSERT_EQ(fault.waiters.size(), 2);
  EXPECT_EQ(fault.waiters[1].reason, Waiter::Reason::Barrier);
  EXPECT_EQ(fault.waiters[1].subject, 1);
}

TEST(Deadlock, ALoopThatChangesNothingEnds) {
  Rig rig("setp.lt.u32 %p0, %r0, 99; LOOP: @%p0 bra LOOP;");
  EXPECT_THAT(fault_of(rig).what(), HasSubstr("loops for ever"));
}

TEST(Deadlock, ASpinThatCountsAndBacksOffEnds) {
  Rig rig(R"(mov.u32 %r2, 0; LOOP: add.u32 %r4, %r2, 1; mov.u32 %r2, %r4; nanosleep.u32 %r2;
             ld.volatile.global.u32 %r3, [%d0+4]; setp.eq.u32 %p0, %r3, 0; @%p0 bra LOOP; st.global.u32 [%d0], %r2;)");
  EXPECT_THAT(fault_of(rig).what(), HasSubstr("waits for a change to memory at"));
}

TEST(Seed, GivesAnotherOrderAndTheSameOneAgain) {
  const auto tickets = [](std::optional<std::uint64_t> seed) {
    Rig rig("atom.global.add.u32 %r2, [%d0+8192], 1; st.global.u32 [%d1], %r2;");
    rig.launch.grid = {4};
    rig.launch.block = {128};
    rig.options.seed = seed;
    return rig.run(512);
  };
  EXPECT_EQ(tickets(1), tickets(1));
  EXPECT_NE(tickets(1), tickets(2));
  EXPECT_THAT(tickets(1), ::testing::UnorderedElementsAreArray(tickets(std::nullopt)));
}

struct BadAccess {
  std::string_view body;
  FaultKind kind;
  std::string_view message;
};

TEST(Accesses, EachBadOneFaultsWithItsCause) {
  constexpr std::array<BadAccess, 7> kCases{{
      {"mov.u64 %d2, 0; ld.global.u32 %r2, [%d2];", FaultKind::IllegalAddress, "null pointer"},
      {"mov.u64 %d2, -4; st.u32 [%d2], 1;", FaultKind::IllegalAddress, "not device memory"},
      {"ld.global.u32 %r2, [%d1+2];", FaultKind::MisalignedAddress, "not a multiple of 4"},
      {"ld.global.v4.u32 {%r2, %r3, %r4, %r5}, [%d1];", FaultKind::MisalignedAddress, "thread (1, 0, 0)"},
      {".shared .u32 a[4]; mov.u32 %r2, a; mad.lo.u32 %r2, %r0, 4, %r2; st.shared.u32 [%r2+4], 1;",
       FaultKind::IllegalAddress, "thread (31, 0, 0)"},
      {".local .u32 a[4]; mov.u64 %d2, a; ld.local.u32 %r2, [%d2+16];", FaultKind::IllegalAddress, "past the 16 bytes"},
      {"trap;", FaultKind::Trap, "trapped"},
  }};
  for (const BadAccess& bad : kCases) {
    Rig rig(bad.body);
    const Fault fault = fault_of(rig);
    EXPECT_EQ(fault.kind, bad.kind) << bad.body;
    EXPECT_THAT(fault.what(), HasSubstr(bad.message));
  }
}

}  // namespace
}  // namespace warpsim::exec
