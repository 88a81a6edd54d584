// nvcc: -lineinfo -std=c++17 -gencode arch=compute_90,code=compute_90
// Thrust's own algorithms raise no alarm, and the user's part in them is still checked.
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/unique.h>

#include "cases.cuh"

template <bool kBug>
struct Count {
  __device__ void operator()(int) const {
    kBug ? ++*total : atomicAdd(total, 1);  // BUG: race
  }

  int* total;
};

CASE(race_in_a_functor) {
  Buffer<> items, total;
  thrust::for_each_n(thrust::device, +items, 100, Count<kBug>{total});
}

IDIOM(compaction_in_place_and_merge_of_part_filled_tiles) {
  constexpr int kCount = 20011;
  Buffer<> items(kCount), common(kCount, kUnset);
  thrust::sequence(thrust::device, +items, items + kCount);
  thrust::unique(thrust::device, +items, items + kCount);
  thrust::set_intersection(thrust::device, +items, items + 37, items + 5, items + 37, +common);
}
