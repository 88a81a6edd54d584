// Calls of every kind, barriers, and warps and atomics under divergence and contention.

#include "recording.cuh"

constexpr unsigned kThreads = 96;
constexpr unsigned kBlocks = 6;

__device__ unsigned global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ __noinline__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

/// Each level keeps an array on the stack, which the level below reads.
__device__ __noinline__ unsigned descend(const unsigned* above, unsigned depth) {
  unsigned own[4];
  for (unsigned index = 0; index < 4; ++index) own[index] = above[(index + depth) % 4] * 3 + depth;
  return depth == 0 ? own[0] : descend(own, depth - 1) ^ own[depth % 4];
}

__global__ void recursion(unsigned* out) {
  const unsigned seeds[4] = {threadIdx.x, blockIdx.x, 7, 11};
  out[global_thread()] = fibonacci(threadIdx.x % 9) + 100 * descend(seeds, threadIdx.x % 6);
}

struct Mixed {
  char tag;
  double weight;
  short parts[3];
};

__device__ __noinline__ Mixed doubled(Mixed value, signed char extra) {
  return {char(value.tag + extra), value.weight * 2, {value.parts[2], 1, 2}};
}
__device__ __noinline__ Mixed negated(Mixed value, signed char extra) {
  return {extra, -value.weight, {short(-value.parts[0]), 3, 4}};
}
__device__ Mixed (*table[2])(Mixed, signed char) = {doubled, negated};

struct Counter {
  __device__ virtual unsigned next(unsigned value) const { return value + 1; }
};

struct Skipper : Counter {
  __device__ unsigned next(unsigned value) const override { return Counter::next(value) * 5; }
};

__global__ void pointers(unsigned* out) {
  const Mixed first = table[threadIdx.x % 2]({'a', threadIdx.x + 0.5, {1, 2, short(blockIdx.x)}}, -3);
  const Mixed second = table[threadIdx.x / 3 % 2](first, threadIdx.x);
  const Counter counter;
  const Skipper skipper;
  const Counter* volatile chosen = threadIdx.x % 5 == 0 ? &skipper : &counter;
  out[global_thread()] = chosen->next(second.tag + int(second.weight * 4) + 1000 * second.parts[0] + second.parts[2]);
}

__global__ void jump_table(unsigned* out) {
  unsigned value = global_thread();
  for (unsigned round = 0; round < 4; ++round) {
    switch (value % 8) {
        // clang-format off
      case 0: value += 13; [[fallthrough]];
      case 1: value *= 7; break;
      case 2: value = fibonacci(value % 7); break;
      case 3: continue;
      case 4: value = __brev(value) >> 9; break;
      case 5: out[global_thread()] = ~value; return;
      case 6: value /= 3; break;
      default: value ^= 0x55;
        // clang-format on
    }
    value += round;
  }
  out[global_thread()] = value;
}

/// The last warp hands rows to the first through two named barriers, and the one between them has left.
__global__ void named_barriers(unsigned* out) {
  __shared__ unsigned row[32];
  if (threadIdx.x / 32 == 1) return;
  unsigned sum = 0;
  for (unsigned round = 0; round < 3; ++round) {
    if (threadIdx.x >= 64) {
      row[threadIdx.x % 32] = global_thread() + round;
      asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      sum = sum * 5 + row[31 - threadIdx.x];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
  out[global_thread()] = sum + (__syncthreads_count(threadIdx.x % 3 == 0) << 24);
}

__device__ __noinline__ unsigned from_neighbour(unsigned value) { return __shfl_xor_sync(~0U, value, 1); }

__global__ void divergent_shuffles(unsigned* out) {
  unsigned value = global_thread();
  if (threadIdx.x % 2 == 0) {
    value = from_neighbour(value * 3) + 1;
  } else {
    value = from_neighbour(value * 5) * 2;
  }
  out[global_thread()] = value + __popc(__match_any_sync(~0U, value % 3));
}

/// PTX leaves undefined what a lane that has left gives; many reductions count on the card's answer.
__global__ void absent_lanes(unsigned* out) {
  unsigned value = out[global_thread()] + threadIdx.x + 1;
  if (threadIdx.x >= 84) return;
  for (unsigned distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
  out[global_thread()] = value;
}

__global__ void contended_atomics(unsigned* out) {
  __shared__ unsigned tickets;
  if (threadIdx.x == 0) tickets = 0;
  __syncthreads();
  for (unsigned round = 0; round < 50; ++round) {
    atomicAdd(out, atomicAdd(&tickets, 1));
    atomicAdd(reinterpret_cast<float*>(out + 1), 0.5F);
    atomicInc(out + 2, 999);
    atomicMax(out + 3, global_thread() * 37 % 501 + round);
    atomicAdd(reinterpret_cast<unsigned long long*>(out + 4) + threadIdx.x % 3, 0x7fffffffULL);
  }
  unsigned seen = 0;
  unsigned expected;
  do {
    expected = seen;
    seen = atomicCAS(out + 10, expected, expected * 3 + 1);
  } while (seen != expected);
}

void test(const char* name, void (*kernel)(unsigned*)) {
  DeviceArray<unsigned> out(kBlocks * kThreads);
  kernel<<<kBlocks, kThreads>>>(out);
  show(name, out.read());
}

int main() {
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  test("recursion", recursion);
  test("pointers to functions", pointers);
  test("jump table", jump_table);
  test("named barriers", named_barriers);
  test("divergent shuffles", divergent_shuffles);
  test("absent lanes", absent_lanes);
  test("contended atomics", contended_atomics);
}
