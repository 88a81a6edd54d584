// Sum reduction ladder on one input: divergent tree, bank-conflicting tree, shuffles with wide loads.
#include "../support.cuh"

constexpr int N = 10 << 20, BLOCK = 256;

extern "C" __global__ void reduce_divergent(const int* in, int* partial) {
  __shared__ int s[BLOCK];
  unsigned t = threadIdx.x;
  s[t] = in[blockIdx.x * BLOCK + t];
  __syncthreads();
  for (unsigned d = 1; d < BLOCK; d *= 2) {
    if (t % (2 * d) == 0) s[t] += s[t + d];
    __syncthreads();
  }
  if (t == 0) partial[blockIdx.x] = s[0];
}

extern "C" __global__ void reduce_conflicts(const int* in, int* partial) {
  __shared__ int s[BLOCK];
  unsigned t = threadIdx.x;
  s[t] = in[blockIdx.x * BLOCK + t];
  __syncthreads();
  for (unsigned d = 1; d < BLOCK; d *= 2) {
    unsigned i = 2 * d * t;
    if (i < BLOCK) s[i] += s[i + d];
    __syncthreads();
  }
  if (t == 0) partial[blockIdx.x] = s[0];
}

extern "C" __global__ void reduce_shuffle(const int4* __restrict__ in, int* partial, int n) {
  __shared__ int s[BLOCK / 32];
  int sum = 0;
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK) {
    int4 v = in[i];
    sum += v.x + v.y + v.z + v.w;
  }
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0) s[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = threadIdx.x < BLOCK / 32 ? s[threadIdx.x] : 0;
    for (int d = BLOCK / 64; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    if (threadIdx.x == 0) partial[blockIdx.x] = sum;
  }
}

static long long total(const vector<int>& v) {
  long long s = 0;
  for (int x : v) s += x;
  return s;
}

int main() {
  vector<int> in(N);
  for (auto& x : in) x = rnd() % 10000;
  long long want = total(in);
  int* d_in = upload(in);

  int* partial = filled<int>(N / BLOCK);
  reduce_divergent<<<N / BLOCK, BLOCK>>>(d_in, partial);
  report("reduce_divergent", total(download(partial, N / BLOCK)) == want);

  partial = filled<int>(N / BLOCK);
  reduce_conflicts<<<N / BLOCK, BLOCK>>>(d_in, partial);
  report("reduce_conflicts", total(download(partial, N / BLOCK)) == want);

  partial = filled<int>(1024);
  reduce_shuffle<<<1024, BLOCK>>>((const int4*)d_in, partial, N / 4);
  report("reduce_shuffle", total(download(partial, 1024)) == want);
}
