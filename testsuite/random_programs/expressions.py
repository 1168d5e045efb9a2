"""Random subscripts, places, values and conditions, over what is in scope."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random
from typing import TypeVar

from .indices import Index, constant
from .marks import read, within
from .storage import TYPES, Array, Place, TooLarge, is_unsigned

T = TypeVar("T")
MOST_CHOICES = 90


@dataclass
class Scope:
    loops: list[Index] = field(default_factory=list)  # the loops' indices, outermost first
    derived: list[Index] = field(default_factory=list)  # induction variables and named subscripts
    values: list[Place] = field(default_factory=list)  # scalars that this iteration has set
    cursors: list[Place] = field(default_factory=list)  # what walking pointers point to
    subscripts: dict[str, tuple[Index, Index]] = field(default_factory=dict)  # the usual one for each array
    views: list[Array] = field(default_factory=list)
    trips: int = 1  # the most that the body can run, all told
    may_continue: bool = False
    exit_label: str = ""

    def inner(self) -> "Scope":
        return replace(self, loops=[*self.loops], derived=[*self.derived], values=[*self.values],
                       cursors=[*self.cursors], views=[*self.views], subscripts={**self.subscripts})


class Expressions:
    """`risk` scales the chance of each choice that tends to make a dependence."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.choices_left = MOST_CHOICES
        self.taste: dict[object, float] = {}
        self.risk = rng.choice([0.3, 0.6, 1.0, 1.6])
        self.size_type = rng.choice(["int", "int", "int", "long", "unsigned", "size_t"])
        self.n = Index("n", 0, rng.choice([9, 9, 12, 12, 12, 40, 270]), is_unsigned(self.size_type))
        self.m = Index("m", 0, rng.choice([4, 7]), is_unsigned(self.size_type))
        self.width, self.step = Index("w", 1, self.m.high + 1), Index("step", 1, 3)
        self.stride, self.shift = Index("stride", -2, 3), Index("d", -3, self.m.high + 2)
        self.map_length = self.n.high + 3
        self.uses_map = False
        self.settings: list[Index] = []  # sizes that the function works out, and may change
        self.definitions: dict[str, list[str]] = {}
        common = rng.choice(["unsigned", "unsigned", "double", *TYPES])
        self.arrays = [self.new_array(name, common) for name in "abce"[:rng.randint(2, 4)]]
        self.targets = self.arrays[:1]
        self.scalars = [Place(name + rng.choice(["", "", "", "$"]), rng.choice(["unsigned", common, *TYPES]))
                        for name in ("s", "t", "u", "v")]

    def new_array(self, name: str, common: str) -> Array:
        layout = self.rng.choice(["flat"] * 9 + ["cells", "grid", "grid", "vla", "rows"])
        homes = {"vla": ["parameter"], "rows": ["parameter", "field", "pointer"]}.get(
            layout, ["parameter"] * 4 + ["field", "pointer", "global", "global", "local"])
        type_ = "unsigned" if layout == "cells" else common if self.chance(0.8) else self.rng.choice(TYPES)
        return Array(name, type_, layout, self.rng.choice(homes))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def risks(self, probability: float) -> bool:
        return self.chance(probability * self.risk)

    def one_of(self, *choices: tuple[float, Callable[[], T]]) -> T:
        """Each program has its own taste among the choices, so that rare ones meet each other."""
        self.choices_left -= 1
        if self.choices_left < 0:
            raise TooLarge
        for _, make in choices:
            if make.__code__ not in self.taste:
                self.taste[make.__code__] = self.rng.choice([0.2, 0.5, 1, 1, 1, 2, 6])
        weights = [weight * self.taste[make.__code__] for weight, make in choices]
        return self.rng.choices([make for _, make in choices], weights)[0]()

    def small(self, low: int = 1, high: int = 4) -> Index:
        return constant(self.rng.randint(low, high))

    def helper(self, name: str, head: str, body: list[str]) -> str:
        """Defines a function, which `head` calls @, and returns its name."""
        name = f"{name}{len(self.definitions)}$"
        self.definitions[name] = [f"static {head.replace('@', name)}", "{", *(f"    {line}" for line in body), "}"]
        return name

    def invariant(self) -> Index:
        if self.settings and self.chance(0.3):
            return self.rng.choice(self.settings)
        return self.rng.choice([self.small(0), self.small(), self.small(1, 9), self.n, self.m, self.shift])

    def variable(self, scope: Scope) -> Index:
        if scope.derived and self.chance(0.5):
            return self.rng.choice(scope.derived)
        return self.rng.choice(scope.loops) if scope.loops else self.invariant()

    def map_entry(self, index: Index) -> Place:
        self.uses_map = True
        index = index.natural()
        if index.high >= self.map_length:
            index %= constant(self.map_length)
        return Place(f"map[{within(0, self.map_length - 1, index.text)}]", "int")

    def mapped(self, index: Index) -> Index:
        return Index(read(self.map_entry(index).text), 0, self.map_length - 1)

    def from_data(self, scope: Scope) -> Index:
        bins = self.rng.choice([2, 5, 8])
        return Index(f"{self.source(scope).load()} % {bins}", 0, bins - 1, unsigned=True, atomic=False)

    def called(self, index: Index) -> Index:
        settings, self.settings = self.settings, []
        result = self.distorted(Index("x", index.low, index.high), Scope(), closed=True)
        self.settings = settings
        name = self.helper("at", "int @(int x, int n, int m, int d, int stride, int w)", [f"return {result.text};"])
        return Index(f"{name}({index.text}, n, m, d, stride, w)", result.low, result.high)

    def distorted(self, i: Index, scope: Scope, closed: bool = False) -> Index:
        """A function of an index, which may or may not be one to one. If `closed`, it reads no memory."""
        rng, risk, reads = self.rng, self.risk, 0 if closed else 1
        n = replace(self.n, unsigned=False) if closed else self.n
        return self.one_of(
            (5, lambda: i + rng.randint(-2, 3)),
            (2, lambda: i + self.invariant()),
            (1, lambda: i - self.invariant()),
            (3, lambda: self.small(2) * i + rng.randint(0, 3)),
            (2, lambda: n - i + rng.randint(-1, 0)),
            (2, lambda: i * rng.choice([self.stride, self.width, self.m])),
            (risk, lambda: i // rng.randint(2, 3)),
            (risk, lambda: (i + self.small(0)) % rng.choice([self.small(2, 12), self.width, n + 1])),
            (risk, lambda: i.bits(rng.choice(["&", "^", "|", ">>"]), rng.choice([1, 1, 2, 3, 7]))),
            (risk, lambda: (i + rng.randint(-2, 2)).extreme(rng.choice("<>"), self.invariant())),
            (risk, lambda: (i + 1).either(f"{i.text} {rng.choice(['<', '!=', '=='])} {(n + -1).text}", self.small(0))),
            (0.6, lambda: (i * constant(rng.choice([1, 1, 32, 64, 3])) + rng.choice([0, 125, 250, -3])).narrowed(
                rng.choice(["unsigned char", "signed char"]))),
            (0.3, lambda: Index(f"((unsigned){i.operand} * {rng.choice([1 << 30, 1 << 29, 3 << 28])}u >> 28)", 0, 15)),
            (0.3, lambda: (i.natural() + 1).spelled(f"((unsigned){i.natural().operand} - 4294967295u)")),
            (0.4 if i.high < 20 else 0, lambda: rng.choice([i * i, i * (i + 1) // 2, i * (n - i)])),
            (0.3, lambda: Index(f"abs({(i.signed() - self.small()).text})", 0, max(i.high, 4 - i.low))),
            (2 * reads, lambda: self.mapped(i)),
            (0.7 * reads, lambda: self.called(i)),
            (0.5 * reads, lambda: i + self.variable(scope)))

    def flattened(self, scope: Scope) -> Index:
        order = scope.loops[::-1] if self.chance(0.2) else scope.loops
        index = order[0]
        for inner in order[1:]:
            exact = constant(max(1, inner.high + self.rng.choice([1, 1, 1, 0, 2])))
            index = index * self.rng.choice([self.m, self.m, self.n, self.width, exact, exact]) + inner
        return index

    def subscript(self, scope: Scope) -> Index:
        if self.risks(0.05):
            return self.invariant()
        index = self.flattened(scope) if len(scope.loops) > 1 and self.chance(0.65) else self.variable(scope)
        for probability in (0.45, 0.1):
            if self.chance(probability):
                index = self.distorted(index, scope)
        return index

    def coordinates(self, array: Array, scope: Scope) -> tuple[Index, Index]:
        if not array.has_rows:
            return self.subscript(scope), self.variable(scope)
        pair = [*scope.loops[-2:], self.small(0), self.small(0)][:2]
        self.rng.shuffle(pair)
        row, column = (self.distorted(each, scope) if self.chance(0.2) else each for each in pair)
        return row, column

    def element(self, array: Array, scope: Scope) -> Place:
        """Mostly the array's usual element, or a near miss, so that verdicts are close calls."""
        if array.name not in scope.subscripts or self.risks(0.1) or array not in self.targets and self.chance(0.5):
            pair = self.coordinates(array, scope)
            scope.subscripts.setdefault(array.name, pair)
            return array.element(*pair, self.rng)
        row, column = scope.subscripts[array.name]
        if self.risks(0.25):
            nudge = self.rng.choice([constant(1), constant(-1), self.small(), self.invariant()])
            row, column = (row, column + nudge) if array.has_rows and self.chance(0.5) else (row + nudge, column)
        return array.element(row, column, self.rng)

    def source(self, scope: Scope) -> Place:
        if scope.cursors and self.chance(0.3):
            return self.rng.choice(scope.cursors)
        return self.element(self.rng.choice(self.arrays + scope.views), scope)

    def target(self, scope: Scope) -> Place:
        if scope.cursors and self.chance(0.5):
            return self.rng.choice(scope.cursors)
        return self.element(self.rng.choice(self.targets + scope.views), scope)

    def flat_array(self, among: list[Array]) -> Array | None:
        flat = [array for array in among if array.layout == "flat"]
        return self.rng.choice(flat) if flat else None

    def fetched(self, scope: Scope) -> str:
        array = self.flat_array(self.arrays)
        if not array:
            return self.source(scope).load()
        offset = self.rng.randint(0, 1)
        name = self.helper("get", f"unsigned @(const {array.type} *p, long x)",
                           [f"return {Place(f'p[x + {offset}]', array.type).load()};"])
        return f"{name}({array.base}, {array.reach(self.usual(array, scope), offset + 1)})"

    def usual(self, array: Array, scope: Scope) -> Index:
        return scope.subscripts.setdefault(array.name, self.coordinates(array, scope))[0]

    def term(self, scope: Scope) -> str:
        return self.one_of(
            (8, lambda: self.source(scope).load()),
            (2, lambda: f"(unsigned){self.variable(scope).operand}"),
            (6 if scope.values else 0, lambda: self.rng.choice(scope.values).load()),
            (0.4 * self.risk, lambda: self.rng.choice(self.scalars).load()),
            (0.5, lambda: self.fetched(scope)),
            (0.3, lambda: self.mixed(self.term(scope))))

    def mixed(self, value: str) -> str:
        """Passes a value through a function without effects."""
        own = f"mix{len(self.definitions)}$"
        name = self.helper("mix", "unsigned @(unsigned x)", self.rng.choice([
            ["x ^= x >> 3;", "return x * 9u + 2;"],
            [f"return x % 4 ? {own}(x - 1) * 3 : x / 2;"],
            ["static const unsigned table[] = {4, 9, 2};", "return table[x % 3];"],
            ["struct cell both = {x, {1, 2}, x / 2}, copy = both;", "return copy.v[x % 3] + copy.y;"],
            ["return (unsigned)sqrt(x % 1000);"]]))
        return f"{name}({value})"

    def value(self, scope: Scope) -> str:
        """An unsigned. No form is a commutative update of one of its terms."""
        return self.one_of(
            (3, lambda: f"{self.term(scope)} * 3u + 1"),
            (4, lambda: f"{self.term(scope)} * 5u + ({self.term(scope)} >> 1)"),
            (1, lambda: f"({self.condition(scope)} ? {self.term(scope)} / 2 : 7u - {self.term(scope)})"),
            (0.3, lambda: self.mixed(self.term(scope))))

    def condition(self, scope: Scope) -> str:
        rng, i = self.rng, self.variable(scope)
        return self.one_of(
            (4, lambda: f"{self.source(scope).load()} % {rng.randint(2, 4)} {rng.choice(['==', '!='])} 1"),
            (2, lambda: f"{i.operand} % {rng.randint(2, 3)} {rng.choice(['==', '!='])} {rng.randint(0, 1)}"),
            (3, lambda: f"{i.text} {rng.choice(['<', '>', '==', '!=', '>=', '<='])} "
                        f"{rng.choice([self.invariant(), self.n + -1, self.n // 2, self.variable(scope)]).text}"),
            (2, lambda: f"{rng.choice([self.shift, self.stride, self.m]).text} > {rng.randint(0, 2)}"),
            (1.2, lambda: f"({self.condition(scope)} {rng.choice(['&&', '||'])} {self.condition(scope)})"),
            (0.3, lambda: f"!({self.condition(scope)})"))
