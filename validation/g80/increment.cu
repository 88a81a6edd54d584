// Time to add one to each of 3 Mi floats in place, after NVIDIA's "Tutorial CUDA" (2008),
// slide 62. Array, grid and block sizes are the published ones.
#include "support.cuh"

constexpr int N = 3 << 20;

__global__ void bump(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] += 1.0f; }

// A 12-byte element: three 4-byte accesses a thread, none of which coalesces.
__global__ void bump3(float3* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float3 v = data[i];
  data[i] = make_float3(v.x + 1.0f, v.y + 1.0f, v.z + 1.0f);
}

// Elements first .. first + N - 1 must have grown by one, and no other.
template <class Launch>
static void measure(const char* name, int first, Launch launch) {
  std::vector<float> want(N + 1);
  for (int i = 0; i <= N; i++) want[i] = float(i);
  float* d_data = upload(want);
  double ms = milliseconds([&] { launch(d_data + first); });
  for (int i = 0; i < N; i++) want[first + i] += 1.0f;
  require(download(d_data, N + 1) == want, name);
  printf("figure %s %.1f us\n", name, 1000 * ms);
  CUDA(cudaFree(d_data));
}

int main() {
  measure("coalesced", 0, [](float* data) { bump<<<N / 256, 256>>>(data); });
  measure("misaligned", 1, [](float* data) { bump<<<N / 256, 256>>>(data); });
  measure("float3", 0, [](float* data) { bump3<<<N / 3 / 256, 256>>>((float3*)data); });
  printf("check ok\n");
}
