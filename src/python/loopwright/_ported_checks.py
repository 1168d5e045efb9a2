"""What a ported function's arguments must be, by its interface.json."""

from __future__ import annotations

import itertools
import math
import operator
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy

from ._array import Array

# A number, or an operator with its operands.
Formula = int | list[Any]


class UnknownBoundWarning(UserWarning):
    """It is not known how far a ported function reaches into an array, so a short one would be overrun."""


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS: dict[str, Callable[..., Any]] = {
    "+": lambda *terms: sum(terms),
    "*": lambda *factors: math.prod(factors),
    "-": operator.sub,
    "/": _quotient,
    "%": lambda a, b: a - b * _quotient(a, b),
    "min": min,
    "max": max,
    ">=0": lambda a: a >= 0,
    "not": operator.not_,
    "unsigned": lambda a, bits: a % (1 << bits),
    "signed": lambda a, bits: (a + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1),
}


def evaluate(formula: Formula, values: dict[int, int]) -> int:
    if isinstance(formula, int):
        return formula
    name, first, *rest = formula
    if name == "argument":
        return values[first]
    value = evaluate(first, values)
    if name == "?":
        return evaluate(rest[0] if value else rest[1], values)
    if name in ("and", "or"):
        return evaluate(rest[0], values) if bool(value) == (name == "and") else value
    return int(OPERATORS[name](value, *(evaluate(operand, values) for operand in rest)))


def _arguments_in(tree: Any) -> Iterator[int]:
    if isinstance(tree, list) and tree[:1] == ["argument"]:
        yield tree[1]
    elif isinstance(tree, list | dict):
        for part in tree.values() if isinstance(tree, dict) else tree:
            yield from _arguments_in(part)


def dtype_of(description: Any) -> numpy.dtype[Any]:
    if isinstance(description, list):
        element = dtype_of(description[0])
        return numpy.dtype((element.base, (description[1], *element.shape)))
    if isinstance(description, dict):
        description = {**description, "formats": [dtype_of(each) for each in description["formats"]]}
    dtype: numpy.dtype[Any] = numpy.dtype(description)
    return dtype


@dataclass(frozen=True)
class Demand:
    """What a call asks of one array. The ends are in bytes, each with the place of the access that reaches it."""

    rows: tuple[int | None, ...]
    low: tuple[int, str] | None
    high: tuple[int, str] | None
    doubt: str | None


def _doubt_of(reach: dict[str, Any]) -> str:
    return f"{reach['doubt']} ({reach['at']})" if reach["at"] else str(reach["doubt"])


class Parameter:
    def __init__(self, function: str, description: dict[str, Any]) -> None:
        self.name: str = description["name"]
        self.declaration: str = description["declaration"]
        self.dtype = dtype_of(description["type"])
        self.array: dict[str, Any] = description.get("array", {})
        self.is_written = bool(self.array.get("written"))
        self.subject = f"{function}: `{self.declaration}`"
        bits = 1 if self.dtype.kind == "b" else 8 * self.dtype.itemsize
        self.range = range(-(1 << bits - 1), 1 << bits - 1) if self.dtype.kind == "i" else range(1 << bits)

    def doubts(self) -> list[str]:
        return list(dict.fromkeys(_doubt_of(reach) for reach in self.array["reaches"] if reach["doubt"]))

    def take(self, value: Any) -> Any:
        """The number, the array or None; checked as far as the other arguments do not matter."""
        return self._take_array(value) if self.array else self._take_number(value)

    def _take_number(self, value: Any) -> int | float:
        if isinstance(value, Array | numpy.ndarray | numpy.generic) and value.shape == ():
            value = value.item()  # type: ignore[union-attr]
        if self.dtype.kind == "f" and isinstance(value, int | float):
            return float(value)
        if not isinstance(value, int):
            raise TypeError(f"{self.subject} takes {'a real number' if self.dtype.kind == 'f' else 'an integer'}, "
                            f"and was given {type(value).__name__}.")
        if int(value) not in self.range:
            raise OverflowError(f"{self.subject} cannot hold {value}. It takes {self.range[0]} to {self.range[-1]}.")
        return int(value)

    def _take_array(self, value: Any) -> Any:
        if isinstance(value, Array) and value._plain is not None:
            value = value._plain
        if value is None:
            return None
        if not isinstance(value, Array | numpy.ndarray) or hasattr(type(value), "mask"):
            raise TypeError(f"{self.subject} takes a NumPy or loopwright array with no mask, and was given "
                            f"{type(value).__name__}.")
        if value.dtype != self.dtype:
            raise TypeError(f"{self.subject} takes {self.dtype}, and was given {value.dtype}. Convert it with astype.")
        flags = value.flags
        if not flags.c_contiguous:
            raise ValueError(f"{self.subject} takes elements that lie side by side in C's order, and was given shape "
                             f"{value.shape} with strides {value.strides}. Pass its copy()"
                             f"{', and assign that back afterwards' if self.is_written else ''}.")
        if self.is_written and not flags.writeable:
            raise ValueError(f"{self.subject} may be written, and was given a read-only array. Pass its copy().")
        if isinstance(value, numpy.ndarray) and value.size and value.ctypes.data % self.array["alignment"]:
            raise ValueError(f"{self.subject} must be aligned to {self.array['alignment']} bytes. Pass its copy().")
        return value

    def demand(self, values: dict[int, int], premise: Formula) -> Demand:
        lows, highs, doubts = [], [], []
        rows: tuple[int | None, ...] = (None,) * len(self.array["rows"])
        try:
            rows = tuple(None if row is None else evaluate(row, values) for row in self.array["rows"])
            if not evaluate(premise, values):
                return Demand(rows, None, None, "with these arguments a loop may not end, or its index may wrap round")
            for reach in self.array["reaches"]:
                if not evaluate(reach["if"], values):
                    continue
                if reach["doubt"]:
                    doubts.append(_doubt_of(reach))
                elif (low := evaluate(reach["low"], values)) < (high := evaluate(reach["high"], values)):
                    lows.append((low, reach["at"]))
                    highs.append((high, reach["at"]))
        except ZeroDivisionError:
            doubts.append("with these arguments its bounds divide by zero")
        return Demand(rows, min(lows, default=None), max(highs, default=None), next(iter(doubts), None))

    def check_shape(self, array: Any, rows: tuple[int | None, ...]) -> None:
        shape = array.shape[1:]
        if len(shape) != len(rows) or any(row not in (None, length) for row, length in zip(rows, shape, strict=True)):
            wanted = ", ".join("any" if row is None else str(row) for row in (None, *rows))
            raise ValueError(f"{self.subject} takes shape ({wanted}) in this call, and was given {array.shape}.")

    def check_length(self, array: Any, demand: Demand) -> None:
        way_out = f"If it cannot, port it with unchecked=[{self.name!r}]."
        size = self.dtype.itemsize
        if array is None and (demand.high or demand.doubt):
            raise ValueError(f"{self.subject} was given None, and this call may use it. {way_out}")
        if demand.low and demand.low[0] < 0:
            raise ValueError(f"{self.subject} may be used at index {demand.low[0] // size} in this call "
                             f"({demand.low[1]}), before its start. {way_out}")
        if demand.high and demand.high[0] > array.nbytes:
            raise ValueError(f"{self.subject} is too short: it has {array.size} elements, and this call may use "
                             f"{-(-demand.high[0] // size)} ({demand.high[1]}). {way_out}")


class Signature:
    def __init__(self, description: dict[str, Any], unchecked: Sequence[str]) -> None:
        self.name: str = description["name"]
        self.parameters = [Parameter(self.name, each) for each in description["parameters"]]
        self.arrays = [index for index, each in enumerate(self.parameters) if each.array]
        self.unchecked = set(unchecked)
        self._premise = description["premise"]
        self._deciding = sorted(set(_arguments_in(description)))
        self._warned: set[str] = set()
        self._demands = lru_cache(maxsize=32)(self._find_demands)

    def bind(self, positional: Sequence[Any], named: dict[str, Any]) -> list[Any]:
        """The arguments in order, as their parameters take them."""
        rest = [each.name for each in self.parameters[len(positional):]]
        if len(positional) > len(self.parameters) or named.keys() != set(rest):
            given = [f"{len(positional)} by position", *named]
            raise TypeError(f"{self.name} takes ({', '.join(each.declaration for each in self.parameters)}), "
                            f"and was given {', '.join(given)}.")
        values = [*positional, *(named[name] for name in rest)]
        return [each.take(value) for each, value in zip(self.parameters, values, strict=True)]

    def _find_demands(self, deciding: tuple[int, ...]) -> dict[int, Demand]:
        values = dict(zip(self._deciding, deciding, strict=True))
        return {index: self.parameters[index].demand(values, self._premise) for index in self.arrays}

    def check(self, arguments: list[Any], numbers: list[Any]) -> None:
        """`numbers` has an address for each array. Those overlap just where the arrays do."""
        demands = self._demands(tuple([numbers[index] for index in self._deciding]))
        for index, demand in demands.items():
            parameter, array = self.parameters[index], arguments[index]
            if demand.rows and array is not None:
                parameter.check_shape(array, demand.rows)
            if parameter.name in self.unchecked:
                continue
            parameter.check_length(array, demand)
            if demand.doubt and parameter.name not in self._warned:
                warnings.warn(f"{parameter.subject} is not checked for length in full, because {demand.doubt}. "
                              f"Make sure of it yourself, and port it with unchecked=[{parameter.name!r}].",
                              UnknownBoundWarning, stacklevel=3)
                self._warned.add(parameter.name)
        if any(self.parameters[index].array["restrict"] for index in self.arrays):
            self._check_restrict({index: _used_bytes(arguments[index], numbers[index], demand)
                                  for index, demand in demands.items() if arguments[index] is not None})

    def _check_restrict(self, used: dict[int, range]) -> None:
        for (a, first), (b, second) in itertools.combinations(used.items(), 2):
            pair = self.parameters[a], self.parameters[b]
            if (max(first.start, second.start) < min(first.stop, second.stop)
                    and any(each.array["restrict"] for each in pair) and any(each.is_written for each in pair)):
                raise ValueError(f"{pair[0].subject} and `{pair[1].declaration}` overlap, which restrict forbids. "
                                 "Pass a copy of the one that is only read.")


def _used_bytes(array: Any, address: int, demand: Demand) -> range:
    if demand.doubt:
        return range(address, address + array.nbytes)
    return range(address + demand.low[0], address + demand.high[0]) if demand.low and demand.high else range(0)
