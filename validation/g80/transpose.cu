// Copies and transposes of a 2048 x 2048 matrix of floats, after Ruetsch and Micikevicius's white paper on the SDK's
// transpose sample. The sizes are the published ones: a block of 32 x 8 threads moves a tile of 32 x 32. A row of the
// matrix is a whole number of rounds of the partitions, so every column lies in one of them.
#include "support.cuh"

constexpr int N = 2048, TILE = 32, ROWS = 8;

__global__ void copy(float* to, const float* from, int n) {
  int at = (blockIdx.y * TILE + threadIdx.y) * n + blockIdx.x * TILE + threadIdx.x;
  for (int row = 0; row < TILE; row += ROWS) to[at + row * n] = from[at + row * n];
}

// Each half-warp writes to 16 rows.
__global__ void direct(float* to, const float* from, int n) {
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  for (int row = 0; row < TILE; row += ROWS) to[x * n + y + row] = from[y * n + x + row * n];
}

// Through shared memory. The tile may be turned, and may go to the mirrored place; a transpose does both.
// With DIAGONAL, blocks that run together take tiles along a diagonal, which lie in all the partitions.
template <int PADDING, bool TURN, bool MIRROR, bool DIAGONAL = false>
__global__ void staged(float* to, const float* from, int n) {
  __shared__ float tile[TILE][TILE + PADDING];
  int across = DIAGONAL ? (blockIdx.x + blockIdx.y) % gridDim.x : blockIdx.x;
  int down = DIAGONAL ? blockIdx.x : blockIdx.y;
  int in = (down * TILE + threadIdx.y) * n + across * TILE + threadIdx.x;
  int out = MIRROR ? (across * TILE + threadIdx.y) * n + down * TILE + threadIdx.x : in;
  for (int row = 0; row < TILE; row += ROWS) tile[threadIdx.y + row][threadIdx.x] = from[in + row * n];
  __syncthreads();
  for (int row = 0; row < TILE; row += ROWS)
    to[out + row * n] = TURN ? tile[threadIdx.x][threadIdx.y + row] : tile[threadIdx.y + row][threadIdx.x];
}

int main() {
  std::vector<float> matrix(N * N);
  for (int i = 0; i < N * N; i++) matrix[i] = float(i);
  float *d_from = upload(matrix), *d_to = upload(matrix);

  auto measure = [&](const char* name, auto kernel, bool turns, bool mirrors) {
    CUDA(cudaMemset(d_to, 0, N * N * sizeof(float)));
    double ms = milliseconds([&] { kernel<<<dim3(N / TILE, N / TILE), dim3(TILE, ROWS)>>>(d_to, d_from, N); });
    std::vector<float> got = download(d_to, N * N);
    for (int y = 0; y < N; y++)
      for (int x = 0; x < N; x++) {
        int row = (mirrors ? x : y) / TILE * TILE + (turns ? x : y) % TILE;
        int column = (mirrors ? y : x) / TILE * TILE + (turns ? y : x) % TILE;
        require(got[y * N + x] == matrix[row * N + column], name);
      }
    printf("figure %s %.3f GB/s\n", name, 8e-6 * N * N / ms);
  };
  measure("copy", copy, false, false);
  measure("staged_copy", staged<0, false, false>, false, false);
  measure("direct", direct, true, true);
  measure("coalesced", staged<0, true, true>, true, true);
  measure("padded", staged<1, true, true>, true, true);
  measure("fine_grained", staged<1, true, false>, true, false);
  measure("coarse_grained", staged<1, false, true>, false, true);
  measure("diagonal", staged<1, true, true, true>, true, true);
  printf("check ok\n");
}
