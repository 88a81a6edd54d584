// Every shape of texture, with each address mode, filter and format, bit for bit.

#include <algorithm>
#include <array>
#include <string>

#include "recording.cuh"

enum class Fetch { Row, Flat, Volume, LayeredRow, Layered, Cube, LayeredCube, Level, Gather, Offset, Index };

__global__ void sample(cudaTextureObject_t texture, Fetch fetch, const float4* points, float4* texels) {
  const auto [x, y, z, w] = points[threadIdx.x];
  float4& texel = texels[threadIdx.x];
  switch (fetch) {
      // clang-format off
    case Fetch::Row: texel = tex1D<float4>(texture, x); break;
    case Fetch::Flat: texel = tex2D<float4>(texture, x, y); break;
    case Fetch::Volume: texel = tex3D<float4>(texture, x, y, z); break;
    case Fetch::LayeredRow: texel = tex1DLayered<float4>(texture, x, int(w)); break;
    case Fetch::Layered: texel = tex2DLayered<float4>(texture, x, y, int(w)); break;
    case Fetch::Cube: texel = texCubemap<float4>(texture, x - 0.5F, y - 0.5F, z - 0.5F); break;
    case Fetch::LayeredCube: texel = texCubemapLayered<float4>(texture, x - 0.5F, y - 0.5F, z - 0.5F, int(w)); break;
    case Fetch::Level: texel = tex2DLod<float4>(texture, x, y, w); break;
    case Fetch::Gather: texel = tex2Dgather<float4>(texture, x, y, 1); break;
    case Fetch::Index: texel = tex1Dfetch<float4>(texture, int(x)); break;
      // clang-format on
    case Fetch::Offset:
      asm("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], {2, -1};"
          : "=f"(texel.x), "=f"(texel.y), "=f"(texel.z), "=f"(texel.w)
          : "l"(texture), "f"(x), "f"(y));
  }
}

struct Shape {
  const char* name;
  Fetch fetch;
  cudaExtent extent;
  unsigned flags = 0;
  unsigned levels = 1;
};

struct Format {
  const char* name;
  cudaChannelFormatDesc channels;
  bool normalised = false;

  size_t bytes() const { return (channels.x + channels.y + channels.z + channels.w) / 8; }
};

constexpr Format kFloat4{"float4", {32, 32, 32, 32, cudaChannelFormatKindFloat}};
constexpr Shape kFlat{"flat", Fetch::Flat, {5, 3, 0}};

/// Any bits for integers, and floats of moderate size.
std::vector<uint32_t> random_texels(const Format& format, size_t count, Random& random) {
  std::vector<uint32_t> words(count * format.bytes() / 4 + 1);
  for (uint32_t& word : words) {
    word = random.bits();
    if (format.channels.f != cudaChannelFormatKindFloat) continue;
    word = format.channels.x == 16 ? (word & 0x8fff8fff) | 0x30003000 : (word & 0x83ffffff) | 0x3c000000;
  }
  return words;
}

void fill(cudaArray_t array, const Format& format, Random& random) {
  cudaExtent extent;
  CHECK(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
  extent = {extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)};
  auto words = random_texels(format, extent.width * extent.height * extent.depth, random);
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {words.data(), extent.width * format.bytes(), extent.width, extent.height};
  copy.dstArray = array;
  copy.extent = extent;
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
}

cudaResourceDesc make_resource(const Shape& shape, const Format& format, Random& random) {
  cudaResourceDesc resource{};
  if (shape.fetch == Fetch::Index) {
    const size_t bytes = shape.extent.width * format.bytes();
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {nullptr, format.channels, bytes};
    CHECK(cudaMalloc(&resource.res.linear.devPtr, bytes));
    CHECK(cudaMemcpy(resource.res.linear.devPtr, random_texels(format, shape.extent.width, random).data(), bytes,
                     cudaMemcpyHostToDevice));
  } else if (shape.levels == 1) {
    CHECK(cudaMalloc3DArray(&resource.res.array.array, &format.channels, shape.extent, shape.flags));
    fill(resource.res.array.array, format, random);
  } else {
    resource.resType = cudaResourceTypeMipmappedArray;
    CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format.channels, shape.extent, shape.levels));
    for (unsigned level = 0; level < shape.levels; ++level) {
      cudaArray_t array;
      CHECK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
      fill(array, format, random);
    }
  }
  return resource;
}

/// Points inside and round the image, a quarter of them on the edges and centres of texels.
std::vector<float4> random_points(const Shape& shape, bool normalised, Random& random) {
  std::vector<float4> points(128);
  for (size_t index = 0; index < points.size(); ++index) {
    const auto coordinate = [&](size_t texels) {
      const float size = std::max<size_t>(texels, 1);
      const float position = index % 4 == 1   ? int(random.between(-4 * size, 6 * size)) / 2.0F
                             : index % 4 == 2 ? random.between(-size, 2 * size)
                                              : random.between(0, size);
      return normalised ? position / size : position;
    };
    points[index] = {coordinate(shape.extent.width), coordinate(shape.extent.height), coordinate(shape.extent.depth),
                     random.between(-1.5, 4.5)};
  }
  return points;
}

void test(const Shape& shape, const Format& format, cudaTextureAddressMode mode, cudaTextureFilterMode filter,
          bool normalised) {
  Random random;
  const cudaResourceDesc resource = make_resource(shape, format, random);
  cudaTextureDesc sampler{{mode, mode, mode}, filter};
  sampler.readMode = format.normalised ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  sampler.normalizedCoords = normalised;
  sampler.mipmapFilterMode = filter;
  sampler.mipmapLevelBias = 0.3F;
  sampler.maxMipmapLevelClamp = 2.6F;
  std::copy_n(std::array{0.3F, 2.0F, -0.5F, 0.75F}.begin(), 4, sampler.borderColor);
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));

  const auto points = random_points(shape, normalised, random);
  DeviceArray<float4> texels(points.size());
  sample<<<1, points.size()>>>(texture, shape.fetch, DeviceArray(points), texels);
  const std::string name = std::string(shape.name) + " " + format.name +
                           std::array{" wrap", " clamp", " mirror", " border"}[mode] +
                           (filter == cudaFilterModeLinear ? " linear" : " point") + (normalised ? " 0..1" : "");
  show(name.c_str(), texels.read());
  CHECK(cudaDestroyTextureObject(texture));
}

int main() {
  const Shape shapes[] = {
      {"row", Fetch::Row, {7, 0, 0}},
      kFlat,
      {"volume", Fetch::Volume, {5, 3, 4}},
      {"layered row", Fetch::LayeredRow, {7, 0, 3}, cudaArrayLayered},
      {"layered", Fetch::Layered, {5, 3, 3}, cudaArrayLayered},
      {"cube", Fetch::Cube, {4, 4, 6}, cudaArrayCubemap},
      {"cubes", Fetch::LayeredCube, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered},
      {"mipmap", Fetch::Level, {12, 8, 0}, 0, 4},
      {"gather", Fetch::Gather, {5, 3, 0}, cudaArrayTextureGather},
      {"offset", Fetch::Offset, {5, 3, 0}},
  };
  const Format formats[] = {
      {"half2", {16, 16, 0, 0, cudaChannelFormatKindFloat}},
      {"uchar4", {8, 8, 8, 8, cudaChannelFormatKindUnsigned}, true},
      {"char2", {8, 8, 0, 0, cudaChannelFormatKindSigned}, true},
      {"ushort", {16, 0, 0, 0, cudaChannelFormatKindUnsigned}, true},
      {"short4", {16, 16, 16, 16, cudaChannelFormatKindSigned}, true},
  };
  for (const auto filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
    for (const Shape& shape : shapes) {
      for (const auto mode :
           {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder}) {
        test(shape, kFloat4, mode, filter, true);
        if (shape.extent.depth == 0 && shape.levels == 1) test(shape, kFloat4, mode, filter, false);
      }
    }
    for (const Format& format : formats) test(kFlat, format, cudaAddressModeBorder, filter, false);
  }
  for (const Format& format : {Format{"raw char2", {8, 8, 0, 0, cudaChannelFormatKindSigned}},
                               Format{"raw uint", {32, 0, 0, 0, cudaChannelFormatKindUnsigned}}}) {
    test(kFlat, format, cudaAddressModeBorder, cudaFilterModePoint, false);
    test({"buffer", Fetch::Index, {40, 0, 0}}, format, cudaAddressModeClamp, cudaFilterModePoint, false);
  }
}
