// Handles, their settings, and the calls that only copy.
#include "api/cublas/handle.hpp"

#include <algorithm>
#include <array>

#include "api/runtime/call.hpp"
#include "device/allocations.hpp"
#include "device/handles.hpp"
#include "device/system.hpp"

namespace warpsim::api::cublas {

using device::require;
using device::Status;

namespace {

Result guarded(const std::function<void()>& body) noexcept {
  try {
    body();
    return Result::Success;
  } catch (...) {
    switch (device::status_of_exception()) {
        // clang-format off
      case Status::InvalidValue: return Result::InvalidValue;
      case Status::OutOfMemory: return Result::AllocationFailed;
      case Status::NotSupported: return Result::NotSupported;
      case Status::NotInitialized: case Status::NoDevice: return Result::NotInitialized;
      default: return Result::ExecutionFailed;
        // clang-format on
    }
  }
}

Result copy_matrix(int rows, int columns, int bytes, const void* from, int from_step, void* to, int to_step,
                   std::optional<cudaStream_t> stream) {
  return guarded([&] {
    require(rows >= 0 && columns >= 0 && bytes > 0 && from_step > 0 && to_step > 0);
    const std::uint64_t size = bytes;
    const device::Copy work{{memory::address_of(to), to_step * size},
                            {memory::address_of(from), from_step * size},
                            {rows * size, static_cast<std::uint64_t>(columns)}};
    device::copy(*runtime::stream_of(stream.value_or(nullptr)), work, device::Direction::Inferred,
                 stream ? device::Call::Asynchronous : device::Call::Synchronous);
  });
}

struct StatusWords {
  int number;
  const char* name;
  const char* meaning;
};

const StatusWords& words_of(int status) {
  static constexpr std::array<StatusWords, 10> kWords = {{
      {0, "CUBLAS_STATUS_SUCCESS", "success"},
      {1, "CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
      {3, "CUBLAS_STATUS_ALLOC_FAILED", "an allocation failed"},
      {7, "CUBLAS_STATUS_INVALID_VALUE", "an argument is invalid"},
      {8, "CUBLAS_STATUS_ARCH_MISMATCH", "the device lacks a feature"},
      {11, "CUBLAS_STATUS_MAPPING_ERROR", "an access to device memory failed"},
      {13, "CUBLAS_STATUS_EXECUTION_FAILED", "the routine failed to run"},
      {14, "CUBLAS_STATUS_INTERNAL_ERROR", "an internal operation failed"},
      {15, "CUBLAS_STATUS_NOT_SUPPORTED", "the operation is not supported"},
      {-1, "CUBLAS_STATUS_UNKNOWN", "an unknown status"},
  }};
  return *std::find_if(kWords.begin(), kWords.end() - 1,
                       [&](const StatusWords& each) { return each.number == status; });
}

}  // namespace

Scalar::Scalar(const void* address, Element element, bool on_device) : stored_{address, element} {
  require(address != nullptr);
  if (on_device) return;
  if (device::residence_of(memory::address_of(address)) == device::Residence::Device) {
    throw device::Failure(Status::InvalidValue,
                          "a scalar for cuBLAS is in device memory, but the pointer mode is the host's");
  }
  value_ = load<Complex>(nullptr, stored_).values.front();
}

void Handle::queue(std::string_view name, std::function<void(device::RoutineMemory&)> body) const {
  const std::string plain(name.substr(0, name.find("_v2")));
  runtime::stream_of(static_cast<cudaStream_t>(stream))->submit(device::Routine{plain, std::move(body)});
}

void Handle::wait() const { runtime::stream_of(static_cast<cudaStream_t>(stream))->synchronize(); }

Result call(const void* handle, const std::function<void(Handle&)>& body) noexcept {
  return guarded([&] { body(*device::Handles<Handle>::get(handle, Status::NotInitialized)); });
}

}  // namespace warpsim::api::cublas

using namespace warpsim;
using namespace warpsim::api::cublas;
using api::argument;

WARPSIM_API Result cublasCreate_v2(Handle** handle) {
  return guarded([&] {
    api::runtime::context();
    require(handle != nullptr);
    *handle = device::Handles<Handle>::add(std::make_shared<Handle>());
  });
}

WARPSIM_API Result cublasDestroy_v2(Handle* handle) {
  return guarded([&] { device::Handles<Handle>::remove(handle, Status::NotInitialized); });
}

/// cuBLAS 13.0.0 is 130000.
WARPSIM_API Result cublasGetVersion_v2(Handle* /*handle*/, int* version) {
  return guarded([&] { argument(version) = device::kDriverVersion * 10; });
}

/// Property 0 is the major version; the minor one and the patch level follow.
WARPSIM_API Result cublasGetProperty(int property, int* value) {
  return guarded([&] { argument(value) = property == 0 ? device::kDriverVersion / 1000 : 0; });
}

WARPSIM_API const char* cublasGetStatusName(int status) { return words_of(status).name; }
WARPSIM_API const char* cublasGetStatusString(int status) { return words_of(status).meaning; }

WARPSIM_API Result cublasSetStream_v2(Handle* handle, void* stream) {
  return call(handle, [&](Handle& self) { self.stream = stream; });
}

WARPSIM_API Result cublasGetStream_v2(Handle* handle, void** stream) {
  return call(handle, [&](Handle& self) { argument(stream) = self.stream; });
}

WARPSIM_API Result cublasSetPointerMode_v2(Handle* handle, int mode) {
  return call(handle, [&](Handle& self) {
    require(mode == 0 || mode == 1);
    self.pointer_mode = mode;
  });
}

WARPSIM_API Result cublasGetPointerMode_v2(Handle* handle, int* mode) {
  return call(handle, [&](Handle& self) { argument(mode) = self.pointer_mode; });
}

// These modes allow less precision, or another order of sums. They never require it.
WARPSIM_API Result cublasSetMathMode(Handle* handle, int mode) {
  return call(handle, [&](Handle& self) { self.math_mode = mode; });
}

WARPSIM_API Result cublasGetMathMode(Handle* handle, int* mode) {
  return call(handle, [&](Handle& self) { argument(mode) = self.math_mode; });
}

WARPSIM_API Result cublasSetAtomicsMode(Handle* handle, int mode) {
  return call(handle, [&](Handle& self) { self.atomics_mode = mode; });
}

WARPSIM_API Result cublasGetAtomicsMode(Handle* handle, int* mode) {
  return call(handle, [&](Handle& self) { argument(mode) = self.atomics_mode; });
}

/// The routines need none.
WARPSIM_API Result cublasSetWorkspace_v2(Handle* handle, void* /*workspace*/, std::size_t /*bytes*/) {
  return call(handle, [](Handle& /*self*/) {});
}

#define WARPSIM_COPIES(verb)                                                                                           \
  WARPSIM_API Result cublas##verb##Vector(int length, int bytes, const void* from, int from_step, void* to,            \
                                          int to_step) {                                                               \
    return copy_matrix(1, length, bytes, from, from_step, to, to_step, std::nullopt);                                  \
  }                                                                                                                    \
  WARPSIM_API Result cublas##verb##VectorAsync(int length, int bytes, const void* from, int from_step, void* to,       \
                                               int to_step, cudaStream_t stream) {                                     \
    return copy_matrix(1, length, bytes, from, from_step, to, to_step, stream);                                        \
  }                                                                                                                    \
  WARPSIM_API Result cublas##verb##Matrix(int rows, int columns, int bytes, const void* from, int from_step, void* to, \
                                          int to_step) {                                                               \
    return copy_matrix(rows, columns, bytes, from, from_step, to, to_step, std::nullopt);                              \
  }                                                                                                                    \
  WARPSIM_API Result cublas##verb##MatrixAsync(int rows, int columns, int bytes, const void* from, int from_step,      \
                                               void* to, int to_step, cudaStream_t stream) {                           \
    return copy_matrix(rows, columns, bytes, from, from_step, to, to_step, stream);                                    \
  }

WARPSIM_COPIES(Set)
WARPSIM_COPIES(Get)
