// The benchmarks' kernels, in what CUDA C++ and OpenCL C share. Each host defines the words in capitals.
// nvcc unrolls the marked loops unasked; PoCL is several times slower unless it is told to.

KERNEL saxpy(GLOBAL float* y, GLOBAL const float* x, int n) {
  const int i = (BLOCK_Y * BLOCKS_X + BLOCK_X) * 256 + THREAD_X;
  if (i < n) y[i] = 2 * x[i] + y[i];
}

KERNEL matmul(GLOBAL float* c, GLOBAL const float* a, int n) {
  SHARED float rows[16][16];
  SHARED float columns[16][16];
  const int x = THREAD_X, y = THREAD_Y, column = BLOCK_X * 16 + x, row = BLOCK_Y * 16 + y;
  float sum = 0;
  for (int tile = 0; tile < n; tile += 16) {
    rows[y][x] = a[row * n + tile + x];
    columns[y][x] = a[(tile + y) * n + column];
    BARRIER;
#pragma unroll
    for (int k = 0; k < 16; ++k) sum += rows[y][k] * columns[k][x];
    BARRIER;
  }
  c[row * n + column] = sum;
}

KERNEL reduce(GLOBAL float* sums, GLOBAL const float* in, int n) {
  SHARED float part[256];
  const int block = BLOCK_Y * BLOCKS_X + BLOCK_X, t = THREAD_X, i = block * 256 + t;
  part[t] = i < n ? in[i] : 0;
  BARRIER;
#pragma unroll
  for (int s = 128; s > 0; s >>= 1) {
    if (t < s) part[t] += part[t + s];
    BARRIER;
  }
  if (t == 0) sums[block] = part[0];
}

KERNEL mandelbrot(GLOBAL float* out, GLOBAL const float* unused, int n) {
  const int column = BLOCK_X * 16 + THREAD_X, row = BLOCK_Y * 16 + THREAD_Y;
  const float cx = column * (3.0f / n) - 2, cy = row * (3.0f / n) - 1.5f;
  float x = 0, y = 0;
  int rounds = 0;
  for (; rounds < 256 && x * x + y * y <= 4; ++rounds) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  out[row * n + column] = rounds;
}

KERNEL stencil(GLOBAL float* out, GLOBAL const float* in, int n) {
  const int x = BLOCK_X * 16 + THREAD_X, y = BLOCK_Y * 16 + THREAD_Y, i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

// A bitonic sort of each 512 keys.
KERNEL sort(GLOBAL float* out, GLOBAL const float* in, int n) {
  SHARED float keys[512];
  const int t = THREAD_X, first = (BLOCK_Y * BLOCKS_X + BLOCK_X) * 512;
  keys[t] = in[first + t];
  keys[t + 256] = in[first + t + 256];
  for (int size = 2; size <= 512; size *= 2) {
    for (int stride = size / 2; stride > 0; stride /= 2) {
      BARRIER;
      const int low = 2 * t - (t & (stride - 1));
      const float a = keys[low], b = keys[low + stride];
      if ((a > b) == ((low & size) == 0)) {
        keys[low] = b;
        keys[low + stride] = a;
      }
    }
  }
  BARRIER;
  out[first + t] = keys[t];
  out[first + t + 256] = keys[t + 256];
}

KERNEL histogram(GLOBAL float* bins, GLOBAL const float* in, int n) {
  const int i = (BLOCK_Y * BLOCKS_X + BLOCK_X) * 256 + THREAD_X;
  if (i < n) COUNT((GLOBAL int*)bins + (int)in[i]);
}

KERNEL transcendental(GLOBAL float* out, GLOBAL const float* in, int n) {
  const int i = (BLOCK_Y * BLOCKS_X + BLOCK_X) * 256 + THREAD_X;
  const float x = 1 + in[i] / 16;
  out[i] = sin(x) * sin(x) + exp(-x) * cos(2 * x) + log(x) / sqrt(x);
}

KERNEL tiny(GLOBAL float* out, GLOBAL const float* in, int n) { out[THREAD_X] += in[THREAD_X]; }
