// What the programs beside this file share. Each prints `figure NAME VALUE UNIT` lines and then `check ok`, or prints
// `FAIL` and exits with 1.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void require(bool ok, const char* what) {
  if (ok) return;
  printf("FAIL %s\n", what);
  exit(1);
}
#define CUDA(call) require((call) == cudaSuccess, #call)

template <class T>
T* upload(const std::vector<T>& v) {
  T* d;
  CUDA(cudaMalloc(&d, v.size() * sizeof(T)));
  CUDA(cudaMemcpy(d, v.data(), v.size() * sizeof(T), cudaMemcpyHostToDevice));
  return d;
}

template <class T>
std::vector<T> download(const T* d, size_t n) {
  std::vector<T> v(n);
  CUDA(cudaMemcpy(v.data(), d, n * sizeof(T), cudaMemcpyDeviceToHost));
  return v;
}

template <class F>
double milliseconds(F launch) {
  cudaEvent_t begin, end;
  CUDA(cudaEventCreate(&begin));
  CUDA(cudaEventCreate(&end));
  CUDA(cudaEventRecord(begin));
  launch();
  CUDA(cudaEventRecord(end));
  CUDA(cudaEventSynchronize(end));
  CUDA(cudaGetLastError());
  float ms;
  CUDA(cudaEventElapsedTime(&ms, begin, end));
  CUDA(cudaEventDestroy(begin));
  CUDA(cudaEventDestroy(end));
  return ms;
}
