"""Functions that are a few element-wise operations."""

from __future__ import annotations

import operator
from typing import Any

import numpy

from ._array import Array, layout_in, new
from ._elementwise import apply, holds, record
from ._functions import records
from ._layout import BOOL, FLOAT64, like
from ._record import Declined, check_error_state, emit, operand, probe
from ._reductions import reduce
from ._shapes import array_operand, axis_in, part


def _broadcast_size(*operands: Any) -> int:
    if Array not in map(type, operands):
        return numpy.broadcast(*operands).size
    return numpy.broadcast(*[layout_in(each).shadow() if type(each) is Array else each for each in operands]).size


@records("where", size=_broadcast_size)
def _where(condition: Any, *choices: Any) -> Array:
    if len(choices) != 2:
        raise Declined("it is asked for positions")
    return record(numpy.where, [condition, *choices])


@records("clip", "ndarray.clip")
def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    if (a_min is not None or a_max is not None) and (min is not None or max is not None):
        raise Declined
    a = array_operand(a)
    least, greatest = (None if each is None else operand(each)
                       for each in (min if a_min is None else a_min, max if a_max is None else a_max))
    bounds = [(op, bound) for op, bound in (("maximum", least), ("minimum", greatest)) if bound is not None]
    sample = probe(numpy.clip, a, least, greatest)
    for _, bound in bounds:
        is_real = sample.dtype.kind == "f"
        if type(bound) is not Array and not (bound == bound if is_real else holds(sample.dtype, bound)):
            raise Declined("a bound is NaN, or outside the range of the type")
    try:
        shape = numpy.broadcast_shapes(a.shape, *(numpy.shape(bound) for _, bound in bounds))
    except ValueError:
        raise Declined from None
    if not bounds:
        raise Declined
    for op, bound in bounds:
        a = emit(op, sample.dtype, new(like(sample, shape)), a, bound)
    return a


@records("round", "around", "ndarray.round")
def _round(a: Any, decimals: Any = 0) -> Array:
    a = array_operand(a)
    if a.dtype.kind != "f" or type(decimals) is not int or abs(decimals) > 22:
        raise Declined("it rounds integers, or to more than 22 places")
    check_error_state()
    layout, scale = like(probe(numpy.round, a, decimals), a.shape), 10.0 ** abs(decimals)
    there, back = ("multiply", "divide") if decimals >= 0 else ("divide", "multiply")
    whole = emit("rint", a.dtype, new(layout), emit(there, a.dtype, new(layout), a, scale) if decimals else a)
    return emit(back, a.dtype, new(layout), whole, scale) if decimals else whole


@records("diff")
def _diff(a: Any, n: Any = 1, axis: Any = -1) -> Any:
    a = array_operand(a)
    axis = axis_in(axis, a.ndim)
    if type(n) is not int or not 0 < n < a.shape[axis]:
        raise Declined
    for _ in range(n):
        a = apply(operator.ne if a.dtype == BOOL else operator.sub, part(a, axis, 1, None), part(a, axis, None, -1))
    return a


def _is_all(truths: Array) -> bool:
    return bool(operand(reduce("all", truths, tuple(range(truths.ndim)), BOOL)))


@records("allclose")
def _allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> bool:
    return _is_all(_isclose(a, b, rtol, atol))


@records("isclose")
def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    a, b = operand(a), operand(b)
    if any(numpy.result_type(getattr(each, "dtype", FLOAT64)).kind != "f" for each in (a, b)):
        raise Declined("it is given integers")
    with numpy.errstate(invalid="ignore"):
        gap = apply(operator.abs, record(operator.sub, [a, b]))
        allowed = apply(operator.add, atol, apply(operator.mul, rtol, apply(operator.abs, b)))
        is_near = apply(operator.and_, apply(operator.le, gap, allowed), apply(numpy.isfinite, b))
    return apply(operator.or_, is_near, apply(operator.eq, a, b))


@records("array_equal")
def _array_equal(a1: Any, a2: Any) -> bool:
    a1, a2 = array_operand(a1), array_operand(a2)
    return a1.shape == a2.shape and _is_all(apply(operator.eq, a1, a2))
