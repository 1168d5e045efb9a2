#!/usr/bin/env python3
"""Do CUDA ports reach their goals?

    goals.py build|time|all DIR [LIST|FOLDER|FILE.c]...

    kernels   each timed loop of inputs/speed, with its optimisations on and off, beside a copy, cuBLAS or cuSPARSE
              and the same loops written in other ways, from inputs/speed/forms
    wholes    default ports beside their originals, as whole processes, at sizes on both sides of the GPU's start-up

`build` needs loopwright and nvcc but no GPU, and leaves in DIR all that `time` needs. The programs named, or else those
of inputs/speed and inputs/nine, are for `wholes`; the first argument of each must be its size. Every run's output is
compared. The exit status is 1 if a goal is missed or a run goes wrong.
"""

import argparse
import json
import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from programs import CORES, HERE, PROGRAM, Entry, agree, call, entries_of
from speed import OURS, print_table, read_work

SPEED = HERE.parent / "inputs/speed"
PARTS = ("kernels", "wholes")
# `wholes` takes the first sizes at which the original runs this long.
RUNGS = (0, 0.1, 0.4, 1.2)
LEAST_SIZE, GROWTH, MOST_BYTES, LONGEST_SECONDS = 16, 1.4, 2 << 30, 6
ALLOWED_SHARE, ALLOWED_SECONDS, ROUNDS_IN_DOUBT = 0.05, 0.005, 5


@dataclass
class Kernel:
    """`ways` has the settings of the timed loop, "" for none, and the share of its peer's speed that each aims at."""

    program: str
    checked: str
    timed: str
    ways: dict[str, float | None]
    peer: str = "a copy"
    form: str = ""

    def source(self) -> Path:
        return (SPEED / "forms" if self.form else SPEED) / f"{self.program}.c"

    def binary(self, folder: Path, way: str) -> Path:
        kind = "forms" if self.form else "kernel"
        return folder / "-".join(filter(None, [kind, self.program, way.replace(":", "-")]))

    def arguments(self, sizes: str) -> list[str]:
        return f"{self.form} {sizes}".split()

    def loop(self) -> str:
        mark = f"/* timed: {self.form} */" if self.form else "/* timed */"
        lines = self.source().read_text().split("\n")
        return f"{self.program}.c:{next(number for number, line in enumerate(lines, 1) if mark in line)}"

    def forms(self) -> list["Kernel"]:
        source = replace(self, form="any").source()
        names = re.findall(r"/\* timed: (\w+) \*/", source.read_text()) if source.exists() else []
        return [replace(self, form=name, ways={"": self.ways[""]}) for name in names]


SPARSE_WAYS = {"": 0.8, "narrow-teams=off": None}
KERNELS = [
    Kernel("triad", "100000 2", "50000000 20", {"": 0.95}),
    Kernel("dot", "100000 2", "70000000 20", {"": 0.95}),
    Kernel("jacobi2d", "1100 9", "8192 50", {"": 1.5, "time-blocks=off": 0.95}),
    Kernel("jacobi3d", "132 5", "416 20", {"": 0.95, "time-blocks=off": None}),
    Kernel("product", "200 1", "6656 3", {"": 0.9, "tiled-product=off": None}, "cuBLAS"),
    Kernel("sparse", "20 7 2", "256 7 20", SPARSE_WAYS, "cuSPARSE"),
    Kernel("sparse", "12 27 2", "150 27 20", SPARSE_WAYS, "cuSPARSE"),
    Kernel("histogram", "600000 256 2", "270000000 256 3", {"": None, "block-bins=off": None}),
    Kernel("columns", "3000 200 2", "131072 1024 5", {"": None, "block-bins=off": None}),
    Kernel("transpose", "300 3", "8192 11", {"": None, "turned-tiles=off": None}),
    Kernel("scale", "600000 3", "140000000 11", {"": None, "strips=off": None}),
]
KERNELS += [form for kernel in KERNELS for form in kernel.forms()]


class Trouble(Exception):
    """A command failed, or printed the wrong thing."""


def must(*command: object, cwd: Path, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    done = call(*command, cwd=cwd, env=env)
    if done.returncode:
        raise Trouble(f"`{shlex.join(map(str, command))}` exited with {done.returncode}\n{done.stderr[-2000:]}")
    return done


def expect(expected: str, done: subprocess.CompletedProcess[str]) -> None:
    if not agree(expected, done.stdout):
        raise Trouble(f"`{shlex.join(done.args)}` printed {done.stdout[:200]!r}, and not {expected[:200]!r}")


# ---- Building ----

def build_port(entry: Entry, settings: list[str], binary: Path, options: argparse.Namespace) -> None:
    """The original lands beside the port, with -original after its name."""
    words = shlex.split(entry.files)
    words += ["--"] * ("--" not in words) + ["-O3", f"-march={options.march}"]
    target = "program-emulated" if options.emulated else "program"
    with tempfile.TemporaryDirectory() as scratch:
        port = Path(scratch) / "port"
        must(PROGRAM, "--store", Path(scratch) / "store", "port", "--no-variants", *settings, "-o", port, *words,
             cwd=entry.home)
        must("make", "-s", f"ARCH=-arch={options.arch}", target, "program-original", cwd=port)
        must("strip", "-o", binary, target, cwd=port)
        must("strip", "-o", f"{binary}-original", "program-original", cwd=port)
    print("built", binary.name, file=sys.stderr, flush=True)


def build_kernels(options: argparse.Namespace) -> dict[str, str]:
    """Returns what the originals print at the sizes that are checked."""
    def build(binary: Path, kernel: Kernel, way: str) -> None:
        settings = ["--all", *[f"--set={kernel.loop()}:{way}"] * bool(way)]
        build_port(Entry(kernel.source().parent, kernel.program, kernel.source().name), settings, binary, options)

    ports = {each.binary(options.folder, way): (each, way) for each in KERNELS for way in each.ways}
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda binary: build(binary, *ports[binary]), ports))
    for name in () if options.emulated else ("ceilings", "peers"):
        must("nvcc", "-O3", "-std=c++17", f"-arch={options.arch}", HERE / f"{name}.cu", "-o", name, "-lcublas",
             *["-lcusparse"] * (name == "peers"), cwd=options.folder)
    return {f"{each.program} {each.checked}":
            must(f"{each.binary(options.folder, '')}-original", *each.checked.split(), cwd=SPEED).stdout
            for each in KERNELS if not each.form}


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
    if options.emulated or not entry.timed:
        return find_sizes(entry, original, entry.checked, RUNGS[:1] if options.emulated else RUNGS)
    return (find_sizes(entry, original, entry.checked, RUNGS[::2])
            + find_sizes(entry, original, entry.timed, RUNGS[1:]))


def build_wholes(options: argparse.Namespace) -> list[dict[str, Any]]:
    entries = [entry for path in options.inputs for entry in entries_of(path.resolve())]
    names = [f"whole-{number}-{entry.name}" for number, entry in enumerate(entries)]
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda entry, name: build_port(entry, [], options.folder / name, options), entries, names))
    return [{"name": entry.name, "binary": name, "home": os.path.relpath(entry.home, options.folder),
             "arguments": arguments}
            for entry, name in zip(entries, names, strict=True)
            for arguments in sizes_of(entry, f"{options.folder / name}-original", options)]


# ---- Timing ----

def verdict(is_met: bool, options: argparse.Namespace) -> str:
    return "-" if options.emulated else "met" if is_met else "MISSED"


def time_kernel(kernel: Kernel, expected: str, copy_rate: float, firsts: dict[str, subprocess.CompletedProcess[str]],
                options: argparse.Namespace) -> list[list[str]]:
    """At the timed size the ways and forms are compared with the library, or else with the first of them."""
    folder, lines = options.folder, []
    sizes = kernel.checked if options.emulated else kernel.timed
    arguments, case = kernel.arguments(sizes), f"{kernel.program} {sizes}"
    has_peer = not options.emulated and kernel.peer != "a copy"
    if has_peer and case not in firsts:
        firsts[case] = must("./peers", *case.split(), cwd=folder)
    for way, goal in kernel.ways.items():
        binary = kernel.binary(folder, way)
        expect(expected, must(binary, *kernel.arguments(kernel.checked), cwd=folder))
        done = must(binary, *arguments, cwd=folder, env={"LW_START": "early", "LW_EVENTS": "1", "LW_STATS": "stats"})
        first = firsts.setdefault(case, done)
        expect(first.stdout, done)
        work = read_work(folder / "stats")[kernel.loop()]
        if not work.launches or not work.seconds:
            raise Trouble(f"{binary.name} ran no kernel for {kernel.loop()}")
        share = (float(first.stderr) if has_peer else work.touched / copy_rate) / work.seconds
        lines.append([f"{kernel.program} {' '.join(arguments)}", way or "default", str(work.launches),
                      f"{1000 * work.seconds:.2f}", f"{work.touched / work.seconds / 1e9:.0f}",
                      "-" if options.emulated else f"{share:.1%} of {kernel.peer}",
                      f"{goal:.0%}" if goal else "-", verdict(share >= goal, options) if goal else "-"])
    return lines


def time_whole(case: dict[str, Any], options: argparse.Namespace) -> list[list[str]]:
    """One run of each, and more only if the port seems to miss. The sides take turns."""
    binary, home = options.folder / case["binary"], (options.folder / case["home"]).resolve()
    times: tuple[list[float], list[float]] = ([], [])
    for turn in range(ROUNDS_IN_DOUBT):
        runs = []
        for side, program in zip(times, (f"{binary}-original", binary), strict=True):
            start = time.perf_counter()
            runs.append(must(program, *case["arguments"], cwd=home, env={"LW_STATS": str(options.folder / "stats")}))
            side.append(time.perf_counter() - start)
        expect(runs[0].stdout, runs[1])
        original, port = (statistics.median(side) for side in times)
        is_met = port <= original + max(ALLOWED_SHARE * original, ALLOWED_SECONDS)
        if (is_met and turn % 2 == 0) or options.emulated:
            break
    launches = sum(work.launches for work in read_work(options.folder / "stats").values())
    return [[" ".join([case["name"], *case["arguments"]]), f"{1000 * original:.1f}", f"{1000 * port:.1f}",
             f"{original / port:.2f}", str(len(times[0])), str(launches), verdict(is_met, options)]]


def print_part(heading: list[str], cases: list[Any], measure: Any) -> bool:
    """True if all went well. A case that goes wrong does not cost the others their turn."""
    lines, is_well = [heading], True
    for case in cases:
        try:
            lines += measure(case)
        except Trouble as trouble:
            print(trouble, file=sys.stderr)
            is_well = False
    print()
    print_table(lines)
    sys.stdout.flush()
    return is_well and all(line[-1] != "MISSED" for line in lines)


def time_all(built: dict[str, Any], options: argparse.Namespace) -> bool:
    is_well = True
    if options.emulated:
        print("The ports ran on the emulation, so their times mean nothing.")
    elif not shutil.which("nvidia-smi") or "GPU" not in call("nvidia-smi", "-L", cwd=HERE).stdout:
        if "kernels" in options.parts:
            raise Trouble("there is no GPU here; take the folder to one, or build with --emulated to try the command")
        print("There is no GPU, so the ports ran their original loops.")
    if "kernels" in options.parts:
        rate = 1.0 if options.emulated else float(must("./ceilings", cwd=options.folder).stdout.split()[1])
        if not options.emulated:
            print(f"A copy moves {rate / 1e9:.0f} GB/s. An array counts once a sweep if read, and once if written.")
        firsts: dict[str, subprocess.CompletedProcess[str]] = {}
        is_well = print_part(["Program", "Setting", "Launches", "ms", "GB/s", "Share", "Goal", ""], KERNELS,
                             lambda each: time_kernel(each, built["kernels"][f"{each.program} {each.checked}"], rate,
                                                      firsts, options))
    if "wholes" in options.parts:
        is_well &= print_part(["Program", "Original, ms", "Port, ms", "Speed-up", "Runs", "Launches", "Never slower"],
                              built["wholes"], lambda case: time_whole(case, options))
    return is_well


def parser_of_stages(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stage", choices=("build", "time", "all"))
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--arch", default="sm_90", help="the GPU's, for nvcc (default: %(default)s)")
    parser.add_argument("--march", default="native", help="the host's, if that is not this machine")
    parser.add_argument("--jobs", type=int, default=CORES, help="ports that are built at once")
    parser.add_argument("--emulated", action="store_true", help="build for the emulation, to try the command")
    return parser


def run_stages(parser: argparse.ArgumentParser, build: Callable[[argparse.Namespace], None],
               measure: Callable[[argparse.Namespace], bool]) -> int:
    """The exit status. `measure` gets the --emulated and --target that the folder was built with."""
    options = parser.parse_args()
    record = options.folder / "built.json"
    try:
        if options.stage != "time":
            options.folder.mkdir(parents=True, exist_ok=True)
            build(options)
            record.write_text(json.dumps({key: vars(options).get(key) for key in ("emulated", "target")}))
        if not record.exists():
            raise Trouble(f"{options.folder} has nothing to time; run `{parser.prog} build` first")
        vars(options).update(json.loads(record.read_text()))
        return 0 if options.stage == "build" or measure(options) else 1
    except (Trouble, FileNotFoundError) as trouble:
        print(f"{parser.prog}: {trouble}", file=sys.stderr)
        return 1


def read_options() -> argparse.Namespace:
    parser = parser_of_stages(__doc__)
    parser.add_argument("inputs", type=Path, nargs="*", default=OURS)
    parser.add_argument("--only", choices=PARTS)
    options = parser.parse_intermixed_args()
    options.parts = [options.only] if options.only else PARTS
    for path in options.inputs:
        if not path.exists() or not entries_of(path):
            parser.error(f"{path} names no program; give a list, a C file or a folder of them")
    return options


def main() -> int:
    options = read_options()
    record = options.folder / "built.json"
    try:
        if options.stage != "time":
            options.folder.mkdir(parents=True, exist_ok=True)
            builders = {"kernels": build_kernels, "wholes": build_wholes}
            record.write_text(json.dumps({"emulated": options.emulated}
                                         | {part: builders[part](options) for part in options.parts}))
        built = json.loads(record.read_text()) if record.exists() else {}
        options.parts = [part for part in options.parts if part in built]
        if not options.parts:
            raise Trouble(f"{options.folder} has nothing of that to time; run `goals.py build` first")
        options.emulated = built["emulated"]
        return 0 if options.stage == "build" or time_all(built, options) else 1
    except (Trouble, FileNotFoundError) as trouble:
        print(f"goals.py: {trouble}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
