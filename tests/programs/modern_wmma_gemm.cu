// nvcc: -arch=sm_80
// D = 2*A*B + C on tensor cores, with small integers so that every sum is exact.
#include <cuda_fp16.h>
#include <mma.h>
#include <cstdio>
#include <cstdlib>
#include <vector>
using namespace nvcuda;

static void check(cudaError_t err, const char* what) {
  if (err == cudaSuccess) return;
  printf("%s failed: %s\n", what, cudaGetErrorString(err));
  exit(1);
}
#define CHECK(call) check((call), #call)

static unsigned nextRandom() {
  static unsigned state = 2791u;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

constexpr int M = 64, N = 48, K = 80;

__global__ void gemm(const half* a, const half* b, float* c) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16, col = blockIdx.y * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> fb;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc, fc;
  wmma::fill_fragment(acc, 0.0f);
  for (int k = 0; k < K; k += 16) {
    wmma::load_matrix_sync(fa, a + row * K + k, K);
    wmma::load_matrix_sync(fb, b + col * K + k, K);
    wmma::mma_sync(acc, fa, fb, acc);
  }
  wmma::load_matrix_sync(fc, c + row * N + col, N, wmma::mem_row_major);
  for (int i = 0; i < fc.num_elements; i++) fc.x[i] += 2 * acc.x[i];
  wmma::store_matrix_sync(c + row * N + col, fc, N, wmma::mem_row_major);
}

template <typename T>
static T* upload(const std::vector<T>& h) {
  T* d;
  CHECK(cudaMalloc(&d, h.size() * sizeof(T)));
  CHECK(cudaMemcpy(d, h.data(), h.size() * sizeof(T), cudaMemcpyHostToDevice));
  return d;
}

int main() {
  std::vector<half> a(M * K), b(N * K);
  std::vector<float> c(M * N), d(M * N);
  for (half& v : a) v = __float2half((int)(nextRandom() % 9) - 4);
  for (half& v : b) v = __float2half((int)(nextRandom() % 7) - 3);
  for (float& v : c) v = nextRandom() % 10;
  half *da = upload(a), *db = upload(b);
  float* dc = upload(c);
  gemm<<<dim3(M / 32, N / 16), 64>>>(da, db, dc);
  CHECK(cudaMemcpy(d.data(), dc, d.size() * sizeof(float), cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (int i = 0; i < M * N; i++) {
    float ref = c[i];
    for (int k = 0; k < K; k++) ref += 2 * __half2float(a[i / N * K + k]) * __half2float(b[i % N * K + k]);
    wrong += ref != d[i];
  }
  for (int i = 0; i < M; i += 21) printf("%6.0f %6.0f %6.0f\n", d[i * N], d[i * N + 17], d[i * N + N - 1]);
  printf("%d mismatches\n", wrong);
  cudaFree(da);
  cudaFree(db);
  cudaFree(dc);
  return 0;
}
