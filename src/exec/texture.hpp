#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpsim::exec {

/// What one texel holds: 1, 2 or 4 channels of one kind and width, side by side.
struct TexelFormat {
  enum class Kind : std::uint8_t { Unsigned, Signed, Float };

  Kind kind = Kind::Float;
  std::uint8_t channel_bytes = 4;  ///< 1, 2 or 4; a Float of 2 is a half
  std::uint8_t channels = 1;

  constexpr unsigned bytes() const { return unsigned{channel_bytes} * channels; }
};

/// The texels of one mipmap level, row after row. A dimension that the shape lacks is 1.
struct Image {
  std::uint64_t address = 0;  ///< of texel (0, 0, 0), in device memory
  std::uint32_t width = 1;    ///< in texels
  std::uint32_t height = 1;
  std::uint32_t depth = 1;  ///< slices of a volume, layers, or six faces (+x -x +y -y +z -z) for each cubemap
  std::uint64_t row_bytes = 0;
  std::uint64_t slice_bytes = 0;
};

enum class AddressMode : std::uint8_t { Wrap, Clamp, Mirror, Border };  ///< numbered as in both APIs
enum class FilterMode : std::uint8_t { Point, Linear };                 ///< numbered as in both APIs

/// How a texture is read: the API's texture descriptor, as it was given.
struct Sampler {
  std::array<AddressMode, 3> address_modes{AddressMode::Clamp, AddressMode::Clamp, AddressMode::Clamp};
  FilterMode filter = FilterMode::Point;
  FilterMode mipmap_filter = FilterMode::Point;
  bool normalized_coordinates = false;
  bool normalized_values = false;  ///< 8-bit and 16-bit integers read as floats in [0, 1] or [-1, 1]
  bool srgb = false;
  bool seamless_cubemap = false;
  float level_bias = 0;
  float min_level = 0;
  float max_level = 0;
  std::array<float, 4> border_colour{};
};

/// What the handle of a texture or surface object stands for. The instruction says which shape to read it as.
struct Texture {
  TexelFormat format;
  std::vector<Image> levels;  ///< the largest first; only a mipmapped array has more than one
  bool has_depth = false;     ///< a volume or layers; the faces of a cube do not count
  Sampler sampler;            ///< a surface has no use for it
};

}  // namespace warpsim::exec
