#pragma once

#include <cstdint>

namespace warpsim::api {

/// If the object, loaded at `base`, holds a copy of NVIDIA's runtime, overwrites the start of each of its entry points
/// with a jump to ours.
void redirect_runtime(const char* path, std::uintptr_t base);

/// Whether the object holds a copy of the runtime that `redirect_runtime` cannot see, for want of symbols.
bool holds_stripped_runtime(const char* path);

}  // namespace warpsim::api
