// nvcc: -lineinfo
// Blocks append to a bounded list under a lock; the path for a full list keeps the lock.
// Never ends on a real GPU.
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

struct List {
  int lock, size, items[4];
};

__global__ void append(List* list) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(&list->lock, 0, 1) != 0) continue;  // BUG: deadlock
  __threadfence();
  if (list->size == 4) return;
  list->items[list->size++] = blockIdx.x;
  __threadfence();
  atomicExch(&list->lock, 0);
}

int main() {
  List* list = toDevice(std::vector<List>(1));
  append<<<8, 32>>>(list);
  printf("size = %d\n", fetch(list).size);
  cudaFree(list);
  return 0;
}
