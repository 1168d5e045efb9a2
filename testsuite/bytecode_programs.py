#!/usr/bin/env python3
"""Programs in the bytecode's text form, each made beside the values that NumPy gives for it.

    bytecode_programs.py [--engine NAME] [--jobs N] [--tables] FIRST END      runs the random programs with those seeds
    bytecode_programs.py --show SEED                                          prints one

Most operations are exact, so their results must be NumPy's to the last bit. The result of one that may round
otherwise is compared within a bound, and nothing reads it.
"""

import argparse
import ctypes
import functools
import math
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

PROGRAM = os.environ.get("LOOPWRIGHT", str(Path(__file__).resolve().parent.parent / "build/loopwright"))
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
REALS = ["float32", "float64"]
TYPES = ["bool", *INTEGERS, *REALS]

COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
TESTS = ["logical_not", "isnan", "isinf", "isfinite", "logical_and", "logical_or", "logical_xor", *COMPARISONS]
BITWISE = ["invert", "bitwise_and", "bitwise_or", "bitwise_xor"]
ON_ALL = ["absolute", "add", "multiply", "minimum", "maximum", "fmin", "fmax", *TESTS]
ON_NUMBERS = [*ON_ALL, "negative", "sign", "square", "subtract", "floor_divide", "remainder", "fmod"]
EXACT = {"b": ON_ALL + BITWISE, "f": [*ON_NUMBERS, "divide", "sqrt", "floor", "ceil", "trunc", "rint"],
         **{kind: [*ON_NUMBERS, *BITWISE, "left_shift", "right_shift"] for kind in "iu"}}
ROUNDED = ["cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "arcsin", "arccos",
           "arctan", "sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh", "power", "arctan2", "hypot"]
EXTREMES = ["minimum", "maximum", "fmin", "fmax", "min", "max"]
Array = Any


def number_text(value: Any) -> str:
    return str(value.item()).lower()


@dataclass(eq=False)
class Base:
    name: str
    values: Array
    bound: Array | None = None  # on the error of each value


class Program:
    """A view is a NumPy view of a base's values, so NumPy follows each instruction as it is written."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.bases: list[Base] = []
        self.expected: list[Base] = []
        self.count = 0

    def new(self, dtype: Any, shape: tuple[int, ...], values: Any = None) -> Array:
        self.count += 1
        base = Base(f"a{self.count}", np.zeros(max(math.prod(shape), 1), dtype))
        view = base.values[:math.prod(shape)].reshape(shape)
        line = f"base {base.name} {base.values.dtype}[{base.values.size}]"
        if values is not None or not view.size:
            view[...] = 0 if values is None else values
            line += " = " + " ".join(map(number_text, base.values))
        self.bases.append(base)
        self.lines.append(line)
        return view

    def base_of(self, view: Array) -> Base:
        while view.base is not None:
            view = view.base
        return next(base for base in self.bases if base.values is view)

    def text_of(self, operand: Any) -> str:
        if not isinstance(operand, np.ndarray):
            return number_text(operand)
        base, size = self.base_of(operand), operand.itemsize
        axes = ", ".join(f"{extent}:{operand.strides[k] // size}" for k, extent in enumerate(operand.shape))
        return f"{base.name}[{(operand.ctypes.data - base.values.ctypes.data) // size}; {axes}]"

    def emit(self, op: str, dtype: Any, operands: list[Any], axes: tuple[int, ...] = ()) -> None:
        self.lines.append(f"{op}.{np.dtype(dtype)} {', '.join(map(self.text_of, operands))}"
                          + (f" axis={','.join(map(str, axes))}" if axes else ""))

    def store(self, op: str, dtype: Any, inputs: list[Any], result: Any, out: Array | None = None,
              axes: tuple[int, ...] = (), bound: Any = None) -> Array:
        """An extreme of 0.0 and -0.0 may be either, so 0 is added to it."""
        result = np.array(result)
        out = self.new(result.dtype, result.shape) if out is None else out
        self.emit(op, dtype, [out, *inputs], axes)
        out[...] = result.astype(out.dtype)
        if op in EXTREMES and out.dtype.kind == "f":
            self.emit("add", out.dtype, [out, out, np.int64(0)])
            out += 0
        if bound is not None:
            self.base_of(out).bound = np.resize(bound, max(out.size, 1))
        return out

    def apply(self, op: str, dtype: Any, inputs: list[Any], out: Array | None = None) -> Array:
        dtype = np.dtype(dtype)
        converted = [np.array(each).astype(dtype) for each in inputs]
        result = converted[0] if op == "copy" else getattr(np, op)(*converted)
        is_rounded = op in ROUNDED and dtype.kind == "f"
        return self.store(op, dtype, inputs, result, out,
                          bound=16 * np.finfo(dtype).eps * abs(result) + np.finfo(dtype).tiny if is_rounded else None)

    def reduce(self, op: str, dtype: Any, view: Array, axes: tuple[int, ...]) -> Array:
        values, bound = view.astype(dtype), None
        if op.startswith("arg"):
            kept = [extent for axis, extent in enumerate(view.shape) if axis not in axes]
            last = np.moveaxis(values, axes, range(-len(axes), 0))
            result = getattr(np, op)(last.reshape(*kept, math.prod(view.shape[axis] for axis in axes)), -1)
        elif op == "sum" and values.dtype.kind == "f":
            result = values.sum(axes, np.longdouble).astype(dtype)
            bound = 64 * np.finfo(dtype).eps * abs(values).sum(axes)
        else:
            result = getattr(np, op)(values, axes, **({"dtype": dtype} if op in ("sum", "prod") else {}))
        return self.store(op, dtype, [view], result, axes=axes, bound=bound)

    def sync(self, base: Base) -> None:
        self.expected.append(Base(base.name, base.values.copy()))
        self.lines.append(f"sync {base.name}")

    def free(self, base: Base) -> None:
        self.bases.remove(base)
        self.lines.append(f"free {base.name}")

    def text(self) -> str:
        """Every base that is left is looked at."""
        return "\n".join([*self.lines, *(f"sync {base.name}" for base in self.bases), ""])

    def differences(self, output: str) -> list[str]:
        found = []
        for line, base in zip(output.splitlines(), self.expected + self.bases, strict=True):
            words, wanted = line.split()[2:], base.values
            read: Any = {"b": "true".__eq__, "f": float}.get(wanted.dtype.kind, int)
            got = np.array(list(map(read, words)), wanted.dtype)
            is_same = (got == wanted) | ((got != got) & (wanted != wanted))
            if base.bound is not None:
                is_same |= abs(got - wanted) <= base.bound
            found += [f"{base.name}[{k}] is {got[k]}, and not {wanted[k]}" for k in np.flatnonzero(~is_same)[:3]]
        return found

    def run(self, *options: str) -> list[str]:
        """What differs from NumPy."""
        with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
            Path(folder, "p.lwb").write_text(self.text())
            done = subprocess.run([PROGRAM, "bytecode", *options, "p.lwb"], cwd=folder, capture_output=True, text=True,
                                  check=False)
            return [f"status {done.returncode}: {done.stderr}"] if done.returncode else self.differences(done.stdout)


def edge_values(dtype: str) -> Array:
    if dtype == "bool":
        return np.array([False, True])
    if dtype in REALS:
        return np.array([0, -0.0, 1, -1, 0.1, -0.5, 2, 2.5, -3.5, 7, -7, 1e-30, 1e30, np.inf, -np.inf, np.nan], dtype)
    limits = np.iinfo(dtype)
    values = {0, 1, -1, 2, 3, -3, 7, -7, limits.bits - 1, limits.bits, 100, limits.min, limits.min + 1, limits.max}
    return np.array(sorted(value for value in values if value >= limits.min), dtype)


def fits(values: Any, dtype: Any) -> bool:
    """NumPy's conversion of a real that is too large for an integer depends on the processor."""
    values, dtype = np.array(values), np.dtype(dtype)
    return values.dtype.kind != "f" or dtype.kind not in "iu" or bool(((values > -1) & (values < 127)).all())


@np.errstate(all="ignore")
def every_operation(dtype: str) -> Program:
    """Each element-wise operation on each pair of awkward values, and each reduction and conversion."""
    program, values = Program(), edge_values(dtype)
    row, kind = program.new(dtype, values.shape, values), values.dtype.kind
    column = row[:, None]
    for op in [*EXACT[kind], *(ROUNDED if kind == "f" else ())]:
        program.apply(op, dtype, [column, row][:getattr(np, op).nin])
    if kind == "f":
        program.apply("copysign", dtype, [column, row[:-1]])
        program.apply("signbit", dtype, [row[:-1]])
        for exponent in (0, 1, 2, 3, 5, -1, -2, 1.5, -0.5, -1.5, 2.5, 0.3):
            program.store("power", dtype, [row, np.float64(exponent)], wanted := row ** np.full_like(row, exponent),
                          bound=16 * np.finfo(dtype).eps * abs(wanted) + np.finfo(dtype).tiny)
    elif kind != "b":
        program.apply("power", dtype, [column, row[int(np.searchsorted(row, 0)):]])
        for exponent in (0, 1, 2, 7):
            program.apply("power", dtype, [row, np.int64(exponent)])
    for other in TYPES:
        program.apply("copy", other, [row if fits(row, other) else row[:3]])
    table = program.apply("multiply", dtype, [column, row])
    for op in ("min", "max", "argmin", "argmax", "any", "all", *(() if kind == "f" else ("sum", "prod"))):
        program.reduce(op, dtype, table, (1,))
        program.reduce(op, dtype, table[:-1, :-3] if kind == "f" else table, (0, 1))
    return program


class Maker:
    """Chains of operations on a few shapes, through slices, transposes and broadcasts. Most results are soon freed."""

    def __init__(self, seed: int) -> None:
        self.random, self.program = random.Random(seed), Program()
        self.is_large = seed % 8 == 7  # enough for stages and for several threads
        longer = ((130, 257), (4100, 16500)) if self.is_large else ((17, 33, 70), (1, 6, 40, 300))
        self.extents = [self.random.choice(each) for each in ((2, 3, 4), (3, 5, 7, 12), *longer)]
        self.types = [self.random.choice(TYPES), self.random.choice(["int32", "int64", *REALS])]
        self.views = [self.data(self.shape()) for _ in range(3)]

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def shape(self) -> tuple[int, ...]:
        shape = tuple(self.random.choices(self.extents, k=self.random.choice((1, 1, 2, 2, 2, 3, 3, 4))))
        least, most = (4000, 90000) if self.is_large else (0, 6000)
        return shape if least <= math.prod(shape) <= most else self.shape()

    def data(self, shape: tuple[int, ...], dtype: str | None = None) -> Array:
        dtype = dtype or self.random.choice(self.types)
        values = np.random.default_rng(self.random.getrandbits(32)).integers(-40, 40, shape)
        values = np.array(values / 4 if dtype in REALS else values > 0 if dtype == "bool" else values).astype(dtype)
        for _ in range(3 if values.size and self.chance(0.3) else 0):
            values.flat[self.random.randrange(values.size)] = self.random.choice(edge_values(dtype))
        return self.program.new(dtype, shape, values)

    def cut(self, extent: int, length: int | None = None) -> slice:
        length = self.random.randint(not self.chance(0.1) and extent > 0, extent) if length is None else length
        step = 2 if 2 * length <= extent and self.chance(0.4) else 1
        span = max((length - 1) * step + 1, 0)
        start = self.random.randint(0, extent - span)
        if length and self.chance(0.2):
            return slice(start + span - 1, start - 1 if start else None, -step)
        return slice(start, start + span, step)

    def view(self) -> Array:
        view = self.views[-1] if self.chance(0.6) else self.random.choice(self.views)
        if self.chance(0.2):
            view = view[(*(self.cut(extent) if self.chance(0.6) else slice(None) for extent in view.shape), ...)]
        if self.chance(0.15):
            view = view.transpose(self.random.sample(range(view.ndim), view.ndim))
        if self.chance(0.05) and view.ndim and view.shape[0]:
            view = view[self.random.randrange(view.shape[0]), ...]
        return view

    def view_like(self, shape: tuple[int, ...], may_broadcast: bool = True) -> Array | None:
        """A view whose axes are some of these, cut to fit."""
        for view in self.random.sample(self.views, len(self.views)):
            if view.ndim > len(shape) or (view.ndim < len(shape) and not may_broadcast):
                continue
            axes = sorted(self.random.sample(range(len(shape)), view.ndim))
            if self.chance(0.3):
                view = view.transpose(self.random.sample(range(view.ndim), view.ndim))
            if all(extent >= shape[axis] for extent, axis in zip(view.shape, axes, strict=True)):
                return view[(*(None if axis not in axes else self.cut(view.shape[axes.index(axis)], shape[axis])
                               for axis in range(len(shape))), ...)]
        return None

    def partner(self, view: Array) -> Any:
        if self.chance(0.25):
            return np.int64(self.random.randint(0, 5))
        other = self.view_like(view.shape)
        return self.data(view.shape[self.random.randint(0, view.ndim):]) if other is None else other

    def type_for(self, *inputs: Any) -> Any:
        dtype = inputs[0].dtype if self.chance(0.8) else self.random.choice(self.types)
        return np.dtype(dtype if all(fits(each, dtype) for each in inputs) else "float64")

    def elementwise(self) -> Array:
        view = self.view()
        if self.chance(0.15) and view.ndim < 4 and view.size <= 300:
            inputs = [view[..., None], self.data((self.random.choice(self.extents[:3]),))]
        else:
            inputs = [view, self.partner(view)]
        dtype = self.type_for(*inputs)
        op = self.random.choice(["add", "multiply", "copy"] if self.chance(0.5) else EXACT[dtype.kind])
        inputs = inputs[:1 if op == "copy" else getattr(np, op).nin]
        out = self.view_like(np.broadcast(*inputs).shape, False) if self.chance(0.35) else None
        may_not_fit = out is not None and dtype.kind == "f" and out.dtype.kind != "f"
        return self.program.apply(op, dtype, inputs, None if may_not_fit else out)

    def where(self) -> Array:
        test = self.view()
        yes, no = self.partner(test), self.partner(test)
        dtype = self.type_for(yes, no)
        return self.program.store("where", dtype, [test, yes, no],
                                  np.where(test != 0, np.array(yes).astype(dtype), np.array(no).astype(dtype)))

    def iota(self) -> Array:
        shape = self.view().shape
        return self.program.store("iota", "int64", [], np.arange(math.prod(shape)).reshape(shape))

    def reduction(self) -> Array | None:
        view = self.view()
        dtype = self.type_for(view)
        axes = tuple(sorted(self.random.sample(range(view.ndim), self.random.randint(min(view.ndim, 1), view.ndim))))
        ops = ["sum", "sum", "any", "all"] + ["prod"] * (dtype.kind != "f")
        op = self.random.choice(ops + ["min", "max", "argmin", "argmax"] * (view.size > 0))
        if op == "sum" and dtype.kind == "f" and (abs(view[np.isfinite(view)].astype(float)) > 1e30).any():
            return None
        return self.program.reduce(op, dtype, view, axes)

    def scan(self) -> Array | None:
        view = self.view()
        if not view.ndim:
            return None
        dtype, axis = self.type_for(view), self.random.randrange(view.ndim)
        op = self.random.choice(["cumsum", "cumprod"])
        if dtype.kind == "f" and view.shape[axis] >= 1024:
            return None
        out = view if dtype == view.dtype and self.chance(0.3) else None
        return self.program.store(op, dtype, [view], getattr(np, op)(view.astype(dtype), axis, dtype), out, (axis,))

    def index_for(self, view: Array) -> tuple[Array, int]:
        axis = self.random.randrange(view.ndim)
        shape = [extent if self.chance(0.5) else 1 for extent in view.shape]
        shape[axis] = self.random.choice(self.extents[:2])
        if self.is_large and view.size <= 12 * view.shape[axis]:
            shape = [4100 if k == axis else 1 for k in range(view.ndim)]
        values = np.random.default_rng(self.random.getrandbits(32)).integers(-view.shape[axis], view.shape[axis], shape)
        return self.program.new(self.random.choice(["int32", "int64"]), tuple(shape), values), axis

    def gather(self) -> Array | None:
        view = self.view()
        if not view.ndim or not view.size:
            return None
        index, axis = self.index_for(view)
        result = np.take_along_axis(view, index, axis)
        return self.program.store("gather", view.dtype, [view, index], result, axes=(axis,))

    def scatter(self) -> Array | None:
        view = self.view()
        if not view.ndim or not view.size:
            return None
        index, axis = self.index_for(view)
        shape = (*view.shape[:axis], index.shape[axis], *view.shape[axis + 1:])
        values = self.partner(np.empty(shape))
        if not fits(values, view.dtype):
            return None
        op = "scatter_add" if view.dtype.kind != "f" and self.chance(0.5) else "scatter"
        self.program.emit(op, view.dtype, [view, values, index], (axis,))
        spread, places = np.broadcast_to(np.array(values).astype(view.dtype), shape), np.broadcast_to(index, shape)
        for at in np.ndindex(shape):
            place = (*at[:axis], places[at], *at[axis + 1:])
            view[place] = np.add(view[place], spread[at]) if op == "scatter_add" else spread[at]
        return view

    def product(self) -> Array | None:
        left = self.view()
        if left.ndim < 2 or left.dtype.kind == "f":
            return None
        shape = (left.shape[-1], self.random.choice(self.extents[:2]))
        right = self.view_like(shape, False)
        right = self.data(shape, str(left.dtype)) if right is None or right.dtype.kind == "f" else right
        return self.program.store("matmul", left.dtype, [left, right], left @ right.astype(left.dtype))

    def window(self) -> Array | None:
        view = self.view()
        if view.ndim != 1 or view.size < 6:
            return None
        return self.program.apply("copy", view.dtype, [as_strided(view, (view.size - 2, 3), view.strides * 2)])

    def forget(self) -> None:
        base = self.program.base_of(self.random.choice(self.views[:-1]))
        rest = [view for view in self.views if self.program.base_of(view) is not base]
        if rest:
            self.views = rest
            self.program.free(base)

    def make(self) -> Program:
        kinds = [self.elementwise, self.reduction, self.where, self.scan, self.gather, self.scatter, self.product,
                 self.iota, self.window]
        for _ in range(self.random.randint(8, 24)):
            result = self.random.choices(kinds, [14, 5, 1, 1, 1, 1, 1, 0.5, 0.3])[0]()
            if result is not None and self.program.base_of(result).bound is None:
                self.views.append(result)
            while len(self.views) > 3 and self.chance(0.55):
                self.forget()
            if self.chance(0.03):
                self.program.sync(self.program.base_of(self.views[-1]))
        return self.program


@np.errstate(all="ignore")
def random_program(seed: int) -> Program:
    return Maker(seed).make()


class Error(ctypes.Structure):
    _fields_ = (("id", ctypes.c_char_p), ("message", ctypes.c_char_p))


@functools.cache
def open_engine(name: str) -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    """A process for each program would spend its time in starting the GPU."""
    library = ctypes.CDLL(str(Path(PROGRAM).with_name("libloopwright-arrays.so")))
    library.lw_bc_open.restype, library.lw_bc_run_text.restype = ctypes.c_void_p, ctypes.c_char_p
    library.lw_bc_last_error.restype = Error
    os.environ["LW_GPU_FROM"] = "0"
    return library, ctypes.c_void_p(library.lw_bc_open(name.encode()))


@np.errstate(all="ignore")
def check(subject: int | str, name: str) -> list[str]:
    program = random_program(subject) if isinstance(subject, int) else every_operation(subject)
    library, engine = open_engine(name)
    output = library.lw_bc_run_text(engine, b"p.lwb", program.text().encode(), False) if engine else None
    faults = [library.lw_bc_last_error().message.decode()] if output is None else program.differences(output.decode())
    return [f"{subject}: {fault}" for fault in faults]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--engine", default="cpu")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--tables", action="store_true", help="also each operation on awkward values of each type")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    if options.show:
        print(random_program(options.seeds[0]).text(), end="")
        return 0
    seeds, failures = [*(TYPES if options.tables else ()), *range(*options.seeds)], 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for faults in pool.map(check, seeds, [options.engine] * len(seeds)):
            failures += bool(faults)
            for fault in faults[:3]:
                print(fault, flush=True)
    print(f"{len(seeds) - failures} of {len(seeds)} programs match NumPy")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
