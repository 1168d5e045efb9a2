"""Makes modules that have NumPy's names."""

from __future__ import annotations

import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import sys
import warnings
from functools import cache
from types import GenericAlias, ModuleType
from typing import Any

import numpy

from ._array import Array
from ._fallback import in_numpy
from ._functions import SIMPLE, bridged
from ._ufuncs import function_for, ufunc_for

OURS = "loopwright."
MIRRORED = {"numpy.linalg", "numpy.fft", "numpy.random", "numpy.testing"}


class EitherArray(type):
    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, Array | numpy.ndarray)

    def __subclasscheck__(cls, kind: type) -> bool:
        return kind is cls or issubclass(kind, Array | numpy.ndarray)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is Array or other is numpy.ndarray

    def __hash__(cls) -> int:
        return hash(Array)

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        if not bases:
            return super().__new__(cls, name, bases, body)
        return type(name, tuple([numpy.ndarray if type(base) is cls else base for base in bases]), body)

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return in_numpy(numpy.ndarray, args, kwargs)

    def __getattr__(cls, name: str) -> Any:
        return getattr(numpy.ndarray, name)

    def __getitem__(cls, parameters: Any) -> GenericAlias:
        return GenericAlias(cls, parameters)


class ndarray(metaclass=EitherArray):
    """Both loopwright's arrays and NumPy's are instances of this. A subclass of it is one of NumPy's."""


class Indexer:
    """mgrid, r_ and their kind."""

    def __init__(self, original: Any) -> None:
        self.original = original

    def __getitem__(self, key: Any) -> Any:
        return in_numpy(self.original.__getitem__, (key,), {})


@cache
def _generator(original: type) -> type:
    """A subclass of a class of random number generators. The numbers are NumPy's."""
    names = [name for name in dir(original) if not name.startswith("_") and callable(getattr(original, name))]
    made = type(original.__name__, (original,), {name: bridged(getattr(original, name), name, True) for name in names})
    SIMPLE.add(made)
    return made


def _default_rng(seed: Any = None) -> Any:
    made = numpy.random.default_rng(seed)
    return made if made is seed else _generator(numpy.random.Generator)(made.bit_generator)


def _counterpart(module: str, name: str, value: Any) -> Any:
    if value is numpy.ndarray:
        return ndarray
    if isinstance(value, ModuleType):
        return importlib.import_module(OURS + f"{module}.{name}") if f"{module}.{name}" in MIRRORED else value
    if isinstance(value, numpy.ufunc):
        return ufunc_for(value)
    if module == "numpy.random" and name in ("default_rng", "Generator", "RandomState"):
        return _default_rng if name == "default_rng" else _generator(value)
    if name in ("mgrid", "ogrid", "r_", "c_"):
        return Indexer(value)
    if isinstance(value, type) or not callable(value) or not hasattr(value, "__name__") or name.startswith("_"):
        return value
    function = bridged(value, name, True) if module in ("numpy.random", "numpy.testing") else function_for(value)
    function.__module__, function.__qualname__ = OURS + module, name  # for pickle
    return function


def mirror(names: dict[str, Any], module: str) -> None:
    """Gives a module's dictionary the names of one of NumPy's, each when it is first used."""
    original = importlib.import_module(module)

    def find(name: str) -> Any:
        if name in ("__path__", "__file__", "__wrapped__"):
            raise AttributeError(name)
        return names.setdefault(name, _counterpart(module, name, getattr(original, name)))

    names.update(__getattr__=find, __dir__=lambda: dir(original))


class Submodules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Lets `import loopwright.numpy.linalg` and its like work."""

    def find_spec(self, fullname: str, path: Any, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if not fullname.startswith(OURS + "numpy.") or not importlib.util.find_spec(fullname.removeprefix(OURS)):
            return None
        return importlib.machinery.ModuleSpec(fullname, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        original = module.__name__.removeprefix(OURS)
        if original in MIRRORED:
            mirror(vars(module), original)
        else:
            sys.modules[module.__name__] = importlib.import_module(original)


sys.meta_path.insert(0, Submodules())
# NumPy's own generators swap the rows of an array that is not theirs through views, and so lose some.
warnings.filterwarnings("error", "you are shuffling a 'Array' object", UserWarning)
