#pragma once

// From the runtime's structures to the device's, for streams and for the nodes of graphs alike.

#include <memory>

#include "api/runtime/call.hpp"
#include "device/allocations.hpp"
#include "device/work.hpp"
#include "exec/texture.hpp"

namespace warpsim::api::runtime {

inline Dim3 to_dim3(dim3 size) { return {size.x, size.y, size.z}; }

/// A kernel's host stub, a cudaKernel_t or a cudaFunction_t, in the current context.
std::shared_ptr<device::Function> function_of(const void* kernel);

/// The host stub that the function was registered with; null if it was not.
const void* stub_of(const device::Function& function);

device::Launch to_launch(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes);

/// The device address of a part of a `__device__`, `__constant__` or `__managed__` variable.
std::uint64_t symbol_address(const void* symbol, std::size_t offset, std::size_t bytes);

/// Throws InvalidMemcpyDirection for a number that is no kind.
device::Direction to_direction(cudaMemcpyKind kind);

/// Its direction is the caller's to check.
device::Copy to_copy(const cudaMemcpy3DParms& parameters);

exec::TexelFormat to_format(const cudaChannelFormatDesc& description);
cudaChannelFormatDesc to_description(const exec::TexelFormat& format);

}  // namespace warpsim::api::runtime
