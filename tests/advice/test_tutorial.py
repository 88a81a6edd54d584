"""The tutorial shows what its commands print. Figures may be a little off, as another nvcc would make them."""

import math
import re

from harness import ROOT, TestCase, program, warpsim

SESSION = re.compile(r"```console\n\$ warpsim profile .*transpose\.cu (\d)\n([^`]*)```")
ROW = re.compile(r"^  (Time|Coalescing|Banks|Advice \d|Limit) +(.*)", re.MULTILINE)
FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")


class Tutorial(TestCase):
    def test_the_rows_that_its_text_rests_on(self):
        sessions = SESSION.findall((ROOT / "docs/tutorial.md").read_text())
        self.assertEqual([version for version, _ in sessions], ["1", "2", "3"])
        for version, shown in sessions:
            printed = dict(ROW.findall(warpsim("profile", "--what-if", program("advice/transpose"), version).stderr))
            for title, row in ROW.findall(shown):
                self.assertEqual(FIGURE.split(printed[title]), FIGURE.split(row))
                for pair in zip(FIGURE.findall(row), FIGURE.findall(printed[title]), strict=True):
                    figures = (float(figure.replace(",", "")) for figure in pair)
                    self.assertTrue(math.isclose(*figures, rel_tol=0.05), printed[title])
