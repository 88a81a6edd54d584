#include "cli/simulation.hpp"

#include <fmt/format.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/progress.hpp"
#include "cli/cuda_source.hpp"
#include "cli/host/terminal.hpp"
#include "device/settings/launch_filter.hpp"
#include "gpu/load.hpp"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr const char* kSanitizerRuntime = WARPSIM_SANITIZER_RUNTIME;  // empty but in a sanitized build
constexpr int kStaticTlsBytes = *kSanitizerRuntime == '\0' ? 6 << 10 : 1 << 20;

bool is_built_in(const std::string& card) {
  return std::ranges::any_of(gpu::built_in_card_names(),
                             [&](const std::string& name) { return strcasecmp(name.c_str(), card.c_str()) == 0; });
}

/// The variable's present value with `first` ahead of it, once, however deeply runs are nested.
std::pair<std::string, std::string> with_first(const char* name, const std::string& first, char separator) {
  const std::string present = environment_variable(name);
  if (present.empty() || present == first) return {name, first};
  return {name, present.starts_with(first + separator) ? present : first + separator + present};
}

/// Watches the launches of a running program, to show their progress and to end one that holds up a Ctrl-C.
class LaunchWatch {
 public:
  explicit LaunchWatch(const fs::path& results) : board_(results) {}

  void note_interruption() { interruption_ = interruption_.value_or(Clock::now()); }
  bool killed_a_process() const { return killed_a_process_; }

  void look() {
    const auto launch = board_.running();
    if (!launch || launch->number != launch_number_) {
      // The program has had control, so an interruption is now its own business.
      interruption_.reset();
      status_.clear();
      launch_number_ = launch ? launch->number : 0;
      launch_seen_ = Clock::now();
    } else if (interruption_ && Clock::now() - *interruption_ > kGrace) {
      // Python, for one, acts on a signal only once the CUDA call has returned.
      // A number from another namespace of processes could be anyone's here.
      killed_a_process_ = getpgid(launch->process) == getpgrp() && kill(launch->process, SIGKILL) == 0;
      interruption_.reset();
    } else if (const std::chrono::duration<double> spent = Clock::now() - launch_seen_; spent > kQuietTime) {
      status_.show(fmt::format("warpsim: launch {}, {}% after {:.0f} s: {}", launch->number,
                               100 * std::min(launch->done, launch->total) / std::max<std::uint64_t>(launch->total, 1),
                               spent.count(), launch->kernel));
    }
  }

 private:
  static constexpr auto kGrace = 500ms;
  static constexpr auto kQuietTime = 1s;

  ProgressBoard board_;
  StatusLine status_;
  std::uint64_t launch_number_ = 0;
  Clock::time_point launch_seen_;
  std::optional<Clock::time_point> interruption_;
  bool killed_a_process_ = false;
};

}  // namespace

Simulation::Simulation(Job job)
    : job_(std::move(job)), card_(gpu::load_card(job_.settings.card, job_.settings.overrides)) {
  device::Settings& settings = job_.settings;
  if (job_.program.empty()) throw Error("name a program to run, or a .cu file; `warpsim --help` shows how");
  if (!job_.nvcc_flags.empty() && !is_cuda_source(job_.program[0])) {
    throw Error("--nvcc-flags is for a .cu file, and {} is not one", job_.program[0]);
  }
  if (settings.mode == device::Settings::Mode::Profile && !card_.timing) {
    throw Error("the card {} has no timing model; use it with `run` or `check`, or profile on --gpu g80", card_.name);
  }
  const device::LaunchFilter refuses_a_bad_pattern(settings);

  settings.results_folder = results();
  if (!is_built_in(settings.card)) {
    // Every process is to see the card as it is now, wherever its working folder and whatever becomes of the file.
    settings.card = results() / (fs::path(settings.card).stem().string() + ".toml");
    settings.overrides.clear();
    write_file(settings.card, gpu::to_toml(card_));
  }
}

Environment Simulation::environment() const {
  const fs::path libraries = library_folder();
  Environment environment = job_.settings.to_environment();
  environment.push_back(with_first("LD_AUDIT", libraries / "libwarpsim-loader.so", ':'));
  environment.push_back(with_first("LD_LIBRARY_PATH", libraries, ':'));
  // With an audit library, glibc sizes static thread-local storage before it has seen the program's own libraries.
  environment.push_back(
      with_first("GLIBC_TUNABLES", fmt::format("glibc.rtld.optional_static_tls={}", kStaticTlsBytes), ':'));
  if (*kSanitizerRuntime != '\0') {
    // The runtime looks up what it wraps as it starts, and a C program such as Python would have no `__cxa_throw` yet.
    environment.push_back(with_first("LD_PRELOAD", fmt::format("{}:libstdc++.so.6", kSanitizerRuntime), ':'));
    environment.push_back(with_first("ASAN_OPTIONS", "detect_leaks=0:protect_shadow_gap=0", ':'));
  }
  if (job_.settings.trace) environment.emplace_back("NVTX_INJECTION64_PATH", libraries / "libcuda.so.1");

  // A cubin holds its PTX only if it was built with line information.
  environment.push_back(with_first("NVCC_APPEND_FLAGS", "-lineinfo", ' '));
  environment.push_back(with_first("PYCUDA_DEFAULT_NVCC_FLAGS", "-lineinfo", ' '));
  environment.emplace_back("CUPY_COMPILE_WITH_PTX", "1");
  environment.emplace_back("TRITON_LIBCUDA_PATH", libraries);
  environment.emplace_back("NUMBA_CUDA_DRIVER", libraries / "libcuda.so.1");
  return environment;
}

std::vector<std::string> Simulation::built_program() const {
  std::vector<std::string> words = job_.program;
  if (is_cuda_source(words[0])) {
    // `-arch=native` asks libcuda for the card.
    Environment environment = job_.settings.to_environment();
    environment.push_back(with_first("LD_LIBRARY_PATH", library_folder(), ':'));
    words[0] = build_cuda_source(words[0], job_.nvcc_flags, results(), std::move(environment));
  }
  return words;
}

Ending Simulation::run(const fs::path& log) const {
  LaunchWatch watch(results());
  Process program({built_program(), environment(), log});
  while (!program.ending()) {
    const auto signal = await_signal(100ms);
    watch.look();
    if (!signal) continue;
    if (!signal->from_terminal) program.send(signal->number);
    if (signal->number == SIGINT && signal->asks_to_end()) watch.note_interruption();
  }
  const Ending ending = *program.ending();
  return ending.signal == SIGKILL && watch.killed_a_process() ? Ending{.signal = SIGINT} : ending;
}

}  // namespace warpsim::cli
