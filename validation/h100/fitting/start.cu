// What a launch costs when every cache is cold, as it is under Nsight Compute: each kernel adds one thing to the last.
#include "../support.cuh"

template <int kOperations>
__device__ void straight_line(float* out, float x) {
  float y = threadIdx.x;
#pragma unroll
  for (int i = 0; i < kOperations / 2; i++)
    asm volatile("fma.rn.f32 %0, %0, %0, %0; fma.rn.f32 %1, %1, %1, %1;" : "+f"(x), "+f"(y));
  out[blockIdx.x * blockDim.x + threadIdx.x] = x + y;
}

extern "C" __global__ void start_nothing() {}
extern "C" __global__ void start_store(float* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
extern "C" __global__ void start_copy(const float* in, float* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
}
extern "C" __global__ void start_full_wave(const float* in, float* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
}
extern "C" __global__ void start_code_128(float* out, float x) { straight_line<128>(out, x); }
extern "C" __global__ void start_code_512(float* out, float x) { straight_line<512>(out, x); }
extern "C" __global__ void start_code_2048(float* out, float x) { straight_line<2048>(out, x); }

int main() {
  float *in = filled<float>(1 << 20), *out = filled<float>(1 << 20);
  start_nothing<<<132, 32>>>();
  start_store<<<132, 32>>>(out);
  start_copy<<<132, 32>>>(in, out);
  start_full_wave<<<132 * 8, 256>>>(in, out);
  start_code_128<<<132, 32>>>(out, 1);
  start_code_512<<<132, 32>>>(out, 1);
  start_code_2048<<<132, 32>>>(out, 1);
  finish();
}
