#!/usr/bin/env python3
"""Does the port of a 3-D stencil for several GPUs reach its goals?

    ranks.py build|time|all DIR

    its messages    a step's bytes from a rank in the middle, beside the size of its two halos
    its memory      the most on any of 8 ranks, beside the original's arrays
    its speed       on one rank beside the plain CUDA port, and on 1 to 8 beside jacobi3d_ranks.cu

`build` needs no GPU, and leaves in DIR all that `time` needs. Ranks that share a GPU take turns, so their times show
neither scaling nor overlap. The exit status is 1 if a goal is missed or a run goes wrong.
"""

import argparse
import re
import subprocess
import sys
from dataclasses import dataclass

from programs import HERE, Entry
from speed import read_work, seconds_after_start
from stages import SPEED, Trouble, build_port, expect, must, parser_of_stages, print_part, run_stages, verdict

MOST_RANKS, CHECKED = 8, (19, 6)
SENT, DEVICE, HOST = 5, 8, 9  # fields of the statistics' rank records


@dataclass
class Sizes:
    side: int
    steps: tuple[int, int]


FULL, TINY = Sizes(1088, (10, 110)), Sizes(66, (4, 6))  # the first steps also send what the set-up wrote


def build_all(options: argparse.Namespace) -> None:
    for target in ("cuda", "cuda-mpi"):
        build_port(Entry(SPEED, "jacobi3d", "jacobi3d.c"), ["--all", f"--target={target}"], options.folder / target,
                   options)
    if not options.emulated:
        flags = must("mpicc", "--showme", cwd=HERE).stdout.split()
        must("nvcc", "-O3", f"-arch={options.arch}", "-DOMPI_SKIP_MPICXX", HERE / "jacobi3d_ranks.cu", "-o", "by-hand",
             *(flag for flag in flags if flag.startswith(("-I", "-L", "-l"))), cwd=options.folder)


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.sizes = TINY if options.emulated else FULL
        self.stats = options.folder / "stats"

    def run(self, program: str, ranks: int, side: int, steps: int) -> subprocess.CompletedProcess[str]:
        launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)] * (program != "cuda")
        done = must(*launcher, f"./{program}", side, steps, cwd=self.options.folder,
                    env={"LW_START": "early", "LW_STATS": str(self.stats)})
        if program != "by-hand" and not any(work.launches for work in read_work(self.stats).values()):
            raise Trouble(f"{program} ran no kernel; with no GPU, build with --emulated to try the command")
        return done

    def figures(self, side: int, steps: int) -> list[list[float]]:
        self.run("cuda-mpi", MOST_RANKS, side, steps)
        rows = (line.split("\t") for line in self.stats.read_text().splitlines())
        return [[0, *map(float, row[1:])] for row in rows if row[0] == "rank"]

    def sizes_beside_goals(self, _: None) -> list[list[str]]:
        """The host's memory is counted beyond that of a run with almost no data. The emulation's holds the device's."""
        side, (few, more) = self.sizes.side, self.sizes.steps
        bare, short, long = self.figures(CHECKED[0], 1), self.figures(side, few), self.figures(side, more)
        sent = (long[1][SENT] - short[1][SENT]) / (more - few)
        halos = 2 * 8 * ((side - 2) * side - 2)  # from a plane's first inner point to its last
        quarter = 2 * 8 * side**3 / 4
        device = max(rank[DEVICE] for rank in long)
        host = max(rank[HOST] - least[HOST] for rank, least in zip(long, bare, strict=True))
        return [["sent in a step", f"{sent:,.0f}", f"{halos:,}", "met" if sent == halos else "MISSED"],
                ["on the device", f"{device:,.0f}", f"{quarter:,.0f}", "met" if device < quarter else "MISSED"],
                ["on the host", f"{host:,.0f}", f"{quarter:,.0f}", verdict(host < quarter, self.options)]]

    def step(self, program: str, ranks: int) -> tuple[float, subprocess.CompletedProcess[str]]:
        """Its seconds, and the longer run."""
        expect(must("./cuda-original", *CHECKED, cwd=self.options.folder).stdout, self.run(program, ranks, *CHECKED))
        few, more = self.sizes.steps
        done = self.run(program, ranks, self.sizes.side, more)
        if program == "by-hand":
            return float(re.findall(r"a step takes (\S+)", done.stderr)[0]), done
        seconds = seconds_after_start(self.stats)
        self.run(program, ranks, self.sizes.side, few)
        return (seconds - seconds_after_start(self.stats)) / (more - few), done

    def race(self, case: tuple[str, int]) -> list[list[str]]:
        peer, ranks = case
        (theirs, expected), (ours, done) = self.step(peer, ranks), self.step("cuda-mpi", ranks)
        expect(expected.stdout, done)
        return [[peer, str(ranks), f"{1000 * theirs:.3f}", f"{1000 * ours:.3f}", f"{theirs / ours:.1%}", "95%",
                 verdict(theirs / ours >= 0.95, self.options)]]


def time_all(options: argparse.Namespace) -> bool:
    bench = Bench(options)
    if options.emulated:
        print("The ports ran on the emulation, so their times mean nothing.")
    is_well = print_part([f"A cube of {bench.sizes.side} on {MOST_RANKS} ranks", "Bytes", "Goal", ""], [None],
                         bench.sizes_beside_goals)
    cases = [("cuda", 1), *(("by-hand", ranks) for ranks in (1, 2, 4, MOST_RANKS) if not options.emulated)]
    return is_well & print_part(["Peer", "Ranks", "Its step, ms", "Ours, ms", "Speed", "At least", ""], cases,
                                bench.race)


if __name__ == "__main__":
    sys.exit(run_stages(parser_of_stages(__doc__), build_all, time_all))
