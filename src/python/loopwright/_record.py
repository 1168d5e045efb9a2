"""Recording instructions, and deciding whether to. The callers hold the engine's lock."""

from __future__ import annotations

import ctypes
import struct
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

import numpy

from . import _engine
from ._array import Array, layout_in, managed, new, peek, wrap
from ._engine import AWAY, UPDATE, Base, engine, lock
from ._layout import CACHED, FLOAT64, INT64, TYPES, UINT64, DType, Layout, Plain, Shape, dense, layout_of, order_of
from ._library import MAX_OPERANDS, MAX_RANK, UNCHECKED, Instruction, last_error

# How many small operations in a row are recorded for the sake of data that are away, and for each how many elements
# on a device one more is. A small operation then costs about as much as bringing the data to the host would have.
PATIENCE, ELEMENTS_FOR_A_LAUNCH = 64, 16384

REALS = {bool, int, float, *(numpy.dtype(code).type for code in "?efd" + numpy.typecodes["AllInteger"])}
NUMBERS = {*REALS, complex, numpy.complex64, numpy.complex128}

MOST_BYTES_TO_COMPARE, MOST_SNAPSHOTS = 1 << 18, 16

# The three kinds of lw_bc_operand. A constant has no base.
_VIEW = struct.Struct(f"Piq{16 * MAX_RANK}s")
_INTEGER, _REAL = (struct.Struct(f"{_VIEW.size}xi{kind}") for kind in "Qd")
_OPERAND_BYTES, _FLOAT64 = _REAL.size, TYPES[FLOAT64]
_operands = (ctypes.c_int64 * (MAX_OPERANDS * _OPERAND_BYTES // 8))()
_packed = 0
_snapshots: dict[object, tuple[bytes, Base]] = {}
_instructions: dict[tuple[str, DType, int, int], Any] = {}
_small_in_a_row = 0


class Declined(Exception):
    """The operation is left to NumPy, and has changed nothing. With no reason, that is not worth a warning: NumPy
    is faster, or will raise an error."""

    def __init__(self, reason: str = "") -> None:
        self.reason = reason


def operand(value: Any) -> Any:
    """An Array with at least one axis, or a number."""
    kind = type(value)
    if kind is Array:
        return value if value.ndim else operand(values_of(value)[()])
    if kind in REALS:
        return value
    if kind is numpy.ndarray or kind is list or kind is tuple or kind is range:
        try:
            return operand(wrap(numpy.asarray(value)))
        except ValueError:
            raise Declined from None
    raise Declined(f"an operand is of type {kind.__name__}")


def check_layout(layout: Layout) -> None:
    if not layout.packed:
        has_type = layout.dtype in TYPES
        raise Declined(f"an array has more than {MAX_RANK} axes" if has_type else f"the engines have no {layout.dtype}")


def check_output(out: Array) -> None:
    if out._plain is not None or out._base.is_lent():
        is_large = out.size >= _engine.smallest and layout_in(out).packed
        raise Declined("it writes to memory that a NumPy array also holds" if is_large else "")
    if not out._writeable:
        raise Declined
    if 0 in out._layout.strides and any(n > 1 and not s for n, s in zip(out.shape, out._layout.strides, strict=True)):
        raise Declined("its output is a broadcast view")


def _error_state_reader() -> Callable[[], object]:
    """What changes whenever geterr's answer does, and is many times quicker."""
    variable = getattr(sys.modules.get("numpy._core._ufunc_config"), "_extobj_contextvar", None)
    if variable:
        return partial(variable.get, 0)
    settings: Any = vars(numpy).get("geterrobj")
    return (lambda: settings()[1]) if settings else object


_error_state, _tolerant_state = _error_state_reader(), object()


def check_error_state() -> None:
    global _tolerant_state
    if _error_state() != _tolerant_state:
        if not {"warn", "ignore"}.issuperset(numpy.geterr().values()):
            raise Declined("seterr or errstate asks for floating-point errors, which kernels do not report")
        _tolerant_state = _error_state()


def pays(size: int, inputs: Iterable[object], out: Array | None = None) -> bool:
    """A large operation pays. So does a small one whose data are away, unless many such have come in a row."""
    global _small_in_a_row
    if size >= _engine.smallest:
        _small_in_a_row = 0
        return True
    away = [each._base.count for each in inputs if type(each) is Array and each._plain is None
            and each._base.access == AWAY]
    if out is not None and out._plain is None and out._base.access != UPDATE:
        away.append(out._base.count)
    if not size or not away or _engine.is_forked():
        return False
    _small_in_a_row += 1
    return _small_in_a_row <= PATIENCE + engine().has_device * max(away) // ELEMENTS_FOR_A_LAUNCH


def values_of(array: Array) -> Plain:
    """As peek, but a small part of a large array on a device is fetched alone."""
    if array._plain is None and array._base.access == AWAY and array.size * 16 < array._base.count:
        with lock:
            if array._layout.packed and engine().has_device and pays(array.size, [array]):
                part = new(dense(array.dtype, array.shape, order_of(array._layout.strides)))
                emit("copy", array.dtype, part, array)
                return peek(part).copy("K")
    return peek(array)


@lru_cache(CACHED)
def _staging(layout: Layout) -> tuple[Any, Shape, Layout]:
    """How to copy an array: an index that drops its broadcast axes, an order of axes, and the copy's layout."""
    check_layout(layout)
    order = order_of(layout.strides)
    distinct = tuple([length if stride else 1 for length, stride in zip(layout.shape, layout.strides, strict=True)])
    steps = dense(layout.dtype, distinct, order).strides
    strides = tuple([step * (length > 1) for step, length in zip(steps, distinct, strict=True)])
    return (*map(slice, distinct), ...), order, layout_of(layout.dtype, layout.shape, strides)


def _snapshot(array: Array) -> Array:
    """A copy of what others might change before the instruction runs. A time loop brings the same small arrays
    again and again, so a recent copy serves if its bytes are the same."""
    key, order, layout = _staging(layout_in(array))
    values = peek(array)[key].transpose(order)
    content = values.tobytes() if values.nbytes <= MOST_BYTES_TO_COMPARE else b""
    mark = layout.dtype, len(content), content[:64], content[-64:]
    known, base = _snapshots.pop(mark, (None, None))
    if base is None or known != content:
        base = Base(layout.dtype, values.size)
        base.stage().reshape(values.shape)[...] = values
    if content:
        _snapshots[mark] = content, base
        if len(_snapshots) > MOST_SNAPSHOTS:
            del _snapshots[next(iter(_snapshots))]
    return managed(base, layout)


def _pack_constant(operands: Any, place: int, value: Any) -> None:
    if isinstance(value, float | numpy.floating):
        _REAL.pack_into(operands, place, _FLOAT64, value)
    elif isinstance(value, int | numpy.integer | numpy.bool_) and -2**63 <= int(value) < 2**64:
        _INTEGER.pack_into(operands, place, TYPES[INT64 if int(value) < 2**63 else UINT64],
                           int(value) % 2**64)
    else:
        raise Declined(f"the engines have no constant such as {value!r}")


def _instruction(op: str, dtype: DType, axes: int, count: int) -> Any:
    if dtype not in TYPES:
        raise Declined(f"the engines have no {dtype}")
    addresses = [ctypes.addressof(_operands) + number * _OPERAND_BYTES for number in range(count)]
    # The recorders have checked every index, so the engine need not wait for its own check.
    flags = UNCHECKED * (op in ("gather", "scatter", "scatter_add"))
    made = Instruction(engine().ops[op], TYPES[dtype], axes | flags, tuple(addresses))
    return _instructions.setdefault((op, dtype, axes, count), ctypes.byref(made))


def pattern_of(op: str, dtype: DType, parts: list[Any]) -> Any:
    """For lw_bc_record_like, from layouts and numbers, the output first."""
    operands = (ctypes.c_int64 * (len(parts) * _OPERAND_BYTES // 8))()
    places = range(0, len(parts) * _OPERAND_BYTES, _OPERAND_BYTES)
    for place, each in zip(places, parts, strict=True):
        if type(each) is Layout:
            _INTEGER.pack_into(operands, place, TYPES[each.dtype], 0)
            _VIEW.pack_into(operands, place, 0, len(each.shape), 0, each.packed)
        else:
            _pack_constant(operands, place, each)
    made = Instruction(engine().ops[op], TYPES[dtype], 0, tuple(ctypes.addressof(operands) + each for each in places))
    made.memory = operands
    return ctypes.byref(made)


def emit(op: str, dtype: DType, out: Array, *inputs: Any, axes: int = 0) -> Array:
    """Records an instruction, and returns its output, which is new or has passed check_output."""
    global _packed
    if out._plain is not None or (out._base.loan and out._base.is_lent()):
        raise Declined  # Reading an input can lend the output's base.
    if not _engine.opened and _engine.is_forked():
        raise Declined
    running, operands = _engine.opened or engine(), [out, *inputs]
    instruction = _instructions.get((op, dtype, axes, len(operands))) or _instruction(op, dtype, axes, len(operands))
    place, bases = 0, []
    _packed = turn = _packed + 1
    for each in operands:
        if type(each) is Array:
            if each._plain is not None or (each._base.loan and each._base.is_lent()):
                each = operands[place // _OPERAND_BYTES] = _snapshot(each)
            base, layout = each._base, each._layout
            if not layout.packed:
                check_layout(layout)
            _VIEW.pack_into(_operands, place, base.handle or base.enter(), len(layout.shape), each._offset,
                            layout.packed)
            bases.append(base)
            base.access = AWAY
        elif type(each) is float:
            _REAL.pack_into(_operands, place, _FLOAT64, each)
        else:
            _pack_constant(_operands, place, each)
        place += _OPERAND_BYTES
    out._base.extremes = None
    if running.dead:
        running.free_the_dead()
    # A signal's handler or a finaliser may have used arrays in the meantime.
    if _packed != turn:
        return emit(op, dtype, out, *inputs, axes=axes)
    if not running.calls.lw_bc_record(running.handle, instruction):
        raise last_error()
    for base in bases:
        base.access = AWAY
    return out


def try_out(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Calls NumPy with stand-ins for the layouts among the arguments. If that fails, so will the real call."""
    def small(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(small, value))
        return value.stand_in() if type(value) is Layout else value

    try:
        with numpy.errstate(all="ignore"):
            return function(*small(args), **{name: small(value) for name, value in kwargs.items()})
    except Exception:
        raise Declined from None


_tried_out = lru_cache(CACHED, typed=True)(try_out)


def _key_of(value: Any) -> Any:
    if type(value) is Array:
        return layout_in(value)
    return tuple(map(_key_of, value)) if type(value) is list or type(value) is tuple else value


def probe(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """What a function gives for stand-ins of the arrays among its arguments."""
    try:
        return _tried_out(function, *map(_key_of, args), **{name: _key_of(each) for name, each in kwargs.items()})
    except TypeError:
        raise Declined("an argument is of a kind that it does not expect") from None
