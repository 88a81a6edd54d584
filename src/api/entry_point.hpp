#pragma once

#include <string_view>

/// Starts the definition of a CUDA call, at global scope, with the signature that the toolkit's header gives it:
///
///     WARPSIM_API cudaError_t cudaFree(void* pointer) { ... }
///
/// Every name in entry_points/*.txt exists without one, and then fails with a message. NAME_ptsz and NAME_ptds are
/// never written by hand: they call NAME, with `default_stream_is_per_thread()` true.
#define WARPSIM_API extern "C" __attribute__((visibility("default")))

namespace warpsim::api {

/// Whether the call in progress came from code built with `--default-stream per-thread`, where stream 0 is the
/// thread's own stream and not the legacy one.
bool default_stream_is_per_thread();

/// The entry point with exactly this symbol name, such as "cuMemAlloc_v2", or null.
void* find_entry_point(std::string_view name);

}  // namespace warpsim::api
