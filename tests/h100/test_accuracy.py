"""The model against a real H100's cycles and counters, on the measured programs that are quick to simulate."""

import csv

from harness import ROOT, TestCase, program


def measured(group):
    with (ROOT / "validation/h100" / group / "measured.tsv").open() as file:
        return {row["kernel"]: row for row in csv.DictReader(file, delimiter="\t")}


class Accuracy(TestCase):
    def check(self, group, name, mean_limit, *options):
        process, report = self.report("profile", "--gpu", "h100", *options, program(f"h100/{name}"))
        self.assertEqual(process.returncode, 0, process.stderr)
        errors = []
        for launch in report["launches"]:
            real = measured(group)[launch["kernel"]]
            errors.append(abs(launch["cycles"] / int(real["cycles"]) - 1))
            self.assertEqual(launch["registers_per_thread"], int(real["registers"]))
            self.assertEqual(launch["global_load_transactions"], int(real["load_sectors"]))
            self.assertEqual(launch["global_store_transactions"], int(real["store_sectors"]))
        self.assertLess(sum(errors) / len(errors), mean_limit)

    def test_the_cost_of_starting(self):
        self.check("fitting", "start", 0.08)

    def test_latencies(self):
        self.check("reference", "chase", 0.05)

    def test_whole_kernels(self):
        self.check("development", "arithmetic", 0.12, "--kernel", "convolve|divide_floats")
