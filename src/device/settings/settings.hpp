#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace warpsim::device {

inline constexpr unsigned kMostDevices = 16;

/// What the command line asks of the simulated device. It reaches the program, and the program's children, in
/// environment variables.
struct Settings {
  enum class Mode : std::uint8_t { Run, Check, Profile };
  enum class Engine : std::uint8_t { Auto, Interpreter, Jit };

  Mode mode = Mode::Run;
  std::string card = "h100";           ///< A built-in name, or the absolute path of a file.
  std::vector<std::string> overrides;  ///< Each is KEY=VALUE.
  unsigned devices = 1;
  unsigned threads = 0;  ///< Zero for all that the process may use.
  Engine engine = Engine::Auto;
  bool strict = false;
  std::uint64_t seed = 0;  ///< Zero for the usual order of warps and blocks.

  // Which launches `check` and `profile` look at.
  std::string kernel_pattern;  ///< A POSIX extended regular expression, searched for in both forms of the name.
  std::uint64_t launches = 0;  ///< Zero for all.

  // For `profile`.
  bool what_if = false;
  bool sample = false;
  bool warm_caches = false;
  bool trace = false;  ///< Keep the spans of blocks, copies and NVTX ranges.
  unsigned pipeline_sm = 0;
  std::uint64_t pipeline_begin = 0;
  std::uint64_t pipeline_cycles = 0;  ///< Zero for no pipeline window.

  /// Each process appends its results to a file of its own here. Empty if nobody will read them.
  std::string results_folder;

  /// Every variable, as name and value, so that none is inherited from an outer run.
  std::vector<std::pair<std::string, std::string>> to_environment() const;

  /// A variable that is not set keeps its default. Throws an Error that names one that makes no sense.
  static Settings from_environment();

  bool operator==(const Settings&) const = default;
};

}  // namespace warpsim::device
