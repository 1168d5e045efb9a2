#!/usr/bin/env python3
"""How fast is each kind of array operation alone, with nothing to fuse it with?

    array_operations.py [--against numpy|cupy] [--side N] [--explain] [WORD...]

`a` and `b` are N x N, `x` has as many elements, `tall` has them in rows of 10, and `index` is a permutation of them.
Each result is compared with the other library's, and the best of three warm runs counts. WORDs pick the expressions
that hold them. The exit status is 1 if a result differs.
"""

import argparse
import importlib
import sys
import time
from typing import Any

import numpy
from numpy_programs import OURS, loopwright, waiter

EXPRESSIONS = ["x + 1", "a + b", "single * 2", "a.T + b", "a[::2, ::2] * 2", "cube[1:, 1:, 1:] - cube[:-1, :-1, :-1]",
               "tall + 1", "x.sum()", "single.sum()", "a.sum()", "a.sum(axis=0)", "a.sum(axis=1)", "tall.sum(axis=0)",
               "tall.sum(axis=1)", "tall.reshape(10, -1).sum(axis=1)", "a.max()", "x.argmin()", "a.argmin()",
               "a.argmin(axis=0)", "a.argmin(axis=1)", "a / a.sum(axis=1)[:, None]", "x.cumsum()", "a.cumsum(axis=0)",
               "a.cumsum(axis=1)", "x[index]", "put(x, index)", "a @ a[0]", "a[0] @ a", "a[:500] @ b[:, :500]",
               "((tall[:, :3] - tall[:10, None, :3]) ** 2).sum(axis=2).argmin(axis=1)", "(tall**2).sum(axis=0)"]


def inputs_of(side: int) -> dict[str, Any]:
    rng, count, edge = numpy.random.default_rng(1), side * side, int((side * side) ** (1 / 3))
    return {"a": rng.random((side, side)), "b": rng.random((side, side)), "x": rng.random(count),
            "single": rng.random(count, numpy.float32), "tall": rng.random((count // 10, 10)),
            "cube": rng.random((edge, edge, edge)), "index": rng.permutation(count)}


def put(values: Any, index: Any) -> Any:
    result = values * 0
    result[index] = values
    return result


def measure(expression: str, library: str, names: dict[str, Any]) -> tuple[float, Any]:
    code, wait, best = compile(expression, "expression", "eval"), waiter(library), float("inf")
    for _ in range(4):
        wait()
        start = time.perf_counter()
        result = eval(code, {"put": put}, names)
        wait()
        best = min(best, time.perf_counter() - start)
    return best, result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--against", default="cupy" if loopwright.engine() == "cuda" else "numpy")
    parser.add_argument("--side", type=int, default=4000)
    parser.add_argument("--explain", action="store_true")
    options = parser.parse_args()
    inputs, differences = inputs_of(options.side), 0
    ours, theirs = ({name: importlib.import_module(library).array(each) + 0 for name, each in inputs.items()}
                    for library in (OURS, options.against))
    print(f"| Expression | {loopwright.engine()} engine, ms | {options.against}, ms | Times faster |")
    print("|---|--:|--:|--:|")
    for expression in EXPRESSIONS:
        if options.words and not any(word in expression for word in options.words):
            continue
        seconds, result = measure(expression, OURS, ours)
        if options.explain:
            print(loopwright.explanation(), file=sys.stderr)
        rival, wanted = measure(expression, options.against, theirs)
        is_same = numpy.allclose(numpy.array(result), wanted.get() if hasattr(wanted, "get") else wanted,
                                 1e-5 if "single" in expression else 1e-10, 0)
        differences += not is_same
        print(f"| `{expression}` | {1000 * seconds:.3g} | {1000 * rival:.3g} | {rival / seconds:.2f} |",
              "" if is_same else "DIFFERENT", flush=True)
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main())
