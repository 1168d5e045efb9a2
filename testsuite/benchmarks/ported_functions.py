#!/usr/bin/env python3
"""What a call of ported C costs from Python, with loopwright's arrays and with NumPy's, on the engine in use.

    ported_functions.py [--side N] [--calls N]

Each round is two Jacobi steps in C on a square grid, and one array operation. The last line is a call with no work.
"""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

TESTSUITE = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTSUITE.parent / "src" / "python"))

import loopwright  # noqa: E402
import loopwright.numpy  # noqa: E402
import numpy  # noqa: E402


def measure(jacobi: Any, module: Any, side: int, calls: int) -> Any:
    def counts() -> list[int]:
        own, engines = jacobi.counters(), loopwright.counters()
        moved = sum(own[way] + engines[way] for way in ("bytes_to_device", "bytes_to_host"))
        return [own["launches"], own["fallbacks"], moved]

    u, v = (module.arange(side * side, dtype=float).reshape(side, side) % 7 for _ in range(2))
    for _ in ("to warm up", "timed"):
        before, start = counts(), time.perf_counter()
        for _ in range(calls):
            jacobi(side, side, 2, u, v)
            u *= 0.99
        loopwright.wait()
        seconds = time.perf_counter() - start
    launches, fallbacks, moved = (after - earlier for after, earlier in zip(counts(), before, strict=True))
    print(f"{module.__name__:17} {seconds / calls * 1e3:9.3f} ms a round, {launches} launches, {fallbacks} fall-backs, "
          f"{moved} bytes moved")
    return numpy.array(u)


def main() -> int:
    parser = argparse.ArgumentParser(description="Times calls of ported C from Python.")
    parser.add_argument("--side", type=int, default=4000)
    parser.add_argument("--calls", type=int, default=10)
    options = parser.parse_args()
    jacobi = loopwright.port(TESTSUITE / "inputs" / "ported", "jacobi", flags="-DFACTOR=3")
    print(f"{options.calls} rounds on {options.side} x {options.side} doubles, on the {loopwright.engine()} engine")
    ours, numpys = (measure(jacobi, module, options.side, options.calls) for module in (loopwright.numpy, numpy))
    small, start = numpy.zeros(9), time.perf_counter()
    for _ in range(1000):
        jacobi(3, 3, 0, small, small)
    print(f"{'an empty call':17} {time.perf_counter() - start:9.3f} ms")
    if not numpy.allclose(ours, numpys, rtol=1e-12, atol=0):
        print("The two results differ.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
