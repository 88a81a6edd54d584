// Arrays, and texture and surface objects.
#include <algorithm>
#include <array>

#include "api/driver/call.hpp"
#include "device/array.hpp"
#include "device/handles.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;
using device::Array;
using device::Handles;
using device::MipmappedArray;
using device::require;
using device::Resource;
using exec::TexelFormat;

namespace {

struct FormatRow {
  CUarray_format format;
  TexelFormat::Kind kind;
  std::uint8_t channel_bytes;
};

constexpr std::array<FormatRow, 8> kFormats = {{
    {CU_AD_FORMAT_UNSIGNED_INT8, TexelFormat::Kind::Unsigned, 1},
    {CU_AD_FORMAT_UNSIGNED_INT16, TexelFormat::Kind::Unsigned, 2},
    {CU_AD_FORMAT_UNSIGNED_INT32, TexelFormat::Kind::Unsigned, 4},
    {CU_AD_FORMAT_SIGNED_INT8, TexelFormat::Kind::Signed, 1},
    {CU_AD_FORMAT_SIGNED_INT16, TexelFormat::Kind::Signed, 2},
    {CU_AD_FORMAT_SIGNED_INT32, TexelFormat::Kind::Signed, 4},
    {CU_AD_FORMAT_HALF, TexelFormat::Kind::Float, 2},
    {CU_AD_FORMAT_FLOAT, TexelFormat::Kind::Float, 4},
}};

TexelFormat to_format(CUarray_format format, unsigned channels) {
  const auto* row = std::ranges::find(kFormats, format, &FormatRow::format);
  if (row == kFormats.end()) {
    throw device::Failure(device::Status::NotSupported, "the array format {:#x} is not supported",
                          static_cast<int>(format));
  }
  require(channels == 1 || channels == 2 || channels == 4);
  return {row->kind, row->channel_bytes, static_cast<std::uint8_t>(channels)};
}

CUarray_format format_of(const TexelFormat& format) {
  return std::ranges::find_if(
             kFormats,
             [&](const FormatRow& row) { return row.kind == format.kind && row.channel_bytes == format.channel_bytes; })
      ->format;
}

device::ArrayShape to_shape(const CUDA_ARRAY3D_DESCRIPTOR& description) {
  return {to_format(description.Format, description.NumChannels), description.Width, description.Height,
          description.Depth, description.Flags};
}

Resource to_resource(const CUDA_RESOURCE_DESC& description) {
  const auto& linear = description.res.linear;
  const auto& pitched = description.res.pitch2D;
  switch (description.resType) {
    case CU_RESOURCE_TYPE_ARRAY:
      return {Resource::Kind::Array, description.res.array.hArray};
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      return {Resource::Kind::MipmappedArray, description.res.mipmap.hMipmappedArray};
    case CU_RESOURCE_TYPE_LINEAR:
      return {Resource::Kind::Linear, nullptr, linear.devPtr, to_format(linear.format, linear.numChannels),
              linear.sizeInBytes};
    case CU_RESOURCE_TYPE_PITCH2D:
      return {.kind = Resource::Kind::Pitch2d,
              .address = pitched.devPtr,
              .format = to_format(pitched.format, pitched.numChannels),
              .width = pitched.width,
              .height = pitched.height,
              .pitch = pitched.pitchInBytes};
  }
  throw device::Failure(device::Status::InvalidValue);
}

CUDA_RESOURCE_DESC describe(const Resource& resource) {
  CUDA_RESOURCE_DESC description{.resType = static_cast<CUresourcetype>(resource.kind)};
  const CUarray_format format = format_of(resource.format);
  const unsigned channels = resource.format.channels;
  if (resource.kind == Resource::Kind::Linear) {
    description.res.linear = {resource.address, format, channels, resource.bytes};
  } else if (resource.kind == Resource::Kind::Pitch2d) {
    description.res.pitch2D = {resource.address, format, channels, resource.width, resource.height, resource.pitch};
  } else if (resource.kind == Resource::Kind::Array) {
    description.res.array.hArray = handle_of<CUarray>(resource.handle);
  } else {
    description.res.mipmap.hMipmappedArray = handle_of<CUmipmappedArray>(resource.handle);
  }
  return description;
}

exec::Sampler to_sampler(const CUDA_TEXTURE_DESC& description) {
  require(description.filterMode <= CU_TR_FILTER_MODE_LINEAR &&
          description.mipmapFilterMode <= CU_TR_FILTER_MODE_LINEAR);
  exec::Sampler sampler{.filter = static_cast<exec::FilterMode>(description.filterMode),
                        .mipmap_filter = static_cast<exec::FilterMode>(description.mipmapFilterMode),
                        .normalized_coordinates = (description.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
                        .normalized_values = (description.flags & CU_TRSF_READ_AS_INTEGER) == 0,
                        .srgb = (description.flags & CU_TRSF_SRGB) != 0,
                        .seamless_cubemap = (description.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0,
                        .level_bias = description.mipmapLevelBias,
                        .min_level = description.minMipmapLevelClamp,
                        .max_level = description.maxMipmapLevelClamp,
                        .border_colour = std::to_array(description.borderColor)};
  for (std::size_t axis = 0; axis < sampler.address_modes.size(); ++axis) {
    require(description.addressMode[axis] <= CU_TR_ADDRESS_MODE_BORDER);
    sampler.address_modes[axis] = static_cast<exec::AddressMode>(description.addressMode[axis]);
  }
  return sampler;
}

CUDA_TEXTURE_DESC describe(const exec::Sampler& sampler) {
  const auto flag = [](bool set, unsigned value) { return set ? value : 0; };
  CUDA_TEXTURE_DESC description{.filterMode = static_cast<CUfilter_mode>(sampler.filter),
                                .flags = flag(sampler.normalized_coordinates, CU_TRSF_NORMALIZED_COORDINATES) |
                                         flag(!sampler.normalized_values, CU_TRSF_READ_AS_INTEGER) |
                                         flag(sampler.srgb, CU_TRSF_SRGB) |
                                         flag(sampler.seamless_cubemap, CU_TRSF_SEAMLESS_CUBEMAP),
                                .mipmapFilterMode = static_cast<CUfilter_mode>(sampler.mipmap_filter),
                                .mipmapLevelBias = sampler.level_bias,
                                .minMipmapLevelClamp = sampler.min_level,
                                .maxMipmapLevelClamp = sampler.max_level};
  std::ranges::copy(sampler.border_colour, description.borderColor);
  std::ranges::transform(sampler.address_modes, description.addressMode,
                         [](exec::AddressMode mode) { return static_cast<CUaddress_mode>(mode); });
  return description;
}

std::shared_ptr<const device::TextureObject> object_of(std::uint64_t handle) {
  auto object = device::find_texture(handle);
  require(object != nullptr);
  return object;
}

}  // namespace

WARPSIM_API CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* description) {
  return call([&] {
    require(array != nullptr);
    *array = handle_of<CUarray>(Array::create(context(), to_shape(argument(description))).get());
  });
}

WARPSIM_API CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* flat) {
  if (flat == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const CUDA_ARRAY3D_DESCRIPTOR description{flat->Width, flat->Height, 0, flat->Format, flat->NumChannels, 0};
  return cuArray3DCreate(array, &description);
}

WARPSIM_API CUresult cuArrayDestroy(CUarray array) {
  return call([&] {
    require(array != nullptr, device::Status::InvalidHandle);
    Array::destroy(context(), array);
  });
}

WARPSIM_API CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* description, CUarray array) {
  return call([&] {
    const device::ArrayShape shape = Handles<Array>::get(array)->shape();
    argument(description) = {shape.width,           shape.height, shape.depth, format_of(shape.format),
                             shape.format.channels, shape.flags};
  });
}

WARPSIM_API CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* description, CUarray array) {
  return call([&] {
    const device::ArrayShape shape = Handles<Array>::get(array)->shape();
    require(shape.depth == 0);
    argument(description) = {shape.width, shape.height, format_of(shape.format), shape.format.channels};
  });
}

WARPSIM_API CUresult cuMipmappedArrayCreate(CUmipmappedArray* array, const CUDA_ARRAY3D_DESCRIPTOR* description,
                                            unsigned levels) {
  return call([&] {
    require(array != nullptr);
    *array =
        handle_of<CUmipmappedArray>(MipmappedArray::create(context(), to_shape(argument(description)), levels).get());
  });
}

WARPSIM_API CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray handle, unsigned level) {
  return call([&] {
    const auto mipmaps = Handles<MipmappedArray>::get(handle);
    require(level < mipmaps->levels.size());
    argument(array) = handle_of<CUarray>(mipmaps->levels[level].get());
  });
}

WARPSIM_API CUresult cuMipmappedArrayDestroy(CUmipmappedArray array) {
  return call([&] { MipmappedArray::destroy(context(), array); });
}

WARPSIM_API CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                                       const CUDA_TEXTURE_DESC* sampler, const CUDA_RESOURCE_VIEW_DESC* view) {
  return call([&] {
    context();
    if (view != nullptr)
      throw device::Failure(device::Status::NotSupported, "a texture's resource view is not supported");
    require(texture != nullptr);
    *texture = device::create_texture(to_resource(argument(resource)), to_sampler(argument(sampler)));
  });
}

WARPSIM_API CUresult cuTexObjectDestroy(CUtexObject texture) {
  return call([&] { device::destroy_texture(texture); });
}

WARPSIM_API CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return call([&] { argument(resource) = describe(object_of(texture)->resource); });
}

WARPSIM_API CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampler, CUtexObject texture) {
  return call([&] { argument(sampler) = describe(object_of(texture)->texture.sampler); });
}

WARPSIM_API CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return call([&] {
    context();
    require(surface != nullptr);
    *surface = device::create_surface(to_resource(argument(resource)));
  });
}

WARPSIM_API CUresult cuSurfObjectDestroy(CUsurfObject surface) { return cuTexObjectDestroy(surface); }

WARPSIM_API CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return cuTexObjectGetResourceDesc(resource, surface);
}
