// nvcc:
// An array written through a surface and sampled under each address and filter mode.
// The sample points are multiples of 1/8 texel, so the filter weights are exact.
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                              \
  do {                                                           \
    cudaError_t err_ = (call);                                   \
    if (err_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(err_)); \
      exit(1);                                                   \
    }                                                            \
  } while (0)

constexpr int W = 8, H = 4, SAMPLES = 10;

__global__ void paint(cudaSurfaceObject_t surface) {
  int x = threadIdx.x, y = threadIdx.y;
  surf2Dwrite((float)(x * x + 64 * y), surface, x * sizeof(float), y);
}

__global__ void sample(cudaTextureObject_t texture, float* out) {
  int i = threadIdx.x;
  out[i] = tex2D<float>(texture, (i * 1.625f - 3.125f) / W, (i * 0.75f - 0.875f) / H);
}

int main() {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  CHECK(cudaMallocArray(&array, &format, W, H, cudaArraySurfaceLoadStore));
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  cudaSurfaceObject_t surface;
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  paint<<<1, dim3(W, H)>>>(surface);
  float pixels[H][W], h[SAMPLES], *d;
  CHECK(cudaMemcpy2DFromArray(pixels, sizeof pixels[0], array, 0, 0, sizeof pixels[0], H, cudaMemcpyDeviceToHost));
  printf("corners %.0f %.0f %.0f\n", pixels[0][W - 1], pixels[H - 1][0], pixels[H - 1][W - 1]);

  CHECK(cudaMalloc(&d, sizeof h));
  const char* names[] = {"wrap", "clamp", "mirror", "border"};
  for (cudaTextureFilterMode filter : {cudaFilterModePoint, cudaFilterModeLinear})
    for (int mode = 0; mode < 4; mode++) {
      cudaTextureDesc desc = {};
      desc.addressMode[0] = desc.addressMode[1] = (cudaTextureAddressMode)mode;
      desc.filterMode = filter;
      desc.normalizedCoords = 1;
      cudaTextureObject_t texture;
      CHECK(cudaCreateTextureObject(&texture, &resource, &desc, nullptr));
      sample<<<1, SAMPLES>>>(texture, d);
      CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
      printf("%-6s %-6s", filter == cudaFilterModeLinear ? "linear" : "point", names[mode]);
      for (float v : h) printf(" %8.4f", v);
      printf("\n");
      CHECK(cudaDestroyTextureObject(texture));
    }
  CHECK(cudaDestroySurfaceObject(surface));
  CHECK(cudaFreeArray(array));
  CHECK(cudaFree(d));
  return 0;
}
