// Advice about managed memory. It never moves here, so advice is only checked, and kept for the program to read back.

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>

#include "api/runtime/call.hpp"
#include "device/stream.hpp"
#include "device/system.hpp"
#include "memory/address_space.hpp"

using namespace warpsim;
using namespace warpsim::api::runtime;

namespace {

/// It holds for a whole allocation, whichever part it was given for.
struct Advice {
  bool read_mostly = false;
  int preferred = cudaInvalidDeviceId;
  int last_prefetched_to = cudaInvalidDeviceId;
  std::set<int> accessed_by;
};

void with_advice(const void* pointer, std::size_t bytes, const std::function<void(Advice&)>& use) {
  static std::mutex mutex;
  static auto& by_allocation = *new std::map<std::uint64_t, Advice>;

  context();
  const auto allocation = device::System::get().memory().allocation_at(memory::address_of(pointer));
  device::require(allocation && allocation->kind == memory::Kind::Managed && bytes > 0 &&
                  allocation->range.contains(memory::address_of(pointer), bytes));
  const std::scoped_lock lock(mutex);
  use(by_allocation[allocation->id]);
}

int processor_at(cudaMemLocation location) {
  device::require(location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent);
  return location.type == cudaMemLocationTypeDevice ? device::System::get().device(location.id).ordinal()
                                                    : cudaCpuDeviceId;
}

cudaMemLocation location_of(int processor) {
  if (processor == cudaInvalidDeviceId) return {cudaMemLocationTypeInvalid, processor};
  return {processor == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, processor};
}

int single_value(const Advice& advice, cudaMemRangeAttribute attribute) {
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly:
      return advice.read_mostly;
    case cudaMemRangeAttributePreferredLocation:
    case cudaMemRangeAttributePreferredLocationId:
      return advice.preferred;
    case cudaMemRangeAttributePreferredLocationType:
      return location_of(advice.preferred).type;
    case cudaMemRangeAttributeLastPrefetchLocation:
    case cudaMemRangeAttributeLastPrefetchLocationId:
      return advice.last_prefetched_to;
    case cudaMemRangeAttributeLastPrefetchLocationType:
      return location_of(advice.last_prefetched_to).type;
    default:
      throw device::Failure(device::Status::InvalidValue);
  }
}

}  // namespace

WARPSIM_API cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise kind,
                                      cudaMemLocation location) {
  return call([&] {
    with_advice(pointer, bytes, [&](Advice& advice) {
      switch (kind) {
        case cudaMemAdviseSetReadMostly:
          advice.read_mostly = true;
          break;
        case cudaMemAdviseUnsetReadMostly:
          advice.read_mostly = false;
          break;
        case cudaMemAdviseSetPreferredLocation:
          advice.preferred = processor_at(location);
          break;
        case cudaMemAdviseUnsetPreferredLocation:
          advice.preferred = cudaInvalidDeviceId;
          break;
        case cudaMemAdviseSetAccessedBy:
          advice.accessed_by.insert(processor_at(location));
          break;
        case cudaMemAdviseUnsetAccessedBy:
          advice.accessed_by.erase(processor_at(location));
          break;
        default:
          throw device::Failure(device::Status::InvalidValue);
      }
    });
  });
}

WARPSIM_API cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location,
                                             unsigned flags, cudaStream_t stream) {
  return call([&] {
    device::require(stream_of(stream) && flags == 0);
    with_advice(pointer, bytes, [&](Advice& advice) { advice.last_prefetched_to = processor_at(location); });
  });
}

WARPSIM_API cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_bytes, cudaMemRangeAttribute attribute,
                                                 const void* pointer, size_t bytes) {
  return call([&] {
    device::require(data && data_bytes > 0 && data_bytes % sizeof(int) == 0);
    const std::span values(static_cast<int*>(data), data_bytes / sizeof(int));
    with_advice(pointer, bytes, [&](const Advice& advice) {
      if (attribute == cudaMemRangeAttributeAccessedBy) {
        std::ranges::fill(values, cudaInvalidDeviceId);
        std::copy_n(advice.accessed_by.begin(), std::min(advice.accessed_by.size(), values.size()), values.begin());
      } else {
        device::require(values.size() == 1);
        values[0] = single_value(advice, attribute);
      }
    });
  });
}

WARPSIM_API cudaError_t cudaMemRangeGetAttributes(void** data, size_t* data_bytes, cudaMemRangeAttribute* attributes,
                                                  size_t count, const void* pointer, size_t bytes) {
  if (!data || !data_bytes || !attributes) return remember(device::Status::InvalidValue);
  cudaError_t error = cudaSuccess;
  for (std::size_t index = 0; index < count && error == cudaSuccess; ++index) {
    error = cudaMemRangeGetAttribute(data[index], data_bytes[index], attributes[index], pointer, bytes);
  }
  return error;
}

WARPSIM_API cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned flags) {
  return call([&] {
    device::require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle);
    stream_of(stream);
    with_advice(pointer, std::max<std::size_t>(bytes, 1), [](const Advice&) {});
  });
}

// CUDA 12 has the forms above under other names, and under these names forms that take a device's number.

WARPSIM_API cudaError_t cudaMemAdvise_v2(const void* pointer, size_t bytes, cudaMemoryAdvise kind,
                                         cudaMemLocation location) {
  return cudaMemAdvise(pointer, bytes, kind, location);
}

WARPSIM_API cudaError_t cudaMemAdvise_cuda12(const void* pointer, size_t bytes, cudaMemoryAdvise kind, int processor) {
  return cudaMemAdvise(pointer, bytes, kind, location_of(processor));
}

WARPSIM_API cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes, cudaMemLocation location,
                                                unsigned flags, cudaStream_t stream) {
  return cudaMemPrefetchAsync(pointer, bytes, location, flags, stream);
}

WARPSIM_API cudaError_t cudaMemPrefetchAsync_cuda12(const void* pointer, size_t bytes, int processor,
                                                    cudaStream_t stream) {
  return cudaMemPrefetchAsync(pointer, bytes, location_of(processor), 0, stream);
}
