#pragma once

// Helpers for programs whose output is compared with a card's.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                               \
  if (const cudaError_t status = (call); status != cudaSuccess) { \
    printf("line %d: %s\n", __LINE__, cudaGetErrorName(status));  \
    exit(1);                                                      \
  }

/// The same numbers on every host.
class Random {
 public:
  uint32_t bits() {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return state_ >> 32;
  }

  float between(float low, float high) { return low + (high - low) * ((bits() >> 8) * 0x1p-24); }

 private:
  uint64_t state_ = 1;
};

/// Device memory that starts as a copy of a vector.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t size) : DeviceArray(std::vector<T>(size)) {}

  explicit DeviceArray(const std::vector<T>& values) : size_(values.size()) {
    CHECK(cudaMalloc(&data_, size_ * sizeof(T)));
    CHECK(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }

  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  operator T*() const { return data_; }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t size_;
};

/// One line: the first words, to show what went wrong, and a hash of all of them.
template <class T>
void show(const char* name, const std::vector<T>& values) {
  const auto* words = reinterpret_cast<const uint32_t*>(values.data());
  const size_t count = values.size() * sizeof(T) / sizeof(uint32_t);
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t index = 0; index < count; ++index) hash = (hash ^ words[index]) * 0x100000001b3;
  printf("%-40s", name);
  for (size_t index = 0; index < count && index < 4; ++index) printf(" %08x", words[index]);
  printf(" ... %016lx\n", hash);
}
