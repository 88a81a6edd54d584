// Arrays, and the texture and surface objects that read them.

#include <algorithm>
#include <array>

#include "api/runtime/conversions.hpp"
#include "device/array.hpp"
#include "device/handles.hpp"

namespace warpsim::api::runtime {
namespace {

using device::Resource;
using Kind = exec::TexelFormat::Kind;
using Arrays = device::Handles<device::Array>;
using Mipmaps = device::Handles<device::MipmappedArray>;

device::ArrayShape to_shape(const cudaChannelFormatDesc* description, cudaExtent extent, unsigned flags) {
  if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) {
    throw device::Failure(device::Status::NotSupported, "sparse arrays and deferred mapping are not supported");
  }
  return {to_format(argument(description)), extent.width, extent.height, extent.depth, flags};
}

Resource to_resource(const cudaResourceDesc& description) {
  const auto& linear = description.res.linear;
  const auto& rows = description.res.pitch2D;
  switch (description.resType) {
    case cudaResourceTypeArray:
      return {Resource::Kind::Array, description.res.array.array};
    case cudaResourceTypeMipmappedArray:
      return {Resource::Kind::MipmappedArray, description.res.mipmap.mipmap};
    case cudaResourceTypeLinear:
      return {.kind = Resource::Kind::Linear,
              .address = memory::address_of(linear.devPtr),
              .format = to_format(linear.desc),
              .bytes = linear.sizeInBytes};
    case cudaResourceTypePitch2D:
      return {.kind = Resource::Kind::Pitch2d,
              .address = memory::address_of(rows.devPtr),
              .format = to_format(rows.desc),
              .width = rows.width,
              .height = rows.height,
              .pitch = rows.pitchInBytes};
  }
  throw device::Failure(device::Status::InvalidValue);
}

/// It writes only the members in use: the structure is shorter in CUDA 12.
void describe(const Resource& resource, cudaResourceDesc& out) {
  void* handle = const_cast<void*>(resource.handle);
  void* pointer = memory::host_pointer(resource.address);
  out.resType = static_cast<cudaResourceType>(resource.kind);
  switch (resource.kind) {
    case Resource::Kind::Array:
      out.res.array = {static_cast<cudaArray_t>(handle)};
      break;
    case Resource::Kind::MipmappedArray:
      out.res.mipmap = {static_cast<cudaMipmappedArray_t>(handle)};
      break;
    case Resource::Kind::Linear:
      out.res.linear = {pointer, to_description(resource.format), resource.bytes};
      break;
    case Resource::Kind::Pitch2d:
      out.res.pitch2D = {pointer, to_description(resource.format), resource.width, resource.height, resource.pitch};
      break;
  }
}

exec::TexelFormat format_of(const Resource& resource) {
  if (resource.kind == Resource::Kind::Array) return Arrays::get(resource.handle)->shape().format;
  if (resource.kind == Resource::Kind::MipmappedArray) return Mipmaps::get(resource.handle)->levels[0]->shape().format;
  return resource.format;
}

exec::Sampler to_sampler(const cudaTextureDesc& description, const exec::TexelFormat& format) {
  const bool normalised = description.readMode == cudaReadModeNormalizedFloat;
  const bool integers = format.kind != Kind::Float;
  device::require(!normalised || format.channel_bytes <= 2, device::Status::InvalidNormSetting);
  device::require(description.filterMode == cudaFilterModePoint || normalised || !integers,
                  device::Status::InvalidFilterSetting);
  exec::Sampler sampler{.filter = static_cast<exec::FilterMode>(description.filterMode),
                        .mipmap_filter = static_cast<exec::FilterMode>(description.mipmapFilterMode),
                        .normalized_coordinates = description.normalizedCoords != 0,
                        .normalized_values = normalised,
                        .srgb = description.sRGB != 0,
                        .seamless_cubemap = description.seamlessCubemap != 0,
                        .level_bias = description.mipmapLevelBias,
                        .min_level = description.minMipmapLevelClamp,
                        .max_level = description.maxMipmapLevelClamp,
                        .border_colour = std::to_array(description.borderColor)};
  std::ranges::transform(description.addressMode, sampler.address_modes.begin(), [](cudaTextureAddressMode mode) {
    device::require(static_cast<unsigned>(mode) <= cudaAddressModeBorder);
    return static_cast<exec::AddressMode>(mode);
  });
  return sampler;
}

cudaTextureDesc describe(const exec::Sampler& sampler) {
  cudaTextureDesc description{
      .filterMode = static_cast<cudaTextureFilterMode>(sampler.filter),
      .readMode = sampler.normalized_values ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
      .sRGB = sampler.srgb,
      .normalizedCoords = sampler.normalized_coordinates,
      .mipmapFilterMode = static_cast<cudaTextureFilterMode>(sampler.mipmap_filter),
      .mipmapLevelBias = sampler.level_bias,
      .minMipmapLevelClamp = sampler.min_level,
      .maxMipmapLevelClamp = sampler.max_level,
      .seamlessCubemap = sampler.seamless_cubemap};
  std::ranges::copy(sampler.border_colour, description.borderColor);
  std::ranges::transform(sampler.address_modes, description.addressMode,
                         [](exec::AddressMode mode) { return static_cast<cudaTextureAddressMode>(mode); });
  return description;
}

std::shared_ptr<const device::TextureObject> object_of(std::uint64_t handle) {
  auto object = device::find_texture(handle);
  device::require(object != nullptr);
  return object;
}

}  // namespace

exec::TexelFormat to_format(const cudaChannelFormatDesc& description) {
  if (description.f > cudaChannelFormatKindNone) {
    throw device::Failure(device::Status::NotSupported,
                          "channel format kind {} is not supported: only signed, unsigned and float ones are",
                          static_cast<int>(description.f));
  }
  const std::array widths{description.x, description.y, description.z, description.w};
  const int bits = description.x;
  const auto channels = std::ranges::find(widths, 0) - widths.begin();
  const bool is_float = description.f == cudaChannelFormatKindFloat;
  device::require(description.f != cudaChannelFormatKindNone &&
                      (bits == 32 || bits == 16 || (bits == 8 && !is_float)) && channels != 3 &&
                      std::ranges::count(widths, bits) == channels && std::ranges::count(widths, 0) == 4 - channels,
                  device::Status::InvalidChannelDescriptor);
  const Kind integer = description.f == cudaChannelFormatKindSigned ? Kind::Signed : Kind::Unsigned;
  return {is_float ? Kind::Float : integer, static_cast<std::uint8_t>(bits / 8), static_cast<std::uint8_t>(channels)};
}

cudaChannelFormatDesc to_description(const exec::TexelFormat& format) {
  const auto bits = [&](unsigned channel) { return channel < format.channels ? 8 * format.channel_bytes : 0; };
  const auto integer = format.kind == Kind::Signed ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
  return {bits(0), bits(1), bits(2), bits(3), format.kind == Kind::Float ? cudaChannelFormatKindFloat : integer};
}

}  // namespace warpsim::api::runtime

using namespace warpsim;
using namespace warpsim::api::runtime;

WARPSIM_API cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

WARPSIM_API cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* description,
                                          cudaExtent extent, unsigned flags) {
  return call([&] {
    argument(array) = nullptr;
    *array =
        reinterpret_cast<cudaArray_t>(device::Array::create(context(), to_shape(description, extent, flags)).get());
  });
}

WARPSIM_API cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* description, size_t width,
                                        size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, description, {width, height, 0}, flags);
}

WARPSIM_API cudaError_t cudaFreeArray(cudaArray_t array) {
  return call([&] { device::Array::destroy(context(), array); });
}

WARPSIM_API cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmaps,
                                                 const cudaChannelFormatDesc* description, cudaExtent extent,
                                                 unsigned levels, unsigned flags) {
  return call([&] {
    argument(mipmaps) = nullptr;
    const auto made = device::MipmappedArray::create(context(), to_shape(description, extent, flags), levels);
    *mipmaps = reinterpret_cast<cudaMipmappedArray_t>(made.get());
  });
}

WARPSIM_API cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmaps) {
  return call([&] { device::MipmappedArray::destroy(context(), mipmaps); });
}

WARPSIM_API cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t handle,
                                                   unsigned level) {
  return call([&] {
    const auto mipmaps = Mipmaps::get(handle);
    device::require(level < mipmaps->levels.size());
    argument(array) = reinterpret_cast<cudaArray_t>(mipmaps->levels[level].get());
  });
}

WARPSIM_API cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* description, cudaExtent* extent, unsigned* flags,
                                         cudaArray_t array) {
  return call([&] {
    const device::ArrayShape shape = Arrays::get(array)->shape();
    set_if_wanted(description, to_description(shape.format));
    set_if_wanted(extent, cudaExtent{shape.width, shape.height, shape.depth});
    set_if_wanted(flags, shape.flags);
  });
}

WARPSIM_API cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* description, cudaArray_const_t array) {
  return call([&] { argument(description) = to_description(Arrays::get(array)->shape().format); });
}

WARPSIM_API cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                                const cudaTextureDesc* sampler, const cudaResourceViewDesc* view) {
  return call([&] {
    context();
    if (view) throw device::Failure(device::Status::NotSupported, "a texture's resource view is not supported");
    const Resource source = to_resource(argument(resource));
    argument(texture) = device::create_texture(source, to_sampler(argument(sampler), format_of(source)));
  });
}

WARPSIM_API cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return call([&] {
    context();
    argument(surface) = device::create_surface(to_resource(argument(resource)));
  });
}

WARPSIM_API cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return call([&] {
    context();
    device::destroy_texture(texture);
  });
}

WARPSIM_API cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return cudaDestroyTextureObject(surface);
}

WARPSIM_API cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  return call([&] { describe(object_of(texture)->resource, argument(resource)); });
}

WARPSIM_API cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  return cudaGetTextureObjectResourceDesc(resource, surface);
}

WARPSIM_API cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampler, cudaTextureObject_t texture) {
  return call([&] { argument(sampler) = describe(object_of(texture)->texture.sampler); });
}
