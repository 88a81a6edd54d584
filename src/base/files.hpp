#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace warpsim {

/// Throws an Error that names the file.
std::string read_file(const std::filesystem::path& path);

/// Writes the file whole or not at all, whoever else writes it meanwhile. Throws an Error that names the file.
void write_file(const std::filesystem::path& path, std::string_view content);

/// Where warpsim keeps what it can make again. It may not exist yet, and may be read-only.
std::filesystem::path cache_folder();

}  // namespace warpsim
