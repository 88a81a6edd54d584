// nvcc: -O3
// A forked graph made by stream capture, and a chain made node by node and then updated.
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t err, const char* what) {
  if (err == cudaSuccess) return;
  printf("%s failed: %s\n", what, cudaGetErrorString(err));
  exit(1);
}
#define CHECK(call) check((call), #call)

constexpr int N = 512;
__global__ void affine(int* v, int a, int b) {
  v[blockIdx.x * blockDim.x + threadIdx.x] = v[blockIdx.x * blockDim.x + threadIdx.x] * a + b;
}
__global__ void mix(int* x, const int* y) { x[threadIdx.x] += y[N - 1 - threadIdx.x] + threadIdx.x; }

int main() {
  int *x, *y, *host;
  CHECK(cudaMalloc(&x, N * sizeof(int)));
  CHECK(cudaMalloc(&y, N * sizeof(int)));
  CHECK(cudaMallocHost(&host, N * sizeof(int)));
  cudaStream_t s, side;
  cudaEvent_t fork, join;
  CHECK(cudaStreamCreate(&s));
  CHECK(cudaStreamCreate(&side));
  CHECK(cudaEventCreate(&fork));
  CHECK(cudaEventCreate(&join));
  CHECK(cudaMemsetAsync(x, 0, N * sizeof(int), s));
  CHECK(cudaMemsetAsync(y, 0, N * sizeof(int), s));

  cudaGraph_t captured, built;
  cudaGraphExec_t first, second;
  CHECK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  CHECK(cudaEventRecord(fork, s));
  CHECK(cudaStreamWaitEvent(side, fork));
  affine<<<4, 128, 0, s>>>(x, 2, 1);
  affine<<<4, 128, 0, side>>>(y, 3, 5);
  CHECK(cudaEventRecord(join, side));
  CHECK(cudaStreamWaitEvent(s, join));
  mix<<<1, N, 0, s>>>(x, y);
  CHECK(cudaMemcpyAsync(host, x, N * sizeof(int), cudaMemcpyDeviceToHost, s));
  CHECK(cudaStreamEndCapture(s, &captured));
  size_t nodes = 0;
  CHECK(cudaGraphGetNodes(captured, nullptr, &nodes));
  printf("captured %zu nodes\n", nodes);
  CHECK(cudaGraphInstantiate(&first, captured));
  for (int i = 0; i < 3; i++) {
    CHECK(cudaGraphLaunch(first, s));
    CHECK(cudaStreamSynchronize(s));
    printf("replay %d: %d %d\n", i, host[0], host[N - 1]);
  }

  int a = -1, b = 10;
  void* args[] = {&x, &a, &b};
  cudaKernelNodeParams kp = {(void*)affine, dim3(2), dim3(256), 0, args, nullptr};
  cudaGraphNode_t kernel, copy;
  CHECK(cudaGraphCreate(&built, 0));
  CHECK(cudaGraphAddKernelNode(&kernel, built, nullptr, 0, &kp));
  CHECK(cudaGraphAddMemcpyNode1D(&copy, built, &kernel, 1, host, x, N * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaGraphInstantiate(&second, built));
  for (int i = 0; i < 3; i++) {
    b += 100;  // takes effect only once the node is updated
    if (i == 2) CHECK(cudaGraphExecKernelNodeSetParams(second, kernel, &kp));
    CHECK(cudaGraphLaunch(second, s));
    CHECK(cudaStreamSynchronize(s));
    printf("built %d: %d %d\n", i, host[0], host[N - 1]);
  }
  for (cudaGraphExec_t e : {first, second}) CHECK(cudaGraphExecDestroy(e));
  for (cudaGraph_t g : {captured, built}) CHECK(cudaGraphDestroy(g));
  cudaFree(x);
  cudaFree(y);
  cudaFreeHost(host);
  return 0;
}
