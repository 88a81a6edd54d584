"""`warpsim calibrate`, from the records of real cards."""

import ctypes.util
import unittest

from harness import ROOT, TestCase, warpsim

RECORDS = ROOT / "validation/h100/records"


class Calibrate(TestCase):
    def numbers_of(self, card):
        process = warpsim("gpus", "--toml", card)
        self.assertEqual(process.returncode, 0, process.stderr)
        described = ("name", "summary", "mean_error_percent", "measured_against")
        return [line for line in process.stdout.splitlines() if not line.startswith(described)]

    def edited(self, old, new):
        record = self.scratch / "record.tsv"
        text = (RECORDS / "h100.tsv").read_text()
        self.assertIn(old, text)
        record.write_text(text.replace(old, new), newline="")
        return warpsim("calibrate", "--from", record)

    def test_the_built_in_cards_are_what_their_records_give(self):
        for name in ("h100", "h200"):
            card = self.scratch / "card.toml"
            process = warpsim("calibrate", "--from", RECORDS / f"{name}.tsv", "--output", card)
            self.assertEqual(process.returncode, 0, process.stderr)
            self.assertEqual(self.numbers_of(card), self.numbers_of(name))

    def test_each_number_names_its_microbenchmarks(self):
        card = warpsim("calibrate", "--from", RECORDS / "h100.tsv").stdout
        self.assertIn("double.latency = 8 # measured: double.latency\n", card)
        self.assertIn("tpcs = 66 # queried\n", card)

    def test_a_record_saved_on_windows_gives_the_same_card(self):
        plain = warpsim("calibrate", "--from", RECORDS / "h100.tsv").stdout
        self.assertEqual(self.edited("\n", "\r\n").stdout, plain)
        self.assertEqual(self.edited("format\t", "\ufeffformat\t").stdout, plain)

    def test_a_bad_record_is_refused(self):
        for old, new, message in [
            ("format\t1", "format\t2", "has format 2"),
            ("format\t", "x\t", "is not a record"),
            ("dram.latency", "other", "lacks the figure dram.latency"),
            ("l2.latency\t", "l2.latency\t-", "not a number of zero or more"),
            ("device.sms\t132", "device.sms\t0", "no sound card"),
        ]:
            process = self.edited(old, new)
            self.assertEqual((process.returncode, process.stdout), (2, ""))
            self.assertIn(message, process.stderr)

    @unittest.skipIf(ctypes.util.find_library("cuda"), "this machine has NVIDIA's driver")
    def test_without_a_card_it_says_so(self):
        process = warpsim("calibrate")
        self.assertEqual(process.returncode, 2)
        self.assertIn("needs a real NVIDIA card", process.stderr)
