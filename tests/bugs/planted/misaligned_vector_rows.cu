// nvcc: -lineinfo
// Sums the first sixteen columns of each row, four floats at a time.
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

__global__ void leadingSums(const float* m, float* sums, int cols) {
  const float4* row = reinterpret_cast<const float4*>(m + threadIdx.x * cols);
  float s = 0;
  for (int k = 0; k < 4; k++) {
    float4 v = row[k];  // BUG: misaligned
    s += v.x + v.y + v.z + v.w;
  }
  sums[threadIdx.x] = s;
}

int main() {
  const int rows = 32, cols = 18;
  float *m = toDevice(std::vector<float>(rows * cols, 1.0f)), *sums = toDevice(std::vector<float>(rows));
  leadingSums<<<1, rows>>>(m, sums, cols);
  printf("sums[0] = %.0f\n", fetch(sums));
  cudaFree(m);
  cudaFree(sums);
  return 0;
}
