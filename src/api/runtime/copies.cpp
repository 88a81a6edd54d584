// Copies and memsets. Each is described once, and made either by the synchronous call or by its `Async` twin.

#include <algorithm>
#include <optional>

#include "api/runtime/conversions.hpp"
#include "device/array.hpp"
#include "device/handles.hpp"
#include "device/system.hpp"

namespace warpsim::api::runtime {
namespace {

using device::Copy;
using device::Extent;
using device::Pitched;
using memory::address_of;

/// The stream of an `Async` call; nothing for a synchronous one.
using Async = std::optional<cudaStream_t>;
constexpr Async kNow;

device::Call call_kind(Async stream) { return stream ? device::Call::Asynchronous : device::Call::Synchronous; }

cudaError_t copy(cudaMemcpyKind kind, Async stream, const auto& describe) {
  return call([&] {
    const auto target = stream_of(stream.value_or(nullptr));
    const device::Direction direction = to_direction(kind);
    device::copy(*target, describe(), direction, call_kind(stream));
  });
}

std::shared_ptr<device::Array> array_of(cudaArray_const_t handle) {
  return device::Handles<device::Array>::get(handle);
}

Pitched rows_of(const void* pointer, std::size_t pitch, const Extent& extent) {
  device::require(extent.row_bytes <= pitch,
                  extent.rows > 1 ? device::Status::InvalidPitchValue : device::Status::InvalidValue);
  return {address_of(pointer), pitch};
}

/// One side of a three-dimensional copy.
Pitched side_of(cudaArray_t handle, const cudaPitchedPtr& pitched, cudaPos position, const Extent& extent) {
  device::require((handle == nullptr) != (pitched.ptr == nullptr));
  if (handle) return array_of(handle)->at(position.x, position.y, position.z, extent);
  if (extent.rows > 1 || extent.slices > 1) {
    device::require(position.x + extent.row_bytes <= pitched.pitch, device::Status::InvalidPitchValue);
  }
  device::require(extent.slices <= 1 || position.y + extent.rows <= pitched.ysize, device::Status::InvalidPitchValue);
  const std::uint64_t slice_pitch = pitched.pitch * pitched.ysize;
  return {address_of(pitched.ptr) + position.z * slice_pitch + position.y * pitched.pitch + position.x, pitched.pitch,
          slice_pitch};
}

/// The oldest calls treat an array as its rows laid end to end, which is how they lie here.
std::uint64_t run_in_array(cudaArray_const_t handle, std::size_t byte, std::size_t row, std::size_t bytes) {
  const auto array = array_of(handle);
  const std::uint64_t address = array->at(byte, row, 0, {0}).address;
  device::require(memory::Range{array->image().address, array->image().slice_bytes}.contains(address, bytes));
  return address;
}

cudaError_t linear(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, Async stream) {
  return copy(kind, stream, [&] { return Copy::linear(address_of(to), address_of(from), bytes); });
}

cudaError_t peer(void* to, int to_device, const void* from, int from_device, std::size_t bytes, Async stream) {
  return copy(cudaMemcpyDeviceToDevice, stream, [&] {
    device::System::get().device(to_device);
    device::System::get().device(from_device);
    return Copy::linear(address_of(to), address_of(from), bytes);
  });
}

cudaError_t to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset, cudaMemcpyKind kind,
                      Async stream) {
  return copy(kind, stream, [&] {
    device::require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
                    device::Status::InvalidMemcpyDirection);
    return Copy::linear(symbol_address(symbol, offset, bytes), address_of(from), bytes);
  });
}

cudaError_t from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset, cudaMemcpyKind kind,
                        Async stream) {
  return copy(kind, stream, [&] {
    device::require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
                    device::Status::InvalidMemcpyDirection);
    return Copy::linear(address_of(to), symbol_address(symbol, offset, bytes), bytes);
  });
}

cudaError_t rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, Extent extent,
                 cudaMemcpyKind kind, Async stream) {
  return copy(kind, stream,
              [&] { return Copy{rows_of(to, to_pitch, extent), rows_of(from, from_pitch, extent), extent}; });
}

cudaError_t rows_to_array(cudaArray_t to, std::size_t byte, std::size_t row, const void* from, std::size_t pitch,
                          Extent extent, cudaMemcpyKind kind, Async stream) {
  return copy(kind, stream,
              [&] { return Copy{array_of(to)->at(byte, row, 0, extent), rows_of(from, pitch, extent), extent}; });
}

cudaError_t rows_from_array(void* to, std::size_t pitch, cudaArray_const_t from, std::size_t byte, std::size_t row,
                            Extent extent, cudaMemcpyKind kind, Async stream) {
  return copy(kind, stream,
              [&] { return Copy{rows_of(to, pitch, extent), array_of(from)->at(byte, row, 0, extent), extent}; });
}

cudaError_t to_array(cudaArray_t to, std::size_t byte, std::size_t row, const void* from, std::size_t bytes,
                     cudaMemcpyKind kind, Async stream) {
  return copy(kind, stream, [&] { return Copy::linear(run_in_array(to, byte, row, bytes), address_of(from), bytes); });
}

cudaError_t from_array(void* to, cudaArray_const_t from, std::size_t byte, std::size_t row, std::size_t bytes,
                       cudaMemcpyKind kind, Async stream) {
  return copy(kind, stream, [&] { return Copy::linear(address_of(to), run_in_array(from, byte, row, bytes), bytes); });
}

cudaError_t box(const cudaMemcpy3DParms* parameters, Async stream) {
  return copy(parameters ? parameters->kind : cudaMemcpyDefault, stream, [&] { return to_copy(argument(parameters)); });
}

cudaError_t peer_box(const cudaMemcpy3DPeerParms* parameters, Async stream) {
  return copy(cudaMemcpyDeviceToDevice, stream, [&] {
    const cudaMemcpy3DPeerParms& given = argument(parameters);
    device::System::get().device(given.srcDevice);
    device::System::get().device(given.dstDevice);
    return to_copy(
        {given.srcArray, given.srcPos, given.srcPtr, given.dstArray, given.dstPos, given.dstPtr, given.extent});
  });
}

cudaError_t fill(void* pointer, std::size_t pitch, std::size_t rows_in_slice, int value, Extent extent, Async stream) {
  return call([&] {
    const device::Fill work{
        {address_of(pointer), pitch, pitch * rows_in_slice}, extent, static_cast<std::uint8_t>(value)};
    device::fill(*stream_of(stream.value_or(nullptr)), work, call_kind(stream));
  });
}

}  // namespace

device::Direction to_direction(cudaMemcpyKind kind) {
  device::require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, device::Status::InvalidMemcpyDirection);
  return static_cast<device::Direction>(kind);
}

device::Copy to_copy(const cudaMemcpy3DParms& parameters) {
  cudaArray_t array = parameters.srcArray ? parameters.srcArray : parameters.dstArray;
  const std::uint64_t element_bytes = array ? array_of(array)->shape().format.bytes() : 1;
  const Extent extent{parameters.extent.width * element_bytes, parameters.extent.height, parameters.extent.depth};
  // With an array on either side, both positions count its texels. The manual says otherwise; the card does this.
  const auto in_bytes = [&](cudaPos position) { return cudaPos{position.x * element_bytes, position.y, position.z}; };
  return {side_of(parameters.dstArray, parameters.dstPtr, in_bytes(parameters.dstPos), extent),
          side_of(parameters.srcArray, parameters.srcPtr, in_bytes(parameters.srcPos), extent), extent};
}

}  // namespace warpsim::api::runtime

using namespace warpsim::api::runtime;

WARPSIM_API cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return linear(to, from, bytes, kind, kNow);
}

WARPSIM_API cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                        cudaStream_t stream) {
  return linear(to, from, bytes, kind, stream);
}

WARPSIM_API cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return peer(to, to_device, from, from_device, bytes, kNow);
}

WARPSIM_API cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                                            cudaStream_t stream) {
  return peer(to, to_device, from, from_device, bytes, stream);
}

WARPSIM_API cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                                           cudaMemcpyKind kind) {
  return to_symbol(symbol, from, bytes, offset, kind, kNow);
}

WARPSIM_API cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                                cudaMemcpyKind kind, cudaStream_t stream) {
  return to_symbol(symbol, from, bytes, offset, kind, stream);
}

WARPSIM_API cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind) {
  return from_symbol(to, symbol, bytes, offset, kind, kNow);
}

WARPSIM_API cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                                  cudaMemcpyKind kind, cudaStream_t stream) {
  return from_symbol(to, symbol, bytes, offset, kind, stream);
}

WARPSIM_API cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind) {
  return rows(to, to_pitch, from, from_pitch, {width, height}, kind, kNow);
}

WARPSIM_API cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                                          size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return rows(to, to_pitch, from, from_pitch, {width, height}, kind, stream);
}

WARPSIM_API cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t byte, size_t row, const void* from, size_t pitch,
                                            size_t width, size_t height, cudaMemcpyKind kind) {
  return rows_to_array(to, byte, row, from, pitch, {width, height}, kind, kNow);
}

WARPSIM_API cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t byte, size_t row, const void* from,
                                                 size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                                 cudaStream_t stream) {
  return rows_to_array(to, byte, row, from, pitch, {width, height}, kind, stream);
}

WARPSIM_API cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t byte, size_t row,
                                              size_t width, size_t height, cudaMemcpyKind kind) {
  return rows_from_array(to, pitch, from, byte, row, {width, height}, kind, kNow);
}

WARPSIM_API cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t byte,
                                                   size_t row, size_t width, size_t height, cudaMemcpyKind kind,
                                                   cudaStream_t stream) {
  return rows_from_array(to, pitch, from, byte, row, {width, height}, kind, stream);
}

WARPSIM_API cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t byte, size_t row, const void* from, size_t bytes,
                                          cudaMemcpyKind kind) {
  return to_array(to, byte, row, from, bytes, kind, kNow);
}

WARPSIM_API cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t byte, size_t row, const void* from, size_t bytes,
                                               cudaMemcpyKind kind, cudaStream_t stream) {
  return to_array(to, byte, row, from, bytes, kind, stream);
}

WARPSIM_API cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t byte, size_t row, size_t bytes,
                                            cudaMemcpyKind kind) {
  return from_array(to, from, byte, row, bytes, kind, kNow);
}

WARPSIM_API cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t byte, size_t row,
                                                 size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return from_array(to, from, byte, row, bytes, kind, stream);
}

WARPSIM_API cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) { return box(parameters, kNow); }

WARPSIM_API cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return box(parameters, stream);
}

WARPSIM_API cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) { return peer_box(parameters, kNow); }

WARPSIM_API cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t stream) {
  return peer_box(parameters, stream);
}

WARPSIM_API cudaError_t cudaMemset(void* pointer, int value, size_t bytes) {
  return fill(pointer, 0, 0, value, {bytes}, kNow);
}

WARPSIM_API cudaError_t cudaMemsetAsync(void* pointer, int value, size_t bytes, cudaStream_t stream) {
  return fill(pointer, 0, 0, value, {bytes}, stream);
}

WARPSIM_API cudaError_t cudaMemset2D(void* pointer, size_t pitch, int value, size_t width, size_t height) {
  return fill(pointer, pitch, 0, value, {width, height}, kNow);
}

WARPSIM_API cudaError_t cudaMemset2DAsync(void* pointer, size_t pitch, int value, size_t width, size_t height,
                                          cudaStream_t stream) {
  return fill(pointer, pitch, 0, value, {width, height}, stream);
}

WARPSIM_API cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fill(to.ptr, to.pitch, to.ysize, value, {extent.width, extent.height, extent.depth}, kNow);
}

WARPSIM_API cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return fill(to.ptr, to.pitch, to.ysize, value, {extent.width, extent.height, extent.depth}, stream);
}

WARPSIM_API cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_byte, size_t to_row, cudaArray_const_t from,
                                                 size_t from_byte, size_t from_row, size_t width, size_t height,
                                                 cudaMemcpyKind kind) {
  return copy(kind, kNow, [&] {
    const Extent extent{width, height};
    return Copy{array_of(to)->at(to_byte, to_row, 0, extent), array_of(from)->at(from_byte, from_row, 0, extent),
                extent};
  });
}

WARPSIM_API cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_byte, size_t to_row, cudaArray_const_t from,
                                               size_t from_byte, size_t from_row, size_t bytes, cudaMemcpyKind kind) {
  return copy(kind, kNow, [&] {
    return Copy::linear(run_in_array(to, to_byte, to_row, bytes), run_in_array(from, from_byte, from_row, bytes),
                        bytes);
  });
}

/// The attributes are hints, and what they would allow later is done in stream order.
WARPSIM_API cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes,
                                             size_t count, cudaMemcpyAttributes*, size_t*, size_t,
                                             cudaStream_t stream) {
  if (!to || !from || !bytes) return remember(warpsim::device::Status::InvalidValue);
  cudaError_t error = cudaSuccess;
  for (std::size_t index = 0; index < count && error == cudaSuccess; ++index) {
    error = linear(to[index], from[index], bytes[index], cudaMemcpyDefault, stream);
  }
  return error;
}

WARPSIM_API cudaError_t cudaMemcpyBatchAsync_cuda12(void** to, void** from, size_t* bytes, size_t count,
                                                    cudaMemcpyAttributes* hints, size_t* hint_indices,
                                                    size_t hint_count, size_t* failed, cudaStream_t stream) {
  set_if_wanted(failed, SIZE_MAX);
  return cudaMemcpyBatchAsync(to, from, bytes, count, hints, hint_indices, hint_count, stream);
}
