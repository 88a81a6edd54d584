// Kernels bound by their arithmetic: gravity, an escape-time fractal, a filter, and division of each kind.
#include "../support.cuh"

extern "C" __global__ void nbody(const float4* bodies, float4* forces, int n) {
  __shared__ float4 tile[128];
  float4 me = bodies[blockIdx.x * 128 + threadIdx.x], force = {};
  for (int base = 0; base < n; base += 128) {
    tile[threadIdx.x] = bodies[base + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < 128; j++) {
      float dx = tile[j].x - me.x, dy = tile[j].y - me.y, dz = tile[j].z - me.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), pull = tile[j].w * inverse * inverse * inverse;
      force.x += dx * pull, force.y += dy * pull, force.z += dz * pull;
    }
    __syncthreads();
  }
  forces[blockIdx.x * 128 + threadIdx.x] = force;
}

extern "C" __global__ void mandelbrot(int* out, int side, int limit) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y, steps = 0;
  float cx = -2 + 2.6f * px / side, cy = -1.3f + 2.6f * py / side, x = 0, y = 0;
  for (; steps < limit && x * x + y * y < 4; steps++) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy, x = next;
  }
  out[py * side + px] = steps;
}

__constant__ float weights[7][7];

extern "C" __global__ void convolve(const float* in, float* out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -3; dy <= 3; dy++)
    for (int dx = -3; dx <= 3; dx++)
      if (x + dx >= 0 && x + dx < side && y + dy >= 0 && y + dy < side)
        sum += weights[dy + 3][dx + 3] * in[(y + dy) * side + x + dx];
  out[y * side + x] = sum;
}

extern "C" __global__ void divide_floats(const float* in, float* out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float a = in[i] + 2, x = a;
  for (int step = 0; step < steps; step++) x = sqrtf(x + a / x);
  out[i] = x;
}

extern "C" __global__ void power_modulo(const unsigned* in, unsigned* out, unsigned modulus, unsigned exponent) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long base = in[i] % modulus, result = 1;
  for (unsigned e = exponent; e != 0; e >>= 1) {
    if (e & 1) result = result * base % modulus;
    base = base * base % modulus;
  }
  out[i] = unsigned(result);
}

int main() {
  constexpr int SIDE = 768, N = SIDE * SIDE;
  float *in = upload(random_floats(N, 0, 1)), *out = filled<float>(N);
  nbody<<<264, 128>>>((float4*)in, (float4*)out, 512);
  mandelbrot<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>((int*)out, SIDE, 128);
  CHECK(cudaMemcpyToSymbol(weights, random_floats(49, 0, 1).data(), sizeof weights));
  convolve<<<dim3(SIDE / 32, SIDE / 8), dim3(32, 8)>>>(in, out, SIDE);
  divide_floats<<<1056, 256>>>(in, out, 32);
  power_modulo<<<528, 256>>>((unsigned*)in, (unsigned*)out, 2147483629u, 0xbeef);
  finish();
}
