#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/host/process.hpp"

namespace warpsim::cli {

bool is_cuda_source(const std::filesystem::path& program);

/// On PATH, or where a toolkit usually is.
std::optional<std::filesystem::path> find_nvcc();

/// The program that nvcc makes of a .cu file, from the cache if neither it nor any header has changed. `flags` follow
/// those of a first line `// nvcc: FLAGS`. A program that cannot be cached is left in `scratch`.
std::filesystem::path build_cuda_source(const std::filesystem::path& source, const std::string& flags,
                                        const std::filesystem::path& scratch, Environment environment);

}  // namespace warpsim::cli
