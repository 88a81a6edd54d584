// Every shape of surface, inside and outside its bounds.

#include <algorithm>
#include <string>

#include "recording.cuh"

enum class Shape { Row, Flat, Volume, LayeredRow, Layered, Cube };

constexpr int kWidth = 8;

template <class T>
__device__ T load(cudaSurfaceObject_t surface, Shape shape, int x, int y, int z, cudaSurfaceBoundaryMode mode) {
  switch (shape) {
      // clang-format off
    case Shape::Row: return surf1Dread<T>(surface, x, mode);
    case Shape::Flat: return surf2Dread<T>(surface, x, y, mode);
    case Shape::Volume: return surf3Dread<T>(surface, x, y, z, mode);
    case Shape::LayeredRow: return surf1DLayeredread<T>(surface, x, z, mode);
    case Shape::Layered: return surf2DLayeredread<T>(surface, x, y, z, mode);
    default: return surfCubemapread<T>(surface, x, y, z, mode);
      // clang-format on
  }
}

/// Stores outside the surface are dropped.
__global__ void fill(cudaSurfaceObject_t surface, Shape shape) {
  const int x = (int(threadIdx.x) - 2) * 4;
  const int y = int(threadIdx.y) - 1;
  const int z = blockIdx.x;
  const unsigned value = 0x80000000 | z << 16 | threadIdx.y << 8 | threadIdx.x;
  if (shape == Shape::Row && y == 0 && z == 0) surf1Dwrite(value, surface, x, cudaBoundaryModeZero);
  if (shape == Shape::Flat && z == 0) surf2Dwrite(value, surface, x, y, cudaBoundaryModeZero);
  if (shape == Shape::Volume) surf3Dwrite(value, surface, x, y, z, cudaBoundaryModeZero);
  if (shape == Shape::LayeredRow && y == 0) surf1DLayeredwrite(value, surface, x, z, cudaBoundaryModeZero);
  if (shape == Shape::Layered) surf2DLayeredwrite(value, surface, x, y, z, cudaBoundaryModeZero);
  if (shape == Shape::Cube) surfCubemapwrite(value, surface, x, y, z, cudaBoundaryModeZero);
}

template <class T>
__global__ void read_round(cudaSurfaceObject_t surface, Shape shape, cudaSurfaceBoundaryMode mode, T* values) {
  const int index = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  values[index] =
      load<T>(surface, shape, (int(threadIdx.x) - 2) * int(sizeof(T)), int(threadIdx.y) - 1, blockIdx.x, mode);
}

__global__ void ask_sizes(cudaSurfaceObject_t surface, unsigned* sizes) {
  asm("suq.width.b32 %0, [%1];" : "=r"(sizes[0]) : "l"(surface));
  asm("suq.height.b32 %0, [%1];" : "=r"(sizes[1]) : "l"(surface));
  asm("suq.depth.b32 %0, [%1];" : "=r"(sizes[2]) : "l"(surface));
}

const dim3 kBlock(kWidth + 4, kWidth + 2);
constexpr int kSlices = 6;

template <class T>
void show_reads(const std::string& name, cudaSurfaceObject_t surface, Shape shape) {
  for (const auto mode : {cudaBoundaryModeZero, cudaBoundaryModeClamp}) {
    DeviceArray<T> values(kSlices * kBlock.x * kBlock.y);
    read_round<T><<<kSlices, kBlock>>>(surface, shape, mode, values);
    show((name + (mode == cudaBoundaryModeZero ? " zero" : " clamp")).c_str(), values.read());
  }
}

cudaSurfaceObject_t test(const std::string& name, Shape shape, cudaExtent extent, unsigned flags) {
  const auto format = cudaCreateChannelDesc<unsigned>();
  cudaResourceDesc resource{};
  CHECK(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags | cudaArraySurfaceLoadStore));
  cudaSurfaceObject_t surface;
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  fill<<<kSlices, kBlock>>>(surface, shape);
  show_reads<unsigned>(name + " words", surface, shape);
  show_reads<unsigned char>(name + " bytes", surface, shape);
  show_reads<uint4>(name + " vectors", surface, shape);
  return surface;
}

int main() {
  test("row", Shape::Row, {kWidth, 0, 0}, 0);
  test("flat", Shape::Flat, {kWidth, kWidth, 0}, 0);
  test("layered row", Shape::LayeredRow, {kWidth, 0, kSlices}, cudaArrayLayered);
  test("layered", Shape::Layered, {kWidth, kWidth, kSlices}, cudaArrayLayered);
  test("cube", Shape::Cube, {kWidth, kWidth, kSlices}, cudaArrayCubemap);
  const cudaSurfaceObject_t volume = test("volume", Shape::Volume, {kWidth, 5, 3}, 0);

  DeviceArray<unsigned> values(kBlock.x * kBlock.y);
  ask_sizes<<<1, 1>>>(volume, values);
  show("sizes", values.read());
  read_round<unsigned><<<1, kBlock>>>(volume, Shape::Volume, cudaBoundaryModeTrap, values);
  printf("trap: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
