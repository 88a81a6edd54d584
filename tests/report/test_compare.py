"""`warpsim compare`, as a gate in CI."""

import json

from harness import TestCase, program, warpsim


def report_of(*launches, gpu="g80", hertz=1.2e9):
    rows = [{"kernel": kernel, "cycles": cycles, "seconds": cycles / hertz} for kernel, cycles in launches]
    return json.dumps({"schema": 1, "gpu": gpu, "launches": rows})


class CompareTest(TestCase):
    def compare(self, before, after, *options):
        paths = self.scratch / "before.json", self.scratch / "after.json"
        for path, text in zip(paths, (before, after), strict=True):
            path.write_text(text, encoding="utf-8")
        return warpsim("compare", *paths, *options)

    def test_two_runs_of_a_program_are_the_same(self):
        before, after = (json.dumps(self.report("profile", program("report/streams"))[1]) for _ in range(2))
        process = self.compare(before, after, "--max-slowdown", 0)
        self.assertEqual(process.returncode, 0, process.stdout)
        self.assertRegex(process.stdout, r"scale .* same")

    def test_the_gate(self):
        before = report_of(("a", 500), ("a", 500), ("b", 9000))
        for name, after, status in [
            ("at the limit", report_of(("a", 1050), ("b", 9000)), 0),
            ("over it", report_of(("a", 1051), ("b", 9000)), 1),
            ("hidden by another's gain", report_of(("a", 2000), ("b", 100)), 1),
            ("renamed and slower", report_of(("a", 1000), ("c", 12000)), 1),
            ("gone", report_of(("a", 1000)), 0),
            ("no launches", report_of(), 1),
        ]:
            with self.subTest(name):
                self.assertEqual(self.compare(before, after, "--max-slowdown", 5).returncode, status)
                self.assertEqual(self.compare(before, after).returncode, 0)

    def test_different_cards_are_compared_by_time(self):
        process = self.compare(report_of(("a", 1200)), report_of(("a", 1200), gpu="fast", hertz=2.4e9))
        self.assertRegex(process.stdout, r"1 µs +500 ns .* 2.00x as fast")

    def test_a_byte_order_mark_changes_nothing(self):
        report = report_of(("a", 10))
        self.assertEqual(self.compare("\ufeff" + report + "\r\n", report, "--max-slowdown", 0).returncode, 0)

    def test_other_files_are_refused_by_name(self):
        good = report_of(("a", 10))
        for text in "", "[]", good[:-9], '{"schema": 1, "findings": []}', '{"schema": 2}', good.replace("10", '"x"'):
            with self.subTest(text):
                process = self.compare(good, text)
                self.assertNotEqual(process.returncode, 0)
                self.assertIn("after.json", process.stderr)
