"""Reductions, scans, and the statistics and norms that are made of them."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, TypeAlias

import numpy

from ._array import Array, layout_in, new
from ._functions import records
from ._layout import BOOL, CACHED, FLOAT64, TYPES, DType, Layout, Shape, dense, like
from ._record import Declined, check_error_state, emit, operand, probe, try_out
from ._shapes import array_operand, astype, axes_of, axis_in, reshape

# The type to compute in, the result's layout, and a bit for each axis.
Plan: TypeAlias = "tuple[DType, Layout, int]"


def _shape_after(shape: Shape, axes: Shape, keepdims: Any) -> Shape:
    return tuple([1 if axis in axes else length for axis, length in enumerate(shape) if keepdims or axis not in axes])


def _plan(op: str, layout: Layout, axes: Shape, dtype: DType, keepdims: Any, sample: Any) -> Plan:
    if not axes:
        raise Declined
    loop = layout.dtype if op.startswith("arg") else dtype
    # NumPy's pairwise sum loses less than a running one in single precision would.
    if op == "sum" and dtype == layout.dtype == "float32":
        loop = FLOAT64
    shape = _shape_after(layout.shape, axes, keepdims)
    return loop, dense(dtype, shape) if sample is None else like(sample, shape), sum(1 << axis for axis in axes)


def reduce(op: str, a: Array, axes: Shape, dtype: DType, keepdims: Any = False, sample: Any = None) -> Array:
    """`sample` gives the order of the result's axes in memory."""
    loop, result, bits = _plan(op, layout_in(a), axes, dtype, keepdims, sample)
    return emit(op, loop, new(result), a, axes=bits)


@lru_cache(CACHED, typed=True)
def _plan_of_call(op: str, layout: Layout, axis: Any, keepdims: Any, dtype: Any) -> Plan:
    sample = try_out(getattr(numpy, op), layout, axis, keepdims=keepdims, **{} if dtype is None else {"dtype": dtype})
    if getattr(sample, "dtype", None) not in TYPES:
        raise Declined("the engines do not have the type of its result")
    return _plan(op, layout, axes_of(axis, len(layout.shape)), sample.dtype, keepdims, sample)


def _reduction(op: str, a: Any, axis: Any, keepdims: Any, dtype: Any = None) -> Array:
    a = array_operand(a)
    given = layout_in(a)
    try:
        loop, layout, bits = _plan_of_call(op, given, axis, keepdims, dtype)
    except TypeError:
        raise Declined("an argument is of a kind that it does not expect") from None
    check_error_state()
    result = emit(op, loop, new(layout), a, axes=bits)
    if op in ("argmin", "argmax"):
        result._base.extremes = (layout, 0), 0, given.size // layout.size - 1
    return result


def _register_total(op: str) -> None:
    @records(op, f"ndarray.{op}")
    def total(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: Any = False) -> Array:
        return _reduction(op, a, axis, keepdims, dtype)

    @records(f"cum{op}", f"ndarray.cum{op}")
    def scan(a: Any, axis: Any = None, dtype: Any = None) -> Array:
        a = array_operand(a)
        if axis is None:
            a, axis = reshape(a, -1), 0
        result = new(like(probe(getattr(numpy, f"cum{op}"), a, axis, dtype), a.shape))
        check_error_state()
        return emit(f"cum{op}", result.dtype, result, a, axes=1 << axis_in(axis, a.ndim))


def _register_choice(op: str) -> None:
    @records(op, f"ndarray.{op}", *[f"a{op}"] * (op in ("min", "max")))
    def choose(a: Any, axis: Any = None, *, keepdims: Any = False) -> Array:
        return _reduction(op, a, axis, keepdims)


for _op in ("sum", "prod"):
    _register_total(_op)
for _op in ("min", "max", "any", "all", "argmin", "argmax"):
    _register_choice(_op)


def _mean(a: Array, axes: Shape, dtype: DType, lost: Any = 0) -> Array:
    """With its axes kept."""
    count = math.prod(a.shape[axis] for axis in axes) - lost
    if count <= 0 or dtype.kind != "f":
        raise Declined("it averages in integers, or has no degree of freedom")
    total = reduce("sum", a, axes, dtype, keepdims=True)
    return emit("divide", FLOAT64, new(total._layout), total, count)


def _finished(op: str, kept: Array, sample: Any, axes: Shape, keepdims: Any) -> Array:
    """The last step, from a result with its axes kept to one that is laid out as NumPy's is."""
    result = new(like(sample, _shape_after(kept.shape, axes, keepdims)))
    return emit(op, result.dtype, result, reshape(kept, result.shape))


@records("mean", "ndarray.mean")
def mean(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: Any = False) -> Array:
    a = array_operand(a)
    sample, axes = probe(numpy.mean, a, axis, dtype, keepdims=keepdims), axes_of(axis, a.ndim)
    check_error_state()
    return _finished("copy", _mean(a, axes, numpy.asarray(sample).dtype), sample, axes, keepdims)


def _register_spread(name: str, last_op: str) -> None:
    @records(name, f"ndarray.{name}")
    def spread(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: Any = False) -> Array:
        a = array_operand(a)
        sample, axes = probe(numpy.var, a, axis, keepdims=keepdims), axes_of(axis, a.ndim)
        check_error_state()
        distances = emit("subtract", sample.dtype, new(dense(sample.dtype, a.shape)), a, _mean(a, axes, sample.dtype))
        squares = emit("square", sample.dtype, new(distances._layout), distances)
        return _finished(last_op, _mean(squares, axes, sample.dtype, ddof), sample, axes, keepdims)


_register_spread("var", "copy")
_register_spread("std", "sqrt")


@records("count_nonzero")
def _count_nonzero(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    a = array_operand(a)
    sample = probe(numpy.count_nonzero, a, axis, keepdims=keepdims)
    count = _reduction("sum", astype(a, BOOL, copy=False), axis, keepdims)
    return operand(count).item() if type(sample) is int else count


@records("linalg.norm")
def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: Any = False) -> Array:
    x = array_operand(x)
    sample, axes = probe(numpy.linalg.norm, x, ord, axis, keepdims), axes_of(axis, x.ndim)
    is_euclidean = ord in (None, "fro") or (ord == 2 and len(axes) == 1)
    if not is_euclidean and (len(axes) > 1 or ord not in (1, math.inf)):
        raise Declined(f"it is given ord={ord!r}")
    check_error_state()
    terms = emit("square" if is_euclidean else "absolute", sample.dtype, new(dense(sample.dtype, x.shape)), x)
    total = reduce("max" if ord == math.inf else "sum", terms, axes, sample.dtype, keepdims=True)
    return _finished("sqrt" if is_euclidean else "copy", total, sample, axes, keepdims)
