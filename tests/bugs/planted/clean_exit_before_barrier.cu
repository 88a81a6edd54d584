// nvcc: -lineinfo
// Threads past the end of the data return early; the barrier waits for the others only.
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

__global__ void reverseSegments(int* data, int n) {
  __shared__ int tile[128];
  int base = blockIdx.x * blockDim.x, count = min(n - base, (int)blockDim.x), t = threadIdx.x;
  if (t >= count) return;
  tile[t] = data[base + t];
  __syncthreads();
  data[base + t] = tile[count - 1 - t];
}

int main() {
  const int n = 301;
  std::vector<int> h(n);
  for (int i = 0; i < n; i++) h[i] = i;
  int* data = toDevice(h);
  reverseSegments<<<(n + 127) / 128, 128>>>(data, n);
  printf("%d %d\n", fetch(data), fetch(data + n - 1));
  cudaFree(data);
  return 0;
}
