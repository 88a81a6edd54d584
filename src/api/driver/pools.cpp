// Stream-ordered allocation, and virtual memory management.
#include <bit>
#include <span>

#include "api/driver/call.hpp"
#include "device/context.hpp"
#include "device/handles.hpp"
#include "device/ipc.hpp"
#include "device/pool.hpp"
#include "device/system.hpp"
#include "device/virtual_memory.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;
using device::Handles;
using device::PhysicalMemory;
using device::Pool;
using device::require;
using device::Status;

namespace {

std::shared_ptr<Pool> pool_of(CUmemoryPool handle) { return Handles<Pool>::get(handle, Status::InvalidValue); }

Pool::Attribute attribute_of(CUmemPool_attribute attribute) {
  require(attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES && attribute <= CU_MEMPOOL_ATTR_USED_MEM_HIGH);
  return static_cast<Pool::Attribute>(attribute);
}

int device_at(const CUmemLocation& location) {
  require(location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  return device_of(location.id).ordinal();
}

/// One hold on physical memory. Each of the calls that give a handle makes one, and cuMemRelease ends it.
struct Hold {
  std::shared_ptr<PhysicalMemory> memory;
};

CUmemGenericAllocationHandle hold(std::shared_ptr<PhysicalMemory> memory) {
  require(memory != nullptr);
  return Handles<Hold>::add<CUmemGenericAllocationHandle>(std::make_shared<Hold>(Hold{std::move(memory)}));
}

std::shared_ptr<PhysicalMemory> held(CUmemGenericAllocationHandle handle) {
  return Handles<Hold>::get(memory::host_pointer(handle), Status::InvalidValue)->memory;
}

void require_file_descriptor(unsigned handle_types) {
  if ((handle_types & ~CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) == 0) return;
  throw device::Failure(Status::NotSupported, "memory can be shared only as a POSIX file descriptor");
}

}  // namespace

WARPSIM_API CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return call([&] { argument(pool) = handle_of<CUmemoryPool>(device_of(device).default_pool().get()); });
}

WARPSIM_API CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return call([&] { argument(pool) = handle_of<CUmemoryPool>(device_of(device).current_pool().get()); });
}

WARPSIM_API CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  return call([&] { device_of(device).set_current_pool(pool_of(pool)); });
}

WARPSIM_API CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return call([&] {
    require(pool != nullptr && argument(properties).allocType == CU_MEM_ALLOCATION_TYPE_PINNED);
    require(properties->location.type != CU_MEM_LOCATION_TYPE_INVALID);
    const bool on_host = properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE;
    const int device = on_host ? 0 : device_at(properties->location);
    *pool = Handles<Pool>::add<CUmemoryPool>(
        std::make_shared<Pool>(device, on_host, properties->maxSize, properties->handleTypes));
  });
}

WARPSIM_API CUresult cuMemPoolDestroy(CUmemoryPool handle) {
  return call([&] {
    const auto pool = pool_of(handle);
    device::Device& owner = device_of(pool->device());
    require(pool != owner.default_pool());
    if (pool == owner.current_pool()) owner.set_current_pool(nullptr);
    Handles<Pool>::remove(handle);
  });
}

WARPSIM_API CUresult cuMemPoolExportToShareableHandle(void* file, CUmemoryPool pool, CUmemAllocationHandleType type,
                                                      unsigned long long flags) {
  return call([&] {
    require(file != nullptr && flags == 0);
    *static_cast<int*>(file) = pool_of(pool)->export_file(type);
  });
}

WARPSIM_API CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool* pool, void* file, CUmemAllocationHandleType type,
                                                        unsigned long long flags) {
  return call([&] {
    require(pool != nullptr && flags == 0);
    *pool = Handles<Pool>::add<CUmemoryPool>(Pool::import_file(static_cast<int>(memory::address_of(file)), type));
  });
}

WARPSIM_API CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData* data, CUdeviceptr address) {
  return call([&] {
    require(Pool::owner_of(address) != nullptr);
    argument(data) = std::bit_cast<CUmemPoolPtrExportData>(device::export_memory(address));
  });
}

WARPSIM_API CUresult cuMemPoolImportPointer(CUdeviceptr* address, CUmemoryPool pool, CUmemPoolPtrExportData* data) {
  return call([&] {
    require(address != nullptr && pool_of(pool) != nullptr);
    *address = device::import_memory(context(), std::bit_cast<device::IpcHandle>(argument(data)));
  });
}

WARPSIM_API CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return call([&] {
    require(value != nullptr);
    pool_of(pool)->get_attribute(attribute_of(attribute), value);
  });
}

WARPSIM_API CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return call([&] {
    require(value != nullptr);
    pool_of(pool)->set_attribute(attribute_of(attribute), value);
  });
}

WARPSIM_API CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes) {
  return call([&] { pool_of(pool)->trim_to(bytes); });
}

WARPSIM_API CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* accesses, size_t count) {
  return call([&] {
    for (const CUmemAccessDesc& access : std::span(&argument(accesses), count)) {
      pool_of(pool)->set_accessible_from(device_at(access.location), access.flags != CU_MEM_ACCESS_FLAGS_PROT_NONE);
    }
  });
}

WARPSIM_API CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location) {
  return call([&] {
    const bool accessible = pool_of(pool)->accessible_from(device_at(argument(location)));
    argument(flags) = accessible ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE;
  });
}

WARPSIM_API CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool, CUstream stream) {
  return call([&] {
    require(address != nullptr);
    *address = pool_of(pool)->allocate(*stream_of(stream), bytes);
  });
}

WARPSIM_API CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream handle) {
  return call([&] {
    require(address != nullptr);
    const auto stream = stream_of(handle);
    *address = stream->context().device().current_pool()->allocate(*stream, bytes);
  });
}

WARPSIM_API CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return call([&] { device::free_in_order(*stream_of(stream), address); });
}

WARPSIM_API CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                                   CUmemAllocationGranularity_flags /*which*/) {
  return call([&] {
    require(properties != nullptr);
    argument(bytes) = device::kMappingGranularity;
  });
}

/// The address that the program would like is a hint.
WARPSIM_API CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment, CUdeviceptr /*wanted*/,
                                         unsigned long long flags) {
  return call([&] {
    require(address != nullptr && flags == 0);
    *address = device::reserve_addresses(bytes, alignment);
  });
}

WARPSIM_API CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return call([&] { device::free_addresses({address, bytes}); });
}

WARPSIM_API CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes,
                                 const CUmemAllocationProp* properties, unsigned long long flags) {
  return call([&] {
    require(handle != nullptr && flags == 0 && argument(properties).type == CU_MEM_ALLOCATION_TYPE_PINNED);
    require_file_descriptor(properties->requestedHandleTypes);
    *handle = hold(
        std::make_shared<PhysicalMemory>(device_at(properties->location), bytes, properties->requestedHandleTypes));
  });
}

WARPSIM_API CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return call([&] { Handles<Hold>::remove(memory::host_pointer(handle), Status::InvalidValue); });
}

WARPSIM_API CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return call([&] {
    require(handle != nullptr);
    *handle = hold(device::physical_memory_at(memory::address_of(address)));
  });
}

WARPSIM_API CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                            CUmemGenericAllocationHandle handle) {
  return call([&] {
    argument(properties) = {
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .requestedHandleTypes = static_cast<CUmemAllocationHandleType>(held(handle)->handle_types()),
        .location = {CU_MEM_LOCATION_TYPE_DEVICE, held(handle)->device()}};
  });
}

WARPSIM_API CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                              unsigned long long flags) {
  return call([&] {
    require(flags == 0);
    device::map_memory({address, bytes}, held(handle), offset);
  });
}

WARPSIM_API CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return call([&] { device::unmap_memory({address, bytes}); });
}

WARPSIM_API CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* accesses, size_t count) {
  return call([&] {
    for (const CUmemAccessDesc& access : std::span(&argument(accesses), count)) {
      device::set_access({address, bytes}, device_at(access.location), access.flags);
    }
  });
}

WARPSIM_API CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr address) {
  return call([&] { argument(flags) = device::access_at(address, device_at(argument(location))); });
}

WARPSIM_API CUresult cuMemExportToShareableHandle(void* file, CUmemGenericAllocationHandle handle,
                                                  CUmemAllocationHandleType type, unsigned long long flags) {
  return call([&] {
    require_file_descriptor(type);
    require(file != nullptr && flags == 0 && (held(handle)->handle_types() & type) != 0);
    *static_cast<int*>(file) = held(handle)->export_file();
  });
}

WARPSIM_API CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* file,
                                                    CUmemAllocationHandleType type) {
  return call([&] {
    require_file_descriptor(type);
    require(handle != nullptr);
    *handle = hold(std::make_shared<PhysicalMemory>(static_cast<int>(memory::address_of(file))));
  });
}
