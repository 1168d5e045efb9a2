"""The process's one engine, and the bases whose memory it manages. Whoever calls the engine holds `lock`."""

from __future__ import annotations

import atexit
import itertools
import os
import sys
import threading
import weakref
from typing import Any

import numpy

from ._layout import TYPES, DType, Plain
from ._library import EngineError, last_error, library

HOST, DEVICE = 0, 1
AWAY, READ, OVERWRITE, UPDATE = range(4)
# What has been copied in for a batch stays allocated until the batch has run, so this much makes it run.
MOST_STAGED_BYTES = 256 << 20

lock = threading.RLock()


def _smallest_from_environment() -> int:
    text = os.environ.get("LW_SMALLEST") or "32768"
    if not text.isdecimal():
        raise ValueError(f"LW_SMALLEST is {text!r}. Set it to a number of elements, or to 0 to record everything.")
    return max(int(text), 1)


# An operation on fewer elements than this does not pay for being recorded.
smallest = _smallest_from_environment()


class Engine:
    def __init__(self) -> None:
        self.calls = library()
        self.handle: int = self.calls.lw_bc_open(None)
        if not self.handle:
            raise last_error()
        self.name: str = self.calls.lw_bc_engine_name(self.handle).decode()
        self.has_device = self.name != "cpu"
        names = itertools.takewhile(bool, map(self.calls.lw_bc_op_name, itertools.count()))
        self.ops = {name.decode(): code for code, name in enumerate(names)}
        self.bases: dict[int, weakref.ref[Base]] = {}
        # A base may die in any thread and at any time, so it only leaves its handle here.
        self.dead: list[int] = []
        self.staged_bytes = 0

    def take_the_dead(self) -> int:
        """Frees all but one, and returns that for the caller to free; or 0."""
        while self.dead:
            try:
                handle = self.dead.pop()
            except IndexError:  # A signal's handler has come between.
                break
            del self.bases[handle]
            if not self.dead:
                return handle
            self.calls.lw_bc_free(self.handle, handle)
        return 0

    def free_the_dead(self) -> None:
        if last := self.take_the_dead():
            self.calls.lw_bc_free(self.handle, last)

    def run(self, wait: bool = False) -> None:
        self.free_the_dead()
        self.staged_bytes = 0
        if not (self.calls.lw_bc_wait if wait else self.calls.lw_bc_flush)(self.handle):
            raise last_error()


opened: Engine | None = None
_is_forked = False
_is_exiting = False


def is_forked() -> bool:
    """Threads and CUDA do not survive a fork, so the child of a process that has used its engine has none."""
    return _is_forked


def engine() -> Engine:
    global opened
    if opened is None:
        if _is_forked:
            raise EngineError("this process was forked from one that had started its engine, so it has none. "
                              "Start it with multiprocessing's method 'spawn' or 'forkserver'.")
        opened = Engine()
    return opened


class Loan:
    """What NumPy's views of a base hold on to."""

    def __init__(self, base: Base | None, interface: dict[str, Any]) -> None:
        self.base, self.__array_interface__ = base, interface


class Base:
    """A flat array. One that NumPy has made stays in NumPy's memory, with no handle, until the engine needs it.

    `access` says what the host may do with `memory` without asking the engine."""

    __slots__ = ("dtype", "count", "handle", "memory", "access", "loan", "extremes", "seen", "__weakref__")

    def __init__(self, dtype: DType, count: int, memory: Plain | None = None) -> None:
        self.handle = 0
        self.dtype, self.count, self.memory = dtype, count, memory
        self.access = AWAY if memory is None else UPDATE
        self.loan: weakref.ref[Plain] | None = None
        # A view that may serve as an index, and two numbers between which its values lie, until the next write.
        self.extremes: tuple[object, int, int] | None = None
        # The layout and offset of the view of `memory` that was last asked for, and that view.
        self.seen: tuple[object, int, Plain] | None = None

    def __del__(self) -> None:
        if self.handle and opened and not _is_exiting:
            opened.dead.append(self.handle)
            self.handle, self.memory, self.access, self.count = 0, None, AWAY, -1

    def enter(self) -> int:
        """Gives it a handle."""
        if self.memory is not None:
            self.take_in(self.memory)
            return self.handle
        if self.count < 0:
            raise ReferenceError("the array was collected together with the object whose finaliser uses it")
        running = opened or engine()
        handle: int = running.calls.lw_bc_new_base(running.handle, TYPES[self.dtype], self.count)
        if not handle:
            raise last_error()
        running.bases[handle] = weakref.ref(self)
        self.handle = handle
        return handle

    def take_in(self, values: Plain) -> None:
        """Moves it into the engine's memory. After a failure or an interrupt it is where it was."""
        filled = Base(self.dtype, self.count)
        filled.stage()[...] = values
        engine().bases[filled.handle] = weakref.ref(self)
        self.handle, self.memory, self.seen, filled.handle = filled.handle, filled.memory, None, 0

    def stage(self) -> Plain:
        """The memory of a new base, for the host to fill."""
        running = engine()
        if running.staged_bytes > MOST_STAGED_BYTES:
            running.run()
        running.staged_bytes += self.count * self.dtype.itemsize
        return self.on_host(OVERWRITE)

    def share(self, side: int, access: int) -> int:
        """As lw_bc_share. Nothing but the host may have a base that is lent."""
        if _is_forked and not self.handle and self.memory is None:
            self.memory, self.access = numpy.empty(self.count, self.dtype), UPDATE
        if side == HOST and self.memory is not None and (self.access == UPDATE or self.access == access):
            address: int = self.memory.ctypes.data
        else:
            running, handle = engine(), self.handle or self.enter()
            running.free_the_dead()
            self.access = AWAY
            address = running.calls.lw_bc_share(running.handle, handle, side, access)
            if not address:
                raise last_error()
            if side == HOST:
                if self.memory is None:
                    interface = {"version": 3, "data": (address, False), "shape": (self.count,),
                                 "typestr": self.dtype.str}
                    self.memory = numpy.asarray(Loan(None, interface)).view(self.dtype)
                self.access = READ if access == READ else UPDATE
        if access != READ:
            self.extremes = None
        return address

    def on_host(self, access: int) -> Plain:
        """Its elements, which do not keep it alive, and are good until something is next recorded."""
        if access != READ or not self.access:
            self.share(HOST, access)
        assert self.memory is not None
        return self.memory

    def is_lent(self) -> bool:
        """Whether NumPy has a view of it, through which anybody may read or write at any time."""
        return self.loan is not None and self.loan() is not None

    def lend(self) -> Plain:
        """Its elements, for anybody to keep. It is lent for as long as they, or a view of them, live."""
        flat = self.loan() if self.loan else None
        if flat is None:
            flat = numpy.asarray(Loan(self, self.on_host(UPDATE).__array_interface__))
            self.loan = weakref.ref(flat)
        return flat


def _before_fork() -> None:
    """Brings every value to the host, for the child."""
    lock.acquire()
    for reference in list(opened.bases.values()) if opened else ():
        base = reference()
        try:
            if base:
                base.on_host(READ)
        except (EngineError, MemoryError):
            continue  # The child is told if it asks for this one.


def _in_child() -> None:
    global opened, _is_forked, smallest
    if opened:
        for reference in list(opened.bases.values()):
            base = reference()
            if base and base.access:
                base.access = UPDATE
        opened, _is_forked, smallest = None, True, sys.maxsize
    lock.release()


def _at_exit() -> None:
    """The engine stays open, as later handlers and finalisers may still use its arrays."""
    global _is_exiting
    _is_exiting = True
    if opened and lock.acquire(timeout=1):
        try:
            opened.calls.lw_bc_save_run(opened.handle, None, os.fsencode(sys.argv[0] if sys.argv else ""))
        finally:
            lock.release()


os.register_at_fork(before=_before_fork, after_in_parent=lock.release, after_in_child=_in_child)
atexit.register(_at_exit)
