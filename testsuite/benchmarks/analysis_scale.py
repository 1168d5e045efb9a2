#!/usr/bin/env python3
"""Times `loopwright analyze` beside `gcc -O2 -c`, on generated codes of growing size or on the files given."""

import argparse
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

KERNELS = [
    """for (int i = {k}; i < n - {k}; i++)
        for (int j = {k}; j < n - {k}; j++) {{
            double across = b[i * n + j - {k}] + b[i * n + j + {k}];
            double down = b[(i - {k}) * n + j] + b[(i + {k}) * n + j];
            a[i * n + j] = {c} * (across + down) - s * b[i * n + j];
        }}""",
    """for (int i = 0; i < n; i++) {{
        double d = a[i] - {c} * b[i];
        if (d > {k})
            s += d * d;
    }}""",
    """for (int i = {k}; i < n; i++) {{
        a[i] = {c} * a[i - {k}] + b[i];
        s = 0.5 * s + a[i];
    }}""",
    """for (int i = 0; i < n; i++) {{
        double row = 0;
        for (int j = index[i]; j < index[i + 1]; j++)
            row += {c} * b[index[j]];
        a[i] = row + {k};
    }}""",
    """for (int i = 0; i < n; i++) {{
        int bin = index[i] % (8 * {k});
        a[bin] += {c} * sqrt(b[i]);
    }}""",
]
FUNCTION = """double step{number}(int n, double *a, double *b, const int *index, double s)
{{
    if (n < {k}) {{
        fprintf(stderr, "step {number} needs more than %d points\\n", n);
        return -1;
    }}
    s = s > {c} ? s / {k} : s + b[0];
    {first}
    {second}
    return s;
}}

"""


def generate(lines: int) -> str:
    """Numerical code with a loop in every ten lines or so, no two of them alike."""
    chance = random.Random(1)
    parts = ["#include <math.h>\n#include <stdio.h>\n\n"]
    written = 0
    while written < lines:
        first, second = (chance.choice(KERNELS).format(k=chance.randint(1, 9), c=chance.random()) for _ in range(2))
        parts.append(FUNCTION.format(number=len(parts), k=chance.randint(1, 9), c=chance.random(), first=first,
                                     second=second))
        written += parts[-1].count("\n")
    return "".join(parts)


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds of wall time, and the largest resident size in MB of the process or of any one child."""
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"{command[0]} exited with {child.returncode}")
    return time.monotonic() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--loopwright", default="build/loopwright")
    parser.add_argument("--lines", type=int, nargs="*", default=[10_000, 100_000])
    options = parser.parse_args()
    print(f"{'code':<20}{'lines':>8}{'analyze s':>11}{'MB':>7}{'gcc -O2 s':>11}{'MB':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        files = list(options.files)
        for lines in [] if files else options.lines:
            files.append(Path(scratch, f"generated{lines}.c"))
            files[-1].write_text(generate(lines))
        for file in files:
            ours = measure([options.loopwright, "analyze", "--json", str(file)])
            theirs = measure(["gcc", "-O2", "-w", "-c", str(file), "-o", os.devnull])
            count = file.read_bytes().count(b"\n")
            print(f"{file.name:<20}{count:>8}{ours[0]:>11.1f}{ours[1]:>7.0f}{theirs[0]:>11.1f}{theirs[1]:>7.0f}",
                  flush=True)


if __name__ == "__main__":
    main()
