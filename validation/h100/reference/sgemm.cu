// SGEMM ladder, row-major C = A * B. The first three share one problem; the last has a larger one.
#include "../support.cuh"

extern "C" __global__ void sgemm_naive(const float* a, const float* b, float* c, int n, int k) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int i = 0; i < k; i++) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

extern "C" __global__ void sgemm_tiled(const float* a, const float* b, float* c, int n, int k) {
  __shared__ float sa[32][32], sb[32][32];
  int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
  float sum = 0;
  for (int k0 = 0; k0 < k; k0 += 32) {
    sa[y][x] = a[row * k + k0 + x];
    sb[y][x] = b[(k0 + y) * n + col];
    __syncthreads();
    for (int i = 0; i < 32; i++) sum += sa[y][i] * sb[i][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

// 64x64 outputs a block, 4x4 a thread.
extern "C" __global__ void sgemm_reg4x4(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                                        int n, int k) {
  __shared__ __align__(16) float sa[16][64], sb[16][64];
  int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4, row0 = blockIdx.y * 64, col0 = blockIdx.x * 64;
  float acc[4][4] = {};
  for (int k0 = 0; k0 < k; k0 += 16) {
    int r = t / 4, q = t % 4 * 4;
    float4 v = *(const float4*)&a[(row0 + r) * k + k0 + q];
    sa[q][r] = v.x;
    sa[q + 1][r] = v.y;
    sa[q + 2][r] = v.z;
    sa[q + 3][r] = v.w;
    *(float4*)&sb[t / 16][x] = *(const float4*)&b[(k0 + t / 16) * n + col0 + x];
    __syncthreads();
#pragma unroll
    for (int p = 0; p < 16; p++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) acc[i][j] += sa[p][y + i] * sb[p][x + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    *(float4*)&c[(row0 + y + i) * n + col0 + x] = make_float4(acc[i][0], acc[i][1], acc[i][2], acc[i][3]);
}

// 128x128 outputs a block, 8x8 a thread; the next tile is fetched while this one is multiplied.
extern "C" __global__ void __launch_bounds__(256, 2)
    sgemm_reg8x8(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n, int k) {
  __shared__ __align__(16) float sa[2][8][132], sb[2][8][128];
  int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4, row0 = blockIdx.y * 128, col0 = blockIdx.x * 128;
  int r = t / 2, q = t % 2 * 4;
  const float* pa = a + (row0 + r) * k + q;
  const float* pb = b + t / 32 * n + col0 + t % 32 * 4;
  float4 va = *(const float4*)pa, vb = *(const float4*)pb;
  float acc[8][8] = {};
  for (int k0 = 0, s = 0; k0 < k; k0 += 8, s ^= 1) {
    sa[s][q][r] = va.x;
    sa[s][q + 1][r] = va.y;
    sa[s][q + 2][r] = va.z;
    sa[s][q + 3][r] = va.w;
    *(float4*)&sb[s][t / 32][t % 32 * 4] = vb;
    __syncthreads();
    if (k0 + 8 < k) {
      va = *(const float4*)(pa + k0 + 8);
      vb = *(const float4*)(pb + (k0 + 8) * n);
    }
#pragma unroll
    for (int p = 0; p < 8; p++) {
      float4 a0 = *(float4*)&sa[s][p][y], a1 = *(float4*)&sa[s][p][y + 64];
      float4 b0 = *(float4*)&sb[s][p][x], b1 = *(float4*)&sb[s][p][x + 64];
      float ra[8] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
      float rb[8] = {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w};
#pragma unroll
      for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 8; j++) acc[i][j] += ra[i] * rb[j];
    }
  }
#pragma unroll
  for (int i = 0; i < 8; i++) {
    float* out = c + (row0 + y + i % 4 + i / 4 * 64) * n + col0 + x;
    *(float4*)out = make_float4(acc[i][0], acc[i][1], acc[i][2], acc[i][3]);
    *(float4*)(out + 64) = make_float4(acc[i][4], acc[i][5], acc[i][6], acc[i][7]);
  }
}

struct Problem {
  int m, n, k;
  vector<float> a, b;
  float *d_a, *d_b;
  Problem(int m, int n, int k)
      : m(m),
        n(n),
        k(k),
        a(random_floats(m * k, -1, 1)),
        b(random_floats(k * n, -1, 1)),
        d_a(upload(a)),
        d_b(upload(b)) {}
  bool right(const float* d_c) const {  // all written, and every 61st recomputed
    auto c = download(d_c, m * n);
    for (float v : c)
      if (!std::isfinite(v)) return false;
    for (int e = 0; e < m * n; e += 61) {
      double sum = 0;
      for (int i = 0; i < k; i++) sum += double(a[e / n * k + i]) * b[i * n + e % n];
      if (!close_to(c[e], sum, 1e-4)) return false;
    }
    return true;
  }
};

int main() {
  Problem p(768, 768, 320);
  float* c = filled<float>(p.m * p.n);
  sgemm_naive<<<dim3(p.n / 16, p.m / 16), dim3(16, 16)>>>(p.d_a, p.d_b, c, p.n, p.k);
  report("sgemm_naive", p.right(c));

  c = filled<float>(p.m * p.n);
  sgemm_tiled<<<dim3(p.n / 32, p.m / 32), dim3(32, 32)>>>(p.d_a, p.d_b, c, p.n, p.k);
  report("sgemm_tiled", p.right(c));

  c = filled<float>(p.m * p.n);
  sgemm_reg4x4<<<dim3(p.n / 64, p.m / 64), 256>>>(p.d_a, p.d_b, c, p.n, p.k);
  report("sgemm_reg4x4", p.right(c));

  Problem big(2048, 2048, 176);
  c = filled<float>(big.m * big.n);
  sgemm_reg8x8<<<dim3(big.n / 128, big.m / 128), 256>>>(big.d_a, big.d_b, c, big.n, big.k);
  report("sgemm_reg8x8", big.right(c));
}
