// Allocating, and asking what an address is.
#include <bit>

#include "api/driver/call.hpp"
#include "device/allocations.hpp"
#include "device/context.hpp"
#include "device/ipc.hpp"
#include "device/pool.hpp"
#include "device/system.hpp"
#include "memory/address_space.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;
using device::require;
using device::Status;
using memory::address_of;
using memory::Allocation;
using memory::Kind;

namespace {

std::optional<Allocation> find_allocation(std::uint64_t address) {
  return device::System::get().memory().allocation_at(address);
}

Allocation allocation_at(std::uint64_t address, Status otherwise = Status::InvalidValue) {
  const std::optional<Allocation> allocation = find_allocation(address);
  require(allocation.has_value(), otherwise);
  return *allocation;
}

Allocation host_allocation_at(const void* pointer) {
  Allocation allocation = allocation_at(address_of(pointer));
  require(allocation.host_accessible());
  return allocation;
}

/// Memory can be freed on a thread that has no current context, as a garbage collector may do.
device::Context& context_that_frees(std::uint64_t address) {
  const std::optional<Allocation> allocation = find_allocation(address);
  if (device::Context::current_or_null() != nullptr || !allocation || allocation->context == nullptr) return context();
  return *context_of(handle_of<CUcontext>(allocation->context));
}

template <class T>
void give(void* destination, T value) {
  argument(static_cast<T*>(destination)) = value;
}

/// An address that CUDA does not know has the default of every attribute.
void give_attribute(void* value, CUpointer_attribute attribute, std::uint64_t address) {
  const std::optional<Allocation> found = find_allocation(address);
  const Allocation allocation = found.value_or(Allocation{.device = CU_DEVICE_INVALID});
  const bool is_managed = found && allocation.kind == Kind::Managed;
  const bool on_host = allocation.host_accessible() && !is_managed;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return give(value, allocation.kind == Kind::Pool ? nullptr : allocation.context);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      if (!found) return give(value, 0U);
      return give(value, on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return give(value, found ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return give(value, !found || allocation.host_accessible() ? address : 0);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return give(value, allocation.id);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return give<unsigned>(value, is_managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give(value, allocation.device);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
      return give<unsigned>(value, found && allocation.kind == Kind::Device);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      return give(value, allocation.range.begin);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      return give(value, allocation.range.size);
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return give<unsigned>(value, found.has_value());
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return give(value, found ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return give(value, device::Pool::owner_of(allocation.range.begin).get());
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
      return give(value, 0U);
    default:
      throw device::Failure(Status::NotSupported, "the pointer attribute {} is not supported",
                            static_cast<int>(attribute));
  }
}

}  // namespace

WARPSIM_API CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return call([&] {
    const device::MemoryInfo info = device::memory_info(context().device().ordinal());
    set_if_wanted(free, info.free);
    set_if_wanted(total, info.total);
  });
}

WARPSIM_API CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return call([&] {
    device::Context& current = context();
    require(address != nullptr && bytes > 0);
    *address = device::allocate(current, Kind::Device, bytes);
  });
}

WARPSIM_API CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t row_bytes, size_t rows,
                                     unsigned element_bytes) {
  return call([&] {
    require(address != nullptr && row_bytes > 0 && rows > 0);
    require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
    argument(pitch) = device::pitch_for(row_bytes);
    require(*pitch >= row_bytes && rows <= SIZE_MAX / *pitch, Status::OutOfMemory);
    *address = device::allocate(context(), Kind::Device, *pitch * rows);
  });
}

WARPSIM_API CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return call([&] {
    require(address != nullptr && bytes > 0 && (flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST));
    *address = device::allocate(context(), Kind::Managed, bytes, flags);
  });
}

WARPSIM_API CUresult cuMemFree(CUdeviceptr address) {
  return call([&] { device::free_device_memory(context_that_frees(address), address); });
}

WARPSIM_API CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return call([&] {
    require(pointer != nullptr && flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED);
    *pointer = memory::host_pointer(device::allocate(context(), Kind::Pinned, bytes, flags));
  });
}

WARPSIM_API CUresult cuMemAllocHost(void** pointer, size_t bytes) { return cuMemHostAlloc(pointer, bytes, 0); }

WARPSIM_API CUresult cuMemFreeHost(void* pointer) {
  return call([&] { device::free_host_memory(context_that_frees(address_of(pointer)), address_of(pointer)); });
}

WARPSIM_API CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&] {
    require(flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY);
    device::register_host_memory(context(), {address_of(pointer), bytes}, flags);
  });
}

WARPSIM_API CUresult cuMemHostUnregister(void* pointer) {
  return call([&] { device::unregister_host_memory(context_that_frees(address_of(pointer)), address_of(pointer)); });
}

WARPSIM_API CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  return call([&] {
    require(flags == 0);
    host_allocation_at(pointer);
    argument(address) = address_of(pointer);
  });
}

/// Under unified addressing all pinned memory is mapped.
WARPSIM_API CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return call([&] { argument(flags) = host_allocation_at(pointer).flags | CU_MEMHOSTALLOC_DEVICEMAP; });
}

WARPSIM_API CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return call([&] {
    const memory::Range range = allocation_at(address, Status::NotFound).range;
    set_if_wanted(base, range.begin);
    set_if_wanted(bytes, range.size);
  });
}

WARPSIM_API CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return call([&] {
    const Allocation allocation = allocation_at(address);
    require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || allocation.host_accessible());
    give_attribute(value, attribute, address);
  });
}

WARPSIM_API CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                            CUdeviceptr address) {
  return call([&] {
    require(count > 0 && attributes != nullptr && values != nullptr);
    for (unsigned index = 0; index < count; ++index) give_attribute(values[index], attributes[index], address);
  });
}

WARPSIM_API CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  return call([&] { argument(handle) = std::bit_cast<CUipcMemHandle>(device::export_memory(address)); });
}

WARPSIM_API CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  return call([&] {
    require(address != nullptr && flags <= CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    *address = device::import_memory(context(), std::bit_cast<device::IpcHandle>(handle));
  });
}

WARPSIM_API CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  return call([&] {
    context().drain();
    device::close_imported_memory(address);
  });
}
