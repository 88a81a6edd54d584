#!/usr/bin/env python3
"""Profiles the programs that were measured on a real H100, and rewrites the table and the plot in docs/h100.md."""

import argparse
import csv
import json
import math
import os
import re
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FLAGS = "-O3 -arch=sm_90"
COLOURS = {"fitting": "#8c8c8c", "reference": "#0072b2", "development": "#009e73", "unseen": "#d55e00"}


class Result(NamedTuple):
    group: str
    kernel: str
    real_cycles: int
    cycles: int
    instruction_ratio: float
    same_sectors: bool

    @property
    def error(self) -> float:
        return 100 * (self.cycles / self.real_cycles - 1)


def profile(warpsim: Path, source: Path) -> list[Result]:
    with (source.parent / "measured.tsv").open() as file:
        measured = {row["kernel"]: row for row in csv.DictReader(file, delimiter="\t")}
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [
            str(warpsim),
            "profile",
            "--gpu",
            "h100",
            f"--nvcc-flags={FLAGS}",
            "--json",
            str(report),
            str(source),
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{source} failed:\n{done.stdout}{done.stderr}")
        launches = json.loads(report.read_text())["launches"]
    results = []
    for launch in launches:
        real = measured[launch["kernel"]]
        same_sectors = all(
            math.isclose(launch[f"global_{kind}_transactions"], int(real[f"{kind}_sectors"]), rel_tol=0.02)
            for kind in ("load", "store")
        )
        ratio = launch["warp_instructions"] / int(real["warp_instructions"])
        results.append(
            Result(source.parent.name, launch["kernel"], int(real["cycles"]), launch["cycles"], ratio, same_sectors)
        )
    return results


def mean_error(results: list[Result]) -> float:
    return statistics.mean(abs(result.error) for result in results)


def summary(results: list[Result]) -> str:
    lines = [
        "| Set | Kernels | Mean error | Worst | Mean error of instructions | Sectors within 2% |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    groups = {group: [result for result in results if result.group == group] for group in COLOURS}
    groups["all but fitting"] = [result for result in results if result.group != "fitting"]
    for group, members in groups.items():
        if not members:
            continue
        worst = max(abs(result.error) for result in members)
        instructions = statistics.mean(100 * abs(result.instruction_ratio - 1) for result in members)
        sectors = sum(result.same_sectors for result in members)
        errors = f"{mean_error(members):.1f}% | {worst:.0f}% | {instructions:.1f}%"
        lines.append(f"| {group} | {len(members)} | {errors} | {sectors} |")
    return "\n".join(lines)


def table(results: list[Result]) -> str:
    lines = ["| Kernel | Set | Real cycles | Simulated | Error | Instructions over real |", "|---|---|--:|--:|--:|--:|"]
    lines += [
        f"| `{each.kernel}` | {each.group} | {each.real_cycles} | {each.cycles} | {each.error:+.1f}% "
        f"| {each.instruction_ratio:.2f} |"
        for each in results
    ]
    return "\n".join(lines)


def plot(results: list[Result]) -> str:
    """Simulated against real cycles, both on a logarithmic scale."""
    least, most, margin, side = 3_000, 500_000, 70, 420

    def x(cycles: float) -> float:
        return round(margin + side * math.log(cycles / least) / math.log(most / least), 1)

    def y(cycles: float) -> float:
        return round(20 + side + margin - x(cycles), 1)

    def line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
        return f'<line x1="{x(x1)}" y1="{y(y1)}" x2="{x(x2)}" y2="{y(y2)}" {style}/>'

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for tick in (3_000, 10_000, 30_000, 100_000, 300_000):
        parts += [line(tick, least, tick, most, 'stroke="#e4e4e4"'), line(least, tick, most, tick, 'stroke="#e4e4e4"')]
        parts.append(f'<text x="{x(tick)}" y="{y(least) + 18}" text-anchor="middle">{tick // 1000}k</text>')
        parts.append(f'<text x="{margin - 8}" y="{y(tick) + 4}" text-anchor="end">{tick // 1000}k</text>')
    parts.append(line(least, least, most, most, 'stroke="#444"'))
    parts.append(line(least, least * 1.15, most / 1.15, most, 'stroke="#999" stroke-dasharray="4"'))
    parts.append(line(least / 0.85, least, most, most * 0.85, 'stroke="#999" stroke-dasharray="4"'))
    parts += [
        f'<circle cx="{x(each.real_cycles)}" cy="{y(each.cycles)}" r="3.5" fill="{COLOURS[each.group]}" opacity="0.8">'
        f"<title>{each.kernel}: {each.error:+.1f}%</title></circle>"
        for each in results
    ]
    for row, (group, colour) in enumerate(COLOURS.items()):
        parts.append(f'<text x="{margin + 12}" y="{42 + 18 * row}" fill="{colour}">● {group}</text>')
    middle = margin + side / 2
    parts.append(
        f'<text x="{middle}" y="{side + 62}" text-anchor="middle">cycles on a real H100 (dashes: 15% off)</text>'
    )
    parts.append(
        f'<text transform="translate(20 {20 + side / 2}) rotate(-90)" text-anchor="middle">simulated cycles</text>'
    )
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="510" height="495" font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def replace(path: Path, pattern: str, new: str) -> None:
    path.write_text(re.sub(pattern, lambda match: match[1] + new + match[2], path.read_text(), flags=re.DOTALL))


def publish(results: list[Result]) -> None:
    docs = ROOT / "docs"
    for name, text in (("summary", summary(results)), ("kernels", table(results))):
        replace(docs / "h100.md", rf"(<!-- {name} -->\n).*?(<!-- end -->)", text + "\n")
    (docs / "h100.svg").write_text(plot(results))
    judged = [result for result in results if result.group != "fitting"]
    replace(ROOT / "gpus/h100.toml", r"(mean_error_percent = ).*?(\n)", f"{mean_error(judged):.1f}")
    replace(ROOT / "gpus/h100.toml", r'(measured_against = ").*?(")', f"{len(judged)} kernels on a real H100")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("sources", type=Path, nargs="*", help="print the errors of these programs, and write nothing")
    arguments = parser.parse_args()
    sources = arguments.sources or [source for group in COLOURS for source in sorted((HERE / group).glob("*.cu"))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        profiles = pool.map(lambda source: profile(arguments.build / "bin/warpsim", source.resolve()), sources)
        results = [result for launches in profiles for result in launches]
    print(table(results), summary(results), sep="\n\n")
    if not arguments.sources:
        publish(results)


if __name__ == "__main__":
    main()
