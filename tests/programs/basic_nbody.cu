// nvcc: --use_fast_math
// A few steps of a softened N-body system with float4 positions staged in shared memory.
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

static unsigned nextRandom() {
  static unsigned state = 3910u;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

struct Params {
  int count;
  float dt, softening;
  float3 gravity;
};

__global__ void accelerate(const float4* pos, float3* vel, Params p) {
  extern __shared__ float4 tile[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = pos[i];
  float3 a = p.gravity;
  for (int base = 0; base < p.count; base += blockDim.x) {
    tile[threadIdx.x] = pos[base + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < blockDim.x; j++) {
      float dx = tile[j].x - me.x, dy = tile[j].y - me.y, dz = tile[j].z - me.z;
      float inv = rsqrtf(dx * dx + dy * dy + dz * dz + p.softening);
      float s = tile[j].w * inv * inv * inv;
      a = make_float3(a.x + s * dx, a.y + s * dy, a.z + s * dz);
    }
    __syncthreads();
  }
  vel[i] = make_float3(vel[i].x + a.x * p.dt, vel[i].y + a.y * p.dt, vel[i].z + a.z * p.dt);
}

__global__ void drift(float4* pos, const float3* vel, Params p) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float damping = expf(-p.dt) / (1.0f + p.dt);
  pos[i].x += vel[i].x * p.dt * damping;
  pos[i].y += vel[i].y * p.dt * damping;
  pos[i].z += vel[i].z * p.dt * damping;
}

int main() {
  const Params p = {256, 0.1f, 0.5f, {0, 0, -1}};
  std::vector<float4> h(p.count);
  for (float4& b : h) {
    b.x = nextRandom() % 1024 / 256.0f;
    b.y = nextRandom() % 1024 / 256.0f;
    b.z = nextRandom() % 1024 / 256.0f;
    b.w = (1 + nextRandom() % 4) / 64.0f;
  }
  float4* pos;
  float3* vel;
  CHECK(cudaMalloc(&pos, p.count * sizeof(float4)));
  CHECK(cudaMalloc(&vel, p.count * sizeof(float3)));
  CHECK(cudaMemcpy(pos, h.data(), p.count * sizeof(float4), cudaMemcpyHostToDevice));
  CHECK(cudaMemset(vel, 0, p.count * sizeof(float3)));
  for (int step = 0; step < 6; step++) {
    accelerate<<<p.count / 64, 64, 64 * sizeof(float4)>>>(pos, vel, p);
    drift<<<p.count / 64, 64>>>(pos, vel, p);
  }
  CHECK(cudaMemcpy(h.data(), pos, p.count * sizeof(float4), cudaMemcpyDeviceToHost));
  for (int i = 0; i < p.count; i += 51) printf("body %3d: %.2f %.2f %.2f\n", i, h[i].x, h[i].y, h[i].z);
  CHECK(cudaFree(pos));
  CHECK(cudaFree(vel));
  return 0;
}
