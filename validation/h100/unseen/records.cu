// Integers and bytes: searching, filtering, checksums, edges in an image, and greatest common divisors.
#include "../support.cuh"

extern "C" __global__ void binary_search(const int* sorted, int n, const int* wanted, int* found) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, key = wanted[i], low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  found[i] = low;
}

extern "C" __global__ void compact(const int* in, int* out, int* count, int limit) {
  int value = in[blockIdx.x * blockDim.x + threadIdx.x], lane = threadIdx.x % 32, base = 0;
  unsigned kept = __ballot_sync(~0u, value < limit);
  if (lane == 0) base = atomicAdd(count, __popc(kept));
  base = __shfl_sync(~0u, base, 0);
  if (value < limit) out[base + __popc(kept & ((1u << lane) - 1))] = value;
}

extern "C" __global__ void crc_table(const unsigned* words, const unsigned* table, unsigned* out, int n, int length) {
  __shared__ unsigned near[256];
  near[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, crc = ~0u;
  for (int k = 0; k < length; k++) {
    crc ^= words[k * n + i];
    for (int byte = 0; byte < 4; byte++) crc = near[crc & 255] ^ (crc >> 8);
  }
  out[i] = ~crc;
}

extern "C" __global__ void sobel_bytes(const unsigned char* in, unsigned char* out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const auto at = [&](int dx, int dy) {
    return int(in[min(max(y + dy, 0), side - 1) * side + min(max(x + dx, 0), side - 1)]);
  };
  int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  out[y * side + x] = min(abs(across) + abs(down), 255);
}

extern "C" __global__ void euclid(const int* a, const int* b, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = a[i], y = b[i];
  while (y != 0) {
    int rest = x % y;
    x = y, y = rest;
  }
  out[i] = x;
}

int main() {
  constexpr int N = 4 << 20, FEW = 256 << 10, SIDE = 2048;
  vector<int> values = random_below<int>(N, 1 << 30);
  int *in = upload(values), *out = filled<int>(N);
  std::sort(values.begin(), values.begin() + N / 4);
  binary_search<<<FEW / 256, 256>>>(upload(values), N / 4, in + N / 2, out);
  compact<<<N / 2 / 256, 256>>>(in, out, filled<int>(1, 0), 1 << 28);
  crc_table<<<FEW / 256, 256>>>((unsigned*)in, (unsigned*)in, (unsigned*)out, FEW, 16);
  sobel_bytes<<<dim3(SIDE / 32, SIDE / 8), dim3(32, 8)>>>((unsigned char*)in, (unsigned char*)out, SIDE);
  euclid<<<FEW / 256, 256>>>(in, in + FEW, out);
  finish();
}
