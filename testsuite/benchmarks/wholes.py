#!/usr/bin/env python3
"""Is a default port never slower than its original, as a whole process?

    wholes.py build|time|all DIR [LIST|FOLDER|FILE.c]...

Each program runs at sizes on both sides of the GPU's start-up. Its first argument must be its size, unless --as-given.
With no programs it takes those of inputs/speed and inputs/nine.

`build` needs loopwright and nvcc but no GPU, and leaves in DIR all that `time` needs. The two sides' outputs are
compared, unless the original has lost so clearly that it is stopped. The exit status is 1 if a port is slower or a run
goes wrong.
"""

import argparse
import json
import os
import re
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from programs import Entry, agree, call, entries_of
from speed import OURS, read_work
from stages import Trouble, build_port, has_gpu, parser_of_stages, print_part, run_stages, verdict

# The first sizes are taken at which the original runs this long.
RUNGS = (0, 0.1, 0.4, 1.2)
LEAST_SIZE, GROWTH, MOST_BYTES, LONGEST_SECONDS = 16, 1.4, 2 << 30, 6
ALLOWED_SHARE, ALLOWED_SECONDS = 0.05, 0.005
# An original is stopped after so many times its port's time, and so much more.
CLEAR_LOSS, LEAST_WAIT = 1.3, 0.3
FIRST_ROUNDS, ROUNDS_IN_DOUBT, SECONDS_IN_DOUBT = 3, (5, 21), 8


# ---- Building ----

def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def find_sizes(entry: Entry, original: str, given: str, rungs: tuple[float, ...]) -> list[list[str]]:
    """The given arguments, with another first one for each rung that the original reaches within its limits. It goes
    by CPU time, as the machine that builds may be busy."""
    found: list[list[str]] = []
    size = float(LEAST_SIZE)
    while rungs and size < 2**31:
        arguments, start = [str(round(size)), *shlex.split(given)[1:]], seconds_of_children()
        if call("prlimit", f"--as={MOST_BYTES}", f"--cpu={LONGEST_SECONDS}", "--core=0", original, *arguments,
                cwd=entry.home).returncode:
            if size == LEAST_SIZE:
                raise Trouble(f"{entry.name} fails with {LEAST_SIZE} as its first argument, which must be its size")
            break
        seconds = seconds_of_children() - start
        found += [arguments] * (seconds >= rungs[0])
        rungs = tuple(rung for rung in rungs if rung > seconds)
        size *= GROWTH
    return found


def sizes_of(entry: Entry, original: str, options: argparse.Namespace) -> list[list[str]]:
    """A list's arguments to check make few steps, where the transfers weigh most, and those to time make many."""
    if options.as_given:
        return [shlex.split(given) for given in [entry.checked, *filter(None, [entry.timed])]]
    if options.emulated or not entry.timed:
        return find_sizes(entry, original, entry.checked, RUNGS[:1] if options.emulated else RUNGS)
    return (find_sizes(entry, original, entry.checked, RUNGS[::2])
            + find_sizes(entry, original, entry.timed, RUNGS[1:]))


def build_all(options: argparse.Namespace) -> None:
    """Lines of a list that differ only in their arguments share a port."""
    for path in options.inputs:
        if not path.exists() or not entries_of(path):
            raise Trouble(f"{path} names no program; give a list, a C file or a folder of them")
    entries = [entry for path in options.inputs for entry in entries_of(path.resolve())]
    ports = {(entry.home, entry.files): (entry, f"{number}-{entry.name}") for number, entry in enumerate(entries)}
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda port: build_port(port[0], [], options.folder / port[1], options), ports.values()))
    cases = [{"name": entry.name, "binary": binary, "home": os.path.relpath(entry.home, options.folder),
              "arguments": arguments}
             for entry in entries for binary in [ports[entry.home, entry.files][1]]
             for arguments in sizes_of(entry, f"{options.folder / binary}-original", options)]
    (options.folder / "cases.json").write_text(json.dumps(cases))


# ---- Timing ----

@dataclass
class Case:
    name: str
    binary: str
    home: str
    arguments: list[str]
    ports: list[float] = field(default_factory=list)
    originals: list[float] = field(default_factory=list)
    launches: int = 0
    was_stopped: bool = False
    trouble: str = ""

    def is_met(self) -> bool:
        original = statistics.median(self.originals)
        return statistics.median(self.ports) <= original + max(ALLOWED_SHARE * original, ALLOWED_SECONDS)

    def row(self, options: argparse.Namespace) -> list[str]:
        original, port = statistics.median(self.originals), statistics.median(self.ports)
        over = "over " * self.was_stopped
        return [" ".join([self.name, *self.arguments]), f"{over}{1000 * original:.1f}", f"{1000 * port:.1f}",
                f"{over}{original / port:.2f}", str(len(self.ports)), str(self.launches),
                verdict(self.is_met(), options)]


def timed(case: Case, suffix: str, limit: float | None, env: dict[str, str],
          options: argparse.Namespace) -> tuple[float, str | None]:
    """The time, and the output with the exit status unless the run was stopped."""
    start = time.perf_counter()
    try:
        done = call(options.folder / f"{case.binary}{suffix}", *case.arguments,
                    cwd=(options.folder / case.home).resolve(), env=env, timeout=limit)
    except subprocess.TimeoutExpired:
        return limit or 0, None
    seconds = time.perf_counter() - start
    if done.returncode not in (0, options.status):
        case.trouble = f"`{shlex.join(done.args)}` exited with {done.returncode}\n{done.stderr[-2000:]}"
    lines = (done.stdout + done.stderr).splitlines(keepends=True)
    kept = [line for line in lines if not (options.ignore and re.search(options.ignore, line))]
    return seconds, "".join([*kept, f"exit status {done.returncode}"])


def run_round(case: Case, options: argparse.Namespace) -> None:
    """Only a case's first round keeps statistics, which take a little time."""
    with tempfile.NamedTemporaryFile() as stats:
        seconds, printed = timed(case, "", None, {} if case.ports else {"LW_STATS": stats.name}, options)
        case.launches = max(case.launches, sum(work.launches for work in read_work(Path(stats.name)).values()))
    case.ports.append(seconds)
    seconds, expected = timed(case, "-original", CLEAR_LOSS * seconds + LEAST_WAIT, {}, options)
    case.originals.append(seconds)
    case.was_stopped = expected is None
    if expected is not None and printed is not None and not agree(expected, printed, options.tolerance):
        pairs = zip(printed.splitlines(keepends=True), expected.splitlines(keepends=True), strict=False)
        got, wanted = next((pair for pair in pairs if not agree(*pair, options.tolerance)), (printed, expected))
        case.trouble = case.trouble or f"{case.name} printed {got[:200]!r}, and not {wanted[:200]!r}"


def run_rounds(case: Case, rounds: int, options: argparse.Namespace) -> None:
    for _ in range(rounds):
        run_round(case, options)
        if (case.was_stopped and len(case.ports) == 1) or options.emulated:
            break
    print(*case.row(options), case.trouble, sep="  ", file=sys.stderr, flush=True)


def settle(case: Case, options: argparse.Namespace) -> list[list[str]]:
    """A case that seemed to miss is timed afresh, alone."""
    if not case.is_met() and not options.emulated:
        fewest, most = ROUNDS_IN_DOUBT
        rounds = round(SECONDS_IN_DOUBT / (case.ports[-1] + case.originals[-1]))
        case.ports, case.originals = [], []
        run_rounds(case, min(max(rounds, fewest), most), options)
    if case.trouble:
        raise Trouble(case.trouble)
    return [case.row(options)]


def time_all(options: argparse.Namespace) -> bool:
    if options.emulated:
        print("The ports ran on the emulation, so their times mean nothing.")
    elif not has_gpu():
        print("There is no GPU, so the ports ran their original loops.")
    cases = [Case(**each) for each in json.loads((options.folder / "cases.json").read_text())]
    with ThreadPoolExecutor(options.at_once) as pool:
        list(pool.map(lambda case: run_rounds(case, FIRST_ROUNDS, options), cases))
    return print_part(["Program", "Original, ms", "Port, ms", "Speed-up", "Runs", "Launches", "Never slower"], cases,
                      lambda case: settle(case, options))


def main() -> int:
    parser = parser_of_stages(__doc__)
    parser.add_argument("inputs", type=Path, nargs="*", default=OURS)
    parser.add_argument("--as-given", action="store_true", help="build: take a list's arguments as they stand")
    parser.add_argument("--at-once", type=int, default=1, help="time: cases that run at once, until one seems to miss")
    parser.add_argument("--ignore", metavar="REGEX", help="time: lines of output not to compare")
    parser.add_argument("--status", type=int, default=0, help="time: an exit status besides 0 that is no failure")
    parser.add_argument("--tolerance", type=float, default=1e-6, help="time: relative (default: %(default)s)")
    return run_stages(parser, build_all, time_all)


if __name__ == "__main__":
    sys.exit(main())
