#include "api/refusal.hpp"

#include <fmt/core.h>

#include "api/runtime/call.hpp"

namespace warpsim::api {

int refuse_driver_call(std::string_view name) {
  device::tell_user(fmt::format("{} is not supported; docs/coverage.md lists the calls that are",
                                name.substr(0, name.find("_cuda12"))));
  return static_cast<int>(device::Status::NotSupported);
}

int refuse_cublas_call(std::string_view name) {
  constexpr int kNotSupported = 15;
  device::tell_user(fmt::format("{} is not supported; docs/cublas.md lists the calls that are", name));
  return kNotSupported;
}

int refuse_runtime_call(std::string_view name) {
  return runtime::remember(static_cast<device::Status>(refuse_driver_call(name)));
}

}  // namespace warpsim::api
