// nvcc: -lineinfo
// Looks for several values, with a scratch word for each search.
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

__global__ void find(const int* data, int wanted, int* where) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (data[i] == wanted) atomicMax(where, i);
}

static int search(const int* data, int n, int wanted) {
  int* where;
  cudaMalloc(&where, sizeof(int));  // BUG: leak
  cudaMemset(where, 0xff, sizeof(int));
  find<<<n / 64, 64>>>(data, wanted, where);
  int index = fetch(where);
  if (index < 0) return -1;
  cudaFree(where);
  return index;
}

int main() {
  std::vector<int> h(256);
  for (int i = 0; i < 256; i++) h[i] = i * 2;
  int* data = toDevice(h);
  for (int wanted : {10, 11, 500}) printf("%d is at %d\n", wanted, search(data, 256, wanted));
  cudaFree(data);
  return 0;
}
