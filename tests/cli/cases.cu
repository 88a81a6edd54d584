// nvcc: -lineinfo
// Programs that behave well and badly, picked by the first argument. Each first sums some squares and prints the sum.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

constexpr int kCount = 4096;

extern "C" __global__ void squares(int* out) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  out[index] = (index % 64) * (index % 64);
}

extern "C" __global__ void count_for_ever(volatile unsigned long long* count) {
  while (*count != ~0ULL) *count = *count + 1;
}

extern "C" __global__ void race(int* out) { *out = threadIdx.x; }

extern "C" __global__ void chatter() {
  for (int line = 0; line < 2000; ++line) printf("%01000d\n", line);
}

__device__ __noinline__ int descend(volatile int* depth) {
  *depth = *depth + 1;
  return *depth < 0 ? 0 : descend(depth) * 3 + *depth;
}

extern "C" __global__ void recurse(int* depth) { *depth = descend(depth); }

static void report(cudaError_t error) {
  puts(cudaGetErrorName(error));
  fflush(stdout);
}

static void sum_squares(int* data) {
  static int host[kCount];
  squares<<<kCount / 64, 64>>>(data);
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  long sum = 0;
  for (const int square : host) sum += square;
  printf("sum %ld\n", sum);
  fflush(stdout);
}

static void spin(int* data) {
  count_for_ever<<<1, 1>>>(reinterpret_cast<unsigned long long*>(data));
  cudaDeviceSynchronize();
}

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "fork-first" && fork() != 0) wait(nullptr);
  int* data = nullptr;
  cudaMalloc(&data, kCount * sizeof(int));
  sum_squares(data);

  if (name == "abort") abort();
  if (name == "_exit") _exit(7);
  if (name == "exec") execl(argv[0], argv[0], nullptr);
  if (name == "spin") spin(data);
  if (name == "spin-with-handler") {
    signal(SIGINT, [](int) {});
    spin(data);
  }
  if (name == "fork-later") {
    if (fork() == 0) {
      report(cudaMalloc(&data, 4));
      _exit(0);
    }
    wait(nullptr);
    sum_squares(data);
  }
  if (name == "race") race<<<1, 64>>>(data);
  if (name == "chatter") chatter<<<64, 1>>>();
  if (name == "recurse") recurse<<<1, 1>>>(data);
  if (name == "wild") race<<<1, 1>>>(reinterpret_cast<int*>(0x1234560));
  if (name == "chatter" || name == "recurse" || name == "wild") report(cudaDeviceSynchronize());
  if (name == "wide") squares<<<1, 1024>>>(data);
  if (name == "unsupported") cudaGraphicsMapResources(0, nullptr);
  if (name == "huge") {
    void* huge = nullptr;
    cudaMalloc(&huge, 1ULL << 50);
  }
  if (name == "wide" || name == "unsupported" || name == "huge") report(cudaGetLastError());
#ifdef NVTX_VERSION
  if (name == "ranges") {
    nvtxRangePushA("outer");
    const nvtxRangeId_t inner = nvtxRangeStartW(L"inn\u00e9r");
    sum_squares(data);
    nvtxRangeEnd(inner);
    nvtxRangePop();
  }
#endif
  cudaFree(data);
  return argc > 2 ? atoi(argv[2]) : 0;
}
