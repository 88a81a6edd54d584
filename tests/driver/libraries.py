"""libcuda and libcublas through ctypes, for tests that run under warpsim."""

import ctypes
from ctypes import byref, c_size_t, c_uint64, c_void_p


class CallError(Exception):
    def __init__(self, name, code):
        super().__init__(f"{name} returned {code}")
        self.code = code


class Library:
    """`library.Name(...)` calls PREFIXName, and raises unless it succeeds. Python's integers are passed in 64 bits."""

    def __init__(self, file, prefix):
        self.raw, self._prefix = ctypes.CDLL(file), prefix

    def __getattr__(self, name):
        def call(*arguments):
            function = getattr(self.raw, self._prefix + name)
            if code := function(*(c_uint64(each) if isinstance(each, int) else each for each in arguments)):
                raise CallError(name, code)

        return call


cu = Library("libcuda.so.1", "cu")


def result(call, *arguments, kind=c_void_p):
    """What a call writes through its first argument."""
    value = kind()
    call(byref(value), *arguments)
    return value.value


def code_of(call, *arguments):
    try:
        call(*arguments)
    except CallError as error:
        return error.code
    return 0


def start():
    cu.Init(0)
    context = result(cu.DevicePrimaryCtxRetain, 0)
    cu.CtxSetCurrent(context)
    return context


def upload(kind, values):
    array = (kind * len(values))(*values)
    address = result(cu.MemAlloc_v2, ctypes.sizeof(array))
    cu.MemcpyHtoD_v2(address, array, c_size_t(ctypes.sizeof(array)))
    return address


def download(kind, address, count):
    array = (kind * count)()
    cu.MemcpyDtoH_v2(array, address, ctypes.sizeof(array))
    return list(array)
