"""Code past each limit of docs/limits.md is refused by that limit's name, under a cap on memory and time."""

import struct
import sys
from pathlib import Path

from harness import TestCase, capped, warpsim

HEADER = ".version 8.8\n.target sm_90\n.address_size 64\n"

# Loads the file, and asks for something that needs its kernel decoded. It prints the first call that fails.
LOAD = """
import sys
from libraries import *
start()
try:
    function = result(cu.ModuleGetFunction, result(cu.ModuleLoad, sys.argv[1].encode()), b"k")
    cu.LaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0)
    cu.CtxSynchronize()
except CallError as error:
    print(error)
"""


def kernel(body, before=""):
    return f"{HEADER}{before}\n.entry k() {{ .reg .b32 r; .reg .b64 d; .reg .pred p; {body} }}".encode()


def fatbin_that_claims(size):
    entry = struct.pack("<HHIQIIIIIIQQQ", 1, 0x101, 64, 8, 8, 0, 0, 90, 0, 0, 0x8000, 0, size) + bytes(8)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry


class Limits(TestCase):
    def load(self, image):
        path = self.scratch / "image"
        path.write_bytes(image)
        words = "run", "--threads", 1, sys.executable, "-c", LOAD, path
        return warpsim(*words, cwd=Path(__file__).parent, preexec_fn=capped(gibibytes=2))

    def assert_refused(self, image, words):
        process = self.load(image)
        self.assertEqual(process.returncode, 0, process.stderr)
        self.assertRegex(process.stdout, r"returned (200|218)\n")
        self.assertIn(words, process.stderr)

    def test_code_within_the_limits_runs(self):
        process = self.load(kernel("{" * 200 + "mov.u32 r, " + "(" * 200 + "1" + ")" * 200 + ";" + "}" * 200))
        self.assertEqual((process.returncode, process.stdout, process.stderr), (0, "", ""))

    def test_a_unit_that_would_unpack_to_too_much(self):
        self.assert_refused(fatbin_that_claims(1 << 40), "at most 1024 MiB")

    def test_nesting(self):
        self.assert_refused(kernel("{" * 10**6 + "}" * 10**6), "braces nest more than 256")
        self.assert_refused(kernel("mov.u32 r, " + "(" * 10**6 + "1" + ")" * 10**6 + ";"), "nests more than 256")
        heads, tails = (f"L{n}: add.u32 r, r, 1;" for n in range(300)), (f"@p bra L{n};" for n in range(299, -1, -1))
        self.assert_refused(kernel("".join([*heads, *tails])), "loops nest more than 256")

    def test_instructions(self):
        self.assert_refused(kernel("ret;" * 20_000_000), "at most 4000000 instructions")

    def test_variables(self):
        self.assert_refused(kernel(".shared .b8 a[1 << 30]; mov.u64 d, a;"), "16 MiB")
        self.assert_refused(kernel("", ".global .b8 a[1 << 30][1 << 30];"), "1024 GiB")
        self.assert_refused(kernel("", ".global .b8 a[2][1 << 29] = {{1}, {2}};"), "at most 256 MiB")
        self.assert_refused(kernel("", ".global .align 1073741824 .b8 a;"), "alignment")
