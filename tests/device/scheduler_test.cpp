#include "device/queue/scheduler.hpp"

#include <gmock/gmock.h>

#include <future>
#include <initializer_list>
#include <thread>
#include <vector>

namespace warpsim::device {
namespace {

using testing::ElementsAre;

class SchedulerTest : public testing::Test {
 protected:
  TaskPtr submit(std::uint64_t stream, std::function<void()> body, std::initializer_list<TaskPtr> after = {}) {
    auto task = std::make_shared<Task>();
    task->stream = stream;
    task->work = HostCall{[body = std::move(body)](Status) { body(); }};
    scheduler.submit(task, after);
    return task;
  }

  // Its workers outlive any test.
  static inline Scheduler& scheduler =
      *new Scheduler([](Task& task) { std::get<HostCall>(task.work).function(Status::Success); });
};

TEST_F(SchedulerTest, RunsATaskAfterAllThatItFollows) {
  std::vector<int> order;
  TaskPtr last;
  for (int step = 0; step < 4; ++step) last = submit(step % 2, [&order, step] { order.push_back(step); }, {last});
  scheduler.wait(last);
  EXPECT_THAT(order, ElementsAre(0, 1, 2, 3));
}

TEST_F(SchedulerTest, StartsWorkThatNobodyWaitsFor) {
  std::promise<std::thread::id> runner;
  const TaskPtr task = submit(0, [&] { runner.set_value(std::this_thread::get_id()); });
  EXPECT_NE(runner.get_future().get(), std::this_thread::get_id());
  scheduler.wait(task);
}

TEST_F(SchedulerTest, TasksThatWaitForLaterOnesAllFinish) {
  constexpr int kTasks = 6;
  std::atomic<int> turn = kTasks - 1;
  std::vector<TaskPtr> tasks;
  tasks.reserve(kTasks);
  for (int index = 0; index < kTasks; ++index) {
    tasks.push_back(submit(index, [&turn, index] {
      while (turn != index) std::this_thread::sleep_for(std::chrono::microseconds(100));
      --turn;
    }));
  }
  for (const TaskPtr& task : tasks) scheduler.wait(task);
  EXPECT_EQ(turn, -1);
}

TEST_F(SchedulerTest, AWaitingThreadLeavesOtherStreamsAlone) {
  std::promise<void> after_the_wait;
  const TaskPtr blocked = submit(1, [&] { after_the_wait.get_future().wait(); });
  scheduler.wait(submit(2, [] {}));
  EXPECT_FALSE(blocked->finished);
  after_the_wait.set_value();
  scheduler.wait(blocked);
}

TEST_F(SchedulerTest, CarriesTimeAlongDependencies) {
  std::promise<void> go;
  const TaskPtr first = submit(1, [&] { go.get_future().wait(); });
  const TaskPtr second = submit(2, [] {}, {first});
  first->seconds = 3;
  go.set_value();
  scheduler.wait(second);
  EXPECT_EQ(second->seconds, 3);
}

}  // namespace
}  // namespace warpsim::device
