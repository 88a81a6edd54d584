// Starting up, error codes, and finding entry points by name.
#include <cuda_runtime_api.h>

#include <array>
#include <string>
#include <string_view>

#include "api/driver/call.hpp"
#include "device/system.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;

namespace {

const char* name_of(CUresult error) {
  switch (static_cast<int>(error)) {
#define WARPSIM_ERROR(name) \
  case CUDA_ERROR_##name:   \
    return "CUDA_ERROR_" #name;
    // clang-format off
    WARPSIM_ERROR(INVALID_VALUE) WARPSIM_ERROR(OUT_OF_MEMORY) WARPSIM_ERROR(NOT_INITIALIZED)
    WARPSIM_ERROR(DEINITIALIZED) WARPSIM_ERROR(PROFILER_DISABLED) WARPSIM_ERROR(PROFILER_NOT_INITIALIZED)
    WARPSIM_ERROR(PROFILER_ALREADY_STARTED) WARPSIM_ERROR(PROFILER_ALREADY_STOPPED) WARPSIM_ERROR(STUB_LIBRARY)
    WARPSIM_ERROR(CALL_REQUIRES_NEWER_DRIVER) WARPSIM_ERROR(DEVICE_UNAVAILABLE) WARPSIM_ERROR(NO_DEVICE)
    WARPSIM_ERROR(INVALID_DEVICE) WARPSIM_ERROR(DEVICE_NOT_LICENSED) WARPSIM_ERROR(INVALID_IMAGE)
    WARPSIM_ERROR(INVALID_CONTEXT) WARPSIM_ERROR(CONTEXT_ALREADY_CURRENT) WARPSIM_ERROR(MAP_FAILED)
    WARPSIM_ERROR(UNMAP_FAILED) WARPSIM_ERROR(ARRAY_IS_MAPPED) WARPSIM_ERROR(ALREADY_MAPPED)
    WARPSIM_ERROR(NO_BINARY_FOR_GPU) WARPSIM_ERROR(ALREADY_ACQUIRED) WARPSIM_ERROR(NOT_MAPPED)
    WARPSIM_ERROR(NOT_MAPPED_AS_ARRAY) WARPSIM_ERROR(NOT_MAPPED_AS_POINTER) WARPSIM_ERROR(ECC_UNCORRECTABLE)
    WARPSIM_ERROR(UNSUPPORTED_LIMIT) WARPSIM_ERROR(CONTEXT_ALREADY_IN_USE) WARPSIM_ERROR(PEER_ACCESS_UNSUPPORTED)
    WARPSIM_ERROR(INVALID_PTX) WARPSIM_ERROR(INVALID_GRAPHICS_CONTEXT) WARPSIM_ERROR(NVLINK_UNCORRECTABLE)
    WARPSIM_ERROR(JIT_COMPILER_NOT_FOUND) WARPSIM_ERROR(UNSUPPORTED_PTX_VERSION)
    WARPSIM_ERROR(JIT_COMPILATION_DISABLED) WARPSIM_ERROR(UNSUPPORTED_EXEC_AFFINITY)
    WARPSIM_ERROR(UNSUPPORTED_DEVSIDE_SYNC) WARPSIM_ERROR(CONTAINED) WARPSIM_ERROR(INVALID_SOURCE)
    WARPSIM_ERROR(FILE_NOT_FOUND) WARPSIM_ERROR(SHARED_OBJECT_SYMBOL_NOT_FOUND)
    WARPSIM_ERROR(SHARED_OBJECT_INIT_FAILED) WARPSIM_ERROR(OPERATING_SYSTEM) WARPSIM_ERROR(INVALID_HANDLE)
    WARPSIM_ERROR(ILLEGAL_STATE) WARPSIM_ERROR(LOSSY_QUERY) WARPSIM_ERROR(NOT_FOUND) WARPSIM_ERROR(NOT_READY)
    WARPSIM_ERROR(ILLEGAL_ADDRESS) WARPSIM_ERROR(LAUNCH_OUT_OF_RESOURCES) WARPSIM_ERROR(LAUNCH_TIMEOUT)
    WARPSIM_ERROR(LAUNCH_INCOMPATIBLE_TEXTURING) WARPSIM_ERROR(PEER_ACCESS_ALREADY_ENABLED)
    WARPSIM_ERROR(PEER_ACCESS_NOT_ENABLED) WARPSIM_ERROR(PRIMARY_CONTEXT_ACTIVE) WARPSIM_ERROR(CONTEXT_IS_DESTROYED)
    WARPSIM_ERROR(ASSERT) WARPSIM_ERROR(TOO_MANY_PEERS) WARPSIM_ERROR(HOST_MEMORY_ALREADY_REGISTERED)
    WARPSIM_ERROR(HOST_MEMORY_NOT_REGISTERED) WARPSIM_ERROR(HARDWARE_STACK_ERROR) WARPSIM_ERROR(ILLEGAL_INSTRUCTION)
    WARPSIM_ERROR(MISALIGNED_ADDRESS) WARPSIM_ERROR(INVALID_ADDRESS_SPACE) WARPSIM_ERROR(INVALID_PC)
    WARPSIM_ERROR(LAUNCH_FAILED) WARPSIM_ERROR(COOPERATIVE_LAUNCH_TOO_LARGE) WARPSIM_ERROR(TENSOR_MEMORY_LEAK)
    WARPSIM_ERROR(NOT_PERMITTED) WARPSIM_ERROR(NOT_SUPPORTED) WARPSIM_ERROR(SYSTEM_NOT_READY)
    WARPSIM_ERROR(SYSTEM_DRIVER_MISMATCH) WARPSIM_ERROR(COMPAT_NOT_SUPPORTED_ON_DEVICE)
    WARPSIM_ERROR(MPS_CONNECTION_FAILED) WARPSIM_ERROR(MPS_RPC_FAILURE) WARPSIM_ERROR(MPS_SERVER_NOT_READY)
    WARPSIM_ERROR(MPS_MAX_CLIENTS_REACHED) WARPSIM_ERROR(MPS_MAX_CONNECTIONS_REACHED)
    WARPSIM_ERROR(MPS_CLIENT_TERMINATED) WARPSIM_ERROR(CDP_NOT_SUPPORTED) WARPSIM_ERROR(CDP_VERSION_MISMATCH)
    WARPSIM_ERROR(STREAM_CAPTURE_UNSUPPORTED) WARPSIM_ERROR(STREAM_CAPTURE_INVALIDATED)
    WARPSIM_ERROR(STREAM_CAPTURE_MERGE) WARPSIM_ERROR(STREAM_CAPTURE_UNMATCHED) WARPSIM_ERROR(STREAM_CAPTURE_UNJOINED)
    WARPSIM_ERROR(STREAM_CAPTURE_ISOLATION) WARPSIM_ERROR(STREAM_CAPTURE_IMPLICIT) WARPSIM_ERROR(CAPTURED_EVENT)
    WARPSIM_ERROR(STREAM_CAPTURE_WRONG_THREAD) WARPSIM_ERROR(TIMEOUT) WARPSIM_ERROR(GRAPH_EXEC_UPDATE_FAILURE)
    WARPSIM_ERROR(EXTERNAL_DEVICE) WARPSIM_ERROR(INVALID_CLUSTER_SIZE) WARPSIM_ERROR(FUNCTION_NOT_LOADED)
    WARPSIM_ERROR(INVALID_RESOURCE_TYPE) WARPSIM_ERROR(INVALID_RESOURCE_CONFIGURATION) WARPSIM_ERROR(KEY_ROTATION)
    WARPSIM_ERROR(UNKNOWN)
    // clang-format on
#undef WARPSIM_ERROR
                                                                                                              case CUDA_SUCCESS:
    return "CUDA_SUCCESS";
    default : return nullptr;
  }
}

/// The version of CUDA that brought a new form of a call.
struct Revision {
  std::string_view name;
  int second;     // NAME_v2
  int third = 0;  // 0 where there is none
  int fourth = 0;
};

/// Any call with a `_v2` that is not listed got it with 64-bit addresses.
constexpr int kWideAddresses = 3020;
constexpr Revision kRevisions[] = {
    // clang-format off
    {"cuCtxCreate", kWideAddresses, 11040, 12050}, {"cuTexRefSetAddress2D", kWideAddresses, 4010},
    {"cuCtxDestroy", 4000}, {"cuCtxPopCurrent", 4000}, {"cuCtxPushCurrent", 4000},
    {"cuEventDestroy", 4000}, {"cuStreamDestroy", 4000},
    {"cuLinkAddData", 6050}, {"cuLinkAddFile", 6050}, {"cuLinkCreate", 6050}, {"cuMemHostRegister", 6050},
    {"cuGLGetDevices", 6050}, {"cuGraphicsResourceSetMapFlags", 6050},
    {"cuStreamBeginCapture", 10010},
    {"cuDevicePrimaryCtxRelease", 11000}, {"cuDevicePrimaryCtxReset", 11000}, {"cuDevicePrimaryCtxSetFlags", 11000},
    {"cuGraphInstantiate", 11000}, {"cuIpcOpenMemHandle", 11000},
    {"cuStreamGetCaptureInfo", 11030, 12030}, {"cuDeviceGetUuid", 11040},
    {"cuStreamBatchMemOp", 11070}, {"cuStreamWaitValue32", 11070}, {"cuStreamWaitValue64", 11070},
    {"cuStreamWriteValue32", 11070}, {"cuStreamWriteValue64", 11070},
    {"cuGetProcAddress", 12000}, {"cuGraphExecUpdate", 12000}, {"cuGraphAddKernelNode", 12000},
    {"cuGraphExecKernelNodeSetParams", 12000}, {"cuGraphKernelNodeGetParams", 12000},
    {"cuGraphKernelNodeSetParams", 12000},
    {"cuMemAdvise", 12020}, {"cuMemPrefetchAsync", 12020},
    {"cuGraphAddDependencies", 12030}, {"cuGraphRemoveDependencies", 12030}, {"cuGraphGetEdges", 12030},
    {"cuGraphAddNode", 12030}, {"cuGraphNodeGetDependencies", 12030}, {"cuGraphNodeGetDependentNodes", 12030},
    {"cuStreamUpdateCaptureDependencies", 12030},
    {"cuStreamGetCtx", 12050}, {"cuEventElapsedTime", 12080},
    {"cuCtxGetDevice", 13000}, {"cuCtxSynchronize", 13000},
    {"cuMemcpyBatchAsync", 13000}, {"cuMemcpy3DBatchAsync", 13000},
    {"cuMulticastBindAddr", 13010}, {"cuMulticastBindMem", 13010}, {"cuLaunchHostFunc", 13020},
    // clang-format on
};

std::string symbol_of(const std::string& name, int version) {
  Revision revision{name, api::find_entry_point(name + "_v2") != nullptr ? kWideAddresses : 0};
  for (const Revision& each : kRevisions) {
    if (each.name == name) revision = each;
  }
  int number = 1;
  for (const int since : {revision.second, revision.third, revision.fourth}) number += since != 0 && version >= since;
  return number == 1 ? name : fmt::format("{}_v{}", name, number);
}

void* find_procedure(const std::string& name, int version, bool per_thread) {
  if (name.starts_with("cuda") || name.find('_') != std::string::npos) return nullptr;
  const std::string symbol = symbol_of(name, version);
  for (const char* suffix : {"_ptsz", "_ptds"}) {
    if (void* procedure = per_thread ? api::find_entry_point(symbol + suffix) : nullptr) return procedure;
  }
  return api::find_entry_point(symbol);
}

}  // namespace

WARPSIM_API CUresult cuInit(unsigned flags) {
  try {
    device::require(flags == 0);
    device_of(0);
    return CUDA_SUCCESS;
  } catch (...) {
    return result_of_exception();
  }
}

WARPSIM_API CUresult cuDriverGetVersion(int* version) {
  set_if_wanted(version, device::kDriverVersion);
  return version != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

WARPSIM_API CUresult cuGetErrorName(CUresult error, const char** name) {
  set_if_wanted(name, name_of(error));
  return name != nullptr && *name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/// The two APIs number their errors alike.
WARPSIM_API CUresult cuGetErrorString(CUresult error, const char** text) {
  const CUresult result = cuGetErrorName(error, text);
  if (result == CUDA_SUCCESS) *text = cudaGetErrorString(static_cast<cudaError_t>(error));
  return result;
}

WARPSIM_API CUresult cuGetProcAddress(const char* name, void** procedure, int version, cuuint64_t flags,
                                      CUdriverProcAddressQueryResult* status) {
  if (name == nullptr || procedure == nullptr || flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  *procedure = find_procedure(name, version, flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
  set_if_wanted(status, *procedure != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  return CUDA_SUCCESS;
}

/// The private interface of NVIDIA's own libraries. NVRTC asks for it and manages without, so nothing is said.
WARPSIM_API CUresult cuGetExportTable(const void** table, const CUuuid* /*id*/) {
  set_if_wanted(table, nullptr);
  return CUDA_ERROR_NOT_SUPPORTED;
}

// `warpsim profile` times what --kernel and --launches select, whatever the program asks.
WARPSIM_API CUresult cuProfilerStart() {
  return call([] { context(); });
}
WARPSIM_API CUresult cuProfilerStop() {
  return call([] { context(); });
}
