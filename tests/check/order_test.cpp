#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "check/order/clock.hpp"
#include "check/order/work_order.hpp"

namespace warpsim::check {
namespace {

TEST(Clock, AgreesWithAPlainMap) {
  std::mt19937_64 random(1);
  std::vector<Clock::Actor> actors = {0, 1, ~Clock::Actor{0}};
  while (actors.size() < 60) actors.push_back(random() >> random() % 64);

  using Map = std::map<Clock::Actor, Time>;
  const auto join = [](Map& to, const Map& from) {
    for (const auto& [actor, time] : from) to[actor] = std::max(to[actor], time);
  };
  std::vector<std::pair<Clock, Map>> clocks(6);
  std::vector<std::pair<Tally, Map>> tallies(2);
  for (Time step = 1; step < 3000; ++step) {
    auto& [clock, map] = clocks[random() % clocks.size()];
    const auto& [other, other_map] = clocks[random() % clocks.size()];
    auto& [tally, tally_map] = tallies[random() % tallies.size()];
    const Clock::Actor raised = actors[random() % actors.size()];
    const unsigned choice = random() % 6;
    if (choice == 0) {
      clock.join(other);
      join(map, other_map);
    } else if (choice == 1) {
      clock.join(tally.clock());
      join(map, tally_map);
    } else if (choice == 2) {
      tally.add(clock);
      join(tally_map, map);
    } else {
      clock.raise(raised, step);
      map[raised] = step;
    }
    for (const Clock::Actor actor : actors) ASSERT_EQ(clock.at(actor), map[actor]) << "step " << step;
  }
}

TEST(Clock, BecomesACopyOfOneThatKnowsMore) {
  Clock less;
  Clock more;
  for (Clock::Actor actor = 0; actor < 100; ++actor) {
    if (actor % 3 == 0) less.raise(actor, 1);
    more.raise(actor, 1);
  }
  less.join(more);
  EXPECT_TRUE(less.is_copy_of(more));
}

TEST(WorkOrder, AgreesWithThePathsOfARandomGraph) {
  constexpr std::size_t kWorks = 200;
  std::mt19937 random(2);
  WorkOrder order;
  std::vector<events::Mark> works;
  std::vector<std::vector<bool>> follows(kWorks, std::vector<bool>(kWorks));
  for (std::size_t work = 0; work < kWorks; ++work) {
    std::vector<events::Mark> after;
    for (unsigned edges = work == 0 ? 0 : random() % 3; edges != 0; --edges) {
      const std::size_t parent = random() % work;
      after.push_back(works[parent]);
      for (std::size_t other = 0; other < work; ++other) {
        if (other == parent || follows[parent][other]) follows[work][other] = true;
      }
    }
    works.push_back(order.submit({}, after));
    for (std::size_t other = 0; other < work; ++other) {
      ASSERT_EQ(works[other]->is_known_to(works[work]->before), follows[work][other]) << other << " to " << work;
    }
  }
}

TEST(WorkOrder, ForksAndJoinsUseTheirChainsAgain) {
  WorkOrder order;
  std::vector<events::Mark> branches;
  for (int round = 0; round < 100; ++round) {
    const events::Mark join = order.submit({}, branches);
    branches = {order.submit({}, {&join, 1}), order.submit({}, {&join, 1}), order.submit({}, {&join, 1})};
  }
  for (const events::Mark& branch : branches) EXPECT_LT(branch->chain, 3U);
}

TEST(WorkOrder, ForgetsOnlyWhenTheHostHasSeenAllWorkEnd) {
  WorkOrder order;
  const events::Mark first = order.submit({}, {});
  const events::Mark second = order.submit({}, {});
  order.start(first, {10});
  order.host_saw_finish(*first);
  EXPECT_EQ(order.horizon(), 0U);

  EXPECT_FALSE(order.start(second, {5})->follows(*order.run_of(9)));
  order.host_saw_finish(*second);
  EXPECT_EQ(order.horizon(), 15U);
}

}  // namespace
}  // namespace warpsim::check
