// nvcc: -O3
// Tiled matrix product; the sizes are not multiples of the tile.
#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(cudaError_t err, const char* what) {
  if (err == cudaSuccess) return;
  printf("%s failed: %s\n", what, cudaGetErrorString(err));
  exit(1);
}
#define CHECK(call) check((call), #call)

static unsigned nextRandom() {
  static unsigned state = 7475u;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

constexpr int TILE = 16;
struct Matrix {
  int rows, cols;
  float* data;
};

__global__ void matmul(Matrix a, Matrix b, Matrix c) {
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float acc = 0;
  for (int t = 0; t < a.cols; t += TILE) {
    as[ty][tx] = (row < a.rows && t + tx < a.cols) ? a.data[row * a.cols + t + tx] : 0.0f;
    bs[ty][tx] = (col < b.cols && t + ty < b.rows) ? b.data[(t + ty) * b.cols + col] : 0.0f;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++) acc += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  if (row < c.rows && col < c.cols) c.data[row * c.cols + col] = acc;
}

static Matrix upload(int rows, int cols, const std::vector<float>& h) {
  Matrix m{rows, cols, nullptr};
  CHECK(cudaMalloc(&m.data, h.size() * sizeof(float)));
  CHECK(cudaMemcpy(m.data, h.data(), h.size() * sizeof(float), cudaMemcpyHostToDevice));
  return m;
}

int main() {
  const int M = 100, K = 75, N = 90;
  std::vector<float> a(M * K), b(K * N), c(M * N);
  for (float& v : a) v = (int)(nextRandom() % 17) - 8;
  for (float& v : b) v = (int)(nextRandom() % 9) * 0.5f - 2;
  Matrix da = upload(M, K, a), db = upload(K, N, b), dc = upload(M, N, c);
  matmul<<<dim3((N + TILE - 1) / TILE, (M + TILE - 1) / TILE), dim3(TILE, TILE)>>>(da, db, dc);
  CHECK(cudaMemcpy(c.data(), dc.data, c.size() * sizeof(float), cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      float ref = 0;
      for (int k = 0; k < K; k++) ref += a[i * K + k] * b[k * N + j];
      wrong += ref != c[i * N + j];
    }
  for (int i = 0; i < M; i += 33) printf("row %2d: %.1f %.1f %.1f\n", i, c[i * N], c[i * N + 47], c[i * N + N - 1]);
  printf("%d mismatches\n", wrong);
  cudaFree(da.data);
  cudaFree(db.data);
  cudaFree(dc.data);
  return wrong != 0;
}
