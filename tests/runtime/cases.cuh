// What the runtime's test programs share: they print what each call returns, and are made of named cases.
#pragma once

#include <cstdio>
#include <cstring>
#include <initializer_list>

#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName((cudaError_t)(__VA_ARGS__)))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define CASE(name) {#name, name}

struct Case {
  const char* name;
  void (*run)();
};

/// Runs the case that is named, or else all of them.
inline int run_cases(const char* only, std::initializer_list<Case> cases) {
  for (const Case& one : cases) {
    if (only && strcmp(only, one.name) != 0) continue;
    if (!only) printf("== %s\n", one.name);
    one.run();
  }
  return 0;
}

template <class T>
T* device_array(size_t count) {
  T* pointer = nullptr;
  cudaMalloc(&pointer, count * sizeof(T));
  cudaMemset(pointer, 0, count * sizeof(T));
  return pointer;
}

template <class T>
T fetch(const T* pointer) {
  T value{};
  cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}
