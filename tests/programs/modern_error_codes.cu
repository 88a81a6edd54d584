// nvcc:
// Errors that clear once read, then an illegal address that stays for good.
#include <cstdio>

__global__ void store(int* p, int v) { p[threadIdx.x] = v; }

static void show(const char* what, cudaError_t err) { printf("%-26s %3d %s\n", what, (int)err, cudaGetErrorName(err)); }

int main() {
  int *d, h[32] = {0};
  void* huge;
  show("malloc", cudaMalloc(&d, sizeof h));
  store<<<1, 2048>>>(d, 1);
  show("2048 threads, peek", cudaPeekAtLastError());
  show("sync in between", cudaDeviceSynchronize());
  show("get", cudaGetLastError());
  show("get again", cudaGetLastError());
  store<<<0, 32>>>(d, 1);
  show("empty grid", cudaGetLastError());
  store<<<1, 32, 1 << 20>>>(d, 1);
  show("1 MB of shared memory", cudaGetLastError());
  show("malloc of a petabyte", cudaMalloc(&huge, 1ull << 50));
  show("copy to null", cudaMemcpy(nullptr, h, sizeof h, cudaMemcpyHostToDevice));
  show("bad copy direction", cudaMemcpy(d, h, sizeof h, (cudaMemcpyKind)17));
  show("free of null", cudaFree(nullptr));
  show("free of interior pointer", cudaFree(d + 1));
  show("device 1000", cudaSetDevice(1000));
  show("last of those", cudaGetLastError());

  store<<<1, 32>>>(d, 7);
  show("good launch and copy", cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  printf("h[31] = %d\n", h[31]);

  store<<<1, 32>>>(nullptr, 7);
  show("store through null, sync", cudaDeviceSynchronize());
  show("get", cudaGetLastError());
  show("sync again", cudaDeviceSynchronize());
  show("copy afterwards", cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  show("malloc afterwards", cudaMalloc(&huge, 16));
  printf("%s\n", cudaGetErrorString(cudaFree(d)));
  return 2;
}
