// nvcc: -lineinfo
// Scales a vector whose length is not a multiple of the block size.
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

__global__ void scale(const float* in, float* out, int n, float factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > n) return;
  float v = i < n ? in[i] : 0.0f;
  out[i] = v * factor;  // BUG: out-of-bounds
}

int main() {
  const int n = 1001;
  float* in = toDevice(std::vector<float>(n, 2.0f));
  float* out = toDevice(std::vector<float>(n));
  scale<<<(n + 255) / 256, 256>>>(in, out, n, 1.5f);
  printf("last = %.1f\n", fetch(out + n - 1));
  cudaFree(in);
  cudaFree(out);
  return 0;
}
