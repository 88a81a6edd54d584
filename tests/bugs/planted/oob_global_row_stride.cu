// nvcc: -lineinfo
// Sums each row of a matrix.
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

__global__ void rowSums(const float* m, float* sums, int rows, int cols) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  float s = 0;
  for (int c = 0; c < cols; c++) s += m[r * rows + c];  // BUG: out-of-bounds
  sums[r] = s;
}

int main() {
  const int rows = 96, cols = 40;
  float* sums = toDevice(std::vector<float>(rows));
  float* m = toDevice(std::vector<float>(rows * cols, 1.0f));
  rowSums<<<2, 64>>>(m, sums, rows, cols);
  printf("first row sums to %.0f\n", fetch(sums));
  cudaFree(m);
  cudaFree(sums);
  return 0;
}
