"""Random loops, in the many forms that C allows, and what fills them."""

from collections.abc import Callable
from dataclasses import dataclass

from .expressions import Scope
from .indices import Index, constant
from .marks import assign, block, do_loop, for_loop, fresh, modified, move, plain, read, twin, while_loop, within
from .statements import Statements
from .storage import Array, Place, is_unsigned

INDEX_TYPES = ["int"] * 6 + ["long", "unsigned", "size_t", "short", "unsigned short"]


@dataclass
class Header:
    index: Index
    trips: int
    around: Callable[[list[str]], list[str]]
    may_continue: bool = True


class Nests(Statements):
    def bound(self, scope: Scope) -> Index:
        size = self.m if scope.loops and (self.n.high > 12 or self.chance(0.7)) else self.n
        outer = scope.loops[-1].natural() if scope.loops else size
        return self.one_of(
            (10, lambda: size),
            (2, lambda: self.small(2, 8)),
            (4 if self.settings and scope.trips < 50 else 0, lambda: self.rng.choice(self.settings)),
            (1, lambda: size // 2),
            (0.5, lambda: size.extreme("<", self.small(3, 8))),
            (3 if outer.high < 20 else 0, lambda: outer + self.rng.randint(0, 1)),
            (0.7 if self.n.high < 50 else 0, lambda: self.mapped(outer + 1 if scope.loops else self.small(0))),
            (0.5, lambda: self.from_data(scope.inner())))

    def start(self, scope: Scope) -> Index:
        outer = scope.loops[-1].natural() if scope.loops else self.m
        return self.one_of(
            (10, lambda: constant(0)),
            (3, lambda: self.small(1, 2)),
            (2, lambda: outer + self.rng.randint(0, 1)),
            (0.5, lambda: outer.bits("&", 1)),
            (0.5, lambda: self.mapped(outer)))

    def header(self, scope: Scope) -> Header:
        rng, type_ = self.rng, self.rng.choice(INDEX_TYPES)
        start, end = self.start(scope), self.bound(scope)
        step = rng.choice([constant(1)] * 6 + [constant(2), constant(3), self.step])
        form = rng.choices(["up", "down", "countdown", "wrap", "narrow", "while", "do", "doubling", "skipping"],
                           [14, 3, 1, 0.7, 0.5, 2, 1, 0.2, 0.3])[0]
        is_fixed = plain(end.text) == end.text  # an end that moves could be stepped over
        if form == "narrow" and not is_fixed:
            form = "up"
        if form == "down":
            type_ = rng.choice(["int", "long"])
        type_ = {"wrap": rng.choice(["unsigned", "size_t"]), "narrow": "unsigned char"}.get(form, type_)
        declared = form not in ("while", "do", "skipping") and self.chance(0.7)
        name = self.name("i") if declared else self.local("i", type_)
        i, changed = (name, name) if declared else (read(name), modified(name))

        def first(value: Index) -> str:
            return f"{type_} {name} = {value.text}" if declared else assign(name, value.text)

        def header(low: int, high: int, around: Callable[[list[str]], list[str]]) -> Header:
            index = Index(i, low, max(low, high), type_ in ("unsigned", "size_t"))
            return Header(index, end.high + 2, around, form not in ("while", "do"))

        def counted(low: int, high: int, value: Index, test: str, advance: str) -> Header:
            return header(low, high, lambda body: for_loop(first(value), test, advance, body))

        up = f"{changed}++" if step.high == 1 else f"{changed} += {step.text}"
        down = f"--{changed}" if step.high == 1 else f"{changed} -= {step.text}"
        below = f"{i} < {end.text}"
        if form == "down":
            return counted(start.low, end.high - 1, end.signed() + -1, f"{i} >= {start.signed().text}", down)
        if form == "countdown":
            return counted(0, end.high - 1, end, f"{changed}-- > 0", "")
        if form == "wrap":
            return counted(0, end.high - 1, end + -1, f"{i} < ({type_}){end.operand}", down)
        if form == "narrow":
            return counted(0, 255, constant(251), f"{i} != (unsigned char)({end.text} + 251)", f"{changed}++")
        if form == "doubling":
            return counted(1, end.high - 1, constant(1), below, f"{changed} *= 2")
        if form == "skipping":
            extra = block(f"if ({self.condition(Scope([Index(i, 0, max(end.high, start.high))]))})", [f"{changed}++;"])
            return header(start.low, end.high - 1, lambda body: for_loop(first(start), below, up, body + extra))
        if form == "do":
            return header(start.low, max(start.high, end.high - 1),
                          lambda body: [first(start) + ";", *do_loop(below, [*body, up + ";"])])
        if form == "while":
            shapes: list[tuple[str, list[str], list[str]]] = [
                (below, [], [up + ";"]), (below, [up + ";"], []), (f"{changed}++ < {end.text}", [], []),
                ("1", block(f"if ({i} >= {end.text})", ["break;"]), [up + ";"])]
            test, before, after = rng.choice(shapes)
            return header(start.low, end.high - 1 + (0 if after else step.high),
                          lambda body: [first(start) + ";", *while_loop(test, [*before, *body, *after])])
        tests = [below] * 6 + [f"{i} <= {end.text}", f"{end.text} > {i}", f"{i} + 1 < {end.text}",
                               f"2 * {i} < {end.text}", f"{below} && {i} < {self.invariant().natural().text}"]
        if self.chance(0.15):
            tests.append(f"{below} && {self.condition(Scope([Index(i, start.low, max(end.high, start.high))]))}")
        if start.high == 0 and step.high == 1 and is_fixed:
            tests.append(f"{i} != {end.text}")
        test = rng.choice(tests)
        if self.chance(0.03):
            seen = Scope([*scope.loops, Index(i, start.low, max(start.high, end.high + step.high))])
            return counted(start.low, end.high, start, f"{self.store(seen)[0].removesuffix(';')}, {test}", up)
        return counted(start.low, end.high - (" <= " not in test), start, test, up)

    def induction(self, scope: Scope, trips: int) -> tuple[str, list[str]]:
        """Adds a counter or a walking pointer to the scope. Returns what starts it and what advances it."""
        step = self.rng.choice([constant(1)] * 4 + [constant(2), constant(-1), self.step, self.stride, self.m])
        start = self.rng.choice([constant(0), self.invariant(), self.subscript(Scope(scope.loops[:-1]))])
        span = Index("", start.low + min(0, step.low) * trips, start.high + max(0, step.high) * trips)
        array = self.flat_array(self.targets if self.chance(0.7) else self.arrays)
        checked = ""
        if array and self.chance(0.4):
            lift = max(0, -span.low)
            array.reach(span + lift, 2)
            name = self.local("p", f"{array.type} *")
            self.walkers[name] = array.base
            checked = f"«({twin(within(0, span.high + lift, f'{name} - {array.base}'))},»{read(name)}«)»"
            scope.cursors += [Place(f"{checked}[{self.rng.choice([0, 0, 0, 1])}]", array.type) for _ in range(2)]
            first = f"{array.base} + {(start + lift).operand}"
        else:
            name = self.local("k", self.rng.choice(["int", "long"] + ["unsigned"] * (span.low >= 0)))
            scope.derived.append(Index(read(name), span.low, span.high, is_unsigned(self.locals[-1].type)))
            first = start.text
        advance = [f"{modified(name, '+')} += {step.signed().text};"]
        if array and step.text == "1" and self.chance(0.4):
            value, counter = self.value(Scope(scope.loops)), Index(f"{modified(name)}++", span.low, span.high)
            place = f"*{modified(name)}++" if checked else f"{array.base}[{array.reach(counter)}]"
            advance = [f"«{twin(checked)};»{self.setting(Place(place, array.type), value)}"]
        if self.risks(0.2):
            advance = block(f"if ({self.condition(scope.inner())})", advance)
        return assign(name, first) + ";", advance

    def previous(self, scope: Scope) -> tuple[str, list[str]]:
        """Adds a variable that holds the index of the iteration before."""
        name, i, first = self.local("k", "int"), scope.loops[-1], self.invariant()
        scope.derived.append(Index(read(name), min(i.low, first.low), max(i.high, first.high)))
        return assign(name, first.text) + ";", [assign(name, i.text) + ";"]

    def alternation(self, scope: Scope) -> tuple[str, list[str]]:
        """Adds a variable that goes back and forth between two values, or round more."""
        name = self.local("k", self.rng.choice(["int", "long", "unsigned char"]))
        change = self.rng.choice(["3 - @", "!@", "@ ^ 1", "@ ^ 2", "(@ + 1) % 2", "(@ + 1) % 3", "@ == 1 ? 2 : 1"])
        first = self.rng.choice([self.small(0, 3), self.invariant().bits("&", 3)])
        scope.derived.append(Index(read(name), 0, 3))
        update = "^" * ("^" in change)
        advance = [assign(name, change.replace("@", read(name, update)), update) + ";"]
        if self.risks(0.2):
            advance = block(f"if ({self.condition(scope.inner())})", advance)
        return assign(name, first.text) + ";", advance

    def loop(self, outer: Scope, shared: list[str] | None = None) -> list[str]:
        """`shared` advances an induction variable of the enclosing loop."""
        header, scope = self.header(outer), outer.inner()
        scope.loops.append(header.index)
        scope.trips *= header.trips
        scope.may_continue = header.may_continue
        if self.chance(0.85):
            scope.subscripts.clear()
        nested = len(scope.loops) < 3 and scope.trips < 300 and self.chance(0.35 if not outer.loops else 0.12)
        first, advance = "", shared or []
        deep = nested and self.chance(0.5)
        if not shared and self.chance(0.2):
            first, advance = self.induction(scope, header.trips * (10 if deep else 1))
        elif not shared and self.chance(0.03):
            first, advance = self.previous(scope)
        elif not shared and self.chance(0.05):
            first, advance = self.alternation(scope)
        count = self.rng.choice([0, 0, 1, 2] if nested else [1, 1, 2, 2, 3])
        parts: list[list[str]] = [self.statement(scope) for _ in range(count)]
        if nested:
            parts.append(self.loop(scope, advance if deep else None))
            parts += [self.statement(scope)] if self.chance(0.3) else []
        elif not self.chance(0.6):
            parts.append(self.store(scope))
        if advance and not (nested and deep):
            parts.insert(self.rng.choice([0, len(parts), len(parts)]), advance)
        return [first] * bool(first) + header.around([line for part in parts for line in part])

    def sweep(self, length: Index, body: Callable[[Index], list[str]], start: int = 0) -> list[str]:
        name = self.name("j")
        return for_loop(f"int {name} = {start}", f"{name} < {length.signed().text}", f"{name}++",
                        body(Index(name, start, max(start, length.high - 1))))

    def scratch(self, scope: Scope) -> list[str]:
        """Fills an array and reads it back, though perhaps more of it than was filled."""
        spare = self.flat_array([each for each in self.arrays if each not in self.targets])
        array = spare if spare and self.chance(0.75) else Array(self.name("tmp"), "unsigned", "flat", "local")
        length, lines = self.rng.choice([self.small(2, 4), self.m, self.width]), []
        if array is not spare:
            lines = [f"unsigned {array.name}[12] = {{0}};{fresh(array.name)}"]

        def at(index: Index) -> Place:
            return array.element(index, index, self.rng)

        def fill(j: Index) -> list[str]:
            line = [self.setting(at(j), f"{self.term(outside)} * 3u + {j.text}")]
            return block(f"if ({self.condition(Scope([*scope.loops, j]))})", line) if self.risks(0.15) else line

        def use(j: Index) -> list[str]:
            index = self.rng.choice([j, j, length - j + -1]).natural() if not self.risks(0.15) else j + 1
            return [f"{modified(total, '+')} += {at(index if index.high < 12 else j).load()};"]

        outside, total = Scope(scope.loops, scope.derived, scope.values), self.name("x")
        arrays, self.arrays = self.arrays, [each for each in self.arrays if each is not array]
        lines += self.sweep(length, fill, int(self.risks(0.1)))
        self.arrays = arrays
        if self.chance(0.2):
            to, source = (f"{array.base} + {array.reach(self.small(0, 2), 4)}" for _ in range(2))
            lines.append(move(to, source, f"{self.rng.randint(1, 4)} * sizeof({array.type})"))
        lines += [f"unsigned {total} = 0;{fresh(total)}", *self.sweep(length, use)]
        if self.chance(0.3):
            lines.append(f"{modified(total, '+')} += {at(self.small(0, 1)).load()};")
        return [*lines, self.setting(self.target(scope), f"{read(total)} / 2")]

    def own_slice(self, scope: Scope) -> list[str]:
        """Fills as much of a row as the data say, which may be more than it has."""
        flat = self.flat_array(self.targets)
        if not flat:
            return self.store(scope)
        array, length = flat, self.rng.choice([self.width, self.small(2, 8), constant(8)])
        row = (scope.loops[0] + self.rng.randint(0, 1)) * length

        def fill(column: Index) -> list[str]:
            place = array.element(row + column, column, self.rng)
            old = f" + {place.load()} / 2" if self.chance(0.3) else ""
            return [self.setting(place, f"(unsigned){scope.loops[0].operand} * 3u{old}")]

        if self.chance(0.5):
            return self.sweep(self.from_data(scope.inner()), fill)
        count = self.name("x")
        found = Index(count, 0, self.m.high)
        return [f"int {count} = 0;", *self.sweep(self.m, lambda j: block(
            f"if ({self.condition(Scope([*scope.loops, j]))})", [*fill(found), f"{count}++;"]))]

    def stream(self, scope: Scope) -> list[str]:
        """Stores to the neighbours that a constant table names, each in its own part or not."""
        array, table = self.rng.choice(self.targets), self.name("offsets") + "$"
        offsets = [self.rng.randint(-1, 2) for _ in range(3)]
        qualifier = self.rng.choice(["const ", ""])
        self.definitions[table] = [f"static {qualifier}int {table}[3] = {{{', '.join(map(str, offsets))}}};"]

        def push(q: Index) -> list[str]:
            offset = Index(f"{table}[{q.text}]", min(offsets), max(offsets))
            cell = self.flattened(scope).signed()
            index = self.rng.choice([(cell + offset) * self.small(2, 3) + q, cell * self.small(2, 4) + offset,
                                     (cell + offset + self.n) % (self.n + 1) * constant(3) + q])
            place = array.element(cell + offset if array.has_rows else index, q, self.rng)
            return [self.setting(place, f"(unsigned){cell.operand} * 3u + {q.text}")]

        return self.sweep(constant(3), push)

    def row_call(self, scope: Scope) -> list[str]:
        """Hands a stretch of an array to a function with a loop, or to the C library."""
        array = self.flat_array(self.targets + scope.views)
        if not array:
            return self.store(scope)
        length = self.rng.choice([self.m, self.width, self.small(1, 3)])
        start = self.variable(scope) * (self.small(1, 3) if self.risks(0.3) else length)
        row = f"{array.base} + ({array.reach(start, length.high + 1)})"
        if self.chance(0.25):
            size = f"{length.text} * sizeof({array.type})"
            return [f"«touch({twin(row)},{size},0,1,0);»memset({row}, 0, {size});"]
        place, following = Place("p[j]", array.type), Place("p[j + 1]", array.type)
        body = self.one_of((2, lambda: [self.setting(place, "x / 2 + j")]), (1, lambda: self.commuting(place, "x")),
                           (1, lambda: [self.setting(place, f"x * 3 + {following.load()} / 2")]))
        name = self.helper("row", f"void @({array.type} *p, int count, unsigned x)",
                           for_loop("int j = 0", "j < count", "j++", body))
        return [f"{name}({row}, {length.text}, {self.value(scope)});"]

    def branch(self, scope: Scope) -> list[str]:
        lines = block(f"if ({self.condition(scope)})", self.statement(scope.inner()))
        return lines + block("else", self.statement(scope.inner())) if self.chance(0.4) else lines

    def statement(self, scope: Scope) -> list[str]:
        return self.one_of(
            (20, lambda: self.simple(scope)),
            (3.5, lambda: self.branch(scope)),
            (1.5, lambda: self.jump(scope)),
            (0.7, lambda: self.check(scope)),
            (0.8 if scope.trips < 300 else 0, lambda: self.own_slice(scope)),
            (0.6 if scope.trips < 300 else 0, lambda: self.stream(scope)),
            (0.6, lambda: self.switch(scope)),
            (0.4, lambda: self.skip(scope)),
            (1 if len(scope.loops) == 1 else 0, lambda: self.scratch(scope)),
            (0.7 if scope.trips < 300 else 0, lambda: self.row_call(scope)))

    def pointer_loop(self, scope: Scope, array: Array) -> list[str]:
        name, start = self.name("p"), self.small(0, 2)
        array.reach(self.n + start, 2)
        scope.loops.append(Index(f"({name} - {array.base})", start.low, self.n.high + start.high))
        scope.cursors += [Place(f"(*{name})", array.type), Place(f"{name}[{int(self.risks(0.3))}]", array.type)]
        scope.trips, scope.may_continue = self.n.high, True
        return for_loop(f"{array.type} *{name} = {array.base} + {start.text}",
                        f"{name} {self.rng.choice(['<', '!='])} {array.base} + n + {start.text}", f"{name}++",
                        self.statement(scope) + self.store(scope))

    def nest(self) -> list[str]:
        self.targets = self.rng.sample(self.arrays, self.rng.choice([1, 1, 2]))
        scope, array = Scope(exit_label=self.name("done")), self.flat_array(self.targets)
        before = self.setting_change(scope) if self.chance(0.3) else []
        before += self.scalar_pointer(scope) if self.chance(0.08) else []
        before += self.view(scope) if self.chance(0.25) else []
        before += self.setting_change(scope) if self.settings and self.chance(0.3) else []
        lines = self.pointer_loop(scope, array) if array and self.chance(0.05) else self.loop(scope)
        if any(f"goto {scope.exit_label};" in line for line in lines):
            lines.append(f"{scope.exit_label}:;")
        test = self.rng.choice([self.condition(Scope()), f"{self.invariant().text} >= {self.invariant().text}"])
        return before + (block(f"if ({test})", lines) if self.chance(0.1) else lines)
