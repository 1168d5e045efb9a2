"""Lends the arguments' memory to a ported library for one call. All of this needs the engine's lock."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from ctypes import c_bool, c_size_t, c_uint64, c_void_p
from typing import Any

from . import _engine
from ._array import Array
from ._engine import AWAY, HOST, READ, UPDATE, Base
from ._library import last_error

# A base's stand-in address is above any real one, and leaves room for the largest array.
FAR_AWAY, BASE_ROOM = 1 << 60, 1 << 48
# What an empty array points to.
_NOTHING = ctypes.create_string_buffer(256)


class Loan(ctypes.Structure):
    """lw_loan, in runtime/callable/lw_callable.h."""

    _fields_ = [("host", c_void_p), ("device", c_void_p), ("bytes", c_uint64), ("host_is_valid", c_uint64),
                ("device_is_valid", c_uint64)]


class EngineLoan(ctypes.Structure):
    """lw_bc_loan."""

    _fields_ = [("host", c_void_p), ("device", c_void_p), ("bytes", c_size_t), ("on_host", c_bool),
                ("on_device", c_bool)]


class Lender:
    """The arrays of one call. A base is lent whole, with both its sides; NumPy's memory has only the host's."""

    def __init__(self, arguments: Sequence[Any], is_written: dict[int, bool], has_device: bool) -> None:
        # The arguments, with an address for each array. Until `lend`, those in `bases` are stand-ins.
        self.numbers = list(arguments)
        self.bases: dict[Base, list[int]] = {}
        self.lent: list[Base] = []
        self.on_host: list[tuple[int, int, bool]] = []
        self.loans = (Loan * len(is_written))()
        for index, writes in is_written.items():
            array = arguments[index]
            if array is None or not array.size:
                self.numbers[index] = 0 if array is None else ctypes.addressof(_NOTHING) + 128
            elif not isinstance(array, Array):
                self._add_host(index, array.ctypes.data, array.nbytes, array.flags.writeable)
            elif has_device and not array._base.is_lent():
                self.bases.setdefault(array._base, []).append(index)
                self.numbers[index] = self._stand_in(array._base) + array._offset * array.itemsize
            else:
                start = array._base.share(HOST, UPDATE if writes else READ)
                self._add_host(index, start + array._offset * array.itemsize, array.nbytes, True)

    def _stand_in(self, base: Base) -> int:
        return FAR_AWAY + list(self.bases).index(base) * BASE_ROOM

    def _add_host(self, index: int, address: int, size: int, is_writeable: bool) -> None:
        self.numbers[index] = address
        self.on_host.append((address, address + size, is_writeable))

    def _host_blocks(self) -> list[list[int]]:
        """Views that overlap must share a mirror. So should those that touch, unless one may not be written."""
        blocks: list[list[int]] = []
        for low, high, is_writeable in sorted(self.on_host):
            if blocks and low < blocks[-1][1] + (is_writeable == blocks[-1][2]):
                blocks[-1][1] = max(blocks[-1][1], high)
            else:
                blocks.append([low, high, is_writeable])
        return blocks

    def lend(self) -> int:
        """Fills in `loans` and the real addresses, and returns the number of loans. `take_back` must follow."""
        for base, indices in self.bases.items():
            running, handle = _engine.engine(), base.handle or base.enter()
            running.free_the_dead()
            got = EngineLoan()
            base.access, base.extremes = AWAY, None
            if not running.calls.lw_bc_lend(running.handle, handle, ctypes.byref(got)):
                raise last_error()
            # One that was never written has nothing to copy either way.
            self.loans[len(self.lent)] = Loan(got.host, got.device, got.bytes, got.on_host or not got.on_device,
                                              got.on_device or not got.on_host)
            self.lent.append(base)
            for index in indices:
                self.numbers[index] += got.host - self._stand_in(base)
        blocks = self._host_blocks()
        for place, (low, high, _) in enumerate(blocks, len(self.lent)):
            self.loans[place] = Loan(low, None, high - low, True, False)
        return len(self.lent) + len(blocks)

    def take_back(self) -> None:
        for base, loan in zip(self.lent, self.loans, strict=False):
            _engine.engine().calls.lw_bc_take_back(base.handle, loan.host_is_valid, loan.device_is_valid)
