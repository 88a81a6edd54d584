// Read latency of shared, constant and global memory, after Wong et al. 2010.
// One thread follows a ring in which each element names the next: 256 dependent reads between
// two clock() reads, run twice with the second run counting. Each figure includes whatever
// address arithmetic the read needs. Cycles are back-end (shader) cycles.
#include "support.cuh"

constexpr int CHAIN = 256, RUNS = 2;
constexpr int SHARED_WORDS = 251, CONSTANT_WORDS = 1536, GLOBAL_SLOTS = 251 * 32;

__constant__ unsigned constant_ring[CONSTANT_WORDS];

// Emit no instruction, but keep the compiler from moving the chain across a clock read.
__device__ inline void pin(unsigned& v) { asm volatile("" : "+r"(v)); }
__device__ inline void pin(void*& v) { asm volatile("" : "+l"(v)); }

template <class T, class Next>
__device__ unsigned follow(T& at, int runs, Next next) {
  unsigned cycles = 0;
#pragma unroll 1
  for (int run = 0; run < runs; run++) {
    unsigned start = clock();
    pin(at);
#pragma unroll
    for (int i = 0; i < CHAIN; i++) at = next(at);
    pin(at);
    cycles = unsigned(clock()) - start;
  }
  return cycles;
}

// Each kernel leaves its cycles in out[0] and the element it ended on in out[1].
__global__ void in_shared(const unsigned* source, unsigned* out, int runs) {
  __shared__ unsigned ring[SHARED_WORDS];
#pragma unroll 1
  for (int i = 0; i < SHARED_WORDS; i++) ring[i] = source[i];
  unsigned at = 0;
  out[0] = follow(at, runs, [&](unsigned i) { return ring[i]; });
  out[1] = at;
}

__global__ void in_constant(unsigned* out, int runs) {
  unsigned at = 0;
  out[0] = follow(at, runs, [](unsigned i) { return constant_ring[i]; });
  out[1] = at;
}

__global__ void in_global(void** ring, unsigned* out, int runs) {
  void* at = ring;
  out[0] = follow(at, runs, [](void* p) { return *(void**)p; });
  out[1] = unsigned((void**)at - ring);
}

static std::vector<unsigned> make_ring(int size, int stride) {
  std::vector<unsigned> ring(size);
  for (int i = 0; i < size; i++) ring[i] = (i + stride) % size;
  return ring;
}

static void report(const char* name, const unsigned* d_out, int size, int stride) {
  CUDA(cudaGetLastError());
  std::vector<unsigned> out = download(d_out, 2);
  require(out[1] == unsigned(RUNS * CHAIN * stride % size), name);
  printf("figure %s %.2f cycles\n", name, double(out[0]) / CHAIN);
}

static void measure_constant(const char* name, unsigned* d_out, int words) {
  const int stride = 64;  // 256 bytes
  CUDA(cudaMemcpyToSymbol(constant_ring, make_ring(words, stride).data(), words * 4));
  in_constant<<<1, 1>>>(d_out, RUNS);
  report(name, d_out, words, stride);
}

int main() {
  unsigned* d_out = upload(std::vector<unsigned>(2));

  unsigned* d_source = upload(make_ring(SHARED_WORDS, 1));
  in_shared<<<1, 1>>>(d_source, d_out, RUNS);
  report("shared_latency", d_out, SHARED_WORDS, 1);

  measure_constant("constant_l1_latency", d_out, 320);             // 1.25 KB
  measure_constant("constant_l2_latency", d_out, CONSTANT_WORDS);  // 6 KB

  const int stride = 32;  // 256 bytes; the ring takes 63 KB, well within the first-level TLB
  std::vector<void*> ring(GLOBAL_SLOTS);
  void** d_ring = upload(ring);
  for (int i = 0; i < GLOBAL_SLOTS; i++) ring[i] = d_ring + (i + stride) % GLOBAL_SLOTS;
  CUDA(cudaMemcpy(d_ring, ring.data(), ring.size() * sizeof(void*), cudaMemcpyHostToDevice));
  in_global<<<1, 1>>>(d_ring, d_out, RUNS);
  report("global_latency", d_out, GLOBAL_SLOTS, stride);
  printf("check ok\n");
}
