#!/usr/bin/env python3
"""How fast are programs as they are, on all cores, as our CUDA or Vulkan, and as any other binary?

    speed.py DIR [LIST|FOLDER|FILE.c]... [--beside NAME=PATH]...

It writes and builds the ports in DIR, checks them, and times one program at a time. A LIST is as programs.py
describes. A FOLDER stands for its `list`, or else for each C file in it. In PATH, {name} is a program's name.
Everything is compiled with -O3 -march=native.

    whole     the process, with the GPU's start-up and the transfers
    started   from when the GPU had started, with the transfers; or by the program's own clock, with --timer
    kernels   our kernels alone, and each one's share of what the GPU can copy or cuBLAS can multiply

Every timed run must print what the first way's does. With `serial` among the ways, each port must also pass
`loopwright verify`, with the arguments to check.
"""

import argparse
import itertools
import os
import re
import shlex
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from programs import CORES, HERE, PROGRAM, STARTED, Entry, agree, build_starter, call, entries_of

OURS = [HERE.parent / "inputs/speed", HERE.parent / "inputs/nine"]
TARGETS = {"serial": "cuda", "openmp": "openmp-threads", "cuda": "cuda", "vulkan": "vulkan"}
ON_GPU = ("cuda", "vulkan")
MEASURES = {"started": "From when the GPU had started", "whole": "The whole process", "kernels": "Our kernels alone"}
ALREADY_STARTED = {"LW_START": "early", "LW_TIMERS": "cold", "CUDA_MODULE_LOADING": "EAGER"}


@dataclass
class Work:
    """What the kernels of one ported loop did in one run of its program."""

    seconds: float = 0
    launches: int = 0
    touched: float = 0
    terms: float = 0
    term_size: int = 0


@dataclass
class Way:
    """One program, made in one way. `trouble` says why it has no more times, or why they are not to be trusted."""

    name: str
    binary: Path
    trouble: str = ""
    is_checked: bool = False
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    loops: dict[str, list[Work]] = field(default_factory=lambda: defaultdict(list))

    def median(self, measure: str) -> float:
        return statistics.median(self.seconds[measure]) if self.seconds[measure] else 0


@dataclass
class Row:
    entry: Entry
    ways: dict[str, Way]
    reference: tuple[Way, str] | None = None  # the first way that ended, and what it printed


# ---- Building and checking ----

def make_way(entry: Entry, name: str, options: argparse.Namespace) -> Way:
    folder = options.folder / entry.name
    port, store = folder / name, ["--store", folder / "store"]
    suffix = "original" if name == "serial" else "emulated" if name in ON_GPU and options.emulated else ""
    way = Way(name, port / "-".join(filter(None, ["program", suffix])))
    words = shlex.split(entry.files)
    words += ["--"] * ("--" not in words) + ["-O3", "-march=native"]
    if options.profile and not (folder / "store").exists():
        call(PROGRAM, *store, "profile", f"--args={entry.checked}", *words, cwd=entry.home)
    done = call(PROGRAM, *store, "port", *shlex.split(options.port_options if name in ON_GPU else ""),
                "--target", TARGETS[name], "-o", port, *words, cwd=entry.home)
    if not done.returncode:
        done = call("make", "-s", way.binary.name, cwd=port)
    if done.returncode:
        way.trouble = "not built"
    elif name != "serial" and "serial" in options.ways:
        done = call(PROGRAM, *store, "verify", "--untimed", *["--emulated"] * (suffix == "emulated"), port, "--",
                    *shlex.split(entry.checked), cwd=entry.home)
        way.is_checked = done.returncode in (0, 3)  # 3: the same, with every loop on the host
        way.trouble = "" if way.is_checked else "not verified"
    (folder / f"{name}.log").write_text(done.stdout + done.stderr)
    return way


def make_row(entry: Entry, options: argparse.Namespace) -> Row:
    (options.folder / entry.name).mkdir(parents=True, exist_ok=True)
    ways = {name: make_way(entry, name, options) for name in TARGETS if name in options.ways}
    for name, _, pattern in (each.partition("=") for each in options.beside):
        binary = Path(pattern.replace("{name}", entry.name)).resolve()
        ways[name] = Way(name, binary, "" if binary.is_file() else "absent")
    print(f"{entry.name}:", ", ".join(f"{way.name} {way.trouble or 'ready'}" for way in ways.values()),
          file=sys.stderr, flush=True)
    return Row(entry, ways)


# ---- Timing ----

def read_work(stats: Path) -> dict[str, Work]:
    """From the records of LW_STATS, which docs/runtime.md lists."""
    loops: dict[str, Work] = defaultdict(Work)
    for kind, *fields in (line.split("\t") for line in stats.read_text(errors="replace").splitlines()):
        if kind == "region" and int(fields[2]):
            loops[fields[0]].launches, loops[fields[0]].seconds = int(fields[2]), float(fields[7])
        elif kind == "work":
            work = loops[fields[0]]
            work.touched, work.terms, work.term_size = float(fields[1]), float(fields[2]), int(fields[3])
    return loops


def seconds_after_start(stats: Path) -> float:
    """By the runtime's own records, since started.so starts only CUDA. 0 if there are none."""
    times = dict(re.findall(r"^(elapsed|startup)\t(.*)", stats.read_text(errors="replace"), re.MULTILINE))
    return float(times.get("elapsed", 0)) - float(times.get("startup", 0))


def environment_for(way: Way, measure: str, folder: Path) -> dict[str, str]:
    if measure == "whole" or way.name in ("serial", "openmp"):
        return {}
    preloaded = " ".join(filter(None, [str(folder / "started.so"), os.environ.get("LD_PRELOAD")]))
    events = {"LW_EVENTS": "1", "LW_STATS": str(folder / "stats")} if measure == "kernels" else {}
    if way.name == "vulkan":
        return ALREADY_STARTED | {"LW_STATS": str(folder / "stats")} | events
    return ALREADY_STARTED | {"LD_PRELOAD": preloaded} | events


def compare(row: Row, way: Way, output: str, tolerance: float) -> None:
    row.reference = row.reference or (way, output)
    first, expected = row.reference
    if not agree(expected, output, tolerance):
        way.trouble = "different"
    elif way is not first:
        way.is_checked = first.is_checked = True


def run_once(row: Row, way: Way, measure: str, options: argparse.Namespace) -> None:
    (options.folder / "stats").write_text("")
    start = time.perf_counter()
    try:
        done = call(way.binary, *shlex.split(row.entry.timed or row.entry.checked), cwd=row.entry.home,
                    env=environment_for(way, measure, options.folder), timeout=options.limit)
    except subprocess.TimeoutExpired:
        way.trouble = f">{1000 * options.limit:.0f}"
        return
    whole, output = time.perf_counter() - start, done.stdout + done.stderr
    (options.folder / row.entry.name / f"{way.name}.out").write_text(output)
    clock = re.search(options.timer, output, re.MULTILINE) if options.timer else STARTED.search(output)
    if done.returncode or (options.timer and not clock):
        way.trouble = "failed" if done.returncode else "no timer"
        return
    for pattern in (each for each in (STARTED.pattern, options.timer, options.ignore) if each):
        output = re.sub(pattern, "", output, flags=re.MULTILINE)
    compare(row, way, " ".join(output.split()), options.tolerance)

    loops = read_work(options.folder / "stats")
    for where, work in loops.items():
        way.loops[where].append(work)
    started = float(clock[1]) if clock else seconds_after_start(options.folder / "stats") or whole
    seconds = {"whole": whole, "started": started, "kernels": sum(work.seconds for work in loops.values())}
    for each in ("whole", "started") if way.name in ("serial", "openmp") else (measure,):
        way.seconds[each].append(seconds[each])


def is_due(way: Way, measure: str, turn: int) -> bool:
    """The kernels' times hardly vary, so they are taken on every third turn."""
    if measure == "kernels":
        return way.name in ON_GPU and turn % 3 == 0 and not way.trouble
    return len(way.seconds[measure]) <= turn and not way.trouble


def measure_all(rows: list[Row], deadline: float, options: argparse.Namespace) -> None:
    """The ways take turns, so that a machine's drift touches them alike. Each has the first measure at least once,
    and what time is left goes to the quickest programs first."""
    first = options.measures[0]
    for turn, measure in itertools.product(range(options.rounds), options.measures):
        for row in sorted(rows, key=lambda each: sum(way.median(first) for way in each.ways.values())):
            if (turn, measure) != (0, first) and time.monotonic() > deadline:
                return
            for way in row.ways.values():
                if is_due(way, measure, turn):
                    start = time.monotonic()
                    run_once(row, way, measure, options)
                    print(f"{row.entry.name}, {way.name}, {measure}:", way.trouble or f"{way.seconds[measure][-1]:.6f}",
                          f"(the run took {time.monotonic() - start:.3f} s)", file=sys.stderr, flush=True)


def measure_ceilings(folder: Path) -> dict[str, float]:
    """Empty if there is no GPU, nvcc or cuBLAS."""
    done = call("sh", "-c", 'nvcc -O3 -arch=native "$0" -o ceilings -lcublas && ./ceilings', HERE / "ceilings.cu",
                cwd=folder)
    return {} if done.returncode else {name: float(rate) for name, rate in map(str.split, done.stdout.splitlines())}


# ---- The tables ----

def print_table(lines: list[list[str]]) -> None:
    print(*(f"| {' | '.join(line)} |" for line in [lines[0], ["---"] + ["--:"] * (len(lines[0]) - 1), *lines[1:]]),
          sep="\n")


def cell_of(way: Way, measure: str) -> str:
    times, median = way.seconds[measure], way.median(measure)
    if not median:
        return way.trouble or "-"
    spread = f" ±{(max(times) - min(times)) / 2 / median:.0%}" if len(times) > 1 else ""
    remark = way.trouble or ("" if way.is_checked or way.name == "serial" else "unchecked")
    return f"{1000 * median:.2f}{spread} ({len(times)}{', ' * bool(remark)}{remark})"


def gain_over(row: Row, rival: str, measure: str) -> float:
    ours, other = row.ways["cuda"], row.ways[rival]
    is_fair = ours.median(measure) and not ours.trouble and not other.trouble
    return other.median(measure) / ours.median(measure) if is_fair else 0


def print_times(rows: list[Row], measure: str) -> None:
    names = [name for name in rows[0].ways if name in ON_GPU or measure != "kernels"]
    rivals = [name for name in names if name != "cuda"] if "cuda" in names else []
    gains = {rival: [gain_over(row, rival, measure) for row in rows] for rival in rivals}
    print(f"\n{MEASURES[measure]}: median ms, ± half the range (runs)\n")
    print_table([["Program", *names, *(f"{rival} / cuda" for rival in rivals)],
                 *([row.entry.name, *(cell_of(row.ways[name], measure) for name in names),
                    *(f"{gains[rival][k]:.2f}" if gains[rival][k] else "-" for rival in rivals)]
                   for k, row in enumerate(rows))])
    for rival in rivals:
        if known := [gain for gain in gains[rival] if gain]:
            print(f"\n{rival} / cuda, of {len(known)}: geometric mean {statistics.geometric_mean(known):.2f}, "
                  f"median {statistics.median(known):.2f}, least {min(known):.2f}")


def share_of(work: Work, ceilings: dict[str, float]) -> list[str]:
    if not work.seconds:
        return ["-", "-"]
    name, rate, unit = ((f"gemm{work.term_size}", 2 * work.terms / work.seconds, "GFLOP/s") if work.terms
                        else ("copy", work.touched / work.seconds, "GB/s"))
    ceiling = "cuBLAS" if work.terms else "a copy"
    return [f"{rate / 1e9:.0f} {unit}", f"{rate / ceilings[name]:.0%} of {ceiling}" if ceilings else "-"]


def print_kernels(rows: list[Row], name: str, ceilings: dict[str, float]) -> None:
    lines = [["Loop", "Launches", "ms", "Rate", "Share"]]
    for row in rows:
        ours = row.ways[name]
        for where, runs in ours.loops.items():
            work = sorted(runs, key=lambda each: each.seconds)[len(runs) // 2]
            if work.seconds >= ours.median("kernels") / 50:
                lines.append([Path(where).name, str(work.launches), f"{1000 * work.seconds:.3f}",
                              *share_of(work, ceilings)])
    print(f"\nThe loops that take 2% of that or more in {name}. An array counts once in each run of a loop for being "
          "read, and once for being written.\n")
    print_table(lines)
    if ceilings:
        print(f"\nA copy moves {ceilings['copy'] / 1e9:.0f} GB/s. cuBLAS makes {ceilings['gemm8'] / 1e9:.0f} GFLOP/s "
              f"in double and {ceilings['gemm4'] / 1e9:.0f} in float.")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("inputs", type=Path, nargs="*", default=OURS)
    parser.add_argument("--ways", type=lambda text: text.split(","), default=["serial", "openmp", "cuda"],
                        help=f"some of {','.join(TARGETS)}; the default is all but vulkan")
    parser.add_argument("--beside", action="append", default=[], metavar="NAME=PATH", help="another binary to time")
    parser.add_argument("--measures", type=lambda text: text.split(","), default=list(MEASURES),
                        help=f"some of {','.join(MEASURES)}")
    parser.add_argument("--timer", metavar="REGEX", help="its group is the seconds that a program prints of itself")
    parser.add_argument("--ignore", metavar="REGEX", help="output that is not compared")
    parser.add_argument("--tolerance", type=float, default=1e-6, help="between the numbers of two ways, relative")
    parser.add_argument("--port-options", default="", help="for `loopwright port`, as in --port-options=--all")
    parser.add_argument("--profile", action="store_true", help="profile each program before it is ported")
    parser.add_argument("--emulated", action="store_true", help="try the command with no GPU; its times mean nothing")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=600, help="repeat no run after this time")
    parser.add_argument("--limit", type=float, default=30, help="stop a run after this many seconds")
    options = parser.parse_intermixed_args()
    for given, known in ((options.ways, TARGETS), (options.measures, MEASURES)):
        if not set(given) <= set(known):
            parser.error(f"{','.join(given)} is not some of {','.join(known)}")
    for each in options.beside:
        if "=" not in each or each.partition("=")[0] in TARGETS:
            parser.error(f"--beside takes NAME=PATH, with a name that is no way's, not {each}")
    for path in options.inputs:
        if not path.exists() or not entries_of(path):
            parser.error(f"{path} names no program; give a list, a C file or a folder of them")
    if not set(ON_GPU) & set(options.ways):
        options.measures = [each for each in options.measures if each != "kernels"]
    return options


def main() -> int:
    options = read_options()
    deadline = time.monotonic() + options.seconds
    entries = [entry for path in options.inputs for entry in entries_of(path.resolve())]
    with ThreadPoolExecutor(CORES) as pool:
        rows = list(pool.map(lambda entry: make_row(entry, options), entries))
    build_starter(options.folder)
    ceilings = measure_ceilings(options.folder) if "kernels" in options.measures and not options.emulated else {}
    measure_all(rows, deadline, options)
    if options.emulated:
        print("The ports for the GPU ran on the emulation, so their times mean nothing.")
    for measure in options.measures:
        print_times(rows, measure)
        for name in ON_GPU:
            if measure == "kernels" and name in options.ways:
                print_kernels(rows, name, ceilings)
    troubles = [way.trouble for row in rows for way in row.ways.values() if way.name in TARGETS]
    if any(trouble and not trouble.startswith(">") for trouble in troubles):
        print(f"\nA way failed. Its .log and .out are in its program's folder in {options.folder}.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
