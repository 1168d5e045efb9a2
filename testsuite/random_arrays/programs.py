"""Writes a program from a seed, running each line in NumPy as it goes so that the next can fit the arrays there are.

Arrays named v and n hold *tame* values: integers, small multiples of a half, infinities and NaN. One operation on
those is exact in any order, so they must match exactly. What may be rounded is named r, and is only read. The n are
NumPy's own arrays, whichever library `np` is.
"""

import math
import random
import warnings
from collections.abc import Callable
from typing import Any

import numpy

TYPES = ["float64"] * 6 + ["float32", "int64"] * 3 + "bool int8 int16 int32 uint8 uint16 uint32 uint64".split()
NUMBERS = """0 1 2 3 -1 -2 7 200 70000 0.5 -1.5 2.0 True numpy.float32(2.5) numpy.float64(-3) numpy.int8(-4)
    numpy.uint8(5) numpy.int64(6) numpy.nan numpy.inf""".split()
OPERATORS = [*"+-*" * 4, *"// % & | ^ < <= == != > >= << >>".split()]
PAIRED = "minimum maximum fmin fmax fmod logical_and logical_or logical_xor add subtract multiply".split()
SINGLE = "negative abs sign square invert logical_not isnan isinf isfinite floor ceil trunc rint positive".split()
ROUNDED = "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos arctan sinh cosh tanh arcsinh deg2rad".split()
MOST_ELEMENTS = 80_000
MOST_MISFITTING = 50  # in an operand of any shape, since a column and a row broadcast to the product of their sizes


def values(seed: int, shape: tuple[int, ...], dtype: str) -> Any:
    """What programs start from."""
    made = numpy.random.RandomState(seed).randint(-6 * (dtype[0] != "u"), 7, shape)
    return (made > 0 if dtype == "bool" else made / 2 if dtype[0] == "f" else made).astype(dtype)


def names_for(library: Any) -> dict[str, Any]:
    return {"np": library, "numpy": numpy, "values": values}


def is_tame(value: Any) -> bool:
    array = numpy.asarray(value)
    if array.dtype.kind != "f":
        return array.dtype.kind in "biu"
    finite = array[numpy.isfinite(array)].astype(float)
    return bool((abs(finite) <= 64).all() and (finite * 2 % 1 == 0).all())


class Unfit(Exception):
    """This attempt at a line gave one that tests nothing, or whose result is not defined."""


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = names_for(numpy)
        self.lines: list[str] = []
        self.lengths = [self.random.randint(2, 7) for _ in range(3)] + [1]
        if self.chance(0.25):
            self.lengths.append(self.pick([33, 130, 257, 1025, 5000, 70001]))
        if self.chance(0.15):
            self.lengths.append(0)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, choices: Any) -> Any:
        if not choices:
            raise Unfit
        return self.random.choice(choices)

    def value(self, text: str) -> Any:
        try:
            return eval(text, self.names)
        except Exception:
            raise Unfit from None

    def variables(self, kinds: str) -> list[str]:
        return [name for name in self.names if name[0] in kinds and name[1:].isdigit()]

    def add(self, line: str) -> None:
        """Now and then a line that is an error stays, as it must be the same error in loopwright."""
        try:
            exec(line, self.names)
        except (ValueError, TypeError, IndexError, OverflowError):
            if self.chance(0.7):
                raise Unfit from None
        self.lines.append(line)

    # ---- Operands ----

    def shape(self) -> tuple[int, ...]:
        shape = tuple(self.pick(self.lengths) for _ in range(self.pick([1, 1, 2, 2, 2, 3, 3, 4])))
        return shape if math.prod(length or 1 for length in shape) <= MOST_ELEMENTS else (max(shape),)

    def fresh(self, shape: tuple[int, ...], dtype: str = "") -> str:
        return f"np.array(values({self.random.randrange(999)}, {shape}, '{dtype or self.pick(TYPES)}'))"

    def slice_of(self, length: int, count: int | None = None) -> str:
        """Takes `count` of `length` elements, or any number."""
        count = self.random.randint(min(length, 1) * self.chance(0.95), length) if count is None else count
        step = self.pick([step for step in (1, 1, 1, 2, 3) if (count - 1) * step < length or not count])
        start = self.random.randint(0, length - max((count - 1) * step + 1, 0))
        if count and self.chance(0.2):
            return f"{start + (count - 1) * step}:{start - 1 if start else ''}:{-step}"
        return f"{start}:{start + count * step}:{step}"

    def view(self, text: str) -> str:
        shape = self.value(text).shape
        if self.chance(0.4) or not shape:
            return text
        if self.chance(0.7):
            keys = [str(self.random.randrange(-length, length)) if length and len(shape) > 1 and self.chance(0.15)
                    else self.slice_of(length) for length in shape]
            keys.insert(self.random.randint(0, len(keys)), self.pick(["...", "...", "None"]))
            return f"{text}[{', '.join(keys)}]"
        axes = self.random.sample(range(len(shape)), len(shape))
        return str(self.pick([f"{text}.T", f"{text}.transpose({axes})", f"{text}.reshape(-1)", f"{text}.ravel()",
                              f"{text}.reshape({tuple(shape[axis] for axis in axes)})", f"np.flip({text}, {axes[0]})",
                              f"{text}.reshape({shape[::-1]}, order='F')", f"{text}.squeeze()", f"{text}.diagonal()",
                              f"np.broadcast_to({text}, {(2, *shape)})", f"np.moveaxis({text}, {axes[0]}, -1)"]))

    def array(self, depth: int = 1) -> str:
        if depth and self.chance(0.4):
            text = self.exact(depth - 1)
            if type(self.value(text)) is not numpy.ndarray or not is_tame(self.value(text)):
                raise Unfit
            return f"({text})"
        return self.view(self.pick(self.variables("vvn" if self.chance(0.3) else "v")))

    def fitting(self, shape: tuple[int, ...], depth: int = 1, exactly: bool = False) -> str:
        """What broadcasts to a shape: mostly a part of an array that there is, so that operands overlap."""
        if not exactly and self.chance(0.25):
            return f"({self.pick(NUMBERS)})"
        if not exactly and self.chance(0.3):
            shape = tuple(1 if self.chance(0.4) else length for length in shape[self.chance(0.4):]) or (1,)
        if self.chance(0.01):
            text = self.array(0)
            if self.value(text).size > MOST_MISFITTING:
                raise Unfit
            return text
        larger = [text for name in self.variables("vn") for text in (name, f"{name}.T")
                  if self.value(text).ndim == len(shape) and min(numpy.subtract(self.value(text).shape, shape),
                                                                 default=-1) >= 0]
        text = self.fresh(shape)
        if larger and self.chance(0.9):
            text = self.pick(larger)
            text += f"[{', '.join(map(self.slice_of, self.value(text).shape, shape))}]"
        if depth and self.chance(0.35):
            text = f"({text} {self.pick('+-*')} {self.fitting(shape, depth - 1)})"
        if not is_tame(self.value(text)):
            raise Unfit
        return text

    def axis(self, rank: int, may_be_several: bool = False) -> str:
        if not rank or self.chance(0.25):
            return "None"
        if may_be_several and self.chance(0.3):
            return str(tuple(self.random.sample(range(rank), self.random.randint(1, rank))))
        return str(self.random.randrange(-rank, rank + self.chance(0.03)))

    def indices(self, length: int, shape: tuple[int, ...]) -> str:
        if self.chance(0.2) and len(shape) == 1:
            return str([self.random.randint(-length, length - self.chance(0.95)) for _ in range(min(shape[0], 9))])
        reach = f" % {length or 1}" + f" - {length}" * self.chance(0.3) if self.chance(0.95) else ""
        return f"{self.fresh(shape, self.pick(['int64', 'int64', 'int32']))}{reach}"

    def fancy(self, shape: tuple[int, ...]) -> str:
        """An index with arrays in it."""
        if not shape or not all(shape):
            raise Unfit
        if self.chance(0.4):
            first = self.random.randrange(len(shape)) * self.chance(0.3)
            last = len(shape) if self.chance(0.7) else first + 1
            return ":, " * first + f"{self.fitting(shape[first:last], 0, exactly=True)} > 0"
        picks = self.shape()[:2]
        if math.prod(picks) * math.prod(shape) > 4 * MOST_ELEMENTS:
            picks = (3,)
        chosen = self.random.randrange(len(shape))
        keys = [self.indices(length, picks) if axis == chosen or self.chance(0.25)
                else str(self.random.randrange(length)) if self.chance(0.2) else self.slice_of(length)
                for axis, length in enumerate(shape)]
        if self.chance(0.2):
            keys.insert(self.random.randint(0, len(keys)), self.pick(["...", "None"]))
        return ", ".join(keys)

    # ---- Expressions ----

    def cast(self, text: str, dtype: Any) -> None:
        """Passes only if C defines the conversion."""
        array = numpy.asarray(self.value(text))
        if array.dtype.kind == "f" and numpy.dtype(dtype).kind in "iu":
            if not numpy.isfinite(array).all() or (numpy.dtype(dtype).kind == "u" and (array < 0).any()):
                raise Unfit
        if not is_tame(array.astype(dtype)):
            raise Unfit

    def paired(self, a: str, b: str) -> str:
        if self.chance(0.7):
            operator = self.pick(OPERATORS)
            if operator == "//" and not numpy.all(self.value(b)):
                raise Unfit  # The sign of a zero can depend on the order of a sum.
            return f"{a} {operator} {b}"
        return f"np.{self.pick(PAIRED)}({a}, {b})"

    def reduction(self, a: str) -> str:
        array, name = self.value(a), self.pick("sum sum sum min max any all argmin argmax prod cumsum cumprod".split())
        if "prod" in name and array.dtype.kind == "f" and array.size > 3:
            a = f"np.sign({a})"
        options = f"axis={self.axis(array.ndim, not name.startswith(('arg', 'cum')))}"
        options += ", keepdims=True" * (self.chance(0.3) and not name.startswith("cum"))
        return f"{a}.{name}({options})" if self.chance(0.5) else f"np.{name}({a}, {options})"

    def product(self, a: str) -> str:
        shape = self.value(a).shape
        other = shape[-1:] + self.shape()[:self.chance(0.6)]
        if not shape or math.prod(shape) * math.prod(other[1:]) > 4 * MOST_ELEMENTS:
            raise Unfit
        b = self.fitting(other, 0, exactly=True)
        if not all(numpy.isfinite(self.value(each)).all() for each in (a, b)):
            raise Unfit  # BLAS may skip a zero times an infinity.
        if self.value(f"{a} @ {b}").dtype.kind == "f" and not all(is_tame(self.value(each) * 1.0) for each in (a, b)):
            raise Unfit
        return f"{a} @ {b}" if self.chance(0.6) else f"np.dot({a}, {b})"

    def rearranged(self, a: str) -> str:
        shape = self.value(a).shape
        b, axis = self.fitting(shape, exactly=True), self.axis(len(shape))
        return str(self.pick([
            f"np.roll({a}, {self.random.randint(-9, 9)}, {axis})", f"np.concatenate([{a}, {b}], {axis})",
            f"np.stack([{a}, {b}], {axis.replace('None', '0')})", f"np.{self.pick('hvd')}stack(({a}, {b}))",
            f"{a}.copy()", f"np.copy({a})", f"{a}.flatten()", f"np.repeat({a}, 2, {axis})", f"np.tile({a}, (2, 1))",
            f"np.diff({a})", f"np.zeros_like({a})", f"np.full_like({a}, 3)", f"np.sort({a})",
            f"np.count_nonzero({a}, {axis})", f"np.take({a}, {self.indices(min(shape, default=1), (3,))}, {axis})"]))

    def exact(self, depth: int = 2) -> str:
        a = self.array(depth)
        shape = self.value(a).shape
        kind = self.pick("pair pair pair pair single where clip cast reduce reduce fancy product other other".split())
        if kind == "pair":
            return self.paired(*self.random.sample([a, self.fitting(shape, depth)], 2))
        if kind == "single":
            return f"np.{self.pick(SINGLE)}({a})" if self.chance(0.8) else f"{a} ** {self.pick('0123')}"
        if kind == "where":
            return f"np.where({self.fitting(shape)} > 0, {a}, {self.fitting(shape, depth)})"
        if kind == "clip":
            return f"np.clip({a}, {self.fitting(shape, 0)}, {self.pick(['None', self.fitting(shape, 0)])})"
        if kind == "cast":
            dtype = self.pick(TYPES)
            self.cast(a, dtype)
            return f"{a}.astype('{dtype}')"
        if kind == "fancy":
            return f"{a}[{self.fancy(shape)}]"
        return {"reduce": self.reduction, "product": self.product, "other": self.rearranged}[kind](a)

    def rounded(self) -> str:
        a = self.array()
        array = self.value(a)
        if not is_tame(array * 1.0):
            raise Unfit
        b, axis = self.fitting(array.shape), self.axis(array.ndim)
        return str(self.pick([
            *[f"np.{self.pick(ROUNDED)}({a})"] * 3, f"{a} / (np.abs({b}) * 1.0 + 1)", f"np.hypot({a}, {b})",
            f"np.abs({a}) ** {self.pick([0.5, -0.5, 1.5, -1.5, -1.0, 2.5])}", f"{a}.mean({axis})",
            f"np.std({a}, {axis})", f"np.var({a}, {axis}, ddof=1)", f"np.linalg.norm({a}, axis={axis})",
            f"np.exp({a} * 0.125).sum({axis})"]))

    # ---- Statements ----

    def define(self, kind: str, text: str) -> None:
        self.add(f"{kind}{len(self.lines)} = {text}")

    def create(self) -> None:
        shape, dtype = self.shape(), self.pick(TYPES)
        self.define("v", self.pick([
            *[self.fresh(shape, dtype)] * 6, f"np.zeros({shape}, '{dtype}')", f"np.ones({shape}, order='F')",
            f"np.full({shape}, 2, '{dtype}')", f"np.arange({math.prod(shape)}).reshape({shape}) % 9",
            f"np.eye({min(shape[0], 40)}, k={self.pick([0, 1, -2])})", "np.linspace(-2, 2, 9)",
            "np.arange(3, -2, -0.5)"]))

    def compute(self) -> None:
        text = self.exact()
        try:
            value = self.value(text)
        except Unfit:
            return self.define("r", text)
        if numpy.size(value) > MOST_ELEMENTS:
            raise Unfit
        self.define("v" if type(value) is numpy.ndarray and is_tame(value) else "r", text)

    def update(self) -> None:
        target = self.view(self.pick(self.variables("vn")))
        kind = self.pick("assign assign operate operate out fancy fancy at".split())
        if kind in ("fancy", "at"):
            key = self.fancy(self.value(target).shape)
            whole, target = target, f"{target}[{key}]"
        elif not target.endswith("]"):
            target += "[...]"
        old = self.value(target)
        value = self.fitting(old.shape, 2)
        if kind in ("fancy", "at") and not numpy.isscalar(self.value(value)):
            value = f"{value}.copy()"  # NumPy does not say what an overlap means here.
        if kind == "operate":
            operator = self.pick([*"+-*" * 3, "%", "&", "|"])
            self.cast(f"{target} {operator} {value}", old.dtype)
            self.add(f"{target} {operator}= {value}")
        elif kind == "out":
            call = f"np.{self.pick(PAIRED)}({self.fitting(old.shape, exactly=True)}, {value}"
            self.cast(call + ")", old.dtype)
            self.add(f"{call}, out={target})")
        elif kind == "at":
            self.cast(value, old.dtype)
            if numpy.ndim(self.value(value)):
                value = f"np.broadcast_to({value}, {old.shape})"  # Without this NumPy 2.5 may read past its end.
            self.names["trial"] = self.value(whole).copy()
            self.value(f"np.add.at(trial, np.s_[{key}], {value})")
            self.cast("trial", old.dtype)
            if not self.value(whole).flags.writeable:
                raise Unfit  # NumPy writes all the same.
            self.add(f"np.add.at({whole}, np.s_[{key}], {value})")
        else:
            self.cast(value, old.dtype)
            if old.ndim == 1 and numpy.shares_memory(old, self.value(value)) and (
                    old.strides != self.value(value).strides):
                value += ".copy()"  # NumPy goes by an overlap's start alone when there is one axis.
            self.add(f"{target} = {value}")

    def alias(self) -> None:
        self.define("v", self.view(self.pick(self.variables("v"))))

    def exchange(self) -> None:
        """Memory that both libraries see."""
        if self.chance(0.3):
            self.define("n", self.fresh(self.shape()).replace("np.", "numpy."))
        elif self.chance(0.6):
            self.define("n", f"numpy.asarray({self.view(self.pick(self.variables('v')))})")
        else:
            self.define("v", f"np.asarray({self.pick(self.variables('n'))})")

    def forget(self) -> None:
        self.add(f"del {self.pick(self.variables('vn')[2:])}")

    def read(self) -> None:
        name = self.pick(self.variables("vvnr"))
        shape = numpy.shape(self.names[name])
        is_element = shape and all(shape) and self.chance(0.3)
        self.lines.append(f"read({name}{[*map(self.random.randrange, shape)] if is_element else ''}, {name!r})")

    def write(self, statement: Callable[[], None]) -> None:
        for _ in range(20):
            try:
                return statement()
            except (Unfit, ValueError):  # The second is a choice from an empty range.
                continue


def program(seed: int) -> list[str]:
    """Its lines. `read(value, name)` marks where the libraries' values are compared."""
    writer = Writer(seed)
    statements = [*[writer.compute, writer.update] * 6, *[lambda: writer.define("r", writer.rounded())] * 2,
                  writer.create, writer.alias, writer.exchange, writer.forget, writer.read]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for statement in [writer.create] * 2 + writer.random.choices(statements, k=writer.random.randint(4, 14)):
            writer.write(statement)
    names = writer.variables("vnr")
    return writer.lines + [f"read({name}, {name!r})" for name in writer.random.sample(names, len(names))]
