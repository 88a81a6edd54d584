// nvcc: -lineinfo
// Transposes a square matrix through a shared tile.
#include <cstdio>
#include <vector>

template <typename T>
static T* toDevice(const std::vector<T>& h) {
  T* d;
  cudaMalloc(&d, h.size() * sizeof(T));
  cudaMemcpy(d, h.data(), h.size() * sizeof(T), cudaMemcpyHostToDevice);
  return d;
}

template <typename T>
static T fetch(const T* d) {
  T v{};
  cudaMemcpy(&v, d, sizeof v, cudaMemcpyDeviceToHost);
  return v;
}

constexpr int TILE = 16, N = 64;

__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[TILE][TILE + 1];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  tile[threadIdx.y][threadIdx.x] = in[y * N + x];  // BUG: race
  x = blockIdx.y * TILE + threadIdx.x;
  y = blockIdx.x * TILE + threadIdx.y;
  out[y * N + x] = tile[threadIdx.x][threadIdx.y];  // BUG: race
}

int main() {
  std::vector<float> h(N * N);
  for (int i = 0; i < N * N; i++) h[i] = i;
  float *in = toDevice(h), *out = toDevice(h);
  transpose<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(in, out);
  printf("out[1] = %.0f\n", fetch(out + 1));
  cudaFree(in);
  cudaFree(out);
  return 0;
}
