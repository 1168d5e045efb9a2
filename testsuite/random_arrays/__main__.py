"""Runs seeded random array programs in NumPy and in loopwright, on the engine that $LW_ENGINE names.

The exit status is 1 if any differs."""

import argparse
import collections
import faulthandler
import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import numpy

from .programs import program
from .trial import fault_in, loopwright

# Most programs record everything. The others also move between the engine and NumPy.
SMALLEST = (0, 0, 0, 12)
CHUNK = 4  # programs that a process is given at once
PATIENCE = 60  # seconds, after which a program is taken to hang
PROGRESS_EVERY = 500
COUNTED = ("instructions", "batches", "launches", "compilations", "bytes_to_device")


def run(seed: int, deadline: float) -> tuple[str, dict[str, int]]:
    """What was wrong, and what the engine did."""
    if time.time() > deadline:
        return "", {}
    faulthandler.dump_traceback_later(PATIENCE, exit=True)
    lines, smallest, before = program(seed), SMALLEST[seed % len(SMALLEST)], loopwright.counters()
    loopwright.record_from(smallest)
    fault = fault_in(lines)
    faulthandler.cancel_dump_traceback_later()
    after = loopwright.counters()
    counts = {f"programs on the {loopwright.engine()} engine": 1, "reads": sum("read(" in line for line in lines)}
    report = "\n    ".join([f"seed {seed}, recording from {smallest} elements:", *lines]) + f"\n{fault}\n"
    return report * bool(fault), counts | {name: after[name] - before[name] for name in COUNTED}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m testsuite.random_arrays", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="processes")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="starts no program after this time")
    options = parser.parse_args()
    # These arrays are too small for the CUDA engine to choose the GPU, and their runs are not worth storing.
    # No kernel comes twice, so NVRTC's own cache would gain nothing.
    os.environ.update({"LW_GPU_FROM": "0", "LW_STORE": "", "OPENBLAS_NUM_THREADS": "1", "CUDA_CACHE_DISABLE": "1"}
                      | dict(os.environ))
    seeds, start = range(options.first, options.first + options.count), time.time()
    totals: collections.Counter[str] = collections.Counter()
    wrong = done = 0
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        try:
            for report, counts in pool.map(run, seeds, [start + options.seconds] * len(seeds), chunksize=CHUNK):
                print(report, end="\n" * bool(report), flush=True)
                wrong, done = wrong + bool(report), done + 1
                totals.update(counts)
                if done % PROGRESS_EVERY == 0 and counts:
                    print(f"{done} programs in {time.time() - start:.0f} s, {wrong} wrong", file=sys.stderr, flush=True)
        except BrokenProcessPool:
            print(f"a process crashed or hung, at seed {seeds[done]} or soon after")
            wrong += 1
        # This does not wait for the processes to end.
        print(f"NumPy {numpy.__version__}, {time.time() - start:.0f} s:",
              *(f"{n} {name}," for name, n in totals.items()), f"{wrong} wrong", flush=True)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
