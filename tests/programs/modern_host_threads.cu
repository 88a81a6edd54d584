// nvcc: --default-stream per-thread
// Host threads allocate and launch at the same time, each on its own default stream.
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

static void check(cudaError_t err, const char* what) {
  if (err == cudaSuccess) return;
  printf("%s failed: %s\n", what, cudaGetErrorString(err));
  exit(1);
}
#define CHECK(call) check((call), #call)

__device__ unsigned long long primesFound;

__global__ void countPrimes(int first, int n, int* count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, v = first + i;
  if (i >= n || v < 2) return;
  for (int d = 2; d * d <= v; d++)
    if (v % d == 0) return;
  atomicAdd(count, 1);
  atomicAdd(&primesFound, 1ull);
}

struct Report {
  int primes = 0;
  cudaError_t lastError = cudaSuccess;
};

static void worker(int id, Report* report) {
  CHECK(cudaSetDevice(0));
  for (int part = 0; part < 4; part++) {
    int *d, h;
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMemsetAsync(d, 0, sizeof h));
    countPrimes<<<8, 128>>>((id * 4 + part) * 1000, 1000, d);
    CHECK(cudaMemcpyAsync(&h, d, sizeof h, cudaMemcpyDeviceToHost));
    CHECK(cudaStreamSynchronize(cudaStreamPerThread));
    CHECK(cudaFree(d));
    report->primes += h;
  }
  if (id == 2) cudaSetDevice(1000);  // the last error belongs to this thread alone
  report->lastError = cudaPeekAtLastError();
}

int main() {
  Report reports[6];
  std::vector<std::thread> threads;
  for (int id = 0; id < 6; id++) threads.emplace_back(worker, id, &reports[id]);
  for (std::thread& t : threads) t.join();
  for (int id = 0; id < 6; id++)
    printf("thread %d: %d primes, %s\n", id, reports[id].primes, cudaGetErrorName(reports[id].lastError));
  unsigned long long total;
  CHECK(cudaMemcpyFromSymbol(&total, primesFound, sizeof total));
  printf("main: %llu primes, %s\n", total, cudaGetErrorName(cudaGetLastError()));
  return 0;
}
