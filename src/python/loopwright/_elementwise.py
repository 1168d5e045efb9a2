"""Ufuncs, operators, where and assignment."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy

from . import _engine
from ._array import Array, layout_in, new, view_of, wrap
from ._engine import lock
from ._fallback import in_numpy
from ._layout import CACHED, PROMOTES_BY_VALUE, DType, Layout, Shape, layout_of, like
from ._record import Declined, check_error_state, check_layout, check_output, emit, operand, pays, try_out
from ._repeats import remember

Function = Callable[..., Any]

FOR_REALS = set("""signbit floor ceil trunc rint sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos
    arctan sinh cosh tanh arcsinh arccosh arctanh erf divide arctan2 hypot copysign""".split())
TESTS = set("equal not_equal less less_equal greater greater_equal isnan isinf isfinite signbit".split())
OPS = {name: name for name in FOR_REALS | TESTS | set("""negative absolute sign square invert logical_not add subtract
    multiply floor_divide remainder fmod power minimum maximum fmin fmax bitwise_and bitwise_or bitwise_xor left_shift
    right_shift logical_and logical_or logical_xor where""".split())}
OPS |= {"true_divide": "divide", "positive": "copy", "conjugate": "copy", "fabs": "absolute", "float_power": "power"}
# Ufuncs of one real number that are an operation with a constant. None stands for the input.
WITH_A_CONSTANT: dict[str, tuple[str, float | None, float | None]] = {
    "reciprocal": ("divide", 1.0, None),
    "deg2rad": ("multiply", None, math.pi / 180), "radians": ("multiply", None, math.pi / 180),
    "rad2deg": ("multiply", None, 180 / math.pi), "degrees": ("multiply", None, 180 / math.pi),
}
OPERATORS = {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "floordiv": "floor_divide",
    "mod": "remainder", "pow": "power", "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor",
    "lshift": "left_shift", "rshift": "right_shift",
}
COMPARISONS = {"eq": "equal", "ne": "not_equal", "lt": "less", "le": "less_equal", "gt": "greater",
               "ge": "greater_equal"}
UNARY = {"neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert"}

IN_PLACE = {getattr(operator, f"__i{key}__"): getattr(operator, f"__{key}__") for key in OPERATORS}
_NAMES = {getattr(operator, f"__{key}__"): name for key, name in (OPERATORS | COMPARISONS | UNARY).items()}
_NAMES |= {in_place: _NAMES[function] for in_place, function in IN_PLACE.items()}
_POWERS = {operator.pow, operator.ipow, numpy.power}
_SHORT_CUTS = {-1, 0, 0.5, 1, 2}  # exponents for which NumPy calls another ufunc, whose type may differ
_INTEGERS = (int, numpy.integer)


class Plan(NamedTuple):
    name: str
    loop: DType
    result: Layout
    refusal: str = ""


_plans: dict[tuple[Any, ...], Plan] = {}


def name_of(function: Function) -> str:
    return _NAMES.get(function) or function.__name__


def is_supported(ufunc: Function) -> bool:
    """Another library's ufunc may have the name of one of NumPy's, and mean something else."""
    name = ufunc.__name__
    home = sys.modules.get("scipy.special") if name == "erf" else numpy
    return (name in OPS or name in WITH_A_CONSTANT) and getattr(home, name, None) is ufunc


def _kind_of(number: Any) -> object:
    """All that NumPy's choice of a type, or its refusal, can depend on."""
    if isinstance(number, _INTEGERS):
        return type(number), number < 0, int(~number if number < 0 else number).bit_length()
    return (type(number), numpy.min_scalar_type(number)) if PROMOTES_BY_VALUE else type(number)


def _loop_of_test(parts: Sequence[Any]) -> DType:
    loop: DType = try_out(numpy.result_type, *parts)
    kinds = {(part.dtype if type(part) is Layout else numpy.asarray(part).dtype).kind for part in parts}
    if loop.kind == "f" and "f" not in kinds:
        raise Declined("it compares signed with unsigned 64-bit integers")
    if loop.kind != "f" and any(type(part) is int and not holds(loop, part) for part in parts):
        raise Declined("a number is outside the range of the array's type")
    return loop


def holds(dtype: DType, number: int) -> bool:
    return dtype.kind in "iu" and numpy.iinfo(dtype).min <= number <= numpy.iinfo(dtype).max


def _plan(function: Function, inputs: Sequence[Any], out: Layout | None) -> Plan:
    name, parts = name_of(function), [layout_in(each) if type(each) is Array else each for each in inputs]
    layouts = [part for part in (*parts, out) if type(part) is Layout]
    try:
        shape = numpy.broadcast_shapes(*(layout.shape for layout in layouts))
    except ValueError:
        raise Declined from None
    if not shape or (out and out.shape != shape):
        raise Declined
    sample = try_out(IN_PLACE.get(function, function), *parts)
    if function in IN_PLACE:
        try_out(function, *parts)
    elif out:
        try_out(function, *parts, out=out)
    if not isinstance(sample, numpy.ndarray | numpy.generic):
        raise Declined
    plan = Plan(name, sample.dtype, out or like(sample, shape))
    try:
        return _checked(plan, parts)
    except Declined as declined:
        return plan._replace(refusal=declined.reason or "the engines do not have it for these types")


def _checked(plan: Plan, parts: Sequence[Any]) -> Plan:
    """Settles the type in which the engine computes, or declines what it cannot."""
    name, loop, result, _ = plan
    for layout in (*parts, result):
        if type(layout) is Layout:
            check_layout(layout)
    if name in TESTS:
        loop = _loop_of_test(parts)
    if loop.kind != "f" and name in ("floor", "ceil", "trunc"):
        name = "positive"
    if loop.kind != "f" and (OPS.get(name) in FOR_REALS or name in WITH_A_CONSTANT):
        raise Declined(f"the engines do not have it for {loop}")
    if loop.kind == "i" and name == "power" and type(parts[1]) is Layout and parts[1].dtype.kind == "i":
        raise Declined("an exponent in an array of signed integers might be negative, which is an error")
    return Plan(name, loop, result)


def record(function: Function, inputs: Sequence[Any], out: Array | None = None) -> Array:
    """`function` is a ufunc, one of the module `operator`, or numpy.where."""
    inputs = [*inputs]
    key: list[object] = [function, out is not None and layout_in(out)]
    for each in inputs:
        if type(each) is Array and each._plain is None and each._layout.shape:
            key.append(each._layout)
        elif type(each) is float and not PROMOTES_BY_VALUE:
            key.append(float)
        else:
            each = inputs[len(key) - 2] = operand(each)
            key.append(layout_in(each) if type(each) is Array else _kind_of(each))
    if function in _POWERS and type(inputs[1]) is not Array and inputs[1] in _SHORT_CUTS:
        key.append(inputs[1])
    plan = _plans.get(tuple(key))
    if plan is None:
        if len(_plans) >= CACHED:
            _plans.clear()
        plan = _plans[tuple(key)] = _plan(function, inputs, None if out is None else layout_in(out))
    name, loop, result, refusal = plan
    if not pays(result.size, inputs, out):
        raise Declined
    if refusal:
        raise Declined(refusal)
    check_error_state()
    if out is not None:
        check_output(out)
    elif name not in WITH_A_CONSTANT:
        remember(function, inputs, OPS[name], loop, result)
    out = new(result) if out is None else out
    if name in WITH_A_CONSTANT:
        op, *constants = WITH_A_CONSTANT[name]
        return emit(op, loop, out, *(inputs[0] if constant is None else constant for constant in constants))
    return emit(OPS[name], loop, out, *inputs)


def apply(function: Function, *inputs: Any, out: Any = None) -> Any:
    """Records an operation, or else runs it. The output of an in-place operator is its first input."""
    reason = ""
    try:
        if out is None or type(out) is Array:
            with lock:
                return record(function, inputs, out)
    except Declined as declined:
        if any(type(each) is Array and each.size >= _engine.smallest for each in inputs):
            reason = declined.reason
    is_in_place = function in IN_PLACE
    is_known = all(type(each) in (Array, numpy.ndarray) or numpy.isscalar(each) for each in inputs)
    return in_numpy(function, inputs, {} if out is None or is_in_place else {"out": out}, name_of(function), reason,
                    only_reads=int(is_in_place) if is_known else None)


@lru_cache(CACHED)
def broadcast(layout: Layout, shape: Shape) -> Layout:
    """As the right side of an assignment, which may have more axes if they are of length 1."""
    while len(layout.shape) > len(shape) and layout.shape[0] == 1:
        layout = layout_of(layout.dtype, layout.shape[1:], layout.strides[1:])
    try:
        return layout.place_of(numpy.broadcast_to(layout.shadow(), shape))[0]
    except ValueError:
        raise Declined from None


def assigned(value: Any, dtype: DType, shape: Shape) -> Any:
    """The right side of an assignment, as a number of that type or an array of that shape."""
    if type(value) is not Array and type(value) is not numpy.ndarray:
        try:
            converted = numpy.empty(() if numpy.isscalar(value) else numpy.shape(value), dtype)
            converted[...] = value
        except Exception:
            raise Declined from None
        if converted.ndim > len(shape):
            raise Declined
        value = converted
    value = operand(value)
    if type(value) is not Array or value.shape == shape:
        return value
    layout = broadcast(layout_in(value), shape)
    if value._plain is None:
        return view_of(value, layout)
    return wrap(numpy.broadcast_to(value._plain.reshape(value.shape[max(value.ndim - len(shape), 0):]), shape))


def record_assignment(target: Array, value: Any) -> None:
    if target._plain is not None:
        raise Declined
    if (type(value) is Array and value._plain is None and value._base is target._base and target._writeable
            and value._layout is target._layout and value._offset == target._offset):
        return  # the end of `a[1:] += b`
    if target._base.is_lent() or not pays(target.size, [value], target):
        raise Declined
    check_output(target)
    value = assigned(value, target.dtype, target.shape)
    if type(value) is Array and value.dtype != target.dtype:
        check_error_state()
    emit("copy", target.dtype, target, value)


def assign(target: Array, value: Any) -> Array:
    """target[...] = value"""
    try:
        with lock:
            record_assignment(target, value)
    except Declined as declined:
        in_numpy(operator.setitem, (target, ..., value), {}, "assignment", declined.reason, only_reads=1)
    return target
