// nvcc: -lineinfo
// Work-efficient exclusive scan in dynamic shared memory, applied level by level.
#include <cstdio>
#include <cstdlib>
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
  static unsigned state = 8518u;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

__global__ void scanBlock(int* data, int* totals, int n) {
  extern __shared__ int tmp[];
  int t = threadIdx.x, width = 2 * blockDim.x, base = blockIdx.x * width;
  for (int i = t; i < width; i += blockDim.x) tmp[i] = base + i < n ? data[base + i] : 0;
  int offset = 1;
  for (int d = width / 2; d > 0; d /= 2, offset *= 2) {
    __syncthreads();
    if (t < d) tmp[offset * (2 * t + 2) - 1] += tmp[offset * (2 * t + 1) - 1];
  }
  if (t == 0) {
    totals[blockIdx.x] = tmp[width - 1];
    tmp[width - 1] = 0;
  }
  for (int d = 1; d < width; d *= 2) {
    offset /= 2;
    __syncthreads();
    if (t < d) {
      int l = offset * (2 * t + 1) - 1, r = l + offset, v = tmp[l];
      tmp[l] = tmp[r];
      tmp[r] += v;
    }
  }
  __syncthreads();
  for (int i = t; i < width; i += blockDim.x)
    if (base + i < n) data[base + i] = tmp[i];
}

__global__ void addOffsets(int* data, const int* offsets, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += offsets[blockIdx.x];
}

static void scan(int* data, int n, int threads) {
  int blocks = (n + 2 * threads - 1) / (2 * threads), *totals;
  CHECK(cudaMalloc(&totals, blocks * sizeof(int)));
  scanBlock<<<blocks, threads, 2 * threads * sizeof(int)>>>(data, totals, n);
  if (blocks > 1) {
    scan(totals, blocks, threads);
    addOffsets<<<blocks, 2 * threads>>>(data, totals, n);
  }
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaFree(totals));
}

int main() {
  const int n = 20000;
  std::vector<int> in(n), out(n);
  int* d;
  CHECK(cudaMalloc(&d, n * sizeof(int)));
  for (int threads : {16, 64, 256}) {
    for (int& v : in) v = nextRandom() % 100;
    CHECK(cudaMemcpy(d, in.data(), n * sizeof(int), cudaMemcpyHostToDevice));
    scan(d, n, threads);
    CHECK(cudaMemcpy(out.data(), d, n * sizeof(int), cudaMemcpyDeviceToHost));
    int wrong = 0;
    for (int i = 0, run = 0; i < n; run += in[i++]) wrong += out[i] != run;
    printf("%3d threads: out[777] = %d, last = %d, %d wrong\n", threads, out[777], out[n - 1], wrong);
  }
  CHECK(cudaFree(d));
  return 0;
}
