// Hiding latency with warps. A result takes 24 cycles to come out of the SPs, and a word some 500 to come from
// memory. An SM spends that time on its other warps, if it has any. It holds at most 8 blocks, so blocks of one warp
// leave two thirds of its 24 places empty.

#include <cstdio>
#include <vector>

constexpr int kItems = 24 * 1024;
constexpr int kHops = 32;

// Each load needs the one before, so a warp can do nothing while it waits.
template <int kThreads>
__global__ void follow_links(const unsigned* next, unsigned* hashes) {
  const unsigned start = blockIdx.x * kThreads + threadIdx.x;
  unsigned item = start, hash = 0;
  for (int hop = 0; hop < kHops; ++hop) {
    item = next[item + (hash & 0xf0)];  // slow: too few warps to cover the wait
    hash = (hash ^ hash >> 7) + (item >> 4);
  }
  hashes[start] = hash;
}

int main() {
  std::vector<unsigned> links(kItems + 256), slow(kItems), fast(kItems);
  for (size_t i = 0; i < links.size(); ++i) links[i] = (i + 4160) % kItems;
  const size_t bytes = kItems * sizeof(unsigned);
  unsigned *next, *hashes;
  cudaMalloc(&next, links.size() * sizeof(unsigned));
  cudaMalloc(&hashes, bytes);
  cudaMemcpy(next, links.data(), links.size() * sizeof(unsigned), cudaMemcpyHostToDevice);

  follow_links<32><<<kItems / 32, 32>>>(next, hashes);
  cudaMemcpy(slow.data(), hashes, bytes, cudaMemcpyDeviceToHost);
  follow_links<128><<<kItems / 128, 128>>>(next, hashes);
  cudaMemcpy(fast.data(), hashes, bytes, cudaMemcpyDeviceToHost);

  cudaFree(next);
  cudaFree(hashes);
  const bool agree = cudaGetLastError() == cudaSuccess && slow == fast;
  std::puts(agree ? "The two versions agree." : "FAILED");
  return agree ? 0 : 1;
}
