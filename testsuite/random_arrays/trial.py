"""Runs a program's lines in NumPy and in loopwright, side by side."""

import importlib
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy

from .programs import names_for

sys.path.insert(0, str(Path(__file__).resolve().parent.parent.parent / "src/python"))
loopwright: Any = importlib.import_module("loopwright")
TOLERANCES = {2: 2e-3, 4: 1e-4, 8: 1e-11}


def difference(expected: Any, actual: Any, may_round: bool) -> str:
    """What differs, of the type, the shape, the layout and the values."""
    is_array = isinstance(expected, numpy.ndarray)
    if not (isinstance(actual, numpy.ndarray | loopwright.Array) if is_array else type(actual) is type(expected)):
        return f"{type(expected)} became {type(actual)}"
    facts = [(each.dtype, each.shape, each.flags.c_contiguous, each.flags.f_contiguous, each.flags.writeable)
             for each in (expected, actual) if is_array]
    if is_array and facts[0] != facts[1]:
        return f"(type, shape, C, F, writeable) = {facts[0]} became {facts[1]}"
    expected, actual = numpy.asarray(expected), numpy.array(actual.tolist() if is_array else actual,
                                                            numpy.asarray(expected).dtype).reshape(numpy.shape(actual))
    try:
        if may_round and expected.dtype.kind == "f":
            tolerance = TOLERANCES[expected.itemsize]
            largest = float(abs(expected[numpy.isfinite(expected)]).max(initial=1))
            numpy.testing.assert_allclose(actual, expected, tolerance, tolerance * min(largest, 1e3))
        else:
            numpy.testing.assert_array_equal(actual, expected)
    except AssertionError as failure:
        return str(failure)
    return ""


def outcome(line: str, names: dict[str, Any]) -> Exception | None:
    try:
        exec(line, names)
    except Exception as error:
        return error
    return None


def fault_in(lines: list[str], library: Any = None) -> str:
    """The first line at which the two part, and how."""
    reads: list[tuple[Any, ...]] = []
    worlds = [names_for(each) | {"read": lambda *value: reads.append(value)}
              for each in (numpy, library or importlib.import_module("loopwright.numpy"))]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for number, line in enumerate(lines, 1):
            expected, actual = (outcome(line, names) for names in worlds)
            fault = f"{expected!r} became {actual!r}" * (type(expected) is not type(actual))
            if not fault and reads:
                fault = difference(reads[0][0], reads[1][0], reads[0][1].startswith("r"))
            if fault:
                return f"line {number}: {line}\n{fault}"
            reads.clear()
    return ""
