// nvcc: -shared -Xcompiler -fPIC
// A library with its own static runtime, which registers its kernel before dlopen returns.
__global__ void triple(int* value) { *value *= 3; }

extern "C" int tripled(int value) {
  int* on_device = nullptr;
  cudaMalloc(&on_device, sizeof value);
  cudaMemcpy(on_device, &value, sizeof value, cudaMemcpyHostToDevice);
  triple<<<1, 1>>>(on_device);
  cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  return value;
}
