#include "api/runtime/call.hpp"

#include <utility>

#include "device/context.hpp"
#include "device/settings/marks.hpp"
#include "device/stream.hpp"
#include "device/system.hpp"

namespace warpsim::api::runtime {
namespace {

thread_local device::Status last_error = device::Status::Success;

}  // namespace

cudaError_t remember(device::Status status) {
  if (status != device::Status::Success && status != device::Status::NotReady) last_error = status;
  if (status == device::Status::NoBinaryForGpu || status == device::Status::InvalidPtx) {
    device::leave_mark(device::System::get().settings().results_folder, device::Mark::KernelRefused);
  }
  return static_cast<cudaError_t>(status);
}

device::Context& context_even_if_ruined() {
  const device::System& system = device::System::get();
  if (!device::Context::current_or_null()) device::Context::push(system.device(0).hold_primary_context());
  device::Context& current = *device::Context::current_or_null();
  if (!current.active) current.active = true;
  return current;
}

device::Context& context() {
  context_even_if_ruined();
  return device::Context::current();
}

std::shared_ptr<device::Stream> stream_of(cudaStream_t handle) {
  return device::Stream::resolve(handle, context(), default_stream_is_per_thread());
}

}  // namespace warpsim::api::runtime

using namespace warpsim;
using namespace warpsim::api::runtime;

WARPSIM_API cudaError_t cudaPeekAtLastError() { return static_cast<cudaError_t>(last_error); }

WARPSIM_API cudaError_t cudaGetLastError() {
  return static_cast<cudaError_t>(std::exchange(last_error, device::Status::Success));
}

WARPSIM_API const char* cudaGetErrorName(cudaError_t error) {
  return device::runtime_error_name(static_cast<device::Status>(error));
}

WARPSIM_API const char* cudaGetErrorString(cudaError_t error) {
  return device::runtime_error_text(static_cast<device::Status>(error));
}
