#include "cli/host/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/host/process.hpp"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;

/// Makes a folder of a new name, and gives an empty path if it cannot.
fs::path make_folder_in(const fs::path& parent) {
  std::string name = parent / "warpsim-XXXXXX";
  return mkdtemp(name.data()) != nullptr ? name : std::string();
}

void require_writable(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error) || !path.has_filename()) {
    throw Error("cannot write {}: it is a folder; name a file", path.string());
  }
  const bool exists = fs::exists(path, error);
  if (error) throw Error("cannot write {}: {}", path.string(), error.message());
  if (exists && access(path.c_str(), W_OK) != 0)
    throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
  if (fs::is_other(path, error)) return;

  // Only trying shows whether a folder takes new files: permissions do not tell of /proc, or of root.
  const fs::path folder = (exists ? fs::canonical(path) : fs::absolute(path)).parent_path();
  const fs::path trial = make_folder_in(folder);
  if (trial.empty()) {
    throw Error("cannot write {}: {}", path.string(),
                fs::exists(folder, error) ? "its folder takes no new files" : "its folder does not exist");
  }
  fs::remove(trial, error);
}

}  // namespace

fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }

fs::path library_folder() {
  fs::path folder = own_program().parent_path().parent_path() / "lib" / "warpsim";
  for (const char* name : {"libwarpsim-loader.so", "libcuda.so.1"}) {
    if (!fs::exists(folder / name)) {
      throw Error("{} is missing; bin/ and lib/ must move together, so build or install warpsim again",
                  (folder / name).string());
    }
  }
  if (folder.string().find_first_of(":;") != std::string::npos) {
    throw Error("the dynamic linker cannot take the ':' or ';' in {}; move warpsim to another folder", folder.string());
  }
  return folder;
}

TemporaryFolder::TemporaryFolder() {
  const std::string chosen = environment_variable("TMPDIR");
  if (chosen.starts_with('/') && chosen.find_first_of("$`\"'\\, \n") == std::string::npos)
    path_ = make_folder_in(chosen);
  if (path_.empty()) path_ = make_folder_in("/tmp");
  if (path_.empty()) throw Error("cannot make a folder in /tmp: {}; set TMPDIR to another", std::strerror(errno));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void require_writable(std::initializer_list<std::string> outputs) {
  std::set<fs::path> seen;
  for (const std::string& output : outputs) {
    if (output.empty() || output == "-") continue;
    require_writable(fs::path(output));
    if (!fs::is_other(output) && !seen.insert(fs::weakly_canonical(fs::absolute(output))).second) {
      throw Error("{} is named for two outputs; give each a file of its own", output);
    }
  }
}

void write_output(const std::string& output, std::string_view content) {
  if (output == "-" || output == "/dev/stdout") {
    fmt::print("{}", content);
  } else {
    write_file(output, content);
  }
}

}  // namespace warpsim::cli
