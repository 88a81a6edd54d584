// Histogram of 12-bit samples: atomics straight to global memory, then a private copy in each block.
#include "../support.cuh"

constexpr int N = 6 << 20, BINS = 4096;

extern "C" __global__ void histogram_global(const int* in, unsigned* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1);
}

extern "C" __global__ void histogram_shared(const int* in, unsigned* bins, int n) {
  __shared__ unsigned s[BINS];
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) s[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&s[in[i]], 1);
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) atomicAdd(&bins[b], s[b]);
}

int main() {
  vector<int> in(N);
  vector<unsigned> want(BINS);
  for (auto& x : in) want[x = rnd() % BINS]++;
  int* d_in = upload(in);

  unsigned* bins = filled<unsigned>(BINS, 0);
  histogram_global<<<N / 256, 256>>>(d_in, bins, N);
  report("histogram_global", download(bins, BINS) == want);

  bins = filled<unsigned>(BINS, 0);
  histogram_shared<<<256, 512>>>(d_in, bins, N);
  report("histogram_shared", download(bins, BINS) == want);
}
