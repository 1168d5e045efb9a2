"""Running in NumPy what is not recorded."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

from . import _engine
from ._array import Array, adopt, lend
from ._record import values_of

_PACKAGE = os.path.dirname(__file__) + os.sep
_warned: set[str] = set()


class FallbackWarning(UserWarning):
    """An operation is not supported, and runs in NumPy."""


def warn(name: str, reason: str) -> None:
    """Warns once for each name, at the line of the user's that called it."""
    if name in _warned or _engine.is_forked():
        return
    _warned.add(name)
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and (frame.f_code.co_filename.startswith(_PACKAGE) or "__array_function__" in frame.f_code.co_filename):
        level, frame = level + 1, frame.f_back
    warnings.warn(f"{name} runs in NumPy, because {reason}", FallbackWarning, level)


def _unwrap(value: Any, fetch: Callable[[Array], Any], given: dict[int, Any]) -> Any:
    kind = type(value)
    if kind is Array:
        plain = fetch(value)
        given[id(plain)] = value
        return plain
    if (kind is list or kind is tuple) and not {Array, list, tuple}.isdisjoint(map(type, value)):
        items = [_unwrap(item, fetch, given) for item in value]
        return kind(items) if given else value
    return value


def in_numpy(function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], name: str = "",
             reason: str = "", only_reads: int | None = None) -> Any:
    """Calls a function of NumPy's on NumPy's arrays, and gives ours back. With a reason, it warns.

    The function may write to any argument, or return a view of it, except for those from position `only_reads` on."""
    given: dict[int, Any] = {}
    first = len(args) if only_reads is None else only_reads
    plain_kwargs = {key: _unwrap(value, lend, given) for key, value in kwargs.items()}
    plain_args = [_unwrap(value, lend if place < first else values_of, given) for place, value in enumerate(args)]
    outs = kwargs.get("out")
    for out in outs if type(outs) is tuple else (outs,):
        given.setdefault(id(out), out)
    box = [function(*plain_args, **plain_kwargs)]
    if reason:
        warn(name, reason)
    if id(box[0]) in given:
        return given[id(box[0])]
    if type(box[0]) is tuple and any(id(item) in given for item in box[0]):
        return tuple([given[id(item)] if id(item) in given else adopt([item]) for item in box[0]])
    return adopt(box)
