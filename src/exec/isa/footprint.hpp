#pragma once

// The addressing of the texture unit: which texels a coordinate reads, and with what weights.

#include <array>
#include <cstdint>
#include <span>

#include "exec/isa/texel.hpp"

namespace warpsim::exec::isa {

enum class TextureShape : std::uint8_t { Row, Flat, Volume, Cube };

using Vector = std::array<float, 3>;

/// One lane's request. To the card, a row without layers is a flat image that is read at y = 0.
struct Lookup {
  TextureShape shape = TextureShape::Flat;
  Vector position{};
  std::uint32_t layer = 0;
  std::array<std::int32_t, 3> offset{};  ///< In texels.
  std::int32_t level = 0;                ///< In units of 1 / kWholeWeight: see `level_of_detail`.
};

class Footprint {
 public:
  void add(Tap tap) { taps_[count_++] = tap; }
  std::span<const Tap> taps() const { return {taps_.data(), count_}; }

 private:
  std::array<Tap, kMostTaps> taps_;
  std::size_t count_ = 0;
};

/// The level that an instruction asks for, after the sampler's bias and bounds.
std::int32_t level_of_detail(const Texture& texture, float level);

/// The level at which a pixel with these derivatives of the position covers one texel.
float level_of_gradients(const Texture& texture, const Lookup& lookup, Vector along_x, Vector along_y);

/// For `tex`: the texels with a weight above zero.
void add_filtered(Footprint& footprint, const Texture& texture, const Lookup& lookup);

/// For `tld4`: the four texels round the position, anticlockwise from the one at its low x and high y.
void add_gathered(Footprint& footprint, const Texture& texture, const Lookup& lookup);

/// The address of a texel, or Tap::kBorder if the image has none there.
inline std::uint64_t texel_address(const Texture& texture, const Image& image, std::uint32_t x, std::uint32_t y,
                                   std::uint32_t z) {
  if (x >= image.width || y >= image.height || z >= image.depth) return Tap::kBorder;
  return image.address + z * image.slice_bytes + y * image.row_bytes + std::uint64_t{x} * texture.format.bytes();
}

}  // namespace warpsim::exec::isa
