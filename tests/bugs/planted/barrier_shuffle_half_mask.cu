// nvcc: -lineinfo
// Sums groups of sixteen values; both halves of each warp pass the lower half's mask.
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

__global__ void groupSums(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int v = in[i];
  for (int d = 8; d > 0; d /= 2) v += __shfl_down_sync(0xffff, v, d, 16);  // BUG: barrier
  if (i % 16 == 0) out[i / 16] = v;
}

int main() {
  const int n = 128;
  std::vector<int> h(n);
  for (int i = 0; i < n; i++) h[i] = i;
  int *in = toDevice(h), *out = toDevice(std::vector<int>(n / 16));
  groupSums<<<2, 64>>>(in, out);
  printf("%d %d\n", fetch(out), fetch(out + 1));
  cudaFree(in);
  cudaFree(out);
  return 0;
}
