#pragma once

#include <array>
#include <climits>

/// Where a route leads until its first use: resolves it, then carries on into the call.
extern "C" __attribute__((visibility("hidden"))) void warpsim_resolve_route();

namespace warpsim::api {

/// The way from one entry point of the runtime to its definition in libcuda.so.1.
/// To take it, load the route's own address into r11 and `jmp *(%r11)`.
struct Route {
  void (*destination)();
  const char* name;
  const char* definition;
};

using Path = std::array<char, PATH_MAX>;

/// The full path of one of warpsim's libraries, which all stand in one folder.
Path own_library(const char* file_name);

}  // namespace warpsim::api
