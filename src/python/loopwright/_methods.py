"""Gives Array the operators, protocols and methods of numpy.ndarray.

Each operator starts with a short way for small plain arrays, written out in full because a call would double its
cost."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Iterator
from typing import Any

import numpy

from . import _composites, _engine, _indexing, _products, _ufuncs  # noqa: F401 (some only register recorders)
from ._array import Array, adopt, lend, wrap
from ._elementwise import COMPARISONS, OPERATORS, UNARY, Function, apply
from ._fallback import in_numpy
from ._functions import arrays_in, bridged
from ._layout import reshaped
from ._nearby import are_small_together, computed, updated
from ._record import NUMBERS, values_of
from ._repeats import repeat
from ._shapes import shape_of, through
from ._ufuncs import caller, function_for

ndarray = numpy.ndarray


def _method(function: Function) -> Function:
    setattr(Array, function.__name__, function)
    return function


# ---- Operators ----

def _defers_to(other: Any) -> bool:
    """Whether NumPy's operators would leave the operation to the other operand."""
    if hasattr(type(other), "__array_ufunc__"):
        return type(other).__array_ufunc__ is None
    return bool(getattr(other, "__array_priority__", 0) > 0)


def _binary(function: Function, is_reflected: bool = False) -> Function:
    def method(self: Array, other: Any) -> Any:
        a, kind = self._plain, type(other)
        if a is not None:
            if kind is Array:
                b = other._plain
                is_small = b is not None and (a.size * b.size < _engine.smallest or are_small_together([a, b]))
            else:
                b, is_small = other, kind in NUMBERS and a.size < _engine.smallest
            if is_small:
                value = function(b, a) if is_reflected else function(a, b)
                if type(value) is not ndarray:
                    return value
                result = Array()
                result._plain, result._parent = value, None
                return result
        if a is not None or self._base.access:
            made = computed(function, other, self) if is_reflected else computed(function, self, other)
            if made is not None:
                return made
        made = repeat(function, other, self) if is_reflected else repeat(function, self, other)
        if made is not None:
            return made
        if kind is not Array and kind not in NUMBERS and _defers_to(other):
            return NotImplemented
        return apply(function, other, self) if is_reflected else apply(function, self, other)
    return method


def _in_place(function: Function) -> Function:
    def method(self: Array, other: Any) -> Any:
        a = self._plain
        if a is not None and a.size < _engine.smallest:
            b = other._plain if type(other) is Array else other if type(other) in NUMBERS else None
            if b is not None:
                function(a, b)
                return self
        return self if updated(function, self, other) else apply(function, self, other, out=self)
    return method


def _unary(function: Function) -> Function:
    def method(self: Array) -> Any:
        a = self._plain
        if a is not None and a.size < _engine.smallest and a.ndim:
            return wrap(function(a))
        made = repeat(function, self)
        made = computed(function, self) if made is None else made
        return apply(function, self) if made is None else made
    return method


for _key in (*OPERATORS, *COMPARISONS):
    setattr(Array, f"__{_key}__", _binary(getattr(operator, f"__{_key}__")))
for _key in OPERATORS:
    setattr(Array, f"__r{_key}__", _binary(getattr(operator, f"__{_key}__"), is_reflected=True))
    setattr(Array, f"__i{_key}__", _in_place(getattr(operator, f"__i{_key}__")))
for _key in UNARY:
    setattr(Array, f"__{_key}__", _unary(getattr(operator, f"__{_key}__")))
Array.__hash__ = None  # type: ignore[assignment]
_matmul = function_for(numpy.matmul)


@_method
def __matmul__(self: Array, other: Any) -> Any:
    return NotImplemented if type(other) is not Array and _defers_to(other) else _matmul(self, other)


@_method
def __rmatmul__(self: Array, other: Any) -> Any:
    return _matmul(other, self)


@_method
def __imatmul__(self: Array, other: Any) -> Any:
    return in_numpy(operator.imatmul, (self, other), {}, "@=", "loopwright does not support it")


@_method
def __divmod__(self: Array, other: Any) -> Any:
    return apply(operator.floordiv, self, other), apply(operator.mod, self, other)


@_method
def __rdivmod__(self: Array, other: Any) -> Any:
    return apply(operator.floordiv, other, self), apply(operator.mod, other, self)


# ---- Indexing ----

@_method
def __getitem__(self: Array, key: Any) -> Any:
    plain = self._plain
    if plain is None:
        return _indexing.get(self, key)
    if type(key) is Array:
        if key._plain is None:
            return _indexing.get(self, key)
        key = key._plain
    value = plain[key]  # NumPy converts any of our arrays inside a tuple.
    if type(value) is not ndarray:
        return value
    if value.base is None:
        box = [value]
        del value
        return adopt(box)
    result = Array()
    result._plain = value
    result._parent = self if self._parent is None else self._parent
    return result


@_method
def __setitem__(self: Array, key: Any, value: Any) -> None:
    plain = self._plain
    if plain is None:
        _indexing.put(self, key, value)
    elif type(value) is Array:
        plain[key._plain if type(key) is Array and key._plain is not None else key] = (
            values_of(value) if value._plain is None else value._plain)
    else:
        plain[key._plain if type(key) is Array and key._plain is not None else key] = value


@_method
def __len__(self: Array) -> int:
    return len(self._layout.shadow() if self._plain is None else self._plain)


@_method
def __iter__(self: Array) -> Iterator[Any]:
    if self.ndim < 2:
        return iter(lend(self))
    return (__getitem__(self, row) for row in range(self.shape[0]))


# ---- Reading values ----

def _reader(name: str) -> Function:
    def method(self: Array, *args: Any, **kwargs: Any) -> Any:
        return getattr(values_of(self), name)(*args, **kwargs)
    method.__name__, method.__doc__ = name, getattr(ndarray, name).__doc__
    return method


for _key in """__bool__ __int__ __float__ __complex__ __repr__ __str__ __contains__ item tolist tobytes tofile
        dump dumps""".split():
    _method(_reader(_key))


@_method
def __index__(self: Array) -> int:
    if self.ndim:
        raise TypeError("only integer scalar arrays can be converted to a scalar index")
    return operator.index(values_of(self))


@_method
def __format__(self: Array, specification: str) -> str:
    return format(values_of(self), specification)


def _restore(values: Any) -> Any:
    return adopt([values.copy("K")])


@_method
def __reduce__(self: Array) -> tuple[Any, ...]:
    return _restore, (values_of(self).copy("K"),)


@_method
def __copy__(self: Any) -> Any:
    return self.copy("K")


@_method
def __deepcopy__(self: Any, memo: Any) -> Any:
    return self.copy("K")


# ---- NumPy's protocols ----

@_method
def __array__(self: Array, dtype: Any = None, copy: bool | None = None) -> Any:
    if not copy and (dtype is None or numpy.dtype(dtype) == self.dtype):
        return lend(self)
    if copy is False:
        raise ValueError(f"converting {self.dtype} to {dtype} needs a copy, and copy=False forbids one")
    return numpy.array(values_of(self), dtype)


@_method
def __buffer__(self: Array, flags: int) -> memoryview:
    return lend(self).data


@_method
def __array_ufunc__(self: Array, ufunc: numpy.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
    if method == "__call__" and not kwargs:
        return caller(ufunc)(*inputs)
    return _ufuncs.call(ufunc, method, inputs, kwargs)


@_method
def __array_function__(self: Array, function: Function, types: Any, args: Any, kwargs: Any) -> Any:
    if not all(kind is Array or issubclass(kind, ndarray) for kind in types):
        return NotImplemented
    if not arrays_in((*args, *kwargs.values())):
        # Ours are in some other container, where NumPy would find them again and come back here.
        return in_numpy(getattr(function, "_implementation", function), args, kwargs)
    return function_for(function)(*args, **kwargs)


# ---- The other attributes ----

def _set_shape(self: Array, shape: Any) -> None:
    if self._plain is not None:
        self._plain.shape = shape
        return
    layout, is_view = reshaped(self._layout, shape_of(shape))
    if not is_view:
        raise AttributeError("Incompatible shape for in-place modification. Use `.reshape()` to make a copy with the "
                             "desired shape.")
    self._layout = layout


def _transpose(self: Array) -> Array:
    view = through(self, ndarray.transpose)
    view._parent = self if self._parent is None else self._parent
    return view


@_method
def setflags(self: Array, write: bool | None = None) -> None:
    if write is not None:
        self.flags.writeable = write


@_method
def resize(self: Array, *shape: Any, refcheck: bool = True) -> None:
    """Views that were taken before keep the old memory."""
    if self.base is not None:
        raise ValueError("cannot resize this array: it does not own its data")
    resized = values_of(self).copy("K")
    resized.resize(*shape, refcheck=False)
    self._plain = resized


def _attribute(name: str) -> property:
    def get(self: Array) -> Any:
        return adopt([getattr(lend(self), name)])

    return property(get, lambda self, value: setattr(lend(self), name, value), doc=getattr(ndarray, name).__doc__)


def _ctypes(self: Array) -> Any:
    """An address can be kept where we cannot see it, so the memory stays NumPy's for as long as its owner lives."""
    owner = self if self._parent is None else self._parent
    owner._plain = lend(owner)
    return lend(self).ctypes


def _real(self: Array) -> Any:
    return self if self.dtype.kind != "c" else adopt([lend(self).real])


for _key, _value in {
    "shape": vars(Array)["shape"].setter(_set_shape),
    "T": property(_transpose),
    "ctypes": property(_ctypes),
    "real": _attribute("real").getter(_real),
}.items():
    setattr(Array, _key, _value)

for _key in ("__dlpack__", "__dlpack_device__", *(name for name in dir(ndarray) if not name.startswith("_"))):
    if not hasattr(Array, _key):
        _value = getattr(ndarray, _key)
        _is_method = inspect.ismethoddescriptor(_value)
        setattr(Array, _key, bridged(_value, f"ndarray.{_key}", _key[0] == "_") if _is_method else _attribute(_key))
