"""Building .cu files, and the cache of what was built."""

import os
import shutil

from cases import TestCase
from harness import warpsim

SOURCE = """// nvcc: -DFACTOR=2\r
#include <cstdio>\r
#include "number.h"\r
__global__ void say() { printf("%d\\n", NUMBER * FACTOR); }\r
int main() { say<<<1, 1>>>(); return cudaDeviceSynchronize(); }\r
"""


class Sources(TestCase):
    def setUp(self):
        super().setUp()
        # A stand-in that counts nvcc's runs.
        self.runs = self.scratch / "runs"
        nvcc = self.scratch / "bin/nvcc"
        nvcc.parent.mkdir()
        nvcc.write_text(f'#!/bin/sh\necho >>"{self.runs}"\nexec "{shutil.which("nvcc")}" "$@"\n')
        nvcc.chmod(0o755)
        self.environment = os.environ | {
            "PATH": f"{nvcc.parent}:{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(self.scratch / "cache"),
        }

    def write_program(self, folder, name):
        folder.mkdir()
        (folder / name).write_text(SOURCE, encoding="utf-8-sig")
        (folder / "number.h").write_text("#define NUMBER 21\n")
        return folder / name

    def output_of(self, source):
        process = warpsim("run", source.name, env=self.environment, cwd=source.parent)
        self.assertEqual(process.returncode, 0, process.stderr)
        return process.stdout, len(self.runs.read_text())

    def test_it_is_built_again_only_when_it_or_a_header_changes(self):
        source = self.write_program(self.scratch / "café $(touch ran)", "a `touch ran` $HOME.cu")
        self.assertEqual(self.output_of(source), ("42\n", 1))
        source.touch()
        self.assertEqual(self.output_of(source), ("42\n", 1))
        source.with_name("number.h").write_text("#define NUMBER 50\n")
        self.assertEqual(self.output_of(source), ("100\n", 2))
        self.assertEqual(list(self.scratch.rglob("ran")), [])

    def test_a_read_only_home(self):
        del self.environment["XDG_CACHE_HOME"]
        self.environment["HOME"] = "/proc/self"
        self.assertEqual(self.output_of(self.write_program(self.scratch / "work", "a.cu")), ("42\n", 1))

    def test_a_file_that_nvcc_rejects(self):
        source = self.scratch / "wrong.cu"
        source.write_text("\n#error not today\n")
        process = warpsim("profile", source, env=self.environment)
        self.assertEqual(process.returncode, 2)
        self.assertRegex(process.stderr, r"(?s)wrong\.cu:2.*not today.*warpsim: nvcc cannot build .*wrong\.cu")
