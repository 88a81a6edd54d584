// nvcc: -lineinfo
// Weighted forward differences, with values and weights staged in two shared arrays.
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

constexpr int BLOCK = 128;

__global__ void differences(const float* v, const float* w, float* out) {
  __shared__ float values[BLOCK];
  __shared__ float weights[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  values[t] = v[i];
  weights[t] = w[i];
  __syncthreads();
  float next = values[t + 1];  // BUG: out-of-bounds
  out[i] = (next - values[t]) * weights[BLOCK - 1 - t];
}

int main() {
  const int n = 4 * BLOCK;
  std::vector<float> h(n);
  for (int i = 0; i < n; i++) h[i] = i * 3.0f;
  float *v = toDevice(h), *w = toDevice(std::vector<float>(n, 0.5f)), *out = toDevice(h);
  differences<<<n / BLOCK, BLOCK>>>(v, w, out);
  printf("out[10] = %.1f\n", fetch(out + 10));
  cudaFree(v);
  cudaFree(w);
  cudaFree(out);
  return 0;
}
