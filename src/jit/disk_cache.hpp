#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace warpsim::jit {

/// Object files by the digest of what they were made from, shared by all runs. It has 4096 places, picked by the key,
/// so it needs no cleaning. An entry that is damaged, or is another key's, counts as absent.
class DiskCache {
 public:
  explicit DiskCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> find(const std::string& key) const;

  /// Does nothing where it cannot write.
  void keep(const std::string& key, const std::string& object) const;

 private:
  std::filesystem::path place_of(const std::string& key) const { return folder_ / key.substr(0, 3); }

  std::filesystem::path folder_;
};

}  // namespace warpsim::jit
