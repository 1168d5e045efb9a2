"""Finds what the package needs of loopwright's build, and declares the calls of loopwright/bytecode.h."""

from __future__ import annotations

import contextlib
import ctypes
import os
import shutil
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_uint, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

LIBRARY = "libloopwright-arrays.so"
MAX_RANK, MAX_OPERANDS, UNCHECKED = 8, 4, 1 << 16


class EngineError(RuntimeError):
    """The engine could not be started, or could not run what was recorded."""


class Instruction(ctypes.Structure):
    _fields_ = [("op", c_int), ("type", c_int), ("axes", c_uint), ("operands", c_void_p * MAX_OPERANDS)]


class Error(ctypes.Structure):
    _fields_ = [("id", c_char_p), ("message", c_char_p)]


class Counters(ctypes.Structure):
    _fields_ = [(name, c_uint64) for name in ("instructions", "batches", "launches", "compilations", "bytes_to_device",
                                              "bytes_to_host", "bytes_held", "most_bytes_held")]


# The result, and then the parameters.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "op_name": (c_char_p, c_int),
    "type_name": (c_char_p, c_int),
    "last_error": (Error,),
    "open": (c_void_p, c_char_p),
    "save_run": (c_bool, c_void_p, c_char_p, c_char_p),
    "engine_name": (c_char_p, c_void_p),
    "new_base": (c_void_p, c_void_p, c_int, c_int64),
    "record": (c_bool, c_void_p, c_void_p),
    "record_like": (c_void_p, c_void_p, c_void_p, c_void_p, c_void_p, c_int64, c_void_p, c_int64, c_bool, c_double),
    "free": (None, c_void_p, c_void_p),
    "flush": (c_bool, c_void_p),
    "wait": (c_bool, c_void_p),
    "share": (c_void_p, c_void_p, c_void_p, c_int, c_int),
    "lend": (c_bool, c_void_p, c_void_p, c_void_p),
    "take_back": (None, c_void_p, c_bool, c_bool),
    "explain": (c_void_p, c_void_p, c_int),
    "counters_of": (Counters, c_void_p),
}


def _built(name: str) -> Path | None:
    """A wheel has its own files. A checkout's are beside $LOOPWRIGHT, or in its build folder."""
    here = Path(__file__).resolve().parent
    folders = [here, here.parent.parent.parent / "build"]
    if "LOOPWRIGHT" in os.environ:
        folders.insert(1, Path(os.environ["LOOPWRIGHT"]).resolve().parent)
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def program() -> Path:
    """The path of the loopwright program."""
    found = str(_built("loopwright") or "") or shutil.which("loopwright")
    if not found:
        raise EngineError("the loopwright program is not in the package or on PATH. Set LOOPWRIGHT to its path.")
    return Path(found)


@cache
def library() -> ctypes.CDLL:
    # A conda environment may have a GLib of its own. Asked for in this way, all its parts come from one place.
    with contextlib.suppress(OSError):
        ctypes.CDLL("libgio-2.0.so.0")
    try:
        loaded = ctypes.CDLL(str(_built(LIBRARY) or LIBRARY))
    except OSError as failure:
        raise EngineError(f"the engines cannot be loaded: {failure}. Install the package with pip on this machine, "
                          "or in a checkout run ./dev build.") from None
    for name, (result, *parameters) in PROTOTYPES.items():
        function = getattr(loaded, f"lw_bc_{name}")
        function.restype, function.argtypes = result, parameters
    return loaded


def last_error() -> Exception:
    error = library().lw_bc_last_error()
    message = error.message.decode(errors="replace")
    return MemoryError(message) if error.id == b"out-of-memory" else EngineError(message)


def take_text(address: int | None) -> str:
    """A string that the library has allocated."""
    if not address:
        raise last_error()
    text = ctypes.string_at(address).decode(errors="replace")
    ctypes.CDLL(None).free(c_void_p(address))
    return text
