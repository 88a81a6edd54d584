#pragma once

#include <cstdint>

namespace warpsim::exec {

/// The host's vector instructions: x86-64's baseline, level 3 and level 4.
enum class CpuLevel : std::uint8_t { Baseline, Avx2, Avx512 };

/// The best that this processor has, or less if `WARPSIM_CPU` says `baseline` or `avx2`.
CpuLevel host_cpu_level();

}  // namespace warpsim::exec
