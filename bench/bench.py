"""Times each workload under PoCL and under each of warpsim's modes, in one run, and prints a Markdown table."""

import argparse
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SIZES = {
    "saxpy": 1 << 24,
    "matmul": 512,
    "reduce": 1 << 23,
    "mandelbrot": 1024,
    "stencil": 4096,
    "sort": 1 << 20,
    "histogram": 1 << 23,
    "transcendental": 1 << 21,
    "tensor": 512,
    "tiny": 10_000,
}
REPEATS = 7
# Each column's arguments, its repeats, and what it adds to the environment.
MODES: dict[str, tuple[list[str], int, dict[str, str]]] = {
    "run": (["run", "--threads", "1"], REPEATS, {}),
    "AVX2": (["run", "--threads", "1"], REPEATS, {"WARPSIM_CPU": "avx2"}),
    "interpreter": (["run", "--threads", "1", "--engine", "interpreter"], 3, {}),
    "check": (["check", "--threads", "1"], 1, {}),
    "profile": (["profile", "--threads", "1"], 1, {}),
    "threads": (["run"], 2 * REPEATS, {}),
}


def measure(command: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """The best time of a launch, and the result's checksum."""
    process = subprocess.run(command, env=os.environ | environment, cwd=HERE, capture_output=True, text=True)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{process.stderr}")
    seconds, checksum = map(float, process.stdout.split())
    return seconds, checksum


def row(name: str, modes: list[str], build: Path, pocl: Path) -> tuple[float, list[float]]:
    """PoCL's time, and each mode's."""
    arguments = [name, str(SIZES[name])]
    one_thread = {"OCL_ICD_VENDORS": f"{pocl}/etc/OpenCL/vendors", "POCL_CPU_MAX_CU_COUNT": "1"}
    native, times = math.inf, []
    for mode in modes:
        # A shared machine's speed drifts, so PoCL runs beside each mode, and its best time counts for all.
        seconds, expected = measure([f"{build}/bench/opencl", *arguments, "3"], one_thread)
        native = min(native, seconds)
        options, repeats, environment = MODES[mode]
        command = [f"{build}/bin/warpsim", *options, f"{build}/bench/cuda", *arguments, str(repeats)]
        seconds, checksum = measure(command, environment)
        if not math.isclose(checksum, expected, rel_tol=1e-3):
            sys.exit(f"{name} under {mode}: the checksum is {checksum}, and PoCL's is {expected}")
        times.append(seconds)
    return native, times


def start_up_seconds(build: Path) -> float:
    def once() -> float:
        start = time.perf_counter()
        measure([f"{build}/bin/warpsim", "run", f"{build}/bench/cuda", "tiny", "1", "1"], {})
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(15))


def ratio(value: float) -> str:
    return f"{value:.0f}" if value >= 20 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("pocl", type=Path, help="where PoCL is installed")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--workloads", nargs="+", choices=SIZES, default=list(SIZES))
    args = parser.parse_args()
    build = args.build.resolve()

    titles = [f"run, {os.cpu_count()} threads" if mode == "threads" else mode for mode in args.modes]
    print("| Workload | Size | PoCL (ms) |", " | ".join(titles), "|")
    print("| --- |", " ---: |" * (len(titles) + 2))
    rows = []
    for name in args.workloads:
        native, times = row(name, args.modes, build, args.pocl)
        rows.append([seconds / native for seconds in times])
        print(f"| {name} | {SIZES[name]:,} | {native * 1e3:.1f} |", " | ".join(map(ratio, rows[-1])), "|", flush=True)
    means = [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]
    print("| **geometric mean** | | |", " | ".join(f"**{ratio(mean)}**" for mean in means), "|")
    print(f"\nA program with one tiny launch takes {start_up_seconds(build) * 1e3:.0f} ms from start to exit.")


if __name__ == "__main__":
    main()
