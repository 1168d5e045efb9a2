"""Where a call of a NumPy function goes: straight to NumPy, to the function's recorder, or to NumPy with a warning."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy

from . import _engine
from ._array import Array, adopt, layout_in, wrap
from ._elementwise import Function, assign
from ._engine import lock
from ._fallback import in_numpy, warn
from ._layout import Plain
from ._nearby import to_read
from ._record import NUMBERS, Declined, check_layout, pays, values_of

F = TypeVar("F", bound=Function)
ndarray = numpy.ndarray

# These compute nothing, or only move values between arrays and the outside, so running in NumPy is no news.
QUIET = set("""array asarray asanyarray ascontiguousarray asfortranarray asarray_chkfinite require frombuffer fromfile
    fromiter fromstring fromfunction from_dlpack load loadtxt genfromtxt save savez savez_compressed savetxt
    array2string array_repr array_str result_type can_cast min_scalar_type common_type shares_memory may_share_memory
    isscalar iterable iscomplexobj isrealobj broadcast_arrays ix_ split array_split hsplit vsplit dsplit view item
    tolist tobytes tofile dump dumps setflags""".split())
# Arguments that hide no array.
SIMPLE = {int, float, bool, complex, str, slice, type, type(None), *numpy.sctypeDict.values(),
          *(type(numpy.dtype(code)) for code in numpy.typecodes["All"])}
# These write to none of the arguments that their recorders take, and their results have new memory.
PURE = set("""sum prod cumsum cumprod min max amin amax any all argmin argmax mean var std count_nonzero norm dot vdot
    matmul outer where copy flatten""".split())


class Recorder(NamedTuple):
    """`record` takes the arguments that it supports, by NumPy's names, and may raise Declined before it writes to
    any. `size` says how large the operation is, if it can be larger than its operands."""

    record: Function
    size: Callable[..., int] | None
    is_view: bool
    positions: int
    keywords: frozenset[str]
    needs: list[str]


RECORDERS: dict[Function, Recorder] = {}


def records(*names: str, size: Callable[..., int] | None = None, is_view: bool = False) -> Callable[[F], F]:
    """Makes a function the recorder of those of these names that this NumPy has, such as "linalg.norm"."""
    def register(record: F) -> F:
        parameters = inspect.signature(record).parameters.values()
        kinds = [parameter.kind for parameter in parameters]
        positions = 64 if inspect.Parameter.VAR_POSITIONAL in kinds else kinds.count(
            inspect.Parameter.POSITIONAL_OR_KEYWORD)
        needs = [each.name for each in parameters if each.default is each.empty and each.kind < each.VAR_POSITIONAL]
        recorder = Recorder(record, size, is_view, positions, frozenset(each.name for each in parameters), needs)
        for name in names:
            owner, _, last = name.rpartition(".")
            if last in dir(getattr(numpy, owner) if owner else numpy):
                RECORDERS[getattr(getattr(numpy, owner) if owner else numpy, last)] = recorder
        return record
    return register


def arrays_in(values: Iterable[Any]) -> list[Array]:
    found = []
    for value in values:
        if type(value) is Array:
            found.append(value)
        elif (type(value) is list or type(value) is tuple) and Array in map(type, value):
            found += arrays_in(value)
    return found


def small_arguments(args: Sequence[Any]) -> list[Any] | None:
    """The arguments for NumPy, if they hold only small plain arrays."""
    plains = []
    for value in args:
        kind = type(value)
        if kind is Array:
            value = value._plain
            if value is None or value.size >= _engine.smallest:
                return None
        elif kind is tuple or kind is list:
            if not SIMPLE.issuperset(map(type, value)):
                items = small_arguments(value)
                if items is None:
                    return None
                value = kind(items)
        elif kind not in SIMPLE and (kind is not ndarray or value.size >= _engine.smallest):
            return None
        plains.append(value)
    return plains


def _size_of(recorder: Recorder, args: Sequence[Any], kwargs: dict[str, Any]) -> int:
    try:
        return recorder.size(*args, **kwargs) if recorder.size else 0
    except (TypeError, ValueError, IndexError, ArithmeticError, AttributeError):
        return 0  # NumPy will say what is wrong.


def _record(recorder: Recorder, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    out = None
    if "out" in kwargs and "out" not in recorder.keywords:
        kwargs = dict(kwargs)
        out = kwargs.pop("out")
    if recorder.is_view:
        if not args or type(args[0]) is not Array or args[0]._plain is not None:
            raise Declined
    else:
        arrays = arrays_in((*args, *kwargs.values()))
        size = _size_of(recorder, args, kwargs) if recorder.size else 0
        for each in arrays:
            if each._plain is None and each._layout.size > size:
                size = each._layout.size
        if not pays(size, arrays):
            raise Declined
        for layout in map(layout_in, arrays):
            check_layout(layout)
            if not layout.size:
                raise Declined
    if not recorder.keywords.issuperset(kwargs):
        raise Declined(f"it is given {min(kwargs.keys() - recorder.keywords)}=")
    if len(args) > recorder.positions:
        raise Declined(f"it is given {len(args)} arguments by position")
    if len(args) < len(recorder.needs) and not kwargs.keys() >= {*recorder.needs[len(args):]}:
        raise Declined
    result = recorder.record(*args, **kwargs)
    if out is None:
        return result
    if type(out) is not Array or (out.shape, out.dtype) != (result.shape, result.dtype) or not out.flags.writeable:
        raise Declined("out= is not a loopwright array of the result's shape and type")
    return assign(out, result)


def _perhaps_a_view(result: Plain, array: Array) -> Array:
    """Wraps what NumPy has made of a plain array."""
    assert array._plain is not None
    if result is array._plain:
        return array
    view = wrap(result)
    if result.base is array._plain or result.base is array._plain.base:
        view._parent = array if array._parent is None else array._parent
    return view


def bridged(original: Function, name: str, is_quiet: bool = False) -> Function:
    """A function or method of NumPy's, for our arrays."""
    recorder = RECORDERS.get(original)
    is_quiet = is_quiet or name.rpartition(".")[2] in QUIET
    unsupported = "" if recorder or is_quiet else "loopwright does not support it"
    pure_positions = recorder.positions if recorder and name.rpartition(".")[2] in PURE else 0
    # Past NumPy's own dispatch, which has nothing to find among plain arrays.
    direct = getattr(original, "_implementation", original)

    def function(*args: Any, **kwargs: Any) -> Any:
        plains = to_read(args, SIMPLE) if len(args) <= pure_positions else None
        if plains is None:
            plains = small_arguments(args)
        if (plains is not None and (not kwargs or SIMPLE.issuperset(map(type, kwargs.values())))
                and (not recorder or not recorder.size or _size_of(recorder, plains, kwargs) < _engine.smallest)):
            result = direct(*plains, **kwargs)
            if unsupported and arrays_in(args):
                warn(name, unsupported)
            if type(result) in NUMBERS:
                return result
            if type(result) is not ndarray or result.size >= _engine.smallest or result.dtype.kind not in "fbiuc":
                box = [result]
                del result
                return adopt(box)
            if not pure_positions and args and type(args[0]) is Array and (
                    result is plains[0] or result.base is not None):
                return _perhaps_a_view(result, args[0])
            return wrap(result)
        reason = unsupported if unsupported and arrays_in((*args, *kwargs.values())) else ""
        if recorder:
            try:
                with lock:
                    result = _record(recorder, args, kwargs)
            except Declined as declined:
                reason = declined.reason
            else:
                if recorder.is_view or kwargs.get("out") is not None or type(result) is not Array or result.ndim:
                    return result
                # A temporary argument dies here, before the batch runs, and so needs no memory.
                del args, kwargs
                return values_of(result)[()]
        return in_numpy(original, args, kwargs, name, reason)

    return functools.update_wrapper(function, original)
