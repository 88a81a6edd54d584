"""What `check` and `profile` make of cuBLAS, and that code built under warpsim keeps its PTX."""

import shutil
import sys
import unittest
from pathlib import Path

from harness import TestCase, runs_nvcc_under_warpsim, warpsim

HERE = Path(__file__).parent
PRELUDE = f"""
import sys; sys.path.insert(0, {str(HERE)!r})
from cublas_calls import *
x, y = floats(1, 2, 3, 4), result(cu.MemAlloc_v2, 16)
"""
READ_Y = """
from driver_calls import *
increment = b".entry k(.param .u64 p) { .reg .b64 d, v; ld.param.u64 d, [p];"
increment += b"ld.u64 v, [d]; add.u64 v, v, 1; st.u64 [d], v; }"
launch(function_of(HEADER + increment, b"k"), c_uint64(y))
download(c_float, y, 2)
"""


def script(statements):
    return sys.executable, "-c", PRELUDE + statements


class Cublas(TestCase):
    def errors(self, statements):
        _, report = self.report("check", *script(statements))
        return [finding["kind"] for finding in report["findings"] if finding["kind"] != "leak"]

    def test_check_counts_its_writes(self):
        self.assertEqual(self.errors(READ_Y), ["uninitialized"])
        self.assertEqual(self.errors("blas.Scopy_v2(HANDLE, 4, x, 1, y, 1)" + READ_Y), [])

    def test_check_counts_its_reads(self):
        racing = "s = result(cu.StreamCreate, 1); blas.Scopy_v2(HANDLE, 4, x, 1, y, 1); cu.MemsetD32Async(x, 0, 4, s)"
        self.assertEqual(self.errors(racing), ["race"])
        self.assertEqual(self.errors("blas.Scopy_v2(HANDLE, 5, x, 1, y, 1)"), ["out-of-bounds"])

    def test_profile_lists_it_as_not_timed(self):
        process = warpsim("profile", *script("for _ in 1, 2: blas.Scopy_v2(HANDLE, 4, x, 1, y, 1)"))
        self.assertRegex(process.stderr, r"Not timed +cublasScopy \(2 calls\)")


class Compilers(TestCase):
    SOURCE = 'extern "C" __global__ void store(unsigned* out, unsigned value) { *out = value * 3; }'

    def stored(self, statements):
        process = warpsim(
            "run", *script(f"from driver_calls import *\n{statements}\nprint(stored_by(function_of(image)))")
        )
        self.assertEqual(process.returncode, 0, process.stderr)
        return int(process.stdout)

    @runs_nvcc_under_warpsim
    def test_nvcc_keeps_ptx_for_the_native_card(self):
        source, cubin = self.scratch / "store.cu", self.scratch / "store.cubin"
        source.write_text(self.SOURCE)
        built = warpsim("run", shutil.which("nvcc"), "-cubin", "-arch=native", source, "-o", cubin)
        self.assertEqual(built.returncode, 0, built.stderr)
        self.assertEqual(self.stored(f"image = open({str(cubin)!r}, 'rb').read()"), 15)


if __name__ == "__main__":
    unittest.main()
