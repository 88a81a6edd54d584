#include "api/driver/call.hpp"

#include "device/context.hpp"
#include "device/handles.hpp"
#include "device/stream.hpp"
#include "device/system.hpp"

namespace warpsim::api::driver {

using device::Status;

void require_initialised() {
  if (device::System::forked()) device::System::get();  // it says why
  device::require(device::System::started(), Status::NotInitialized);
}

CUresult result_of_exception() noexcept {
  const Status status = device::status_of_exception();
  const bool is_the_runtimes = status > Status::Deinitialized && status < Status::NoDevice;
  return is_the_runtimes ? CUDA_ERROR_INVALID_VALUE : static_cast<CUresult>(status);
}

device::Context& context() { return device::Context::current(); }

std::shared_ptr<device::Context> context_of(CUcontext handle) {
  return device::Handles<device::Context>::get(handle, Status::InvalidContext);
}

device::Device& device_of(CUdevice ordinal) { return device::System::get().device(ordinal); }

std::shared_ptr<device::Stream> stream_of(CUstream handle) {
  // A stream that the program made knows its context, and needs no current one.
  if (auto stream = device::Handles<device::Stream>::find(handle)) {
    stream->context().throw_if_ruined();
    return stream;
  }
  return device::Stream::resolve(handle, context(), default_stream_is_per_thread());
}

}  // namespace warpsim::api::driver
