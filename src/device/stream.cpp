#include "device/stream.hpp"

#include <algorithm>
#include <utility>

#include "device/context.hpp"
#include "device/event.hpp"
#include "device/handles.hpp"
#include "device/modes/mode.hpp"
#include "device/queue/scheduler.hpp"
#include "device/system.hpp"
#include "memory/range.hpp"

namespace warpsim::device {
namespace {

constexpr std::uint64_t kLegacyHandle = 1;
constexpr std::uint64_t kPerThreadHandle = 2;

/// The capture of each stream, of any context, that is being captured.
struct Captures {
  std::mutex mutex;
  std::map<const Stream*, std::shared_ptr<Capture>> of_stream;
};

Captures& captures() {
  static Captures& instance = *new Captures;
  return instance;
}

std::uint64_t next_stream_id(Stream::Kind kind) {
  static std::atomic<bool> zero_is_taken = false;
  static std::atomic<std::uint64_t> last_id = 0;
  return kind == Stream::Kind::Legacy && !zero_is_taken.exchange(true) ? 0 : ++last_id;
}

/// The capture that a wait for an event draws its stream into.
std::shared_ptr<Capture> capture_awaited_by(const Work& work) {
  const auto* wait = std::get_if<WaitEvent>(&work);
  const auto point = wait ? wait->event->capture_point() : nullptr;
  return point && !point->capture->ended() ? point->capture : nullptr;
}

/// An event that other processes see is a pair of counters, which the stream writes or waits for.
Work across_processes(Work work) {
  if (const auto* record = std::get_if<RecordEvent>(&work); record && record->event->shared_counters()) {
    const std::uint64_t count = ++record->event->shared_counters()->recorded();
    return Sequence{[event = record->event, count](Performer&) {
      auto& reached = event->shared_counters()->reached();
      reached = std::max(reached.load(), count);
    }};
  }
  if (const auto* wait = std::get_if<WaitEvent>(&work); wait && wait->event->shared_counters()) {
    const SharedCounters& counters = *wait->event->shared_counters();
    const WaitValue until{memory::address_of(&counters.reached()), counters.recorded(), 8};
    return Sequence{[event = wait->event, until](Performer& performer) { performer.perform(until); }};
  }
  return work;
}

}  // namespace

void refuse_unsafe_call_during_capture() {
  std::unique_lock lock(captures().mutex);
  const auto in_progress = captures().of_stream;
  lock.unlock();
  for (const auto& [stream, capture] : in_progress) {
    if (!capture->forbids_unsafe_calls()) continue;
    capture->invalidate();
    throw Failure(Status::StreamCaptureUnsupported);
  }
}

Stream::Stream(Context& context, Kind kind, int priority)
    : context_(context.shared_from_this()),
      kind_(kind),
      priority_(std::clamp(priority, kGreatestPriority, kLeastPriority)),
      id_(next_stream_id(kind)),
      name_(kind == Kind::Legacy ? "the default stream" : fmt::format("stream {}", id_)) {}

std::shared_ptr<Stream> Stream::create(Context& context, Kind kind, int priority) {
  auto stream = std::make_shared<Stream>(context, kind, priority);
  Handles<Stream>::add(stream);
  const std::scoped_lock lock(context.mutex_);
  std::erase_if(context.streams_, [](const auto& old) { return old->destroyed_ && (!old->last_ || old->last_->seen); });
  context.streams_.push_back(stream);
  return stream;
}

std::shared_ptr<Stream> Stream::resolve(const void* handle, Context& context, bool null_is_per_thread) {
  const std::uint64_t number = memory::address_of(handle);
  if (number > kPerThreadHandle) return Handles<Stream>::get(handle);
  return number == kLegacyHandle || (number == 0 && !null_is_per_thread) ? context.legacy_stream()
                                                                         : context.per_thread_stream();
}

void Stream::destroy(const void* handle) {
  const auto stream = Handles<Stream>::remove(handle);
  stream->set_capture(nullptr);  // what it has added to a capture stays there
  const std::scoped_lock lock(stream->context_->mutex_);
  stream->destroyed_ = true;
}

TaskPtr Stream::submit(Work work) {
  context_->throw_if_ruined();
  validate(work);
  auto capturing = capture();
  if (!capturing) {
    refuse_implied_capture();
    capturing = capture_awaited_by(work);
  }
  if (capturing) {
    capturing->add(*this, std::move(work));
    return nullptr;
  }
  const bool blocks = System::get().launches_block() && std::holds_alternative<Launch>(work);
  TaskPtr task = append(std::move(work), {});
  if (blocks) context_->await(task);
  return task;
}

TaskPtr Stream::branch(Work work, std::span<const TaskPtr> after, std::string_view where) {
  TaskPtr task = enqueue(std::move(work), {after.begin(), after.end()}, where);
  System::get().mode().queued(task);
  return task;
}

void Stream::join(std::span<const TaskPtr> branches) { append(Nothing{}, {branches.begin(), branches.end()}); }

TaskPtr Stream::append(Work work, std::vector<TaskPtr> after) {
  System::get().scheduler().wait_for_room();
  std::unique_lock lock(context_->mutex_);
  std::vector<TaskPtr> all = predecessors();
  all.insert(all.end(), std::move_iterator(after.begin()), std::move_iterator(after.end()));
  TaskPtr task = enqueue(std::move(work), std::move(all), name_);
  last_ = task;
  if (kind_ == Kind::Legacy) {
    std::erase_if(context_->streams_, [](const auto& old) { return old->destroyed_ && old->kind_ == Kind::Blocking; });
  }
  lock.unlock();
  System::get().mode().queued(task);
  return task;
}

TaskPtr Stream::enqueue(Work work, std::vector<TaskPtr> after, std::string_view where) {
  auto task = std::make_shared<Task>();
  task->context = context_.get();
  task->stream = id_;
  task->priority = priority_;
  task->is_host_function = std::holds_alternative<HostCall>(work);
  if (const auto* wait = std::get_if<WaitEvent>(&work)) after.push_back(wait->event->task());
  const auto* record = std::get_if<RecordEvent>(&work);
  const auto recorded = record ? record->event : nullptr;
  task->work = across_processes(std::move(work));

  System::get().mode().submitted(*task, after, where);
  System::get().scheduler().submit(task, after);
  if (recorded) recorded->set_task(task);
  return task;
}

std::vector<TaskPtr> Stream::predecessors() const {
  const std::scoped_lock lock(context_->mutex_);
  std::vector<TaskPtr> tasks{last_};
  if (kind_ == Kind::Blocking && context_->legacy_) tasks.push_back(context_->legacy_->last_);
  if (kind_ == Kind::Legacy) {
    for (const auto& other : context_->streams_) {
      if (other->kind_ == Kind::Blocking) tasks.push_back(other->last_);
    }
  }
  return tasks;
}

bool Stream::idle() const {
  return std::ranges::all_of(predecessors(), [](const TaskPtr& task) { return !task || task->finished; });
}

void Stream::synchronize() {
  refuse_if_captured();
  refuse_implied_capture();
  for (const TaskPtr& task : awaited_tasks()) context_->await(task);
}

bool Stream::query() {
  refuse_if_captured();
  refuse_implied_capture();
  return std::ranges::all_of(awaited_tasks(), [&](const TaskPtr& task) { return context_->poll(task); });
}

std::vector<TaskPtr> Stream::awaited_tasks() const {
  std::vector<TaskPtr> tasks = predecessors();
  if (kind_ != Kind::Legacy) tasks.resize(1);
  return tasks;
}

std::shared_ptr<Capture> Stream::capture() const {
  const std::scoped_lock lock(context_->mutex_);
  return capture_;
}

void Stream::set_capture(std::shared_ptr<Capture> capture) {
  const std::scoped_lock lock(context_->mutex_, captures().mutex);
  capture_.swap(capture);
  if (capture_) {
    captures().of_stream[this] = capture_;
  } else {
    captures().of_stream.erase(this);
  }
}

std::shared_ptr<Capture> Stream::implied_capture() const {
  if (kind_ != Kind::Legacy) return nullptr;
  const std::scoped_lock lock(context_->mutex_);
  for (const auto& other : context_->streams_) {
    if (other->kind_ == Kind::Blocking && other->capture_) return other->capture_;
  }
  return nullptr;
}

void Stream::refuse_implied_capture() const {
  if (const auto touched = implied_capture()) {
    touched->invalidate();
    throw Failure(Status::StreamCaptureImplicit);
  }
}

void Stream::refuse_if_captured() const {
  if (const auto capturing = capture()) {
    capturing->invalidate();
    throw Failure(Status::StreamCaptureUnsupported);
  }
}

Stream::Attribute Stream::attribute(int number) const {
  const std::scoped_lock lock(context_->mutex_);
  const auto found = attributes_.find(number);
  return found == attributes_.end() ? Attribute{} : found->second;
}

void Stream::set_attribute(int number, const Attribute& value) {
  const std::scoped_lock lock(context_->mutex_);
  attributes_[number] = value;
}

void Stream::copy_attributes(const Stream& source) {
  require(source.context_ == context_);
  const std::scoped_lock lock(context_->mutex_);
  attributes_ = source.attributes_;
}

}  // namespace warpsim::device
