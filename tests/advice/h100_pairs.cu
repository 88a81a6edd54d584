// Slow kernels and their mended twins that are large enough for an H100. argv[1] picks a cause, and a marker in a
// comment shows the line that the advice must name.

#include <string>

constexpr int kThreads = 256;
constexpr int kWave = 132 * 8;  // blocks of kThreads that the chip holds at once

template <int kPitch>
__global__ void add_rows(float* out) {
  __shared__ float tile[32 * kPitch];
  for (int word = threadIdx.x; word < 32 * kPitch; word += kThreads) tile[word] = word;
  __syncthreads();
  const volatile float* row = tile + threadIdx.x % 32 * kPitch;
  float sum = 0;
  for (int k = 0; k < 32; ++k) sum += row[k];  // bank-conflicts
  out[blockIdx.x * kThreads + threadIdx.x] = sum;
}

template <int kStride>
__global__ void gather(const float* in, float* out) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  out[i] = in[i * kStride];  // uncoalesced
}

template <int kRun>
__global__ void two_ways(float* out, float c) {
  float value = threadIdx.x;
  if (threadIdx.x / kRun % 2 == 0) {  // divergence
    for (int step = 0; step < 128; ++step) value = value * c + 1;
  } else {
    for (int step = 0; step < 128; ++step) value = value * value + c;
  }
  out[blockIdx.x * kThreads + threadIdx.x] = value;
}

__global__ void follow(const int* next, int* out) {
  int item = blockIdx.x * kThreads + threadIdx.x;
  for (int hop = 0; hop < 4; ++hop) item += next[item] + kWave * kThreads;  // occupancy
  out[item] = item;
}

int main(int, char** argv) {
  const std::string which = argv[1];
  const size_t bytes = 32 * kWave * kThreads * sizeof(float);
  float *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemset(in, 0, bytes);
  if (which == "bank-conflicts") {
    add_rows<32><<<kWave, kThreads>>>(out);
    add_rows<33><<<kWave, kThreads>>>(out);
  } else if (which == "uncoalesced") {
    gather<8><<<4 * kWave, kThreads>>>(in, out);
    gather<1><<<4 * kWave, kThreads>>>(in, out);
  } else if (which == "divergence") {
    two_ways<1><<<kWave, kThreads>>>(out, 0.1f);
    two_ways<32><<<kWave, kThreads>>>(out, 0.1f);
  } else if (which == "occupancy") {
    constexpr int kUnusedBytes = 120 * 1024;
    cudaFuncSetAttribute(follow, cudaFuncAttributeMaxDynamicSharedMemorySize, kUnusedBytes);
    follow<<<kWave, kThreads, kUnusedBytes>>>(reinterpret_cast<int*>(in), reinterpret_cast<int*>(out));
    follow<<<kWave, kThreads>>>(reinterpret_cast<int*>(in), reinterpret_cast<int*>(out));
  }
  return cudaDeviceSynchronize();
}
