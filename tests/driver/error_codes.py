"""Prints the driver's answer to each of many mistakes. error_codes.out is what an H200 printed."""

import struct
from ctypes import addressof, byref, c_int, c_uint8, c_uint64, c_void_p

from libraries import code_of, cu, result, start

PTX = b""".version 8.0\n.target sm_90\n.address_size 64
.visible .global .u32 variable;
.visible .entry plain(.param .u64 unused) { ret; }
.visible .entry bounded() .maxntid 64 { ret; }
.visible .entry exact() .reqntid 64 { ret; }"""

out = byref((c_uint8 * 256)())
second = byref(c_uint64())


def show(mistake, call, *arguments):
    print(f"{mistake}: {code_of(call, *arguments)}", flush=True)


def devices():
    show("unknown flags at the start", cu.Init, 1)
    show("a device that is not there", cu.DeviceGet, out, 99)
    show("no place for the device", cu.DeviceGet, None, 0)
    show("an unknown attribute", cu.DeviceGetAttribute, out, 9999, 0)
    show("an attribute of no device", cu.DeviceGetAttribute, out, 1, 99)
    show("the name of no device", cu.DeviceGetName, out, 64, 99)
    show("a bad bus id", cu.DeviceGetByPCIBusId, out, b"nonsense")
    show("the primary context of no device", cu.DevicePrimaryCtxRetain, out, 99)
    show("a context with unknown flags", cu.CtxCreate_v2, out, 1 << 20, 0)
    show("destroying no context", cu.CtxDestroy_v2, None)
    show("pushing no context", cu.CtxPushCurrent_v2, None)
    show("an unknown limit", cu.CtxGetLimit, out, 99)
    show("setting an unknown limit", cu.CtxSetLimit, 99, 1)
    show("too large a stack", cu.CtxSetLimit, 0, 1 << 40)
    show("an unknown cache preference", cu.CtxSetCacheConfig, 9)
    show("peer access to itself", cu.CtxEnablePeerAccess, result(cu.CtxGetCurrent), 0)
    show("ending peer access to itself", cu.CtxDisablePeerAccess, result(cu.CtxGetCurrent))


def without_a_context():
    context = result(cu.CtxPopCurrent_v2)
    show("popping no context", cu.CtxPopCurrent_v2, out)
    show("no context: its device", cu.CtxGetDevice, out)
    show("no context: waiting", cu.CtxSynchronize)
    show("no context: free memory", cu.MemGetInfo_v2, out, second)
    show("no context: pinned memory", cu.MemAllocHost_v2, out, 16)
    show("no context: a stream", cu.StreamCreate, out, 0)
    show("no context: an event", cu.EventCreate, out, 0)
    show("no context: a module", cu.ModuleLoadData, out, PTX)
    show("no context: a library", cu.LibraryLoadData, out, PTX, None, None, 0, None, None, 0)
    show("no context: the default stream", cu.StreamSynchronize, None)
    show("no context: a graph", cu.GraphCreate, out, 0)
    cu.CtxPushCurrent_v2(context)


def memory():
    block, pinned, host = result(cu.MemAlloc_v2, 1000), result(cu.MemAllocHost_v2, 1000), (c_uint8 * 8192)()
    show("allocating nothing", cu.MemAlloc_v2, out, 0)
    show("allocating too much", cu.MemAlloc_v2, out, 1 << 50)
    show("no place for the address", cu.MemAlloc_v2, None, 4)
    show("pinning nothing", cu.MemAllocHost_v2, out, 0)
    show("pinning with unknown flags", cu.MemHostAlloc, out, 4, 64)
    show("no managed bytes", cu.MemAllocManaged, out, 0, 1)
    show("managed with no flags", cu.MemAllocManaged, out, 4, 0)
    show("a pitch for odd elements", cu.MemAllocPitch_v2, out, second, 16, 16, 3)
    show("a pitch for no rows", cu.MemAllocPitch_v2, out, second, 16, 0, 4)
    show("freeing null", cu.MemFree_v2, 0)
    show("freeing inside", cu.MemFree_v2, block + 4)
    show("freeing the host's own", cu.MemFree_v2, host)
    show("freeing null as pinned", cu.MemFreeHost, None)
    show("freeing device memory as pinned", cu.MemFreeHost, block)
    show("copying past the end", cu.MemcpyHtoD_v2, block + 999, host, 2)
    show("copying to null", cu.MemcpyHtoD_v2, 0, host, 2)
    show("copying from null", cu.MemcpyHtoD_v2, block, None, 2)
    show("copying nothing to null", cu.MemcpyHtoD_v2, 0, None, 0)
    show("copying to pinned as device", cu.MemcpyHtoD_v2, pinned, host, 2)
    show("copying to the host's own as device", cu.MemcpyHtoD_v2, host, pinned, 2)
    show("copying from the host's own as device", cu.MemcpyDtoD_v2, block, host, 2)
    show("filling misaligned words", cu.MemsetD32_v2, block + 2, 0, 1)
    show("filling past the end", cu.MemsetD32_v2, block, 0, 251)
    show("filling the host's own", cu.MemsetD8_v2, host, 0, 1)
    show("filling rows wider than their pitch", cu.MemsetD2D8_v2, block, 4, 0, 8, 2)
    show("the range of the host's own", cu.MemGetAddressRange_v2, out, second, host)
    show("an attribute of the host's own", cu.PointerGetAttribute, out, 2, host)
    show("the host's address of device memory", cu.PointerGetAttribute, out, 4, block)
    show("the device's address of the host's own", cu.MemHostGetDevicePointer_v2, out, host, 0)
    show("the device's address with flags", cu.MemHostGetDevicePointer_v2, out, pinned, 1)
    show("unregistering what is not registered", cu.MemHostUnregister, host)
    show("registering nothing", cu.MemHostRegister_v2, host, 0, 0)
    show("registering pinned memory", cu.MemHostRegister_v2, pinned, 100, 0)
    cu.MemHostRegister_v2(host, 100, 0)
    show("registering twice", cu.MemHostRegister_v2, host, 100, 0)
    show("unregistering inside", cu.MemHostUnregister, addressof(host) + 8)
    cu.MemHostUnregister(host)
    show("prefetching device memory", cu.MemPrefetchAsync, block, 100, 0, None)
    show("advice on device memory", cu.MemAdvise, block, 100, 1, 0)
    show("reserving an odd size", cu.MemAddressReserve, out, 1000, 0, 0, 0)
    show("creating an odd size", cu.MemCreate, out, 1000, struct.pack("4i16x", 1, 0, 1, 0), 0)
    show("unmapping an allocation", cu.MemUnmap, block, 2 << 20)
    show("an array of three channels", cu.ArrayCreate_v2, out, struct.pack("NNiI", 2, 2, 0x20, 3))
    show("an array of no width", cu.ArrayCreate_v2, out, struct.pack("NNiI", 0, 2, 0x20, 1))
    show("destroying no array", cu.ArrayDestroy, None)
    show("freeing nothing in a stream", cu.MemFreeAsync, 0, None)
    show("allocating nothing in a stream", cu.MemAllocAsync, out, 0, None)
    show("destroying the default pool", cu.MemPoolDestroy, result(cu.DeviceGetDefaultMemPool, 0))
    cu.MemFree_v2(block)
    show("freeing twice", cu.MemFree_v2, block)


def code():
    show("loading null", cu.ModuleLoadData, out, None)
    show("loading empty text", cu.ModuleLoadData, out, b"")
    show("loading other text", cu.ModuleLoadData, out, b"int main() {}")
    show("unloading null", cu.ModuleUnload, None)
    module = result(cu.ModuleLoadData, PTX)
    show("a function of null", cu.ModuleGetFunction, out, None, b"plain")
    show("a function with no name", cu.ModuleGetFunction, out, module, None)
    show("a function with an empty name", cu.ModuleGetFunction, out, module, b"")
    show("a variable as a function", cu.ModuleGetFunction, out, module, b"variable")
    show("a variable with no place", cu.ModuleGetGlobal_v2, None, None, module, b"variable")

    plain, bounded, exact = (result(cu.ModuleGetFunction, module, name) for name in (b"plain", b"bounded", b"exact"))
    value = c_uint64()
    given = (c_void_p * 1)(addressof(value))
    size = c_uint64(8)
    extra = (c_void_p * 5)(1, addressof(value), 2, addressof(size), 0)
    show("an unknown attribute of a function", cu.FuncGetAttribute, out, 999, plain)
    show("an attribute of null", cu.FuncGetAttribute, out, 0, None)
    show("setting the registers", cu.FuncSetAttribute, plain, 4, 32)
    show("allowing too much shared memory", cu.FuncSetAttribute, plain, 8, 1 << 20)
    show("a carve-out past 100", cu.FuncSetAttribute, plain, 9, 101)
    show("a parameter past the last", cu.FuncGetParamInfo, plain, 1, out, second)
    show("occupancy of no threads", cu.OccupancyMaxActiveBlocksPerMultiprocessor, out, plain, 0, 0)
    show("occupancy of too many threads", cu.OccupancyMaxActiveBlocksPerMultiprocessor, out, plain, 2048, 0)
    show("launching null", cu.LaunchKernel, None, 1, 1, 1, 1, 1, 1, 0, None, given, None)
    show("launching no blocks", cu.LaunchKernel, plain, 0, 1, 1, 1, 1, 1, 0, None, given, None)
    show("launching too tall a grid", cu.LaunchKernel, plain, 1, 65536, 1, 1, 1, 1, 0, None, given, None)
    show("launching too deep a block", cu.LaunchKernel, plain, 1, 1, 1, 1, 1, 65, 0, None, given, None)
    show("launching with too much shared", cu.LaunchKernel, plain, 1, 1, 1, 1, 1, 1, 49153, None, given, None)
    show("launching with no parameters", cu.LaunchKernel, plain, 1, 1, 1, 1, 1, 1, 0, None, None, None)
    show("launching with parameters twice", cu.LaunchKernel, plain, 1, 1, 1, 1, 1, 1, 0, None, given, extra)
    size.value = 64
    show("launching with too long a buffer", cu.LaunchKernel, plain, 1, 1, 1, 1, 1, 1, 0, None, None, extra)
    show("launching past the bound", cu.LaunchKernel, bounded, 1, 1, 1, 65, 1, 1, 0, None, None, None)
    show("launching another size than required", cu.LaunchKernel, exact, 1, 1, 1, 32, 1, 1, 0, None, None, None)
    show("cooperating in too many blocks", cu.LaunchCooperativeKernel, plain, 99999, 1, 1, 32, 1, 1, 0, None, given)


def streams():
    stream, event, untimed = result(cu.StreamCreate, 0), result(cu.EventCreate, 0), result(cu.EventCreate, 2)
    show("a stream with unknown flags", cu.StreamCreate, out, 8)
    show("an event with unknown flags", cu.EventCreate, out, 64)
    show("a timed event for other processes", cu.EventCreate, out, 4)
    show("destroying the default stream", cu.StreamDestroy_v2, None)
    show("destroying no event", cu.EventDestroy_v2, None)
    show("recording no event", cu.EventRecord, None, stream)
    show("waiting for no event", cu.StreamWaitEvent, stream, None, 0)
    show("waiting with unknown flags", cu.StreamWaitEvent, stream, event, 8)
    show("the time of an event never recorded", cu.EventElapsedTime, out, event, event)
    cu.EventRecord(untimed, stream)
    cu.EventSynchronize(untimed)
    show("the time of an untimed event", cu.EventElapsedTime, out, untimed, untimed)
    show("no host function", cu.LaunchHostFunc, stream, None, None)
    show("writing a misaligned value", cu.StreamWriteValue32_v2, stream, result(cu.MemAlloc_v2, 8) + 2, 0, 0)
    show("a graph with flags", cu.GraphCreate, out, 1)
    show("capturing the default stream", cu.StreamBeginCapture_v2, None, 0)
    show("ending no capture", cu.StreamEndCapture, stream, out)
    cu.StreamBeginCapture_v2(stream, 0)
    show("capturing twice", cu.StreamBeginCapture_v2, stream, 0)
    show("asking about the default stream in a capture", cu.StreamIsCapturing, None, byref(c_int()))
    show("waiting in a capture", cu.StreamSynchronize, stream)
    show("ending a broken capture", cu.StreamEndCapture, stream, out)
    show("launching no graph", cu.GraphLaunch, None, stream)


start()
for group in devices, without_a_context, memory, code, streams:
    group()
