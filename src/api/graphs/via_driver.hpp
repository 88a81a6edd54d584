#pragma once

#include <cuda.h>

#include <type_traits>

#include "api/runtime/call.hpp"

namespace warpsim::api::graphs {

/// The driver's twin of a handle, an enumerator or a pointer to a structure that both APIs lay out alike.
template <class To, class From>
To twin(From value) {
  if constexpr (std::is_convertible_v<From, To> || std::is_enum_v<To>) {
    return static_cast<To>(value);
  } else {
    return reinterpret_cast<To>(value);
  }
}

/// Makes a driver's call for the runtime. Throws what it answers.
template <class... Parameters, class... Arguments>
void ask_driver(CUresult (*entry_point)(Parameters...), Arguments... arguments) {
  runtime::context_even_if_ruined();
  const auto status = static_cast<device::Status>(entry_point(twin<Parameters>(arguments)...));
  device::require(status == device::Status::Success, status);
}

/// The whole body of a runtime call that is the driver's under another name.
template <class... Parameters, class... Arguments>
cudaError_t via(CUresult (*entry_point)(Parameters...), Arguments... arguments) {
  return runtime::call([&] { ask_driver(entry_point, arguments...); });
}

}  // namespace warpsim::api::graphs
