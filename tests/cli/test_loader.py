"""Getting under a program, however it reaches CUDA."""

import re
import shutil
import subprocess
import sys

from cases import CASES, SUM, TestCase
from harness import ROOT, WARPSIM, program, runs_nvcc_under_warpsim, warpsim

LIBRARIES = WARPSIM.parents[1] / "lib/warpsim"


def python(script, *arguments):
    return warpsim("run", sys.executable, "-c", f"from ctypes import *; import sys; {script}", *arguments)


class Loader(TestCase):
    def test_a_static_runtime_in_a_library_that_is_loaded_late(self):
        self.assertEqual(python("print(CDLL(sys.argv[1]).tripled(14))", program("cli/plugin")).stdout, "42\n")

    def test_nvidias_libraries_are_replaced_even_by_full_path(self):
        script = "v = c_int(); CDLL(sys.argv[1]).cudaRuntimeGetVersion(byref(v)); print(v.value // 1000)"
        for major in 12, 13:
            self.assertEqual(python(script, self.scratch / f"libcudart.so.{major}.0.88").stdout, f"{major}\n")
        self.assertEqual(python("print(CDLL(sys.argv[1]).cuInit(0))", self.scratch / "libcuda.so.1").stdout, "0\n")

    def test_a_call_that_is_not_supported_fails_by_name(self):
        process = warpsim("run", CASES, "unsupported")
        self.assertEqual(process.stdout, f"{SUM}cudaErrorNotSupported\n")
        self.assertIn("cudaGraphicsMapResources is not supported", process.stderr)

    def test_a_stripped_program(self):
        stripped = shutil.copy(CASES, self.scratch)
        subprocess.run(["strip", stripped], check=True)
        self.assert_refused(["run", stripped], "stripped", "-cudart shared", status=1)

    def test_a_program_without_ptx(self):
        process = warpsim("run", program("cli/machine_code_only"))
        self.assertEqual(process.stdout, "cudaErrorNoKernelImageForDevice\n")
        self.assertRegex(process.stderr, r"\Awarpsim: .*PTX.*\n\Z")

    def test_a_program_that_could_not_be_run_is_not_called_clean(self):
        process = warpsim("check", program("cli/machine_code_only"))
        self.assertEqual(process.returncode, 1)
        self.assertIn("the check is incomplete", process.stderr)

    def test_a_check_that_saw_no_launch_says_so(self):
        self.assertIn("no launch was checked", warpsim("check", "true").stderr)
        self.assertIn("no launch was checked", warpsim("check", "--kernel", "misspelt", CASES).stderr)
        self.assertEqual(warpsim("check", CASES).stderr, "warpsim: no findings\n")

    @runs_nvcc_under_warpsim
    def test_what_is_built_under_warpsim_keeps_its_ptx(self):
        source = ROOT / "tests/cli/machine_code_only.cu"
        process = warpsim("run", "sh", "-c", 'nvcc -arch=native "$0" && ./a.out', source, cwd=self.scratch)
        self.assertEqual(process.stdout, "cudaSuccess\n", process.stderr)

    def test_a_process_that_makes_no_cuda_call_loads_only_the_loader(self):
        mapped = re.findall(rf"{re.escape(str(LIBRARIES))}/(.*)", warpsim("run", "cat", "/proc/self/maps").stdout)
        self.assertEqual(set(mapped), {"libwarpsim-loader.so"})

    def test_the_libraries_export_cudas_symbols_and_nothing_else(self):
        for name in "libcuda.so.1", "libcudart.so.12", "libcudart.so.13":
            symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", LIBRARIES / name], text=True).split()
            self.assertGreater(len(symbols), 400)
            ours = re.compile(r"(__)?cu(da|blas)?[A-Z]|InitializeInjectionNvtx2|warpsim$|libcudart")
            self.assertEqual([symbol for symbol in symbols if not ours.match(symbol)], [])
