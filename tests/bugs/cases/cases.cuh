#pragma once

// A case is a small program with one bug, and its corrected twin: `kBug` says which. A comment `BUG: KIND` marks each
// line that the finding must name. An IDIOM is correct code that looks like a bug.
//
//     PROGRAM NAME    runs one case with its bug
//     PROGRAM         runs every twin and every idiom

#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Case {
  static inline const Case* last = nullptr;

  Case(const char* case_name, void (*with_bug)(), void (*without)())
      : name(case_name), buggy(with_bug), correct(without), previous(last) {
    last = this;
  }

  const char* name;
  void (*buggy)();
  void (*correct)();
  const Case* previous;
};

#define CASE(name)                                        \
  template <bool kBug>                                    \
  void name();                                            \
  const Case name##_case(#name, name<true>, name<false>); \
  template <bool kBug>                                    \
  void name()

#define IDIOM(name)                             \
  void name();                                  \
  const Case name##_case(#name, nullptr, name); \
  void name()

enum Start { kZeroed, kUnset };

/// Device memory that frees itself.
template <class T = int>
class Buffer {
 public:
  explicit Buffer(size_t count = 1024, Start start = kZeroed) {
    cudaMalloc(&data_, count * sizeof(T));
    if (start == kUnset) return;
    cudaMemset(data_, 0, count * sizeof(T));
    cudaDeviceSynchronize();
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  operator T*() const { return data_; }

 private:
  T* data_ = nullptr;
};

__device__ inline int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

int main(int argc, char** argv) {
  for (const Case* each = Case::last; each != nullptr; each = each->previous) {
    if (argc > 1 && std::strcmp(argv[1], each->name) != 0) continue;
    argc > 1 ? each->buggy() : each->correct();
    cudaDeviceSynchronize();
    const cudaError_t error = cudaGetLastError();
    if (argc == 1 && error != cudaSuccess) {
      std::fprintf(stderr, "%s: %s\n", each->name, cudaGetErrorName(error));
      return 2;
    }
    std::printf("%s\n", each->name);
  }
  return 0;
}
