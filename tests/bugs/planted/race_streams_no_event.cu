// nvcc: -lineinfo
// One stream produces an array and another consumes it.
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

__global__ void produce(int* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = i * 3 + 1;  // BUG: race
}

__global__ void consume(const int* data, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int v = data[i];  // BUG: race
  out[i] = v * v;
}

int main() {
  const int n = 1024;
  int *data = toDevice(std::vector<int>(n)), *out = toDevice(std::vector<int>(n));
  cudaStream_t producer, consumer;
  cudaStreamCreate(&producer);
  cudaStreamCreate(&consumer);
  produce<<<n / 256, 256, 0, producer>>>(data);
  consume<<<n / 256, 256, 0, consumer>>>(data, out);
  cudaDeviceSynchronize();
  printf("out[5] = %d\n", fetch(out + 5));
  cudaStreamDestroy(producer);
  cudaStreamDestroy(consumer);
  cudaFree(data);
  cudaFree(out);
  return 0;
}
