// The peer. It runs in the folder that holds kernels.inc.

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <array>
#include <cstdlib>

#include "workloads.hpp"

namespace {

constexpr const char* kSource = R"(
#define KERNEL kernel void
#define GLOBAL global
#define SHARED local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define COUNT(cell) atomic_inc(cell)
#define THREAD_X (int)get_local_id(0)
#define THREAD_Y (int)get_local_id(1)
#define BLOCK_X (int)get_group_id(0)
#define BLOCK_Y (int)get_group_id(1)
#define BLOCKS_X (int)get_num_groups(0)
#include "kernels.inc"
)";

void require(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL error %d\n", status);
  std::exit(1);
}

class OpenCl {
 public:
  /// OpenCL has no tensor cores, so there it makes the same product in the plain way.
  OpenCl(const Workload& workload, std::vector<float>& input)
      : workload_(workload.kernel == "tensor" ? workload_named("matmul", workload.size) : workload),
        bytes_(input.size() * sizeof(float)) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    require(clGetPlatformIDs(1, &platform, nullptr));
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);

    const char* source = kSource;
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    require(clBuildProgram(program, 1, &device, "-I.", nullptr, nullptr));
    kernel_ = clCreateKernel(program, workload_.kernel.c_str(), nullptr);
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes_, input.data(), nullptr);
    out_ = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes_, nullptr, nullptr);
    require(clSetKernelArg(kernel_, 0, sizeof(void*), &out_));
    require(clSetKernelArg(kernel_, 1, sizeof(void*), &in));
    require(clSetKernelArg(kernel_, 2, sizeof(int), &workload_.size));
  }

  void clear() {
    const int zero = 0;
    require(clEnqueueFillBuffer(queue_, out_, &zero, sizeof zero, 0, bytes_, 0, nullptr, nullptr));
  }

  void launch() {
    const Shape shape = workload_.shape;
    const std::array<std::size_t, 2> block{shape.threads_x, shape.threads_y};
    const std::array<std::size_t, 2> grid{shape.blocks_x * block[0], shape.blocks_y * block[1]};
    require(clEnqueueNDRangeKernel(queue_, kernel_, 2, nullptr, grid.data(), block.data(), 0, nullptr, nullptr));
  }

  void finish() { require(clFinish(queue_)); }

  void read(std::vector<float>& result) {
    require(clEnqueueReadBuffer(queue_, out_, CL_TRUE, 0, bytes_, result.data(), 0, nullptr, nullptr));
  }

 private:
  Workload workload_;
  std::size_t bytes_;
  cl_command_queue queue_ = nullptr;
  cl_kernel kernel_ = nullptr;
  cl_mem out_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) { return run_benchmark<OpenCl>(argc, argv); }
