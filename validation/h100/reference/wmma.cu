// Half-precision GEMM with float accumulation on the tensor cores, staged through shared memory.
#include <cuda_fp16.h>
#include <mma.h>

#include "../support.cuh"

using namespace nvcuda;
constexpr int M = 2048, N = 2048, K = 384;

// 128x128 outputs a block, 32x64 a warp.
extern "C" __global__ void __launch_bounds__(256)
    wmma_gemm(const half* __restrict__ a, const half* __restrict__ b, float* __restrict__ c, int n, int k) {
  __shared__ __align__(32) half sa[128][40], sb[32][136];
  int t = threadIdx.x, y = t / 64 * 32, x = t / 32 % 2 * 64, row0 = blockIdx.y * 128, col0 = blockIdx.x * 128;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc[2][4];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++) wmma::fill_fragment(acc[i][j], 0.0f);
  for (int k0 = 0; k0 < k; k0 += 32) {
#pragma unroll
    for (int h = 0; h < 2; h++) {
      int e = t + 256 * h;
      *(uint4*)&sa[e / 4][e % 4 * 8] = *(const uint4*)&a[(row0 + e / 4) * k + k0 + e % 4 * 8];
      *(uint4*)&sb[e / 16][e % 16 * 8] = *(const uint4*)&b[(k0 + e / 16) * n + col0 + e % 16 * 8];
    }
    __syncthreads();
#pragma unroll
    for (int p = 0; p < 32; p += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa[2];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> fb;
      for (int i = 0; i < 2; i++) wmma::load_matrix_sync(fa[i], &sa[y + 16 * i][p], 40);
#pragma unroll
      for (int j = 0; j < 4; j++) {
        wmma::load_matrix_sync(fb, &sb[p][x + 16 * j], 136);
        for (int i = 0; i < 2; i++) wmma::mma_sync(acc[i][j], fa[i], fb, acc[i][j]);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 2; i++)
#pragma unroll
    for (int j = 0; j < 4; j++)
      wmma::store_matrix_sync(&c[(row0 + y + 16 * i) * n + col0 + x + 16 * j], acc[i][j], n, wmma::mem_row_major);
}

static vector<half> to_half(vector<float>& v) {  // also rounds v, so the reference sees the same numbers
  vector<half> h(v.size());
  for (size_t i = 0; i < v.size(); i++) {
    h[i] = __float2half(v[i]);
    v[i] = __half2float(h[i]);
  }
  return h;
}

int main() {
  auto a = random_floats(M * K, -1, 1), b = random_floats(K * N, -1, 1);
  half* d_a = upload(to_half(a));
  half* d_b = upload(to_half(b));
  float* d_c = filled<float>(M * N);
  wmma_gemm<<<dim3(N / 128, M / 128), 256>>>(d_a, d_b, d_c, N, K);
  auto c = download(d_c, M * N);
  bool ok = true;
  for (float v : c) ok &= std::isfinite(v);
  for (int e = 0; e < M * N; e += 127) {
    double sum = 0;
    for (int i = 0; i < K; i++) sum += double(a[e / N * K + i]) * b[i * N + e % N];
    ok &= close_to(c[e], sum, 1e-3);
  }
  report("wmma_gemm", ok);
}
