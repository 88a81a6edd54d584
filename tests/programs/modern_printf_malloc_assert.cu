// nvcc: -lineinfo
// Linked lists on the device heap, formatted device output, then a failing assertion.
#include <cassert>
#include <cstdio>
#include <cstdlib>

struct Node {
  int value;
  Node* next;
};
__device__ Node* heads[64];

__global__ void build() {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  Node* head = nullptr;
  for (int i = 0; i <= id % 5; i++) {
    Node* n = (Node*)malloc(sizeof(Node));
    assert(n != nullptr);
    *n = Node{id * 10 + i, head};
    head = n;
  }
  heads[id] = head;
}

__global__ void report() {
  int length = 0, sum = 0;
  for (Node* n = heads[threadIdx.x]; n; length++) {
    Node* next = n->next;
    sum += n->value;
    free(n);
    n = next;
  }
  for (int turn = 0; turn < 64; turn += 9) {
    if (threadIdx.x == turn)
      printf("list %02d: %-5s len=%+d sum=%#6x mean=%8.2f %c %lld %e%%\n", turn, length > 2 ? "long" : "short", length,
             sum, (float)sum / length, 'a' + length, (long long)sum << 32, sum * 0.125);
    __syncthreads();
  }
}

__global__ void validate(int limit) { assert(threadIdx.x < limit); }

int main() {
  printf("heap: %s\n", cudaGetErrorName(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20)));
  build<<<2, 32>>>();
  report<<<1, 64>>>();
  printf("lists: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  validate<<<1, 32>>>(32);
  printf("limit 32: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  validate<<<1, 32>>>(31);
  cudaError_t err = cudaDeviceSynchronize();
  printf("limit 31: %s (%s)\n", cudaGetErrorName(err), cudaGetErrorString(err));
  return err == cudaSuccess ? 0 : 3;
}
