#include <span>
#include <vector>

#include "api/runtime/conversions.hpp"
#include "device/event.hpp"
#include "device/handles.hpp"
#include "device/module.hpp"
#include "device/stream.hpp"

namespace warpsim::api::runtime {
namespace {

using Attribute = device::Function::Attribute;

/// The first version of PTX that CUDA 13 wrote.
constexpr unsigned kPtxOfCuda13 = 90;

/// What stands between `<<<` and `>>>`. The arguments that follow may hold launches of their own.
struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

std::vector<Configuration>& configurations() {
  thread_local auto& stack = *new std::vector<Configuration>;  // static destructors launch kernels too
  return stack;
}

void submit(device::Launch launch, cudaStream_t stream) {
  const auto function = launch.function;
  try {
    stream_of(stream)->submit(std::move(launch));
  } catch (const device::ShapeFailure& failure) {
    if (function->ptx_version() >= kPtxOfCuda13) throw;
    throw device::Failure(device::Status::InvalidConfiguration, "{}", failure.what());
  }
}

std::span<const cudaLaunchAttribute> attributes_of(const cudaLaunchConfig_t& configuration) {
  device::require(configuration.attrs || configuration.numAttrs == 0);
  return {configuration.attrs, configuration.numAttrs};
}

Dim3 cluster_of(const cudaLaunchConfig_t& configuration) {
  for (const cudaLaunchAttribute& attribute : attributes_of(configuration)) {
    const auto& cluster = attribute.val.clusterDim;
    if (attribute.id == cudaLaunchAttributeClusterDimension) return {cluster.x, cluster.y, cluster.z};
  }
  return {0, 0, 0};
}

}  // namespace

device::Launch to_launch(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes) {
  device::Launch launch{.function = function_of(kernel),
                        .grid = to_dim3(grid),
                        .block = to_dim3(block),
                        .dynamic_shared_bytes = shared_bytes};
  launch.parameters = launch.function->pack(arguments);
  return launch;
}

}  // namespace warpsim::api::runtime

using namespace warpsim;
using namespace warpsim::api::runtime;

WARPSIM_API cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                         size_t shared_bytes, cudaStream_t stream) {
  return call([&] { submit(to_launch(kernel, grid, block, arguments, shared_bytes), stream); });
}

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.

WARPSIM_API unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  configurations().push_back({grid, block, shared_bytes, stream});
  return 0;
}

WARPSIM_API cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                                   cudaStream_t* stream) {
  if (configurations().empty()) return remember(device::Status::MissingConfiguration);
  const Configuration& top = configurations().back();
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  configurations().pop_back();
  return cudaSuccess;
}

WARPSIM_API cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                           size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

// NOLINTEND(bugprone-reserved-identifier)

WARPSIM_API cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                                    size_t shared_bytes, cudaStream_t stream) {
  return call([&] {
    device::Launch launch = to_launch(kernel, grid, block, arguments, shared_bytes);
    launch.cooperative = true;
    submit(std::move(launch), stream);
  });
}

/// Attributes that would let other work start early are met by starting it when the kernel has ended.
WARPSIM_API cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* kernel,
                                            void** arguments) {
  return call([&] {
    const cudaLaunchConfig_t& given = argument(configuration);
    device::Launch launch = to_launch(kernel, given.gridDim, given.blockDim, arguments, given.dynamicSmemBytes);
    launch.cluster = cluster_of(given);
    std::vector<cudaEvent_t> events;
    for (const cudaLaunchAttribute& attribute : attributes_of(given)) {
      if (attribute.id == cudaLaunchAttributeCooperative) launch.cooperative = attribute.val.cooperative != 0;
      if (attribute.id == cudaLaunchAttributeProgrammaticEvent) events.push_back(attribute.val.programmaticEvent.event);
      if (attribute.id == cudaLaunchAttributeLaunchCompletionEvent) {
        events.push_back(attribute.val.launchCompletionEvent.event);
      }
    }
    submit(std::move(launch), given.stream);
    for (cudaEvent_t event : events) {
      stream_of(given.stream)->submit(device::RecordEvent{device::Handles<device::Event>::get(event)});
    }
  });
}

WARPSIM_API cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return call([&] {
    cudaFuncAttributes& out = argument(attributes);
    const auto function = function_of(kernel);
    out.sharedSizeBytes = function->attribute(Attribute::SharedBytes);
    out.constSizeBytes = function->attribute(Attribute::ConstantBytes);
    out.localSizeBytes = function->attribute(Attribute::LocalBytes);
    out.maxThreadsPerBlock = function->attribute(Attribute::MaxThreadsPerBlock);
    out.numRegs = function->attribute(Attribute::Registers);
    out.ptxVersion = function->attribute(Attribute::PtxVersion);
    out.binaryVersion = function->attribute(Attribute::BinaryVersion);
    out.cacheModeCA = function->attribute(Attribute::CacheModeCa);
    out.maxDynamicSharedSizeBytes = function->attribute(Attribute::MaxDynamicSharedBytes);
    out.preferredShmemCarveout = function->attribute(Attribute::PreferredSharedCarveout);
    out.clusterDimMustBeSet = function->attribute(Attribute::ClusterSizeMustBeSet);
    out.requiredClusterWidth = function->attribute(Attribute::RequiredClusterWidth);
    out.requiredClusterHeight = function->attribute(Attribute::RequiredClusterHeight);
    out.requiredClusterDepth = function->attribute(Attribute::RequiredClusterDepth);
    out.clusterSchedulingPolicyPreference = function->attribute(Attribute::ClusterSchedulingPolicy);
    out.nonPortableClusterSizeAllowed = function->attribute(Attribute::NonPortableClusterSizeAllowed);
  });
}

WARPSIM_API cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return call([&] { function_of(kernel)->set_attribute(static_cast<Attribute>(attribute), value); });
}

WARPSIM_API cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference) {
  return call([&] { device::require(function_of(kernel) && preference <= cudaFuncCachePreferEqual); });
}

WARPSIM_API cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig preference) {
  return call([&] { device::require(function_of(kernel) && preference <= cudaSharedMemBankSizeEightByte); });
}

WARPSIM_API cudaError_t cudaFuncGetName(const char** name, const void* kernel) {
  return call([&] { argument(name) = function_of(kernel)->name().c_str(); });
}

WARPSIM_API cudaError_t cudaFuncGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* bytes) {
  return call([&] {
    const auto parameters = function_of(kernel)->parameters();
    device::require(index < parameters.size());
    argument(offset) = parameters[index].offset;
    set_if_wanted(bytes, parameters[index].bytes);
  });
}

WARPSIM_API cudaError_t cudaFuncGetParamCount(const void* kernel, size_t* count) {
  return call([&] { argument(count) = function_of(kernel)->parameters().size(); });
}

WARPSIM_API cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel) {
  return call([&] { argument(function) = reinterpret_cast<cudaFunction_t>(function_of(kernel).get()); });
}

WARPSIM_API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                                      size_t shared_bytes) {
  return call([&] { argument(blocks) = function_of(kernel)->blocks_per_sm(threads, shared_bytes); });
}

WARPSIM_API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                               int threads, size_t shared_bytes,
                                                                               unsigned flags) {
  if (flags > cudaOccupancyDisableCachingOverride) return remember(device::Status::InvalidValue);
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}

WARPSIM_API cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* kernel, int blocks,
                                                                  int threads) {
  return call([&] { argument(bytes) = function_of(kernel)->dynamic_shared_bytes_for(blocks, threads); });
}

WARPSIM_API cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel,
                                                       const cudaLaunchConfig_t* configuration) {
  return call([&] {
    const cudaLaunchConfig_t& given = argument(configuration);
    argument(clusters) =
        function_of(kernel)->active_clusters(to_dim3(given.blockDim), cluster_of(given), given.dynamicSmemBytes);
  });
}

WARPSIM_API cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* kernel,
                                                             const cudaLaunchConfig_t* configuration) {
  return call([&] {
    const cudaLaunchConfig_t& given = argument(configuration);
    argument(blocks) = function_of(kernel)->largest_cluster(to_dim3(given.blockDim), given.dynamicSmemBytes);
  });
}
