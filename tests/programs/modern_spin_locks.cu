// nvcc:
// Spin locks contended by the lanes of one warp and by blocks, built both ways.
#include <cstdio>
#include <cstdlib>
#include <cuda/atomic>

#define CHECK(call)                                              \
  do {                                                           \
    cudaError_t err_ = (call);                                   \
    if (err_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(err_)); \
      exit(1);                                                   \
    }                                                            \
  } while (0)

struct Ledger {
  int lock, entries;
  long long balance;
};

__global__ void lanesContend(Ledger* l) {
  while (atomicCAS(&l->lock, 0, 1) != 0) {
  }
  __threadfence();
  l->entries += 1;
  l->balance += threadIdx.x * threadIdx.x;
  __threadfence();
  atomicExch(&l->lock, 0);
}

__global__ void blocksContend(Ledger* l) {
  if (threadIdx.x % 32 != 0) return;
  cuda::atomic_ref<int, cuda::thread_scope_device> lock(l->lock);
  for (int round = 0; round < 3; round++) {
    int expected = 0;
    while (!lock.compare_exchange_weak(expected, 1, cuda::memory_order_acquire)) {
      expected = 0;
      __nanosleep(40);
    }
    l->entries += 1;
    l->balance -= blockIdx.x * 10 + round;
    lock.store(0, cuda::memory_order_release);
  }
}

static void show(const char* label, const Ledger* d) {
  Ledger h;
  CHECK(cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost));
  printf("%s: lock %d, %d entries, balance %lld\n", label, h.lock, h.entries, h.balance);
}

int main() {
  Ledger* d;
  CHECK(cudaMalloc(&d, sizeof *d));
  CHECK(cudaMemset(d, 0, sizeof *d));
  lanesContend<<<1, 32>>>(d);
  show("one warp", d);
  lanesContend<<<3, 64>>>(d);
  show("all lanes of three blocks", d);
  blocksContend<<<12, 64>>>(d);
  show("warp leaders", d);
  CHECK(cudaFree(d));
  return 0;
}
