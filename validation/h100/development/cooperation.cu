// Threads that work together: a scan, a sort, a softmax, and a sparse matrix by thread and by warp.
#include "../support.cuh"

extern "C" __global__ void scan_blocks(const int* in, int* out) {
  __shared__ int sums[2][512];
  int t = threadIdx.x, side = 0;
  sums[0][t] = in[blockIdx.x * 512 + t];
  __syncthreads();
  for (int gap = 1; gap < blockDim.x; gap *= 2, side ^= 1) {
    sums[side ^ 1][t] = t >= gap ? sums[side][t] + sums[side][t - gap] : sums[side][t];
    __syncthreads();
  }
  out[blockIdx.x * 512 + t] = sums[side][t];
}

extern "C" __global__ void bitonic_sort(int* keys) {
  __shared__ int tile[512];
  unsigned t = threadIdx.x;
  tile[t] = keys[blockIdx.x * 512 + t];
  __syncthreads();
  for (unsigned size = 2; size <= 512; size *= 2) {
    for (unsigned gap = size / 2; gap > 0; gap /= 2) {
      unsigned other = t ^ gap;
      if (other > t) {
        int a = tile[t], b = tile[other];
        if ((a > b) == ((t & size) == 0)) tile[t] = b, tile[other] = a;
      }
      __syncthreads();
    }
  }
  keys[blockIdx.x * 512 + t] = tile[t];
}

extern "C" __global__ void softmax_rows(const float* __restrict__ in, float* __restrict__ out, int columns) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  const float* x = in + size_t(row) * columns;
  float most = -INFINITY, sum = 0;
  for (int j = lane; j < columns; j += 32) most = fmaxf(most, x[j]);
  for (int gap = 16; gap > 0; gap /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, gap));
  for (int j = lane; j < columns; j += 32) sum += expf(x[j] - most);
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
  for (int j = lane; j < columns; j += 32) out[size_t(row) * columns + j] = expf(x[j] - most) / sum;
}

extern "C" __global__ void spmv_thread(const int* first, const int* column, const float* value, const float* x,
                                       float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int e = first[row]; e < first[row + 1]; e++) sum += value[e] * x[column[e]];
  y[row] = sum;
}

extern "C" __global__ void spmv_warp(const int* first, const int* column, const float* value, const float* x,
                                     float* y) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  float sum = 0;
  for (int e = first[row] + threadIdx.x % 32; e < first[row + 1]; e += 32) sum += value[e] * x[column[e]];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

int main() {
  constexpr int N = 4 << 20, ROWS = 65536;
  int* keys = upload(random_below<int>(N, 1000));
  float *in = upload(random_floats(N, -4, 4)), *out = filled<float>(N);
  scan_blocks<<<3072, 512>>>(keys, (int*)out);
  bitonic_sort<<<528, 512>>>(keys);
  softmax_rows<<<8192 / 8, 256>>>(in, out, 512);
  vector<int> first(ROWS + 1);
  for (int row = 0; row < ROWS; row++) first[row + 1] = first[row] + 8 + rnd() % 56;
  int *d_first = upload(first), *column = upload(random_below<int>(first[ROWS], ROWS));
  float* x = upload(random_floats(ROWS, -1, 1));
  spmv_thread<<<ROWS / 128, 128>>>(d_first, column, in, x, out);
  spmv_warp<<<ROWS / 8, 256>>>(d_first, column, in, x, out);
  finish();
}
