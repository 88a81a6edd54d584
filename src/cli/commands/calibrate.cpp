#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>
#include <string>

#include "base/error.hpp"
#include "base/files.hpp"
#include "calibrate/derive.hpp"
#include "calibrate/microbenchmarks.hpp"
#include "cli/commands/commands.hpp"
#include "cli/cuda_source.hpp"
#include "gpu/load.hpp"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kOldestCapability = 75;  // the microbenchmarks use tensor cores

[[noreturn]] void refuse(std::string_view reason) {
  throw Error(
      "calibrate needs a real NVIDIA card, and {}; run it on a machine that has one, or give it a record from "
      "there with --from FILE",
      reason);
}

/// The compute capability of the first card that NVIDIA's own driver offers: 90 for 9.0.
int real_capability() {
  constexpr int kMajor = 75;  // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR; the minor follows it
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (driver == nullptr) refuse("this machine has no driver for one (libcuda.so.1)");
  const auto initialise = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  const auto attribute = reinterpret_cast<int (*)(int*, int, int)>(dlsym(driver, "cuDeviceGetAttribute"));
  Dl_info library{};
  if (initialise == nullptr || attribute == nullptr || dladdr(reinterpret_cast<void*>(initialise), &library) == 0) {
    refuse("this machine's libcuda.so.1 is no driver");
  }
  if (fs::canonical(library.dli_fname).parent_path().filename() == "warpsim")
    refuse("the libcuda.so.1 found is warpsim's own");
  int major = 0;
  int minor = 0;
  if (initialise(0) != 0 || attribute(&major, kMajor, 0) != 0 || attribute(&minor, kMajor + 1, 0) != 0)
    refuse("the driver finds none");
  return 10 * major + minor;
}

/// What the tool printed.
std::string output_of(std::vector<std::string> words, std::string_view doing, const fs::path& folder) {
  const fs::path log = folder / fmt::format("{}.log", fs::path(words[0]).filename().string());
  const Ending ending = run_tool({std::move(words), {{"TMPDIR", folder}}, log});
  std::string output = read_file(log);
  if (!ending.succeeded()) throw Error("{} the microbenchmarks failed ({}):\n{}", doing, ending.describe(), output);
  return output;
}

std::string measure(const fs::path& folder) {
  const int capability = real_capability();
  if (capability < kOldestCapability) {
    throw Error("calibrate needs a card of compute capability 7.5 or later, and this one has {}.{}", capability / 10,
                capability % 10);
  }
  const std::optional<fs::path> nvcc = find_nvcc();
  if (!nvcc) throw Error("calibrate builds its microbenchmarks with nvcc, which is not on PATH; get the CUDA toolkit");

  for (const auto& [name, text] : calibrate::microbenchmarks()) write_file(folder / name, text);
  const fs::path program = folder / "microbenchmarks";
  fmt::print(stderr, "warpsim: building the microbenchmarks for sm_{}\n", capability);
  output_of({*nvcc, "-O3", "-std=c++17", fmt::format("-arch=sm_{}", capability), folder / "main.cu", "-o", program},
            "building", folder);
  fmt::print(stderr, "warpsim: measuring; the card should be doing nothing else\n");
  return output_of({program}, "running", folder);
}

}  // namespace

Ending calibrate(const CalibrateOptions& options) {
  require_writable({options.output, options.record});
  if (std::error_code absent; fs::equivalent(options.from, options.output, absent)) {
    throw Error("--output would overwrite the record {}; give it another name", options.from);
  }
  const TemporaryFolder folder;
  const std::string record = options.from.empty() ? measure(folder.path()) : read_file(options.from);
  if (!options.record.empty()) write_output(options.record, record);

  const std::string card = calibrate::derive_card({record, options.from.empty() ? "the measurement" : options.from});
  const fs::path draft = folder.path() / "calibrated.toml";
  write_file(draft, card);
  try {
    gpu::load_card(draft.string());
  } catch (const Error& error) {
    throw Error("the figures make no sound card, so measure again on an idle one: {}", error.what());
  }
  write_output(options.output, card);
  return {};
}

}  // namespace warpsim::cli
