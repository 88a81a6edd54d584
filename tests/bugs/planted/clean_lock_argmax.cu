// nvcc: -lineinfo
// A value and its index are updated together under a fenced spin lock.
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

struct Best {
  int lock, value, index;
};

__global__ void argmax(const int* data, Best* best) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, v = data[i];
  while (atomicCAS(&best->lock, 0, 1) != 0) {
  }
  __threadfence();
  if (v > best->value) {
    best->value = v;
    best->index = i;
  }
  __threadfence();
  atomicExch(&best->lock, 0);
}

int main() {
  std::vector<int> h(120);
  for (int i = 0; i < 120; i++) h[i] = i * 37 % 127;
  int* data = toDevice(h);
  Best* best = toDevice(std::vector<Best>(1));
  argmax<<<3, 40>>>(data, best);
  Best b = fetch(best);
  printf("largest is %d at %d\n", b.value, b.index);
  cudaFree(data);
  cudaFree(best);
  return 0;
}
