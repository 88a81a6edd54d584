"""What the Python tests share: the built command, the built CUDA programs and a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARPSIM = Path(os.environ["WARPSIM"])


def program(name):
    """The CUDA program built from tests/NAME.cu, as in `program("programs/basic_nbody")`."""
    return Path(os.environ["WARPSIM_PROGRAMS"], name)


def warpsim(*arguments, timeout=500, **options):
    command = [WARPSIM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False, **options)


class TestCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def report(self, mode, *arguments):
        """Runs `check` or `profile`, and gives the finished process with its JSON report."""
        path = self.scratch / "report.json"
        path.unlink(missing_ok=True)
        process = warpsim(mode, "--json", path, *arguments)
        self.assertTrue(path.exists(), process.stderr)
        return process, json.loads(path.read_text())
