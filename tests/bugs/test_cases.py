"""Each case of cases/ gives one kind of finding, on just its marked lines. Its twin and the idioms give none."""

import re
from pathlib import Path

from harness import TestCase, program

CASES = Path(__file__).parent / "cases"


def cases_in(source):
    """Gives (name, kind, lines). Marks belong to the case that ends next; one with names stands for LINE marks."""
    named, kinds, lines, case = {}, set(), set(), None
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if match := re.search(r"// LINE: (\w+)", line):
            named[match[1]] = number
        if match := re.search(r"// BUG: ([a-z-]+)(.*)", line):
            kinds.add(match[1])
            lines |= {named[name] for name in match[2].split()} or {number}
        if match := re.match(r"CASE\((\w+)\)", line):
            case = match[1]
        if case and line.endswith("}") and not line.startswith(" "):
            (kind,) = kinds
            yield case, kind, lines
            kinds, lines, case = set(), set(), None


def lines_of(finding):
    return {place["line"] for place in finding["locations"]}


class Cases(TestCase):
    def test_each_bug_is_found_on_its_lines(self):
        for source in sorted(CASES.glob("*.cu")):
            for name, kind, marked in cases_in(source):
                with self.subTest(f"{source.stem} {name}"):
                    process, report = self.report("check", program(f"bugs/{source.stem}"), name)
                    found = [(finding["kind"], lines_of(finding)) for finding in report["findings"]]
                    self.assertIn((kind, marked), found, process.stderr)
                    self.assertTrue(all(k == kind and lines <= marked for k, lines in found), process.stderr)
                    self.assertEqual(process.returncode, 0 if kind == "leak" else 1)

    def test_twins_and_idioms_are_quiet_in_any_order(self):
        for source in sorted(CASES.glob("*.cu")):
            count = len(re.findall(r"^(CASE|IDIOM)\(", source.read_text(), re.MULTILINE))
            for order in ([], ["--seed", 1], ["--seed", 2]):
                with self.subTest(f"{source.stem} {order}"):
                    process, report = self.report("check", *order, program(f"bugs/{source.stem}"))
                    self.assertEqual((process.returncode, len(report["findings"])), (0, 0), process.stderr)
                    self.assertEqual(len(process.stdout.split()), count)

    def test_races_are_found_in_any_order(self):
        for source in (CASES / "block_races.cu", CASES / "grid_races.cu"):
            for name, kind, marked in cases_in(source):
                with self.subTest(f"{source.stem} {name}"):
                    process, report = self.report("check", "--seed", 7, program(f"bugs/{source.stem}"), name)
                    found = [(finding["kind"], lines_of(finding)) for finding in report["findings"]]
                    self.assertIn((kind, marked), found, process.stderr)
