"""cuda-bindings: NVRTC makes a cubin, and the driver API loads and launches it."""

import ctypes

import numpy as np
from cuda.bindings import driver, nvrtc

SOURCE = b'extern "C" __global__ void square(float* values) { values[threadIdx.x] *= values[threadIdx.x]; }'


def ok(returned):
    status, *values = returned
    assert status == 0, status
    return values[0] if values else None


program = ok(nvrtc.nvrtcCreateProgram(SOURCE, b"square.cu", 0, [], []))
ok(nvrtc.nvrtcCompileProgram(program, 1, [b"-arch=sm_90"]))
cubin = bytes(ok(nvrtc.nvrtcGetCUBINSize(program)))
ok(nvrtc.nvrtcGetCUBIN(program, cubin))

ok(driver.cuInit(0))
ok(driver.cuCtxSetCurrent(ok(driver.cuDevicePrimaryCtxRetain(ok(driver.cuDeviceGet(0))))))
kernel = ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(cubin)), b"square"))
x = np.arange(64, dtype=np.float32)
y, stream = np.empty_like(x), ok(driver.cuStreamCreate(0))
address = ok(driver.cuMemAllocAsync(x.nbytes, stream))
ok(driver.cuMemcpyHtoDAsync(address, x, x.nbytes, stream))
ok(driver.cuLaunchKernel(kernel, 1, 1, 1, x.size, 1, 1, 0, stream, ((int(address),), (ctypes.c_void_p,)), 0))
ok(driver.cuMemcpyDtoHAsync(y, address, x.nbytes, stream))
ok(driver.cuMemFreeAsync(address, stream))
ok(driver.cuStreamSynchronize(stream))
np.testing.assert_array_equal(y, x * x)
print("same as NumPy")
