// nvcc: -cudart shared
// Managed memory with embedded pointers, a __managed__ variable, and mapped host memory.
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                              \
  do {                                                           \
    cudaError_t err_ = (call);                                   \
    if (err_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(err_)); \
      exit(1);                                                   \
    }                                                            \
  } while (0)

struct Table {
  int rows;
  int* lengths;
  int** data;
};
__managed__ int grandTotal = 1000;

__global__ void sumRows(const Table* t, int* sums) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= t->rows) return;
  int s = 0;
  for (int i = 0; i < t->lengths[r]; i++) s += t->data[r][i]++;
  sums[r] = s;
  atomicAdd(&grandTotal, s);
}

static const char* kind(const void* p) {
  const char* names[] = {"unregistered", "host", "device", "managed"};
  cudaPointerAttributes a;
  CHECK(cudaPointerGetAttributes(&a, p));
  return names[a.type];
}

int main() {
  const int rows = 10;
  Table* t;
  CHECK(cudaMallocManaged(&t, sizeof *t));
  t->rows = rows;
  CHECK(cudaMallocManaged(&t->lengths, rows * sizeof(int)));
  CHECK(cudaMallocManaged(&t->data, rows * sizeof(int*)));
  for (int r = 0; r < rows; r++) {
    t->lengths[r] = 3 + r * 5;
    CHECK(cudaMallocManaged(&t->data[r], t->lengths[r] * sizeof(int)));
    for (int i = 0; i < t->lengths[r]; i++) t->data[r][i] = r * i % 17;
  }
  int *hostSums, *deviceSums, *plain;
  CHECK(cudaHostAlloc(&hostSums, rows * sizeof(int), cudaHostAllocMapped));
  CHECK(cudaHostGetDevicePointer(&deviceSums, hostSums, 0));
  CHECK(cudaMalloc(&plain, 64));
  for (int pass = 0; pass < 2; pass++) {
    sumRows<<<2, 8>>>(t, deviceSums);
    CHECK(cudaDeviceSynchronize());
    for (int r = 0; r < rows; r++) printf("%d ", hostSums[r]);
    printf("| total %d, data[9][4] = %d\n", grandTotal, t->data[9][4]);
    grandTotal = -grandTotal;
    t->data[0][0] = 500;
  }
  printf("%s %s %s\n", kind(t->data[3] + 2), kind(hostSums), kind(plain + 5));
  for (int r = 0; r < rows; r++) CHECK(cudaFree(t->data[r]));
  CHECK(cudaFree(t->data));
  CHECK(cudaFree(t->lengths));
  CHECK(cudaFree(t));
  CHECK(cudaFree(plain));
  CHECK(cudaFreeHost(hostSums));
  return 0;
}
