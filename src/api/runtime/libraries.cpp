// Code that a program loads while it runs, and its way to the driver's entry points.

#include <cuda.h>

#include <algorithm>

#include "api/runtime/call.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "device/handles.hpp"
#include "device/module.hpp"
#include "device/system.hpp"

using namespace warpsim;
using namespace warpsim::api::runtime;
using Libraries = device::Handles<device::Library>;

namespace {

std::string read_image_file(const char* path) {
  try {
    return read_file(&argument(path));
  } catch (const Error& error) {
    throw device::Failure(device::Status::FileNotFound, "{}", error.what());
  }
}

}  // namespace

/// The options steer an assembler, and warpsim runs the PTX as it is.
WARPSIM_API cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image, cudaJitOption*, void**, unsigned,
                                            cudaLibraryOption*, void**, unsigned) {
  return call([&] { argument(library) = reinterpret_cast<cudaLibrary_t>(device::Library::load(image).get()); });
}

WARPSIM_API cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path, cudaJitOption*, void**,
                                                unsigned, cudaLibraryOption*, void**, unsigned) {
  return call([&] {
    argument(library) = reinterpret_cast<cudaLibrary_t>(device::Library::load(read_image_file(path).c_str()).get());
  });
}

WARPSIM_API cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return call([&] { Libraries::get(library)->unload(); });
}

WARPSIM_API cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t handle, const char* name) {
  return call([&] {
    const auto library = Libraries::get(handle);
    device::require(std::ranges::count(library->kernel_names(), &argument(name)) > 0, device::Status::NotFound);
    argument(kernel) = reinterpret_cast<cudaKernel_t>(library->kernel(name).get());
  });
}

WARPSIM_API cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library) {
  return call([&] { argument(count) = Libraries::get(library)->kernel_names().size(); });
}

WARPSIM_API cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned count, cudaLibrary_t handle) {
  return call([&] {
    const auto library = Libraries::get(handle);
    const auto names = library->kernel_names();
    for (std::size_t index = 0; index < std::min<std::size_t>(count, names.size()); ++index) {
      (&argument(kernels))[index] = reinterpret_cast<cudaKernel_t>(library->kernel(names[index]).get());
    }
  });
}

WARPSIM_API cudaError_t cudaLibraryGetGlobal(void** pointer, size_t* bytes, cudaLibrary_t library, const char* name) {
  return call([&] {
    const memory::Range variable = Libraries::get(library)->module_in(context())->variable(&argument(name));
    set_if_wanted(pointer, memory::host_pointer(variable.begin));
    set_if_wanted(bytes, variable.size);
  });
}

WARPSIM_API cudaError_t cudaLibraryGetManaged(void** pointer, size_t* bytes, cudaLibrary_t library, const char* name) {
  return cudaLibraryGetGlobal(pointer, bytes, library, name);
}

WARPSIM_API cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute, int value,
                                                        int ordinal) {
  return call([&] {
    device::Context& primary = device::System::get().device(ordinal).hold_primary_context();
    const auto function = device::Handles<device::Kernel>::get(kernel)->function_in(primary);
    function->set_attribute(static_cast<device::Function::Attribute>(attribute), value);
  });
}

WARPSIM_API cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                                         unsigned long long flags,
                                                         cudaDriverEntryPointQueryResult* result) {
  if (flags == cudaEnableDefault && api::default_stream_is_per_thread()) flags = cudaEnablePerThreadDefaultStream;
  const CUresult error = cuGetProcAddress(name, function, static_cast<int>(version), flags,
                                          reinterpret_cast<CUdriverProcAddressQueryResult*>(result));
  return error == CUDA_ERROR_NOT_FOUND ? cudaSuccess : remember(static_cast<device::Status>(error));
}

WARPSIM_API cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                                cudaDriverEntryPointQueryResult* result) {
  return cudaGetDriverEntryPointByVersion(name, function, device::kDriverVersion, flags, result);
}
