// nvcc: -gencode arch=compute_90,code=sm_90
#include <cstdio>

__global__ void nothing() {}

int main() {
  nothing<<<1, 1>>>();
  puts(cudaGetErrorName(cudaGetLastError()));
}
