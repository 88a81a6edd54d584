// Pieces of machine learning: normalisation, an activation in half precision, clustering, an embedding, a dot product.
#include <cuda_fp16.h>

#include "../support.cuh"

__device__ float block_sum(float value) {
  __shared__ float sums[8];
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(~0u, value, gap);
  __syncthreads();
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  value = 0;
  for (int warp = 0; warp < 8; warp++) value += sums[warp];
  return value;
}

extern "C" __global__ void layer_norm(const float4* in, const float4* gain, float4* out) {
  float4 x = in[blockIdx.x * 256 + threadIdx.x], g = gain[threadIdx.x];
  float mean = block_sum(x.x + x.y + x.z + x.w) / 1024;
  x.x -= mean, x.y -= mean, x.z -= mean, x.w -= mean;
  float scale = rsqrtf(block_sum(x.x * x.x + x.y * x.y + x.z * x.z + x.w * x.w) / 1024 + 1e-5f);
  out[blockIdx.x * 256 + threadIdx.x] =
      make_float4(x.x * scale * g.x, x.y * scale * g.y, x.z * scale * g.z, x.w * scale * g.w);
}

extern "C" __global__ void gelu_half(const __half2* in, __half2* out, int n) {
  const auto gelu = [](float x) { return 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x))); };
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float2 x = __half22float2(in[i]);
    out[i] = __floats2half2_rn(gelu(x.x), gelu(x.y));
  }
}

extern "C" __global__ void kmeans_assign(const float* points, const float* centres, int* nearest, int n, int clusters) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
  float point[8], least = INFINITY;
  for (int d = 0; d < 8; d++) point[d] = points[d * n + i];
  for (int c = 0; c < clusters; c++) {
    float distance = 0;
    for (int d = 0; d < 8; d++) distance += (point[d] - centres[c * 8 + d]) * (point[d] - centres[c * 8 + d]);
    if (distance < least) least = distance, best = c;
  }
  nearest[i] = best;
}

extern "C" __global__ void embedding_gradient(const float* gradient, const int* token, float* table, int width) {
  for (int j = threadIdx.x; j < width; j += blockDim.x)
    atomicAdd(&table[token[blockIdx.x] * width + j], gradient[blockIdx.x * width + j]);
}

extern "C" __global__ void dot_product(const float* a, const float* b, float* total, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

int main() {
  constexpr int N = 6 << 20;
  float *a = upload(random_floats(N, -2, 2)), *b = upload(random_floats(N, -2, 2)), *out = filled<float>(N, 0);
  layer_norm<<<N / 1024, 256>>>((float4*)a, (float4*)b, (float4*)out);
  vector<__half> halves(N);
  for (__half& half : halves) half = __float2half(rndf(-3, 3));
  gelu_half<<<2048, 256>>>((__half2*)upload(halves), (__half2*)out, N / 2);
  kmeans_assign<<<1024, 256>>>(a, b, (int*)out, 1024 * 256, 32);
  embedding_gradient<<<8192, 128>>>(a, upload(random_below<int>(8192, 4096)), filled<float>(4096 * 512, 0), 512);
  dot_product<<<528, 256>>>(a, b, filled<float>(1, 0), N);
  finish();
}
