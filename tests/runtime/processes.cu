// nvcc: -arch=compute_90
// What takes a process of its own: faults, resets, forks, IPC and the environment. processes.out is what an H200
// printed.
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdlib>

#include "cases.cuh"

__device__ int counter = 5;

__global__ void store(int* target, int value) { *target = value; }
__global__ void bump() { ++counter; }
__global__ void trap() { __trap(); }
__global__ void insist(int value) { assert(value == 0); }
__global__ void greet() { printf("from the kernel\n"); }

__device__ __noinline__ int plunge(int depth, volatile int* above) {
  volatile int frame[64];
  frame[depth % 64] = *above;
  return depth == 0 ? 0 : plunge(depth - 1, frame) + frame[1];
}

__global__ void overflow(int depth) { counter = plunge(depth, &counter); }

void in_child(void (*run)()) {
  fflush(stdout);
  if (fork() == 0) {
    run();
    exit(0);
  }
  int status = 0;
  wait(&status);
  if (status != 0) printf("the child ended with status %d\n", status);
}

template <void (*kRun)()>
void alone() {
  in_child(kRun);
}

int read_counter() {
  int value = -1;
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  return value;
}

void sticky() {
  cudaEvent_t event;
  cudaEventCreate(&event);
  int number;
  static cudaError_t given_to_callback;
  store<<<1, 1>>>(nullptr, 1);
  cudaStreamAddCallback(0, [](cudaStream_t, cudaError_t status, void*) { given_to_callback = status; }, nullptr, 0);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaEventRecord(event));
  SHOW(cudaStreamQuery(0));
  SHOW(cudaGetDeviceCount(&number));
  SHOW(cudaGetDevice(&number));
  SHOW(cudaSetDevice(0));
  SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
  SHOW(bump<<<1, 1>>>(), cudaGetLastError());
  SHOW(cudaDeviceReset());
  SHOW(given_to_callback);
}

void misaligned() { SHOW(store<<<1, 1>>>((int*)(device_array<char>(8) + 1), 1), cudaDeviceSynchronize()); }
void trapped() { SHOW(trap<<<1, 1>>>(), cudaDeviceSynchronize()); }
void asserted() { SHOW(insist<<<1, 1>>>(1), cudaDeviceSynchronize()); }
void overflowed() { SHOW(overflow<<<1, 1>>>(1000000), cudaDeviceSynchronize()); }

void overrun_within_a_granule() { SHOW(store<<<1, 1>>>(device_array<int>(1) + 1000, 1), cudaDeviceSynchronize()); }

void reset() {
  int* memory = device_array<int>(1);
  bump<<<1, 1>>>();
  VALUE(read_counter());
  SHOW(cudaDeviceReset());
  SHOW(cudaFree(memory));
  VALUE(read_counter());
  bump<<<1, 1>>>();
  VALUE(read_counter());
}

void printing_waits_for_the_host() {
  greet<<<1, 1>>>();
  usleep(50000);
  printf("from the host\n");
  cudaDeviceSynchronize();
  greet<<<1, 1>>>();
  printf("the end, with no wait\n");
}

void blocking_launches() {
  setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
  greet<<<1, 1>>>();
  printf("from the host\n");
  SHOW(trap<<<1, 1>>>(), cudaGetLastError());
}

void hidden_devices() {
  setenv("CUDA_VISIBLE_DEVICES", "-1,0", 1);
  int count = 0;
  void* memory;
  SHOW(cudaGetDeviceCount(&count));
  VALUE(count);
  SHOW(cudaMalloc(&memory, 4));
  SHOW(cudaSetDevice(0));
}

void forked() {
  bump<<<1, 1>>>();
  in_child([] {
    void* memory;
    SHOW(cudaMalloc(&memory, 4));
  });
  VALUE(read_counter());
}

void shared_between_processes() {
  struct {
    cudaIpcMemHandle_t memory;
    cudaIpcEventHandle_t event;
  } handles;
  int channel[2];
  pipe(channel);
  fflush(stdout);
  cudaEvent_t event;
  int* numbers;
  if (fork() == 0) {
    read(channel[0], &handles, sizeof handles);
    SHOW(cudaIpcOpenMemHandle((void**)&numbers, handles.memory, cudaIpcMemLazyEnablePeerAccess));
    SHOW(cudaIpcOpenEventHandle(&event, handles.event));
    SHOW(cudaStreamWaitEvent(0, event));
    VALUE(fetch(numbers));
    store<<<1, 1>>>(numbers + 1, 22);
    cudaDeviceSynchronize();
    SHOW(cudaIpcCloseMemHandle(numbers));
    exit(0);
  }
  device_array<int>(3);
  numbers = device_array<int>(2);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventInterprocess);
  cudaIpcGetMemHandle(&handles.memory, numbers);
  cudaIpcGetEventHandle(&handles.event, event);
  store<<<1, 1>>>(numbers, 11);
  cudaEventRecord(event);
  write(channel[1], &handles, sizeof handles);
  wait(nullptr);
  VALUE(fetch(numbers + 1));
  SHOW(cudaIpcOpenMemHandle((void**)&numbers, handles.memory, cudaIpcMemLazyEnablePeerAccess));
}

#define ALONE(name) {#name, alone<name>}

int main(int, char** argv) {
  return run_cases(argv[1],
                   {ALONE(sticky), ALONE(misaligned), ALONE(trapped), ALONE(asserted), ALONE(overflowed),
                    ALONE(overrun_within_a_granule), ALONE(reset), ALONE(printing_waits_for_the_host),
                    ALONE(blocking_launches), ALONE(hidden_devices), ALONE(forked), ALONE(shared_between_processes)});
}
