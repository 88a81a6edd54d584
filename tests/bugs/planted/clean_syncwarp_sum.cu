// nvcc: -lineinfo
// Block reduction whose last steps run in one warp, with __syncwarp between reads and writes.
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

__global__ void reduce(const int* in, int* out) {
  __shared__ int part[64];
  int t = threadIdx.x;
  part[t] = in[blockIdx.x * 64 + t];
  __syncthreads();
  if (t < 32) {
    int sum = part[t];
    for (int s = 32; s > 0; s /= 2) {
      sum += part[t + s];
      __syncwarp();
      part[t] = sum;
      __syncwarp();
    }
    if (t == 0) out[blockIdx.x] = sum;
  }
}

int main() {
  std::vector<int> h(128);
  for (int i = 0; i < 128; i++) h[i] = i;
  int *in = toDevice(h), *out = toDevice(std::vector<int>(2));
  reduce<<<2, 64>>>(in, out);
  printf("%d %d\n", fetch(out), fetch(out + 1));
  cudaFree(in);
  cudaFree(out);
  return 0;
}
