#include "jit/disk_cache.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpsim::jit {

// An entry is the digest of its key and its object, and then the object.

std::optional<std::string> DiskCache::find(const std::string& key) const {
  try {
    const std::string entry = read_file(place_of(key));
    std::string object = entry.substr(std::min(entry.size(), key.size()));
    if (entry.starts_with(digest(key + object))) return object;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void DiskCache::keep(const std::string& key, const std::string& object) const {
  std::error_code unwritable;
  std::filesystem::create_directories(folder_, unwritable);
  try {
    write_file(place_of(key), digest(key + object) + object);
  } catch (const Error&) {
    return;
  }
}

}  // namespace warpsim::jit
