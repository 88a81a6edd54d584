// nvcc:
// Chunks go through upload, compute and download streams, with stream-ordered buffers.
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

constexpr int CHUNKS = 5, LEN = 3000;
struct Job {
  int index;
  const int* result;
};

__global__ void polynomial(int* v, int n, int c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = (v[i] * v[i] + c) % 1013;
}

static void CUDART_CB finished(void* arg) {
  const Job* job = (const Job*)arg;
  long sum = 0;
  for (int i = 0; i < LEN; i++) sum += job->result[i];
  printf("chunk %d arrived, sum %ld\n", job->index, sum);
}

int main() {
  int* host;
  CHECK(cudaMallocHost(&host, CHUNKS * LEN * sizeof(int)));
  for (int i = 0; i < CHUNKS * LEN; i++) host[i] = i % 777;
  cudaStream_t up, work, down;
  for (cudaStream_t* s : {&up, &work, &down}) CHECK(cudaStreamCreateWithFlags(s, cudaStreamNonBlocking));
  cudaEvent_t uploaded, computed;
  CHECK(cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming));
  CHECK(cudaEventCreateWithFlags(&computed, cudaEventDisableTiming));
  Job jobs[CHUNKS];
  for (int c = 0; c < CHUNKS; c++) {
    int *d, *chunk = host + c * LEN;
    jobs[c] = {c, chunk};
    CHECK(cudaMallocAsync(&d, LEN * sizeof(int), up));
    CHECK(cudaMemcpyAsync(d, chunk, LEN * sizeof(int), cudaMemcpyHostToDevice, up));
    CHECK(cudaEventRecord(uploaded, up));
    CHECK(cudaStreamWaitEvent(work, uploaded));
    polynomial<<<(LEN + 127) / 128, 128, 0, work>>>(d, LEN, c);
    polynomial<<<(LEN + 127) / 128, 128, 0, work>>>(d, LEN, 7);
    CHECK(cudaEventRecord(computed, work));
    CHECK(cudaStreamWaitEvent(down, computed));
    CHECK(cudaMemcpyAsync(chunk, d, LEN * sizeof(int), cudaMemcpyDeviceToHost, down));
    CHECK(cudaFreeAsync(d, down));
    CHECK(cudaLaunchHostFunc(down, finished, &jobs[c]));
  }
  CHECK(cudaStreamSynchronize(down));
  printf("stream: %s\n", cudaGetErrorName(cudaStreamQuery(down)));
  printf("event: %s\n", cudaGetErrorName(cudaEventQuery(computed)));
  for (cudaStream_t s : {up, work, down}) CHECK(cudaStreamDestroy(s));
  CHECK(cudaEventDestroy(uploaded));
  CHECK(cudaEventDestroy(computed));
  CHECK(cudaFreeHost(host));
  return 0;
}
