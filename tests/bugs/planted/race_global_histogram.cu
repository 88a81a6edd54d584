// nvcc: -lineinfo
// Counts the letters of a text.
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

__global__ void countLetters(const char* text, int n, unsigned* counts) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int letter = text[i] - 'a';
    if (letter >= 0 && letter < 26) counts[letter]++;  // BUG: race
  }
}

int main() {
  const char sentence[] = "the quick brown fox jumps over the lazy dog ";
  std::vector<char> h(4400);
  for (size_t i = 0; i < h.size(); i++) h[i] = sentence[i % 44];
  char* text = toDevice(h);
  unsigned* counts = toDevice(std::vector<unsigned>(26));
  countLetters<<<4, 128>>>(text, h.size(), counts);
  printf("e: %u\n", fetch(counts + 4));
  cudaFree(text);
  cudaFree(counts);
  return 0;
}
