"""The driver API, call by call. Run it under warpsim."""

import ctypes
import struct
import tempfile
import unittest
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint, c_uint8, c_uint64, c_void_p
from pathlib import Path

from libraries import code_of, cu, download, result, start, upload

INVALID_VALUE, NOT_INITIALIZED, INVALID_CONTEXT, INVALID_PTX, FILE_NOT_FOUND = 1, 3, 201, 218, 301
INVALID_DEVICE, INVALID_HANDLE, NOT_FOUND, NOT_READY, ILLEGAL_ADDRESS = 101, 400, 500, 600, 700
HOST, DEVICE, ARRAY = 1, 2, 3

HEADER = b".version 8.8\n.target sm_90\n.address_size 64\n"
STORE = (
    HEADER
    + b"""
.visible .global .u32 bias = 100;
.visible .entry store(.param .u64 out, .param .u32 value) {
  .reg .b32 r, b; .reg .b64 d;
  ld.param.u64 d, [out]; ld.param.u32 r, [value]; ld.global.u32 b, [bias];
  add.u32 r, r, b; mad.wide.u32 d, %tid.x, 4, d; st.global.u32 [d], r;
}
.visible .entry sample(.param .u64 out, .param .u64 texture) {
  .reg .f32 f<4>; .reg .b64 d;
  ld.param.u64 d, [texture]; tex.2d.v4.f32.f32 {f0, f1, f2, f3}, [d, {1.0, 1.0}];
  ld.param.u64 d, [out]; st.f32 [d], f0;
}"""
)
CALLER = (
    HEADER
    + b""".extern .func (.param .b32 r) seven();
.visible .entry store(.param .u64 out, .param .u32 value) {
  .reg .b32 r; .reg .b64 d; .param .b32 p;
  call (p), seven; ld.param.b32 r, [p]; ld.param.u64 d, [out]; st.u32 [d], r;
}"""
)
CALLEE = HEADER + b".visible .func (.param .b32 r) seven() { st.param.b32 [r], 7; }"

BEFORE_INIT = code_of(cu.DeviceGetCount, byref(c_int()))
PRIMARY = start()


def pointers(*values):
    array = (c_void_p * len(values))(*map(ctypes.addressof, values))
    array.values = values
    return array


def launch(function, *values, stream=None):
    cu.LaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, pointers(*values), None)


def function_of(image, name=b"store"):
    return result(cu.ModuleGetFunction, result(cu.ModuleLoadData, image), name)


def stored_by(function):
    out = upload(c_uint, [0])
    launch(function, c_uint64(out), c_uint(5))
    return download(c_uint, out, 1)[0]


def copy_2d(source, destination, width, height):
    """Each side is (x, y, memory type, host, device, array, pitch)."""
    cu.Memcpy2D_v2(struct.pack("NNiPPPN NNiPPPN NN", *source, *destination, width, height))


class Starting(unittest.TestCase):
    def test_calls_need_init(self):
        self.assertEqual(BEFORE_INIT, NOT_INITIALIZED)

    def test_errors_have_names_and_words(self):
        name, text = c_char_p(), c_char_p()
        cu.GetErrorName(2, byref(name))
        cu.GetErrorString(2, byref(text))
        self.assertEqual((name.value, text.value), (b"CUDA_ERROR_OUT_OF_MEMORY", b"out of memory"))
        self.assertEqual(code_of(cu.GetErrorName, 12345, byref(name)), INVALID_VALUE)

    def test_procedures_are_found_by_version(self):
        for name, version, flags, symbol in [
            ("cuMemAlloc", 2000, 0, "cuMemAlloc"),
            ("cuMemAlloc", 3020, 0, "cuMemAlloc_v2"),
            ("cuCtxCreate", 12000, 0, "cuCtxCreate_v3"),
            ("cuCtxCreate", 13000, 0, "cuCtxCreate_v4"),
            ("cuCtxSynchronize", 12090, 0, "cuCtxSynchronize"),
            ("cuCtxSynchronize", 13000, 0, "cuCtxSynchronize_v2"),
            ("cuMemcpyHtoD", 7000, 2, "cuMemcpyHtoD_v2_ptds"),
            ("cuLaunchKernel", 7000, 2, "cuLaunchKernel_ptsz"),
            ("cuInit", 2000, 2, "cuInit"),
        ]:
            found = c_void_p()
            cu.GetProcAddress_v2(name.encode(), byref(found), version, flags, None)
            self.assertEqual(found.value, ctypes.cast(getattr(cu.raw, symbol), c_void_p).value, symbol)
        status = c_int()
        cu.GetProcAddress_v2(b"cuNothing", byref(found), 13000, 0, byref(status))
        self.assertEqual((found.value, status.value), (None, 1))

    def test_a_bus_id_may_be_written_in_short(self):
        for text in b"0000:01:00.0", b"00000000:01:00.0", b"0:1:0", b"01:00.0":
            self.assertEqual(result(cu.DeviceGetByPCIBusId, text, kind=c_int), 0, text)
        self.assertEqual(code_of(cu.DeviceGetByPCIBusId, byref(c_int()), b"0000:7f:00.0"), INVALID_DEVICE)


class Contexts(unittest.TestCase):
    def test_they_form_a_stack(self):
        address, made = result(cu.MemAlloc_v2, 4), result(cu.CtxCreate_v2, 0, 0)
        self.assertEqual(result(cu.CtxPopCurrent_v2), made)
        self.assertEqual(result(cu.CtxPopCurrent_v2), PRIMARY)
        self.assertEqual(code_of(cu.MemAlloc_v2, byref(c_void_p()), 4), INVALID_CONTEXT)
        cu.MemFree_v2(address)
        cu.CtxPushCurrent_v2(PRIMARY)
        cu.CtxDestroy_v2(made)
        self.assertEqual(code_of(cu.CtxPushCurrent_v2, made), INVALID_CONTEXT)

    def test_a_fault_sticks_to_its_own(self):
        made = result(cu.CtxCreate_v4, None, 0, 0)
        launch(function_of(STORE), c_uint64(16), c_uint(0))
        self.assertEqual(code_of(cu.CtxSynchronize), ILLEGAL_ADDRESS)
        self.assertEqual(code_of(cu.MemAlloc_v2, byref(c_void_p()), 4), ILLEGAL_ADDRESS)
        cu.CtxDestroy_v2(made)
        self.assertEqual(stored_by(function_of(STORE)), 105)

    def test_the_runtime_shares_them(self):
        address = c_void_p()
        self.assertEqual(ctypes.CDLL("libcudart.so.13").cudaMalloc(byref(address), c_size_t(40)), 0)
        self.assertEqual(result(cu.PointerGetAttribute, 1, address), PRIMARY)


class Code(unittest.TestCase):
    def test_a_module_has_variables(self):
        module = result(cu.ModuleLoadData, STORE)
        cu.MemsetD32_v2(result(cu.ModuleGetGlobal_v2, None, module, b"bias"), 20, 1)
        function = result(cu.ModuleGetFunction, module, b"store")
        self.assertEqual(stored_by(function), 25)
        self.assertEqual(code_of(cu.ModuleGetFunction, byref(c_void_p()), module, b"absent"), NOT_FOUND)
        cu.ModuleUnload(module)
        self.assertEqual(code_of(stored_by, function), INVALID_HANDLE)

    def test_a_library_gives_kernels_to_launch(self):
        library = result(cu.LibraryLoadData, STORE, None, None, 0, None, None, 0)
        self.assertEqual(result(cu.LibraryGetKernelCount, library, kind=c_uint), 2)
        self.assertEqual(stored_by(result(cu.LibraryGetKernel, library, b"store")), 105)

    def test_a_file_may_have_a_byte_order_mark_and_crlf(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "é.ptx")
            self.assertEqual(code_of(cu.ModuleLoad, byref(c_void_p()), bytes(path)), FILE_NOT_FOUND)
            path.write_bytes(b"\xef\xbb\xbf" + STORE.replace(b"\n", b"\r\n"))
            module = result(cu.ModuleLoad, bytes(path))
        self.assertEqual(stored_by(result(cu.ModuleGetFunction, module, b"store")), 105)

    def test_an_error_goes_to_the_log(self):
        log = ctypes.create_string_buffer(200)
        options, values = (c_int * 2)(5, 6), (c_void_p * 2)(ctypes.addressof(log), len(log))
        code = code_of(cu.ModuleLoadDataEx, byref(c_void_p()), HEADER + b"oops", 2, options, values)
        self.assertEqual(
            (code, log.value), (INVALID_PTX, b"PTX line 4: expected a function or a variable, but found `oops`")
        )
        self.assertEqual(values[1], len(log.value))

    def link(self, *units):
        state, image = c_void_p(), c_void_p()
        cu.LinkCreate_v2(0, None, None, byref(state))
        self.addCleanup(cu.LinkDestroy, state)
        for unit in units:
            cu.LinkAddData_v2(state, 1, unit, len(unit), None, 0, None, None)
        cu.LinkComplete(state, byref(image), None)
        return image

    def test_units_link(self):
        self.assertEqual(stored_by(function_of(self.link(CALLER, CALLEE))), 7)
        self.assertEqual(code_of(self.link, CALLEE, CALLEE), INVALID_PTX)

    def test_every_form_of_launch(self):
        function, out = function_of(STORE), upload(c_uint, [0] * 4)
        buffer, size = ctypes.create_string_buffer(struct.pack("QI", out, 1)), c_size_t(12)
        extra = (c_void_p * 5)(1, ctypes.addressof(buffer), 2, ctypes.addressof(size), 0)
        cu.LaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, None, extra)
        cu.LaunchKernelEx(
            struct.pack("7IPPI", *[1] * 6, 0, 0, 0, 0), function, pointers(c_uint64(out + 4), c_uint(2)), None
        )
        cu.LaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 0, None, pointers(c_uint64(out + 8), c_uint(3)))
        cu.FuncSetBlockShape(function, 1, 1, 1)
        cu.ParamSetv(function, 0, byref(c_uint64(out + 12)), 8)
        cu.ParamSeti(function, 8, 4)
        cu.LaunchGrid(function, 1, 1)
        self.assertEqual(download(c_uint, out, 4), [101, 102, 103, 104])
        self.assertEqual(code_of(cu.LaunchKernel, function, 1, 1, 1, 2048, 1, 1, 0, None, None, extra), INVALID_VALUE)

    def test_occupancy(self):
        grid, block = c_int(), c_int()
        cu.OccupancyMaxPotentialBlockSize(byref(grid), byref(block), function_of(STORE), None, 0, 0)
        self.assertEqual((grid.value, block.value), (2 * result(cu.DeviceGetAttribute, 16, 0, kind=c_int), 1024))


class Memory(unittest.TestCase):
    def test_pitched_copies_and_fills(self):
        rows, host = upload(c_uint8, range(12)), (c_uint8 * 4)()
        cu.MemsetD2D8_v2(rows + 1, 4, 99, 1, 3)
        copy_2d((1, 1, DEVICE, 0, rows, 0, 4), (0, 0, HOST, ctypes.addressof(host), 0, 0, 2), 2, 2)
        self.assertEqual(list(host), [99, 6, 99, 10])
        self.assertEqual(code_of(download, c_uint8, rows, 13), INVALID_VALUE)

    def test_pointers_know_their_allocation(self):
        pinned, managed = result(cu.MemAllocHost_v2, 64), result(cu.MemAllocManaged, 64, 1)
        self.assertEqual(result(cu.PointerGetAttribute, 2, pinned, kind=c_uint), HOST)
        self.assertEqual(result(cu.PointerGetAttribute, 8, managed, kind=c_uint), 1)
        self.assertEqual(result(cu.MemGetAddressRange_v2, None, managed + 9), managed)
        cu.MemAdvise(managed, 64, 1, 0)
        self.assertEqual(result(cu.MemRangeGetAttribute, 4, 1, managed, 64, kind=c_int), 1)
        self.assertEqual(code_of(cu.MemFree_v2, pinned), INVALID_VALUE)

    def test_pools(self):
        pool, address = result(cu.DeviceGetMemPool, 0), result(cu.MemAllocAsync, 1000, None)
        used = c_uint64()
        cu.MemPoolGetAttribute(pool, 7, byref(used))
        self.assertEqual(used.value, 1000)
        cu.MemFreeAsync(address, None)

    def test_physical_memory_mapped_twice(self):
        size = 2 << 20
        physical = result(cu.MemCreate, size, struct.pack("4i16x", 1, 0, 1, 0), 0)
        base = result(cu.MemAddressReserve, 2 * size, 0, 0, 0)
        for address in base, base + size:
            cu.MemMap(address, size, 0, physical, 0)
        cu.MemRelease(physical)
        cu.MemSetAccess(base, 2 * size, struct.pack("3i", 1, 0, 3), 1)
        launch(function_of(STORE), c_uint64(base), c_uint(1))
        self.assertEqual(download(c_uint, base + size, 1), [101])
        cu.MemUnmap(base, 2 * size)
        cu.MemAddressFree(base, 2 * size)

    def test_a_texture_filters_an_array(self):
        array, texels = result(cu.ArrayCreate_v2, struct.pack("NNiI", 2, 2, 0x20, 1)), (c_float * 4)(1, 2, 3, 6)
        copy_2d((0, 0, HOST, ctypes.addressof(texels), 0, 0, 8), (0, 0, ARRAY, 0, 0, array, 0), 8, 2)
        texture = result(cu.TexObjectCreate, struct.pack("iP128x", 0, array), struct.pack("4i88x", 1, 1, 1, 1), None)
        out = upload(c_float, [0])
        launch(function_of(STORE, b"sample"), c_uint64(out), c_uint64(texture))
        self.assertEqual(download(c_float, out, 1), [3])


class Streams(unittest.TestCase):
    def test_a_stream_waits_for_a_value_and_another_for_its_event(self):
        first, second, event = result(cu.StreamCreate, 1), result(cu.StreamCreate, 1), result(cu.EventCreate, 0)
        flag = result(cu.MemAllocHost_v2, 4)
        c_uint.from_address(flag).value = 0
        seen = []
        callback = ctypes.CFUNCTYPE(None, c_void_p)(lambda _: seen.append(c_uint.from_address(flag).value))
        cu.StreamWaitValue32_v2(first, flag, 1, 0)
        cu.StreamWriteValue32_v2(first, flag, 2, 0)
        cu.EventRecord(event, first)
        cu.StreamWaitEvent(second, event, 0)
        cu.LaunchHostFunc(second, callback, None)
        self.assertEqual(code_of(cu.StreamQuery, second), NOT_READY)
        c_uint.from_address(flag).value = 1
        cu.StreamSynchronize(second)
        self.assertEqual(seen, [2])


if __name__ == "__main__":
    unittest.main()
