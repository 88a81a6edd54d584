#pragma once

// The host's side of the benchmarks, the same for CUDA and for OpenCL. `PROGRAM WORKLOAD SIZE REPEATS` prints the best
// time from launch to completion, and a checksum of the result by which the two are compared.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

struct Shape {
  unsigned blocks_x, blocks_y, threads_x, threads_y;
};

struct Workload {
  std::string kernel;
  int size = 0;
  std::size_t elements = 0;
  Shape shape{};
  int launches = 1;
};

inline Workload workload_named(const std::string& name, int size) {
  const auto n = static_cast<unsigned>(size);
  if (name == "tiny") return {name, size, 32, {1, 1, 32, 1}, size};
  if (name == "tensor") return {name, size, std::size_t{n} * n, {n / 16, n / 16, 32, 1}};
  if (name == "matmul" || name == "mandelbrot" || name == "stencil") {
    return {name, size, std::size_t{n} * n, {n / 16, n / 16, 16, 16}};
  }
  const unsigned blocks = n / (name == "sort" ? 512 : 256);
  const unsigned along_x = std::min(blocks, 1024U);  // the G80 allows 65,535 along an axis
  return {name, size, n, {along_x, blocks / along_x, 256, 1}};
}

inline double checksum(const Workload& workload, const std::vector<float>& result) {
  const bool holds_counts = workload.kernel == "histogram";
  double sum = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    int count = 0;
    std::memcpy(&count, &result[i], sizeof count);
    sum += (holds_counts ? count : double{result[i]}) * double(1 + i % 7);
  }
  return sum;
}

/// `Device` is made from a workload and its input, and has `clear`, `launch`, `finish` and `read`.
template <class Device>
int run_benchmark(int argc, char** argv) {
  if (argc != 4) {
    std::fprintf(stderr, "usage: %s WORKLOAD SIZE REPEATS\n", argv[0]);
    return 2;
  }
  const Workload workload = workload_named(argv[1], std::stoi(argv[2]));
  std::vector<float> data(workload.elements);
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = float(std::uint32_t(i) * 2654435761U >> 24);

  Device device(workload, data);
  double best = INFINITY;
  for (int repeat = std::stoi(argv[3]); repeat > 0; --repeat) {
    device.clear();
    device.finish();
    const auto start = std::chrono::steady_clock::now();
    for (int launch = 0; launch < workload.launches; ++launch) device.launch();
    device.finish();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  device.read(data);
  std::printf("%.9g %.9g\n", best, checksum(workload, data));
  return 0;
}
