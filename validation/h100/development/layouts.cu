// The same bytes moved in different orders: transposes, an array of structures, a scatter, and a matrix times a vector.
#include "../support.cuh"

constexpr int SIDE = 2048, TILE = 32, ROWS = 8;

extern "C" __global__ void transpose_naive(const float* in, float* out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * side + y] = in[y * side + x];
}

extern "C" __global__ void transpose_tiled(const float* in, float* out, int side) {
  __shared__ float tile[TILE][TILE + 1];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += ROWS) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * side + x];
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += ROWS) out[(y + j) * side + x] = tile[threadIdx.x][threadIdx.y + j];
}

struct Particle {
  float x, y, z, vx, vy, vz;
};

extern "C" __global__ void particles_step(Particle* particles, int n, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Particle& p = particles[i];
  p.x += p.vx * dt, p.y += p.vy * dt, p.z += p.vz * dt;
}

extern "C" __global__ void scatter(const float* in, const int* place, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[place[i]] = in[i];
}

extern "C" __global__ void matvec_rows(const float* matrix, const float* x, float* y, int columns) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = 0; j < columns; j++) sum += matrix[row * columns + j] * x[j];
  y[row] = sum;
}

extern "C" __global__ void triad(const double* a, const double* b, double* c, double scale, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += size_t(gridDim.x) * blockDim.x)
    c[i] = a[i] + scale * b[i];
}

int main() {
  constexpr int N = SIDE * SIDE;
  float *in = upload(random_floats(2 * N, -1, 1)), *out = filled<float>(2 * N);
  transpose_naive<<<dim3(SIDE / TILE, SIDE / ROWS), dim3(TILE, ROWS)>>>(in, out, SIDE);
  transpose_tiled<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, ROWS)>>>(in, out, SIDE);
  particles_step<<<N / 4 / 256, 256>>>((Particle*)in, N / 4, 0.01f);
  vector<int> place(N / 2);
  for (int i = 0; i < N / 2; i++) place[i] = i;
  for (int i = N / 2 - 1; i > 0; i--) std::swap(place[i], place[rnd() % (i + 1)]);
  scatter<<<N / 2 / 256, 256>>>(in, upload(place), out, N / 2);
  matvec_rows<<<16384 / 128, 128>>>(in, in + N, out, 256);
  triad<<<1056, 256>>>((double*)in, filled<double>(N, 0), (double*)out, 3, N);
  finish();
}
