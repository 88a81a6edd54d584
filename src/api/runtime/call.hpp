#pragma once

// What every entry point of the runtime is made from:
//
//     WARPSIM_API cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
//       return call([&] { stream_of(stream)->synchronize(); });
//     }

#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

#include <memory>

#include "api/arguments.hpp"
#include "api/entry_point.hpp"
#include "device/status.hpp"

namespace warpsim::device {
class Context;
class Stream;
}  // namespace warpsim::device

namespace warpsim::api::runtime {

using api::argument;
using api::set_if_wanted;

/// Makes `status` the thread's last error, unless it is a success or NotReady, and returns it.
cudaError_t remember(device::Status status);

/// Runs the body of an entry point, and turns whatever it throws into an error code.
template <class Body>
cudaError_t call(const Body& body) noexcept {
  try {
    body();
    return cudaSuccess;
  } catch (...) {
    return remember(device::status_of_exception());
  }
}

/// The thread's current context, which is the first device's primary one if it had none. Throws its sticky error.
device::Context& context();

/// The same without the sticky error, for the calls that still work after a fault.
device::Context& context_even_if_ruined();

std::shared_ptr<device::Stream> stream_of(cudaStream_t handle);

}  // namespace warpsim::api::runtime
