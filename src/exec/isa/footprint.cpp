#include "exec/isa/footprint.hpp"

#include <algorithm>
#include <cmath>

#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {
namespace {

constexpr unsigned kFaces = 6;

/// Far outside any image, and small enough to compute with.
constexpr double kFar = 0x1p28;

S64 floor_to_integer(double value) {
  const auto truncated = S64(value);
  return truncated - (double(truncated) > value ? 1 : 0);
}

/// One dimension of an image, as a sampler sees it.
struct Axis {
  S32 size = 1;
  AddressMode mode = AddressMode::Clamp;
  bool normalised = false;

  /// The position in units of 1 / kWholeWeight of a texel. `blends`: from the first texel's centre, and rounded.
  S64 fixed_point(float coordinate, bool blends) const {
    double position = std::isnan(coordinate) ? 0 : std::clamp<double>(coordinate, -kFar, kFar);
    if (normalised) {
      const double steps = size > 1 << 14 ? 0x1p22 : 0x1p21;
      position = double(floor_to_integer(position * steps)) / steps * size;
    }
    return floor_to_integer(position * kWholeWeight + (blends ? 0.5 - kWholeWeight / 2.0 : 0));
  }

  /// -1 for the border.
  S32 resolve(S64 texel) const {
    if (texel >= 0 && texel < size) return S32(texel);
    if (mode == AddressMode::Border) return -1;
    if (mode == AddressMode::Clamp) return texel < 0 ? 0 : size - 1;
    const S64 period = mode == AddressMode::Mirror ? 2 * S64{size} : size;
    const S64 within = (texel % period + period) % period;
    return S32(within < size ? within : period - 1 - within);
  }
};

struct FacePoint {
  unsigned face;
  float s;
  float t;
};

/// Where a direction meets the cube; s and t run from -1 to 1. A tie goes to z, then to y.
FacePoint project(Vector direction) {
  const auto [x, y, z] = direction;
  const float major = std::max({std::abs(x), std::abs(y), std::abs(z)});
  if (major == 0) return {4, 0, 0};
  if (std::abs(z) == major) return {z < 0 ? 5U : 4U, (z < 0 ? -x : x) / major, -y / major};
  if (std::abs(y) == major) return {y < 0 ? 3U : 2U, x / major, (y < 0 ? -z : z) / major};
  return {x < 0 ? 1U : 0U, (x < 0 ? z : -z) / major, -y / major};
}

Vector direction_of(FacePoint point) {
  const auto [face, s, t] = point;
  const std::array<Vector, kFaces> directions{
      {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}}};
  return directions[face];
}

enum class Reading : U8 { Nearest, Blend, Gather };

/// The texels round one position in one level.
class Cell {
 public:
  Cell(const Texture& texture, const Lookup& lookup, std::size_t level, Reading reading)
      : texture_(texture),
        image_(texture.levels[level]),
        level_(U32(level)),
        is_volume_(lookup.shape == TextureShape::Volume) {
    const Sampler& sampler = texture.sampler;
    const bool blends = reading != Reading::Nearest;
    Vector position = lookup.position;
    slice_ = std::min(lookup.layer, image_.depth - 1);
    if (lookup.shape == TextureShape::Cube) {
      const FacePoint point = project(position);
      position = {(point.s + 1) / 2, (point.t + 1) / 2, 0};
      slice_ = std::min(lookup.layer, image_.depth / kFaces - 1) * kFaces + point.face;
      is_seamless_ = sampler.seamless_cubemap && blends;
    }
    const bool normalised =
        sampler.normalized_coordinates || lookup.shape == TextureShape::Cube || texture.levels.size() > 1;
    const std::array sizes{image_.width, image_.height, image_.depth};
    for (unsigned index = 0; index < (is_volume_ ? 3 : lookup.shape == TextureShape::Row ? 1 : 2); ++index) {
      const bool clamps = lookup.shape == TextureShape::Cube && sampler.seamless_cubemap;
      const AddressMode mode = sampler.address_modes[index];
      const bool cannot_repeat = !sampler.normalized_coordinates && mode != AddressMode::Border;
      axes_[index] = {S32(sizes[index]), clamps || cannot_repeat ? AddressMode::Clamp : mode, normalised};
      S64 fixed = axes_[index].fixed_point(position[index], blends) + S64{lookup.offset[index]} * kWholeWeight;
      if (axes_[index].mode == AddressMode::Clamp && !is_seamless_ && reading != Reading::Gather) {
        fixed = std::clamp<S64>(fixed, 0, (S64{sizes[index]} - 1) * kWholeWeight);
      }
      first_[index] = fixed >> 8;
      fractions_[index] = blends ? S32(fixed & (kWholeWeight - 1)) : 0;
    }
  }

  U64 corner(unsigned x, unsigned y, unsigned z) const {
    if (is_seamless_) return across_edges(first_[0] + x, first_[1] + y);
    return texel_address(texture_, image_, axes_[0].resolve(first_[0] + x), axes_[1].resolve(first_[1] + y),
                         is_volume_ ? axes_[2].resolve(first_[2] + z) : slice_);
  }

  /// The card shares a weight out along z, then x, then y, rounding each time so that the shares add up.
  void share_out(S32 weight, Footprint& footprint) const {
    const auto shares = [&](S32 whole, unsigned axis, bool tie_goes_up) {
      const S32 upper = (whole * fractions_[axis] + kWholeWeight / 2 - (tie_goes_up ? 0 : 1)) / kWholeWeight;
      return std::array{whole - upper, upper};
    };
    const auto by_z = shares(weight, 2, true);
    for (unsigned z = 0; z < 2; ++z) {
      const auto by_x = shares(by_z[z], 0, true);
      for (unsigned x = 0; x < 2 && by_z[z] != 0; ++x) {
        const auto by_y = shares(by_x[x], 1, x == 1);
        for (unsigned y = 0; y < 2; ++y) {
          if (by_y[y] != 0) footprint.add({corner(x, y, z), by_y[y], 2 * level_ + z});
        }
      }
    }
  }

 private:
  /// A texel past a face's edge is the nearest one of the next face.
  U64 across_edges(S64 x, S64 y) const {
    const auto size = float(image_.width);
    const auto centre = [&](S64 texel) { return (2 * float(texel) + 1) / size - 1; };
    const auto texel = [&](float coordinate) { return U32(std::clamp((coordinate + 1) / 2 * size, 0.0F, size - 1)); };
    const FacePoint point = project(direction_of({slice_ % kFaces, centre(x), centre(y)}));
    return texel_address(texture_, image_, texel(point.s), texel(point.t), slice_ - slice_ % kFaces + point.face);
  }

  const Texture& texture_;
  const Image& image_;
  U32 level_;
  bool is_volume_;
  bool is_seamless_ = false;
  U32 slice_;
  std::array<Axis, 3> axes_;
  std::array<S64, 3> first_{};
  std::array<S32, 3> fractions_{};
};

S32 fixed_level(float level) { return std::isnan(level) ? 0 : S32(std::clamp(level, -64.0F, 64.0F) * kWholeWeight); }

}  // namespace

S32 level_of_detail(const Texture& texture, float level) {
  const Sampler& sampler = texture.sampler;
  const S32 biased = fixed_level(level) + fixed_level(sampler.level_bias);
  const S32 bounded = std::min(std::max(biased, fixed_level(sampler.min_level)), fixed_level(sampler.max_level));
  return std::clamp(bounded, 0, S32(texture.levels.size() - 1) * kWholeWeight);
}

float level_of_gradients(const Texture& texture, const Lookup& lookup, Vector along_x, Vector along_y) {
  const Image& image = texture.levels[0];
  Vector scale{float(image.width), float(image.height), float(image.depth)};
  if (lookup.shape == TextureShape::Cube) {
    const auto [x, y, z] = lookup.position;
    scale.fill(float(image.width) / (2 * std::max({std::abs(x), std::abs(y), std::abs(z)})));
  }
  float xx = 0;
  float xy = 0;
  float yy = 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const float x = along_x[axis] * scale[axis];
    const float y = along_y[axis] * scale[axis];
    xx += x * x, xy += x * y, yy += y * y;
  }
  // The long axis of the ellipse that the pixel becomes.
  return std::log2((xx + yy) / 2 + std::hypot((xx - yy) / 2, xy)) / 2;
}

void add_filtered(Footprint& footprint, const Texture& texture, const Lookup& lookup) {
  const Reading reading = texture.sampler.filter == FilterMode::Linear ? Reading::Blend : Reading::Nearest;
  const bool between_levels = texture.sampler.mipmap_filter == FilterMode::Linear;
  const S32 level = (lookup.level + (between_levels ? 0 : kWholeWeight / 2)) / kWholeWeight;
  const S32 of_next = between_levels ? lookup.level % kWholeWeight : 0;
  Cell(texture, lookup, level, reading).share_out(kWholeWeight - of_next, footprint);
  if (of_next != 0) Cell(texture, lookup, level + 1, reading).share_out(of_next, footprint);
}

void add_gathered(Footprint& footprint, const Texture& texture, const Lookup& lookup) {
  const Cell cell(texture, lookup, 0, Reading::Gather);
  for (const U64 address : {cell.corner(0, 1, 0), cell.corner(1, 1, 0), cell.corner(1, 0, 0), cell.corner(0, 0, 0)}) {
    footprint.add({address, kWholeWeight / 4});
  }
}

}  // namespace warpsim::exec::isa
