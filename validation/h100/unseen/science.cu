// Pieces of scientific computing: relaxation, a Fourier transform, random walks, shortest paths, pair potentials.
#include "../support.cuh"

extern "C" __global__ void jacobi_double(const double* in, double* out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * side + x;
  if (x > 0 && y > 0 && x < side - 1 && y < side - 1)
    out[i] = 0.25 * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

extern "C" __global__ void fft_512(float2* signals) {
  __shared__ float2 x[512];
  unsigned t = threadIdx.x;
  float2* signal = signals + blockIdx.x * 512;
  for (unsigned i = t; i < 512; i += 256) x[__brev(i) >> 23] = signal[i];
  for (unsigned half = 1; half < 512; half *= 2) {
    __syncthreads();
    unsigned k = t & (half - 1), i = 2 * (t - k) + k;
    float sine, cosine;
    __sincosf(-3.14159265f * k / half, &sine, &cosine);
    float2 a = x[i], b = x[i + half], turned = {b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
    x[i] = {a.x + turned.x, a.y + turned.y};
    x[i + half] = {a.x - turned.x, a.y - turned.y};
  }
  __syncthreads();
  for (unsigned i = t; i < 512; i += 256) signal[i] = x[i];
}

extern "C" __global__ void random_walks(float* out, int steps) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long state = i * 0x9e3779b97f4a7c15ull + 1;
  const auto uniform = [&] {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return ((state >> 40) + 1) * (1.0f / 16777217);
  };
  float position = 0;
  for (int step = 0; step < steps; step++) position += sqrtf(-2 * logf(uniform())) * cospif(2 * uniform());
  out[i] = position;
}

extern "C" __global__ void floyd_step(int* distance, int n, int k) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  int through = distance[y * n + k] + distance[k * n + x];
  if (through < distance[y * n + x]) distance[y * n + x] = through;
}

extern "C" __global__ void lennard_jones(const double* x, const int* neighbours, double* energy, int n, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0;
  for (int k = 0; k < count; k++) {
    int j = neighbours[k * n + i];
    double dx = x[i] - x[j], dy = x[n + i] - x[n + j], dz = x[2 * n + i] - x[2 * n + j],
           square = dx * dx + dy * dy + dz * dz + 0.1;
    if (square < 0.8) {
      double sixth = 1 / (square * square * square);
      sum += sixth * (sixth - 1);
    }
  }
  energy[i] = sum;
}

int main() {
  constexpr int SIDE = 2048, N = SIDE * SIDE, ATOMS = 65536, NEIGHBOURS = 48;
  vector<float> floats = random_floats(N, 0, 1);
  double *in = upload(vector<double>(floats.begin(), floats.end())), *out = filled<double>(N);
  jacobi_double<<<dim3(SIDE / 32, SIDE / 8), dim3(32, 8)>>>(in, out, SIDE);
  fft_512<<<2048, 256>>>((float2*)upload(floats));
  random_walks<<<1056, 128>>>((float*)out, 32);
  floyd_step<<<dim3(SIDE / 256, SIDE), 256>>>(upload(random_below<int>(N, 1000)), SIDE, 77);
  vector<int> neighbours(ATOMS * NEIGHBOURS);
  for (int e = 0; e < ATOMS * NEIGHBOURS; e++) neighbours[e] = (e + rnd() % 512) % ATOMS;
  lennard_jones<<<ATOMS / 128, 128>>>(in, upload(neighbours), out, ATOMS, NEIGHBOURS);
  finish();
}
