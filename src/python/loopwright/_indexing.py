"""Indexing a managed array: views, and gathers and scatters for arrays of integers or booleans."""

from __future__ import annotations

import math
import operator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy

from . import _engine
from ._array import Array, at_hand, layout_in, new, view_of
from ._creation import iota
from ._elementwise import apply, assigned, record, record_assignment
from ._engine import AWAY, engine, lock
from ._fallback import in_numpy
from ._functions import records
from ._layout import BOOL, CACHED, INT64, DType, Layout, Shape, dense, like, reshaped
from ._nearby import may_write, to_read
from ._record import REALS, Declined, check_error_state, check_output, emit, operand, pays, values_of
from ._reductions import reduce
from ._shapes import array_operand, axis_in, expanded, part, reshape, through, transposed

_INTEGERS = {int, *(numpy.dtype(code).type for code in numpy.typecodes["AllInteger"])}
_BASIC = {*_INTEGERS, slice, type(None), type(...)}
_slicings: dict[object, tuple[Layout, int]] = {}


class Selection(NamedTuple):
    """What an index with arrays in it means: `rows[picks]`, with the axes of `picks` then moved to `place`."""

    rows: Array  # the array, with the axes that arrays index first
    merged: int  # how many those are; `picks` counts through them in row-major order
    picks: Array
    place: int
    result: Layout

    def flat_shape(self) -> Shape:
        return (math.prod(self.rows.shape[:self.merged]), *self.rows.shape[self.merged:])

    def index_first(self, array: Array) -> Array:
        """A view, of an array of the result's shape, in which the index's axes come first."""
        if not self.place:
            return array
        axes = [*range(array.ndim)]
        end = self.place + self.picks.ndim
        return transposed(array, axes[self.place:end] + axes[:self.place] + axes[end:])


def _is_basic(key: Any) -> bool:
    return type(key) in _BASIC or (type(key) is tuple and _BASIC.issuperset(map(type, key)))


def _has_fixed_ends(key: Any) -> bool:
    return all(end is None or type(end) is int for each in (key if type(key) is tuple else (key,))
               if type(each) is slice for end in (each.start, each.stop, each.step))


def _basic(array: Array, key: Any) -> tuple[Array, bool] | None:
    """The view that an index without arrays gives, and whether it names one element."""
    if not _is_basic(key):
        return None
    layout = array._layout
    # A time loop repeats its slices, and a loop over rows on the host does not. Before Python 3.12 a slice is no key.
    mark = None if array._base.access else (layout, repr(key))
    if mark in _slicings:
        return view_of(array, *_slicings[mark]), False
    seen = layout.shadow()[key]
    is_element = type(seen) is not numpy.ndarray
    if is_element:
        seen = layout.shadow()[(*key, ...) if type(key) is tuple else (key, ...)]
    place = layout.place_of(seen)
    if mark and not is_element and _has_fixed_ends(key):
        if len(_slicings) >= CACHED:
            _slicings.clear()
        _slicings[mark] = place
    return view_of(array, *place), is_element


def _extremes(index: Array, is_exact: bool = False) -> tuple[int, int]:
    """Bounds on its values. An index out of range is an error of this line, so they are needed now."""
    if index._plain is not None or index._base.is_lent():
        values = values_of(index)
        return int(values.min()), int(values.max())
    base, view = index._base, (index._layout, index._offset)
    if base.extremes and base.extremes[0] == view and not is_exact:
        return base.extremes[1:]
    axes, is_far = tuple(range(index.ndim)), base.access == AWAY and index.size >= _engine.smallest
    ends = [reduce(op, index, axes, index.dtype) for op in ("min", "max")] if is_far else [index] * 2
    least, greatest = int(values_of(ends[0]).min()), int(values_of(ends[1]).max())
    base.extremes = None if base.is_lent() else (view, least, greatest)
    return least, greatest


def _in_range(index: Array, length: int) -> bool:
    """Declines an index that is not, and says whether any of it counts from the end."""
    if index.dtype.kind not in "iu":
        raise Declined
    least, greatest = _extremes(index)
    if least < -length or greatest >= length:
        raise Declined
    return least < 0


def _ranks(mask: Array) -> tuple[Array, int]:
    """For each element of a flat mask, how many are true up to it; and how many in all. The CPU has nothing to gain
    on NumPy's one pass."""
    if not engine().has_device:
        raise Declined
    ranks = emit("cumsum", INT64, new(dense(INT64, mask.shape)), mask, axes=1)
    count = int(values_of(part(ranks, 0, -1, None))[0])
    if not count:
        raise Declined
    return ranks, count


def _true_positions(mask: Array) -> Array:
    mask = reshape(mask, -1)
    (ranks, count), everyone = _ranks(mask), iota(mask.shape)
    # The false elements go after the true ones, so that no two meet. Adding needs no order, as storing would.
    places = record(numpy.where, [mask, apply(operator.sub, ranks, 1),
                                  apply(operator.add, apply(operator.sub, everyone, ranks), count)])
    positions = emit("copy", INT64, new(everyone._layout), 0)
    return part(emit("scatter_add", INT64, positions, everyone, places, axes=1), 0, None, count)


def _spread(mask: Array, value: Any, dtype: DType) -> Array:
    """An array of the mask's shape that has the values, in order, where the mask is true."""
    ranks, count = _ranks(reshape(mask, -1))
    value, spread = assigned(value, dtype, (count,)), new(dense(dtype, ranks.shape))
    if type(value) is not Array:
        raise Declined
    return reshape(emit("gather", dtype, spread, value, apply(operator.sub, ranks, 1), axes=1), mask.shape)


def _linear_index(indices: list[Array], lengths: Shape) -> Array:
    if len(indices) == 1:
        _in_range(indices[0], lengths[0])
        return indices[0]
    wraps = [_in_range(index, length) for index, length in zip(indices, lengths, strict=True)]
    total: Any = 0
    for index, length, is_negative in zip(indices, lengths, wraps, strict=True):
        index = emit("remainder" if is_negative else "copy", INT64, new(dense(INT64, index.shape)), index,
                     *[length] * is_negative)
        total = apply(operator.add, apply(operator.mul, total, length), index)
    return array_operand(total)


@lru_cache(CACHED)
def _roles(layout: Layout, keys: tuple[Any, ...]) -> tuple[list[int], list[int], int, Shape, Any]:
    """For an index with layouts in place of its arrays, and 0 and `slice` in place of its integers and slices: which
    axes the arrays index once the rest is applied, and which they do not; where their axes go in the result; their
    shape; and a sample of the result."""
    indices = [each for each in keys if type(each) is Layout]
    if not indices or not all(each.size for each in indices):
        raise Declined
    is_mask = any(each.dtype == BOOL for each in indices)
    if is_mask and len(indices) > 1:
        raise Declined("a mask is combined with another array in one index")
    try:
        shape = numpy.broadcast_shapes(*(each.shape for each in indices))
        sample = layout.stand_in()[tuple([each.stand_in(int(is_mask)) if type(each) is Layout
                                          else slice(None) if each is slice else each for each in keys])]
    except (IndexError, ValueError):
        raise Declined from None
    span = len(shape) if is_mask else 1
    unnamed = len(layout.shape) - len(indices) * span - keys.count(0) - keys.count(slice)
    kinds: list[object] = []
    for each in keys:
        kinds += [Layout] * span if type(each) is Layout else [slice] * (unnamed if each is ... else each != 0)
    kinds += [slice] * unnamed * (... not in keys)
    axes, others = ([axis for axis, kind in enumerate(kinds) if kind is wanted] for wanted in (Layout, slice))
    # An integer counts as an array here: unless all of them are neighbours, their axes come first.
    counted = [place for place, each in enumerate(keys) if type(each) is Layout or each == 0]
    return axes, others, axes[0] if counted[-1] - counted[0] < len(counted) else 0, shape, sample


def _select(array: Array, key: Any) -> Selection:
    indices, roles, basic = [], [], []
    for each in key if type(key) is tuple else [key]:
        each = each if type(each) in _BASIC else operand(each)
        if type(each) is Array:
            indices.append(each)
            basic += [slice(None)] * (each.ndim if each.dtype.kind == "b" else 1)
        elif type(each) in _BASIC:
            basic.append(each)
        else:
            raise Declined
        roles.append(layout_in(each) if type(each) is Array else slice if type(each) is slice
                     else 0 if type(each) in _INTEGERS else each)
    axes, others, place, shape, sample = _roles(layout_in(array), tuple(roles))
    try:
        view = array if len(roles) == 1 else through(array, operator.getitem, tuple(basic))
    except (IndexError, ValueError, TypeError):
        raise Declined from None
    rows = view if axes[-1] < len(axes) else transposed(view, axes + others)
    is_mask = indices[0].dtype.kind == "b"
    lengths, rest = rows.shape[:len(axes)], rows.shape[len(axes):]
    if not rows.size or not pays(rows.size if is_mask else math.prod(shape + rest), [array, *indices]):
        raise Declined
    if is_mask and shape != lengths:
        raise Declined
    picks = _true_positions(indices[0]) if is_mask else _linear_index(indices, lengths)
    return Selection(rows, len(axes), picks, place, like(sample, rest[:place] + picks.shape + rest[place:]))


def _gather(chosen: Selection) -> Array:
    source, picks, result = chosen.rows, chosen.picks, new(chosen.result)
    if chosen.merged > 1 or picks.ndim > 1:
        length, *rest = chosen.flat_shape()
        source = reshape(source, (length, *[1] * (picks.ndim - 1), *rest))
    emit("gather", chosen.result.dtype, chosen.index_first(result), source,
         expanded(picks, *range(picks.ndim, source.ndim)), axes=1)
    return result


def _scatter(op: str, chosen: Selection, value: Any) -> None:
    shape = chosen.flat_shape()
    if not reshaped(chosen.rows._layout, shape)[1]:
        raise Declined("several arrays index axes that are not contiguous")
    value = assigned(value, chosen.rows.dtype, chosen.result.shape)
    if type(value) is Array:
        value = reshape(chosen.index_first(value), (-1, *shape[1:]))
    index = reshape(chosen.picks, (-1, *[1] * (len(shape) - 1)))
    emit(op, chosen.rows.dtype, reshape(chosen.rows, shape), value, index, axes=1)


def _is_element(array: Array, key: Any) -> bool:
    if type(key) is tuple:
        return len(key) == len(array._layout.shape) and _INTEGERS.issuperset(map(type, key))
    return type(key) in _INTEGERS and len(array._layout.shape) == 1


def get(array: Array, key: Any) -> Any:
    """array[key], of a managed array or with a managed index."""
    if array._plain is None and _is_element(array, key):
        with lock:
            if array._base.access != AWAY:
                return at_hand(array)[key]
    basic = _basic(array, key) if array._plain is None else None
    if basic:
        return values_of(basic[0])[()] if basic[1] else basic[0]
    try:
        with lock:
            return _gather(_select(array, key))
    except Declined as declined:
        reason = declined.reason
    keys = key if type(key) is tuple else (key,)
    makes_a_copy = any(type(each) in (Array, numpy.ndarray, list) and numpy.ndim(each) for each in keys)
    return in_numpy(operator.getitem, (array, key), {}, "indexing", reason, only_reads=0 if makes_a_copy else 1)


def _put_nearby(array: Array, key: Any, value: Any) -> bool:
    """The short way for an element or a small part, on the host."""
    plains = [value] if type(value) in REALS else to_read((value,))
    if plains is None:
        return False
    is_small = _is_element(array, key) or (_is_basic(key) and at_hand(array)[key].size < _engine.smallest)
    if not is_small or not may_write(array):
        return False
    at_hand(array)[key] = plains[0]
    return True


def _put(array: Array, key: Any, value: Any) -> None:
    if array._plain is not None:
        raise Declined
    if array._base.access and _put_nearby(array, key, value):
        return
    basic = _basic(array, key)
    if basic and basic[1] and not numpy.isscalar(value):
        raise Declined
    if basic:
        return record_assignment(basic[0], value)
    check_output(array)
    check_error_state()
    is_mask = type(key) in (Array, numpy.ndarray) and key.dtype == BOOL and key.shape == array.shape[:key.ndim or 1]
    if is_mask and key.ndim and numpy.isscalar(value) and pays(array.size, [key], array):
        mask = reshape(array_operand(key), key.shape + (1,) * (array.ndim - key.ndim))
        emit("where", array.dtype, array, mask, assigned(value, array.dtype, ()), array)
    elif is_mask and key.ndim == array.ndim:
        if numpy.ndim(value) != 1 or not pays(array.size, [key, value], array):
            raise Declined
        mask = array_operand(key)
        emit("where", array.dtype, array, mask, _spread(mask, value, array.dtype), array)
    else:
        _scatter("scatter", _select(array, key), value)


def put(array: Array, key: Any, value: Any) -> None:
    """array[key] = value"""
    try:
        with lock:
            return _put(array, key, value)
    except Declined as declined:
        reason = declined.reason
    in_numpy(operator.setitem, (array, key, value), {}, "assignment", reason, only_reads=1)


def add_at(a: Any, indices: Any, b: Any) -> None:
    if type(a) is not Array:
        raise Declined
    check_output(a)
    check_error_state()
    b = operand(b)
    if a.dtype == BOOL or numpy.promote_types(a.dtype, getattr(b, "dtype", type(b))) != a.dtype:
        raise Declined("it adds in another type than the array's")
    _scatter("scatter_add", _select(a, indices), b)


@records("take", "ndarray.take", size=lambda a, indices, **_: numpy.size(indices))
def _take(a: Any, indices: Any, axis: Any = None) -> Array:
    a, indices = array_operand(a), array_operand(indices)
    if indices.dtype.kind != "i":
        raise Declined("its indices are not signed integers")
    if axis is None:
        a, axis = reshape(a, -1), 0
    chosen = _select(a, (*[slice(None)] * axis_in(axis, a.ndim), indices))
    return _gather(chosen._replace(result=dense(a.dtype, chosen.result.shape)))


@records("take_along_axis")
def _take_along_axis(arr: Any, indices: Any, axis: Any = ...) -> Array:
    source, index = array_operand(arr), array_operand(indices)
    axis = axis_in(axis, source.ndim)
    if index.ndim != source.ndim or index.shape[:axis] + index.shape[axis + 1:] != (
            source.shape[:axis] + source.shape[axis + 1:]):
        raise Declined("its index is broadcast")
    _in_range(index, source.shape[axis])
    sample = numpy.take_along_axis(layout_in(source).stand_in(), layout_in(index).stand_in(0), axis)
    return emit("gather", source.dtype, new(like(sample, index.shape)), source, index, axes=1 << axis)


@records("bincount")
def _bincount(x: Any, weights: Any = None, minlength: Any = 0) -> Array:
    x, weights = array_operand(x), 1 if weights is None else array_operand(weights)
    if x.ndim != 1 or x.dtype.kind != "i" or type(minlength) is not int or minlength < 0:
        raise Declined("its values are not signed integers")
    least, greatest = _extremes(x, is_exact=True)
    if least < 0 or getattr(weights, "shape", x.shape) != x.shape:
        raise Declined
    result = new(dense(numpy.dtype(float if type(weights) is Array else int), (max(greatest + 1, minlength),)))
    return emit("scatter_add", result.dtype, emit("copy", result.dtype, result, 0), weights, x, axes=1)
