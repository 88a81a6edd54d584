#include <mma.h>

#include <cstdlib>
#include <map>

#include "workloads.hpp"

#define KERNEL __global__ void
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define COUNT(cell) atomicAdd(cell, 1)
#define THREAD_X threadIdx.x
#define THREAD_Y threadIdx.y
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#define BLOCKS_X gridDim.x
#include "kernels.inc"

// `matmul` on the tensor cores, with a warp for each tile.
__global__ void tensor(float* c, const float* halves, int n) {
  using namespace nvcuda::wmma;
  const half* a = reinterpret_cast<const half*>(halves);
  fragment<matrix_a, 16, 16, 16, half, row_major> rows;
  fragment<matrix_b, 16, 16, 16, half, row_major> columns;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  for (int tile = 0; tile < n; tile += 16) {
    load_matrix_sync(rows, a + blockIdx.y * 16 * n + tile, n);
    load_matrix_sync(columns, a + tile * n + blockIdx.x * 16, n);
    mma_sync(sum, rows, columns, sum);
  }
  store_matrix_sync(c + blockIdx.y * 16 * n + blockIdx.x * 16, sum, n, mem_row_major);
}

class Cuda {
 public:
  Cuda(const Workload& workload, const std::vector<float>& input)
      : workload_(workload), bytes_(input.size() * sizeof(float)) {
    const std::map<std::string, Kernel> kernels{
        {"saxpy", saxpy},     {"matmul", matmul}, {"reduce", reduce},       {"mandelbrot", mandelbrot},
        {"stencil", stencil}, {"sort", sort},     {"histogram", histogram}, {"transcendental", transcendental},
        {"tensor", tensor},   {"tiny", tiny}};
    kernel_ = kernels.at(workload.kernel);
    require(cudaMalloc(&in_, bytes_));
    require(cudaMalloc(&out_, bytes_));
    if (kernel_ == tensor) {
      const std::vector<half> halves(input.begin(), input.end());
      require(cudaMemcpy(in_, halves.data(), bytes_ / 2, cudaMemcpyHostToDevice));
    } else {
      require(cudaMemcpy(in_, input.data(), bytes_, cudaMemcpyHostToDevice));
    }
  }

  ~Cuda() {
    cudaFree(in_);
    cudaFree(out_);
  }

  void clear() { require(cudaMemset(out_, 0, bytes_)); }

  void launch() {
    const Shape shape = workload_.shape;
    kernel_<<<dim3(shape.blocks_x, shape.blocks_y), dim3(shape.threads_x, shape.threads_y)>>>(out_, in_,
                                                                                              workload_.size);
  }

  void finish() {
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
  }

  void read(std::vector<float>& result) { require(cudaMemcpy(result.data(), out_, bytes_, cudaMemcpyDeviceToHost)); }

 private:
  using Kernel = void (*)(float*, const float*, int);

  static void require(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    std::exit(1);
  }

  Workload workload_;
  std::size_t bytes_;
  Kernel kernel_ = nullptr;
  float* in_ = nullptr;
  float* out_ = nullptr;
};

int main(int argc, char** argv) { return run_benchmark<Cuda>(argc, argv); }
