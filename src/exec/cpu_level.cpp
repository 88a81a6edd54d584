#include "exec/cpu_level.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "base/error.hpp"

namespace warpsim::exec {
namespace {

CpuLevel best_level() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return CpuLevel::Baseline;
  }
  const bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd");
  return has_avx512 ? CpuLevel::Avx512 : CpuLevel::Avx2;
}

CpuLevel allowed_level() {
  const char* setting = std::getenv("WARPSIM_CPU");
  const std::string_view name = setting != nullptr ? setting : "";
  if (name.empty() || name == "avx512") return CpuLevel::Avx512;
  if (name == "avx2") return CpuLevel::Avx2;
  if (name == "baseline") return CpuLevel::Baseline;
  throw Error("WARPSIM_CPU is `{}`; it may be `baseline`, `avx2` or `avx512`", name);
}

}  // namespace

CpuLevel host_cpu_level() {
  static const CpuLevel level = std::min(best_level(), allowed_level());
  return level;
}

}  // namespace warpsim::exec
