// The cache holds a folder for each source file and way of building it:
//   programs/RECIPE/inputs          the files that the last build read, one a line
//   programs/RECIPE/CONTENTS/NAME   the program, under a digest of what those files held

#include "cli/cuda_source.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <sstream>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/host/files.hpp"
#include "cli/host/terminal.hpp"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;

std::string flags_in_first_line(std::string_view text) {
  constexpr std::string_view kLead = "// nvcc:";
  text = without_byte_order_mark(text);
  return text.starts_with(kLead) ? std::string(text.substr(kLead.size(), text.find_first_of("\r\n") - kLead.size()))
                                 : "";
}

/// Everything but the files' contents that decides what nvcc makes.
std::string recipe_of(const fs::path& nvcc, const fs::path& source, const std::vector<std::string>& flags) {
  std::string recipe =
      fmt::format("{}\n{}\n{}\n{}\n", fs::canonical(nvcc).string(),
                  fs::last_write_time(nvcc).time_since_epoch().count(), source.string(), shell_line(flags));
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH"}) {
    recipe += environment_variable(name) + '\n';
  }
  return digest(recipe);
}

/// The prerequisites in a rule that nvcc wrote for `make`: one a line, with a backslash before each space.
std::vector<std::string> prerequisites(const std::string& rule) {
  std::vector<std::string> files;
  std::istringstream lines(rule);
  std::string line;
  std::getline(lines, line);  // the target, and the file that we wrote ourselves
  while (std::getline(lines, line) && !line.empty()) {
    if (line.ends_with(" \\")) line.resize(line.size() - 2);
    line.erase(0, line.find_first_not_of(' '));
    for (std::size_t at = 0; (at = line.find("\\ ", at)) != std::string::npos;) line.erase(at, 1);
    files.push_back(line);
  }
  return files;
}

class CacheEntry {
 public:
  CacheEntry(const std::string& recipe, const fs::path& source)
      : folder_(cache_folder() / "programs" / recipe), name_(source.stem()) {}

  std::optional<fs::path> find() const try {
    std::vector<std::string> inputs;
    std::istringstream lines(read_file(folder_ / "inputs"));
    for (std::string line; std::getline(lines, line);) inputs.push_back(line);
    return find_program(place_for(inputs));
  } catch (const std::exception&) {
    return std::nullopt;
  }

  /// Nothing if the cache is read-only or full.
  std::optional<fs::path> store(const fs::path& program, const std::vector<std::string>& inputs) const try {
    const fs::path place = place_for(inputs);
    fs::create_directories(place.parent_path());
    const fs::path draft = place.parent_path() / fmt::format(".{}.part", getpid());
    fs::copy_file(program, draft, fs::copy_options::overwrite_existing);
    fs::rename(draft, place);
    write_file(folder_ / "inputs", fmt::format("{}\n", fmt::join(inputs, "\n")));
    for (const auto& older : fs::directory_iterator(folder_)) {
      if (older.is_directory() && older != place.parent_path()) fs::remove_all(older);
    }
    return find_program(place);
  } catch (const std::exception&) {
    return std::nullopt;
  }

 private:
  fs::path place_for(const std::vector<std::string>& inputs) const {
    std::string contents;
    for (const std::string& input : inputs) contents += digest(read_file(input));
    return folder_ / digest(contents) / name_;
  }

  fs::path folder_;
  fs::path name_;
};

/// nvcc hands its file names to a shell. So it is given a file of ours, and only the preprocessor sees the user's name.
std::string include_line(const std::string& source) {
  const auto lacks = [&](const char* letters) { return source.find_first_of(letters) == std::string::npos; };
  if (lacks("\"\n\r")) return fmt::format("#include \"{}\"\n", source);
  if (lacks(">\n\r")) return fmt::format("#include <{}>\n", source);
  throw Error("a compiler cannot take the name {}; rename the file or its folder", source);
}

}  // namespace

bool is_cuda_source(const fs::path& program) { return program.extension() == ".cu" || program.extension() == ".CU"; }

std::optional<fs::path> find_nvcc() {
  if (auto nvcc = find_program("nvcc")) return nvcc;
  for (const fs::path& toolkit :
       {fs::path(environment_variable("CUDA_HOME")), cache_folder() / "cuda", fs::path("/usr/local/cuda")}) {
    if (auto nvcc = find_program(toolkit / "bin" / "nvcc"); nvcc && !toolkit.empty()) return nvcc;
  }
  return std::nullopt;
}

fs::path build_cuda_source(const fs::path& source, const std::string& flags, const fs::path& scratch,
                           Environment environment) {
  const std::vector<std::string> all_flags = split_words(flags_in_first_line(read_file(source)) + ' ' + flags);
  const auto nvcc = find_nvcc();
  if (!nvcc) {
    throw Error(
        "building {} needs nvcc, which is not on PATH; get the CUDA toolkit, for example with "
        "`conda install -c conda-forge cuda-nvcc`",
        source.string());
  }
  const fs::path full_name = fs::canonical(fs::absolute(source).parent_path()) / source.filename();
  const CacheEntry entry(recipe_of(*nvcc, full_name, all_flags), source);
  if (const auto program = entry.find()) return *program;

  const fs::path folder = scratch / "nvcc";
  fs::create_directory(folder);
  write_file(folder / "main.cu", include_line(full_name));
  environment.emplace_back("TMPDIR", folder);
  Command command{{*nvcc, "-g", folder / "main.cu", "-o", folder / "program", "-MMD", "-MF", folder / "inputs.d"},
                  std::move(environment),
                  folder / "log"};
  if (std::ranges::count(all_flags, "-G") == 0) command.words.emplace_back("-lineinfo");
  command.words.insert(command.words.end(), all_flags.begin(), all_flags.end());

  StatusLine status;
  status.show(fmt::format("warpsim: building {}", source.string()));
  const Ending ending = run_tool(command);
  status.clear();
  std::fputs(read_file(command.log).c_str(), stderr);
  if (!ending.succeeded()) {
    throw Error("nvcc cannot build {}; mend what it reports above, or give it more flags with --nvcc-flags",
                source.string());
  }

  // nvcc lists the headers of one source only, and a file that changed during the build may not be what was read.
  std::vector<std::string> inputs = prerequisites(read_file(folder / "inputs.d"));
  inputs.push_back(full_name);
  std::error_code error;
  const auto is_file = [&](const std::string& flag) { return fs::is_regular_file(flag, error); };
  const auto is_older = [&](const std::string& input) {
    return fs::last_write_time(input, error) <= fs::last_write_time(folder / "main.cu");
  };
  const bool settled = std::ranges::none_of(all_flags, is_file) && std::ranges::all_of(inputs, is_older);
  return (settled ? entry.store(folder / "program", inputs) : std::nullopt).value_or(folder / "program");
}

}  // namespace warpsim::cli
