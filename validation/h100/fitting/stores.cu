// Stores to parts of sectors, which the L1 merges while they wait and the L2 must complete; and a plain copy at two
// occupancies, whose reads wait behind batches of writes.
#include "../support.cuh"

template <int kWords, int kFields, bool kReads>
__device__ void write_fields(float* structures) {
  float* fields = structures + (blockIdx.x * blockDim.x + threadIdx.x) * kWords;
  float values[kFields];
  for (int field = 0; field < kFields; field++) values[field] = kReads ? fields[field] + 1 : threadIdx.x;
  for (int field = 0; field < kFields; field++) fields[field] = values[field];
}

extern "C" __global__ void write_1_of_6(float* structures) { write_fields<6, 1, false>(structures); }
extern "C" __global__ void write_3_of_6(float* structures) { write_fields<6, 3, false>(structures); }
extern "C" __global__ void write_3_of_3(float* structures) { write_fields<3, 3, false>(structures); }
extern "C" __global__ void write_6_of_6(float* structures) { write_fields<6, 6, false>(structures); }
extern "C" __global__ void update_3_of_6(float* structures) { write_fields<6, 3, true>(structures); }
extern "C" __global__ void update_3_of_8(float* structures) { write_fields<8, 3, true>(structures); }
extern "C" __global__ void update_6_of_6(float* structures) { write_fields<6, 6, true>(structures); }

__device__ void copy_word(const float* in, float* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
}

extern "C" __global__ void copy_half_occupied(const float* in, float* out) { copy_word(in, out); }
extern "C" __global__ void copy_fully_occupied(const float* in, float* out) { copy_word(in, out); }

int main() {
  constexpr int WORDS = 6 << 20, COPIED = 12 << 20;
  float *in = filled<float>(COPIED, 0), *out = filled<float>(COPIED, 0);
  write_1_of_6<<<WORDS / 6 / 256, 256>>>(out);
  write_3_of_6<<<WORDS / 6 / 256, 256>>>(out);
  write_3_of_3<<<WORDS / 3 / 256, 256>>>(out);
  write_6_of_6<<<WORDS / 6 / 256, 256>>>(out);
  update_3_of_6<<<WORDS / 6 / 256, 256>>>(out);
  update_3_of_8<<<WORDS / 8 / 256, 256>>>(out);
  update_6_of_6<<<WORDS / 6 / 256, 256>>>(out);
  copy_half_occupied<<<COPIED / 256, 256, 48 << 10>>>(in, out);
  copy_fully_occupied<<<COPIED / 256, 256>>>(in, out);
  finish();
}
