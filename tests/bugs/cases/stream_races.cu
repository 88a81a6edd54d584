// nvcc: -lineinfo -g -std=c++17
// Races between launches and copies, and the streams, events, graphs and flags that prevent them.
#include "cases.cuh"

struct Stream {
  explicit Stream(unsigned flags = cudaStreamNonBlocking) { cudaStreamCreateWithFlags(&handle, flags); }
  ~Stream() { cudaStreamDestroy(handle); }
  operator cudaStream_t() const { return handle; }

  void wait_for(cudaStream_t other) const {
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, other);
    cudaStreamWaitEvent(handle, event);
    cudaEventDestroy(event);
  }

  cudaStream_t handle = nullptr;
};

struct Pinned {
  Pinned() {
    cudaHostAlloc(&data, 256, cudaHostAllocMapped);
    std::memset(data, 0, 256);
  }
  ~Pinned() { cudaFreeHost(data); }
  operator int*() const { return data; }

  int* data = nullptr;
};

// Their lines are in every race here that a kernel takes part in, so a case has only to say which.
__global__ void produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // LINE: produce
}

__global__ void consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x] + 1;  // LINE: consume
}

CASE(event_recorded_too_early) {  // BUG: race produce consume
  Buffer<> data, out;
  Stream first, second;
  if (kBug) second.wait_for(first);
  produce<<<1, 64, 0, first>>>(data);
  if (!kBug) second.wait_for(first);
  consume<<<1, 64, 0, second>>>(data, out);
}

CASE(stream_that_does_not_block) {  // BUG: race produce consume
  Buffer<> data, out;
  Stream stream(kBug ? cudaStreamNonBlocking : cudaStreamDefault);
  produce<<<1, 64>>>(data);
  consume<<<1, 64, 0, stream>>>(data, out);
}

CASE(wrong_stream_synchronised) {  // BUG: race produce consume
  Buffer<> data, out;
  Stream first, second;
  produce<<<1, 64, 0, first>>>(data);
  cudaStreamSynchronize(kBug ? second : first);
  consume<<<1, 64, 0, second>>>(data, out);
}

CASE(one_reader_of_many_not_awaited) {  // BUG: race produce consume
  Buffer<> data, out(64 * 12);
  Stream readers[12], writer;
  for (int k = 0; k < 12; ++k) consume<<<1, 64, 0, readers[k]>>>(data, out + 64 * k);
  for (int k = 0; k < 12; ++k) {
    if (!kBug || k != 5) writer.wait_for(readers[k]);
  }
  produce<<<1, 64, 0, writer>>>(data);
}

CASE(upload_against_a_kernel) {  // BUG: race consume
  Buffer<> data, out;
  Pinned on_host;
  Stream copier, runner;
  cudaMemcpyAsync(data, on_host, 256, cudaMemcpyHostToDevice, copier);  // BUG: race
  consume<<<1, 64, 0, kBug ? runner : copier>>>(data, out);
}

CASE(download_against_a_kernel) {  // BUG: race produce
  Buffer<> data;
  int on_host[64];
  Stream runner;
  produce<<<1, 64, 0, runner>>>(data);
  while (!kBug && cudaStreamQuery(runner) != cudaSuccess) cudaGetLastError();
  cudaMemcpy(on_host, data, sizeof on_host, cudaMemcpyDeviceToHost);  // BUG: race
}

__global__ void count(int* counter) {
  atomicAdd(counter, 1);  // LINE: count
}

CASE(memset_against_atomics) {  // BUG: race count
  Buffer<> counter;
  Stream clearer, first, second;
  cudaMemsetAsync(counter, 0, 4, clearer);  // BUG: race
  if (!kBug) cudaStreamSynchronize(clearer);
  count<<<1, 64, 0, first>>>(counter);
  count<<<1, 64, 0, second>>>(counter);
}

CASE(copy_against_a_copy) {
  Buffer<> data;
  Pinned on_host;
  Stream first, second;
  const int* half = data + (kBug ? 31 : 32);
  cudaMemsetAsync(data, 1, 128, first);                                 // BUG: race
  cudaMemcpyAsync(on_host, half, 128, cudaMemcpyDeviceToHost, second);  // BUG: race
}

CASE(branches_of_a_graph) {  // BUG: race produce consume
  Buffer<> data, out;
  Stream trunk, branch;
  cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal);
  branch.wait_for(trunk);
  produce<<<1, 64, 0, trunk>>>(data);
  if (!kBug) branch.wait_for(trunk);
  consume<<<1, 64, 0, branch>>>(data, out);
  trunk.wait_for(branch);

  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamEndCapture(trunk, &graph);
  cudaGraphInstantiate(&runnable, graph);
  for (int round = 0; round < 3; ++round) cudaGraphLaunch(runnable, trunk);
  cudaStreamSynchronize(trunk);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

__global__ void await(volatile int* flag) {
  while (*flag == 0) continue;
}

__global__ void raise(volatile int* flag) {
  __threadfence_system();
  *flag = 1;
}

CASE(flag_that_the_host_writes) {  // BUG: race produce consume
  Buffer<> data, out;
  Pinned flag;
  Stream first, second;
  await<<<1, 1, 0, second>>>(flag);
  consume<<<1, 64, 0, second>>>(data, out);
  produce<<<1, 64, 0, first>>>(data);
  if (!kBug) cudaStreamSynchronize(first);
  *const_cast<volatile int*>(flag.data) = 1;
  cudaStreamSynchronize(second);
}

IDIOM(flag_that_the_host_reads) {
  Buffer<> data, out;
  Pinned flag;
  Stream first, second;
  produce<<<1, 64, 0, first>>>(data);
  raise<<<1, 1, 0, first>>>(flag);
  while (*const_cast<volatile int*>(flag.data) == 0) continue;
  consume<<<1, 64, 0, second>>>(data, out);
}

IDIOM(flag_between_kernels) {
  Buffer<> data, out, flag;
  Stream first, second;
  await<<<1, 1, 0, second>>>(flag);
  consume<<<1, 64, 0, second>>>(data, out);
  produce<<<1, 64, 0, first>>>(data);
  raise<<<1, 1, 0, first>>>(flag);
}

IDIOM(flag_that_a_memset_writes) {
  Buffer<> data, out, flag;
  Stream first, second;
  await<<<1, 1, 0, second>>>(flag);
  consume<<<1, 64, 0, second>>>(data, out);
  produce<<<1, 64, 0, first>>>(data);
  cudaMemsetAsync(flag, 1, 4, first);
}

IDIOM(flag_that_a_copy_polls) {
  Buffer<> data, out, flag;
  Stream first, second;
  produce<<<1, 64, 0, first>>>(data);
  raise<<<1, 1, 0, first>>>(flag);
  for (int seen = 0; seen == 0;) cudaMemcpy(&seen, flag, 4, cudaMemcpyDeviceToHost);
  consume<<<1, 64, 0, second>>>(data, out);
}

IDIOM(host_function_as_the_edge) {
  Buffer<> data, out;
  Stream first, second;
  static volatile bool done;
  produce<<<1, 64, 0, first>>>(data);
  cudaLaunchHostFunc(first, [](void*) { done = true; }, nullptr);
  while (!done) continue;
  consume<<<1, 64, 0, second>>>(data, out);
}

IDIOM(long_chain_of_streams) {
  Buffer<> data;
  Stream streams[100];
  for (int k = 0; k < 100; ++k) {
    if (k != 0) streams[k].wait_for(streams[k - 1]);
    consume<<<1, 64, 0, streams[k]>>>(data, data);
  }
}
