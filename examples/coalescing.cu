// Coalescing. When the 16 threads of a half-warp read 16 words in a row, memory serves them in one transaction. With
// an array of structures their words are 12 bytes apart, and the G80 makes 16 transactions. Separate arrays mend it.

#include <cstdio>
#include <vector>

constexpr int kPoints = 48 * 1024;
constexpr int kThreads = 256;

__global__ void lengths_of_structures(const float3* points, float* lengths) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const float3 p = points[i];  // slow: neighbours are 12 bytes apart
  lengths[i] = p.x * p.x + p.y * p.y + p.z * p.z;
}

__global__ void lengths_of_arrays(const float* x, const float* y, const float* z, float* lengths) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  lengths[i] = x[i] * x[i] + y[i] * y[i] + z[i] * z[i];
}

int main() {
  std::vector<float> structures(3 * kPoints), arrays(3 * kPoints), slow(kPoints), fast(kPoints);
  for (int i = 0; i < 3 * kPoints; ++i) structures[i] = arrays[i % 3 * kPoints + i / 3] = i % 11;
  const size_t bytes = kPoints * sizeof(float);
  float *points, *lengths;
  cudaMalloc(&points, 3 * bytes);
  cudaMalloc(&lengths, bytes);

  cudaMemcpy(points, structures.data(), 3 * bytes, cudaMemcpyHostToDevice);
  lengths_of_structures<<<kPoints / kThreads, kThreads>>>(reinterpret_cast<float3*>(points), lengths);
  cudaMemcpy(slow.data(), lengths, bytes, cudaMemcpyDeviceToHost);

  cudaMemcpy(points, arrays.data(), 3 * bytes, cudaMemcpyHostToDevice);
  lengths_of_arrays<<<kPoints / kThreads, kThreads>>>(points, points + kPoints, points + 2 * kPoints, lengths);
  cudaMemcpy(fast.data(), lengths, bytes, cudaMemcpyDeviceToHost);

  cudaFree(points);
  cudaFree(lengths);
  const bool agree = cudaGetLastError() == cudaSuccess && slow == fast;
  std::puts(agree ? "The two versions agree." : "FAILED");
  return agree ? 0 : 1;
}
