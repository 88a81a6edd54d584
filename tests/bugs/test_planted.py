"""Whole programs, each with one planted bug or none. planted/README.md describes the marks."""

import re
from pathlib import Path

from harness import TestCase, program


class Planted(TestCase):
    def test_each_program_gets_its_verdict(self):
        for source in sorted((Path(__file__).parent / "planted").glob("*.cu")):
            lines = enumerate(source.read_text().splitlines(), 1)
            marks = {number: match[1] for number, line in lines if (match := re.search(r"// BUG: ([a-z-]+)", line))}
            with self.subTest(source.stem):
                process, report = self.report("check", program(f"bugs/{source.stem}"))
                kinds = {finding["kind"] for finding in report["findings"]}
                self.assertEqual(kinds, set(marks.values()), process.stderr)
                self.assertEqual(process.returncode, 1 if kinds - {"leak"} else 0)
                if kinds - {"leak"}:
                    named = [{place["line"] for place in finding["locations"]} for finding in report["findings"]]
                    self.assertTrue(any(set(marks) <= lines for lines in named), process.stderr)
