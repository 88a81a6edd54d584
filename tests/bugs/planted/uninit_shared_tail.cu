// nvcc: -lineinfo
// Block-wise sums of an array whose last block is only partly full.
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

__global__ void blockSums(const int* in, int* out, int n) {
  __shared__ int part[128];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (i < n) part[t] = in[i];
  __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s /= 2) {
    if (t < s) part[t] += part[t + s];  // BUG: uninitialized
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

int main() {
  const int n = 484, blocks = (n + 127) / 128;
  int *in = toDevice(std::vector<int>(n, 1)), *out = toDevice(std::vector<int>(blocks));
  blockSums<<<blocks, 128>>>(in, out, n);
  int total = 0;
  for (int b = 0; b < blocks; b++) total += fetch(out + b);
  printf("total = %d\n", total);
  cudaFree(in);
  cudaFree(out);
  return 0;
}
