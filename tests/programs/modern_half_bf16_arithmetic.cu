// nvcc: -arch=sm_80 -O3
// Correctly rounded half and bfloat16 operations, printed as bit patterns.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t err, const char* what) {
  if (err == cudaSuccess) return;
  printf("%s failed: %s\n", what, cudaGetErrorString(err));
  exit(1);
}
#define CHECK(call) check((call), #call)

constexpr int N = 12, OPS = 9;

__global__ void arithmetic(const float* in, unsigned short (*out)[OPS], __half* total) {
  int i = threadIdx.x;
  float x = in[i], y = in[(i + 5) % N];
  __half hx = __float2half(x), hy = __float2half(y);
  __half2 packed = __hfma2(__halves2half2(hx, hy), __float2half2_rn(0.3f), __floats2half2_rn(1.0f, -2.0f));
  __nv_bfloat16 bx = __float2bfloat16(x), by = __float2bfloat16(y);
  __nv_bfloat162 bp = __hfma2(__halves2bfloat162(bx, by), __float2bfloat162_rn(1.7f), __halves2bfloat162(by, bx));
  out[i][0] = __half_as_ushort(hx);
  out[i][1] = __half_as_ushort(__float2half_rz(x));
  out[i][2] = __half_as_ushort(__hmul(hx, hy));
  out[i][3] = __half_as_ushort(__low2half(packed));
  out[i][4] = __half_as_ushort(__hmax(__high2half(packed), __hneg(hx)));
  out[i][5] = __bfloat16_as_ushort(bx);
  out[i][6] = __bfloat16_as_ushort(__hadd(bx, by));
  out[i][7] = __bfloat16_as_ushort(__high2bfloat16(bp));
  out[i][8] = __hlt(hx, hy) * 16 + (__hisinf(hx) != 0);
  atomicAdd(total, __int2half_rn(i));
}

int main() {
  const float in[N] = {1.0f,    0.1f,     -3.14159f, 65504.0f, 70000.0f, 1e-5f,
                       2049.0f, 0.33333f, -255.5f,   6e-8f,    12.75f,   -0.007f};
  unsigned short h[N][OPS], (*dOut)[OPS];
  float* dIn;
  __half *dTotal, total;
  CHECK(cudaMalloc(&dIn, sizeof in));
  CHECK(cudaMalloc(&dOut, sizeof h));
  CHECK(cudaMalloc(&dTotal, 2 * sizeof(__half)));
  CHECK(cudaMemset(dTotal, 0, 2 * sizeof(__half)));
  CHECK(cudaMemcpy(dIn, in, sizeof in, cudaMemcpyHostToDevice));
  arithmetic<<<1, N>>>(dIn, dOut, dTotal);
  CHECK(cudaMemcpy(h, dOut, sizeof h, cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy(&total, dTotal, sizeof total, cudaMemcpyDeviceToHost));
  for (int i = 0; i < N; i++) {
    printf("%2d:", i);
    for (unsigned short bits : h[i]) printf(" %04x", bits);
    printf("\n");
  }
  printf("total %.1f\n", __half2float(total));
  cudaFree(dIn);
  cudaFree(dOut);
  cudaFree(dTotal);
  return 0;
}
