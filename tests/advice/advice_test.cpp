#include "advice/advice.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gpu/load.hpp"
#include "support/profiles.hpp"

namespace warpsim::advice {
namespace {

using results::Cause;
using results::Role;
using results::Stall;
using results::Unit;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

auto is(Cause cause) { return Field(&Advice::cause, cause); }
auto at_line(std::uint32_t line) { return Field(&Location::line, line); }

class AdviceTest : public testing::Test, public MadeUpLaunch {
 protected:
  std::vector<Advice> advice() const { return advise(card, launch); }

  gpu::Card card = gpu::load_card("g80");
};

TEST_F(AdviceTest, NamesTheWorstLinesFirstAndLeavesOutTrifles) {
  access(10, Role::Shared, Stall::SharedBusy, 0.29, 16);
  access(11, Role::Shared, Stall::SharedBusy, 0.7, 32);
  access(12, Role::Shared, Stall::SharedBusy, 0.01, 4);
  ASSERT_THAT(advice(), ElementsAre(is(Cause::BankConflicts)));
  EXPECT_THAT(advice()[0].locations, ElementsAre(at_line(11), at_line(10)));
}

TEST_F(AdviceTest, AReplayOutranksTheGuess) {
  access(10, Role::Shared, Stall::SharedBusy, 0.7, 32);
  access(11, Role::GlobalLoad, Stall::MemoryResult, 0.3, 32);
  EXPECT_THAT(advice(), ElementsAre(is(Cause::BankConflicts), is(Cause::Uncoalesced)));
  launch.replays = {{Cause::BankConflicts, 8000}, {Cause::Uncoalesced, 5000}};
  ASSERT_THAT(advice(), ElementsAre(is(Cause::Uncoalesced), is(Cause::BankConflicts)));
  EXPECT_EQ(advice()[0].speedup, 2.0);
}

TEST_F(AdviceTest, DropsACauseWhoseReplayGainsNothing) {
  access(10, Role::Shared, Stall::SharedBusy, 1, 32);
  EXPECT_THAT(causes_to_replay(card, launch), ElementsAre(Cause::BankConflicts));
  launch.replays = {{Cause::BankConflicts, kCycles - 10}};
  EXPECT_THAT(advice(), IsEmpty());
}

TEST_F(AdviceTest, ConflictsBehindABusyMemoryAreNotWorthMending) {
  access(10, Role::Shared, Stall::SharedBusy, 1, 32);
  keep_memory_busy(0.98);
  EXPECT_THAT(advice(), IsEmpty());
  EXPECT_EQ(limit_of(measure(card, launch)).name, "memory");
}

TEST_F(AdviceTest, BlamesIdleLanesOnTheBranchThatSplit) {
  operation(5, Role::Branch, Stall::Issued, 0.1).splits = 1000;
  operation(6, Role::Other, Stall::SpBusy, 0.9).lanes = 16'000;
  ASSERT_THAT(advice(), ElementsAre(is(Cause::Divergence)));
  EXPECT_THAT(advice()[0].locations, ElementsAre(at_line(5)));
}

TEST_F(AdviceTest, BlamesUnevenLoopsOnTheBranchThatClosesThem) {
  operation(4, Role::Other, Stall::Issued, 0.1);
  operation(6, Role::Other, Stall::SpBusy, 0.8).lanes = 8000;
  results::OperationCounts& latch = operation(5, Role::Branch, Stall::Issued, 0.1);
  latch.lanes = 8000;
  latch.splits = 300;
  ASSERT_THAT(advice(), ElementsAre(is(Cause::Divergence)));
  EXPECT_THAT(advice()[0].locations, ElementsAre(at_line(5)));
}

TEST_F(AdviceTest, PredicatedOperationsAreNoDivergenceToMend) {
  operation(4, Role::Branch, Stall::Issued, 0.05).splits = 1;
  operation(5, Role::Other, Stall::Issued, 0.05);
  operation(6, Role::Other, Stall::SpBusy, 0.9).lanes = 4000;
  EXPECT_THAT(advice(), IsEmpty());
}

TEST_F(AdviceTest, ABlockOfHalfAWarpDoesNotDiverge) {
  launch.block = {16};
  keep_busy(Unit::Sp, 1);
  results::OperationCounts& branch = operation(5, Role::Branch, Stall::Issued, 0);
  branch.lanes = 16'000;
  branch.splits = 1;
  operation(6, Role::Other, Stall::SpBusy, 1).lanes = 16'000;
  EXPECT_THAT(advice(), IsEmpty());
}

TEST_F(AdviceTest, SaysHowFewRegistersWouldRaiseOccupancy) {
  launch.registers_per_thread = 20;
  operation(6, Role::Other, Stall::ArithmeticResult, 1);
  ASSERT_THAT(advice(), ElementsAre(is(Cause::Occupancy)));
  EXPECT_THAT(advice()[0].evidence, HasSubstr("8 of its 24 warps, bound by registers"));
  EXPECT_THAT(advice()[0].remedy, HasSubstr("at 16 one more block"));
}

TEST_F(AdviceTest, AdvisesWithoutLinesWhereThereAreNone) {
  access(0, Role::Shared, Stall::SharedBusy, 1, 32);
  ASSERT_THAT(advice(), ElementsAre(is(Cause::BankConflicts)));
  EXPECT_THAT(advice()[0].locations, IsEmpty());
}

TEST_F(AdviceTest, ALaunchOfNoCyclesHasZeroesForShares) {
  launch.cycles = 0;
  const Metrics metrics = measure(card, launch);
  EXPECT_EQ(metrics.front_end_use, 0);
  EXPECT_EQ(metrics.memory_use, 0);
  EXPECT_THAT(advice(), IsEmpty());
}

}  // namespace
}  // namespace warpsim::advice
