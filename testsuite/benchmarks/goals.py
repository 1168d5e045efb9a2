#!/usr/bin/env python3
"""Do CUDA kernels reach their goals?

    goals.py build|time|all DIR

Each timed loop of inputs/speed runs with its optimisations on and off, beside a copy, cuBLAS or cuSPARSE and the same
loops written in other ways, from inputs/speed/forms.

`build` needs loopwright and nvcc but no GPU, and leaves in DIR all that `time` needs. Every run's output is compared.
The exit status is 1 if a goal is missed or a run goes wrong.
"""

import argparse
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from programs import HERE, Entry
from speed import read_work
from stages import SPEED, Trouble, build_port, expect, has_gpu, must, parser_of_stages, print_part, run_stages, verdict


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


# ---- Building ----

def build_kernels(options: argparse.Namespace) -> None:
    """Also keeps what the originals print at the sizes that are checked."""
    def build(binary: Path, kernel: Kernel, way: str) -> None:
        settings = ["--all", *[f"--set={kernel.loop()}:{way}"] * bool(way)]
        build_port(Entry(kernel.source().parent, kernel.program, kernel.source().name), settings, binary, options)

    ports = {each.binary(options.folder, way): (each, way) for each in KERNELS for way in each.ways}
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda binary: build(binary, *ports[binary]), ports))
    for name in () if options.emulated else ("ceilings", "peers"):
        must("nvcc", "-O3", "-std=c++17", f"-arch={options.arch}", HERE / f"{name}.cu", "-o", name, "-lcublas",
             *["-lcusparse"] * (name == "peers"), cwd=options.folder)
    expected = {f"{each.program} {each.checked}":
                must(f"{each.binary(options.folder, '')}-original", *each.checked.split(), cwd=SPEED).stdout
                for each in KERNELS if not each.form}
    (options.folder / "expected.json").write_text(json.dumps(expected))


# ---- Timing ----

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


def time_kernels(options: argparse.Namespace) -> bool:
    if options.emulated:
        print("The ports ran on the emulation, so their times mean nothing.")
    elif not has_gpu():
        raise Trouble("there is no GPU here; take the folder to one, or build with --emulated to try the command")
    rate = 1.0 if options.emulated else float(must("./ceilings", cwd=options.folder).stdout.split()[1])
    if not options.emulated:
        print(f"A copy moves {rate / 1e9:.0f} GB/s. An array counts once a sweep if read, and once if written.")
    expected = json.loads((options.folder / "expected.json").read_text())
    firsts: dict[str, subprocess.CompletedProcess[str]] = {}
    return print_part(["Program", "Setting", "Launches", "ms", "GB/s", "Share", "Goal", ""], KERNELS,
                      lambda each: time_kernel(each, expected[f"{each.program} {each.checked}"], rate, firsts, options))


if __name__ == "__main__":
    sys.exit(run_stages(parser_of_stages(__doc__), build_kernels, time_kernels))
