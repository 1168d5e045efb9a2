"""The array type, and the ways between it and NumPy's. Its operators and methods are in _methods.py.

An array is *plain* if NumPy holds its memory: it is small, or of a type that the engines lack, or others can see it.
Otherwise it is *managed*: a view of a Base, whose values may be on a device or not yet computed.
"""

from __future__ import annotations

import sys
from typing import Any

import numpy

from . import _engine
from ._engine import READ, Base, Loan, lock
from ._layout import DType, Layout, Plain, Shape, layout_of_plain

ndarray = numpy.ndarray


class Array:
    """An array that behaves as numpy.ndarray does, and whose operations may be recorded."""

    __slots__ = ("_plain", "_base", "_layout", "_offset", "_writeable", "_parent", "__weakref__")
    _plain: Plain | None
    _parent: Array | None  # what it is a view of
    # Only a managed array has these.
    _base: Base
    _layout: Layout
    _offset: int
    _writeable: bool

    @property
    def shape(self) -> Shape:
        return self._layout.shape if self._plain is None else self._plain.shape

    @property
    def dtype(self) -> DType:
        dtype: DType = self._layout.dtype if self._plain is None else self._plain.dtype
        return dtype

    @property
    def size(self) -> int:
        return self._layout.size if self._plain is None else self._plain.size

    @property
    def ndim(self) -> int:
        return len(self._layout.shape) if self._plain is None else self._plain.ndim

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def strides(self) -> Shape:
        return self._layout.byte_strides if self._plain is None else self._plain.strides

    @property
    def flags(self) -> Any:
        return Flags(self) if self._plain is None else self._plain.flags

    @property
    def base(self) -> Any:
        if self._parent is not None or self._plain is None or hasattr(self, "_base"):
            return self._parent
        return self._plain.base


class Flags:
    """numpy.ndarray.flags, for a managed array."""

    __slots__ = ("_array",)
    KEYS = {"C": "c_contiguous", "F": "f_contiguous", "O": "owndata", "W": "writeable", "A": "aligned"}
    aligned, writebackifcopy = True, False

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        return self._array._layout.is_contiguous("C")

    @property
    def f_contiguous(self) -> bool:
        return self._array._layout.is_contiguous("F")

    contiguous, fortran = c_contiguous, f_contiguous

    @property
    def forc(self) -> bool:
        return self.c_contiguous or self.f_contiguous

    @property
    def fnc(self) -> bool:
        return self.f_contiguous and not self.c_contiguous

    @property
    def owndata(self) -> bool:
        return self._array.base is None

    @property
    def writeable(self) -> bool:
        return self._array._writeable

    @writeable.setter
    def writeable(self, value: bool) -> None:
        if value and not self.owndata and not self._array.base.flags.writeable:
            raise ValueError("cannot set WRITEABLE flag to True of this array")
        self._array._writeable = bool(value)

    def __getitem__(self, key: str) -> Any:
        if not hasattr(self, self.KEYS.get(key, key.lower())):
            raise KeyError("Unknown flag")
        return getattr(self, self.KEYS.get(key, key.lower()))

    def __setitem__(self, key: str, value: bool) -> None:
        setattr(self, self.KEYS.get(key, key.lower()), value)

    def __repr__(self) -> str:
        return "".join(f"  {name.upper()} : {self[name]}\n" for name in (*self.KEYS.values(), "writebackifcopy"))


def wrap(plain: Plain) -> Array:
    array = Array()
    array._plain = plain
    array._parent = None
    return array


def managed(base: Base, layout: Layout, offset: int = 0, writeable: bool = True) -> Array:
    array = Array()
    array._plain = array._parent = None
    array._base = base
    array._layout = layout
    array._offset = offset
    array._writeable = writeable
    return array


def new(layout: Layout) -> Array:
    """An array of a dense layout, with no values yet."""
    return managed(Base(layout.dtype, layout.size), layout)


def view_of(array: Array, layout: Layout, shift: int = 0, writeable: bool = True) -> Array:
    """Another view of a managed array's base."""
    view = managed(array._base, layout, array._offset + shift, array._writeable and writeable)
    view._parent = array if array._parent is None else array._parent
    return view


def layout_in(array: Array) -> Layout:
    return array._layout if array._plain is None else layout_of_plain(array._plain)


def within(array: Array, flat: Any) -> Plain:
    """A managed array's elements, among those of its base."""
    layout = array._layout
    if not layout.size:
        return numpy.empty(layout.shape, layout.dtype)
    view: Plain = ndarray(layout.shape, layout.dtype, flat, array._offset * flat.itemsize, layout.byte_strides)
    return view


def at_hand(array: Array) -> Plain:
    """The host's view of a managed array, for use as its base's `access` allows while the lock is held."""
    base = array._base
    if base.seen is None or base.seen[0] is not array._layout or base.seen[1] != array._offset:
        base.seen = array._layout, array._offset, within(array, base.memory)
    return base.seen[2]


def peek(array: Array) -> Plain:
    """The values, to be read at once and not kept. A device's copy stays valid."""
    if array._plain is not None:
        return array._plain
    if array._base.count < _engine.smallest:
        return lend(array)
    with lock:
        array._base.on_host(READ)
        return at_hand(array)


def lend(array: Array) -> Plain:
    """A NumPy view that anybody may keep, read and write. A small array is plain from now on."""
    if array._plain is not None:
        return array._plain
    with lock:
        view = within(array, array._base.lend())
        view.flags.writeable = array._writeable
        if array._base.count < _engine.smallest:
            array._plain = view
    return view


def _holders(box: list[Any]) -> int:
    return sys.getrefcount(box[0])


_ALONE = _holders([object()])


def _adopt_array(box: list[Plain]) -> Any:
    is_alone = _holders(box) == _ALONE
    plain = box.pop()
    if plain.dtype.kind not in "biufc":
        return plain
    loan = getattr(plain.base, "base", None)
    lent = loan.base if type(loan) is Loan else None
    if not is_alone or not plain.ndim or not plain.size or (plain.size < _engine.smallest and lent is None):
        return wrap(plain)
    layout = layout_of_plain(plain)
    if not layout.packed or any(stride % plain.itemsize for stride in plain.strides):
        return wrap(plain)
    if not (plain.flags.owndata or lent or (
            type(plain.base) is ndarray and _holders([plain.base]) == _ALONE + 1 and plain.base.flags.owndata)):
        return wrap(plain)
    owner: Any = plain if plain.flags.owndata else plain.base
    offset, rest = divmod(plain.ctypes.data - owner.ctypes.data, plain.itemsize)
    if rest or owner.dtype != plain.dtype or not owner.flags.writeable:
        return wrap(plain)
    return managed(lent or Base(plain.dtype, owner.size, owner.ravel("K")), layout, offset, plain.flags.writeable)


def adopt(box: list[Any]) -> Any:
    """Takes a result of NumPy's out of its box, and turns the arrays of numbers in it into ours.

    An array becomes managed only if nobody else can reach its memory, so the caller must keep no other reference."""
    kind = type(box[0])
    if kind is ndarray:
        return _adopt_array(box)
    is_named = issubclass(kind, tuple) and hasattr(kind, "_make")
    if not (kind is tuple or kind is list or is_named) or ndarray not in map(type, box[0]):
        return box.pop()
    boxes = [[item] for item in box.pop()]
    return (kind._make if is_named else kind)(map(adopt, boxes))
