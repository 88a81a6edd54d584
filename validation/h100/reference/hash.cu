// One SHA-256 compression a thread, over a random block with the thread's number as nonce.
#include "../support.cuh"

constexpr int N = 512 << 10;
struct Job {
  uint32_t state[8], block[16], k[64];
};
__constant__ Job job;

__host__ __device__ inline uint32_t rotr(uint32_t x, int n) { return x >> n | x << (32 - n); }

// Returns the eight words of the new state folded into one.
__host__ __device__ inline uint32_t compress(const Job& j, uint32_t nonce) {
  uint32_t w[16];
  for (int i = 0; i < 16; i++) w[i] = j.block[i];
  w[0] ^= nonce;
  uint32_t a = j.state[0], b = j.state[1], c = j.state[2], d = j.state[3];
  uint32_t e = j.state[4], f = j.state[5], g = j.state[6], h = j.state[7];
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
  for (int i = 0; i < 64; i++) {
    if (i >= 16) {
      uint32_t p = w[(i + 1) % 16], q = w[(i + 14) % 16];
      w[i % 16] += (rotr(p, 7) ^ rotr(p, 18) ^ p >> 3) + w[(i + 9) % 16] + (rotr(q, 17) ^ rotr(q, 19) ^ q >> 10);
    }
    uint32_t t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + j.k[i] + w[i % 16];
    uint32_t t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g;
    g = f;
    f = e;
    e = d + t1;
    d = c;
    c = b;
    b = a;
    a = t1 + t2;
  }
  return (a + j.state[0]) ^ (b + j.state[1]) ^ (c + j.state[2]) ^ (d + j.state[3]) ^ (e + j.state[4]) ^
         (f + j.state[5]) ^ (g + j.state[6]) ^ (h + j.state[7]);
}

extern "C" __global__ void hash_sha256(uint32_t* out) {
  uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = compress(job, i);
}

int main() {
  Job j;
  for (auto& x : j.state) x = rnd();
  for (auto& x : j.block) x = rnd();
  for (int p = 2, n = 0; n < 64; p++) {  // round constants: fractions of the cube roots of the primes
    bool prime = true;
    for (int d = 2; d * d <= p; d++) prime &= p % d != 0;
    if (prime) j.k[n++] = uint32_t(fmod(cbrt(double(p)), 1.0) * 4294967296.0);
  }
  CHECK(cudaMemcpyToSymbol(job, &j, sizeof j));
  uint32_t* d_out = filled<uint32_t>(N);
  hash_sha256<<<N / 256, 256>>>(d_out);
  auto out = download(d_out, N);
  bool ok = true;
  for (int i = 0; i < N; i++) ok &= out[i] == compress(j, i);
  report("hash_sha256", ok);
}
