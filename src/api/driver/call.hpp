#pragma once

// What every entry point of the driver is made from:
//
//     WARPSIM_API CUresult cuStreamSynchronize(CUstream stream) {
//       return call([&] { stream_of(stream)->synchronize(); });
//     }
//
// The header's macros turn a name into its newest version, so `cuMemAlloc` here defines cuMemAlloc_v2.

#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>

#include <memory>

#include "api/arguments.hpp"
#include "api/entry_point.hpp"
#include "device/status.hpp"

namespace warpsim::device {
class Context;
class Device;
class Stream;
}  // namespace warpsim::device

namespace warpsim::api::driver {

using api::argument;
using api::set_if_wanted;

/// Throws NotInitialized before cuInit or the runtime's first call.
void require_initialised();

/// The code for the exception in hand.
CUresult result_of_exception() noexcept;

/// Runs the body of an entry point, and turns whatever it throws into an error code.
template <class Body>
CUresult call(const Body& body) noexcept {
  try {
    require_initialised();
    body();
    return CUDA_SUCCESS;
  } catch (...) {
    return result_of_exception();
  }
}

/// The API's handle for an object that is among the Handles.
template <class Handle>
Handle handle_of(const void* object) {
  return static_cast<Handle>(const_cast<void*>(object));
}

/// The thread's current context. Throws if there is none, and throws its sticky error.
device::Context& context();

std::shared_ptr<device::Context> context_of(CUcontext handle);
device::Device& device_of(CUdevice ordinal);
std::shared_ptr<device::Stream> stream_of(CUstream handle);

}  // namespace warpsim::api::driver
