"""loopwright.port: C functions, ported and called from Python."""

from __future__ import annotations

import ctypes
import json
import os
import shlex
import struct
import sys
import warnings
from collections.abc import Iterable, Sequence
from ctypes import c_char_p, c_int, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, overload

from . import _engine
from ._ported_build import PortError, build
from ._ported_checks import Signature, dtype_of
from ._ported_loans import Lender

File = str | os.PathLike[str]
COUNTERS = ("launches", "fallbacks", "bytes_to_device", "bytes_to_host")


class ExitError(RuntimeError):
    """A ported function called exit or abort, or failed an assert. Its arrays hold what it had done by then."""


class Library:
    """A loaded port. Its functions share its C variables."""

    def __init__(self, path: Path, has_runtime: bool) -> None:
        self.folder, self.has_runtime = path.parent, has_runtime
        try:
            self.calls = ctypes.CDLL(str(path))
        except OSError as error:
            raise PortError(f"the port cannot be loaded: {error}. If it needs a library of yours, add that one's "
                            "folder to LD_LIBRARY_PATH.") from None
        self.interface = json.loads((self.folder / "interface.json").read_bytes())
        self.calls.lw_library_call.restype = c_char_p
        self.calls.lw_library_call.argtypes = [c_void_p, c_void_p, c_void_p, c_int, c_int]
        absence = None
        if has_runtime and self.interface["loops"]:
            self.calls.lw_library_open.restype = c_char_p
            absence = self.calls.lw_library_open()
        if absence:
            warnings.warn(f"the port runs its original loops: {absence.decode(errors='replace')}", stacklevel=3)
        self.keeps_arrays = has_runtime and not absence and self.interface["class"] is not None
        self.class_number = self.interface["class"] if self.keeps_arrays else -1


_load = cache(Library)


def _slot_format(dtype: Any) -> str:
    return "d" if dtype.kind == "f" else "q" if dtype.kind == "i" else "Q"


class Function:
    """A ported C function. Print it to see what was ported, and what is checked."""

    def __init__(self, library: Library, description: dict[str, Any], unchecked: Sequence[str]) -> None:
        self._library, self._signature = library, Signature(description, unchecked)
        parameters = self._signature.parameters
        self.__name__: str = description["name"]
        self.folder = library.folder
        self.dtypes = {each.name: each.dtype for each in parameters}
        self._entry = ctypes.cast(library.calls[f"lw_call_{self.__name__}"], c_void_p)
        self._prints = description["prints"]
        self._is_written = {index: parameters[index].is_written for index in self._signature.arrays}
        self._result = dtype_of(description["result"]) if description["result"] else None
        formats = ["Q" if each.array else _slot_format(each.dtype) for each in parameters]
        self._slots = struct.Struct("8x" + "".join(formats))

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        library, arguments = self._library, self._signature.bind(positional, named)
        with _engine.lock:
            lender = Lender(arguments, self._is_written, library.keeps_arrays and not _engine.is_forked())
            self._signature.check(arguments, lender.numbers)
            if self._prints and sys.stdout:
                sys.stdout.flush()
            try:
                count = lender.lend()
                slots = ctypes.create_string_buffer(self._slots.pack(*lender.numbers))
                ending = library.calls.lw_library_call(self._entry, slots, lender.loans, count, library.class_number)
            finally:
                lender.take_back()
        if self._prints:
            library.calls.lw_library_flush()
        if ending:
            raise ExitError(f"{self.__name__} {ending.decode(errors='replace')}")
        if self._result is None:
            return None
        [result] = struct.unpack_from(_slot_format(self._result), slots)
        return bool(result) if self._result.kind == "b" else result

    def counters(self) -> dict[str, int]:
        """What its library's runtime has done so far. The engine's own copies are in loopwright.counters()."""
        counts = (c_uint64 * len(COUNTERS))()
        if self._library.has_runtime:
            self._library.calls.lw_library_counts(counts)
        return dict(zip(COUNTERS, counts, strict=True))

    def __repr__(self) -> str:
        return f"<ported {self.__name__}({', '.join(each.declaration for each in self._signature.parameters)})>"

    def __str__(self) -> str:
        interface, lines = self._library.interface, [repr(self)]
        for each in self._signature.parameters:
            if each.array:
                doubts = ["you asked so"] if each.name in self._signature.unchecked else each.doubts()
                length = f"is not checked in full, because {' and '.join(doubts)}" if doubts else "is checked"
                use = "may be written" if each.is_written else "only read"
                lines.append(f"  {each.name}: {use}; its length {length}")
        if not self._library.has_runtime:
            lines.append("The engine is the CPU, so the original loops run.")
        else:
            lines.append(f"Ported loops: {', '.join(interface['loops']) or 'none; `loopwright analyze` says why'}")
            lines += [interface["escape"]] if interface["escape"] else []
        return "\n".join([*lines, f"The port is in {self.folder}"])


def _words(given: str | Iterable[str]) -> list[str]:
    return shlex.split(given) if isinstance(given, str) else [os.fspath(word) for word in given]


@overload
def port(files: File | Iterable[File], names: str, *, flags: str | Iterable[str] = (),
         options: str | Iterable[str] = (), unchecked: str | Iterable[str] = ()) -> Function: ...
@overload
def port(files: File | Iterable[File], names: list[str], *, flags: str | Iterable[str] = (),
         options: str | Iterable[str] = (), unchecked: str | Iterable[str] = ()) -> tuple[Function, ...]: ...
def port(files: File | Iterable[File], names: str | list[str], *, flags: str | Iterable[str] = (),
         options: str | Iterable[str] = (), unchecked: str | Iterable[str] = ()) -> Function | tuple[Function, ...]:
    """Ports a C function, or a list of them that share their variables, for the engine in use.

    `flags` are the compiler's, and `options` those of `loopwright port`. `unchecked` names the arrays whose lengths
    are left to the caller."""
    paths = [os.fspath(path) for path in ([files] if isinstance(files, str | os.PathLike) else files)]
    wanted, unchecked = [names] if isinstance(names, str) else list(names), _words(unchecked)
    if not wanted:
        raise ValueError("name at least one function to port")
    with _engine.lock:
        engine = "cpu" if _engine.is_forked() else _engine.engine().name
    path = build([*(f"--function={name}" for name in wanted), *_words(options),
                  *(f"./{path}" if path.startswith("-") else path for path in paths), "--", *_words(flags)], engine)
    with _engine.lock:
        library = _load(path, engine != "cpu")
    functions = tuple(Function(library, each, unchecked) for each in library.interface["functions"])
    for name in unchecked:
        if not any(name in function.dtypes for function in functions):
            raise ValueError(f"unchecked names {name!r}, which is not a parameter of {' or '.join(wanted)}")
    return functions[0] if isinstance(names, str) else functions
