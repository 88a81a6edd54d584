#include "device/event.hpp"

#include <thread>
#include <utility>

#include "device/context.hpp"
#include "device/queue/task.hpp"

namespace warpsim::device {

Event::Event(unsigned flags) : flags_(flags) {
  require((flags & ~(kBlockingSync | kDisableTiming | kInterprocess)) == 0);
  if ((flags & kInterprocess) == 0) return;
  require((flags & kDisableTiming) != 0);
  shared_ = std::make_unique<SharedCounters>();
}

Event::Event(const IpcHandle& exported)
    : flags_(kDisableTiming | kInterprocess), shared_(std::make_unique<SharedCounters>(exported)) {}

Event::~Event() = default;

IpcHandle Event::export_handle() const {
  require(shared_ != nullptr, Status::InvalidHandle);
  return shared_->export_handle();
}

void Event::synchronize() const {
  const std::uint64_t records = shared_ ? shared_->recorded().load() : 0;
  if (const TaskPtr recorded = task_outside_capture()) recorded->context->await(recorded);
  while (shared_ && shared_->reached() < records) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

bool Event::query() const {
  const TaskPtr recorded = task_outside_capture();
  if (recorded && !recorded->context->poll(recorded)) return false;
  return !shared_ || shared_->reached() >= shared_->recorded();
}

float Event::milliseconds_between(const Event& start, const Event& end) {
  const TaskPtr first = start.task_outside_capture();
  const TaskPtr last = end.task_outside_capture();
  require(first && last && ((start.flags_ | end.flags_) & kDisableTiming) == 0, Status::InvalidHandle);
  require(&first->context->device() == &last->context->device(), Status::InvalidHandle);
  require(first->finished && last->finished, Status::NotReady);
  return static_cast<float>((last->seconds - first->seconds) * 1e3);
}

std::shared_ptr<const CapturePoint> Event::capture_point() const {
  const std::scoped_lock lock(mutex_);
  return capture_point_;
}

void Event::set_capture_point(CapturePoint point) {
  const std::scoped_lock lock(mutex_);
  capture_point_ = std::make_shared<CapturePoint>(std::move(point));
  task_ = nullptr;
}

TaskPtr Event::task() const {
  const std::scoped_lock lock(mutex_);
  return task_;
}

void Event::set_task(TaskPtr task) {
  const std::scoped_lock lock(mutex_);
  task_ = std::move(task);
  capture_point_ = nullptr;
}

TaskPtr Event::task_outside_capture() const {
  if (const auto point = capture_point()) {
    require(!point->capture->ended());
    point->capture->invalidate();
    throw Failure(Status::CapturedEvent);
  }
  return task();
}

}  // namespace warpsim::device
