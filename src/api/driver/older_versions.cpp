// Earlier forms of calls, which programs built with CUDA 12, and clients that look names up, still use. The forms
// with 32-bit addresses, from before CUDA 3.2, are not here.
#include "api/driver/call.hpp"

#undef cuDeviceGetUuid
#undef cuDevicePrimaryCtxRelease
#undef cuDevicePrimaryCtxReset
#undef cuDevicePrimaryCtxSetFlags
#undef cuCtxDestroy
#undef cuCtxPushCurrent
#undef cuCtxPopCurrent
#undef cuStreamDestroy
#undef cuEventDestroy
#undef cuEventElapsedTime
#undef cuMemHostRegister
#undef cuIpcOpenMemHandle
#undef cuGetProcAddress

WARPSIM_API CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) { return cuDeviceGetUuid_v2(uuid, device); }

WARPSIM_API CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return cuDevicePrimaryCtxRelease_v2(device); }

WARPSIM_API CUresult cuDevicePrimaryCtxReset(CUdevice device) { return cuDevicePrimaryCtxReset_v2(device); }

WARPSIM_API CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return cuDevicePrimaryCtxSetFlags_v2(device, flags);
}

WARPSIM_API CUresult cuCtxDestroy(CUcontext context) { return cuCtxDestroy_v2(context); }

WARPSIM_API CUresult cuCtxPushCurrent(CUcontext context) { return cuCtxPushCurrent_v2(context); }

WARPSIM_API CUresult cuCtxPopCurrent(CUcontext* context) { return cuCtxPopCurrent_v2(context); }

WARPSIM_API CUresult cuStreamDestroy(CUstream stream) { return cuStreamDestroy_v2(stream); }

WARPSIM_API CUresult cuEventDestroy(CUevent event) { return cuEventDestroy_v2(event); }

WARPSIM_API CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime_v2(milliseconds, start, end);
}

WARPSIM_API CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return cuMemHostRegister_v2(pointer, bytes, flags);
}

WARPSIM_API CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  return cuIpcOpenMemHandle_v2(address, handle, flags);
}

WARPSIM_API CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate_v4(context, nullptr, flags, device);
}

WARPSIM_API CUresult cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam* affinities, int count, unsigned flags,
                                    CUdevice device) {
  CUctxCreateParams parameters{.execAffinityParams = affinities, .numExecAffinityParams = count};
  return cuCtxCreate_v4(context, &parameters, flags, device);
}

WARPSIM_API CUresult cuGetProcAddress(const char* name, void** procedure, int version, cuuint64_t flags) {
  const CUresult result = cuGetProcAddress_v2(name, procedure, version, flags, nullptr);
  return result == CUDA_SUCCESS && *procedure == nullptr ? CUDA_ERROR_NOT_FOUND : result;
}
