#pragma once

#include <string_view>

namespace warpsim::api {

// Each names the call to the user, and gives its API's code for "not supported".
int refuse_runtime_call(std::string_view name);
int refuse_driver_call(std::string_view name);
int refuse_cublas_call(std::string_view name);

}  // namespace warpsim::api
