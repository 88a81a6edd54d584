"""Sweeps on a real Slurm, which `make test-slurm` starts."""

import os
import select
import signal

from cases import CASES, TestCase
from harness import warpsim

GRID = ["--gpu", "g80,gtx280", "--set", "chip.tpcs=1,2,4", "--set", "clock.shader_mhz=1000,1500"]


class Slurm(TestCase):
    def test_the_same_table_as_on_this_machine(self):
        program = ["sh", "-c", 'echo "$SLURM_ARRAY_TASK_ID" >>tasks; exec "$0" "$1"', CASES, "it's `a` $word"]
        on_slurm = warpsim("sweep", *GRID, "--slurm", "--folder", "on slurm %j", *program, cwd=self.scratch)
        self.assertEqual(on_slurm.returncode, 0, on_slurm.stderr)
        self.assertEqual(sorted(map(int, (self.scratch / "tasks").read_text().split())), list(range(12)))
        self.assertEqual(on_slurm.stdout, warpsim("sweep", *GRID, *program, cwd=self.scratch).stdout)

    def test_ctrl_c_cancels_the_array(self):
        os.mkfifo(self.scratch / "alive")
        process = self.start("sweep", "--slurm", "sh", "-c", "exec sleep 999 >alive", cwd=self.scratch)
        with (self.scratch / "alive").open() as alive:
            os.killpg(process.pid, signal.SIGINT)
            self.assertEqual(process.wait(), -signal.SIGINT)
            self.assertEqual(select.select([alive], [], [], 120)[0], [alive], "the task is still running")

    def test_a_refusal_is_passed_on(self):
        process = warpsim("sweep", "--slurm", "--slurm-flags=--partition=nowhere", CASES, cwd=self.scratch)
        self.assertEqual(process.returncode, 2)
        self.assertIn("nowhere", process.stderr)
