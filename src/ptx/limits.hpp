#pragma once

#include <cstddef>
#include <cstdint>

// The most that the front end takes. Each is far above what real programs bring; past it comes a quick refusal.
namespace warpsim::ptx {

inline constexpr std::size_t kMaxUnitBytes = std::size_t{1} << 30;
inline constexpr unsigned kMaxNesting = 256;  // of braces, and of parentheses in an expression
inline constexpr std::uint64_t kMaxVariableBytes = std::uint64_t{1} << 40;
inline constexpr std::uint64_t kMaxInitialiserBytes = std::uint64_t{1} << 28;
inline constexpr std::uint32_t kMaxAlignment = 1 << 21;
inline constexpr std::uint32_t kMaxSpaceBytes = 1 << 24;  // a kernel's shared memory, its parameters, or one frame
inline constexpr std::size_t kMaxKernelInstructions = 4'000'000;

}  // namespace warpsim::ptx
