#include "base/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include "base/error.hpp"

namespace warpsim {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  if (fs::is_directory(path)) throw Error("cannot read {}: it is a folder", path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

void write_file(const fs::path& path, std::string_view content) {
  // A pipe or a device cannot be replaced, and a link should still lead where it led.
  std::error_code error;
  const fs::file_status before = fs::status(path, error);
  const bool in_place = fs::is_other(before);
  const fs::path target = fs::is_regular_file(before) ? fs::canonical(path) : path;
  // A thread's number alone is not unique among the machines or containers that share a folder.
  const std::string draft_name = fmt::format(".warpsim-{}-{:x}.part", gettid(), std::random_device()());
  const fs::path draft = in_place ? path : target.parent_path() / draft_name;

  std::ofstream file(draft, std::ios::binary);
  if (file && fs::is_regular_file(before)) fs::permissions(draft, before.permissions(), error);
  file << content;
  file.close();
  if (file && (in_place || std::rename(draft.c_str(), target.c_str()) == 0)) return;
  const int cause = errno;
  if (!in_place) fs::remove(draft, error);
  throw Error("cannot write {}: {}", path.string(), std::strerror(cause));
}

fs::path cache_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') {
    return fs::path(cache) / "warpsim";
  }
  const char* home = std::getenv("HOME");
  return fs::path(home != nullptr ? home : "/nonexistent") / ".cache" / "warpsim";
}

}  // namespace warpsim
