#pragma once

// cuBLAS's own headers come only with its library, so its enumerations and handles are declared here by number.

#include <functional>
#include <optional>
#include <string_view>

#include "api/cublas/matrix.hpp"
#include "api/entry_point.hpp"

namespace warpsim::api::cublas {

/// Numbered as cublasStatus_t.
enum class Result : int {
  Success = 0,
  NotInitialized = 1,
  AllocationFailed = 3,
  InvalidValue = 7,
  ExecutionFailed = 13,
  NotSupported = 15,
};

/// An argument such as alpha, which the host's pointer mode reads at the call, and the device's in the stream.
class Scalar {
 public:
  Scalar(const void* address, Element element, bool on_device);

  template <class T>
  T get(device::RoutineMemory& memory) const {
    const Complex value = value_ ? *value_ : load<Complex>(&memory, stored_).values.front();
    if constexpr (std::is_same_v<T, double>) {
      return value.real();
    } else {
      return value;
    }
  }

 private:
  Stored stored_;
  std::optional<Complex> value_;
};

struct Handle {
  void* stream = nullptr;
  int pointer_mode = 0;  ///< 1 where scalars and results are in device memory.
  int math_mode = 0;
  int atomics_mode = 0;

  Scalar scalar(const void* address, Element element) const { return {address, element, pointer_mode == 1}; }

  /// Queues a routine on the stream. `body` is called as `body(memory, T{})`, where T is Complex or double.
  template <class Body>
  void submit(std::string_view name, Element element, Body body) const {
    queue(name, [element, body](device::RoutineMemory& memory) {
      is_complex(element) ? body(memory, Complex{}) : body(memory, double{});
    });
  }

  /// The same for a body that returns one number, for which a host that wants it waits.
  template <class Body>
  void reduce(std::string_view name, Element element, const Stored& result, Body body) const {
    device::require(result.address != nullptr);
    submit(name, element, [body, result, on_device = pointer_mode == 1](device::RoutineMemory& memory, auto number) {
      store<Complex>(on_device ? &memory : nullptr, result, {body(memory, number)});
    });
    if (pointer_mode == 0) wait();
  }

 private:
  void queue(std::string_view name, std::function<void(device::RoutineMemory&)> body) const;
  void wait() const;
};

/// Runs the body of an entry point with its handle, and turns whatever it throws into a status.
Result call(const void* handle, const std::function<void(Handle&)>& body) noexcept;

}  // namespace warpsim::api::cublas
