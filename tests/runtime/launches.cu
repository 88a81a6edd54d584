// nvcc: -arch=compute_90 -rdc=true
// Launches in all their forms, and what a kernel can ask of the device. launches.out is what an H200 printed.
#include <cstdint>

#include "cases.cuh"

__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void __cluster_dims__(2, 1, 1) paired() {}

__global__ void with_shared(char, double* out) {
  __shared__ double fixed[128];
  fixed[threadIdx.x] = 1;
  __syncthreads();
  if (out) *out = fixed[5];
}

__global__ void formats() {
  printf("[%5d|%-5d|%+d|%05d|%hd|%u|%#x|%#o|%c|%%]\n", 1, 2, 3, -4, 70000, -1, 255, 8, 'z');
  printf("[%ld|%llu|%llx|%p]\n", -5L, ~0ULL, 1ULL << 40, (void*)0x1234);
  printf("[%f|%.2e|%g|%10.3f|%a|%f]\n", 1.5f, 12345.678, 1e-5, -2.0, 0.5, 1.0 / 0.0);
  printf("[%s|%6s|%-6s|%.2s|%s]\n", "text", "ab", "cd", "efgh", (char*)nullptr);
  printf("[%*d|%.*f]\n", 4, 7, 1, 2.25);
  const int printed = printf("%d %s ", 1, "two");
  printf("gave %d\n", printed);
}

__global__ void heap(size_t bytes, int* got) {
  void* first = malloc(bytes);
  got[0] = first != nullptr;
  got[1] = (uintptr_t)first % 16;
  free(first);
}

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

__global__ void descend(int* number, int depth) {
  *number = *number * 10 + depth;
  if (depth == 3) return;
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, depth + 5);
  descend<<<1, 1>>>(number, depth + 1);
}

__global__ void count(int* total) { atomicAdd(total, 1); }

__global__ void spawn(int* totals) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  count<<<2, 3, 0, stream>>>(totals);
  cudaStreamDestroy(stream);
  if (threadIdx.x > 0) return;
  count<<<1, 2000>>>(totals);
  const cudaError_t error = cudaGetLastError();
  printf("from the device: %s, then %d\n", cudaGetErrorString(error), cudaGetLastError());
}

cudaError_t launched() { return cudaGetLastError(); }

cudaError_t in_clusters(void (*kernel)(), unsigned blocks, unsigned cluster) {
  cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {cluster, 1, 1};
  const cudaLaunchConfig_t configuration{blocks, 32, 0, 0, &attribute, 1};
  return cudaLaunchKernelEx(&configuration, kernel);
}

void limits() {
  cudaGetLastError();
  SHOW(nothing<<<1, dim3(1, 1, 65)>>>(), launched());
  SHOW(nothing<<<dim3(1, 65536), 1>>>(), launched());
  SHOW(nothing<<<1, 0>>>(), launched());
  SHOW(bounded<<<1, 65>>>(), launched());
  SHOW(paired<<<3, 1>>>(), launched());
  SHOW(paired<<<4, 1>>>(), launched());
  SHOW(in_clusters(paired, 4, 4));
  SHOW(in_clusters(nothing, 4, 3));
  SHOW(in_clusters(nothing, 16, 8));
  SHOW(in_clusters(nothing, 16, 16));
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  SHOW(in_clusters(nothing, 16, 16));
  SHOW(cudaLaunchKernel(nullptr, 1, 1, nullptr, 0, 0));
  SHOW(cudaLaunchKernel((void*)limits, 1, 1, nullptr, 0, 0));
  SHOW(cudaLaunchCooperativeKernel((void*)nothing, 132 * 2, 1024, nullptr, 0, 0));
  SHOW(cudaLaunchCooperativeKernel((void*)nothing, 132 * 2 + 1, 1024, nullptr, 0, 0));
  SHOW(cudaDeviceSynchronize());
}

void attributes() {
  cudaFuncAttributes got;
  SHOW(cudaFuncGetAttributes(&got, with_shared));
  printf("shared %zu dynamic %d threads %d ptx %d binary %d carveout %d\n", got.sharedSizeBytes,
         got.maxDynamicSharedSizeBytes, got.maxThreadsPerBlock, got.ptxVersion, got.binaryVersion,
         got.preferredShmemCarveout);
  cudaFuncGetAttributes(&got, bounded);
  VALUE(got.maxThreadsPerBlock);
  cudaFuncGetAttributes(&got, paired);
  VALUE(got.requiredClusterWidth);
  SHOW(cudaFuncGetAttributes(&got, (void*)attributes));
  size_t offset, bytes;
  const char* name;
  SHOW(cudaFuncGetParamInfo((void*)with_shared, 1, &offset, &bytes));
  cudaFuncGetName(&name, (void*)with_shared);
  printf("%s has %zu bytes at %zu\n", name, bytes, offset);
  cudaGetLastError();

  SHOW(with_shared<<<1, 32, 48 << 10>>>(0, nullptr), launched());
  SHOW(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 << 10));
  SHOW(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10));
  cudaGetLastError();
  SHOW(with_shared<<<1, 32, 100 << 10>>>(0, nullptr), launched());
  SHOW(with_shared<<<1, 32, 101 << 10>>>(0, nullptr), launched());
}

void occupancy() {
  const auto blocks = [](int threads, size_t shared) {
    int count = -1;
    const cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, nothing, threads, shared);
    printf("%d threads, %zu bytes: %d blocks, error %d\n", threads, shared, count, error);
  };
  blocks(32, 0);
  blocks(200, 0);
  blocks(128, 20000);
  blocks(128, 60000);
  blocks(2000, 0);
  blocks(0, 0);
  int grid, block;
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
  printf("%d blocks of %d\n", grid, block);
}

void device_limits() {
  for (int limit = cudaLimitStackSize; limit < cudaLimitPersistingL2CacheSize; ++limit) {
    size_t value = 0;
    const cudaError_t error = cudaDeviceGetLimit(&value, cudaLimit(limit));
    printf("limit %d: %zu, error %d\n", limit, value, error);
  }
  unsigned flags;
  cudaGetDeviceFlags(&flags);
  VALUE(flags);
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  cudaGetDeviceFlags(&flags);
  VALUE(flags);
  SHOW(cudaSetDeviceFlags(3));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  int value;
  SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
  VALUE(value);
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(0), 0));
}

void services() {
  formats<<<1, 1>>>();
  cudaDeviceSynchronize();
  int* got = device_array<int>(2);
  for (const size_t bytes : {100, 1 << 20, 64 << 20}) {
    heap<<<1, 1>>>(bytes, got);
    printf("malloc of %zu: %d, off by %d\n", bytes, fetch(got), fetch(got + 1));
  }
  cudaFree(got);
}

void from_the_device() {
  int* numbers = device_array<int>(2);
  descend<<<1, 1>>>(numbers, 1);
  VALUE(fetch(numbers));
  spawn<<<1, 4>>>(numbers + 1);
  VALUE(fetch(numbers + 1));
  cudaFree(numbers);
}

int main(int, char** argv) {
  return run_cases(argv[1], {CASE(device_limits), CASE(limits), CASE(attributes), CASE(occupancy), CASE(services),
                             CASE(from_the_device)});
}
