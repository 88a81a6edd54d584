// nvcc: -arch=sm_90
// CUB's device-wide radix sort, scan, histogram and selection on one array.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <vector>

#define CHECK(call)                                              \
  do {                                                           \
    cudaError_t err_ = (call);                                   \
    if (err_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(err_)); \
      exit(1);                                                   \
    }                                                            \
  } while (0)

static unsigned nextRandom() {
  static unsigned state = 8682u;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

struct MultipleOf {
  unsigned divisor;
  __device__ bool operator()(unsigned v) const { return v % divisor == 0; }
};

// Calls a CUB algorithm twice: once for the scratch size and once for real.
template <typename F>
static void withScratch(F call) {
  void* scratch = nullptr;
  size_t bytes = 0;
  CHECK(call(scratch, bytes));
  CHECK(cudaMalloc(&scratch, bytes));
  CHECK(call(scratch, bytes));
  CHECK(cudaFree(scratch));
}

template <typename T>
static std::vector<T> download(const T* d, int n) {
  std::vector<T> h(n);
  CHECK(cudaMemcpy(h.data(), d, n * sizeof(T), cudaMemcpyDeviceToHost));
  return h;
}

int main() {
  const int n = 30000;
  std::vector<unsigned> h(n);
  for (unsigned& v : h) v = nextRandom() % 100000;
  unsigned *in, *out;
  int* small;
  CHECK(cudaMalloc(&in, n * sizeof(unsigned)));
  CHECK(cudaMalloc(&out, n * sizeof(unsigned)));
  CHECK(cudaMalloc(&small, 8 * sizeof(int)));
  CHECK(cudaMemcpy(in, h.data(), n * sizeof(unsigned), cudaMemcpyHostToDevice));

  withScratch([&](void* p, size_t& b) { return cub::DeviceRadixSort::SortKeys(p, b, in, out, n); });
  std::sort(h.begin(), h.end());
  std::vector<unsigned> r = download(out, n);
  printf("sort %s, median %u\n", r == h ? "matches" : "differs", r[n / 2]);

  withScratch([&](void* p, size_t& b) { return cub::DeviceScan::ExclusiveSum(p, b, in, out, n); });
  r = download(out, n);
  printf("scan %u %u %u\n", r[1], r[n / 2], r[n - 1]);

  withScratch(
      [&](void* p, size_t& b) { return cub::DeviceHistogram::HistogramEven(p, b, in, small, 9, 0u, 80000u, n); });
  printf("histogram");
  for (int c : download(small, 8)) printf(" %d", c);

  withScratch([&](void* p, size_t& b) { return cub::DeviceSelect::If(p, b, in, out, small, n, MultipleOf{37}); });
  r = download(out, download(small, 1)[0]);
  printf("\nselected %zu, first %u, last %u\n", r.size(), r.front(), r.back());
  cudaFree(in);
  cudaFree(out);
  cudaFree(small);
  return 0;
}
