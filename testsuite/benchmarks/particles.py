#!/usr/bin/env python3
"""Do the ports of particle and finite-element programs reach their goals?

    particles.py build|time|all DIR

    a direct sum        of 10,000 bodies, in six forms: a step beside the original's
    a neighbour search  in docs/examples/argon.c: a step of 1,000,000 atoms beside one of 100,000, by each way
    finite elements     docs/examples/poisson.c on a million triangles: assembly and solve beside the original's

`build` needs no GPU, and leaves in DIR all that `time` needs. The ports are the default ones, unless a row names a
setting. A step's time is the difference of a long run and a short one, over the steps between. The exit status is 1 if
a goal is missed or a run goes wrong.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from programs import CORES, HERE, Entry
from speed import read_work, seconds_after_start
from stages import Trouble, build_port, expect, must, parser_of_stages, print_part, run_stages, verdict

INPUTS, EXAMPLES = HERE.parent / "inputs", HERE.parent.parent / "docs/examples"
DIRECT_GOALS = {"cuda": 1000, "vulkan": 700}
GROWTH_GOAL, ELEMENTS_GOAL = 12, 30
SOLVED = re.compile(r"^solved in (\S+)", re.MULTILINE)


@dataclass
class Sizes:
    bodies: int
    body_steps: tuple[int, int]
    checked_atoms: int
    atoms: int
    atom_steps: tuple[int, int]  # the first is past the trial of the ways
    side: int
    rounds: int


FULL = Sizes(10_000, (100, 2100), 8000, 100_000, (20, 420), 709, 3)
TINY = Sizes(40, (1, 3), 64, 27, (1, 2), 8, 1)


@dataclass
class Port:
    """`setting` is for the first loop after the line that holds `mark`."""

    source: Path
    setting: str = ""
    mark: str = ""

    def name(self) -> str:
        return "-".join(filter(None, [self.source.stem, self.setting.replace(":", "-")]))


NBODY, GRAVITY = Port(INPUTS / "nine/nbody.c"), Port(INPUTS / "pairs/gravity.c")
ARGON, POISSON = Port(EXAMPLES / "argon.c"), Port(EXAMPLES / "poisson.c")
GATHERED = Port(ARGON.source, "gather-pairs=on", "atoms[i].fz = 0.0")
COLOURED = Port(POISSON.source, "colouring=on", "void assemble(")
WIDE = Port(POISSON.source, "narrow-teams=off", "void multiply(")
ONLY_CUDA = [GATHERED, COLOURED, WIDE]
FORMS = ["", "arrays", "structs", "local", "once", "coordinates"]


def program_for(form: str) -> Port:
    return GRAVITY if form else NBODY


# ---- Building ----

def with_timer(text: str) -> str:
    """poisson.c, made to print how long assembly and solve take. Its lines keep their numbers."""
    seconds = "clock_gettime(CLOCK_MONOTONIC, &t); s = t.tv_sec + 1e-9 * t.tv_nsec - s;"
    first, last = "assemble(&mesh, &matrix, load);", "solve(mesh.nodes, &matrix, load, u);"
    if first not in text or last not in text:
        raise Trouble("poisson.c has changed, so that its assembly and solve cannot be found")
    return (text.replace("#include <stdlib.h>\n\n", "#include <stdlib.h>\n#include <time.h>\n")
            .replace(first, f"struct timespec t; double s = 0; {seconds} {first}")
            .replace(last, f'{last} {seconds} fprintf(stderr, "solved in %.6f\\n", s);'))


def settings_of(port: Port) -> list[str]:
    text = port.source.read_text()
    line = text.count("\n", 0, text.index("for (", text.index(port.mark))) + 1
    return [f"--set={port.source.name}:{line}:{port.setting}"] if port.setting else []


def build_all(options: argparse.Namespace) -> None:
    ports = [NBODY, GRAVITY, ARGON, POISSON, *ONLY_CUDA * (options.target == "cuda")]
    for source in {port.source for port in ports}:
        text = source.read_text()
        (options.folder / source.name).write_text(with_timer(text) if source == POISSON.source else text)

    def build(port: Port) -> None:
        build_port(Entry(options.folder, port.name(), f"{port.source.name} -- -lm"),
                   [f"--target={options.target}", *settings_of(port)], options.folder / port.name(), options)

    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(build, ports))


# ---- Timing ----

class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.sizes = TINY if options.emulated else FULL
        self.stats: Path = options.folder / "stats"
        # The originals run before any port, all at once, each on a core of its own.
        with ThreadPoolExecutor(CORES) as pool:
            solving = pool.submit(must, f"./{POISSON.name()}-original", self.sizes.side, cwd=options.folder)
            self.serial_sums = dict(zip(FORMS, pool.map(self.time_original_sum, FORMS), strict=True))
            self.serial_solve = solving.result()

    def time_original_sum(self, form: str) -> tuple[str, float]:
        """What it prints after one step, and the seconds of a step."""
        def run(steps: int) -> tuple[str, float]:
            start = time.perf_counter()
            done = must(f"./{program_for(form).name()}-original", self.sizes.bodies, steps, form,
                        cwd=self.options.folder)
            return done.stdout, time.perf_counter() - start

        (printed, short), (_, long) = run(1), run(4)
        return printed, (long - short) / 3

    def run(self, port: Port, *arguments: object, **env: str) -> subprocess.CompletedProcess[str]:
        done = must(f"./{port.name()}", *arguments, cwd=self.options.folder,
                    env={"LW_START": "early", "LW_STATS": str(self.stats), **env})
        if not any(work.launches for work in read_work(self.stats).values()):
            raise Trouble(f"{port.name()} ran no kernel; with no GPU, build with --emulated to try the command")
        return done

    def step(self, port: Port, size: int, steps: tuple[int, int], *more: str, rounds: int = 1, **env: str) -> float:
        def seconds(count: int) -> float:
            self.run(port, size, count, *more, **env)
            return seconds_after_start(self.stats)

        differences = [seconds(steps[1]) - seconds(steps[0]) for _ in range(rounds)]
        if min(differences) <= 0 and not self.options.emulated:
            raise Trouble(f"{port.name()} took no longer for more steps; the machine may be busy")
        return statistics.median(differences) / (steps[1] - steps[0])

    def judged(self, ratio: float, goal: int, is_met: bool) -> list[str]:
        return [f"{ratio:.1f}", str(goal or "-"), verdict(is_met, self.options) if goal else "-"]

    def direct_sum(self, form: str) -> list[list[str]]:
        """The forms that work each pair out once are half the work for the original, and have no goal."""
        port, sizes, (printed, serial) = program_for(form), self.sizes, self.serial_sums[form]
        expect(printed, self.run(port, sizes.bodies, 1, form, LW_FORCE="1"))
        ours = self.step(port, sizes.bodies, sizes.body_steps, form, rounds=1 if form else sizes.rounds)
        goal = 0 if form in ("once", "coordinates") else DIRECT_GOALS[self.options.target]
        return [[f"{port.source.name} {form}".strip(), f"{1000 * serial:.1f}", f"{1000 * ours:.4f}",
                 *self.judged(serial / ours, goal, serial / ours > goal)]]

    def search(self, case: tuple[Port, str]) -> list[list[str]]:
        """LW_CHECK compares every force with the original loop's. At the timed size the port's direct sum serves."""
        (port, way), sizes = case, self.sizes
        self.run(port, sizes.checked_atoms, 2, LW_CHECK="1", LW_PAIRS="cells" if way == "auto" else way)
        if way == "auto":
            expect(self.run(port, sizes.atoms, 3, LW_PAIRS="direct").stdout, self.run(port, sizes.atoms, 3))
        goal = GROWTH_GOAL if case == (ARGON, "auto") else 0
        small, large = (self.step(port, atoms, sizes.atom_steps, rounds=sizes.rounds if goal else 1, LW_PAIRS=way)
                        for atoms in (sizes.atoms, 10 * sizes.atoms))
        ways = re.findall(r"^way\t[^\t]*\t(\w+)\t(\d+)\t(\d+)", self.stats.read_text(), re.MULTILINE)
        return [[port.setting or "default", way, ", ".join(f"{name} {runs} ({builds})" for name, runs, builds in ways),
                 f"{1000 * small:.3f}", f"{1000 * large:.3f}",
                 *self.judged(large / small, goal, large / small <= goal)]]

    def elements(self, port: Port) -> list[list[str]]:
        goal = ELEMENTS_GOAL if port == POISSON else 0
        runs = [self.run(port, self.sizes.side) for _ in range(self.sizes.rounds if goal else 1)]
        for done in runs:
            expect(self.serial_solve.stdout, done)
        serial, *times = (float(SOLVED.findall(done.stderr)[0]) for done in (self.serial_solve, *runs))
        ours = statistics.median(times)
        return [[port.setting or "default", f"{1000 * serial:.0f}", f"{1000 * ours:.1f}",
                 *self.judged(serial / ours, goal, serial / ours >= goal)]]


def time_all(options: argparse.Namespace) -> bool:
    bench, is_cuda = Bench(options), options.target == "cuda"
    sizes = bench.sizes
    if options.emulated:
        print("The ports ran on the emulation, so their times mean nothing.")
    is_well = print_part([f"A step of {sizes.bodies:,} bodies", "Original, ms", "Port, ms", "Speed-up", "Over", ""],
                         FORMS, bench.direct_sum)
    is_well &= print_part(["A step of argon.c", "LW_PAIRS", "Runs (builds)", f"{sizes.atoms:,} atoms, ms",
                           f"{10 * sizes.atoms:,}, ms", "Growth", "At most", ""],
                          [(ARGON, "auto"), (ARGON, "cells"), (ARGON, "verlet"), *[(GATHERED, "verlet")] * is_cuda],
                          bench.search)
    elements = bench.serial_solve.stdout.partition(":")[0]
    return is_well & print_part([f"poisson.c, {elements}", "Original, ms", "Port, ms", "Speed-up", "At least", ""],
                                [POISSON, *[WIDE, COLOURED] * is_cuda], bench.elements)


def main() -> int:
    parser = parser_of_stages(__doc__)
    parser.add_argument("--target", choices=DIRECT_GOALS, default="cuda")
    return run_stages(parser, build_all, time_all)


if __name__ == "__main__":
    sys.exit(main())
