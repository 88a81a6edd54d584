// nvcc: -arch=compute_90
// Memory of every kind, and copies of every shape. memory.out is what an H200 printed.
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "cases.cuh"

__device__ int table[4] = {1, 2, 3, 4};
__device__ int* table_entry = &table[2];
__constant__ float weights[2];
__managed__ int tally = 40;

__global__ void add(int* target, int amount) { *target += amount; }
__global__ void use_symbols() { tally += *table_entry + weights[1]; }
__global__ void sample(cudaTextureObject_t texture, float* out) { *out = tex3D<float>(texture, 2.5f, 1.5f, 1.5f); }

void describe(const char* what, const void* pointer) {
  cudaPointerAttributes attributes;
  const cudaError_t error = cudaPointerGetAttributes(&attributes, pointer);
  printf("%s: error %d type %d device %d on device %d on host %d\n", what, error, attributes.type, attributes.device,
         attributes.devicePointer == pointer, attributes.hostPointer == pointer);
}

void allocations() {
  char *plain, *managed, *pinned, *none = (char*)8;
  size_t pitch;
  SHOW(cudaMalloc(&none, 0));
  VALUE(none == nullptr);
  SHOW(cudaMalloc((void**)nullptr, 4));
  SHOW(cudaMallocManaged(&none, 0));
  SHOW(cudaMallocManaged(&none, 4, 0));
  SHOW(cudaMallocHost(&none, 0));
  SHOW(cudaHostAlloc(&none, 4, 64));
  SHOW(cudaMallocPitch(&plain, &pitch, 513, 3));
  VALUE(pitch);
  VALUE((uintptr_t)plain % 512);
  cudaMallocManaged(&managed, 100);
  cudaMallocHost(&pinned, 100);
  describe("device", plain + 5);
  describe("managed", managed + 5);
  describe("pinned", pinned + 5);
  describe("stack", &pitch);
  unsigned flags;
  SHOW(cudaHostGetFlags(&flags, pinned));
  VALUE(flags);
  SHOW(cudaHostGetFlags(&flags, plain));
  SHOW(cudaHostGetDevicePointer(&none, &pitch, 0));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(plain));
  SHOW(cudaFree(managed));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaFree(plain));
  SHOW(cudaFree(plain));
}

void registered() {
  int* host = (int*)aligned_alloc(4096, 8192);
  host[3] = 1;
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostRegister(host, 8192, cudaHostRegisterMapped));
  SHOW(cudaHostRegister(host + 1024, 4096, 0));
  int* mapped;
  SHOW(cudaHostGetDevicePointer(&mapped, host + 3, 0));
  add<<<1, 1>>>(mapped, 6);
  SHOW(cudaDeviceSynchronize());
  VALUE(host[3]);
  SHOW(cudaHostUnregister(host + 1));
  SHOW(cudaHostUnregister(host));
  free(host);
}

void bad_copies() {
  char host[256] = {}, other[256];
  char* device = device_array<char>(100);
  SHOW(cudaMemcpy(device, host, 101, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device + 1, 100, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(other, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(other, host, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, device + 50, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(other, host, 4, cudaMemcpyDefault));
  SHOW(cudaMemset(device, 0, 101));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemcpy2D(device, 8, host, 16, 9, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 8, host, 16, 9, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 50, host, 16, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(device, 8, 0, 9, 2));
  SHOW(cudaMemcpyPeer(device, 99, device + 50, 0, 4));
  cudaFree(device);
}

void symbols() {
  const float values[2] = {0, 2};
  int got[2], *address;
  size_t bytes;
  SHOW(cudaMemcpyToSymbol(weights, values, sizeof values));
  use_symbols<<<1, 1>>>();
  cudaDeviceSynchronize();
  VALUE(tally);
  SHOW(cudaMemcpyFromSymbol(got, tally, 4));
  VALUE(got[0]);
  SHOW(cudaMemcpyFromSymbol(got, table, 8, 8));
  VALUE(got[1]);
  SHOW(cudaMemcpyFromSymbol(got, table, 8, 12));
  SHOW(cudaMemcpyToSymbol(table, got, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyToSymbol(got, got, 4));
  SHOW(cudaGetSymbolSize(&bytes, table));
  VALUE(bytes);
  SHOW(cudaGetSymbolAddress((void**)&address, table));
  describe("variable", address);
  SHOW(cudaFree(address));
}

void boxes() {
  std::vector<float> host(4 * 3 * 2), back(host.size());
  for (size_t index = 0; index < host.size(); ++index) host[index] = index;
  cudaPitchedPtr pitched;
  SHOW(cudaMalloc3D(&pitched, {16, 3, 2}));
  printf("pitch %zu xsize %zu ysize %zu\n", pitched.pitch, pitched.xsize, pitched.ysize);
  SHOW(cudaMemset3D(pitched, 0, {16, 3, 2}));

  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  SHOW(cudaMalloc3DArray(&array, &format, {4, 3, 2}));
  cudaMemcpy3DParms in{.srcPtr = {host.data(), 16, 4, 3}, .dstArray = array, .extent = {4, 3, 2}};
  in.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(&in));
  cudaMemcpy3DParms part{
      .srcArray = array, .srcPos = {1, 1, 1}, .dstPos = {1, 0, 1}, .dstPtr = pitched, .extent = {2, 2, 1}};
  part.kind = cudaMemcpyDeviceToDevice;
  SHOW(cudaMemcpy3D(&part));
  cudaMemcpy3DParms out{.srcPtr = pitched, .dstPtr = {back.data(), 16, 4, 3}, .extent = {16, 3, 2}};
  out.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaMemcpy3D(&out));
  for (const float value : back) printf(" %g", value);
  printf("\n");
  cudaMemcpy3DParms shifted{
      .srcPos = {1, 0, 0}, .srcPtr = {host.data(), 16, 4, 3}, .dstArray = array, .extent = {1, 1, 1}};
  shifted.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(&shifted));
  cudaMemcpy3DParms corner{.srcArray = array, .dstPtr = {back.data(), 16, 4, 3}, .extent = {1, 1, 1}};
  corner.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaMemcpy3D(&corner));
  printf("%g\n", back[0]);
  part.extent.width = 4;
  SHOW(cudaMemcpy3D(&part));
  out.extent.width = 20;
  SHOW(cudaMemcpy3D(&out));
  part.srcPtr = pitched;
  SHOW(cudaMemcpy3D(&part));

  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = array;
  const cudaTextureDesc sampler{};
  cudaTextureObject_t texture;
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  sample<<<1, 1>>>(texture, (float*)pitched.ptr);
  VALUE(fetch((float*)pitched.ptr));
  SHOW(cudaDestroyTextureObject(texture));
  SHOW(cudaFreeArray(array));
  cudaFree(pitched.ptr);
}

void arrays() {
  const cudaChannelFormatDesc bytes = cudaCreateChannelDesc<unsigned char>(), ints = cudaCreateChannelDesc<int>();
  const cudaChannelFormatDesc three = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned);
  cudaArray_t array;
  SHOW(cudaMallocArray(&array, &three, 4, 4));
  SHOW(cudaMallocArray(&array, &bytes, 0, 4));
  SHOW(cudaMallocArray(&array, &bytes, 1 << 20, 4));
  SHOW(cudaMalloc3DArray(&array, &bytes, {4, 4, 5}, cudaArrayCubemap));
  SHOW(cudaMallocArray(&array, &bytes, 4, 3));
  char text[13] = {};
  SHOW(cudaMemcpyToArray(array, 0, 0, "abcdefghijkl", 12, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(array, 1, 1, "XY..ZW", 4, 2, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(array, 3, 1, "XY..ZW", 4, 2, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyFromArray(text, array, 2, 0, 10, cudaMemcpyDeviceToHost));
  puts(text);

  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = array;
  cudaTextureDesc sampler{.filterMode = cudaFilterModeLinear};
  cudaTextureObject_t texture;
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  cudaFreeArray(array);

  int* plain = device_array<int>(256);
  resource = {cudaResourceTypeLinear};
  resource.res.linear = {plain, ints, 1024};
  sampler = {.readMode = cudaReadModeNormalizedFloat};
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  resource.res.linear.desc = cudaCreateChannelDesc<float>();
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  sampler = {};
  for (const int skipped : {1, 4, 8, 32}) {
    resource.res.linear = {plain + skipped, ints, 512};
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  }
  resource.res.linear = {plain, ints, 2048};
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  SHOW(cudaDestroyTextureObject(0));
  cudaFree(plain);

  cudaMipmappedArray_t mipmaps;
  cudaExtent extent;
  SHOW(cudaMallocMipmappedArray(&mipmaps, &ints, {10, 3, 0}, 9));
  SHOW(cudaGetMipmappedArrayLevel(&array, mipmaps, 2));
  SHOW(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
  printf("%zu x %zu x %zu\n", extent.width, extent.height, extent.depth);
  SHOW(cudaGetMipmappedArrayLevel(&array, mipmaps, 4));
  SHOW(cudaFreeMipmappedArray(mipmaps));
}

void advice() {
  char *managed, *plain = device_array<char>(16);
  cudaMallocManaged(&managed, 8192);
  const cudaMemLocation card{cudaMemLocationTypeDevice, 0};
  const auto attribute = [&](cudaMemRangeAttribute which) {
    int value = 99;
    cudaMemRangeGetAttribute(&value, sizeof value, which, managed, 8192);
    return value;
  };
  VALUE(attribute(cudaMemRangeAttributePreferredLocation));
  SHOW(cudaMemAdvise(managed, 8192, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeHost}));
  SHOW(cudaMemAdvise(managed, 8192, cudaMemAdviseSetReadMostly, card));
  SHOW(cudaMemPrefetchAsync(managed, 8192, card, 0));
  SHOW(cudaMemPrefetchAsync(plain, 16, card, 0));
  cudaDeviceSynchronize();
  VALUE(attribute(cudaMemRangeAttributePreferredLocation));
  VALUE(attribute(cudaMemRangeAttributeReadMostly));
  VALUE(attribute(cudaMemRangeAttributeLastPrefetchLocation));
  cudaFree(managed);
  cudaFree(plain);
}

void pools() {
  cudaMemPool_t pool;
  cudaMemPoolProps properties{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  SHOW(cudaMemPoolCreate(&pool, &properties));
  const auto figures = [&] {
    for (const cudaMemPoolAttr which : {cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh,
                                        cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrReservedMemHigh}) {
      uint64_t value = 0;
      cudaMemPoolGetAttribute(pool, which, &value);
      printf(" %llu", (unsigned long long)value);
    }
    printf("\n");
  };
  int* numbers;
  SHOW(cudaMallocFromPoolAsync(&numbers, 1000, pool, 0));
  figures();
  SHOW(cudaFreeAsync(numbers, 0));
  cudaDeviceSynchronize();
  figures();
  uint64_t keep = UINT64_MAX;
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &keep));
  SHOW(cudaDeviceSetMemPool(0, pool));
  SHOW(cudaMallocAsync(&numbers, 40 << 20, 0));
  SHOW(cudaFreeAsync(numbers, 0));
  cudaDeviceSynchronize();
  figures();
  SHOW(cudaMemPoolTrimTo(pool, 0));
  figures();
  SHOW(cudaMemPoolDestroy(pool));
  cudaDeviceGetMemPool(&pool, 0);
  SHOW(cudaMemPoolDestroy(pool));
  SHOW(cudaFreeAsync(&keep, 0));

  // Far more in all than the card has, with no wait in between.
  cudaError_t error = cudaSuccess;
  for (int round = 0; round < 200 && error == cudaSuccess; ++round) {
    error = cudaMallocAsync(&numbers, size_t{1} << 30, 0);
    cudaFreeAsync(numbers, 0);
  }
  SHOW(error);
  cudaDeviceSynchronize();
}

int main(int, char** argv) {
  return run_cases(argv[1], {CASE(allocations), CASE(registered), CASE(bad_copies), CASE(symbols), CASE(boxes),
                             CASE(arrays), CASE(advice), CASE(pools)});
}
