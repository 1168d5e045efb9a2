"""Runs NumPy programs on loopwright's engines: `import loopwright.numpy as np`."""

from __future__ import annotations

import json
from typing import Any

from . import _engine, _methods  # noqa: F401 (_methods completes Array)
from ._array import Array
from ._fallback import FallbackWarning
from ._library import Counters, EngineError, take_text
from ._ported import ExitError, port
from ._ported_build import PortError
from ._ported_checks import UnknownBoundWarning

__all__ = ["Array", "EngineError", "ExitError", "FallbackWarning", "PortError", "UnknownBoundWarning", "counters",
           "engine", "explain", "explanation", "port", "record_from", "wait"]


def engine() -> str:
    """Starts the engine, and names it: "cpu", "cuda" or "emulated". $LW_ENGINE chooses."""
    with _engine.lock:
        return _engine.engine().name


def wait() -> None:
    """Runs all that is recorded, and waits for it. Only timing needs this."""
    with _engine.lock:
        if _engine.opened:
            _engine.opened.run(wait=True)


def counters() -> dict[str, int]:
    """What the engine has done so far: instructions, batches, launches, compilations, and bytes moved and held."""
    with _engine.lock:
        running = _engine.opened
        values = running.calls.lw_bc_counters_of(running.handle) if running else Counters()
    return {field[0]: getattr(values, field[0]) for field in Counters._fields_}


def record_from(elements: int) -> int:
    """Sets the size from which operations are recorded, and returns the old one. With 0, all are."""
    if not isinstance(elements, int) or elements < 0:
        raise ValueError(f"record_from takes a number of elements, and was given {elements!r}")
    old = _engine.smallest
    if not _engine.is_forked():
        _engine.smallest = max(elements, 1)
    return old


def explanation(as_json: bool = False) -> Any:
    """What explain prints; or the same as a dictionary, which is None if no batch has run."""
    with _engine.lock:
        wait()
        if not counters()["batches"]:
            return None if as_json else (
                f"No batch has run. Operations on fewer than {_engine.smallest} elements run in NumPy at once, which "
                "is faster.\nTo record those too, call loopwright.record_from(0) first, or set LW_SMALLEST=0.\n")
        running = _engine.engine()
        text = take_text(running.calls.lw_bc_explain(running.handle, int(as_json)))
    return json.loads(text) if as_json else text


def explain() -> None:
    """Runs what is recorded, and prints the last batch: its bytecode, what was fused and why not more, and the
    kernels with their times."""
    print(explanation(), end="")
