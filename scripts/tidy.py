"""tidy.py FILE...: clang-tidy on each file, unless it has passed before with the same headers and configuration."""

import functools
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "warpsim", "tidy")
DATABASE = Path("build/lint")
COMMAND = [
    "clang-tidy",
    "--quiet",
    f"-p={DATABASE}",
    "--extra-arg=-Wno-unknown-warning-option",
    "--extra-arg=-fno-caret-diagnostics",
    "--extra-arg=-Wno-deprecated-declarations",  # it takes GCC 12's own std::stable_sort for deprecated code
]


@functools.cache
def included_by(file: Path) -> list[Path]:
    names = re.findall(r'^#include "([^"]+)"', file.read_text(), re.M)
    places = (folder / name for name in names for folder in (file.parent, Path("src"), Path("tests")))
    return [place for place in places if place.is_file()]


def fingerprint(file: Path, version: bytes) -> str:
    inputs = [file]
    for known in inputs:
        inputs += [header for header in included_by(known) if header not in inputs]
    inputs += [config for folder in file.parents if (config := folder / ".clang-tidy").exists()]
    return hashlib.sha256(version + bytes(file) + b"".join(path.read_bytes() for path in inputs)).hexdigest()


def passes(file: Path, version: bytes) -> bool:
    mark = PASSED / fingerprint(file, version)
    if not mark.exists() and subprocess.run([*COMMAND, file]).returncode == 0:
        mark.touch()
    return mark.exists()


def main() -> int:
    # Clang cannot read GCC's precompiled headers, or all its options. Without them it shows a missing #include.
    commands = Path("build/compile_commands.json").read_text()
    commands = re.sub(r" -(Winvalid-pch|fpch-preprocess|fvect-cost-model=\w+|include \S+cmake_pch\S*)", "", commands)
    DATABASE.mkdir(exist_ok=True)
    (DATABASE / "compile_commands.json").write_text(commands)

    PASSED.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([COMMAND[0], "--version"]) + " ".join(COMMAND).encode()
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count() or 1)) as pool:
        return 0 if all(list(pool.map(lambda file: passes(Path(file), version), sys.argv[1:]))) else 1


if __name__ == "__main__":
    sys.exit(main())
