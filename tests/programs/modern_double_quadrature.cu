// nvcc:
// Simpson's rule in double precision, and double arithmetic with explicit rounding.
#include <cmath>
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t err, const char* what) {
  if (err == cudaSuccess) return;
  printf("%s failed: %s\n", what, cudaGetErrorString(err));
  exit(1);
}
#define CHECK(call) check((call), #call)

__device__ double integrand(int which, double x) {
  if (which == 0) return 4 / (1 + x * x);
  if (which == 1) return exp(-x * x);
  if (which == 2) return sin(10 * x) * log(2 + x);
  return pow(1 + x, 2.5) / sqrt(3 - x);
}

__global__ void simpson(double* out, int intervals) {
  __shared__ double part[128];
  double h = 1.0 / intervals, sum = 0;
  for (int i = threadIdx.x; i <= intervals; i += blockDim.x)
    sum += integrand(blockIdx.x, i * h) * (i == 0 || i == intervals ? 1 : i % 2 ? 4 : 2);
  part[threadIdx.x] = sum;
  for (int s = 64; s > 0; s /= 2) {
    __syncthreads();
    if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0] * h / 3;
}

__global__ void rounding(double* out, double a, double b) {
  out[0] = __ddiv_rd(a, b);
  out[1] = __ddiv_ru(a, b);
  out[2] = __dsqrt_rz(b);
  out[3] = __fma_rn(__ddiv_rn(a, b), b, -a);
  out[4] = __double2float_ru(a / b);
  out[5] = __dadd_ru(a, 1e-300);
  out[6] = (double)__double2ll_rd(-b / 2);
  out[7] = __dmul_rn(a * 1e-308, 1e-10);
}

int main() {
  double h[8], *d;
  CHECK(cudaMalloc(&d, sizeof h));
  simpson<<<4, 128>>>(d, 4096);
  CHECK(cudaMemcpy(h, d, 4 * sizeof(double), cudaMemcpyDeviceToHost));
  for (int i = 0; i < 4; i++) printf("integral %d = %.10f\n", i, h[i]);
  rounding<<<1, 1>>>(d, 1.0, 7.0);
  CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
  for (double v : h) printf("%a\n", v);
  CHECK(cudaFree(d));
  return 0;
}
