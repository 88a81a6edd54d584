#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "device/work.hpp"
#include "exec/texture.hpp"

namespace warpsim::device {

class Context;

struct ArrayShape {
  // As in both APIs.
  static constexpr unsigned kLayered = 1;
  static constexpr unsigned kCubemap = 4;
  static constexpr unsigned kGather = 8;

  exec::TexelFormat format;
  std::uint64_t width = 0;
  std::uint64_t height = 0;  ///< Zero for one dimension.
  std::uint64_t depth = 0;   ///< Zero for two. Otherwise slices, layers, or six for each cubemap.
  unsigned flags = 0;
};

/// A CUDA array. Its texels lie row after row in device memory.
class Array {
 public:
  /// Both add to the Handles. Throws InvalidValue for a shape that the card cannot hold.
  static std::shared_ptr<Array> create(Context& context, const ArrayShape& shape);
  static void destroy(Context& context, const void* handle);

  Array(const ArrayShape& shape, const exec::Image& image) : shape_(shape), image_(image) {}

  const ArrayShape& shape() const { return shape_; }
  const exec::Image& image() const { return image_; }

  /// One side of a copy that starts at this byte of this row and slice. Throws InvalidValue unless `extent` fits there.
  Pitched at(std::uint64_t byte, std::uint64_t row, std::uint64_t slice, const Extent& extent) const;

 private:
  ArrayShape shape_;
  exec::Image image_;
};

struct MipmappedArray {
  /// Both add to, or take from, the Handles, its levels too. It has no more levels than halving allows.
  static std::shared_ptr<MipmappedArray> create(Context& context, const ArrayShape& shape, unsigned levels);
  static void destroy(Context& context, const void* handle);

  std::vector<std::shared_ptr<Array>> levels;
};

/// What a texture or surface object reads.
struct Resource {
  enum class Kind : std::uint8_t { Array, MipmappedArray, Linear, Pitch2d };  ///< Numbered as in both APIs.

  Kind kind = Kind::Array;
  const void* handle = nullptr;  ///< Of either kind of array.

  // Of plain memory.
  std::uint64_t address = 0;
  exec::TexelFormat format;
  std::uint64_t bytes = 0;  ///< Linear
  std::uint64_t width = 0;  ///< Pitch2d, in texels
  std::uint64_t height = 0;
  std::uint64_t pitch = 0;
};

/// A texture object or a surface object.
struct TextureObject {
  Resource resource;
  exec::Texture texture;
};

/// Reading as normalised values is ignored for texels that are not 8-bit or 16-bit integers, as the driver does.
std::uint64_t create_texture(const Resource& resource, const exec::Sampler& sampler);
std::uint64_t create_surface(const Resource& resource);
void destroy_texture(std::uint64_t handle);                               ///< Either kind. Zero is ignored.
std::shared_ptr<const TextureObject> find_texture(std::uint64_t handle);  ///< Either kind; null if there is none.

}  // namespace warpsim::device
