"""Layouts: all that is known of an array but its memory.

NumPy's rules are not restated in this package. To learn what view an operation gives, it is tried on a layout's
shadow. To learn a result's type and the order of its axes in memory, or that the call is an error, it is tried on a
tiny stand-in.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy
from numpy.lib.stride_tricks import as_strided

from ._library import MAX_RANK

Plain: TypeAlias = "numpy.ndarray[Any, Any]"
DType: TypeAlias = "numpy.dtype[Any]"
Shape: TypeAlias = tuple[int, ...]

# In the order of lw_bc_type.
TYPES = {numpy.dtype(name): code for code, name in enumerate(
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64".split())}
BOOL, INT64, UINT64, FLOAT64 = (numpy.dtype(name) for name in ("bool", "int64", "uint64", "float64"))
CACHED = 4096
PROMOTES_BY_VALUE = numpy.result_type(numpy.ones(1, "float32"), numpy.float64(1)) == "float32"
_NOTHING: Plain = numpy.empty(1, numpy.dtype([]))


class Layout:
    """Strides count elements. Get one from `layout_of`, so that equal layouts are one object."""

    __slots__ = ("dtype", "shape", "strides", "byte_strides", "size", "packed", "_shadow", "_origin")

    def __init__(self, dtype: DType, shape: Shape, strides: Shape) -> None:
        self.dtype, self.shape, self.strides, self.size = dtype, shape, strides, math.prod(shape)
        self.byte_strides = tuple([stride * dtype.itemsize for stride in strides])
        self._shadow: Plain | None = None
        self._origin = 0
        # As in an lw_bc_operand; empty if the engines cannot take it.
        self.packed = b""
        if len(shape) <= MAX_RANK and dtype in TYPES:
            rest = (0,) * (MAX_RANK - len(shape))
            self.packed = struct.pack(f"{2 * MAX_RANK}q", *shape, *rest, *strides, *rest)

    def shadow(self) -> Plain:
        """An array of this shape and these strides whose elements have no bytes, so that it needs no memory."""
        if self._shadow is None:
            shadow = as_strided(_NOTHING, self.shape, self.strides)
            self._origin = shadow.ctypes.data
            self._shadow = shadow
        return self._shadow

    def place_of(self, view: Plain) -> tuple[Layout, int]:
        """The layout of a view of the shadow, and how many elements further on it starts."""
        return layout_of(self.dtype, view.shape, view.strides), view.ctypes.data - self._origin

    def stand_in(self, fill: int = 1) -> Plain:
        """At most two elements along each axis, with the axes in the same order in memory."""
        shape = tuple(min(length, 2) for length in self.shape)
        stored = tuple(length if stride else 1 for length, stride in zip(shape, self.strides, strict=True))
        steps = dense(self.dtype, stored, order_of(self.strides)).strides
        strides = [step * self.dtype.itemsize * bool(old) for step, old in zip(steps, self.strides, strict=True)]
        return numpy.ndarray(shape, self.dtype, numpy.full(math.prod(stored) + 1, fill, self.dtype), 0, strides)

    def is_contiguous(self, order: str) -> bool:
        steps = dense(self.dtype, self.shape, axes_in(order, len(self.shape))).strides
        return not self.size or all(
            length == 1 or a == b for length, a, b in zip(self.shape, self.strides, steps, strict=True))


layout_of: Callable[[DType, Shape, Shape], Layout] = lru_cache(CACHED)(Layout)


def layout_of_plain(plain: Plain) -> Layout:
    size = plain.itemsize or 1
    return layout_of(plain.dtype, plain.shape, tuple([stride // size for stride in plain.strides]))


def order_of(strides: Sequence[int]) -> Shape:
    """The axes, from the outermost in memory to the innermost."""
    return tuple(sorted(range(len(strides)), key=lambda axis: -abs(strides[axis])))


def axes_in(order: str, rank: int) -> Shape:
    return tuple(range(rank))[::-1 if order == "F" else 1]


@lru_cache(CACHED)
def dense(dtype: DType, shape: Shape, order: Shape | None = None) -> Layout:
    """The layout of a new array, row-major unless it is given an order."""
    strides, step = [0] * len(shape), 1
    for axis in reversed(order or range(len(shape))):
        strides[axis] = step
        step *= shape[axis] or 1
    return layout_of(dtype, shape, tuple(strides))


def like(sample: Any, shape: Shape) -> Layout:
    """The layout of a result, given the result for stand-ins."""
    sample = numpy.asarray(sample)
    is_row_major = sample.ndim < 2 or sample.flags.c_contiguous
    return dense(sample.dtype, shape, None if is_row_major else order_of(sample.strides))


@lru_cache(CACHED)
def reshaped(layout: Layout, shape: Shape, order: Any = "C") -> tuple[Layout, bool]:
    """The layout after a reshape, and whether that is a view."""
    shadow = layout.shadow()
    result = shadow.reshape(shape, order=order)
    if result is shadow or result.base is shadow:
        return layout.place_of(result)[0], True
    return dense(layout.dtype, result.shape, axes_in(order, result.ndim)), False
