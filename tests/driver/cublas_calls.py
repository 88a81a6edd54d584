"""cuBLAS against sums written out in Python. Run it under warpsim."""

import itertools
import math
import struct
import unittest
from ctypes import byref, c_double, c_float, c_int, c_int8, c_uint16, c_uint64

from libraries import Library, code_of, cu, download, result, start, upload

INVALID_VALUE, NOT_SUPPORTED = 7, 15

start()
blas = Library("libcublas.so.13", "cublas")
HANDLE = result(blas.Create_v2)
ONE, ZERO = byref(c_float(1)), byref(c_float(0))


def floats(*values):
    return upload(c_float, values)


def halves(*values):
    return upload(c_uint16, struct.unpack(f"{len(values)}H", struct.pack(f"{len(values)}e", *values)))


def reduced(call, *arguments, kind=c_float):
    value = kind()
    call(HANDLE, *arguments, byref(value))
    return value.value


class Vectors(unittest.TestCase):
    def test_increments_may_skip_or_run_backwards(self):
        y = floats(10, 20, 30, 40, 50)
        blas.Saxpy_v2(HANDLE, 3, byref(c_float(2)), floats(1, 2, 3), -1, y, 2)
        self.assertEqual(download(c_float, y, 5), [16, 20, 34, 40, 52])

    def test_scale_copy_and_swap(self):
        x, y = floats(1, 2), floats(3, 4)
        blas.Sswap_v2(HANDLE, 2, x, 1, y, 1)
        blas.Sscal_v2(HANDLE, 2, byref(c_float(10)), x, 1)
        blas.Scopy_v2(HANDLE, 1, x, 1, y, 1)
        self.assertEqual(download(c_float, x, 2) + download(c_float, y, 2), [30, 40, 30, 2])

    def test_reductions(self):
        x = floats(3, -4, 0, 4)
        self.assertEqual(reduced(blas.Sdot_v2, 4, x, 1, x, 1), 41)
        self.assertEqual(reduced(blas.Sasum_v2, 4, x, 1), 11)
        self.assertEqual(reduced(blas.Isamax_v2, 4, x, 1, kind=c_int), 2)
        self.assertEqual(reduced(blas.Isamin_v2, 4, x, 1, kind=c_int), 3)
        self.assertEqual(reduced(blas.Scnrm2_v2, 1, x, 1), 5)
        self.assertEqual(
            reduced(blas.Dnrm2_v2, 2, upload(c_double, [3 * 2.0**600, 4 * 2.0**600]), 1, kind=c_double), 5 * 2.0**600
        )

    def test_the_device_can_hold_scalars_and_results(self):
        handle, out = result(blas.Create_v2), floats(0, 0)
        self.assertEqual(code_of(blas.Sscal_v2, handle, 1, out, out, 1), INVALID_VALUE)
        blas.SetPointerMode_v2(handle, 1)
        blas.Cdotc_v2(handle, 1, floats(1, 2), 1, floats(3, 4), 1, out)
        blas.Csscal_v2(handle, 1, floats(2), out, 1)
        self.assertEqual(download(c_float, out, 2), [22, -4])


class Matrices(unittest.TestCase):
    def test_gemm_with_each_transpose_and_padding(self):
        m, n, k, pitch = 3, 2, 4, 5
        a, b, c = [(7 * i) % 11 for i in range(20)], [(5 * i) % 13 for i in range(20)], list(range(10))
        for turn_a, turn_b in itertools.product((0, 1), repeat=2):
            expected, out = list(c), floats(*c)
            for i, j in itertools.product(range(m), range(n)):
                terms = (
                    a[i * pitch + p if turn_a else p * pitch + i] * b[p * pitch + j if turn_b else j * pitch + p]
                    for p in range(k)
                )
                expected[j * pitch + i] = 2 * sum(terms) + 3 * c[j * pitch + i]
            alpha, beta = byref(c_float(2)), byref(c_float(3))
            blas.Sgemm_v2(
                HANDLE, turn_a, turn_b, m, n, k, alpha, floats(*a), pitch, floats(*b), pitch, beta, out, pitch
            )
            self.assertEqual(download(c_float, out, 10), expected)

    def test_a_zero_beta_leaves_the_result_unread(self):
        out = floats(math.nan, math.nan)
        blas.Sgemv_v2(HANDLE, 1, 3, 2, ONE, floats(1, 2, 3, 4, 5, 6), 3, floats(1, 10, 100), 1, ZERO, out, 1)
        self.assertEqual(download(c_float, out, 2), [321, 654])

    def test_batches(self):
        a, b, out = floats(2, 3), floats(5, 7), floats(0, 0)
        blas.SgemmStridedBatched(HANDLE, 0, 0, 1, 1, 1, ONE, a, 1, 1, b, 1, 0, ZERO, out, 1, 1, 2)
        self.assertEqual(download(c_float, out, 2), [10, 15])
        lists = [upload(c_uint64, each) for each in ([a + 4, a], [b, b + 4], [out, out + 4])]
        blas.SgemmBatched(HANDLE, 0, 0, 1, 1, 1, ONE, lists[0], 1, lists[1], 1, ZERO, lists[2], 1, 2)
        self.assertEqual(download(c_float, out, 2), [15, 14])

    def test_mixed_types(self):
        out = floats(0)
        blas.GemmEx(HANDLE, 0, 0, 1, 1, 2, ONE, halves(0.5, 2048), 2, 1, halves(3, 64), 2, 2, ZERO, out, 0, 1, 68, -1)
        self.assertEqual(download(c_float, out, 1), [131073.5])
        small = upload(c_int8, [-128, 127])
        blas.GemmEx(
            HANDLE, 0, 0, 1, 1, 2, byref(c_int(2)), small, 3, 1, small, 3, 2, byref(c_int(0)), out, 10, 1, 72, -1
        )
        self.assertEqual(download(c_int, out, 1), [2 * (128**2 + 127**2)])

    def test_outer_product_and_transposed_sum(self):
        a, out = floats(0, 0, 0, 0), floats(0, 0, 0, 0)
        blas.Sger_v2(HANDLE, 2, 2, ONE, floats(1, 2), 1, floats(3, 5), 1, a, 2)
        blas.Sgeam(HANDLE, 1, 0, 2, 2, ONE, a, 2, ZERO, None, 2, out, 2)
        self.assertEqual(download(c_float, out, 4), [3, 5, 6, 10])

    def test_a_graph_replays_a_call(self):
        handle, stream, x = result(blas.Create_v2), result(cu.StreamCreate, 0), floats(1)
        blas.SetStream_v2(handle, stream)
        cu.StreamBeginCapture_v2(stream, 0)
        blas.Sscal_v2(handle, 1, byref(c_float(3)), x, 1)
        graph = c_uint64()
        cu.StreamEndCapture(stream, byref(graph))
        executable = result(cu.GraphInstantiateWithFlags, graph, 0)
        for _ in range(2):
            cu.GraphLaunch(executable, stream)
        self.assertEqual(download(c_float, x, 1), [9])

    def test_refusals(self):
        x = floats(0)
        self.assertEqual(code_of(blas.Sgemm_v2, HANDLE, 0, 0, 2, 1, 1, ONE, x, 1, x, 1, ONE, x, 2), INVALID_VALUE)
        self.assertEqual(code_of(blas.Strsm_v2, HANDLE), NOT_SUPPORTED)


if __name__ == "__main__":
    unittest.main()
