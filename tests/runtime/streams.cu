// nvcc: -arch=compute_90
// Order and progress between streams, events and the host. streams.out is what an H200 printed.
#include <unistd.h>

#include <atomic>
#include <thread>

#include "cases.cuh"

/// Waits for `*awaited` to be `value`, and then adds one to `*next`.
__global__ void relay(int* awaited, int value, int* next) {
  while (atomicAdd_system(awaited, 0) != value) {
  }
  __threadfence_system();
  atomicAdd_system(next, 1);
}

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

cudaStream_t make_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

/// Holds up a stream until it is opened.
struct Gate {
  std::atomic<bool> is_open{false};

  explicit Gate(cudaStream_t stream) {
    cudaLaunchHostFunc(
        stream,
        [](void* gate) {
          while (!static_cast<Gate*>(gate)->is_open) usleep(100);
        },
        this);
  }
};

void attributes() {
  int least, greatest, priority;
  unsigned flags;
  cudaStream_t stream;
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  printf("priorities %d to %d\n", least, greatest);
  SHOW(cudaStreamCreateWithFlags(&stream, 2));
  SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  cudaStreamGetPriority(stream, &priority);
  cudaStreamGetFlags(stream, &flags);
  printf("priority %d flags %u\n", priority, flags);
  cudaStreamAttrValue value{};
  value.syncPolicy = cudaSyncPolicyYield;
  SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
  value = {};
  SHOW(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
  VALUE(value.syncPolicy);
  SHOW(cudaStreamDestroy(stream));
  SHOW(cudaStreamDestroy(0));
}

void events() {
  cudaEvent_t start, end, untimed;
  float milliseconds = -1;
  SHOW(cudaEventCreateWithFlags(&untimed, cudaEventInterprocess));
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventQuery(start));
  SHOW(cudaEventSynchronize(start));
  SHOW(cudaEventElapsedTime(&milliseconds, start, end));
  SHOW(cudaEventRecord(nullptr));
  cudaGetLastError();

  cudaEventRecord(start);
  Gate gate(0);
  cudaEventRecord(end);
  cudaEventRecord(untimed);
  SHOW(cudaEventQuery(end));
  SHOW(cudaStreamQuery(0));
  SHOW(cudaEventElapsedTime(&milliseconds, start, end));
  SHOW(cudaGetLastError());
  gate.is_open = true;
  SHOW(cudaEventSynchronize(untimed));
  SHOW(cudaEventElapsedTime(&milliseconds, start, end));
  VALUE(milliseconds >= 0);
  SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
}

void default_streams() {
  int* numbers = device_array<int>(2);
  append<<<1, 1>>>(numbers, 0);
  cudaDeviceSynchronize();
  const cudaStream_t blocking = make_stream(), other = make_stream(), apart = make_stream(cudaStreamNonBlocking);

  Gate gate(blocking);
  append<<<1, 1, 0, blocking>>>(numbers, 1);
  append<<<1, 1>>>(numbers, 2);
  append<<<1, 1, 0, other>>>(numbers, 3);
  append<<<1, 1, 0, cudaStreamLegacy>>>(numbers, 4);
  append<<<1, 1, 0, cudaStreamPerThread>>>(numbers, 5);
  append<<<1, 1, 0, apart>>>(numbers + 1, 9);
  SHOW(cudaStreamSynchronize(apart));
  SHOW(cudaStreamQuery(other));
  gate.is_open = true;
  cudaStreamDestroy(blocking);
  VALUE(fetch(numbers));
  cudaFree(numbers);
}

void pageable_source_is_read_at_once() {
  int* number = device_array<int>(1);
  const cudaStream_t stream = make_stream();
  Gate gate(stream);
  volatile int source = 7;
  cudaMemcpyAsync(number, (int*)&source, sizeof source, cudaMemcpyHostToDevice, stream);
  source = 8;
  gate.is_open = true;
  VALUE(fetch(number));
  cudaFree(number);
}

void kernels_wait_for_later_ones() {
  constexpr int kLinks = 4;
  int* flags = device_array<int>(kLinks + 1);
  cudaDeviceSynchronize();
  cudaStream_t streams[kLinks];
  for (cudaStream_t& stream : streams) stream = make_stream();
  for (int link = kLinks - 1; link >= 0; --link)
    relay<<<1, 1, 0, streams[link]>>>(flags + link, link > 0, flags + link + 1);
  VALUE(fetch(flags + kLinks));
  cudaFree(flags);
}

void host_waits_for_kernel() {
  int* flags;
  cudaHostAlloc(&flags, 2 * sizeof(int), cudaHostAllocMapped);
  flags[0] = flags[1] = 0;
  relay<<<1, 1>>>(flags, 0, flags + 1);
  while (__atomic_load_n(flags + 1, __ATOMIC_SEQ_CST) == 0) usleep(100);
  SHOW(cudaFreeHost(flags));
}

void callbacks() {
  static std::thread::id caller;
  const cudaStream_t stream = make_stream();
  const auto callback = [](cudaStream_t given, cudaError_t status, void* expected) {
    printf("callback: own stream %d, status %d\n", given == expected, status);
    caller = std::this_thread::get_id();
  };
  cudaStreamAddCallback(stream, callback, stream, 0);
  cudaStreamSynchronize(stream);
  VALUE(caller == std::this_thread::get_id());
  SHOW(cudaStreamAddCallback(stream, callback, stream, 1));
}

int main(int, char** argv) {
  return run_cases(argv[1],
                   {CASE(attributes), CASE(events), CASE(default_streams), CASE(pageable_source_is_read_at_once),
                    CASE(kernels_wait_for_later_ones), CASE(host_waits_for_kernel), CASE(callbacks)});
}
