// Inputs and checks for the programs that were measured on a real H100. Every run sees the same numbers.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

using std::vector;

#define CHECK(call)                                                           \
  do {                                                                        \
    const cudaError_t status = (call);                                        \
    if (status != cudaSuccess) {                                              \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(status)); \
      exit(2);                                                                \
    }                                                                         \
  } while (0)

inline uint32_t rnd() {
  static uint64_t state = 20240607;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return uint32_t(((state ^ (state >> 29)) * 0xbf58476d1ce4e5b9ull) >> 32);
}

inline float rndf(float low, float high) { return float(low + (double(high) - low) * (rnd() >> 8) / 16777216.0); }

inline vector<float> random_floats(size_t count, float low, float high) {
  vector<float> values(count);
  for (float& value : values) value = rndf(low, high);
  return values;
}

template <class T>
vector<T> random_below(size_t count, uint32_t limit) {
  vector<T> values(count);
  for (T& value : values) value = T(rnd() % limit);
  return values;
}

/// The default filling exposes outputs that were never written.
template <class T>
T* filled(size_t count, int byte = 0xff) {
  T* buffer;
  CHECK(cudaMalloc(&buffer, count * sizeof(T)));
  CHECK(cudaMemset(buffer, byte, count * sizeof(T)));
  return buffer;
}

template <class T>
T* upload(const vector<T>& values) {
  T* buffer;
  CHECK(cudaMalloc(&buffer, values.size() * sizeof(T)));
  CHECK(cudaMemcpy(buffer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return buffer;
}

inline void finish() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

template <class T>
vector<T> download(const T* buffer, size_t count) {
  finish();
  vector<T> values(count);
  CHECK(cudaMemcpy(values.data(), buffer, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

inline bool close_to(double got, double want, double tolerance) {
  return fabs(got - want) <= tolerance * (1 + fabs(want));
}

inline void report(const char* kernel, bool ok) {
  printf("%s %s\n", kernel, ok ? "ok" : "WRONG");
  if (!ok) exit(1);
}
