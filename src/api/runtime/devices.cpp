#include <cstdio>
#include <string_view>

#include "api/runtime/conversions.hpp"
#include "device/context.hpp"
#include "device/system.hpp"
#include "gpu/card.hpp"

using namespace warpsim;
using namespace warpsim::api::runtime;

namespace {

constexpr int kRuntimeVersion12 = 12090;

device::Device& device_of(int ordinal) { return device::System::get().device(ordinal); }

/// It makes no context.
device::Device& current_device() {
  const device::Context* current = device::Context::current_or_null();
  return current ? current->device() : device_of(0);
}

void set_flags(device::Device& device, unsigned flags) {
  const unsigned schedule = flags & cudaDeviceScheduleMask;
  device::require((flags & ~cudaDeviceMask) == 0 && (schedule & (schedule - 1)) == 0);
  device.primary_context().flags = flags;
}

}  // namespace

WARPSIM_API cudaError_t cudaDriverGetVersion(int* version) {
  return call([&] { argument(version) = device::kDriverVersion; });
}

WARPSIM_API cudaError_t cudaRuntimeGetVersion(int* version) { return cudaDriverGetVersion(version); }

WARPSIM_API cudaError_t cudaRuntimeGetVersion_cuda12(int* version) {
  return call([&] { argument(version) = kRuntimeVersion12; });
}

WARPSIM_API cudaError_t cudaGetDeviceCount(int* count) {
  return call([&] {
    argument(count) = 0;
    *count = device::System::get().device_count();
    device::require(*count > 0, device::Status::NoDevice);
  });
}

WARPSIM_API cudaError_t cudaGetDevice(int* ordinal) {
  return call([&] { argument(ordinal) = current_device().ordinal(); });
}

WARPSIM_API cudaError_t cudaSetDevice(int ordinal) {
  return call([&] { device::Context::set_current(&device_of(ordinal).hold_primary_context()); });
}

WARPSIM_API cudaError_t cudaInitDevice(int ordinal, unsigned device_flags, unsigned flags) {
  return call([&] {
    device::require(flags <= cudaInitDeviceFlagsAreValid);
    device_of(ordinal).hold_primary_context();
    if (flags == cudaInitDeviceFlagsAreValid) set_flags(device_of(ordinal), device_flags);
  });
}

WARPSIM_API cudaError_t cudaSetValidDevices(int* ordinals, int count) {
  return call([&] {
    device::require(count == 0 || (count > 0 && ordinals));
    for (int index = 0; index < count; ++index) device_of(ordinals[index]);
    if (count > 0 && !device::Context::current_or_null()) cudaSetDevice(ordinals[0]);
  });
}

/// Every device is the same card, so the first matches as well as any.
WARPSIM_API cudaError_t cudaChooseDevice(int* ordinal, const cudaDeviceProp* wanted) {
  return call([&] {
    device::require(wanted != nullptr);
    argument(ordinal) = device_of(0).ordinal();
  });
}

WARPSIM_API cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int ordinal) {
  return call([&] {
    const auto found = device_of(ordinal).attribute(attribute);
    device::require(found.has_value());
    argument(value) = *found;
  });
}

WARPSIM_API cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int ordinal) {
  return call([&] {
    device::require(text && length > 0);
    device::require(std::snprintf(text, length, "%s", device_of(ordinal).pci_bus_id().c_str()) < length);
  });
}

WARPSIM_API cudaError_t cudaDeviceGetByPCIBusId(int* ordinal, const char* text) {
  return call([&] { argument(ordinal) = device::System::get().device_on_bus(&argument(text)).ordinal(); });
}

WARPSIM_API cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* texels, const cudaChannelFormatDesc* description,
                                                             int ordinal) {
  return call([&] {
    to_format(argument(description));
    argument(texels) = device_of(ordinal).attribute(cudaDevAttrMaxTexture1DLinearWidth).value();
  });
}

WARPSIM_API cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call([&] { set_flags(current_device(), flags); });
}

WARPSIM_API cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return call([&] { argument(flags) = context().flags | cudaDeviceMapHost; });
}

WARPSIM_API cudaError_t cudaDeviceSynchronize() {
  return call([] { context().synchronize(); });
}

WARPSIM_API cudaError_t cudaDeviceReset() {
  return call([] {
    device::System::get();
    current_device().primary_context().reset();
  });
}

WARPSIM_API cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call([&] { argument(value) = context().limit(static_cast<device::Limit>(limit)); });
}

WARPSIM_API cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call([&] { context().set_limit(static_cast<device::Limit>(limit), value); });
}

WARPSIM_API cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return call([&] { argument(preference) = static_cast<cudaFuncCache>(context().cache_preference.load()); });
}

WARPSIM_API cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return call([&] {
    device::require(preference <= cudaFuncCachePreferEqual);
    context().cache_preference = preference;
  });
}

/// No card that warpsim knows can change the width of its banks.
WARPSIM_API cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* width) {
  return call([&] { argument(width) = cudaSharedMemBankSizeFourByte; });
}

WARPSIM_API cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig width) {
  return call([&] { device::require(width <= cudaSharedMemBankSizeEightByte); });
}

WARPSIM_API cudaError_t cudaCtxResetPersistingL2Cache() {
  return call([] { context(); });
}

/// These steer NVIDIA's profilers. `--kernel` and `--launches` steer this one.
WARPSIM_API cudaError_t cudaProfilerStart() {
  return call([] { context(); });
}

WARPSIM_API cudaError_t cudaProfilerStop() { return cudaProfilerStart(); }

WARPSIM_API cudaError_t cudaDeviceCanAccessPeer(int* can, int ordinal, int peer) {
  return call([&] { argument(can) = &device_of(ordinal) != &device_of(peer); });
}

WARPSIM_API cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return call([&] {
    device::require(flags == 0);
    context().enable_peer_access(device_of(peer).primary_context());
  });
}

WARPSIM_API cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return call([&] { context().disable_peer_access(device_of(peer).primary_context()); });
}

WARPSIM_API cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int from, int to) {
  return call([&] {
    device::require(&device_of(from) != &device_of(to), device::Status::InvalidDevice);
    device::require(attribute >= cudaDevP2PAttrPerformanceRank &&
                    attribute <= cudaDevP2PAttrOnlyPartialNativeAtomicSupported);
    argument(value) = attribute >= cudaDevP2PAttrAccessSupported && attribute <= cudaDevP2PAttrCudaArrayAccessSupported;
  });
}

// The names that these calls had before CUDA 4, which CUDA 12 still has.

WARPSIM_API cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
WARPSIM_API cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
WARPSIM_API cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }
WARPSIM_API cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }
WARPSIM_API cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* cache) { return cudaDeviceGetCacheConfig(cache); }
WARPSIM_API cudaError_t cudaThreadSetCacheConfig(cudaFuncCache cache) { return cudaDeviceSetCacheConfig(cache); }
