// nvcc: -lineinfo
// Adds up several frames, pixel by pixel.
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

__global__ void accumulate(const float* frame, float* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float pixel = frame[i];
  total[i] += pixel;  // BUG: uninitialized
}

int main() {
  const int n = 900;
  float *frame = toDevice(std::vector<float>(n, 0.25f)), *total;
  cudaMalloc(&total, n * sizeof(float));
  cudaMemset(total, 0, n);
  for (int f = 0; f < 4; f++) accumulate<<<(n + 127) / 128, 128>>>(frame, total, n);
  printf("total[0] = %.2f\n", fetch(total));
  cudaFree(frame);
  cudaFree(total);
  return 0;
}
