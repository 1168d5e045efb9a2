"""What the benchmarks that time programs share: lists of programs, running commands, and comparing their output.

A line of a list is NAME | FILES [-- FLAGS] | ARGUMENTS TO CHECK [| ARGUMENTS TO TIME [| HAND-WRITTEN FILE]], with
paths from the list's folder.
"""

import math
import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("LOOPWRIGHT", HERE.parent.parent / "build/loopwright")).resolve()
CORES = len(os.sched_getaffinity(0))
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
STARTED = re.compile(r"^since the GPU started: (\S+)", re.MULTILINE)


@dataclass
class Entry:
    """A line of a list."""

    home: Path
    name: str
    files: str
    checked: str = ""
    timed: str = ""
    by_hand: str = ""


def entries_of(path: Path) -> list[Entry]:
    """Of a list or a C file. A folder stands for its `list`, or else for each C file in it."""
    if path.is_dir():
        parts = [path / "list"] if (path / "list").is_file() else sorted(path.glob("*.c"))
        return [entry for part in parts for entry in entries_of(part)]
    if path.suffix == ".c":
        return [Entry(path.parent, path.stem, f"{shlex.quote(path.name)} -- -lm")]
    return [Entry(path.parent, *(part.strip() for part in line.split("|")))
            for line in path.read_text().splitlines() if line.strip() and not line.startswith("#")]


def call(*command: object, cwd: Path, env: dict[str, str] | None = None,
         timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], cwd=cwd, env={**os.environ, **(env or {})}, timeout=timeout,
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")


def agree(first: str, second: str, tolerance: float = 1e-6) -> bool:
    return NUMBER.sub("#", first) == NUMBER.sub("#", second) and all(
        math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=1e-12)
        for a, b in zip(NUMBER.findall(first), NUMBER.findall(second), strict=True))


def build_starter(folder: Path) -> None:
    """A program that has the folder's started.so preloaded prints STARTED's line as it ends."""
    subprocess.run(["cc", "-shared", "-fPIC", HERE / "started.c", "-o", folder / "started.so", "-ldl"], check=True)
