// Kernels that do nothing: the fixed cost of a launch, and the rate at which blocks are handed out.
#include "../support.cuh"

extern "C" __global__ void empty_kernel() {}
extern "C" __global__ void empty_many_blocks() {}

int main() {
  empty_kernel<<<1, 32>>>();
  CHECK(cudaGetLastError());
  report("empty_kernel", cudaDeviceSynchronize() == cudaSuccess);
  empty_many_blocks<<<65536, 128>>>();
  CHECK(cudaGetLastError());
  report("empty_many_blocks", cudaDeviceSynchronize() == cudaSuccess);
}
