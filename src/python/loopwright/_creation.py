"""New arrays."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy

from ._array import Array, new
from ._elementwise import Function, apply, assign
from ._functions import records
from ._layout import FLOAT64, INT64, DType, Shape, axes_in, dense, like
from ._record import Declined, check_layout, emit, probe
from ._shapes import array_operand, astype, part, reshape, shape_of, through


def _elements(shape: Any, *_: Any, **__: Any) -> int:
    return shape if type(shape) is int else math.prod(shape_of(shape))


def _empty(shape: Any, dtype: DType, order: Any) -> Array:
    shape = shape_of(shape)
    if order not in ("C", "F") or min(shape, default=0) < 1 or math.prod(shape) * dtype.itemsize >= 2**63:
        raise Declined
    layout = dense(dtype, shape, axes_in(order, len(shape)))
    if not layout.packed:
        raise Declined
    return new(layout)


def _fill_value(value: Any, dtype: DType) -> Any:
    """Unlike an assignment, `full` casts its value whatever that loses."""
    return numpy.full(1, value, dtype)[0] if numpy.isscalar(value) else value


def _maker(name: str, value: int | None) -> None:
    def filled(array: Array) -> Array:
        return array if value is None else emit("copy", array.dtype, array, value)

    @records(name, size=_elements)
    def make(shape: Any, dtype: Any = None, order: Any = "C") -> Array:
        return filled(_empty(shape, numpy.dtype(dtype), order))

    @records(f"{name}_like", size=lambda a, *_, **__: a.size)
    def make_like(a: Any, dtype: Any = None, order: Any = "K") -> Array:
        return filled(_empty_like(a, dtype, order))


def _empty_like(a: Any, dtype: Any, order: Any) -> Array:
    a = array_operand(a)
    layout = like(probe(numpy.empty_like, a, dtype, order), a.shape)
    check_layout(layout)
    return new(layout)


_maker("empty", None)
_maker("zeros", 0)
_maker("ones", 1)


@records("full", size=_elements)
def _full(shape: Any, fill_value: Any, dtype: Any = None, order: Any = "C") -> Array:
    if not numpy.isscalar(fill_value):
        raise Declined("it fills with an array")
    result = _empty(shape, numpy.full(1, fill_value, dtype).dtype, order)
    return assign(result, _fill_value(fill_value, result.dtype))


@records("full_like", size=lambda a, *_, **__: a.size)
def _full_like(a: Any, fill_value: Any, dtype: Any = None, order: Any = "K") -> Array:
    if not numpy.isscalar(fill_value):
        raise Declined("it fills with an array")
    result = _empty_like(a, dtype, order)
    return assign(result, _fill_value(fill_value, result.dtype))


def iota(shape: Shape, dtype: DType = INT64) -> Array:
    return emit("iota", INT64, _empty(shape, dtype, "C"))


def _range_of(*bounds: Any) -> tuple[Any, Any, Any]:
    if not 0 < len(bounds) < 4 or not all(type(each) in (int, float, numpy.int64, numpy.float64) for each in bounds):
        raise TypeError
    numbers = [numpy.asarray(each).item() for each in bounds]
    start, stop, step = [0, *numbers, 1] if len(bounds) == 1 else [*numbers, 1][:3]
    return start, stop, step


def _range_length(*bounds: Any, dtype: Any = None) -> int:
    if len(bounds) == 1 and type(bounds[0]) is int:
        return bounds[0]
    start, stop, step = _range_of(*bounds)
    return int(math.ceil((stop - start) / step))


@records("arange", size=_range_length)
def _arange(*bounds: Any, dtype: Any = None) -> Array:
    if any(type(each) is Array for each in bounds):
        raise Declined
    start, stop, step = _range_of(*bounds)
    natural = FLOAT64 if float in map(type, (start, stop, step)) else INT64
    dtype = natural if dtype is None else numpy.dtype(dtype)
    count, largest = _range_length(*bounds), max(abs(start), abs(stop), abs(step))
    is_exact = natural == INT64 and (largest < 2**24 if dtype == "float32" else dtype == "int32" and largest < 2**31)
    if largest >= 2**53 or not (is_exact or dtype in (natural, FLOAT64)):
        raise Declined("its type cannot hold every step exactly")
    result = iota((count,), natural)
    if (start, step) != (0, 1):
        result = apply(operator.add, apply(operator.mul, result, (start + step) - start), start)
    return astype(result, dtype, copy=False)


@records("linspace", size=lambda start, stop, num=50, *_, **__: operator.index(num))
def _linspace(start: Any, stop: Any, num: Any = 50, endpoint: Any = True, *, dtype: Any = None,
              retstep: Any = False) -> Any:
    if not all(isinstance(each, int | float) for each in (start, stop)) or num < 2 or numpy.dtype(dtype).kind != "f":
        raise Declined("its ends or its type are not plain real numbers")
    step = numpy.float64(float(stop) - float(start)) / (num - bool(endpoint))
    if not step or not math.isfinite(step):
        raise Declined
    result = apply(operator.add, apply(operator.mul, iota((int(num),), FLOAT64), step), float(start))
    if endpoint:
        assign(part(result, 0, -1, None), float(stop))
    result = astype(result, numpy.dtype(dtype), copy=False)
    return (result, step) if retstep else result


@records("eye", size=lambda N, M=None, *_, **__: operator.index(N) * operator.index(N if M is None else M))
def _eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = float) -> Array:
    result = _empty((N, N if M is None else M), numpy.dtype(dtype), "C")
    columns = apply(operator.sub, iota(result.shape[1:]), operator.index(k))
    return emit("equal", INT64, result, iota((result.shape[0], 1)), columns)


@records("identity", size=lambda n, dtype=None: operator.index(n) ** 2)
def _identity(n: Any, dtype: Any = None) -> Array:
    return _eye(n, dtype=dtype)


def _diagonal(matrix: Array, offset: int = 0) -> Array:
    """Unlike NumPy's, it can be written."""
    diagonal = through(matrix, numpy.diagonal, offset)
    diagonal._writeable = True
    return diagonal


@records("fill_diagonal")
def _fill_diagonal(a: Any, val: Any) -> None:
    if type(a) is not Array or a._plain is not None or a.ndim != 2 or not a._writeable or not numpy.isscalar(val):
        raise Declined("it is given more than a matrix and a number")
    assign(_diagonal(a), val)


@records("diag", size=lambda v, k=0: int(v.size + abs(k)) ** 2 if v.ndim == 1 else 0)
def _diag(v: Any, k: Any = 0) -> Array:
    v, k = array_operand(v), operator.index(k)
    if v.ndim == 2:
        return through(v, numpy.diagonal, k)
    if v.ndim != 1:
        raise Declined
    result = emit("copy", v.dtype, _empty((v.size + abs(k),) * 2, v.dtype, "C"), 0)
    assign(_diagonal(result, k), v)
    return result


@records("meshgrid", size=lambda *axes, **_: math.prod(map(numpy.size, axes)))
def _meshgrid(*xi: Any, indexing: Any = "xy") -> Any:
    lines = [reshape(array_operand(each), -1) for each in xi]
    kind: Function = type(probe(numpy.meshgrid, *lines, indexing=indexing))
    places = [*range(len(lines))]
    if indexing == "xy":
        places[:2] = places[:2][::-1]
    shape = [lines[place].size for place in places]
    grids = [_empty(shape, line.dtype, "C") for line in lines]
    for grid, line, place in zip(grids, lines, places, strict=True):
        emit("copy", line.dtype, grid, reshape(line, [-1 if axis == place else 1 for axis in range(len(lines))]))
    return kind(grids)
