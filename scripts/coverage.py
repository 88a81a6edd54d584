#!/usr/bin/env python3
"""coverage.py LIBRARY_FOLDER: prints docs/coverage.md, from the built libraries and the engine's sources."""

import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"

INTRODUCTION = """# Coverage

What warpsim runs, and what it refuses. `make coverage` generates this page from the code, and a test keeps it current.

A refused call prints its name and returns the API's "not supported" error. A call that works may still refuse an
option, with a message. A refused instruction fails only the launch of a kernel that holds it, with its name and line.
Names stand for all their versions (`_v2`) and per-thread forms (`_ptsz`); a call works if its newest version does.
"""

# The first pattern that matches a call's name gives its subject.
SUBJECTS = {
    "Graphics and external resources": "Graphics|GL|EGL|VDPAU|External|NvSci",
    "Graphs and capture": "Graph|Captur|UserObject",
    "Arrays, textures and surfaces": "Array|Tex|Surf|Channel",
    "Memory": "Mem|Malloc|Free|HostAlloc|HostGet|HostRegister|HostUnregister|Pointer|Ipc|Symbol|Multicast",
    "Streams and events": "Stream|Event",
    "Modules and launches": "Module|Library|Link|Launch|Func|Kernel|Occupancy|Param",
    "Devices and contexts": "Device|Ctx|Thread|Dev",
    "Other": "",
}


def listing(names: Iterable[str]) -> str:
    return textwrap.fill(", ".join(f"`{name}`" for name in names), 120, break_on_hyphens=False, subsequent_indent="  ")


def calls_of(library: Path, pattern: str) -> dict[str, bool]:
    """Whether each call works. One that does not has only the weak definition that refuses it."""
    versions: dict[str, list[tuple[int, bool]]] = defaultdict(list)
    for line in subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True).splitlines():
        _, binding, symbol = line.split()
        if match := re.fullmatch(rf"({pattern}[A-Za-z0-9]+)(?:_v(\d))?(?:@.*)?", symbol):
            versions[match[1]].append((int(match[2] or 1), binding != "W"))
    # CUDA 13's runtime took the suffixes off again, so there the plain name is the newest.
    pick = min if pattern.startswith("cuda") else max
    return {name: pick(found)[1] for name, found in sorted(versions.items())}


def api_section(title: str, calls: dict[str, bool]) -> str:
    by_subject: dict[str, list[str]] = {subject: [] for subject in SUBJECTS}
    for name in calls:
        by_subject[next(subject for subject, words in SUBJECTS.items() if re.search(words, name))].append(name)
    text = f"\n## {title}\n\n{sum(calls.values())} of {len(calls)} calls work.\n"
    for subject, names in by_subject.items():
        text += f"\n### {subject}\n\n" if names else ""
        for label, works in ("Work", True), ("Refused", False):
            if chosen := [name for name in names if calls[name] == works]:
                text += f"- **{label}:**\n  {listing(chosen)}\n"
    return text


def between(path: str, start: str, end: str) -> str:
    text = (SOURCES / path).read_text()
    return text.partition(start)[2].partition(end)[0]


def instructions() -> dict[str, bool]:
    """Whether the engine binds each opcode: as one of a family, or by name, and not only to refuse it."""
    opcodes = re.findall(r"(\w+),", re.sub("//.*", "", between("ir/opcode.hpp", "enum class Opcode", "};")))
    names = " ".join(re.findall(r'"(.*?)"', between("ir/vocabulary.cpp", "kOpcodes(", ");"))).split()
    bound = {"Trap"}  # the default case of the control instructions
    for first, last in re.findall(r"\{(\w+), (\w+),", between("exec/isa/bind.cpp", "kFamilies[]", "};")):
        bound.update(opcodes[opcodes.index(first) : opcodes.index(last) + 1])
    for path in (SOURCES / "exec/bind").glob("*.cpp"):
        bound.update(re.findall(r"case (?:ir::)?(?:Opcode::)?(\w+):", path.read_text()))
    for path in (SOURCES / "exec").rglob("*.cpp"):
        bound.difference_update(re.findall(r"case (?:ir::)?(?:Opcode::)?(\w+):\s+binder\.refuse", path.read_text()))
    return {name: opcode in bound for opcode, name in zip(opcodes, names, strict=True)}


def ptx_section() -> str:
    known = instructions()
    return (
        f"\n## PTX\n\n{sum(known.values())} of the {len(known)} instructions that warpsim parses run."
        " Their forms are those up to Hopper,\nbut for sparse matrices and what only graphics interfaces can make."
        " Any other instruction is refused too.\n\n"
        f"- **Work:**\n  {listing(name for name, works in known.items() if works)}\n"
        f"- **Refused:**\n  {listing(name for name, works in known.items() if not works)}\n"
    )


def cublas_section(calls: dict[str, bool]) -> str:
    working = [name for name, works in calls.items() if works]
    return f"\n## cuBLAS\n\nThese are computed on the host. Every other call is refused.\n\n- {listing(working)}\n"


def main() -> None:
    libcuda = Path(sys.argv[1], "libcuda.so.1")
    sys.stdout.write(
        INTRODUCTION
        + ptx_section()
        + api_section("The runtime API", calls_of(libcuda, "cuda[A-Z]"))
        + api_section("The driver API", calls_of(libcuda, "cu[A-Z]"))
        + cublas_section(calls_of(libcuda, "cublas[A-Z]"))
    )


if __name__ == "__main__":
    main()
