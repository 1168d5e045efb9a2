#!/usr/bin/env python3
"""How fast are the five programs of docs/examples/numpy with only their import changed?

    numpy_programs.py [--sizes large,larger,small] [--against numpy,cupy] [--rounds N] [NAME...]

    large   the largest array has ten million elements or more. Against NumPy each must be twice as fast; against CuPy
            they must be twice as fast in the geometric mean, and none slower.
    larger  the same goals, with about four times the elements. On a GPU, less of the time is then Python's.
    small   the arrays have 100 elements. None may be more than 3 times slower than NumPy.

The libraries take turns in one process. Each has a first run that is not timed, which warms its cache, and then the
best of its rounds counts. A run's inputs are made, and on the device, before its clock starts, and it ends when the
device is idle. Its results are compared with the other libraries'. The default peer is CuPy if the engine is CUDA's,
and otherwise NumPy. The exit status is 1 if a goal is missed or a result differs.
"""

import argparse
import importlib
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy

ROOT = Path(__file__).resolve().parent.parent.parent
sys.path.insert(0, str(ROOT / "src/python"))
loopwright: Any = importlib.import_module("loopwright")
OURS = "loopwright.numpy"
LARGE_GOAL, SMALL_GOAL = 2.0, 1 / 3


@dataclass
class Program:
    """`small` gives a grid of 100 cells, or 100 points, options or bodies; `tiny` makes the largest array that size."""

    name: str
    large: int
    larger: int
    small: int
    tiny: int | None = None


PROGRAMS = [Program("jacobi", 3200, 6400, 10), Program("neighbours", 2000, 4000, 100, 6),
            Program("shallow_water", 3200, 6400, 10), Program("black_scholes", 10_000_000, 40_000_000, 100),
            Program("nbody", 3200, 6400, 100, 10)]


def load(name: str, library: str) -> dict[str, Any]:
    path = ROOT / f"docs/examples/numpy/{name}.py"
    names: dict[str, Any] = {"__name__": name}
    exec(compile(path.read_text().replace("import numpy as np", f"import {library} as np"), path, "exec"), names)
    return names


def waiter(library: str) -> Callable[[], object]:
    if library == "cupy":
        return lambda: importlib.import_module("cupy").cuda.Device().synchronize()
    return lambda: library == OURS and loopwright.wait()


def run_once(name: str, library: str, inputs: list[Any], steps: int) -> tuple[float, Any]:
    """The inputs are NumPy's, as CuPy draws other random numbers."""
    program, wait = load(name, library), waiter(library)
    arrays = [program["np"].array(each) + 0 for each in inputs]
    wait()
    start = time.perf_counter()
    results = program["run"](*arrays, steps)
    wait()
    return time.perf_counter() - start, results


def measure(name: str, size: int, steps: int, libraries: list[str], rounds: int) -> dict[str, float]:
    """Each library's seconds for a step."""
    inputs = load(name, "numpy")["prepare"](size)
    best = dict.fromkeys(libraries, float("inf"))
    expected = None
    for turn in range(rounds + 1):
        for library in libraries:
            seconds, results = run_once(name, library, inputs, steps)
            if turn == rounds:
                results = [each.get() if hasattr(each, "get") else numpy.array(each) for each in results]
                expected = expected or results
                for ours, theirs in zip(results, expected, strict=True):
                    if numpy.shape(ours) != numpy.shape(theirs) or not numpy.allclose(ours, theirs, 1e-9, 1e-11):
                        raise SystemExit(f"{name}: the results of {library} differ from those of {libraries[0]}")
            del results
            if turn:
                best[library] = min(best[library], seconds / steps)
    return best


def report(title: str, cases: list[tuple[str, int]], steps: int, peers: list[str],
           rounds: int) -> dict[str, list[float]]:
    """Prints a table, and returns for each peer how many times faster we are."""
    print(f"\n{title}: {steps} steps, best of {rounds}\n\n| Program | Size | loopwright, ms a step |",
          *(f"{peer}, ms | Times faster |" for peer in peers), "\n|---|---|---|" + "---|---|" * len(peers))
    gains: dict[str, list[float]] = {peer: [] for peer in peers}
    for name, size in cases:
        times = measure(name, size, steps, [*peers, OURS], rounds)
        for peer in peers:
            gains[peer].append(times[peer] / times[OURS])
        print(f"| {name} | {size} | {1000 * times[OURS]:.4g} |",
              *(f"{1000 * times[peer]:.4g} | {gains[peer][-1]:.2f} |" for peer in peers), flush=True)
    for peer in peers:
        print(f"\nagainst {peer}: geometric mean {statistics.geometric_mean(gains[peer]):.2f}, "
              f"least {min(gains[peer]):.2f}")
    return gains


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--sizes", default="large,small")
    parser.add_argument("--against")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", type=int, help="at the large sizes; 50 against CuPy alone, and otherwise 5")
    options = parser.parse_args()
    programs = [each for each in PROGRAMS if each.name in options.names or not options.names]
    if len(programs) < len(options.names):
        parser.error(f"the programs are {', '.join(each.name for each in PROGRAMS)}")
    is_met = True
    print(f"NumPy {numpy.__version__}, Python {sys.version.split()[0]}")
    sizes = options.sizes.split(",")
    for kind in (each for each in ("large", "larger") if each in sizes):
        peers = (options.against or ("cupy" if loopwright.engine() == "cuda" else "numpy")).split(",")
        gains = report(f"{kind.title()}, on the {loopwright.engine()} engine",
                       [(each.name, getattr(each, kind)) for each in programs],
                       options.steps or (50 if peers == ["cupy"] else 5), peers, options.rounds)
        for peer, each in gains.items():
            is_met &= min(each) >= LARGE_GOAL if peer == "numpy" else (
                statistics.geometric_mean(each) >= LARGE_GOAL and min(each) >= 1)
    if "small" in sizes:
        cases = [(each.name, size) for each in programs for size in (each.small, each.tiny) if size]
        is_met &= min(report("Small", cases, 100, ["numpy"], 5 * options.rounds)["numpy"]) >= SMALL_GOAL
    print("\nThe goals are met." if is_met else "\nA goal is MISSED.")
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
