#pragma once

// The arithmetic of the texture unit: how it reads a texel, and how it blends several. All of it is as recorded on
// an H100.

#include <array>
#include <cstdint>
#include <span>

#include "exec/texture.hpp"

namespace warpsim::exec::isa {

/// Four channels as registers hold them. Those that the format lacks are zero.
using Texel = std::array<std::uint32_t, 4>;

/// Filter weights have eight bits of fraction.
inline constexpr std::int32_t kWholeWeight = 256;

/// Two mipmap levels, each with the eight corners of a cell.
inline constexpr std::size_t kMostTaps = 16;

/// One texel that a fetch reads.
struct Tap {
  static constexpr std::uint64_t kBorder = 0;

  std::uint64_t address;
  std::int32_t weight;
  std::uint32_t plane = 0;  ///< The unit blends the taps of one slice of one level at a time.
};

Texel read_texel(const Texture& texture, std::uint64_t address);

/// The weights add up to kWholeWeight, and none is zero.
Texel blend(const Texture& texture, std::span<const Tap> taps);

}  // namespace warpsim::exec::isa
