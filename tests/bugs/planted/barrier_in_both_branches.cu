// nvcc: -lineinfo
// Half of the block loads values and half loads weights; each half has its own barrier.
#include <cmath>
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

__global__ void weigh(const float* values, const int* weights, float* out) {
  __shared__ float v[64];
  __shared__ int w[64];
  int t = threadIdx.x;
  if (t < 64) {
    v[t] = values[t];
    __syncthreads();  // BUG: barrier
    out[t] = v[63 - t] * w[t];
  } else {
    w[t - 64] = weights[t - 64] + 1;
    __syncthreads();  // BUG: barrier
    if (w[127 - t] > 0) out[t] = sqrtf(v[t - 64]);
  }
}

int main() {
  float *values = toDevice(std::vector<float>(64, 4.0f)), *out = toDevice(std::vector<float>(128));
  int* weights = toDevice(std::vector<int>(64, 2));
  weigh<<<1, 128>>>(values, weights, out);
  printf("%.1f %.1f\n", fetch(out), fetch(out + 64));
  cudaFree(values);
  cudaFree(weights);
  cudaFree(out);
  return 0;
}
