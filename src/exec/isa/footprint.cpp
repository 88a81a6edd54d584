#include "exec/isa/footprint.hpp"

namespace warpsim::exec::isa {
namespace {

constexpr unsigned kFaces = 6;

struct FacePoint {
  unsigned face;
  float s;
  float t;
};

float major_of(Vector direction) {
  return std::max({std::abs(direction[0]), std::abs(direction[1]), std::abs(direction[2])});
}

/// Where a direction meets the cube; s and t run from -1 to 1. A tie goes to z, then to y.
FacePoint project(Vector direction) {
  const auto [x, y, z] = direction;
  const float major = major_of(direction);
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

S32 fixed_level(float level) { return std::isnan(level) ? 0 : S32(std::clamp(level, -64.0F, 64.0F) * kWholeWeight); }

}  // namespace

void project_onto_cube(Lookup& lookup, const Image& image) {
  auto& [x, y, z] = lookup.position;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const FacePoint point = project({x[lane], y[lane], z[lane]});
    x[lane] = (point.s + 1) / 2;
    y[lane] = (point.t + 1) / 2;
    lookup.slice[lane] = std::min(lookup.slice[lane], image.depth / kFaces - 1) * kFaces + point.face;
  }
}

U64 texel_across_edges(const Texture& texture, const Image& image, U32 slice, S32 x, S32 y) {
  const auto size = float(image.width);
  const auto centre = [&](S32 texel) { return (2 * float(texel) + 1) / size - 1; };
  const auto texel = [&](float coordinate) { return U32(std::clamp((coordinate + 1) / 2 * size, 0.0F, size - 1)); };
  const FacePoint point = project(direction_of({slice % kFaces, centre(x), centre(y)}));
  return texel_address(texture, image, texel(point.s), texel(point.t), slice - slice % kFaces + point.face);
}

S32 level_of_detail(const Texture& texture, float level) {
  const Sampler& sampler = texture.sampler;
  const S32 biased = fixed_level(level) + fixed_level(sampler.level_bias);
  const S32 bounded = std::min(std::max(biased, fixed_level(sampler.min_level)), fixed_level(sampler.max_level));
  const S32 existing = std::clamp(bounded, 0, S32(texture.levels.size() - 1) * kWholeWeight);
  return sampler.mipmap_filter == FilterMode::Linear ? existing : (existing + kWholeWeight / 2) & -kWholeWeight;
}

float level_of_gradients(const Image& image, TextureShape shape, Vector position, Vector along_x, Vector along_y) {
  Vector scale{float(image.width), float(image.height), float(image.depth)};
  if (shape == TextureShape::Cube) scale.fill(float(image.width) / (2 * major_of(position)));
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

}  // namespace warpsim::exec::isa
