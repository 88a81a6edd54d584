#include "device/array.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "device/allocations.hpp"
#include "device/context.hpp"
#include "device/handles.hpp"
#include "device/system.hpp"
#include "gpu/card.hpp"
#include "memory/address_space.hpp"

namespace warpsim::device {
namespace {

using Size = std::array<std::uint32_t, 3>;

/// A zero in `most` is a dimension that the shape may not have.
bool fits(const ArrayShape& shape, Size most) {
  return shape.width <= most[0] && shape.height <= most[1] && shape.depth <= most[2];
}

bool card_holds(const ArrayShape& shape) {
  const gpu::TextureLimits& limits = System::get().card().texture;
  const bool layered = (shape.flags & ArrayShape::kLayered) != 0;
  if ((shape.flags & ArrayShape::kCubemap) != 0) {
    if (shape.width != shape.height || shape.depth == 0 || shape.depth % 6 != 0) return false;
    return layered ? fits(shape, {limits.layered_cubemap[0], limits.layered_cubemap[0], limits.layered_cubemap[1]})
                   : fits(shape, {limits.cubemap, limits.cubemap, 6});
  }
  if (layered) {
    return shape.depth > 0 &&
           fits(shape, shape.height == 0 ? Size{limits.layered_1d[0], 0, limits.layered_1d[1]} : limits.layered_2d);
  }
  if ((shape.flags & ArrayShape::kGather) != 0)
    return shape.height > 0 && fits(shape, {limits.gather, limits.gather, 0});
  if (shape.height == 0) return fits(shape, {limits.array_1d, 0, 0});
  if (shape.depth == 0) return fits(shape, {limits.array_2d[0], limits.array_2d[1], 0});
  return fits(shape, limits.array_3d) || fits(shape, limits.array_3d_alternate);
}

/// Layers and faces are not halved.
bool depth_is_halved(const ArrayShape& shape) {
  return (shape.flags & (ArrayShape::kLayered | ArrayShape::kCubemap)) == 0;
}

bool has_depth(const ArrayShape& shape) { return shape.depth != 0 && (shape.flags & ArrayShape::kCubemap) == 0; }

ArrayShape halved(ArrayShape shape) {
  const auto half = [](std::uint64_t size) { return size <= 1 ? size : size / 2; };
  shape.width = half(shape.width);
  shape.height = half(shape.height);
  if (depth_is_halved(shape)) shape.depth = half(shape.depth);
  return shape;
}

/// As on a card, it may claim to be longer than its allocation. What is not even mapped then reads as zero.
exec::Image linear_image(const Resource& resource) {
  const gpu::TextureLimits& limits = System::get().card().texture;
  const auto mapping = System::get().memory().mapping_at(resource.address);
  require(mapping && resource.address % limits.alignment_bytes == 0);
  require(resource.bytes / resource.format.bytes() <= limits.linear_1d);
  const std::uint64_t bytes = std::min(resource.bytes, mapping->end() - resource.address);
  return {resource.address, static_cast<std::uint32_t>(bytes / resource.format.bytes()), 1, 1, bytes, bytes};
}

exec::Image pitched_image(const Resource& resource) {
  const gpu::TextureLimits& limits = System::get().card().texture;
  const std::uint64_t row_bytes = resource.width * resource.format.bytes();
  require(resource.address % limits.alignment_bytes == 0 && resource.pitch % limits.pitch_alignment_bytes == 0);
  require(resource.width <= limits.linear_2d[0] && resource.height <= limits.linear_2d[1]);
  require(row_bytes > 0 && resource.height > 0 && row_bytes <= resource.pitch && resource.pitch <= limits.linear_2d[2]);
  check_rows({resource.address, resource.pitch}, {row_bytes, resource.height}, false, true);
  return {.address = resource.address,
          .width = static_cast<std::uint32_t>(resource.width),
          .height = static_cast<std::uint32_t>(resource.height),
          .row_bytes = resource.pitch,
          .slice_bytes = resource.pitch * resource.height};
}

exec::Texture texture_of(const Resource& resource) {
  switch (resource.kind) {
    case Resource::Kind::Array: {
      const auto array = Handles<Array>::get(resource.handle);
      return {array->shape().format, {array->image()}, has_depth(array->shape())};
    }
    case Resource::Kind::MipmappedArray: {
      const auto mipmaps = Handles<MipmappedArray>::get(resource.handle);
      const ArrayShape& largest = mipmaps->levels.front()->shape();
      exec::Texture texture{largest.format, {}, has_depth(largest)};
      for (const auto& level : mipmaps->levels) texture.levels.push_back(level->image());
      return texture;
    }
    case Resource::Kind::Linear:
      return {resource.format, {linear_image(resource)}};
    case Resource::Kind::Pitch2d:
      return {resource.format, {pitched_image(resource)}};
  }
  throw Failure(Status::InvalidValue);
}

struct TextureTable {
  std::shared_mutex mutex;
  std::map<std::uint64_t, std::shared_ptr<const TextureObject>> objects;
  std::uint64_t last_handle = 0;
};

TextureTable& texture_table() {
  static TextureTable& instance = *new TextureTable;
  return instance;
}

std::uint64_t add_texture(TextureObject object) {
  const std::scoped_lock lock(texture_table().mutex);
  const std::uint64_t handle = ++texture_table().last_handle;
  texture_table().objects[handle] = std::make_shared<TextureObject>(std::move(object));
  return handle;
}

}  // namespace

std::shared_ptr<Array> Array::create(Context& context, const ArrayShape& shape) {
  require(shape.width > 0 && card_holds(shape));
  exec::Image image{.width = static_cast<std::uint32_t>(shape.width),
                    .height = std::max<std::uint32_t>(shape.height, 1),
                    .depth = std::max<std::uint32_t>(shape.depth, 1),
                    .row_bytes = shape.width * shape.format.bytes()};
  image.slice_bytes = image.row_bytes * image.height;
  image.address = allocate(context, memory::Kind::Array, image.slice_bytes * image.depth);
  auto array = std::make_shared<Array>(shape, image);
  context.on_reset(Handles<Array>::add(array), [handle = std::weak_ptr(array)] {
    if (const auto live = handle.lock(); live && Handles<Array>::find(live.get())) Handles<Array>::remove(live.get());
  });
  return array;
}

void Array::destroy(Context& context, const void* handle) {
  if (!handle) return;
  const auto array = Handles<Array>::remove(handle);
  context.forget(handle);
  context.drain();
  release(array->image_.address);
}

Pitched Array::at(std::uint64_t byte, std::uint64_t row, std::uint64_t slice, const Extent& extent) const {
  require(memory::Range{0, image_.row_bytes}.contains(byte, extent.row_bytes) &&
          memory::Range{0, image_.height}.contains(row, extent.rows) &&
          memory::Range{0, image_.depth}.contains(slice, extent.slices));
  return {image_.address + slice * image_.slice_bytes + row * image_.row_bytes + byte, image_.row_bytes,
          image_.slice_bytes};
}

std::shared_ptr<MipmappedArray> MipmappedArray::create(Context& context, const ArrayShape& shape, unsigned levels) {
  require(shape.width > 0);
  const unsigned most = std::bit_width(std::max({shape.width, shape.height, depth_is_halved(shape) ? shape.depth : 0}));
  auto mipmaps = std::make_shared<MipmappedArray>();
  for (ArrayShape level = shape; mipmaps->levels.size() < std::clamp(levels, 1U, most); level = halved(level)) {
    mipmaps->levels.push_back(Array::create(context, level));
  }
  Handles<MipmappedArray>::add(mipmaps);
  return mipmaps;
}

void MipmappedArray::destroy(Context& context, const void* handle) {
  if (!handle) return;
  const auto mipmaps = Handles<MipmappedArray>::remove(handle);
  for (const auto& level : mipmaps->levels) Array::destroy(context, level.get());
}

std::uint64_t create_texture(const Resource& resource, const exec::Sampler& sampler) {
  exec::Texture texture = texture_of(resource);
  texture.sampler = sampler;
  texture.sampler.normalized_values &=
      texture.format.kind != exec::TexelFormat::Kind::Float && texture.format.channel_bytes <= 2;
  return add_texture({resource, std::move(texture)});
}

std::uint64_t create_surface(const Resource& resource) {
  require(resource.kind == Resource::Kind::Array);
  return add_texture({resource, texture_of(resource)});
}

void destroy_texture(std::uint64_t handle) {
  if (handle == 0) return;
  // A launch looks its textures up only when it runs.
  if (Context* context = Context::current_or_null()) context->drain();
  const std::scoped_lock lock(texture_table().mutex);
  require(texture_table().objects.erase(handle) == 1);
}

std::shared_ptr<const TextureObject> find_texture(std::uint64_t handle) {
  const std::shared_lock lock(texture_table().mutex);
  const auto found = texture_table().objects.find(handle);
  return found == texture_table().objects.end() ? nullptr : found->second;
}

}  // namespace warpsim::device
