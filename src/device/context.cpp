#include "device/context.hpp"

#include <algorithm>
#include <utility>

#include "base/rounding.hpp"
#include "device/allocations.hpp"
#include "device/grid/print_buffer.hpp"
#include "device/handles.hpp"
#include "device/modes/mode.hpp"
#include "device/pool.hpp"
#include "device/queue/scheduler.hpp"
#include "device/stream.hpp"
#include "device/system.hpp"
#include "gpu/card.hpp"

namespace warpsim::device {
namespace {

std::atomic<std::uint64_t> last_context_id = 0;

/// Never destroyed: the main thread's thread-local objects end before the static ones, whose destructors call CUDA.
/// It keeps a destroyed context alive for the threads that still name it.
std::vector<std::shared_ptr<Context>>& context_stack() {
  thread_local auto& stack = *new std::vector<std::shared_ptr<Context>>;
  return stack;
}

std::uint32_t bit_of(const Device& device) { return 1U << device.ordinal(); }

/// From compute capability 9.0 on, a kernel cannot wait for what it has launched.
void require_supported(Limit which) {
  const bool gone = which == Limit::DeviceRuntimeSyncDepth && System::get().card().capability.major >= 9;
  require(which <= Limit::PersistingL2Bytes && !gone, Status::UnsupportedLimit);
}

}  // namespace

Context::Context(Device& device, unsigned initial_flags)
    : flags(initial_flags), device_(device), print_buffer_(std::make_unique<PrintBuffer>()) {
  set_defaults();
}

Context::~Context() = default;

void Context::set_defaults() {
  constexpr std::array<std::uint64_t, 7> kDefaultLimits{1024, 8650752, 8 << 20, 2, 2048, 64, 0};
  std::ranges::copy(kDefaultLimits, limits_.begin());
  id_ = ++last_context_id;
  fault_ = sticky_error_ = Status::Success;
  peers_ = 0;
  active = false;
  heap_bytes_used = 0;
  cache_preference = 0;
}

Context* Context::current_or_null() { return context_stack().empty() ? nullptr : context_stack().back().get(); }

Context& Context::current() {
  System::get();
  Context* context = current_or_null();
  require(context != nullptr, Status::InvalidContext);
  require(!context->destroyed_, Status::ContextIsDestroyed);
  context->throw_if_ruined();
  return *context;
}

void Context::set_current(Context* context) {
  if (!context_stack().empty()) context_stack().pop_back();
  if (context) push(*context);
}

void Context::push(Context& context) { context_stack().push_back(context.shared_from_this()); }

Context& Context::pop() {
  Context* top = current_or_null();
  require(top != nullptr, Status::InvalidContext);
  context_stack().pop_back();
  return *top;
}

void Context::ruin(Status error) {
  Status healthy = Status::Success;
  fault_.compare_exchange_strong(healthy, error);
}

void Context::await(const TaskPtr& task) {
  if (task) {
    System::get().scheduler().wait(task);
    System::get().mode().host_saw_finish(*task);
    task->seen = true;
  }
  after_waiting();
}

bool Context::poll(const TaskPtr& task) {
  if (task && !System::get().mode().appears_finished(*task)) {
    System::get().scheduler().nudge();
    return false;
  }
  await(task);
  return true;
}

void Context::after_waiting() {
  print_buffer_->flush();
  Pool::trim_all();
  sticky_error_ = fault_.load();
  throw_if_ruined();
}

void Context::drain() {
  std::vector<TaskPtr> tasks;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& stream : streams_) {
      if (stream->last_ && !stream->last_->seen) tasks.push_back(stream->last_);
    }
  }
  for (const TaskPtr& task : tasks) {
    System::get().scheduler().wait(task);
    System::get().mode().host_saw_finish(*task);
    task->seen = true;
  }
}

void Context::synchronize() {
  for (const auto& stream : streams()) stream->refuse_if_captured();
  drain();
  after_waiting();
}

void Context::reset() {
  drain();
  print_buffer_->flush();

  std::unique_lock lock(mutex_);
  const auto clean_ups = std::exchange(clean_ups_, {});
  const auto streams = std::exchange(streams_, {});
  legacy_ = nullptr;
  per_thread_.clear();
  lock.unlock();

  for (const auto& stream : streams) {
    stream->set_capture(nullptr);
    if (Handles<Stream>::find(stream.get())) Handles<Stream>::remove(stream.get());
  }
  for (const auto& [key, clean_up] : clean_ups) clean_up();
  abandon_allocations(*this);
  set_defaults();
}

void Context::destroy() {
  // Events and tasks may name it for as long as the process lives, and an empty context is small.
  static auto& destroyed_contexts = *new std::vector<std::shared_ptr<Context>>;
  static std::mutex destroyed_mutex;

  require(this != &device_.primary_context(), Status::InvalidContext);
  const auto self = shared_from_this();
  reset();
  destroyed_ = true;
  if (Handles<Context>::find(this)) Handles<Context>::remove(this);
  if (current_or_null() == this) pop();
  const std::scoped_lock lock(destroyed_mutex);
  destroyed_contexts.push_back(self);
}

void Context::on_reset(const void* key, std::function<void()> clean_up) {
  const std::scoped_lock lock(mutex_);
  clean_ups_[key] = std::move(clean_up);
}

void Context::forget(const void* key) {
  const std::scoped_lock lock(mutex_);
  clean_ups_.erase(key);
}

std::shared_ptr<Stream> Context::legacy_stream() {
  const std::scoped_lock lock(mutex_);
  if (!legacy_) legacy_ = Stream::create(*this, Stream::Kind::Legacy);
  return legacy_;
}

std::shared_ptr<Stream> Context::per_thread_stream() {
  const std::scoped_lock lock(mutex_);
  auto& stream = per_thread_[std::this_thread::get_id()];
  if (!stream) stream = Stream::create(*this, Stream::Kind::Blocking);
  return stream;
}

std::vector<std::shared_ptr<Stream>> Context::streams() const {
  const std::scoped_lock lock(mutex_);
  return streams_;
}

std::uint64_t Context::limit(Limit which) const {
  require_supported(which);
  return limits_[static_cast<std::size_t>(which)];
}

void Context::set_limit(Limit which, std::uint64_t value) {
  require_supported(which);
  const gpu::Card& card = System::get().card();
  if (which == Limit::StackBytes) {
    require(value <= card.limits.local_bytes_per_thread);
    value = round_up(value, 16);
  }
  if (which == Limit::L2FetchGranularity) require(value <= 128);
  if (which == Limit::PersistingL2Bytes) value = std::min(value, card.memory.persisting_l2_bytes);
  limits_[static_cast<std::size_t>(which)] = value;
}

void Context::enable_peer_access(const Context& peer) {
  require(&peer.device_ != &device_, Status::PeerAccessUnsupported);
  require((peers_.fetch_or(bit_of(peer.device_)) & bit_of(peer.device_)) == 0, Status::PeerAccessAlreadyEnabled);
}

void Context::disable_peer_access(const Context& peer) {
  drain();
  require((peers_.fetch_and(~bit_of(peer.device_)) & bit_of(peer.device_)) != 0, Status::PeerAccessNotEnabled);
}

std::uint32_t Context::devices_out_of_reach() const {
  const std::uint32_t all = (1U << System::get().device_count()) - 1;
  return all & ~(peers_ | bit_of(device_));
}

}  // namespace warpsim::device
