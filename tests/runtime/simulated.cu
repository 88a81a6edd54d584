// nvcc: -arch=compute_75 -lineinfo --default-stream per-thread
// Cases for test_runtime.py, whose answers are warpsim's own or would need a machine with several cards.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>
#include <vector>

#include "cases.cuh"

__device__ int per_device = 1;
__managed__ int managed;

__global__ void nothing() {}
__global__ void use_managed() { ++managed; }
__global__ void add(int* target, const int* amount) { *target += *amount + per_device++; }
__global__ void shuffle(int* out) { *out = __shfl_down_sync(~0U, threadIdx.x, 1); }
__global__ void tick(long long* out) { *out = clock64(); }
__global__ void name_block() { printf("%d ", blockIdx.x); }
__global__ void flood() { printf("%65000d\n", 0); }

__global__ void await(volatile int* flag) {
  while (*flag == 0) {
  }
}

__global__ void raise_flag(volatile int* flag) { *flag = 1; }

__global__ void strided(int* counts) {
  if (blockIdx.x + threadIdx.x == 0) printf("heard\n");
  counts[(blockIdx.x * blockDim.x + threadIdx.x) * 32] += 1;
}

void devices() {
  int count = 0;
  cudaGetDeviceCount(&count);
  for (int device = 0; device < count; ++device) {
    char bus[16];
    cudaDeviceGetPCIBusId(bus, sizeof bus, device);
    puts(bus);
  }
}

void peers() {
  const int forty = 40;
  int* first = device_array<int>(1);
  cudaMemcpy(first, &forty, sizeof forty, cudaMemcpyHostToDevice);
  add<<<1, 1>>>(first, first);
  cudaDeviceSynchronize();
  cudaSetDevice(1);
  int* second = device_array<int>(1);
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  add<<<1, 1>>>(second, first);
  VALUE(fetch(second));
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, second);
  VALUE(attributes.device);
}

void strangers() {
  int* first = device_array<int>(1);
  cudaSetDevice(1);
  SHOW(add<<<1, 1>>>(device_array<int>(1), first), cudaDeviceSynchronize());
  cudaSetDevice(0);
  SHOW(add<<<1, 1>>>(first, first), cudaDeviceSynchronize());
}

void shared_pool() {
  int channel[2];
  pipe(channel);
  cudaMemPool_t pool;
  cudaMemPoolPtrExportData exported;
  int* number;
  int file;
  if (fork() == 0) {
    read(channel[0], &file, sizeof file);
    read(channel[0], &exported, sizeof exported);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getppid(), file);
    cudaMemPoolImportFromShareableHandle(&pool, (void*)(long)open(path, O_RDONLY), cudaMemHandleTypePosixFileDescriptor,
                                         0);
    cudaMemPoolImportPointer((void**)&number, pool, &exported);
    raise_flag<<<1, 1>>>(number);
    exit(cudaFreeAsync(number, 0));
  }
  const cudaMemPoolProps properties{
      cudaMemAllocationTypePinned, cudaMemHandleTypePosixFileDescriptor, {cudaMemLocationTypeDevice, 0}};
  cudaMemPoolCreate(&pool, &properties);
  cudaMallocFromPoolAsync(&number, sizeof(int), pool, 0);
  cudaMemPoolExportToShareableHandle(&file, pool, cudaMemHandleTypePosixFileDescriptor, 0);
  cudaMemPoolExportPointer(&exported, number);
  write(channel[1], &file, sizeof file);
  write(channel[1], &exported, sizeof exported);
  int status;
  wait(&status);
  printf("%d %d\n", status, fetch(number));
}

/// Many threads launch, copy, allocate and wait at once, each in streams of its own.
void crowd() {
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 6; ++thread) {
    threads.emplace_back([&wrong, thread] {
      for (int round = 0; round < 100; ++round) {
        cudaStream_t side;
        cudaEvent_t ready;
        int *flag, seen = 0;
        cudaStreamCreateWithPriority(&side, thread % 2, -thread);
        cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
        cudaMallocAsync(&flag, sizeof(int), side);
        raise_flag<<<1, 1, 0, side>>>(flag);
        cudaLaunchHostFunc(side, [](void*) {}, nullptr);
        cudaEventRecord(ready, side);
        cudaStreamDestroy(side);
        cudaStreamWaitEvent(0, ready);
        cudaEventDestroy(ready);
        cudaMemcpy(&seen, flag, sizeof seen, cudaMemcpyDeviceToHost);
        cudaFreeAsync(flag, 0);
        if (round % 16 == thread) cudaDeviceSynchronize();
        wrong += seen != 1 || cudaGetLastError() != cudaSuccess;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  printf("%d wrong\n", wrong.load());
}

/// CUDA does not promise this order, but a card keeps it.
void memset_before_another_stream() {
  cudaStream_t apart;
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  int* flags = device_array<int>(1 << 22);
  raise_flag<<<1, 1, 0, apart>>>(flags + (1 << 22) - 1);
  cudaStreamSynchronize(apart);
  VALUE(fetch(flags + (1 << 22) - 1));
}

/// The module is first loaded, managed variable and all, during the capture.
void stream_destroyed_during_capture() {
  cudaStream_t side;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaStreamCreate(&side);
  cudaEventCreate(&event);
  cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal);
  cudaEventRecord(event, 0);
  cudaStreamWaitEvent(side, event);
  use_managed<<<1, 1, 0, side>>>();
  cudaEventRecord(event, side);
  cudaStreamWaitEvent(0, event);
  cudaStreamDestroy(side);
  SHOW(cudaStreamEndCapture(0, &graph));
}

void properties() {
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  printf("%d.%d %d %d %zu %d %d %d\n", card.major, card.minor, card.multiProcessorCount, card.maxThreadsPerBlock,
         card.sharedMemPerBlockOptin, card.maxGridSize[0], card.maxTexture2DLayered[2], card.clusterLaunch);
}

void big_block() { SHOW(nothing<<<1, 1024>>>(), cudaGetLastError()); }
void foreign() { SHOW(shuffle<<<1, 32>>>(device_array<int>(1)), cudaGetLastError()); }

void too_much_memory() {
  void* memory;
  SHOW(cudaMalloc(&memory, size_t{1} << 30));
}

void kernel_waits_for_thread() {
  int* flag;
  cudaHostAlloc(&flag, sizeof(int), cudaHostAllocMapped);
  *flag = 0;
  await<<<1, 1>>>(flag);
  std::thread later([=] {
    usleep(300000);
    __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST);
  });
  SHOW(cudaDeviceSynchronize());
  later.join();
}

/// Each thread has a default stream of its own, or this would never end.
void kernel_waits_for_stream() {
  int* flag = device_array<int>(1);
  cudaDeviceSynchronize();
  await<<<1, 1>>>(flag);
  std::thread([=] { raise_flag<<<1, 1>>>(flag); }).join();
  SHOW(cudaDeviceSynchronize());
}

void kernel_waits_for_nobody() { SHOW(await<<<1, 1>>>(device_array<int>(1)), cudaDeviceSynchronize()); }
void exit_while_waiting() { await<<<1, 1>>>(device_array<int>(1)); }

void blocks_print_in_order() {
  name_block<<<300, 1>>>();
  cudaDeviceSynchronize();
}

void too_much_printing() {
  freopen("/dev/null", "w", stdout);
  flood<<<36, 32>>>();
  cudaDeviceSynchronize();
}

/// Prints the milliseconds of a copy of 4 MiB, of a launch, and of two launches in two streams.
void clock_readings() {
  char* pinned;
  cudaMallocHost(&pinned, 4 << 20);
  char* device = device_array<char>(4 << 20);
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  const auto time = [&](auto work) {
    cudaEventRecord(start, cudaStreamLegacy);
    work();
    cudaEventRecord(end, cudaStreamLegacy);
    int polls = 0;
    while (cudaEventQuery(end) == cudaErrorNotReady) ++polls;
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, end);
    printf("%.6f %d\n", milliseconds, polls);
  };
  cudaStream_t other;
  cudaStreamCreate(&other);
  time([&] { cudaMemcpyAsync(device, pinned, 4 << 20, cudaMemcpyHostToDevice); });
  time([&] { nothing<<<2000, 256>>>(); });
  time([&] {
    nothing<<<2000, 256>>>();
    nothing<<<2000, 256, 0, other>>>();
  });
  tick<<<1, 1>>>((long long*)device);
  printf("%lld 0\n", fetch((long long*)device));
}

void repeats() {
  int* counts = device_array<int>(32 * 4096);
  for (int round = 0; round < 6; ++round) strided<<<16, 256>>>(counts);
  nothing<<<1, 1>>>();
  VALUE(fetch(counts + 32));
}

int main(int, char** argv) {
  return run_cases(
      argv[1], {CASE(devices), CASE(peers), CASE(stream_destroyed_during_capture), CASE(memset_before_another_stream),
                CASE(strangers), CASE(shared_pool), CASE(crowd), CASE(properties), CASE(big_block), CASE(foreign),
                CASE(too_much_memory), CASE(kernel_waits_for_thread), CASE(kernel_waits_for_stream),
                CASE(kernel_waits_for_nobody), CASE(exit_while_waiting), CASE(blocks_print_in_order),
                CASE(too_much_printing), CASE(clock_readings), CASE(repeats)});
}
