"""Numba, CuPy and cuda-bindings, unchanged, in each mode. `make test-python` runs this."""

import sys
import unittest
from pathlib import Path

from harness import TestCase, warpsim

HERE = Path(__file__).parent


class Clients(TestCase):
    def check_program(self, name):
        command = sys.executable, HERE / f"{name}_program.py"
        process = warpsim("run", *command)
        self.assertEqual((process.returncode, process.stdout), (0, "same as NumPy\n"), process.stderr)
        process, _ = self.report("check", *command)
        self.assertEqual((process.returncode, process.stdout), (0, "same as NumPy\n"), process.stderr)
        process, report = self.report("profile", "--gpu", "h100", *command)
        self.assertEqual((process.returncode, process.stdout), (0, "same as NumPy\n"), process.stderr)
        self.assertGreater(report["launches"][0]["cycles"], 0)

    def test_numba(self):
        self.check_program("numba")

    def test_cupy(self):
        self.check_program("cupy")

    def test_bindings(self):
        self.check_program("bindings")

    def test_a_finding_points_at_the_python_line(self):
        program = HERE / "numba_program.py"
        _, report = self.report("check", sys.executable, program, "bug")
        place = next(each for each in report["findings"] if each["kind"] == "out-of-bounds")["locations"][0]
        self.assertEqual(Path(place["file"]).name, program.name)
        self.assertIn("# the bug", program.read_text().splitlines()[place["line"] - 1])


if __name__ == "__main__":
    unittest.main()
