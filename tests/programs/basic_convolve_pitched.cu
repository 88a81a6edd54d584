// nvcc: -cudart shared
// 5x5 convolution of a byte image in pitched memory, weights in constant memory.
#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(cudaError_t err, const char* what) {
  if (err == cudaSuccess) return;
  printf("%s failed: %s\n", what, cudaGetErrorString(err));
  exit(1);
}
#define CHECK(call) check((call), #call)

__constant__ int weights[5][5];
__constant__ int shift = 8;

__global__ void convolve(const unsigned char* src, unsigned char* dst, size_t pitch, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  int sum = 0;
  for (int dy = -2; dy <= 2; dy++) {
    const unsigned char* row = src + min(max(y + dy, 0), h - 1) * pitch;
    for (int dx = -2; dx <= 2; dx++) sum += weights[dy + 2][dx + 2] * row[min(max(x + dx, 0), w - 1)];
  }
  dst[y * pitch + x] = (unsigned char)((sum + 128) >> shift);
}

int main() {
  const int w = 150, h = 101, taps[5] = {1, 4, 6, 4, 1};
  int hostWeights[5][5];
  for (int i = 0; i < 25; i++) hostWeights[i / 5][i % 5] = taps[i / 5] * taps[i % 5];
  CHECK(cudaMemcpyToSymbol(weights, hostWeights, sizeof hostWeights));
  std::vector<unsigned char> image(w * h);
  for (int i = 0; i < w * h; i++) image[i] = ((i % w / 9 + i / w / 7) & 1) ? 230 : i % 61;

  unsigned char *a, *b;
  size_t pitch;
  CHECK(cudaMallocPitch(&a, &pitch, w, h));
  CHECK(cudaMallocPitch(&b, &pitch, w, h));
  CHECK(cudaMemset2D(b, pitch, 0, w, h));
  CHECK(cudaMemcpy2D(a, pitch, image.data(), w, w, h, cudaMemcpyHostToDevice));
  dim3 block(32, 8), grid((w + 31) / 32, (h + 7) / 8);
  convolve<<<grid, block>>>(a, b, pitch, w, h);
  convolve<<<grid, block>>>(b, a, pitch, w, h);
  CHECK(cudaMemcpy2D(image.data(), w, a, pitch, w, h, cudaMemcpyDeviceToHost));

  unsigned hash = 2166136261u;
  for (unsigned char p : image) hash = (hash ^ p) * 16777619u;
  for (int y = 0; y < h; y += 20) {
    for (int x = 0; x < w; x += 13) printf("%4d", image[y * w + x]);
    printf("\n");
  }
  printf("hash %08x\n", hash);
  CHECK(cudaFree(a));
  CHECK(cudaFree(b));
  return 0;
}
