#pragma once

#include <cstdio>
#include <vector>

#include "support.cuh"

// Sums n integers, launching again on the partial sums until one is left. Every level is padded
// with zeros to a whole block, so that the kernels need no bounds test.
// launch(blocks, to, from, count) starts one level; a block takes `span` elements at a time.
template <class Launch>
static void measure(const char* name, int n, int span, int max_blocks, Launch launch) {
  std::vector<int> data(n);
  int want = 0;
  for (int i = 0; i < n; i++) want += data[i] = (i * 2654435761u) >> 24;

  std::vector<int*> level = {upload(data)};
  std::vector<int> count = {n};
  while (count.back() > 1) {
    int blocks = (count.back() + span - 1) / span;
    count.push_back(blocks < max_blocks ? blocks : max_blocks);
    level.push_back(upload(std::vector<int>(count.back() + span)));
  }
  double ms = milliseconds([&] {
    for (size_t k = 1; k < level.size(); k++) launch(count[k], level[k], level[k - 1], count[k - 1]);
  });
  require(download(level.back(), 1)[0] == want, name);
  printf("figure %s %.3f GB/s\n", name, 4e-6 * n / ms);
  for (int* buffer : level) CUDA(cudaFree(buffer));
}
