// Bank conflicts. Shared memory is 16 banks, and word w is in bank w mod 16. Threads that read down a column of a
// tile 16 words wide all want one bank, and take turns. One word of padding in each row spreads them over all 16.

#include <cstdio>
#include <vector>

constexpr int kSize = 128;
constexpr int kTile = 16;

// C = A x transpose(B), a tile at a time.
template <int kPadding>
__global__ void product(const float* a, const float* b, float* c) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile + kPadding];
  const int x = threadIdx.x, y = threadIdx.y;
  a += (blockIdx.y * kTile + y) * kSize + x;
  b += (blockIdx.x * kTile + y) * kSize + x;
  float sum = 0;
#pragma unroll 1
  for (int start = 0; start < kSize; start += kTile) {
    a_tile[y][x] = a[start];
    b_tile[y][x] = b[start];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) {
      sum += a_tile[y][k] * b_tile[x][k];  // slow: down a column
    }
    __syncthreads();
  }
  c[(blockIdx.y * kTile + y) * kSize + blockIdx.x * kTile + x] = sum;
}

int main() {
  std::vector<float> input(kSize * kSize), slow(input.size()), fast(input.size());
  for (size_t i = 0; i < input.size(); ++i) input[i] = i % 7;
  const size_t bytes = input.size() * sizeof(float);
  float *a, *c;
  cudaMalloc(&a, bytes);
  cudaMalloc(&c, bytes);
  cudaMemcpy(a, input.data(), bytes, cudaMemcpyHostToDevice);

  const dim3 grid(kSize / kTile, kSize / kTile), block(kTile, kTile);
  product<0><<<grid, block>>>(a, a, c);
  cudaMemcpy(slow.data(), c, bytes, cudaMemcpyDeviceToHost);
  product<1><<<grid, block>>>(a, a, c);
  cudaMemcpy(fast.data(), c, bytes, cudaMemcpyDeviceToHost);

  cudaFree(a);
  cudaFree(c);
  const bool agree = cudaGetLastError() == cudaSuccess && slow == fast;
  std::puts(agree ? "The two versions agree." : "FAILED");
  return agree ? 0 : 1;
}
