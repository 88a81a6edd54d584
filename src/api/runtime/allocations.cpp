#include "device/allocations.hpp"

#include <bit>

#include "api/runtime/call.hpp"
#include "device/context.hpp"
#include "device/ipc.hpp"
#include "device/system.hpp"
#include "memory/address_space.hpp"

using namespace warpsim;
using namespace warpsim::api::runtime;
using memory::address_of;
using memory::Kind;

namespace {

void allocate(void** pointer, Kind kind, std::size_t bytes, unsigned flags = 0) {
  device::Context& current = context();
  argument(pointer) = nullptr;
  *pointer = memory::host_pointer(device::allocate(current, kind, bytes, flags));
}

std::size_t product(std::size_t a, std::size_t b) {
  std::size_t result = 0;
  device::require(!__builtin_mul_overflow(a, b, &result), device::Status::OutOfMemory);
  return result;
}

memory::Allocation host_allocation_at(const void* pointer) {
  context();
  const auto allocation = device::System::get().memory().allocation_at(address_of(pointer));
  device::require(allocation && allocation->host_accessible());
  return *allocation;
}

}  // namespace

WARPSIM_API cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return call([&] { allocate(pointer, Kind::Device, bytes); });
}

WARPSIM_API cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t row_bytes, size_t rows) {
  return call([&] {
    argument(pitch) = device::pitch_for(row_bytes);
    device::require(*pitch >= row_bytes, device::Status::OutOfMemory);
    allocate(pointer, Kind::Device, product(*pitch, rows));
  });
}

WARPSIM_API cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  return call([&] {
    argument(pitched) = {nullptr, device::pitch_for(extent.width), extent.width, extent.height};
    allocate(&pitched->ptr, Kind::Device, product(product(pitched->pitch, extent.height), extent.depth));
  });
}

WARPSIM_API cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return call([&] {
    device::require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    allocate(pointer, Kind::Managed, bytes, flags);
  });
}

WARPSIM_API cudaError_t cudaFree(void* pointer) {
  return call([&] { device::free_device_memory(context(), address_of(pointer)); });
}

WARPSIM_API cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return call([&] {
    device::require((flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)) == 0);
    allocate(pointer, Kind::Pinned, bytes, flags);
  });
}

WARPSIM_API cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

WARPSIM_API cudaError_t cudaFreeHost(void* pointer) {
  return call([&] { device::free_host_memory(context(), address_of(pointer)); });
}

WARPSIM_API cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&] {
    device::require(flags < 2 * cudaHostRegisterReadOnly);
    device::register_host_memory(context(), {address_of(pointer), bytes}, flags);
  });
}

WARPSIM_API cudaError_t cudaHostUnregister(void* pointer) {
  return call([&] { device::unregister_host_memory(context(), address_of(pointer)); });
}

WARPSIM_API cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return call([&] {
    device::require(flags == 0);
    host_allocation_at(on_host);
    argument(on_device) = on_host;
  });
}

WARPSIM_API cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return call([&] { argument(flags) = host_allocation_at(pointer).flags | cudaHostAllocMapped; });
}

WARPSIM_API cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return call([&] {
    const device::MemoryInfo info = device::memory_info(context().device().ordinal());
    set_if_wanted(free, info.free);
    set_if_wanted(total, info.total);
  });
}

WARPSIM_API cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call([&] {
    context();
    cudaPointerAttributes& out = argument(attributes);
    const auto allocation = device::System::get().memory().allocation_at(address_of(pointer));
    void* same = const_cast<void*>(pointer);
    out.type = !allocation                         ? cudaMemoryTypeUnregistered
               : allocation->kind == Kind::Managed ? cudaMemoryTypeManaged
               : allocation->host_accessible()     ? cudaMemoryTypeHost
                                                   : cudaMemoryTypeDevice;
    out.device = allocation ? allocation->device : cudaInvalidDeviceId;
    out.devicePointer = allocation ? same : nullptr;
    out.hostPointer = out.type == cudaMemoryTypeDevice ? nullptr : same;
  });
}

WARPSIM_API cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) {
  return call([&] {
    context();
    argument(handle) = std::bit_cast<cudaIpcMemHandle_t>(device::export_memory(address_of(pointer)));
  });
}

WARPSIM_API cudaError_t cudaIpcOpenMemHandle(void** pointer, cudaIpcMemHandle_t handle, unsigned flags) {
  return call([&] {
    device::require(pointer && flags <= cudaIpcMemLazyEnablePeerAccess);
    *pointer = memory::host_pointer(device::import_memory(context(), std::bit_cast<device::IpcHandle>(handle)));
  });
}

WARPSIM_API cudaError_t cudaIpcCloseMemHandle(void* pointer) {
  return call([&] {
    context();
    device::close_imported_memory(address_of(pointer));
  });
}
