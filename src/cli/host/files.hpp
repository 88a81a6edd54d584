#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

namespace warpsim::cli {

/// The running `warpsim` itself.
std::filesystem::path own_program();

/// PREFIX/lib/warpsim, for PREFIX/bin/warpsim. Throws an Error if the libraries are not there.
std::filesystem::path library_folder();

/// A private folder that is removed with all that it holds. Its path is safe to hand to nvcc's shell.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Refuses, before any work is done, an output that could not be written or that is named twice. Empty names are
/// outputs that were not asked for, and "-" is standard output.
void require_writable(std::initializer_list<std::string> outputs);

/// Whole or not at all.
void write_output(const std::string& output, std::string_view content);

}  // namespace warpsim::cli
