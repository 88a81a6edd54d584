// The texture path: hit latency of its two caches (after Wong et al. 2010), and a copy whose
// misaligned reads go through it (after the CUDA C Best Practices Guide 4.0, figure 3.12).
// The originals used texture references; texture objects are what nvcc 13 has.
// The guide gives no array or block size: these are 2 Mi floats and 256 threads.
#include "support.cuh"

constexpr int CHAIN = 256, RUNS = 8;

template <class T>
static cudaTextureObject_t as_texture(T* data, size_t count) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = data;
  resource.res.linear.desc = cudaCreateChannelDesc<T>();
  resource.res.linear.sizeInBytes = count * sizeof(T);
  cudaTextureDesc sampling = {};
  sampling.readMode = cudaReadModeElementType;
  cudaTextureObject_t texture;
  CUDA(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

// Emits no instruction, but keeps the compiler from moving the chain across a clock read.
__device__ inline void pin(int& v) { asm volatile("" : "+r"(v)); }

// Only the last run counts; the earlier ones go round the whole ring and fill the caches.
__global__ void follow(cudaTextureObject_t ring, unsigned* out, int runs) {
  int at = 0;
  unsigned cycles = 0;
#pragma unroll 1
  for (int run = 0; run < runs; run++) {
    unsigned start = clock();
    pin(at);
#pragma unroll
    for (int i = 0; i < CHAIN; i++) at = tex1Dfetch<int>(ring, at);
    pin(at);
    cycles = unsigned(clock()) - start;
  }
  out[0] = cycles;
  out[1] = at;
}

__global__ void copy_shifted(float* to, cudaTextureObject_t from, int shift) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = tex1Dfetch<float>(from, i + shift);
}

static void measure_latency(const char* name, int bytes) {
  const int size = bytes / 4, stride = 16;  // 64 bytes
  std::vector<int> ring(size);
  for (int i = 0; i < size; i++) ring[i] = (i + stride) % size;
  cudaTextureObject_t texture = as_texture(upload(ring), size);
  unsigned* d_out = upload(std::vector<unsigned>(2));
  follow<<<1, 1>>>(texture, d_out, RUNS);
  CUDA(cudaGetLastError());
  std::vector<unsigned> out = download(d_out, 2);
  require(out[1] == unsigned(RUNS * CHAIN * stride % size), name);
  printf("figure %s %.2f cycles\n", name, double(out[0]) / CHAIN);
}

int main() {
  measure_latency("texture_l1_latency", 3 * 1024);
  measure_latency("texture_l2_latency", 48 * 1024);

  const int n = 2 << 20;
  std::vector<float> source(n + 1);
  for (int i = 0; i <= n; i++) source[i] = float(i);
  cudaTextureObject_t texture = as_texture(upload(source), n + 1);
  float* d_to = upload(std::vector<float>(n));
  double ms = milliseconds([&] { copy_shifted<<<n / 256, 256>>>(d_to, texture, 1); });
  std::vector<float> got = download(d_to, n);
  for (int i = 0; i < n; i++) require(got[i] == source[i + 1], "texture_shift_1");
  printf("figure texture_shift_1 %.3f GB/s\n", 8e-6 * n / ms);
  printf("check ok\n");
}
