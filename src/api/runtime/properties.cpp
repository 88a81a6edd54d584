// cudaDeviceProp, whose layout differs between CUDA 12 and 13. Both are filled from one list of the fields in order.

#include <cstddef>
#include <cstring>

#include "api/runtime/call.hpp"
#include "base/rounding.hpp"
#include "device/system.hpp"
#include "gpu/card.hpp"

using namespace warpsim;
using namespace warpsim::api::runtime;

namespace {

enum class Version : std::uint8_t { Any, Cuda12, Cuda13 };

struct Field {
  int attribute;
  unsigned count = 1;  ///< The elements of an array are attributes with consecutive numbers.
  unsigned bytes = sizeof(int);
  Version only_in = Version::Any;
};

constexpr Field size(int attribute) { return {attribute, 1, sizeof(std::size_t)}; }
constexpr Field in_12(int attribute) { return {attribute, 1, sizeof(int), Version::Cuda12}; }
constexpr Field in_13(int attribute) { return {attribute, 1, sizeof(int), Version::Cuda13}; }

// clang-format off
constexpr Field kFields[] = {
    size(cudaDevAttrMaxSharedMemoryPerBlock), {cudaDevAttrMaxRegistersPerBlock}, {cudaDevAttrWarpSize},
    size(cudaDevAttrMaxPitch), {cudaDevAttrMaxThreadsPerBlock}, {cudaDevAttrMaxBlockDimX, 3},
    {cudaDevAttrMaxGridDimX, 3}, in_12(cudaDevAttrClockRate), size(cudaDevAttrTotalConstantMemory),
    {cudaDevAttrComputeCapabilityMajor, 2}, size(cudaDevAttrTextureAlignment), size(cudaDevAttrTexturePitchAlignment),
    in_12(cudaDevAttrGpuOverlap), {cudaDevAttrMultiProcessorCount}, in_12(cudaDevAttrKernelExecTimeout),
    {cudaDevAttrIntegrated}, {cudaDevAttrCanMapHostMemory}, in_12(cudaDevAttrComputeMode),

    {cudaDevAttrMaxTexture1DWidth}, {cudaDevAttrMaxTexture1DMipmappedWidth}, in_12(cudaDevAttrMaxTexture1DLinearWidth),
    {cudaDevAttrMaxTexture2DWidth, 2}, {cudaDevAttrMaxTexture2DMipmappedWidth, 2},
    {cudaDevAttrMaxTexture2DLinearWidth, 3}, {cudaDevAttrMaxTexture2DGatherWidth, 2}, {cudaDevAttrMaxTexture3DWidth, 3},
    {cudaDevAttrMaxTexture3DWidthAlt, 3}, {cudaDevAttrMaxTextureCubemapWidth}, {cudaDevAttrMaxTexture1DLayeredWidth, 2},
    {cudaDevAttrMaxTexture2DLayeredWidth, 3}, {cudaDevAttrMaxTextureCubemapLayeredWidth, 2},
    {cudaDevAttrMaxSurface1DWidth}, {cudaDevAttrMaxSurface2DWidth, 2}, {cudaDevAttrMaxSurface3DWidth, 3},
    {cudaDevAttrMaxSurface1DLayeredWidth, 2}, {cudaDevAttrMaxSurface2DLayeredWidth, 3},
    {cudaDevAttrMaxSurfaceCubemapWidth}, {cudaDevAttrMaxSurfaceCubemapLayeredWidth, 2},
    size(cudaDevAttrSurfaceAlignment),

    {cudaDevAttrConcurrentKernels}, {cudaDevAttrEccEnabled}, {cudaDevAttrPciBusId}, {cudaDevAttrPciDeviceId},
    {cudaDevAttrPciDomainId}, {cudaDevAttrTccDriver}, {cudaDevAttrAsyncEngineCount}, {cudaDevAttrUnifiedAddressing},
    in_12(cudaDevAttrMemoryClockRate), {cudaDevAttrGlobalMemoryBusWidth}, {cudaDevAttrL2CacheSize},
    {cudaDevAttrMaxPersistingL2CacheSize}, {cudaDevAttrMaxThreadsPerMultiProcessor},
    {cudaDevAttrStreamPrioritiesSupported}, {cudaDevAttrGlobalL1CacheSupported}, {cudaDevAttrLocalL1CacheSupported},
    size(cudaDevAttrMaxSharedMemoryPerMultiprocessor), {cudaDevAttrMaxRegistersPerMultiprocessor},
    {cudaDevAttrManagedMemory}, {cudaDevAttrIsMultiGpuBoard}, {cudaDevAttrMultiGpuBoardGroupID},
    {cudaDevAttrHostNativeAtomicSupported}, in_12(cudaDevAttrSingleToDoublePrecisionPerfRatio),
    {cudaDevAttrPageableMemoryAccess}, {cudaDevAttrConcurrentManagedAccess}, {cudaDevAttrComputePreemptionSupported},
    {cudaDevAttrCanUseHostPointerForRegisteredMem}, {cudaDevAttrCooperativeLaunch},
    in_12(cudaDevAttrReserved96),  // cooperativeMultiDeviceLaunch
    size(cudaDevAttrMaxSharedMemoryPerBlockOptin), {cudaDevAttrPageableMemoryAccessUsesHostPageTables},
    {cudaDevAttrDirectManagedMemAccessFromHost}, {cudaDevAttrMaxBlocksPerMultiprocessor},
    {cudaDevAttrMaxAccessPolicyWindowSize}, size(cudaDevAttrReservedSharedMemoryPerBlock),
    {cudaDevAttrHostRegisterSupported}, {cudaDevAttrSparseCudaArraySupported},
    {cudaDevAttrHostRegisterReadOnlySupported}, {cudaDevAttrTimelineSemaphoreInteropSupported},
    {cudaDevAttrMemoryPoolsSupported}, {cudaDevAttrGPUDirectRDMASupported}, {cudaDevAttrGPUDirectRDMAFlushWritesOptions},
    {cudaDevAttrGPUDirectRDMAWritesOrdering}, {cudaDevAttrMemoryPoolSupportedHandleTypes},
    {cudaDevAttrDeferredMappingCudaArraySupported}, {cudaDevAttrIpcEventSupport}, {cudaDevAttrClusterLaunch},
    {cudaDevAttrReserved129},  // unifiedFunctionPointers
    in_13(cudaDevAttrNumaConfig), in_13(cudaDevAttrNumaId), in_13(cudaDevAttrMpsEnabled), in_13(cudaDevAttrHostNumaId),
};
// clang-format on

/// Visits each value with its offset, and returns the offset after the last.
constexpr std::size_t lay_out(Version version, const auto& visit) {
  std::size_t offset = offsetof(cudaDeviceProp, sharedMemPerBlock);
  for (const Field& field : kFields) {
    if (field.only_in != Version::Any && field.only_in != version) continue;
    offset = round_up(offset, field.bytes);
    for (unsigned element = 0; element < field.count; ++element, offset += field.bytes) {
      visit(offset, field.bytes, field.attribute + element);
    }
  }
  return offset;
}

static_assert(lay_out(Version::Cuda13, [](auto...) {}) == offsetof(cudaDeviceProp, gpuPciDeviceID));

constexpr std::size_t kBytesIn12 = 1032;

cudaError_t get_properties(cudaDeviceProp* properties, int ordinal, Version version) {
  return call([&] {
    const device::Device& device = device::System::get().device(ordinal);
    const gpu::Card& card = device::System::get().card();
    auto* bytes = reinterpret_cast<std::byte*>(&argument(properties));
    std::memset(bytes, 0, version == Version::Cuda12 ? kBytesIn12 : sizeof(cudaDeviceProp));
    card.device_name.copy(properties->name, sizeof properties->name - 1);
    std::memcpy(&properties->uuid, device.uuid().data(), sizeof properties->uuid);
    properties->totalGlobalMem = card.memory.bytes;
    lay_out(version, [&](std::size_t offset, unsigned width, int attribute) {
      const std::int64_t value = device.attribute(attribute).value();
      std::memcpy(bytes + offset, &value, width);
    });
  });
}

}  // namespace

WARPSIM_API cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  return get_properties(properties, ordinal, Version::Cuda13);
}

WARPSIM_API cudaError_t cudaGetDeviceProperties_v2(cudaDeviceProp* properties, int ordinal) {
  return get_properties(properties, ordinal, Version::Cuda12);
}

WARPSIM_API cudaError_t cudaGetDeviceProperties_cuda12(cudaDeviceProp* properties, int ordinal) {
  return get_properties(properties, ordinal, Version::Cuda12);
}
