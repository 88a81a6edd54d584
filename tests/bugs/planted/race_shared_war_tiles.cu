// nvcc: -lineinfo
// Matrix-vector product with the vector staged one tile at a time.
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

constexpr int TILE = 64;

__global__ void matvec(const float* m, const float* x, float* y, int n) {
  __shared__ float xs[TILE];
  int row = blockIdx.x * TILE + threadIdx.x;
  float acc = 0;
  for (int base = 0; base < n; base += TILE) {
    xs[threadIdx.x] = x[base + threadIdx.x];  // BUG: race
    __syncthreads();
    for (int k = 0; k < TILE; k++) acc += m[row * n + base + k] * xs[k];  // BUG: race
  }
  y[row] = acc;
}

int main() {
  const int n = 192;
  std::vector<float> h(n);
  for (int i = 0; i < n; i++) h[i] = i;
  float *m = toDevice(std::vector<float>(n * n, 0.5f)), *x = toDevice(h), *y = toDevice(h);
  matvec<<<n / TILE, TILE>>>(m, x, y, n);
  printf("y[0] = %.1f\n", fetch(y));
  cudaFree(m);
  cudaFree(x);
  cudaFree(y);
  return 0;
}
