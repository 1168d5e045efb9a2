"""Ufuncs as objects: their calls and their methods."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy

from . import _engine
from ._array import Array, wrap
from ._elementwise import Function, apply, is_supported
from ._engine import lock
from ._fallback import in_numpy
from ._functions import arrays_in, bridged
from ._indexing import add_at
from ._nearby import are_small_together, computed
from ._record import NUMBERS, Declined, operand
from ._repeats import repeat
from ._shapes import reshape

ndarray = numpy.ndarray
# The functions that mean the same as some ufuncs' reduce and accumulate.
SAME_AS = {("add", "reduce"): "sum", ("multiply", "reduce"): "prod", ("minimum", "reduce"): "min",
           ("maximum", "reduce"): "max", ("logical_or", "reduce"): "any", ("logical_and", "reduce"): "all",
           ("add", "accumulate"): "cumsum", ("multiply", "accumulate"): "cumprod"}


@cache
def function_for(original: Function) -> Function:
    module = (getattr(original, "__module__", None) or "numpy").split(".")
    return bridged(original, ".".join([*{"linalg", "fft"}.intersection(module), original.__name__]))


def _outer(ufunc: numpy.ufunc, a: Any, b: Any) -> Any:
    a, b = operand(a), operand(b)
    if type(a) is not Array or type(b) is not Array:
        raise Declined
    return apply(ufunc, reshape(a, a.shape + (1,) * b.ndim), b)


def call(ufunc: numpy.ufunc, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """A ufunc's method, or with "__call__" the ufunc itself."""
    out = kwargs.get("out")
    if type(out) is tuple and len(out) == 1:
        kwargs = {**kwargs, "out": out[0]}
    if method == "__call__" and ufunc is numpy.matmul:
        return function_for(ufunc)(*args, **kwargs)
    if method == "__call__" and ufunc.nout == 1 and len(args) == ufunc.nin + 1 and "out" not in kwargs:
        args, kwargs = args[:-1], {**kwargs, "out": args[-1]}
    name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
    reason = "loopwright does not support it"
    try:
        if (ufunc.__name__, method) in SAME_AS and is_supported(ufunc) and len(args) == 1 and kwargs.keys() <= {"axis"}:
            if type(args[0]) is Array and args[0].ndim and (method == "reduce" or kwargs.get("axis", 0) is not None):
                return function_for(getattr(numpy, SAME_AS[ufunc.__name__, method]))(*args, **{"axis": 0, **kwargs})
            reason = ""
        elif method == "__call__" and is_supported(ufunc) and len(args) == ufunc.nin:
            if kwargs.keys() <= {"out"}:
                return apply(ufunc, *args, **kwargs)
            reason = f"it is given {min(kwargs.keys() - {'out'})}="
        elif method == "outer" and is_supported(ufunc) and len(args) == ufunc.nin == 2 and not kwargs:
            with lock:
                return _outer(ufunc, *args)
        elif (ufunc, method) == (numpy.add, "at") and len(args) == 3 and not kwargs:
            with lock:
                return add_at(*args)
    except Declined as declined:
        reason = declined.reason
    if not arrays_in((*args, *kwargs.values())):
        reason = ""
    return in_numpy(getattr(ufunc, method), args, kwargs, name, reason)


@cache
def caller(ufunc: numpy.ufunc) -> Function:
    """What calls a ufunc, with a short way for small plain arrays and for numbers."""
    count = ufunc.nin if is_supported(ufunc) else -1

    def function(*args: Any, **kwargs: Any) -> Any:
        plains, most = [], 1
        for value in args:
            if type(value) is Array:
                value = value._plain
                if value is None:
                    break
                most *= value.size
            elif type(value) not in NUMBERS:
                break
            plains.append(value)
        else:
            if len(args) == count and not kwargs and (most < _engine.smallest or are_small_together(plains)):
                value = ufunc(*plains)
                return wrap(value) if type(value) is ndarray else value
            out = kwargs.get("out")
            if (len(args) == count and len(kwargs) == 1 and type(out) is Array and out._plain is not None
                    and out._plain.size < _engine.smallest):
                ufunc(*plains, out=out._plain)
                return out
        if len(args) != count or kwargs:
            return call(ufunc, "__call__", args, kwargs)
        made = repeat(ufunc, *args) if count <= 2 else None
        made = computed(ufunc, *args) if made is None else made
        return apply(ufunc, *args) if made is None else made

    return function


class Ufunc:
    """A ufunc of NumPy's, which gives our arrays whatever arrays it is given."""

    def __init__(self, ufunc: numpy.ufunc) -> None:
        self._ufunc, self.__name__, self.__doc__ = ufunc, ufunc.__name__, ufunc.__doc__

    def __getattr__(self, name: str) -> Any:
        if name in ("reduce", "accumulate", "reduceat", "outer", "at"):
            return lambda *args, **kwargs: call(self._ufunc, name, args, kwargs)
        return getattr(self._ufunc, name)

    def __repr__(self) -> str:
        return repr(self._ufunc)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._ufunc

    def __hash__(self) -> int:
        return hash(self._ufunc)

    def __reduce__(self) -> tuple[Any, ...]:
        return ufunc_for, (self._ufunc,)


@cache
def ufunc_for(ufunc: numpy.ufunc) -> Any:
    """Each has a class of its own, so that a call costs one Python function."""
    return type("ufunc", (Ufunc,), {"__call__": staticmethod(caller(ufunc))})(ufunc)
