// Copies: scalar, 16 bytes wide, strided, and a random gather from a table that fits in L2.
#include "../support.cuh"

constexpr int N = 16 << 20, STRIDE = 8, GATHERS = 8 << 20, TABLE = 2 << 20;

extern "C" __global__ void copy_scalar(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

extern "C" __global__ void copy_float4(const float4* __restrict__ in, float4* __restrict__ out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i];
}

extern "C" __global__ void copy_strided(const float* in, float* out, int n, int stride) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i * stride];
}

extern "C" __global__ void copy_gather(const float* table, const int* index, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = table[index[i]];
}

int main() {
  auto in = random_floats(N, -1, 1);
  float* d_in = upload(in);

  float* out = filled<float>(N);
  copy_scalar<<<N / 256, 256>>>(d_in, out, N);
  report("copy_scalar", download(out, N) == in);

  out = filled<float>(N);
  copy_float4<<<4096, 256>>>((const float4*)d_in, (float4*)out, N / 4);
  report("copy_float4", download(out, N) == in);

  vector<float> want(N / STRIDE);
  for (int i = 0; i < N / STRIDE; i++) want[i] = in[i * STRIDE];
  out = filled<float>(N / STRIDE);
  copy_strided<<<N / STRIDE / 256, 256>>>(d_in, out, N / STRIDE, STRIDE);
  report("copy_strided", download(out, N / STRIDE) == want);

  vector<int> index(GATHERS);
  want.resize(GATHERS);
  for (int i = 0; i < GATHERS; i++) {
    index[i] = rnd() % TABLE;
    want[i] = in[index[i]];
  }
  int* d_index = upload(index);
  out = filled<float>(GATHERS);
  copy_gather<<<GATHERS / 256, 256>>>(d_in, d_index, out, GATHERS);
  report("copy_gather", download(out, GATHERS) == want);
}
