// Who waits for whom: whether a new block waits for the last warp of an old one, and one side of a branch for the
// other.
#include "../support.cuh"

__device__ void sleep_first_warps(unsigned warps) {
  const unsigned start = clock();
  while (threadIdx.x < 32 * warps && unsigned(clock()) - start < 4000) {
  }
}

extern "C" __global__ void all_warps_linger() { sleep_first_warps(8); }
extern "C" __global__ void half_the_warps_linger() { sleep_first_warps(4); }
extern "C" __global__ void one_warp_lingers() { sleep_first_warps(1); }

__device__ void follow_on_sides(const int* next, int* out, int split, int steps) {
  int at = 0;
  if (threadIdx.x < split) {
    for (int step = 0; step < steps; step++) at = __ldcg(next + at);
  } else {
    for (int step = 0; step < steps; step++) at = __ldcg(next + 2 * at + 64);
  }
  out[threadIdx.x] = at;
}

extern "C" __global__ void one_side_waits(const int* next, int* out, int split, int steps) {
  follow_on_sides(next, out, split, steps);
}
extern "C" __global__ void both_sides_wait(const int* next, int* out, int split, int steps) {
  follow_on_sides(next, out, split, steps);
}

int main() {
  constexpr int BLOCKS = 132 * 8 * 8;
  all_warps_linger<<<BLOCKS, 256>>>();
  half_the_warps_linger<<<BLOCKS, 256>>>();
  one_warp_lingers<<<BLOCKS, 256>>>();
  int *next = filled<int>(128, 0), *out = filled<int>(32);
  one_side_waits<<<1, 32>>>(next, out, 32, 128);
  both_sides_wait<<<1, 32>>>(next, out, 16, 128);
  finish();
}
