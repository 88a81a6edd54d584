#include "device/grid/device_runtime.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "device/allocations.hpp"
#include "device/context.hpp"
#include "device/grid/arguments.hpp"
#include "device/grid/grid.hpp"
#include "device/module.hpp"
#include "device/system.hpp"
#include "ir/module.hpp"

namespace warpsim::device {
namespace {

constexpr std::uint64_t kTailLaunchStream = 3;
constexpr std::size_t kMostChildren = 1 << 20;
constexpr std::uint64_t kHeapAlignment = 256;

/// "LaunchDeviceV2" for __cudaCDP2LaunchDeviceV2_ptsz, or for cudaLaunchDeviceV2. Empty for any other function.
std::string_view plain_name(std::string_view name) {
  if (name.ends_with("_ptsz")) name.remove_suffix(std::strlen("_ptsz"));
  for (const std::string_view prefix : {"__cudaCDP2", "cuda"}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return {};
}

}  // namespace

DeviceRuntime::~DeviceRuntime() {
  for (const auto& [buffer, launch] : buffers_) release(buffer);
}

bool DeviceRuntime::call(const Arguments& arguments) {
  const std::string_view name = plain_name(arguments.call().name);
  if (name.empty()) return false;
  const std::scoped_lock lock(mutex_);
  arguments.give(std::uint64_t{0});
  try {
    return perform(name, arguments) || answer(name, arguments);
  } catch (const Failure&) {
    const Status status = status_of_exception();
    last_errors_[thread_of(arguments)] = status;
    if (!name.starts_with("GetParameterBuffer")) arguments.give(status);
    return true;
  }
}

bool DeviceRuntime::perform(std::string_view name, const Arguments& arguments) {
  if (name == "GetParameterBufferV2") {
    const Launch launch = launch_of(arguments, 1);
    arguments.give(parameter_buffer(launch.function->code().parameter_bytes, launch));
  } else if (name == "LaunchDeviceV2") {
    add(arguments, 1, take_parameter_buffer(arguments.get(0), std::nullopt));
  } else if (name == "GetParameterBuffer") {
    arguments.give(parameter_buffer(arguments.get(1), {}));
  } else if (name == "LaunchDevice") {
    add(arguments, 5, take_parameter_buffer(arguments.get(1), launch_of(arguments, 2)));
  } else if (name == "MemcpyAsync") {
    add(arguments, 4, Copy::linear(arguments.get(0), arguments.get(1), arguments.get(2)));
  } else if (name == "Memcpy2DAsync") {
    add(arguments, 7,
        Copy{{arguments.get(0), arguments.get(1)},
             {arguments.get(2), arguments.get(3)},
             {arguments.get(4), arguments.get(5)}});
  } else if (name == "MemsetAsync") {
    add(arguments, 3, Fill{{arguments.get(0)}, {arguments.get(2)}, arguments.get<std::uint8_t>(1)});
  } else if (name == "Memset2DAsync") {
    add(arguments, 5,
        Fill{{arguments.get(0), arguments.get(1)},
             {arguments.get(3), arguments.get(4)},
             arguments.get<std::uint8_t>(2)});
  } else if (name == "Malloc") {
    const std::uint64_t address = grid_.allocate_on_heap(arguments.get(1), kHeapAlignment);
    arguments.store(0, address);
    require(address != 0, Status::OutOfMemory);
  } else if (name == "Free") {
    grid_.free_on_heap(arguments.get(0));
  } else if (name == "StreamCreateWithFlags" || name == "EventCreateWithFlags") {
    arguments.store(0, ++last_handle_);
  } else if (name == "GetLastError" || name == "PeekAtLastError") {
    const auto error = last_errors_.find(thread_of(arguments));
    if (error == last_errors_.end()) return true;
    arguments.give(error->second);
    if (name == "GetLastError") last_errors_.erase(error);
  } else {
    return name == "StreamDestroy" || name == "StreamWaitEvent" || name == "EventRecord" ||
           name == "EventRecordWithFlags" || name == "EventDestroy";
  }
  return true;
}

bool DeviceRuntime::answer(std::string_view name, const Arguments& arguments) const {
  const Context& context = *grid_.task().context;
  if (name == "GetDevice") {
    arguments.store(0, context.device().ordinal());
  } else if (name == "GetDeviceCount") {
    arguments.store(0, System::get().device_count());
  } else if (name == "RuntimeGetVersion") {
    arguments.store(0, kDriverVersion);
  } else if (name == "DeviceGetAttribute") {
    const auto value = System::get().device(arguments.get<int>(2)).attribute(arguments.get<int>(1));
    require(value.has_value());
    arguments.store(0, *value);
  } else if (name == "DeviceGetLimit") {
    arguments.store(0, context.limit(static_cast<Limit>(arguments.get<int>(1))));
  } else if (name == "DeviceGetCacheConfig") {
    arguments.store(0, context.cache_preference.load());
  } else if (name.starts_with("OccupancyMaxActiveBlocksPerMultiprocessor")) {
    arguments.store(0, kernel_at(arguments.get(1))->blocks_per_sm(arguments.get<int>(2), arguments.get(3)));
  } else if (name == "FuncGetAttributes") {
    using enum Function::Attribute;
    const auto kernel = kernel_at(arguments.get(1));
    const auto bytes = [&](Function::Attribute which) { return static_cast<std::size_t>(kernel->attribute(which)); };
    struct {  // how cudaFuncAttributes begins
      std::array<std::size_t, 3> sizes;
      std::array<int, 4> numbers;
    } const attributes{{bytes(SharedBytes), bytes(ConstantBytes), bytes(LocalBytes)},
                       {kernel->attribute(MaxThreadsPerBlock), kernel->attribute(Registers),
                        kernel->attribute(PtxVersion), kernel->attribute(BinaryVersion)}};
    arguments.store(0, attributes);
  } else if (name == "GetErrorName" || name == "GetErrorString") {
    const auto status = static_cast<Status>(arguments.get<int>(0));
    arguments.give(text_on_device(name == "GetErrorName" ? runtime_error_name(status) : runtime_error_text(status)));
  } else {
    return false;
  }
  return true;
}

std::uint64_t DeviceRuntime::text_on_device(std::string_view text) const {
  const std::uint64_t address = allocate(*grid_.task().context, memory::Kind::Workspace, text.size() + 1);
  *std::ranges::copy(text, memory::host_pointer<char>(address)).out = '\0';
  return address;
}

std::shared_ptr<Function> DeviceRuntime::kernel_at(std::uint64_t address) const {
  Module& module = grid_.work().function->module();
  const auto index = module.code().find_kernel_at(address);
  require(index.has_value(), Status::InvalidDeviceFunction);
  return module.function(module.code().kernel_names()[*index]);
}

Launch DeviceRuntime::launch_of(const Arguments& arguments, std::size_t grid_index) const {
  return {.function = kernel_at(arguments.get(0)),
          .grid = arguments.get<Dim3>(grid_index),
          .block = arguments.get<Dim3>(grid_index + 1),
          .dynamic_shared_bytes = arguments.get<unsigned>(grid_index + 2)};
}

std::uint64_t DeviceRuntime::parameter_buffer(std::uint64_t bytes, Launch launch) {
  const std::uint64_t buffer =
      allocate(*grid_.task().context, memory::Kind::Workspace, std::max<std::uint64_t>(bytes, 1));
  launch.parameters.resize(bytes);
  buffers_[buffer] = std::move(launch);
  return buffer;
}

Launch DeviceRuntime::take_parameter_buffer(std::uint64_t buffer, std::optional<Launch> launch) {
  auto entry = buffers_.extract(buffer);
  require(!entry.empty() || (buffer == 0 && launch));
  const std::size_t bytes = entry ? entry.mapped().parameters.size() : 0;
  if (!launch) launch = std::move(entry.mapped());
  require(launch->function != nullptr);
  launch->parameters = launch->function->pack({memory::host_pointer(buffer), bytes});
  release(buffer);
  return std::move(*launch);
}

void DeviceRuntime::add(const Arguments& arguments, std::size_t stream_index, Work work) {
  if (const auto* copy = std::get_if<Copy>(&work)) check_direction(*copy, Direction::DeviceToDevice);
  try {
    validate(work);
  } catch (const ShapeFailure& failure) {
    throw Failure(Status::InvalidConfiguration, "{}", failure.what());
  }
  if (muted_) return;
  if (children_.size() == kMostChildren) {
    throw Failure(Status::LaunchPendingCountExceeded, "a grid may launch at most {} others from the device",
                  kMostChildren);
  }
  children_.push_back({arguments.get(stream_index) == kTailLaunchStream,
                       grid_.work().grid.index_of(arguments.call().block), std::move(work)});
}

std::uint64_t DeviceRuntime::thread_of(const Arguments& arguments) const {
  const Launch& launch = grid_.work();
  return launch.grid.index_of(arguments.call().block) * launch.block.count() +
         launch.block.index_of(arguments.call().thread);
}

std::vector<Work> DeviceRuntime::take_children() {
  std::ranges::stable_sort(children_, {}, [](const Child& child) { return std::pair(child.tail, child.block); });
  std::vector<Work> work;
  for (Child& child : std::exchange(children_, {})) work.push_back(std::move(child.work));
  return work;
}

}  // namespace warpsim::device
