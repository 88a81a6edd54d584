"""Sweeps on this machine. slurm_sweep.py has those on Slurm."""

import csv
import json
import os
import signal
from xml.etree import ElementTree

from cases import CASES, TestCase
from harness import warpsim

GRID = ["--gpu", "g80,gtx280", "--set", "chip.tpcs=1,2,4", "--set", "clock.shader_mhz=1000,1500"]

# Counts its runs in the working folder, and hangs in the seventh if there is a file `hang`.
COUNTED = [
    "sh",
    "-c",
    'echo >>runs; if [ -e hang ] && [ $(wc -l <runs) = 7 ]; then echo >hang; exec sleep 99; fi; exec "$0"',
    CASES,
]


class Sweeps(TestCase):
    def sweep(self, *arguments):
        return warpsim("sweep", *arguments, cwd=self.scratch)

    def test_each_point_is_what_profile_gives(self):
        process = self.sweep(*GRID, "--csv", "t.csv", "--json", "t.json", "--plot", "t.svg", CASES)
        self.assertEqual((process.returncode, len(process.stdout.splitlines())), (0, 13), process.stderr)
        _, alone = self.report("profile", "--gpu", "gtx280", "--set=chip.tpcs=2", "--set=clock.shader_mhz=1500", CASES)
        cycles = alone["launches"][0]["cycles"]

        point = json.loads((self.scratch / "t.json").read_text())["points"][9]
        self.assertEqual(point["settings"], {"chip.tpcs": 2, "clock.shader_mhz": 1500})
        self.assertEqual((point["gpu"], point["cycles"], point["kernels"][0]["kernel"]), ("gtx280", cycles, "squares"))
        row = list(csv.DictReader((self.scratch / "t.csv").read_text().splitlines()))[9]
        self.assertEqual((row["gpu"], row["chip.tpcs"], row["cycles"]), ("gtx280", "2", str(cycles)))
        self.assertIn(str(cycles), process.stdout.splitlines()[10].split())
        plot = ElementTree.parse(self.scratch / "t.svg")
        self.assertEqual([len(plot.findall(f"{{*}}{shape}")) for shape in ("polyline", "circle")], [4, 12])

    def test_a_sweep_killed_half_way_carries_on(self):
        os.mkfifo(self.scratch / "hang")
        process = self.start("sweep", *GRID, "--jobs", 1, *COUNTED, cwd=self.scratch)
        (self.scratch / "hang").read_text()
        process.send_signal(signal.SIGKILL)
        process.wait()
        (self.scratch / "hang").unlink()

        resumed = self.sweep(*GRID, *COUNTED)
        self.assertIn("6 of 12 points", resumed.stderr)
        self.assertEqual(len((self.scratch / "runs").read_text()), 13)
        self.assertEqual(resumed.stdout, self.sweep(*GRID, "--fresh", *COUNTED).stdout)
        self.assertEqual(len((self.scratch / "runs").read_text()), 25)

    def test_a_point_that_fails(self):
        process = self.sweep("--set", "chip.tpcs=1,2", CASES, "", 3)
        self.assertEqual((process.returncode, process.stdout.count("(failed)")), (1, 2))
        self.assertRegex(process.stderr, r"the point g80, 2 failed; see .*\.log")

    def test_an_array_stays_within_slurms_default_size(self):
        # A stand-in that runs the array's first member alone.
        sbatch = self.scratch / "sbatch"
        sbatch.write_text('#!/bin/bash\necho "$@" >words\nSLURM_ARRAY_TASK_ID=0 sh "${@: -1}"\n')
        sbatch.chmod(0o755)
        clocks = ",".join(map(str, range(1000, 2001)))
        words = "sweep", "--slurm", "--json", "-", "--set", f"clock.shader_mhz={clocks}", CASES
        process = warpsim(*words, cwd=self.scratch, env=os.environ | {"PATH": f"{self.scratch}:{os.environ['PATH']}"})
        self.assertIn("--array=0-999", (self.scratch / "words").read_text().split())
        finished = [point for point in json.loads(process.stdout)["points"] if point["status"] == "ok"]
        self.assertEqual([point["settings"]["clock.shader_mhz"] for point in finished], [1000, 2000])

    def test_a_bad_grid_is_refused_before_anything_runs(self):
        for setting, word in ("chip.tpcs=2,0", "chip.tpcs"), ("chip.tpcs=2,,4", "empty"), ("chip.tpcs", "values"):
            self.assert_refused(["sweep", "--set", setting, CASES], word, cwd=self.scratch)
        many = ",".join(map(str, range(1000, 1101)))
        grid = [f"--set=clock.{clock}_mhz={many}" for clock in ("shader", "memory")]
        self.assert_refused(["sweep", *grid, CASES], "at most 10000", cwd=self.scratch)
        self.assertEqual(list(self.scratch.iterdir()), [])
