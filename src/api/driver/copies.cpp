// Copies and fills.
#include <optional>

#include "api/driver/conversions.hpp"
#include "device/array.hpp"
#include "device/handles.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;
using device::Copy;
using device::Direction;
using device::Extent;
using device::Pitched;
using device::require;
using memory::address_of;

namespace {

/// One side of a copy, as the driver's structures give it.
struct Side {
  CUmemorytype type;
  const void* host = nullptr;
  CUdeviceptr address = 0;
  CUarray array = nullptr;
  std::uint64_t byte = 0;
  std::uint64_t row = 0;
  std::uint64_t pitch = 0;
  std::uint64_t slice = 0;
  std::uint64_t rows = 0;  // of a slice

  Pitched rows_of(const Extent& extent, bool is_destination) const {
    require(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED);
    if (type == CU_MEMORYTYPE_ARRAY) return device::Handles<device::Array>::get(array)->at(byte, row, slice, extent);
    require(extent.slices <= 1 || rows >= extent.rows);
    const std::uint64_t base = type == CU_MEMORYTYPE_HOST ? address_of(host) : address;
    const Pitched result{base + (slice * rows + row) * pitch + byte, pitch, rows * pitch};
    device::check_rows(result, extent, is_destination, type == CU_MEMORYTYPE_DEVICE);
    return result;
  }
};

Side on_host(const void* pointer) { return {.type = CU_MEMORYTYPE_HOST, .host = pointer}; }
Side on_device(CUdeviceptr address) { return {.type = CU_MEMORYTYPE_DEVICE, .address = address}; }
Side anywhere(CUdeviceptr address) { return {.type = CU_MEMORYTYPE_UNIFIED, .address = address}; }
Side in_array(CUarray array, size_t byte) { return {.type = CU_MEMORYTYPE_ARRAY, .array = array, .byte = byte}; }

Copy between(const Side& to, const Side& from, const Extent& extent) {
  return {to.rows_of(extent, true), from.rows_of(extent, false), extent};
}

Copy to_copy(const CUDA_MEMCPY2D& p) {
  return between({p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, p.dstXInBytes, p.dstY, p.dstPitch},
                 {p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, p.srcXInBytes, p.srcY, p.srcPitch},
                 {p.WidthInBytes, p.Height});
}

template <class Parameters>
Copy to_volume_copy(const Parameters& p) {
  return between(
      {p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, p.dstXInBytes, p.dstY, p.dstPitch, p.dstZ, p.dstHeight},
      {p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, p.srcXInBytes, p.srcY, p.srcPitch, p.srcZ, p.srcHeight},
      {p.WidthInBytes, p.Height, p.Depth});
}

/// A stream for the asynchronous form of a call, or none for the other.
using Queue = std::optional<CUstream>;
constexpr Queue kNow;

device::Call call_of(Queue queue) { return queue ? device::Call::Asynchronous : device::Call::Synchronous; }

template <class MakeCopy>
CUresult submit_copy(Queue queue, const MakeCopy& make_copy) {
  return call([&] {
    const auto stream = stream_of(queue.value_or(nullptr));
    device::copy(*stream, make_copy(), Direction::Inferred, call_of(queue));
  });
}

CUresult copy_bytes(Queue queue, const Side& to, const Side& from, size_t bytes) {
  return submit_copy(queue, [&] { return between(to, from, {bytes}); });
}

template <class Element>
CUresult fill(Queue queue, CUdeviceptr address, Element value, size_t count, size_t pitch = 0, size_t rows = 1) {
  return call([&] {
    require(address % sizeof value == 0 && (rows <= 1 || pitch % sizeof value == 0) &&
            count <= SIZE_MAX / sizeof value);
    const device::Fill work{{address, pitch}, {count * sizeof value, rows}, value, sizeof value};
    device::fill(*stream_of(queue.value_or(nullptr)), work, call_of(queue));
  });
}

}  // namespace

Copy warpsim::api::driver::to_copy(const CUDA_MEMCPY3D& parameters) { return to_volume_copy(parameters); }

WARPSIM_API CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(kNow, anywhere(to), anywhere(from), bytes);
}

WARPSIM_API CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(stream, anywhere(to), anywhere(from), bytes);
}

WARPSIM_API CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext /*to_context*/, CUdeviceptr from,
                                  CUcontext /*from_context*/, size_t bytes) {
  return copy_bytes(kNow, on_device(to), on_device(from), bytes);
}

WARPSIM_API CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext /*to_context*/, CUdeviceptr from,
                                       CUcontext /*from_context*/, size_t bytes, CUstream stream) {
  return copy_bytes(stream, on_device(to), on_device(from), bytes);
}

WARPSIM_API CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return copy_bytes(kNow, on_device(to), on_host(from), bytes);
}

WARPSIM_API CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy_bytes(stream, on_device(to), on_host(from), bytes);
}

WARPSIM_API CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(kNow, on_host(to), on_device(from), bytes);
}

WARPSIM_API CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(stream, on_host(to), on_device(from), bytes);
}

WARPSIM_API CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(kNow, on_device(to), on_device(from), bytes);
}

WARPSIM_API CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(stream, on_device(to), on_device(from), bytes);
}

WARPSIM_API CUresult cuMemcpyHtoA(CUarray to, size_t to_byte, const void* from, size_t bytes) {
  return copy_bytes(kNow, in_array(to, to_byte), on_host(from), bytes);
}

WARPSIM_API CUresult cuMemcpyHtoAAsync(CUarray to, size_t to_byte, const void* from, size_t bytes, CUstream stream) {
  return copy_bytes(stream, in_array(to, to_byte), on_host(from), bytes);
}

WARPSIM_API CUresult cuMemcpyAtoH(void* to, CUarray from, size_t from_byte, size_t bytes) {
  return copy_bytes(kNow, on_host(to), in_array(from, from_byte), bytes);
}

WARPSIM_API CUresult cuMemcpyAtoHAsync(void* to, CUarray from, size_t from_byte, size_t bytes, CUstream stream) {
  return copy_bytes(stream, on_host(to), in_array(from, from_byte), bytes);
}

WARPSIM_API CUresult cuMemcpyDtoA(CUarray to, size_t to_byte, CUdeviceptr from, size_t bytes) {
  return copy_bytes(kNow, in_array(to, to_byte), on_device(from), bytes);
}

WARPSIM_API CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t from_byte, size_t bytes) {
  return copy_bytes(kNow, on_device(to), in_array(from, from_byte), bytes);
}

WARPSIM_API CUresult cuMemcpyAtoA(CUarray to, size_t to_byte, CUarray from, size_t from_byte, size_t bytes) {
  return copy_bytes(kNow, in_array(to, to_byte), in_array(from, from_byte), bytes);
}

WARPSIM_API CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) {
  return submit_copy(kNow, [&] { return to_copy(argument(copy)); });
}

WARPSIM_API CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return submit_copy(stream, [&] { return to_copy(argument(copy)); });
}

WARPSIM_API CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return cuMemcpy2D(copy); }

WARPSIM_API CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) {
  return submit_copy(kNow, [&] { return to_volume_copy(argument(copy)); });
}

WARPSIM_API CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  return submit_copy(stream, [&] { return to_volume_copy(argument(copy)); });
}

WARPSIM_API CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) {
  return submit_copy(kNow, [&] { return to_volume_copy(argument(copy)); });
}

WARPSIM_API CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) {
  return submit_copy(stream, [&] { return to_volume_copy(argument(copy)); });
}

WARPSIM_API CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t count) {
  return fill(kNow, address, value, count);
}

WARPSIM_API CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t count, CUstream stream) {
  return fill(stream, address, value, count);
}

WARPSIM_API CUresult cuMemsetD2D8(CUdeviceptr address, size_t pitch, unsigned char value, size_t count, size_t rows) {
  return fill(kNow, address, value, count, pitch, rows);
}

WARPSIM_API CUresult cuMemsetD2D8Async(CUdeviceptr address, size_t pitch, unsigned char value, size_t count,
                                       size_t rows, CUstream stream) {
  return fill(stream, address, value, count, pitch, rows);
}

WARPSIM_API CUresult cuMemsetD16(CUdeviceptr address, unsigned short value, size_t count) {
  return fill(kNow, address, value, count);
}

WARPSIM_API CUresult cuMemsetD16Async(CUdeviceptr address, unsigned short value, size_t count, CUstream stream) {
  return fill(stream, address, value, count);
}

WARPSIM_API CUresult cuMemsetD2D16(CUdeviceptr address, size_t pitch, unsigned short value, size_t count, size_t rows) {
  return fill(kNow, address, value, count, pitch, rows);
}

WARPSIM_API CUresult cuMemsetD2D16Async(CUdeviceptr address, size_t pitch, unsigned short value, size_t count,
                                        size_t rows, CUstream stream) {
  return fill(stream, address, value, count, pitch, rows);
}

WARPSIM_API CUresult cuMemsetD32(CUdeviceptr address, unsigned value, size_t count) {
  return fill(kNow, address, value, count);
}

WARPSIM_API CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream) {
  return fill(stream, address, value, count);
}

WARPSIM_API CUresult cuMemsetD2D32(CUdeviceptr address, size_t pitch, unsigned value, size_t count, size_t rows) {
  return fill(kNow, address, value, count, pitch, rows);
}

WARPSIM_API CUresult cuMemsetD2D32Async(CUdeviceptr address, size_t pitch, unsigned value, size_t count, size_t rows,
                                        CUstream stream) {
  return fill(stream, address, value, count, pitch, rows);
}
