// Tiling. The G80 has no cache, so in the plain matrix product a block fetches every word 16 times over. The tiled
// one copies each 16 x 16 tile into shared memory once, and its threads read it from there.

#include <cstdio>
#include <vector>

constexpr int kSize = 128;
constexpr int kTile = 16;

__global__ void plain_product(const float* a, const float* b, float* c) {
  const int row = blockIdx.y * kTile + threadIdx.y, column = blockIdx.x * kTile + threadIdx.x;
  float sum = 0;
#pragma unroll 16
  for (int k = 0; k < kSize; ++k) {
    sum += a[row * kSize + k] * b[k * kSize + column];  // slow: 15 other threads read each word too
  }
  c[row * kSize + column] = sum;
}

__global__ void tiled_product(const float* a, const float* b, float* c) {
  __shared__ float a_tile[kTile][kTile], b_tile[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  float sum = 0;
#pragma unroll 1
  for (int start = 0; start < kSize; start += kTile) {
    a_tile[y][x] = a[row * kSize + start + x];
    b_tile[y][x] = b[(start + y) * kSize + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * kSize + column] = sum;
}

int main() {
  std::vector<float> input(kSize * kSize), slow(input.size()), fast(input.size());
  for (size_t i = 0; i < input.size(); ++i) input[i] = i % 7;
  const size_t bytes = input.size() * sizeof(float);
  float *a, *b, *c;
  cudaMalloc(&a, bytes);
  cudaMalloc(&b, bytes);
  cudaMalloc(&c, bytes);
  cudaMemcpy(a, input.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b, input.data(), bytes, cudaMemcpyHostToDevice);

  const dim3 grid(kSize / kTile, kSize / kTile), block(kTile, kTile);
  plain_product<<<grid, block>>>(a, b, c);
  cudaMemcpy(slow.data(), c, bytes, cudaMemcpyDeviceToHost);
  tiled_product<<<grid, block>>>(a, b, c);
  cudaMemcpy(fast.data(), c, bytes, cudaMemcpyDeviceToHost);

  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
  const bool agree = cudaGetLastError() == cudaSuccess && slow == fast;
  std::puts(agree ? "The two versions agree." : "FAILED");
  return agree ? 0 : 1;
}
