#!/usr/bin/env python3
"""How much `loopwright profile` slows a program down, in processor time, as the best of several runs of each.

With no arguments it measures the bundled programs. Otherwise: 'ARGS' FILE... [-- CFLAGS...], with absolute paths.
"""

import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("LOOPWRIGHT", ROOT / "build/loopwright")).resolve()
REPEATS = 5
BUNDLED = {
    "docs/examples/heat.c": "1024 600",
    "docs/examples/dft.c": "6000",
    "docs/examples/blur.c": "2560 1440 6",
    "testsuite/inputs/profile/short_loops.c": "15000 3",
}


def output_of(command: list[str], folder: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True,
                          stdin=subprocess.DEVNULL).stdout


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(arguments: str, words: list[str]) -> None:
    plain, profiled = [], []
    with tempfile.TemporaryDirectory() as folder:
        output_of(["cc", "-O3", "-w", *(word for word in words if word != "--"), "-lm", "-o", "plain"], folder)
        for _ in range(REPEATS):
            before = children_seconds()
            output_of(["./plain", *shlex.split(arguments)], folder)
            plain.append(children_seconds() - before)
            report = output_of([str(PROGRAM), "profile", "--args", arguments, *words], folder)
            profiled.append(float(re.findall(r"took ([\d.]+) s", report)[0]))
    overhead = min(profiled) / min(plain) - 1
    name = Path(words[0]).name
    print(f"{name:16} {arguments:12} {min(plain):6.3f} s, profiled {min(profiled):6.3f} s: {overhead:+.0%}",
          flush=True)


def main() -> None:
    if len(sys.argv) > 2:
        measure(sys.argv[1], sys.argv[2:])
    else:
        for source, arguments in BUNDLED.items():
            measure(arguments, [str(ROOT / source)])


if __name__ == "__main__":
    main()
