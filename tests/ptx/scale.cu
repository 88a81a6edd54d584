extern "C" __global__ void scale(float* values, float factor) {
  const float before = atomicAdd(values, 1);
  values[threadIdx.x] = before * factor;
}
