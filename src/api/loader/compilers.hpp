#pragma once

#include <cstdint>
#include <string_view>

namespace warpsim::api {

/// Whether this is one of NVIDIA's libraries that compile kernels at run time.
bool is_compiler_library(std::string_view file_name);

/// What to bind in place of a compiler library's symbol. Its cubins keep their PTX only when built with `-lineinfo`, so
/// the calls that take options get a wrapper that adds it. Any other symbol stays as it is.
std::uintptr_t bind_compiler_symbol(std::string_view name, std::uintptr_t address);

}  // namespace warpsim::api
