// The forms of texture and surface instructions that only inline PTX reaches.

#include "recording.cuh"

constexpr int kWidth = 8;
constexpr int kHeight = 4;

#define REDUCE(form, row) \
  asm volatile("sured.b." form ".trap [%0, {%1, %2}], %3;" ::"l"(surface), "r"(x), "r"(row), "r"(value))

__global__ void reduce(cudaSurfaceObject_t surface) {
  const int x = threadIdx.x % (kWidth / 2) * 4;
  const int right = x + 2 * kWidth;
  const int value = (int(threadIdx.x) - 20) * 0x01030507;
  REDUCE("add.2d.u32", 0);
  REDUCE("min.2d.s32", 1);
  REDUCE("max.2d.u32", 2);
  REDUCE("and.2d.b32", 3);
  asm volatile("sured.b.or.2d.b32.zero [%0, {%1, %2}], %3;" ::"l"(surface), "r"(right + 4), "r"(0), "r"(value));
  asm volatile("sured.b.add.2d.s32.clamp [%0, {%1, %2}], %3;" ::"l"(surface), "r"(right + 8), "r"(9), "r"(value));
}

__global__ void ask(cudaTextureObject_t texture, unsigned* answers) {
  asm("txq.width.b32 %0, [%1];" : "=r"(answers[0]) : "l"(texture));
  asm("txq.height.b32 %0, [%1];" : "=r"(answers[1]) : "l"(texture));
  asm("txq.depth.b32 %0, [%1];" : "=r"(answers[2]) : "l"(texture));
  asm("txq.level.width.b32 %0, [%1], 1;" : "=r"(answers[4]) : "l"(texture));
  asm("txq.level.height.b32 %0, [%1], 2;" : "=r"(answers[5]) : "l"(texture));
  asm("txq.level.depth.b32 %0, [%1], 1;" : "=r"(answers[6]) : "l"(texture));
  asm("txq.level.width.b32 %0, [%1], 9;" : "=r"(answers[7]) : "l"(texture));
}

__global__ void fetch_halves(cudaTextureObject_t texture, ushort4* singles, uint2* pairs) {
  const float x = threadIdx.x % kWidth + 0.5F;
  const float y = threadIdx.x / kWidth + 0.5F;
  ushort4& single = singles[threadIdx.x];
  asm("tex.2d.v4.f16.f32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
      : "=h"(single.x), "=h"(single.y), "=h"(single.z), "=h"(single.w)
      : "l"(texture), "f"(x), "f"(y));
  asm("tex.2d.v2.f16x2.f32 {%0, %1}, [%2, {%3, %4}];"
      : "=r"(pairs[threadIdx.x].x), "=r"(pairs[threadIdx.x].y)
      : "l"(texture), "f"(x), "f"(y));
}

template <class T>
cudaResourceDesc array_of(const std::vector<T>& texels, unsigned flags) {
  const auto format = cudaCreateChannelDesc<T>();
  cudaResourceDesc resource{};
  CHECK(cudaMallocArray(&resource.res.array.array, &format, kWidth, kHeight, flags));
  constexpr size_t kRow = kWidth * sizeof(T);
  CHECK(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels.data(), kRow, kRow, kHeight, cudaMemcpyDefault));
  return resource;
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource) {
  cudaTextureDesc sampler{};
  sampler.normalizedCoords = resource.resType == cudaResourceTypeMipmappedArray;
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  return texture;
}

void reductions(Random& random) {
  std::vector<unsigned> words(kWidth * kHeight);
  for (unsigned& word : words) word = random.bits();
  const cudaResourceDesc resource = array_of(words, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface;
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  reduce<<<2, 40>>>(surface);
  constexpr size_t kRow = kWidth * sizeof(unsigned);
  CHECK(cudaMemcpy2DFromArray(words.data(), kRow, resource.res.array.array, 0, 0, kRow, kHeight, cudaMemcpyDefault));
  for (auto row = words.begin(); row != words.end(); row += kWidth) show("reduced row", std::vector(row, row + kWidth));
}

void query(const char* name, cudaExtent extent, unsigned levels, unsigned flags = 0) {
  const auto format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, extent, levels, flags));
  DeviceArray<unsigned> answers(8);
  ask<<<1, 1>>>(texture_of(resource), answers);
  printf("%-12s", name);
  for (const unsigned answer : answers.read()) printf(" %u", answer);
  puts("");
}

void halves(Random& random) {
  std::vector<float4> texels(kWidth * kHeight);
  for (float4& texel : texels) {
    texel = {random.between(-2, 2), random.between(0, 1e5), random.between(0, 1e-4), random.between(-99, 0)};
  }
  DeviceArray<ushort4> singles(texels.size());
  DeviceArray<uint2> pairs(texels.size());
  fetch_halves<<<1, texels.size()>>>(texture_of(array_of(texels, 0)), singles, pairs);
  show("f16", singles.read());
  show("f16x2", pairs.read());
}

int main() {
  Random random;
  reductions(random);
  query("row", {40, 0, 0}, 3);
  query("flat", {40, 12, 0}, 4);
  query("volume", {40, 12, 6}, 3);
  query("layered", {40, 12, 6}, 3, cudaArrayLayered);
  query("cube", {16, 16, 6}, 3, cudaArrayCubemap);
  halves(random);
}
