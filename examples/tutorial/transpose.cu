// The kernel that docs/tutorial.md takes from slow to fast. The argument picks the step: 1, 2 or 3.

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kSize = 512;
constexpr int kTile = 16;

__global__ void transpose(const float* in, float* out) {
  const int x = blockIdx.x * kTile + threadIdx.x;
  const int y = blockIdx.y * kTile + threadIdx.y;
  out[x * kSize + y] = in[y * kSize + x];
}

template <int kPadding>
__global__ void transpose_tiled(const float* in, float* out) {
  __shared__ float tile[kTile][kTile + kPadding];
  const int x = threadIdx.x, y = threadIdx.y;
  const int left = blockIdx.x * kTile, top = blockIdx.y * kTile;
  tile[y][x] = in[(top + y) * kSize + left + x];
  __syncthreads();
  out[(left + y) * kSize + top + x] = tile[x][y];
}

int main(int argc, char** argv) {
  const int step = argc > 1 ? std::atoi(argv[1]) : 1;
  const auto kernel = step == 1 ? transpose : step == 2 ? transpose_tiled<0> : transpose_tiled<1>;

  std::vector<float> matrix(kSize * kSize);
  for (int i = 0; i < kSize * kSize; ++i) matrix[i] = i;
  const size_t bytes = matrix.size() * sizeof(float);
  float *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice);
  kernel<<<dim3(kSize / kTile, kSize / kTile), dim3(kTile, kTile)>>>(in, out);
  cudaMemcpy(matrix.data(), out, bytes, cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);

  int wrong = 0;
  for (int i = 0; i < kSize * kSize; ++i) wrong += matrix[i] != i % kSize * kSize + i / kSize;
  std::printf("%d wrong\n", wrong);
  return wrong != 0;
}
