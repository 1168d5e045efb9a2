"""The short way for an element-wise operation that was recorded before, with the same layouts.

On a GPU a time loop waits mostly for Python, so this does in one function what the long way spreads over a dozen."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any
from weakref import ref

import numpy

from . import _engine
from ._array import Array
from ._engine import AWAY, Base, lock
from ._layout import CACHED, FLOAT64, PROMOTES_BY_VALUE, DType, Layout
from ._library import last_error
from ._record import Declined, check_error_state, pattern_of, pays

Function = Callable[..., Any]

ALONE = object()  # the second input of an operation that has one
_REALS = {float, numpy.float64}
_EXACT = {bool, int, *_REALS}
_patterns: dict[tuple[Any, ...], tuple[Any, Layout, bool]] = {}


def _key(function: Function, a: Any, b: Any) -> tuple[Any, ...] | None:
    """Equal keys may differ in one real number at most, which has no say in the types or the operation."""
    if type(a) is Array:
        if type(b) is Array:
            return (function, a._layout, b._layout) if a._plain is None and b._plain is None else None
        array, number, is_first = a, b, True
    elif type(b) is Array:
        array, number, is_first = b, a, False
    else:
        return None
    kind = type(number)
    if array._plain is not None or not (kind in _EXACT or number is ALONE):
        return None
    is_free = kind in _REALS and not (function is operator.pow or function is numpy.power) and (
        not PROMOTES_BY_VALUE or array._layout.dtype is FLOAT64)
    return function, array._layout, is_first, kind, None if is_free else number


def remember(function: Function, inputs: Sequence[Any], op: str, loop: DType, result: Layout) -> None:
    key = _key(function, inputs[0], inputs[1] if len(inputs) == 2 else ALONE) if len(inputs) <= 2 else None
    if key is None or key in _patterns:
        return
    if len(_patterns) >= CACHED:
        _patterns.clear()
    parts = [each._layout if type(each) is Array else each for each in inputs]
    _patterns[key] = pattern_of(op, loop, [result, *parts]), result, any(type(each) in _REALS for each in inputs)


def repeat(function: Function, a: Any, b: Any = ALONE) -> Array | None:
    """None if it must go the long way."""
    with lock:
        known, running = _patterns.get(_key(function, a, b) or ()), _engine.opened
        if known is None or running is None:
            return None
        pattern, layout, has_real = known
        first = second = first_offset = second_offset = 0
        real = 0.0
        if type(a) is Array:
            one = other = a._base
            first, first_offset = one.handle, a._offset
            if type(b) is Array:
                other = b._base
                second, second_offset = other.handle, b._offset
            elif has_real:
                real = b
        else:
            one = other = b._base
            second, second_offset = other.handle, b._offset
            if has_real:
                real = a
        if one.loan or other.loan or not one.handle or not other.handle or not pays(layout.size, (a, b)):
            return None
        try:
            check_error_state()
        except Declined:
            return None
        one.access = other.access = AWAY
        base = Base(layout.dtype, layout.size)
        handle = running.calls.lw_bc_record_like(running.handle, pattern, running.take_the_dead(), first, first_offset,
                                                 second, second_offset, has_real, real)
        if not handle:
            raise last_error()
        running.bases[handle] = ref(base)
        base.handle = handle
        one.access = other.access = AWAY
    made = Array()
    made._plain = made._parent = None
    made._base, made._layout, made._offset, made._writeable = base, layout, 0, True
    return made
