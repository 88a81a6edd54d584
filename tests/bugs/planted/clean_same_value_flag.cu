// nvcc: -lineinfo
// Many threads store the same 1 into a global flag that is read only after the kernel.
#include <algorithm>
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

__global__ void relax(const int* in, int* out, int n, int* changed) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int best = in[i];
  if (i > 0) best = min(best, in[i - 1] + 1);
  if (i + 1 < n) best = min(best, in[i + 1] + 1);
  out[i] = best;
  if (best != in[i]) *changed = 1;
}

int main() {
  const int n = 300;
  std::vector<int> h(n, 1000);
  for (int i = 0; i < n; i += 20) h[i] = 0;
  int *a = toDevice(h), *b = toDevice(h), *changed = toDevice(std::vector<int>(1)), rounds = 0;
  do {
    cudaMemset(changed, 0, sizeof(int));
    relax<<<3, 128>>>(a, b, n, changed);
    std::swap(a, b);
    rounds++;
  } while (fetch(changed));
  printf("%d rounds, last distance %d\n", rounds, fetch(a + n - 1));
  cudaFree(a);
  cudaFree(b);
  cudaFree(changed);
  return 0;
}
