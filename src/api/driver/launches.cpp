#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <span>

#include "api/driver/conversions.hpp"
#include "base/demangle.hpp"
#include "device/handles.hpp"
#include "device/module.hpp"
#include "device/stream.hpp"
#include "ir/kernel.hpp"

namespace warpsim::api::driver {

using device::require;

std::shared_ptr<device::Function> function_of(const void* handle) {
  if (auto function = device::Handles<device::Function>::find(handle)) return function;
  return device::Handles<device::Kernel>::get(handle)->function_in(context());
}

device::Launch to_launch(const void* function, Dim3 grid, Dim3 block, unsigned shared_bytes, void** parameters,
                         void** extra) {
  device::Launch launch{
      .function = function_of(function), .grid = grid, .block = block, .dynamic_shared_bytes = shared_bytes};
  const std::byte* buffer = nullptr;
  std::size_t size = 0;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else {
      require(extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE);
      size = argument(static_cast<const std::size_t*>(extra[1]));
    }
  }
  if (buffer != nullptr) {
    const std::size_t wanted = launch.function->code().parameter_bytes;
    require(parameters == nullptr && (size != 0 || wanted == 0));
    if (size > wanted) {
      throw device::Failure(device::Status::LaunchOutOfResources,
                            "cannot launch {}: it is given {} bytes of parameters, and takes {}",
                            demangle(launch.function->name()), size, wanted);
    }
  }
  launch.parameters = buffer != nullptr ? launch.function->pack({buffer, size}) : launch.function->pack(parameters);
  return launch;
}

void apply_attributes(const CUlaunchConfig& configuration, device::Launch& launch) {
  require(configuration.numAttrs == 0 || configuration.attrs != nullptr);
  for (const CUlaunchAttribute& attribute : std::span(configuration.attrs, configuration.numAttrs)) {
    const auto& [x, y, z] = attribute.value.clusterDim;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) launch.cluster = {x, y, z};
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) launch.cooperative = attribute.value.cooperative != 0;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE &&
        attribute.value.deviceUpdatableKernelNode.deviceUpdatable != 0) {
      throw device::Failure(device::Status::NotSupported, "kernel nodes that the device updates are not supported");
    }
  }
}

}  // namespace warpsim::api::driver

using namespace warpsim;
using namespace warpsim::api::driver;

namespace {

/// A launch as the calls from before CUDA 4 build it up, piece by piece.
struct PendingLaunch {
  Dim3 block;
  unsigned shared_bytes = 0;
  std::vector<std::byte> parameters;
};

CUresult with_pending_launch(CUfunction function, const std::function<void(PendingLaunch&)>& change) {
  static std::mutex mutex;
  static auto& launches = *new std::map<CUfunction, PendingLaunch>;
  return call([&] {
    function_of(function);
    const std::scoped_lock lock(mutex);
    change(launches[function]);
  });
}

/// The event may be recorded as late as the kernel's end.
void record_events(const CUlaunchConfig& configuration) {
  for (const CUlaunchAttribute& attribute : std::span(configuration.attrs, configuration.numAttrs)) {
    if (attribute.id != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT &&
        attribute.id != CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT) {
      continue;
    }
    const auto event = device::Handles<device::Event>::get(attribute.value.programmaticEvent.event);
    stream_of(configuration.hStream)->submit(device::RecordEvent{event});
  }
}

}  // namespace

WARPSIM_API CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                    unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                    CUstream stream, void** parameters, void** extra) {
  return call([&] {
    stream_of(stream)->submit(
        to_launch(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, parameters, extra));
  });
}

WARPSIM_API CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                               unsigned block_x, unsigned block_y, unsigned block_z,
                                               unsigned shared_bytes, CUstream stream, void** parameters) {
  return call([&] {
    device::Launch launch =
        to_launch(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, parameters, nullptr);
    launch.cooperative = true;
    stream_of(stream)->submit(std::move(launch));
  });
}

WARPSIM_API CUresult cuLaunchKernelEx(const CUlaunchConfig* configuration, CUfunction function, void** parameters,
                                      void** extra) {
  return call([&] {
    const CUlaunchConfig& given = argument(configuration);
    device::Launch launch =
        to_launch(function, {given.gridDimX, given.gridDimY, given.gridDimZ},
                  {given.blockDimX, given.blockDimY, given.blockDimZ}, given.sharedMemBytes, parameters, extra);
    apply_attributes(given, launch);
    stream_of(given.hStream)->submit(std::move(launch));
    record_events(given);
  });
}

WARPSIM_API CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return call([&] {
    require(function != nullptr);
    stream_of(stream)->submit(device::HostCall{device::HostFunction{function, data}});
  });
}

WARPSIM_API CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return with_pending_launch(function, [&](PendingLaunch& launch) {
    require(x > 0 && y > 0 && z > 0);
    launch.block = {static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
  });
}

WARPSIM_API CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return with_pending_launch(function, [&](PendingLaunch& launch) { launch.shared_bytes = bytes; });
}

WARPSIM_API CUresult cuParamSetv(CUfunction function, int offset, void* value, unsigned bytes) {
  return with_pending_launch(function, [&](PendingLaunch& launch) {
    launch.parameters = function_of(function)->pack(launch.parameters);
    require(value != nullptr && memory::Range{0, launch.parameters.size()}.contains(offset, bytes));
    std::memcpy(launch.parameters.data() + offset, value, bytes);
  });
}

WARPSIM_API CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

WARPSIM_API CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

/// The kernel knows the size of its parameters.
WARPSIM_API CUresult cuParamSetSize(CUfunction function, unsigned /*bytes*/) {
  return call([&] { function_of(function); });
}

WARPSIM_API CUresult cuLaunchGridAsync(CUfunction handle, int width, int height, CUstream stream) {
  return with_pending_launch(handle, [&](const PendingLaunch& launch) {
    const auto function = function_of(handle);
    stream_of(stream)->submit(device::Launch{.function = function,
                                             .grid = {static_cast<unsigned>(width), static_cast<unsigned>(height)},
                                             .block = launch.block,
                                             .dynamic_shared_bytes = launch.shared_bytes,
                                             .parameters = function->pack(launch.parameters)});
  });
}

WARPSIM_API CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, nullptr);
}

WARPSIM_API CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }
