"""Types, and the arrays of a program in their several layouts.

Every value is a small whole number or an unsigned one, so nothing overflows and sums are exact in any order.
"""

from dataclasses import dataclass, field
from random import Random

from .indices import Index
from .marks import for_loop, fresh, read, within

TYPES = ["unsigned", "int", "long", "double", "float", "unsigned char", "unsigned short", "unsigned long"]
NOISE = 6000
CALLS = 3


class TooLarge(Exception):
    """The program, or one of its arrays, has outgrown its limit."""


def is_real(type_: str) -> bool:
    return type_ in ("double", "float")


def is_unsigned(type_: str) -> bool:
    return type_.startswith("unsigned") or type_ == "size_t"


def noise_of(type_: str) -> str:
    return "noise_" + type_.replace(" ", "_")


@dataclass(frozen=True)
class Place:
    text: str
    type: str

    def load(self) -> str:
        """Its value, as an unsigned."""
        return read(self.text) if self.type == "unsigned" else f"(unsigned){read(self.text)}"

    def fitted(self, value: str) -> str:
        """An unsigned value, made safe to store or add here."""
        return value if is_unsigned(self.type) else f"({self.type})(({value}) % 61)"


@dataclass
class Array:
    """`layout` is flat, cells, grid, vla or rows. `home` is parameter, field, pointer (a global), global or local."""

    name: str
    type: str
    layout: str
    home: str
    low: int = 0
    high: int = 0
    columns: int = 1
    used: bool = False

    @property
    def is_pointer(self) -> bool:
        return self.home not in ("global", "local")

    @property
    def has_rows(self) -> bool:
        return self.layout in ("grid", "vla", "rows")

    @property
    def base(self) -> str:
        return {"field": f"all->{self.name}", "pointer": f"{self.name}$", "global": f"{self.name}$"}.get(
            self.home, self.name)

    def reach(self, index: Index, length: int = 1) -> str:
        """Makes room for `length` elements from an index, and returns the subscript."""
        if not self.is_pointer or self.has_rows:
            index = index.natural()
        self.used = True
        self.low, self.high = min(self.low, index.low), max(self.high, index.high + length - 1)
        return within(index.low, index.high, index.text)

    def element(self, row: Index, column: Index, rng: Random) -> Place:
        text = f"{self.base}[{self.reach(row)}]"
        if self.has_rows:
            column = column.natural()
            self.columns = max(self.columns, column.high + 1)
            text += f"[{within(column.low, column.high, column.text)}]"
        elif self.layout == "cells":
            text += rng.choice([".x", ".x", ".y", ".v[1]", f".v[(unsigned){column.operand} % 3]"])
        elif rng.random() < 0.08:
            text = f"(*({self.base} + ({self.reach(row)})))"
        return Place(text, self.type)

    @property
    def element_type(self) -> str:
        return "struct cell" if self.layout == "cells" else self.type

    @property
    def row_size(self) -> int:
        return 5 if self.layout == "cells" else self.columns

    def declarator(self, name: str) -> str:
        columns = {"grid": f"[{self.columns}]", "vla": f"[w + {self.columns - 1}]"}.get(self.layout, "")
        if not self.is_pointer:
            return f"{self.element_type} {name}[{self.high + 1}]{columns}"
        pointer = f"**{name}" if self.layout == "rows" else f"(*{name}){columns}" if columns else f"*{name}"
        return f"{self.element_type} {pointer}"


@dataclass
class View(Array):
    """A local pointer into one of several flat arrays, each at an offset that is never negative."""

    origins: list[tuple[Array, Index]] = field(default_factory=list)

    def reach(self, index: Index, length: int = 1) -> str:
        index = index.natural()
        for array, offset in self.origins:
            array.reach(offset + index, length)
        return within(index.low, index.high, index.text)


def filling(name: str, type_: str, count: int, rng: Random) -> str:
    if count > NOISE - 100:
        raise TooLarge
    return f"memcpy({name}, {noise_of(type_)} + {rng.randrange(100)}, {count} * sizeof({type_}));"


def printing(name: str, type_: str, count: int) -> str:
    return f"fwrite({name}, sizeof({type_}), {count}, stdout);"


def local_definition(array: Array, rng: Random) -> list[str]:
    return [f"{array.declarator(array.name)};{fresh(array.name)}",
            filling(array.name, array.type, (array.high + 1) * array.row_size, rng)]


@dataclass
class Block:
    """The memory that the caller provides for an array. Other arrays of its kind may be pointed into it."""

    owner: Array
    name: str
    count: int
    origin: int = 0
    tables: list[str] = field(default_factory=list)

    def pointer_for(self, array: Array, shift: int, widest: int, rng: Random) -> str:
        """Grows to hold `array`, `shift` rows from the origin, and returns the pointer to pass."""
        row_size = array.row_size + (widest if array.layout == "vla" else 0)
        start = self.origin + shift * array.row_size
        self.count = max(self.count, start + (array.high + 1) * row_size)
        address = f"{self.name} + {start}" if start else self.name
        if array.layout == "rows":
            return self.table_for(array, address, rng)
        return address if array.layout == "flat" else f"(void *)({address})"

    def table_for(self, array: Array, address: str, rng: Random) -> str:
        name, rows = f"{self.name}_rows{len(self.tables)}", array.high + 1
        row = rng.choice(["r", "r", "r", f"({rows - 1} - r)", "(r / 2)", "(r % 3)"])
        pitch = array.columns if rng.random() < 0.85 else max(1, array.columns // 2)
        self.tables += [f"{array.type} **{name} = malloc({rows} * sizeof *{name});",
                        *for_loop("int r = 0", f"r < {rows}", "r++", [f"{name}[r] = {address} + {row} * {pitch};"])]
        return name

    def definition(self, rng: Random) -> list[str]:
        type_ = self.owner.type
        if self.owner.home == "global":
            first = f"{type_} *{self.name} = ({type_} *){self.owner.base};"
        elif self.owner.layout == "flat" and rng.random() < 0.25:
            first = f"{rng.choice(['static ', ''])}{type_} {self.name}[{self.count}];"
        else:
            first = f"{type_} *{self.name} = malloc({self.count} * sizeof({type_}));"
        return [first, filling(self.name, type_, self.count, rng), *self.tables]
