// nvcc: -lineinfo
// Tests numbers for being palindromes, using a per-thread buffer of digits.
#include <cstdio>
#include <vector>

template <typename T>
static T* toDevice(const std::vector<T>& h) {
  T* d;
  cudaMalloc(&d, h.size() * sizeof(T));
  cudaMemcpy(d, h.data(), h.size() * sizeof(T), cudaMemcpyHostToDevice);
  return d;
}

template <typename T>
static T fetch(const T* d) {
  T v{};
  cudaMemcpy(&v, d, sizeof v, cudaMemcpyDeviceToHost);
  return v;
}

__global__ void palindromes(const int* numbers, int* result, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int digits[6], length = 0;
  for (int v = numbers[i]; v > 0; v /= 10) digits[length++] = v % 10;  // BUG: out-of-bounds
  int same = 1;
  for (int k = 0; k < length / 2 && k < 3; k++) same &= digits[k] == digits[min(length, 6) - 1 - k];
  result[i] = same;
}

int main() {
  const int n = 100;
  std::vector<int> h(n);
  for (int i = 0; i < n; i++) h[i] = 12321 + i * 10101;
  int *numbers = toDevice(h), *result = toDevice(std::vector<int>(n));
  palindromes<<<1, 128>>>(numbers, result, n);
  printf("%d: %d\n", h[0], fetch(result));
  cudaFree(numbers);
  cudaFree(result);
  return 0;
}
