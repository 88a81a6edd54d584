"""docs/coverage.md says what the code does."""

import subprocess
import sys

from harness import ROOT, WARPSIM, TestCase


class Coverage(TestCase):
    def test_the_page_is_current(self):
        command = [sys.executable, ROOT / "scripts/coverage.py", WARPSIM.parents[1] / "lib/warpsim"]
        generated = subprocess.check_output(command, text=True)
        self.assertRegex(generated, r"Refused:\*\*[^*]*`cudaGraphicsMapResources`")
        self.assertRegex(generated, r"Work:\*\*[^*]*`cudaMalloc`")
        self.assertTrue(generated == (ROOT / "docs/coverage.md").read_text(), "it is out of date: run `make coverage`")
