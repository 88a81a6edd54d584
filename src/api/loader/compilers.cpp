#include "api/loader/compilers.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <span>
#include <utility>

namespace warpsim::api {
namespace {

/// nvrtcCompileProgram(program, count, options) and nvJitLinkCreate(handle, count, options).
using CallWithOptions = int(void*, int, const char* const*);

/// A process may load several versions of each compiler, and a wrapper must know which one it stands for.
constexpr std::size_t kWrappers = 16;
constinit std::array<std::atomic<CallWithOptions*>, kWrappers> wrapped{};

bool keeps_ptx(std::string_view option) {
  return option == "-lineinfo" || option == "--generate-line-info" || option == "-G" || option == "--device-debug" ||
         option == "-g";
}

int call_with_line_info(CallWithOptions* call, void* subject, int count, const char* const* options) {
  std::array<const char*, 4096> extended;
  const bool fits = count >= 0 && std::cmp_less(count, extended.size()) && (count == 0 || options != nullptr);
  if (!fits) return call(subject, count, options);
  const std::span given(options, count);
  if (std::ranges::any_of(given, [](const char* option) { return option == nullptr || keeps_ptx(option); })) {
    return call(subject, count, options);
  }
  std::ranges::copy(given, extended.begin());
  extended[count] = "-lineinfo";
  return call(subject, count + 1, extended.data());
}

template <std::size_t... Index>
constexpr std::array<CallWithOptions*, kWrappers> make_wrappers(std::index_sequence<Index...> /*indices*/) {
  return {[](void* subject, int count, const char* const* options) {
    return call_with_line_info(wrapped[Index], subject, count, options);
  }...};
}
constexpr auto kWrapperAt = make_wrappers(std::make_index_sequence<kWrappers>());

}  // namespace

bool is_compiler_library(std::string_view file_name) {
  return file_name.starts_with("libnvrtc.") || file_name.starts_with("libnvJitLink.");
}

std::uintptr_t bind_compiler_symbol(std::string_view name, std::uintptr_t address) {
  if (name != "nvrtcCompileProgram" && name != "nvJitLinkCreate" && !name.starts_with("__nvJitLinkCreate_")) {
    return address;
  }
  auto* const call = reinterpret_cast<CallWithOptions*>(address);
  for (std::size_t index = 0; index < kWrappers; ++index) {
    CallWithOptions* holder = nullptr;
    if (wrapped[index].compare_exchange_strong(holder, call) || holder == call) {
      return reinterpret_cast<std::uintptr_t>(kWrapperAt[index]);
    }
  }
  return address;
}

}  // namespace warpsim::api
