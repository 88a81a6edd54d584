"""What the Python tests share: the built command, the built CUDA programs and a scratch folder."""

import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARPSIM = Path(os.environ["WARPSIM"])
PRELOADS_SANITIZER = os.environ.get("WARPSIM_SANITIZER") in ("address", "thread")
CAN_CAP_MEMORY = not PRELOADS_SANITIZER  # its shadow takes terabytes of address space

runs_nvcc_under_warpsim = unittest.skipIf(PRELOADS_SANITIZER, "nvcc's cicc crashes with a sanitizer preloaded")


def program(name):
    """The CUDA program built from tests/NAME.cu, as in `program("programs/basic_nbody")`."""
    return Path(os.environ["WARPSIM_PROGRAMS"], name)


def warpsim(*arguments, timeout=500, **options):
    command = [WARPSIM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False, **options)


def capped(gibibytes):
    """A `preexec_fn` that caps the address space, and the processor's time far above what any test needs."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        if CAN_CAP_MEMORY:
            resource.setrlimit(resource.RLIMIT_AS, (gibibytes << 30, gibibytes << 30))

    return cap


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
