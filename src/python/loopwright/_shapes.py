"""Views, copies, and arrays put together from others."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy

from ._array import Array, layout_in, new, view_of, wrap
from ._elementwise import Function, assign
from ._functions import records
from ._layout import CACHED, INT64, Layout, Plain, Shape, axes_in, dense, like, reshaped
from ._record import Declined, check_error_state, emit, operand, pays, probe


def array_operand(value: Any) -> Array:
    """An operand that must be an array with at least one axis, and with elements."""
    if type(value) is Array and value._plain is None and value._layout.shape and value._layout.size:
        return value
    array = operand(value)
    if type(array) is not Array or not array.size:
        raise Declined
    return array


def through(array: Array, function: Function, *args: Any, **kwargs: Any) -> Array:
    """Applies a function of NumPy's that always returns a view."""
    if array._plain is not None:
        return wrap(function(array._plain, *args, **kwargs))
    shadow = array._layout.shadow()
    view = function(shadow, *args, **kwargs)
    if view is shadow:
        return array
    if type(view) is not numpy.ndarray:
        raise Declined
    return view_of(array, *array._layout.place_of(view), view.flags.writeable)


@lru_cache(CACHED)
def _place_after(layout: Layout, function: Function, *args: Any) -> tuple[Layout, int]:
    return layout.place_of(function(layout.shadow(), *args))


def _quickly_through(array: Array, function: Function, *args: Any) -> Array:
    """For arguments that are integers, or tuples of them."""
    if array._plain is not None:
        return wrap(function(array._plain, *args))
    return view_of(array, *_place_after(array._layout, function, *args))


def _cut(values: Plain, axis: int, start: int | None, stop: int | None) -> Any:
    return values[(*[slice(None)] * axis, slice(start, stop))]


def part(array: Array, axis: int, start: int | None, stop: int | None) -> Array:
    return _quickly_through(array, _cut, axis, start, stop)


def transposed(array: Array, axes: Sequence[int]) -> Array:
    return _quickly_through(array, numpy.ndarray.transpose, tuple(axes))


def expanded(array: Array, *axes: int) -> Array:
    return _quickly_through(array, numpy.expand_dims, axes)


def axis_in(axis: Any, rank: int) -> int:
    """Counted from the front."""
    if not (type(axis) is int or isinstance(axis, numpy.integer)) or not -rank <= axis < rank:
        raise Declined
    return int(axis) % rank


def axes_of(axis: Any, rank: int) -> Shape:
    if axis is None:
        return tuple(range(rank))
    return tuple([axis_in(each, rank) for each in (axis if type(axis) is tuple else [axis])])


def shape_of(shape: Any) -> Shape:
    is_one = type(shape) is int or not numpy.iterable(shape)
    return (operator.index(shape),) if is_one else tuple(map(operator.index, shape))


def _view_recorder(name: str) -> None:
    owner, _, last = name.rpartition(".")
    function = getattr(numpy.ndarray if owner else numpy, last, None)

    def record(a: Array, *args: Any, axes: Any = ..., axis: Any = ..., shape: Any = ..., offset: Any = ...) -> Array:
        given = {"axes": axes, "axis": axis, "shape": shape, "offset": offset}
        assert function
        return through(a, function, *args, **{key: value for key, value in given.items() if value is not ...})

    records(name, is_view=True)(record)


for _name in """transpose swapaxes moveaxis rollaxis squeeze expand_dims flip fliplr flipud diagonal broadcast_to
        matrix_transpose ndarray.transpose ndarray.swapaxes ndarray.squeeze ndarray.diagonal""".split():
    _view_recorder(_name)


def _copy_into(layout: Layout, array: Array) -> Array:
    if not pays(layout.size, [array]) or not layout.shape:
        raise Declined
    return emit("copy", layout.dtype, new(layout), array)


@records("reshape", is_view=True)
def reshape(a: Array, shape: Any, order: Any = "C") -> Array:
    if a._plain is not None:
        return wrap(a._plain.reshape(shape, order=order))
    if order not in ("C", "F") or not a.size or shape is None:
        raise Declined(f"it is given order={order!r}" if order != "C" else "")
    layout, is_view = reshaped(a._layout, shape_of(shape), order)
    if is_view:
        return view_of(a, layout)
    result = new(layout)
    emit("copy", a.dtype, view_of(result, reshaped(layout, a.shape, order)[0]), a)
    return result


@records("ndarray.reshape", is_view=True)
def _reshape_method(a: Array, *shape: Any, order: Any = "C") -> Array:
    if not shape:
        raise Declined
    return reshape(a, shape[0] if len(shape) == 1 else shape, order)


@records("ravel", "ndarray.ravel", is_view=True)
def ravel(a: Array, order: Any = "C") -> Array:
    return reshape(a, -1, order) if order in ("C", "F") and a._layout.is_contiguous(order) else flatten(a, order)


@records("ndarray.flatten")
def flatten(a: Array, order: Any = "C") -> Array:
    if order not in ("C", "F"):
        raise Declined(f"it is given order={order!r}")
    flat = reshape(_copy_into(like(probe(numpy.ndarray.copy, a, order), a.shape), a), -1, order)
    flat._parent = None
    return flat


@records("ndarray.view", "real", is_view=True)
def _view(a: Array) -> Array:
    return view_of(a, a._layout)


@records("atleast_1d", "ndarray.conj", "ndarray.conjugate", is_view=True)
def _itself(a: Array) -> Array:
    if not a.ndim:
        raise Declined
    return a


@records("asanyarray", "asarray", is_view=True)
def _asarray(a: Array, dtype: Any = None) -> Array:
    return a if dtype is None else astype(a, dtype, copy=False)


@records("ascontiguousarray", is_view=True)
def _contiguous(a: Array, dtype: Any = None) -> Array:
    if not a.ndim:
        raise Declined
    return astype(a, a.dtype if dtype is None else dtype, "C", copy=False)


def _question(name: str, needs_shape: bool) -> None:
    """A function that needs no values."""
    @records(name, is_view=True)
    def answer(*args: Any) -> Any:
        if any(type(each) is Array and not each.ndim for each in args):
            raise Declined
        ask = operator.methodcaller("shadow" if needs_shape else "stand_in")
        return getattr(numpy, name)(*(ask(layout_in(each)) if type(each) is Array else each for each in args))


for _name in "shape ndim size result_type can_cast isscalar iterable iscomplexobj isrealobj".split():
    _question(_name, _name in ("shape", "ndim", "size"))


@records("ndarray.astype", is_view=True)
def astype(a: Array, dtype: Any, order: Any = "K", *, copy: Any = True) -> Array:
    layout = like(probe(numpy.ndarray.astype, a, dtype, order), a.shape)
    if not copy and layout.dtype == a.dtype:
        if order not in ("K", "C", "F"):
            raise Declined
        if order == "K" or layout_in(a).is_contiguous(order):
            return a
    if layout.dtype != a.dtype:
        check_error_state()
    return _copy_into(layout, a)


@records("astype", is_view=True)
def _astype_function(x: Array, dtype: Any, *, copy: Any = True) -> Array:
    return astype(x, dtype, copy=copy)


@records("array")
def _array(object: Any, dtype: Any = None, *, copy: Any = True, order: Any = "K") -> Array:
    if copy is not True:
        raise Declined
    if type(object) is Array:
        return astype(object, object.dtype if dtype is None else dtype, order)
    if order != "K" or dtype is not None or {type(each) for each in object} != {Array} or (
            len({each.dtype for each in object}) > 1):
        raise Declined
    return astype(_stack(object), object[0].dtype, "C", copy=False)


@records("copy")
def _copy(a: Any, order: Any = "K") -> Array:
    a = array_operand(a)
    return astype(a, a.dtype, order)


@records("ndarray.copy")
def _copy_method(a: Array, order: Any = "C") -> Array:
    return _copy(a, order)


@records("copyto")
def _copyto(dst: Any, src: Any) -> None:
    if type(dst) is not Array or not dst.ndim:
        raise Declined
    src = operand(src)
    probe(numpy.copyto, dst, src)
    assign(dst, src)


@records("ndarray.fill")
def _fill(a: Array, value: Any) -> None:
    if not numpy.isscalar(value):
        raise Declined
    assign(a, value)


def _parts(arrays: Any) -> list[Array]:
    if type(arrays) is not list and type(arrays) is not tuple:
        raise Declined("its arrays are not in a list or a tuple")
    return [array_operand(each) for each in arrays]


@records("concatenate", "concat")
def concatenate(arrays: Any, axis: Any = 0) -> Array:
    parts = _parts(arrays)
    if axis is None:
        parts, axis = [reshape(each, -1) for each in parts], 0
    sample = probe(numpy.concatenate, parts, axis)
    axis = axis_in(axis, sample.ndim)
    others = {each.shape[:axis] + each.shape[axis + 1:] for each in parts}
    if len(others) != 1:
        raise Declined
    shape = [*others.pop()]
    shape.insert(axis, sum(each.shape[axis] for each in parts))
    result, start = new(like(sample, tuple(shape))), 0
    for each in parts:
        emit("copy", result.dtype, part(result, axis, start, start + each.shape[axis]), each)
        start += each.shape[axis]
    return result


@records("append")
def _append(arr: Any, values: Any, axis: Any = None) -> Array:
    return concatenate([arr, [values] if axis is None and numpy.isscalar(values) else values], axis)


@records("stack")
def _stack(arrays: Any, axis: Any = 0) -> Array:
    parts = _parts(arrays)
    if len({each.shape for each in parts}) != 1:
        raise Declined
    return concatenate([expanded(each, axis_in(axis, each.ndim + 1)) for each in parts], axis)


@records("hstack")
def _hstack(tup: Any) -> Array:
    parts = _parts(tup)
    return concatenate(parts, int(parts[0].ndim > 1))


@records("vstack")
def _vstack(tup: Any) -> Array:
    return concatenate([through(each, numpy.atleast_2d) for each in _parts(tup)], 0)


@records("dstack")
def _dstack(tup: Any) -> Array:
    return concatenate([through(each, numpy.atleast_3d) for each in _parts(tup)], 2)


@records("column_stack")
def _column_stack(tup: Any) -> Array:
    return concatenate([reshape(each, (-1, 1)) if each.ndim == 1 else each for each in _parts(tup)], 1)


@records("roll")
def _roll(a: Any, shift: Any, axis: Any = None) -> Any:
    a = array_operand(a)
    if axis is None:
        return reshape(_roll(reshape(a, -1), shift, 0), a.shape)
    layout = like(probe(numpy.roll, a, shift, axis), a.shape)
    for steps, each in numpy.broadcast(shift, axis):
        each = axis_in(each, a.ndim)
        if not isinstance(steps, numpy.integer):
            raise Declined
        # Unlike two copies, a gather can be fused with what uses it. A negative index counts from the end.
        line = dense(INT64, tuple([length if axis == each else 1 for axis, length in enumerate(a.shape)]))
        index = emit("subtract", INT64, new(line), emit("iota", INT64, new(line)), int(steps) % a.shape[each])
        a = emit("gather", a.dtype, new(layout), a, index, axes=1 << each)
    return a if numpy.broadcast(shift, axis).size else _copy(a)


@records("pad")
def _pad(array: Any, pad_width: Any, mode: Any = "constant", *, constant_values: Any = 0) -> Array:
    a = array_operand(array)
    if mode not in ("constant", "edge", "wrap") or not numpy.isscalar(constant_values):
        raise Declined("it pads with more than one number, an edge or a wrap")
    probe(numpy.pad, a, pad_width, mode, **{"constant_values": constant_values} if constant_values else {})
    if type(pad_width) is dict:
        raise Declined("its widths are in a dictionary")
    widths = numpy.broadcast_to(pad_width, (a.ndim, 2)).tolist()
    if mode == "wrap" and any(max(pair) > length for pair, length in zip(widths, a.shape, strict=True)):
        raise Declined("it wraps more than once")
    shape = tuple([before + length + after for (before, after), length in zip(widths, a.shape, strict=True)])
    result = new(dense(a.dtype, shape, axes_in("F" if a.flags.fnc else "C", a.ndim)))
    inner = [slice(before, before + length) for (before, _), length in zip(widths, a.shape, strict=True)]
    assign(through(result, operator.getitem, tuple(inner)), a)
    for axis, (before, after) in enumerate(widths):
        band, end = through(result, operator.getitem, (..., *inner[axis + 1:])), inner[axis].stop
        sources = {"edge": [(before, before + 1), (end - 1, end)],
                   "wrap": [(end - before, end), (before, before + after)]}
        for side, place in enumerate([(0, before), (end, end + after)]):
            if place[0] < place[1]:
                value = constant_values if mode == "constant" else part(band, axis, *sources[mode][side])
                assign(part(band, axis, *place), value)
    return result


@records("repeat", "ndarray.repeat", size=lambda a, repeats, axis=None: numpy.size(a) * operator.index(repeats))
def _repeat(a: Any, repeats: Any, axis: Any = None) -> Array:
    a = array_operand(a)
    if not isinstance(repeats, int | numpy.integer) or repeats < 1:
        raise Declined("it repeats elements unequally" if numpy.ndim(repeats) else "")
    if axis is None:
        a, axis = reshape(a, -1), 0
    axis = axis_in(axis, a.ndim)
    before, length, after = a.shape[:axis], a.shape[axis], a.shape[axis + 1:]
    result = new(dense(a.dtype, (*before, length * int(repeats), *after)))
    emit("copy", a.dtype, reshape(result, (*before, length, repeats, *after)), expanded(a, axis + 1))
    return result


@records("tile", size=lambda A, reps: numpy.size(A) * math.prod(shape_of(reps)))
def _tile(A: Any, reps: Any) -> Array:
    a, counts = array_operand(A), shape_of(reps)
    if math.prod(counts) < 2 or min(counts) < 1:
        raise Declined
    rank = max(a.ndim, len(counts))
    pairs = [*zip((1,) * (rank - len(counts)) + counts, (1,) * (rank - a.ndim) + a.shape, strict=True)]
    result = new(dense(a.dtype, tuple([count * length for count, length in pairs])))
    emit("copy", a.dtype, reshape(result, sum(pairs, ())), reshape(a, [n for _, length in pairs for n in (1, length)]))
    return result
