// What a program can ask and set about a kernel.
#include <algorithm>

#include "api/driver/conversions.hpp"
#include "device/context.hpp"
#include "device/handles.hpp"
#include "device/module.hpp"
#include "device/system.hpp"
#include "gpu/card.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;
using device::Function;
using device::Handles;
using device::Kernel;
using device::require;

namespace {

Function::Attribute attribute_of(CUfunction_attribute attribute) {
  require(attribute < CU_FUNC_ATTRIBUTE_MAX);
  return static_cast<Function::Attribute>(attribute);
}

/// In the current context if that is the device's, and otherwise in the device's primary one.
std::shared_ptr<Function> function_on(CUkernel kernel, CUdevice ordinal) {
  device::Context* current = device::Context::current_or_null();
  const bool is_current = current != nullptr && &current->device() == &device_of(ordinal);
  return Handles<Kernel>::get(kernel)->function_in(is_current ? *current : device_of(ordinal).primary_context());
}

void give_parameter(const Function& function, size_t index, size_t* offset, size_t* bytes) {
  const std::vector<Function::Parameter> parameters = function.parameters();
  require(index < parameters.size());
  argument(offset) = parameters[index].offset;
  set_if_wanted(bytes, parameters[index].bytes);
}

Dim3 block_of(const CUlaunchConfig& configuration) {
  return {configuration.blockDimX, configuration.blockDimY, configuration.blockDimZ};
}

}  // namespace

WARPSIM_API CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return call([&] { argument(value) = function_of(function)->attribute(attribute_of(attribute)); });
}

WARPSIM_API CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return call([&] { function_of(function)->set_attribute(attribute_of(attribute), value); });
}

// Preferences, which a card is free to pass over.
WARPSIM_API CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
  return call([&] { require(function_of(function) && preference <= CU_FUNC_CACHE_PREFER_EQUAL); });
}

WARPSIM_API CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig preference) {
  return call([&] { require(function_of(function) && preference <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE); });
}

WARPSIM_API CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache preference, CUdevice device) {
  return call([&] { require(function_on(kernel, device) && preference <= CU_FUNC_CACHE_PREFER_EQUAL); });
}

WARPSIM_API CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return call([&] { argument(module) = handle_of<CUmodule>(&function_of(function)->module()); });
}

WARPSIM_API CUresult cuFuncGetName(const char** name, CUfunction function) {
  return call([&] { argument(name) = function_of(function)->name().c_str(); });
}

WARPSIM_API CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return call([&] { give_parameter(*function_of(function), index, offset, bytes); });
}

WARPSIM_API CUresult cuFuncLoad(CUfunction function) {
  return call([&] { function_of(function)->program(); });
}

WARPSIM_API CUresult cuFuncIsLoaded(CUfunctionLoadingState* state, CUfunction function) {
  return call([&] {
    function_of(function)->program();
    argument(state) = CU_FUNCTION_LOADING_STATE_LOADED;
  });
}

WARPSIM_API CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return call(
      [&] { argument(function) = handle_of<CUfunction>(Handles<Kernel>::get(kernel)->function_in(context()).get()); });
}

WARPSIM_API CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return call([&] { argument(library) = handle_of<CUlibrary>(&Handles<Kernel>::get(kernel)->library()); });
}

WARPSIM_API CUresult cuKernelGetName(const char** name, CUkernel kernel) {
  return call([&] { argument(name) = Handles<Kernel>::get(kernel)->name().c_str(); });
}

WARPSIM_API CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel,
                                          CUdevice device) {
  return call([&] { argument(value) = function_on(kernel, device)->attribute(attribute_of(attribute)); });
}

WARPSIM_API CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
  return call([&] { function_on(kernel, device)->set_attribute(attribute_of(attribute), value); });
}

WARPSIM_API CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  return call([&] { give_parameter(*function_on(kernel, 0), index, offset, bytes); });
}

WARPSIM_API CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function, int threads,
                                                                          size_t shared_bytes, unsigned flags) {
  return call([&] {
    require(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    argument(blocks) = function_of(function)->blocks_per_sm(threads, shared_bytes);
  });
}

WARPSIM_API CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                                 size_t shared_bytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, 0);
}

/// The largest block of those that put the most threads on an SM.
WARPSIM_API CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, CUfunction handle,
                                                               CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                                               int limit, unsigned flags) {
  return call([&] {
    require(grid != nullptr && block != nullptr && limit >= 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    const auto function = function_of(handle);
    const int largest = function->attribute(Function::Attribute::MaxThreadsPerBlock);
    const int warp = kWarpSize;
    int best_blocks = 0;
    *block = 0;
    for (int threads = limit == 0 ? largest : std::min(limit, largest); threads > 0;
         threads = (threads - 1) / warp * warp) {
      const int blocks = function->blocks_per_sm(threads, shared_bytes_for ? shared_bytes_for(threads) : shared_bytes);
      if (blocks * threads <= best_blocks * *block) continue;
      best_blocks = blocks;
      *block = threads;
    }
    *grid = best_blocks * device::System::get().card().sms();
  });
}

WARPSIM_API CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction function,
                                                      CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                                      int limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, function, shared_bytes_for, shared_bytes, limit, 0);
}

WARPSIM_API CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction function, int blocks,
                                                             int threads) {
  return call([&] { argument(bytes) = function_of(function)->dynamic_shared_bytes_for(blocks, threads); });
}

WARPSIM_API CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction function,
                                                        const CUlaunchConfig* configuration) {
  return call([&] {
    const Dim3 block = block_of(argument(configuration));
    argument(blocks) = function_of(function)->largest_cluster(block, configuration->sharedMemBytes);
  });
}

WARPSIM_API CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function,
                                                  const CUlaunchConfig* configuration) {
  return call([&] {
    device::Launch launch{.block = block_of(argument(configuration))};
    apply_attributes(*configuration, launch);
    argument(clusters) =
        function_of(function)->active_clusters(launch.block, launch.cluster, configuration->sharedMemBytes);
  });
}
