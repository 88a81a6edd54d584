#pragma once

#include <string_view>

namespace warpsim::api {

// Both name the call to the user, and give their API's code for "not supported".
int refuse_runtime_call(std::string_view name);
int refuse_driver_call(std::string_view name);

}  // namespace warpsim::api
