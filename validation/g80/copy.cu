// Bandwidth of a copy of one float a thread, after the CUDA C Best Practices Guide 4.0
// (sections 3.2.1.3, 3.2.1.4 and 3.2.4.1). It counts 8 useful bytes a thread; 1 GB = 1e9 bytes.
// The guide gives no array or block size: these are 256 threads a block, and enough threads
// for each launch to last over 0.15 ms on either card.
#include "support.cuh"

// Reads and writes both start `offset` floats past an aligned address.
__global__ void with_offset(float* to, const float* from, int offset) {
  int i = blockIdx.x * blockDim.x + threadIdx.x + offset;
  to[i] = from[i];
}

// Neighbouring threads are `stride` floats apart, in both arrays.
__global__ void with_stride(float* to, const float* from, int stride) {
  int i = (blockIdx.x * blockDim.x + threadIdx.x) * stride;
  to[i] = from[i];
}

// Only the reads are displaced; the writes stay aligned.
__global__ void with_shift(float* to, const float* from, int shift) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = from[i + shift];
}

constexpr int MI = 1 << 20, SIZE = 4 * MI + 64;

// Thread t must have copied element first + t * step + shift to element first + t * step.
template <class Launch>
static void measure(const char* name, int threads, int first, int step, int shift, Launch launch) {
  std::vector<float> source(SIZE), want(SIZE);
  for (int i = 0; i < SIZE; i++) source[i] = float(i + 1);
  float *d_from = upload(source), *d_to = upload(want);
  double ms = milliseconds([&] { launch(threads / 256, d_to, d_from); });
  for (int t = 0; t < threads; t++) want[first + t * step] = source[first + t * step + shift];
  require(download(d_to, SIZE) == want, name);
  printf("figure %s %.3f GB/s\n", name, 8e-6 * threads / ms);
  CUDA(cudaFree(d_from));
  CUDA(cudaFree(d_to));
}

static void offset(const char* name, int threads, int by) {
  measure(name, threads, by, 1, 0,
          [=](int blocks, float* to, float* from) { with_offset<<<blocks, 256>>>(to, from, by); });
}

static void stride(const char* name, int threads, int by) {
  measure(name, threads, 0, by, 0,
          [=](int blocks, float* to, float* from) { with_stride<<<blocks, 256>>>(to, from, by); });
}

static void shift(const char* name, int threads, int by) {
  measure(name, threads, 0, 1, by,
          [=](int blocks, float* to, float* from) { with_shift<<<blocks, 256>>>(to, from, by); });
}

int main() {
  offset("offset_0", 4 * MI, 0);
  offset("offset_1", 2 * MI, 1);
  stride("stride_2", 2 * MI, 2);
  stride("stride_16", MI / 4, 16);
  shift("shift_1", 2 * MI, 1);
  printf("check ok\n");
}
