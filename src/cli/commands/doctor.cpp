#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <exception>
#include <functional>
#include <string>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/commands/commands.hpp"
#include "cli/cuda_source.hpp"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTrialProgram = R"(
__global__ void answer(int* out) { *out = 42; }
int main() {
  int* out = nullptr;
  if (cudaMallocManaged(&out, sizeof *out) != cudaSuccess) return 1;
  answer<<<1, 1>>>(out);
  return cudaDeviceSynchronize() != cudaSuccess || *out != 42;
}
)";

// Each examination says what it found, or throws an Error that says what to do.

std::string processor() {
  const char* vectors = __builtin_cpu_supports("avx512vl") ? "AVX-512"
                        : __builtin_cpu_supports("avx2")   ? "AVX2"
                                                           : "SSE2";
  return fmt::format("{} threads, {}", std::thread::hardware_concurrency(), vectors);
}

void load(const fs::path& library) {
  if (dlopen(library.c_str(), RTLD_NOW) == nullptr) throw Error("{}; install that, or build warpsim again", dlerror());
}

std::string libraries() {
  for (const char* name : {"libcuda.so.1", "libcudart.so.12", "libcudart.so.13"}) load(library_folder() / name);
  return library_folder();
}

std::string jit() {
  load(library_folder() / "libwarpsim_llvm.so");
  return "LLVM loads";
}

std::string cache() {
  std::error_code error;
  fs::create_directories(cache_folder(), error);
  if (error || access(cache_folder().c_str(), W_OK) != 0) {
    throw Error("{} cannot be written, so every run compiles afresh; set XDG_CACHE_HOME", cache_folder().string());
  }
  return cache_folder();
}

std::string compiler() {
  const auto nvcc = find_nvcc();
  if (!nvcc) throw Error("not found, and needed only for .cu files; `conda install -c conda-forge cuda-nvcc` gets it");
  const TemporaryFolder folder;
  const Command command{{*nvcc, "--version"}, {}, folder.path() / "log"};
  const bool ran = run_tool(command).succeeded();
  const std::string text = read_file(command.log);
  const std::size_t release = text.find("release ");
  if (!ran || release == std::string::npos) throw Error("{} does not run; install the toolkit again", nvcc->string());
  return fmt::format("{}, {}", nvcc->string(), text.substr(release, text.find(',', release) - release));
}

std::string trial() {
  const TemporaryFolder folder;
  const fs::path source = folder.path() / "trial.cu";
  const fs::path program = folder.path() / "trial";
  const fs::path log = folder.path() / "log";
  write_file(source, kTrialProgram);
  if (!run_tool({{*find_nvcc(), source, "-o", program}, {{"TMPDIR", folder.path()}}, log}).succeeded()) {
    throw Error("nvcc cannot build a small program:\n{}", read_file(log));
  }
  if (const Ending ending = Simulation({.program = {program}}).run(log); !ending.succeeded()) {
    throw Error("a small program ended with {}:\n{}", ending.describe(), read_file(log));
  }
  return "a small program builds, and its kernel gives the right answer";
}

/// `verdict` is the word for a failure.
bool examine(std::string_view subject, std::string_view verdict, const std::function<std::string()>& examination) {
  try {
    fmt::print("{:<8} {:<10} {}\n", "ok", subject, examination());
    return true;
  } catch (const Error& error) {
    fmt::print("{:<8} {:<10} {}\n", verdict, subject, error.what());
    return false;
  }
}

}  // namespace

Ending doctor() {
  examine("processor", "note", processor);
  bool healthy = examine("libraries", "problem", libraries);
  if (healthy) examine("JIT", "note", jit);
  examine("cache", "note", cache);
  if (examine("nvcc", "note", compiler) && healthy) healthy = examine("trial", "problem", trial);
  return {.status = healthy ? 0 : 1};
}

}  // namespace warpsim::cli
