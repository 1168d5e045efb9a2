"""The short way for a small operation on parts of large arrays whose values are on the host, as in a loop over rows.

NumPy gets views that nobody keeps, so nothing is lent, and a device's copy of what is only read stays valid."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from typing import Any

import numpy

from . import _engine
from ._array import Array, within, wrap
from ._engine import UPDATE, lock
from ._record import NUMBERS

ndarray = numpy.ndarray


def to_read(values: Iterable[Any], others: Container[type] = NUMBERS) -> list[Any] | None:
    """The values for NumPy, if each is a small array on the host or is of one of the other types."""
    plains, smallest = [], _engine.smallest
    for value in values:
        if type(value) is Array:
            if value._plain is not None:
                value = value._plain
                if value.size >= smallest:
                    return None
            elif value._layout.size < smallest <= value._base.count and value._base.access:
                value = within(value, value._base.memory)
            else:
                return None
        elif type(value) not in others and not (type(value) is ndarray and value.size < smallest):
            return None
        plains.append(value)
    return plains


def may_write(array: Array) -> bool:
    """Whether the host may write to a managed array while the lock is held. If so, it is taken to."""
    if array._base.access != UPDATE or not array._writeable:
        return False
    array._base.extremes = None
    return True


def are_small_together(plains: list[Any]) -> bool:
    try:
        return numpy.broadcast(*plains).size < _engine.smallest
    except ValueError:
        return True


def computed(function: Callable[..., Any], *inputs: Any) -> Any:
    """An element-wise operation's result, or None if it must go the long way."""
    plains = to_read(inputs)
    if plains is None:
        return None
    shapes = {each.shape for each in plains if type(each) is ndarray}
    if len(shapes) > 1 and not are_small_together(plains):
        return None
    value = function(*plains)
    return wrap(value) if type(value) is ndarray else value


def updated(function: Callable[..., Any], array: Array, other: Any) -> bool:
    """Applies an in-place operator, unless it must go the long way."""
    with lock:
        plains = to_read((array, other))
        if plains is None or (array._plain is None and not may_write(array)):
            return False
        function(*plains)
    return True
