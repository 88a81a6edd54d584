// 3D seven-point stencil with clamped edges: one thread a point, then tiles marching along z.
#include "../support.cuh"

constexpr int NX = 256, NY = 256, NZ = 128, N = NX * NY * NZ, DEPTH = 16;

extern "C" __global__ void stencil_naive(const float* in, float* out, int nx, int ny, int nz) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  int plane = nx * ny, i = z * plane + y * nx + x;
  float around = in[x > 0 ? i - 1 : i] + in[x < nx - 1 ? i + 1 : i] + in[y > 0 ? i - nx : i] +
                 in[y < ny - 1 ? i + nx : i] + in[z > 0 ? i - plane : i] + in[z < nz - 1 ? i + plane : i];
  out[i] = 0.4f * in[i] + 0.1f * around;
}

extern "C" __global__ void stencil_marching(const float* __restrict__ in, float* __restrict__ out, int nx, int ny,
                                            int nz) {
  __shared__ float s[10][34];
  int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 32 + tx, y = blockIdx.y * 8 + ty, z0 = blockIdx.z * DEPTH;
  int plane = nx * ny, i = z0 * plane + y * nx + x;
  float below = in[z0 > 0 ? i - plane : i], here = in[i];
  for (int z = z0; z < z0 + DEPTH; z++, i += plane) {
    float above = in[z < nz - 1 ? i + plane : i];
    s[ty + 1][tx + 1] = here;
    if (tx == 0) s[ty + 1][0] = in[x > 0 ? i - 1 : i];
    if (tx == 31) s[ty + 1][33] = in[x < nx - 1 ? i + 1 : i];
    if (ty == 0) s[0][tx + 1] = in[y > 0 ? i - nx : i];
    if (ty == 7) s[9][tx + 1] = in[y < ny - 1 ? i + nx : i];
    __syncthreads();
    out[i] =
        0.4f * here + 0.1f * (s[ty + 1][tx] + s[ty + 1][tx + 2] + s[ty][tx + 1] + s[ty + 2][tx + 1] + below + above);
    __syncthreads();
    below = here;
    here = above;
  }
}

static bool right(const vector<float>& in, const vector<float>& out) {
  for (int i = 0; i < N; i++) {
    int x = i % NX, y = i / NX % NY, z = i / (NX * NY);
    double around = double(in[i - (x > 0)]) + in[i + (x < NX - 1)] + in[i - NX * (y > 0)] + in[i + NX * (y < NY - 1)] +
                    in[i - NX * NY * (z > 0)] + in[i + NX * NY * (z < NZ - 1)];
    if (!close_to(out[i], 0.4 * in[i] + 0.1 * around, 1e-5)) return false;
  }
  return true;
}

int main() {
  auto in = random_floats(N, -1, 1);
  float* d_in = upload(in);
  float* out = filled<float>(N);
  stencil_naive<<<dim3(NX / 32, NY / 8, NZ), dim3(32, 8)>>>(d_in, out, NX, NY, NZ);
  report("stencil_naive", right(in, download(out, N)));

  out = filled<float>(N);
  stencil_marching<<<dim3(NX / 32, NY / 8, NZ / DEPTH), dim3(32, 8)>>>(d_in, out, NX, NY, NZ);
  report("stencil_marching", right(in, download(out, N)));
}
