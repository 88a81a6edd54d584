// C = A B for an N x 16 matrix A and a 16 x N matrix B, one thread an element in blocks of
// 16 x 16, after the CUDA C Best Practices Guide 4.0, section 3.2.2.2.
// The guide gives neither N nor the bytes behind its "effective bandwidth", so the figures are
// ratios of times, in which both cancel: each kernel over the one that stages both tiles.
#include "support.cuh"

constexpr int K = 16, N = 768;

// No staging: a half-warp reads one word of A sixteen times over.
__global__ void direct(float* c, const float* a, const float* b, int n) {
  int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
  float dot = 0;
  for (int k = 0; k < K; k++) dot += a[y * K + k] * b[k * n + x];
  c[y * n + x] = dot;
}

// A's tile is staged. A half-warp reads back only the row it wrote, so there is no barrier.
__global__ void stage_a(float* c, const float* a, const float* b, int n) {
  __shared__ float left[K][K];
  int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
  left[threadIdx.y][threadIdx.x] = a[y * K + threadIdx.x];
  __syncwarp();
  float dot = 0;
  for (int k = 0; k < K; k++) dot += left[threadIdx.y][k] * b[k * n + x];
  c[y * n + x] = dot;
}

// Both tiles are staged.
__global__ void stage_both(float* c, const float* a, const float* b, int n) {
  __shared__ float left[K][K], right[K][K];
  int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
  left[threadIdx.y][threadIdx.x] = a[y * K + threadIdx.x];
  right[threadIdx.y][threadIdx.x] = b[threadIdx.y * n + x];
  __syncthreads();
  float dot = 0;
  for (int k = 0; k < K; k++) dot += left[threadIdx.y][k] * right[k][threadIdx.x];
  c[y * n + x] = dot;
}

int main() {
  // Small whole numbers, so that every product and sum is exact however MAD rounds.
  std::vector<float> a(N * K), b(K * N), want(N * N);
  for (int i = 0; i < N * K; i++) a[i] = float(i % 13 - 6), b[i] = float(i % 11 - 5);
  for (int y = 0; y < N; y++)
    for (int x = 0; x < N; x++)
      for (int k = 0; k < K; k++) want[y * N + x] += a[y * K + k] * b[k * N + x];
  float *d_a = upload(a), *d_b = upload(b);

  const dim3 grid(N / K, N / K), block(K, K);
  auto run = [&](const char* name, auto launch) {
    float* d_c = upload(std::vector<float>(N * N));
    double ms = milliseconds([&] { launch(d_c); });
    require(download(d_c, N * N) == want, name);
    CUDA(cudaFree(d_c));
    return ms;
  };
  double none = run("direct", [&](float* c) { direct<<<grid, block>>>(c, d_a, d_b, N); });
  double one = run("stage_a", [&](float* c) { stage_a<<<grid, block>>>(c, d_a, d_b, N); });
  double both = run("stage_both", [&](float* c) { stage_both<<<grid, block>>>(c, d_a, d_b, N); });
  printf("figure direct_over_both %.3f ratio\n", none / both);
  printf("figure stage_a_over_both %.3f ratio\n", one / both);
  printf("check ok\n");
}
