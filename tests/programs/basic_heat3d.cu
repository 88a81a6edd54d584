// nvcc: -arch=sm_80
// Integer heat diffusion on a 3D grid with 3D blocks and a shared tile with a halo.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(cudaError_t err, const char* what) {
  if (err == cudaSuccess) return;
  printf("%s failed: %s\n", what, cudaGetErrorString(err));
  exit(1);
}
#define CHECK(call) check((call), #call)

constexpr int NX = 32, NY = 24, NZ = 16, B = 8;

__device__ int cell(const int* g, int x, int y, int z) {
  return (x < 0 || y < 0 || z < 0 || x >= NX || y >= NY || z >= NZ) ? 0 : g[(z * NY + y) * NX + x];
}

__global__ void diffuse(const int* in, int* out) {
  __shared__ int tile[B + 2][B + 2][B + 2];
  int x0 = blockIdx.x * B, y0 = blockIdx.y % (NY / B) * B, z0 = blockIdx.y / (NY / B) * B;
  for (int k = threadIdx.z; k < B + 2; k += B)
    for (int j = threadIdx.y; j < B + 2; j += B)
      for (int i = threadIdx.x; i < B + 2; i += B) tile[k][j][i] = cell(in, x0 + i - 1, y0 + j - 1, z0 + k - 1);
  __syncthreads();
  int i = threadIdx.x + 1, j = threadIdx.y + 1, k = threadIdx.z + 1;
  int sum = tile[k][j][i - 1] + tile[k][j][i + 1] + tile[k][j - 1][i] + tile[k][j + 1][i] + tile[k - 1][j][i] +
            tile[k + 1][j][i];
  out[((z0 + k - 1) * NY + y0 + j - 1) * NX + x0 + i - 1] = (sum + tile[k][j][i]) / 7;
}

int main() {
  const int n = NX * NY * NZ, hot = 90000000, cold = -50000000;
  int *a, *b;
  CHECK(cudaMalloc(&a, n * sizeof(int)));
  CHECK(cudaMalloc(&b, n * sizeof(int)));
  CHECK(cudaMemset(a, 0, n * sizeof(int)));
  CHECK(cudaMemcpy(a + (8 * NY + 8) * NX + 7, &hot, sizeof hot, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(a + (7 * NY + 9) * NX + 17, &cold, sizeof cold, cudaMemcpyHostToDevice));
  for (int step = 0; step < 12; step++) {
    diffuse<<<dim3(NX / B, (NY / B) * (NZ / B)), dim3(B, B, B)>>>(a, b);
    std::swap(a, b);
  }
  std::vector<int> h(n);
  CHECK(cudaMemcpy(h.data(), a, n * sizeof(int), cudaMemcpyDeviceToHost));
  for (int z = 0; z < NZ; z += 2) {
    long long plane = 0;
    for (int i = 0; i < NX * NY; i++) plane += h[z * NX * NY + i];
    printf("z = %2d: heat %9lld, probes %d %d\n", z, plane, h[(z * NY + 8) * NX + 8], h[(z * NY + 8) * NX + 16]);
  }
  CHECK(cudaFree(a));
  CHECK(cudaFree(b));
  return 0;
}
