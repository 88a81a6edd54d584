#pragma once

// The addressing of the texture unit, for a whole warp: which texels a position reads, and with what weights. Whatever
// an idle lane holds leads to a texel of the image or to none.

#include <algorithm>
#include <array>
#include <cmath>

#include "exec/isa/texel.hpp"

namespace warpsim::exec::isa {

/// To the card, a row without layers is a flat image that is read at y = 0.
enum class TextureShape : U8 { Row, Flat, Volume, Cube };

enum class Reading : U8 { Nearest, Blend, Gather };

using Vector = std::array<float, 3>;

/// What the lanes ask of one texture.
struct Lookup {
  TextureShape shape;
  Reading reading;
  std::array<Row<float>, 3> position;
  Row<U32> slice;                    ///< The layer; of a cube, the face among all faces.
  std::array<const S32*, 3> offset;  ///< Rows, in texels.
};

/// Turns directions into positions on faces, and layers of cubes into faces.
void project_onto_cube(Lookup& lookup, const Image& image);

/// The texel that stands for (x, y) of a face in a seamless cube: past an edge, the nearest one of the next face.
U64 texel_across_edges(const Texture& texture, const Image& image, U32 slice, S32 x, S32 y);

/// The level that an instruction asks for, after the sampler's bias and bounds, in units of 1 / kWholeWeight.
S32 level_of_detail(const Texture& texture, float level);

/// The level at which a pixel with these derivatives of the position covers one texel.
float level_of_gradients(const Image& image, TextureShape shape, Vector position, Vector along_x, Vector along_y);

inline U64 texel_address(const Texture& texture, const Image& image, U32 x, U32 y, U32 z) {
  const U64 address = image.address + z * image.slice_bytes + y * image.row_bytes + U64{x} * texture.format.bytes();
  return ((x < image.width) & (y < image.height) & (z < image.depth)) != 0 ? address : kNoTexel;
}

/// Where the lanes are along one dimension of an image.
struct Axis {
  S32 size;
  AddressMode mode;
  Row<S32> first;     ///< The texel at or before the position.
  Row<S32> fraction;  ///< The weight of the one after it.

  /// The texel `first + step` after the address mode; outside the image for the border.
  Row<S32> texels(S32 step) const {
    const S32 last = size - 1;
    if (mode == AddressMode::Border) return tabulate([&](unsigned lane) { return first[lane] + step; });
    if (mode == AddressMode::Clamp) {
      return tabulate([&](unsigned lane) { return std::min(std::max(first[lane] + step, 0), S32{last}); });
    }
    const S32 period = mode == AddressMode::Mirror ? 2 * size : size;
    return tabulate([&](unsigned lane) {
      const S32 texel = first[lane] + step;
      const S32 remainder = texel - period * S32((float(texel) + 0.5F) / float(period));
      const S32 within = remainder < 0 ? remainder + period : remainder;
      return within <= last ? within : period - 1 - within;
    });
  }
};

/// The texels round the lanes' positions in one level.
class Cell {
 public:
  Cell(const Texture& texture, const Lookup& lookup, std::size_t level)
      : texture_(texture),
        image_(texture.levels[level]),
        lookup_(lookup),
        is_seamless_(lookup.shape == TextureShape::Cube && texture.sampler.seamless_cubemap) {
    const unsigned dimensions = lookup.shape == TextureShape::Volume ? 3 : lookup.shape == TextureShape::Row ? 1 : 2;
    const std::array sizes{image_.width, image_.height, image_.depth};
    for (unsigned index = 0; index < axes_.size(); ++index) {
      Axis& axis = axes_[index];
      axis.size = S32(sizes[index]);
      axis.mode = index < dimensions ? mode_of(index) : AddressMode::Clamp;
      if (index < dimensions) {
        place(axis, lookup.position[index], lookup.offset[index]);
      } else {
        const U32 last = index == 2 ? image_.depth - 1 : 0;
        axis.first = tabulate([&](unsigned lane) { return S32(std::min(U32{lookup.slice[lane]}, U32{last})); });
        axis.fraction = {};
      }
    }
  }

  Row<U64> corner(S32 x, S32 y, S32 z) const {
    if (is_seamless_ && lookup_.reading != Reading::Nearest) {
      return tabulate([&](unsigned lane) {
        return texel_across_edges(texture_, image_, axes_[2].first[lane], axes_[0].first[lane] + x,
                                  axes_[1].first[lane] + y);
      });
    }
    const Row<S32> xs = axes_[0].texels(x);
    const Row<S32> ys = axes_[1].texels(y);
    const Row<S32> zs = axes_[2].texels(z);
    return tabulate([&](unsigned lane) { return texel_address(texture_, image_, xs[lane], ys[lane], zs[lane]); });
  }

  /// Calls `visit(plane)` for the slices that have any weight. The card shares a weight out along z, then x, then y,
  /// rounding each time so that the shares add up.
  template <class Visit>
  void share_out(const Row<S32>& weights, Visit visit) const {
    for (S32 z = 0; z < 2; ++z) {
      const Row<S32> of_slice = share(weights, axes_[2], z, true);
      if (!any(of_slice)) continue;
      Plane plane;
      for (S32 index = 0; index < 4; ++index) {
        const S32 x = index % 2;
        Tap& tap = plane[index];
        tap.weights = share(share(of_slice, axes_[0], x, true), axes_[1], index / 2, x == 1);
        tap.used = any(tap.weights);
        if (tap.used) tap.addresses = corner(x, index / 2, z);
      }
      visit(plane);
    }
  }

 private:
  static bool any(const Row<S32>& weights) {
    S32 all = 0;
    for (const S32 weight : weights.lanes) all |= weight;
    return all != 0;
  }

  static Row<S32> share(const Row<S32>& weights, const Axis& axis, S32 side, bool tie_goes_up) {
    const S32 half = kWholeWeight / 2 - (tie_goes_up ? 0 : 1);
    return tabulate([&](unsigned lane) {
      const S32 upper = (weights[lane] * axis.fraction[lane] + half) >> 8;
      return side * upper + (1 - side) * (weights[lane] - upper);
    });
  }

  AddressMode mode_of(unsigned index) const {
    const AddressMode mode = texture_.sampler.address_modes[index];
    const bool cannot_repeat = !texture_.sampler.normalized_coordinates && mode != AddressMode::Border;
    return is_seamless_ || cannot_repeat ? AddressMode::Clamp : mode;
  }

  /// In halves of the weights' last place, rounded down. A normalised coordinate first loses its low digits.
  Row<S32> fixed_point(const Axis& axis, const Row<float>& coordinates) const {
    constexpr float kFar = 0x1p21F;  // outside any image
    const Row<float> near = tabulate([&](unsigned lane) {
      const float coordinate = std::isnan(coordinates[lane]) ? 0 : coordinates[lane];
      return coordinate < -kFar ? -kFar : coordinate > kFar ? kFar : coordinate;
    });
    if (!texture_.sampler.normalized_coordinates && lookup_.shape != TextureShape::Cube &&
        texture_.levels.size() == 1) {
      return tabulate([&](unsigned lane) { return S32(std::floor(near[lane] * (2 * kWholeWeight))); });
    }
    const double steps = axis.size > 1 << 14 ? 0x1p22 : 0x1p21;
    const double scale = 2.0 * kWholeWeight * axis.size / steps;
    const double period = axis.mode == AddressMode::Wrap || axis.mode == AddressMode::Mirror ? 2 * steps : 0;
    return tabulate([&](unsigned lane) {
      const double position = (std::floor(near[lane] * steps) - std::floor(near[lane] * 0.5) * period) * scale;
      return S32(std::floor(position < -0x1p30 ? -0x1p30 : position > 0x1p30 ? 0x1p30 : position));
    });
  }

  /// A blend measures from the first texel's centre, to the nearest weight.
  void place(Axis& axis, const Row<float>& coordinates, const S32* offsets) const {
    const bool blends = lookup_.reading != Reading::Nearest;
    const bool stops_at_edges = axis.mode == AddressMode::Clamp && lookup_.reading == Reading::Blend && !is_seamless_;
    const S32 lowest = stops_at_edges ? 0 : INT32_MIN;
    const S32 highest = stops_at_edges ? std::min(axis.size - 1, 1 << 22) * kWholeWeight : INT32_MAX;
    const S32 origin = blends ? kWholeWeight - 1 : 0;
    const S32 fraction_bits = blends ? kWholeWeight - 1 : 0;
    const Row<S32> halves = fixed_point(axis, coordinates);
    const Row<S32> fixed = tabulate([&](unsigned lane) {
      const S32 position = ((halves[lane] - origin) >> 1) + S8(offsets[lane]) * kWholeWeight;
      return position < lowest ? lowest : position > highest ? highest : position;
    });
    axis.first = tabulate([&](unsigned lane) { return fixed[lane] >> 8; });
    axis.fraction = tabulate([&](unsigned lane) { return fixed[lane] & fraction_bits; });
  }

  const Texture& texture_;
  const Image& image_;
  const Lookup& lookup_;
  bool is_seamless_;
  std::array<Axis, 3> axes_;
};

}  // namespace warpsim::exec::isa
