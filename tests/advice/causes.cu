// The causes that no example teaches, each as a slow kernel and then its mended twin; and kernels with nothing to mend.
// argv[1] picks. A marker in a comment shows the line that the advice must name.

#include <string>

constexpr int kThreads = 256;
constexpr int kWave = 48;  // blocks of kThreads that a G80 holds at once
constexpr int kWords = 1 << 20;

__device__ int index() { return blockIdx.x * kThreads + threadIdx.x; }

__global__ void iterate(float* out, int items_a_thread) {  // few-blocks
  float sum = 0;
#pragma unroll 1
  for (int item = 0; item < items_a_thread; ++item) {
    for (int step = 0; step < 128; ++step) sum = sum * 0.5f + item;
  }
  out[index()] = sum;
}

// A block adds up a column of 256-byte pieces.
__global__ void add_columns(const float* in, float* out, int pitch, int block_stride) {
  const float* piece = in + blockIdx.x * block_stride + threadIdx.x / 64 * pitch + threadIdx.x % 64;
  float sum = 0;
#pragma unroll 4
  for (int row = 0; row < 32; ++row, piece += 4 * pitch) sum += *piece;  // partition-camping
  out[index()] = sum;
}

template <bool kUnrolled>
__global__ void private_table(float* out, int rounds) {
  float table[4] = {1, 2, 3, 4};
#pragma unroll 1
  for (int round = 0; round < rounds; round += 4) {
    for (int k = 0; k < 4; ++k) {
      float& entry = table[kUnrolled ? k : (k + rounds) % 4u];
      for (int step = 0; step < 8; ++step) entry = entry * 0.5f + threadIdx.x;  // spills
    }
    asm volatile("" ::: "memory");
  }
  out[index()] = table[0] + table[1] + table[2] + table[3];
}

template <bool kMasked>
__global__ void wrap(unsigned* out, unsigned size) {
  unsigned value = index();
  for (int step = 0; step < 16; ++step) {
    const unsigned mixed = (value ^ value >> 3) + step;
    value = kMasked ? mixed & (size - 1) : mixed % size;  // slow-integer
  }
  out[index()] = value;
}

__global__ void copy(const float* in, float* out) { out[index()] = in[index()]; }

int main(int, char** argv) {
  const std::string which = argv[1];
  float *in, *out;
  cudaMalloc(&in, 4 * kWords * sizeof(float));
  cudaMalloc(&out, kWords * sizeof(float));
  cudaMemset(in, 0, 4 * kWords * sizeof(float));
  if (which == "few-blocks") {
    iterate<<<4, kThreads>>>(out, 36);
    iterate<<<kWave, kThreads>>>(out, 3);
  } else if (which == "partition-camping") {
    add_columns<<<kWave, kThreads>>>(in, out, 6 * 64, 128 * 6 * 64);
    add_columns<<<kWave, kThreads>>>(in, out, 7 * 64, 128 * 7 * 64);
  } else if (which == "spills") {
    private_table<false><<<kWave, kThreads>>>(out, 32);
    private_table<true><<<kWave, kThreads>>>(out, 32);
  } else if (which == "slow-integer") {
    wrap<false><<<2 * kWave, kThreads>>>(reinterpret_cast<unsigned*>(out), 1024);
    wrap<true><<<2 * kWave, kThreads>>>(reinterpret_cast<unsigned*>(out), 1024);
  } else if (which == "sound") {
    copy<<<kWords / kThreads, kThreads>>>(in, out);
    iterate<<<kWave, kThreads>>>(out, 4);
  }
  return cudaDeviceSynchronize();
}
