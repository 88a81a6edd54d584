#include "device/grid/grid.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include "base/demangle.hpp"
#include "base/rounding.hpp"
#include "device/allocations.hpp"
#include "device/array.hpp"
#include "device/context.hpp"
#include "device/graph/condition.hpp"
#include "device/grid/arguments.hpp"
#include "device/ipc.hpp"
#include "device/modes/mode.hpp"
#include "device/module.hpp"
#include "device/queue/scheduler.hpp"
#include "device/system.hpp"
#include "gpu/card.hpp"

namespace warpsim::device {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kGridWorkspaceBytes = 256;
constexpr std::uint64_t kHeapUnit = 16;

// A launch is called stuck only after it has looked again, some times over, with nothing outside it stirring.
constexpr unsigned kRoundsOfLull = 3;
constexpr auto kShortLull = 100ms;
constexpr auto kLongLull = 20s;

std::atomic<std::uint64_t> last_grid_id = 0;

std::size_t count_program_threads() {
  std::size_t count = 0;
  std::error_code error;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", error)) {
    std::string name;
    std::ifstream(thread.path() / "comm") >> name;
    if (!name.starts_with("warpsim")) ++count;
  }
  return error ? SIZE_MAX : count;
}

bool other_processes_may_write(memory::Kind kind) {
  return kind == memory::Kind::Registered || kind == memory::Kind::Imported || kind == memory::Kind::Virtual ||
         has_exported_memory();
}

}  // namespace

Grid::Grid(Task& task, const Launch& work)
    : task_(task),
      work_(work),
      memory_(System::get().memory().without(task.context->devices_out_of_reach())),
      device_runtime_(*this) {
  const System& system = System::get();
  const Function& function = *work.function;
  launch_ = {.program = &function.program(),
             .grid = work.grid,
             .block = work.block,
             .cluster = function.cluster_of(work),
             .dynamic_shared_bytes = static_cast<std::uint32_t>(work.dynamic_shared_bytes),
             .parameters = work.parameters,
             .memory = &memory_,
             .services = this,
             .id = ++last_grid_id,
             .stack_bytes = static_cast<std::uint32_t>(task.context->limit(Limit::StackBytes)),
             .sm_count = system.card().sms(),
             .shader_mhz = static_cast<std::uint32_t>(system.card().clock.shader_mhz),
             .resident_blocks = function.resident_blocks(work),
             .cancelled = &system.scheduler().cancelled()};
  if (work.cooperative) {
    launch_.grid_workspace = allocate(*task.context, memory::Kind::Workspace, kGridWorkspaceBytes);
    std::memset(memory::host_pointer(launch_.grid_workspace), 0, kGridWorkspaceBytes);
  }
}

Grid::~Grid() {
  if (!printed_.empty()) task_.context->print_buffer().append(printed_);
  if (launch_.grid_workspace != 0) release(launch_.grid_workspace);
  release_replay_memory();
}

void Grid::prepare_replay() {
  replaying_ = true;
  device_runtime_.mute();
  release_replay_memory();
}

void Grid::release_replay_memory() {
  for (const std::uint64_t address : std::exchange(replay_allocations_, {})) release(address);
}

bool Grid::call(const exec::ExternalCall& call) {
  const Arguments arguments(call);
  if (call.name == "vprintf") {
    print(arguments);
  } else if (call.name == "malloc") {
    arguments.give(allocate_on_heap(arguments.get(0), kHeapUnit));
  } else if (call.name == "__nv_aligned_device_malloc" || call.name == "__cuda_syscall_aligned_malloc") {
    arguments.give(allocate_on_heap(arguments.get(0), arguments.get(1)));
  } else if (call.name == "free") {
    free_on_heap(arguments.get(0));
  } else if (call.name == "__assertfail") {
    report_assertion(arguments);
    return false;
  } else if (call.name == "cudaGraphSetConditional") {
    if (!replaying_) set_graph_condition(arguments.get(0), arguments.get<unsigned>(1));
  } else if (!device_runtime_.call(arguments)) {
    throw Failure(Status::NotSupported, "{} calls {}, which is not defined, or not supported in a kernel",
                  demangle(work_.function->name()), demangle(std::string(call.name)));
  }
  return true;
}

void Grid::print(const Arguments& arguments) {
  const Printed printed = format_printf(arguments.call(), arguments.get(0), arguments.get(1));
  arguments.give(printed.arguments);
  Context& context = *task_.context;
  if (replaying_ || !context.print_buffer().admit(printed.text.size(), context.limit(Limit::PrintBufferBytes))) return;
  const std::scoped_lock lock(mutex_);
  printed_[work_.grid.index_of(arguments.call().block)] += printed.text;
}

void Grid::report_assertion(const Arguments& arguments) const {
  if (replaying_) return;
  const exec::ExternalCall& call = arguments.call();
  const auto text = [&](std::size_t index) {
    return arguments.get(index) == 0 ? "" : read_string(call, arguments.get(index));
  };
  const std::string line = fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                                       text(1), arguments.get<unsigned>(2), text(3), call.block.x, call.block.y,
                                       call.block.z, call.thread.x, call.thread.y, call.thread.z, text(0));
  std::fputs(line.c_str(), stderr);
}

std::uint64_t Grid::allocate_on_heap(std::uint64_t bytes, std::uint64_t alignment) {
  Context& context = *task_.context;
  const std::uint64_t limit = context.limit(Limit::HeapBytes);
  if (bytes == 0 || bytes > limit || !std::has_single_bit(alignment) || alignment > limit) return 0;
  const std::uint64_t cost = round_up(bytes, kHeapUnit);
  if (!replaying_ && context.heap_bytes_used.fetch_add(cost) + cost > limit) {
    context.heap_bytes_used -= cost;
    return 0;
  }
  const std::uint64_t address = device::allocate_on_heap(context, bytes, std::max(alignment, kHeapUnit));
  if (replaying_) {
    const std::scoped_lock lock(mutex_);
    replay_allocations_.insert(address);
  }
  return address;
}

void Grid::free_on_heap(std::uint64_t address) {
  if (address == 0 || replaying_) return;
  const auto allocation = System::get().memory().allocation_at(address);
  if (!allocation || allocation->kind != memory::Kind::Heap || allocation->range.begin != address) {
    if (System::get().mode().free_refused(address)) return;
    throw Failure(Status::LaunchFailed, "{} frees {:#x}, which is no live allocation from a kernel's malloc",
                  demangle(work_.function->name()), address);
  }
  task_.context->heap_bytes_used -= round_up(allocation->range.size, kHeapUnit);
  release(address);
}

const exec::Texture* Grid::texture(std::uint64_t handle) const {
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = textures_.find(handle); found != textures_.end()) return &found->second->texture;
  }
  const auto object = find_texture(handle);
  if (!object) return nullptr;
  const std::scoped_lock lock(mutex_);
  return &textures_.emplace(handle, object).first->second->texture;
}

bool Grid::others_may_write(std::uint64_t address) const {
  const System& system = System::get();
  const Scheduler::Outlook outlook = system.scheduler().outlook();
  const auto now = std::chrono::steady_clock::now();

  const std::scoped_lock lock(mutex_);
  if (outlook.changes != lull_.changes || outlook.other_work) lull_ = {outlook.changes, now};
  if (lull_.rounds < kRoundsOfLull || now - lull_.since < kShortLull) return true;
  if (system.scheduler().draining()) return false;

  const auto allocation = system.memory().allocation_at(address);
  if (outlook.waiting_threads == 0 || (allocation && other_processes_may_write(allocation->kind))) return true;
  if (count_program_threads() <= outlook.waiting_threads) return false;

  // The program's other threads may be a library's idle ones. They could reach device memory only by a CUDA call.
  return (allocation && allocation->host_accessible()) || now - lull_.since < kLongLull;
}

void Grid::while_spinning() {
  System::get().scheduler().note_spinning(task_);
  {
    const std::scoped_lock lock(mutex_);
    ++lull_.rounds;
  }
  if (yield) yield();
  std::this_thread::yield();
}

bool Grid::has_waited_for_others() const {
  const std::shared_lock lock(mutex_);
  return lull_.changes != 0;
}

}  // namespace warpsim::device
