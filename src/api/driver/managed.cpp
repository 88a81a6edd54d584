// Advice about managed memory. The two APIs number it alike, and the runtime's calls keep it for both.
#include <cuda_runtime_api.h>

#include "api/driver/call.hpp"
#include "memory/range.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;
using memory::host_pointer;

namespace {

template <class RuntimeCall>
CUresult through_runtime(const RuntimeCall& runtime_call) {
  return call([&] {
    context();
    const cudaError_t error = runtime_call();
    if (error == cudaSuccess) return;
    cudaGetLastError();  // the program did not call the runtime
    throw device::Failure(static_cast<device::Status>(error));
  });
}

cudaMemLocation to_runtime(CUmemLocation location) {
  return {static_cast<cudaMemLocationType>(location.type), location.id};
}

CUmemLocation location_of(CUdevice device) {
  return {device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
}

}  // namespace

WARPSIM_API CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUmemLocation location) {
  return through_runtime([&] {
    return cudaMemAdvise(host_pointer(address), bytes, static_cast<cudaMemoryAdvise>(advice), to_runtime(location));
  });
}

WARPSIM_API CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUmemLocation location, unsigned flags,
                                        CUstream stream) {
  return through_runtime(
      [&] { return cudaMemPrefetchAsync(host_pointer(address), bytes, to_runtime(location), flags, stream); });
}

WARPSIM_API CUresult cuMemRangeGetAttribute(void* value, size_t value_bytes, CUmem_range_attribute attribute,
                                            CUdeviceptr address, size_t bytes) {
  return through_runtime([&] {
    return cudaMemRangeGetAttribute(value, value_bytes, static_cast<cudaMemRangeAttribute>(attribute),
                                    host_pointer(address), bytes);
  });
}

WARPSIM_API CUresult cuMemRangeGetAttributes(void** values, size_t* value_bytes, CUmem_range_attribute* attributes,
                                             size_t count, CUdeviceptr address, size_t bytes) {
  return through_runtime([&] {
    return cudaMemRangeGetAttributes(values, value_bytes, reinterpret_cast<cudaMemRangeAttribute*>(attributes), count,
                                     host_pointer(address), bytes);
  });
}

WARPSIM_API CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t bytes, unsigned flags) {
  return through_runtime([&] { return cudaStreamAttachMemAsync(stream, host_pointer(address), bytes, flags); });
}

// The forms of CUDA 12, which take a device's number.
#undef cuMemAdvise
#undef cuMemPrefetchAsync

WARPSIM_API CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device) {
  return cuMemAdvise_v2(address, bytes, advice, location_of(device));
}

WARPSIM_API CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
  return cuMemPrefetchAsync_v2(address, bytes, location_of(device), 0, stream);
}
