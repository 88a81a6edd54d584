// Stream-ordered allocation.

#include <bit>
#include <span>

#include "api/runtime/call.hpp"
#include "device/context.hpp"
#include "device/handles.hpp"
#include "device/ipc.hpp"
#include "device/pool.hpp"
#include "device/system.hpp"
#include "memory/range.hpp"

using namespace warpsim;
using namespace warpsim::api::runtime;
using device::Pool;

namespace {

std::shared_ptr<Pool> pool_of(cudaMemPool_t handle) {
  return device::Handles<Pool>::get(handle, device::Status::InvalidValue);
}

cudaMemPool_t handle_of(const std::shared_ptr<Pool>& pool) { return reinterpret_cast<cudaMemPool_t>(pool.get()); }

device::Device& device_of(int ordinal) { return device::System::get().device(ordinal); }

device::Device& device_at(const cudaMemLocation& location) {
  device::require(location.type == cudaMemLocationTypeDevice);
  return device_of(location.id);
}

void require_pinned(cudaMemAllocationType type) {
  if (type == cudaMemAllocationTypeManaged) {
    throw device::Failure(device::Status::NotSupported, "pools of managed memory are not supported");
  }
  device::require(type == cudaMemAllocationTypePinned);
}

}  // namespace

WARPSIM_API cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return call([&] {
    argument(pointer) = nullptr;
    *pointer = memory::host_pointer(pool_of(pool)->allocate(*stream_of(stream), bytes));
  });
}

WARPSIM_API cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t handle) {
  return call([&] {
    const auto stream = stream_of(handle);
    argument(pointer) = nullptr;
    *pointer = memory::host_pointer(stream->context().device().current_pool()->allocate(*stream, bytes));
  });
}

WARPSIM_API cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call([&] { device::free_in_order(*stream_of(stream), memory::address_of(pointer)); });
}

WARPSIM_API cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call([&] {
    const cudaMemLocation& location = argument(properties).location;
    require_pinned(properties->allocType);
    const bool on_host = location.type == cudaMemLocationTypeHost || location.type == cudaMemLocationTypeHostNuma;
    const int ordinal = (on_host ? context().device() : device_at(location)).ordinal();
    argument(pool) = device::Handles<Pool>::add<cudaMemPool_t>(
        std::make_shared<Pool>(ordinal, on_host, properties->maxSize, properties->handleTypes));
  });
}

WARPSIM_API cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return call([&] {
    const auto pool = pool_of(handle);
    device::Device& owner = device_of(pool->device());
    device::require(pool != owner.default_pool());
    if (pool == owner.current_pool()) owner.set_current_pool(nullptr);
    device::Handles<Pool>::remove(handle);
  });
}

WARPSIM_API cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int ordinal) {
  return call([&] { argument(pool) = handle_of(device_of(ordinal).default_pool()); });
}

WARPSIM_API cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int ordinal) {
  return call([&] { argument(pool) = handle_of(device_of(ordinal).current_pool()); });
}

WARPSIM_API cudaError_t cudaDeviceSetMemPool(int ordinal, cudaMemPool_t pool) {
  return call([&] { device_of(ordinal).set_current_pool(pool_of(pool)); });
}

WARPSIM_API cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* location,
                                                 cudaMemAllocationType type) {
  return call([&] {
    require_pinned(type);
    argument(pool) = handle_of(device_at(argument(location)).default_pool());
  });
}

WARPSIM_API cudaError_t cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type) {
  return call([&] {
    require_pinned(type);
    argument(pool) = handle_of(device_at(argument(location)).current_pool());
  });
}

WARPSIM_API cudaError_t cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type, cudaMemPool_t pool) {
  return call([&] {
    require_pinned(type);
    device_at(argument(location)).set_current_pool(pool_of(pool));
  });
}

WARPSIM_API cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) {
  return call([&] { pool_of(pool)->trim_to(bytes); });
}

WARPSIM_API cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call([&] { pool_of(pool)->get_attribute(static_cast<Pool::Attribute>(attribute), value); });
}

WARPSIM_API cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call([&] { pool_of(pool)->set_attribute(static_cast<Pool::Attribute>(attribute), value); });
}

WARPSIM_API cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* accesses, size_t count) {
  return call([&] {
    for (const cudaMemAccessDesc& access : std::span(&argument(accesses), count)) {
      pool_of(pool)->set_accessible_from(device_at(access.location).ordinal(),
                                         access.flags != cudaMemAccessFlagsProtNone);
    }
  });
}

WARPSIM_API cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location) {
  return call([&] {
    const bool accessible = pool_of(pool)->accessible_from(device_at(argument(location)).ordinal());
    argument(flags) = accessible ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
  });
}

WARPSIM_API cudaError_t cudaMemPoolExportToShareableHandle(void* file, cudaMemPool_t pool,
                                                           cudaMemAllocationHandleType type, unsigned flags) {
  return call([&] {
    device::require(file && flags == 0);
    *static_cast<int*>(file) = pool_of(pool)->export_file(type);
  });
}

WARPSIM_API cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t* pool, void* file,
                                                             cudaMemAllocationHandleType type, unsigned flags) {
  return call([&] {
    device::require(pool && flags == 0);
    *pool =
        device::Handles<Pool>::add<cudaMemPool_t>(Pool::import_file(static_cast<int>(memory::address_of(file)), type));
  });
}

WARPSIM_API cudaError_t cudaMemPoolExportPointer(cudaMemPoolPtrExportData* data, void* pointer) {
  return call([&] {
    context();
    device::require(Pool::owner_of(memory::address_of(pointer)) != nullptr);
    argument(data) = std::bit_cast<cudaMemPoolPtrExportData>(device::export_memory(memory::address_of(pointer)));
  });
}

WARPSIM_API cudaError_t cudaMemPoolImportPointer(void** pointer, cudaMemPool_t pool, cudaMemPoolPtrExportData* data) {
  return call([&] {
    device::require(pointer && pool_of(pool));
    *pointer = memory::host_pointer(device::import_memory(context(), std::bit_cast<device::IpcHandle>(argument(data))));
  });
}
