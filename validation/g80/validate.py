#!/usr/bin/env python3
"""Holds the G80 and GT200 models against the figures in published.tsv.

validate.py WARPSIM PROGRAMS write    rewrites the tables in docs/validation.md and the error that each card states
validate.py WARPSIM PROGRAMS check    fails if a card's mean error has grown, or if the tables are out of date
"""

import argparse
import csv
import os
import re
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PAGE = ROOT / "docs/validation.md"
GENERATED = re.compile(r"(?<=<!-- make validate: begin -->\n).*(?=<!-- make validate: end -->)", re.DOTALL)
STATED_ERROR = re.compile(r"(?<=^mean_error_percent = )[\d.]+", re.MULTILINE)

# The card file that states each measured card's error. The 8800 GTX is the G80 at another clock.
CARD_FILES = {"8800gtx": ROOT / "gpus/g80.toml", "gtx280": ROOT / "gpus/gtx280.toml"}

# In points of a percent: how far a mean error, and any one figure, may move before `check` fails.
MEAN_SLACK = 0.5
FIGURE_SLACK = 5.0


@dataclass(frozen=True)
class Run:
    program: str
    card: str
    overrides: str


@dataclass(frozen=True)
class Figure:
    run: Run
    name: str
    real: float
    simulated: float
    unit: str
    source: str

    @property
    def error(self) -> float:
        return 100 * (self.simulated / self.real - 1)

    @property
    def label(self) -> str:
        return f"| {self.run.card} | `{self.run.program}` {self.name} |"


def simulate(warpsim: Path, programs: Path, run: Run) -> dict[str, float]:
    overrides = [] if run.overrides == "-" else ["--set", run.overrides]
    command = [str(warpsim), "profile", "--gpu", run.card, *overrides, str(programs / Path(run.program).stem)]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{process.stdout}{process.stderr}")
    return {name: float(value) for name, value in re.findall(r"^figure (\S+) (\S+)", process.stdout, re.MULTILINE)}


def measure(warpsim: Path, programs: Path) -> list[Figure]:
    with (HERE / "published.tsv").open(newline="") as table:
        rows = [
            (Run(row["program"], row["card"], row["overrides"]), row) for row in csv.DictReader(table, delimiter="\t")
        ]
    runs = list(dict.fromkeys(run for run, _ in rows))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = dict(zip(runs, pool.map(lambda run: simulate(warpsim, programs, run), runs), strict=True))
    return [
        Figure(run, row["figure"], float(row["value"]), results[run][row["figure"]], row["unit"], row["source"])
        for run, row in rows
    ]


def errors_of(card: str, figures: list[Figure]) -> list[float]:
    return [abs(figure.error) for figure in figures if figure.run.card == card]


def tables(figures: list[Figure]) -> str:
    lines = ["| Card | Figures | Mean error | Median | Worst |", "| --- | ---: | ---: | ---: | ---: |"]
    for card in CARD_FILES:
        errors = errors_of(card, figures)
        summary = " | ".join(f"{of(errors):.1f}%" for of in (statistics.fmean, statistics.median, max))
        lines.append(f"| {card} | {len(errors)} | {summary} |")
    lines += ["", "| Card | Figure | Real | Simulated | Error | Source |", "| --- | --- | ---: | ---: | ---: | --- |"]
    for figure in sorted(figures, key=lambda figure: figure.run.card):
        values = f"{figure.real:g} {figure.unit} | {figure.simulated:.4g} | {figure.error:+.1f}%"
        lines.append(f"{figure.label} {values} | {figure.source} |")
    return "\n".join(lines) + "\n"


def write(figures: list[Figure]) -> None:
    PAGE.write_text(GENERATED.sub(lambda _: tables(figures), PAGE.read_text()))
    for card, path in CARD_FILES.items():
        mean = statistics.fmean(errors_of(card, figures))
        path.write_text(STATED_ERROR.sub(f"{mean:.1f}", path.read_text()))
        print(f"{card}: mean error {mean:.1f}%")


def complaints(figures: list[Figure]) -> list[str]:
    found = []
    for card, path in CARD_FILES.items():
        mean = statistics.fmean(errors_of(card, figures))
        stated = float(STATED_ERROR.findall(path.read_text())[0])
        if mean > stated + MEAN_SLACK:
            found.append(f"{card}: the mean error has grown from {stated}% to {mean:.1f}%")
    page = PAGE.read_text()
    for figure in figures:
        recorded = re.search(re.escape(figure.label) + r".*? ([+-][\d.]+)% \|", page)
        if recorded is None or abs(figure.error - float(recorded[1])) > FIGURE_SLACK:
            found.append(f"{figure.label} is {figure.error:+.1f}% off, which is not what {PAGE.name} says")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warpsim", type=Path)
    parser.add_argument("programs", type=Path, help="the folder of the built programs")
    parser.add_argument("action", choices=["write", "check"])
    arguments = parser.parse_args()
    figures = measure(arguments.warpsim, arguments.programs)
    if arguments.action == "write":
        write(figures)
    elif found := complaints(figures):
        sys.exit("\n".join([*found, "Mend the model, or if the change is meant, run `make validate`."]))


if __name__ == "__main__":
    main()
