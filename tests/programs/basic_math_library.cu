// nvcc:
// Single-precision math functions against the host's double-precision ones.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                              \
  do {                                                           \
    cudaError_t err_ = (call);                                   \
    if (err_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(err_)); \
      exit(1);                                                   \
    }                                                            \
  } while (0)

constexpr int FUNCS = 14, N = 512;

template <typename T>
__host__ __device__ void evaluate(T x, T* r) {
  r[0] = sin(x * 40);
  r[1] = cos(x * 50000);
  r[2] = tan(x / 4);
  r[3] = exp(x);
  r[4] = log(x);
  r[5] = pow(x, (T)2.5);
  r[6] = sqrt(x);
  r[7] = atan2(x, (T)-1.5);
  r[8] = tanh(x - 2);
  r[9] = erf(x / 2);
  r[10] = cbrt(-x);
  r[11] = fmod(x * 10, (T)0.75);
  r[12] = asin(x / 5);
  r[13] = floor(x * 3) + ceil(-x) + rint(x * 2);
}

__global__ void table(float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  evaluate((i + 1) / 128.0f, out + i * FUNCS);
}

int main() {
  const char* names[FUNCS] = {"sin",   "cos",  "tan", "exp",  "log",  "pow",  "sqrt",
                              "atan2", "tanh", "erf", "cbrt", "fmod", "asin", "rounding"};
  std::vector<float> h(N * FUNCS);
  float* d;
  CHECK(cudaMalloc(&d, h.size() * sizeof(float)));
  table<<<N / 128, 128>>>(d);
  CHECK(cudaMemcpy(h.data(), d, h.size() * sizeof(float), cudaMemcpyDeviceToHost));
  for (int f = 0; f < FUNCS; f++) {
    int outside = 0;
    for (int i = 0; i < N; i++) {
      double ref[FUNCS];
      evaluate((i + 1) / 128.0, ref);
      outside += !(fabs(h[i * FUNCS + f] - ref[f]) <= 1e-5 * fmax(1.0, fabs(ref[f])));
    }
    printf("%-8s %7.2f %7.2f  %d outside tolerance\n", names[f], h[40 * FUNCS + f], h[300 * FUNCS + f], outside);
  }
  CHECK(cudaFree(d));
  return 0;
}
