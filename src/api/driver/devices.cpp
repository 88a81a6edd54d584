#include <algorithm>
#include <cstdio>
#include <cstring>

#include "api/driver/call.hpp"
#include "device/context.hpp"
#include "device/system.hpp"
#include "gpu/card.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;
using device::require;
using device::Status;
using device::System;

namespace {

void write_text(char* buffer, int size, const std::string& text) {
  require(buffer != nullptr && size > 0);
  std::snprintf(buffer, size, "%s", text.c_str());
}

const gpu::Card& card_of(CUdevice ordinal) {
  device_of(ordinal);
  return System::get().card();
}

}  // namespace

WARPSIM_API CUresult cuDeviceGetCount(int* count) {
  return call([&] { argument(count) = System::get().device_count(); });
}

WARPSIM_API CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call([&] { argument(device) = device_of(ordinal).ordinal(); });
}

WARPSIM_API CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return call([&] { write_text(name, size, card_of(device).device_name); });
}

WARPSIM_API CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return call([&] { std::ranges::copy(device_of(device).uuid(), argument(uuid).bytes); });
}

WARPSIM_API CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return call([&] { argument(bytes) = card_of(device).memory.bytes; });
}

WARPSIM_API CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return call([&] {
    const std::optional<int> found = device_of(device).attribute(attribute);
    require(found.has_value());
    argument(value) = *found;
  });
}

WARPSIM_API CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return call([&] {
    argument(major) = *device_of(device).attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    argument(minor) = *device_of(device).attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  });
}

WARPSIM_API CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* texels, CUarray_format /*format*/,
                                                        unsigned /*channels*/, CUdevice device) {
  return call([&] { argument(texels) = card_of(device).texture.linear_1d; });
}

WARPSIM_API CUresult cuDeviceGetExecAffinitySupport(int* supported, CUexecAffinityType /*type*/, CUdevice device) {
  return call([&] {
    device_of(device);
    argument(supported) = 0;
  });
}

WARPSIM_API CUresult cuDeviceGetPCIBusId(char* id, int size, CUdevice device) {
  return call([&] { write_text(id, size, device_of(device).pci_bus_id()); });
}

WARPSIM_API CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* id) {
  return call([&] { argument(device) = System::get().device_on_bus(&argument(id)).ordinal(); });
}

WARPSIM_API CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return call([&] { argument(can) = &device_of(device) != &device_of(peer); });
}

WARPSIM_API CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice from, CUdevice to) {
  return call([&] {
    require(&device_of(from) != &device_of(to), Status::InvalidDevice);
    require(attribute >= CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK);
    argument(value) = attribute != CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK &&
                      attribute <= CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED;
  });
}

WARPSIM_API CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return call([&] {
    argument(handle) = handle_of<CUcontext>(&device_of(device).primary_context());
    device_of(device).retain_primary_context();
  });
}

WARPSIM_API CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return call([&] { device_of(device).release_primary_context(); });
}

WARPSIM_API CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return call([&] { device_of(device).primary_context().reset(); });
}

WARPSIM_API CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return call([&] {
    require((flags & ~CU_CTX_FLAGS_MASK) == 0);
    device_of(device).primary_context().flags = flags;
  });
}

WARPSIM_API CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return call([&] {
    argument(flags) = device_of(device).primary_context().flags;
    argument(active) = device_of(device).primary_context().active;
  });
}
