// nvcc: -lineinfo
// A lookup table is built by one function and used by a kernel.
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

struct Table {
  int* entries;
  explicit Table(const std::vector<int>& h) : entries(toDevice(h)) {}
  ~Table() { cudaFree(entries); }
};

static const int* makeSquares() {
  std::vector<int> h(256);
  for (int i = 0; i < 256; i++) h[i] = i * i;
  Table table(h);
  return table.entries;
}

__global__ void translate(int* data, const int* table) {
  int key = data[threadIdx.x] & 255;
  int value = table[key];  // BUG: use-after-free
  data[threadIdx.x] = value;
}

int main() {
  int* data = toDevice(std::vector<int>(64, 9));
  const int* squares = makeSquares();
  translate<<<1, 64>>>(data, squares);
  printf("data[0] = %d\n", fetch(data));
  cudaFree(data);
  return 0;
}
