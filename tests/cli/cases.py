"""What the tests of the command share."""

import os
import subprocess

import harness

CASES = harness.program("cli/cases")
SUM = f"sum {64 * sum(n * n for n in range(64))}\n"


class TestCase(harness.TestCase):
    def assert_refused(self, arguments, *words, status=2, **options):
        """One line that holds each of the words, before the program has printed anything."""
        process = harness.warpsim(*arguments, **options)
        self.assertEqual((process.returncode, process.stdout), (status, ""), process.stderr)
        self.assertRegex(process.stderr, r"\Awarpsim: .*\n\Z")
        for word in words:
            self.assertIn(word, process.stderr)

    def start(self, *arguments, **options):
        """In a process group of its own, with its output in pipes."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
        options.setdefault("env", os.environ | {"TMPDIR": str(self.scratch)})  # a killed warpsim cannot tidy up
        process = subprocess.Popen([harness.WARPSIM, *map(str, arguments)], text=True, **(streams | options))
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process
