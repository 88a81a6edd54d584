// nvcc: -lineinfo
// Two streams reuse one buffer; events order the reads after the writes and the other way round.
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

__global__ void produce(int* data, int round) { data[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x + round; }

__global__ void consume(const int* data, int* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  total[i] += data[n - 1 - i];
}

int main() {
  const int n = 512;
  int *total = toDevice(std::vector<int>(n)), *data;
  cudaMalloc(&data, n * sizeof(int));
  cudaStream_t producer, consumer;
  cudaEvent_t full, empty;
  cudaStreamCreate(&producer);
  cudaStreamCreate(&consumer);
  cudaEventCreate(&full);
  cudaEventCreate(&empty);
  for (int round = 0; round < 3; round++) {
    produce<<<n / 128, 128, 0, producer>>>(data, round);
    cudaEventRecord(full, producer);
    cudaStreamWaitEvent(consumer, full);
    consume<<<n / 128, 128, 0, consumer>>>(data, total, n);
    cudaEventRecord(empty, consumer);
    cudaStreamWaitEvent(producer, empty);
  }
  printf("total[0] = %d\n", fetch(total));  // the default stream waits for both
  cudaEventDestroy(full);
  cudaEventDestroy(empty);
  cudaStreamDestroy(producer);
  cudaStreamDestroy(consumer);
  cudaFree(data);
  cudaFree(total);
  return 0;
}
