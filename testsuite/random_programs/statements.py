"""Random statements without loops of their own: stores, updates and their near misses, calls and jumps."""

from random import Random

from .expressions import Expressions, Scope
from .indices import Index
from .marks import ORDERED, assign, block, fresh, modified, move, plain, read
from .storage import Place, View, is_real, is_unsigned


class Statements(Expressions):
    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.locals: list[Place] = []  # declared at the top of the function, beside `scalars`
        self.walkers: dict[str, str] = {}  # from each pointer among them to the array that it walks
        self.names = 0

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def local(self, stem: str, type_: str) -> str:
        self.locals.append(Place(self.name(stem), type_))
        return self.locals[-1].text

    def setting(self, place: Place, value: str) -> str:
        return assign(place.text, place.fitted(value)) + ";"

    def store(self, scope: Scope) -> list[str]:
        return [self.setting(self.target(scope), self.value(scope))]

    def temporary(self, scope: Scope) -> list[str]:
        """Sets a scalar for later statements, though perhaps not on every path."""
        scalar = self.rng.choice(self.scalars)
        lines = [self.setting(scalar, self.value(scope))]
        if self.chance(0.2):
            lines = [self.out_parameter(scalar, scope)]
        elif self.risks(0.3):
            condition = self.condition(scope)
            lines = block(f"if ({condition})", lines)
            if self.chance(0.4):
                other = self.rng.choice(["else", f"if (!({condition}))", f"else if ({self.condition(scope)})"])
                lines += block(other, [self.setting(scalar, self.value(scope))])
            elif self.chance(0.5):
                return lines + block(f"if ({condition})", [self.setting(self.target(scope), f"{scalar.load()} / 2")])
        if self.chance(0.8):
            scope.values.append(scalar)
        return lines

    def declaration(self, scope: Scope) -> list[str]:
        name = self.name("x")
        if self.chance(0.5):
            index = self.subscript(scope)
            scope.derived.append(Index(name, index.low, index.high))
            return [f"{self.rng.choice(['int', 'long', 'const int'])} {name} = {index.text};"]
        line = f"unsigned {name} = {self.value(scope)};{fresh(name)}"
        scope.values.append(Place(name, "unsigned"))
        return [line]

    def view(self, scope: Scope) -> list[str]:
        """Declares a pointer into an array, or into one of two."""
        first = self.flat_array(self.targets + scope.views)
        if not first:
            return []
        second = self.flat_array([each for each in self.arrays if each.type == first.type])
        row = self.variable(scope) * self.rng.choice([self.m, self.width, self.small(1, 8)])
        origins = [(array, self.rng.choice([self.small(0, 2), self.invariant(), *[row] * len(scope.loops)]).natural())
                   for array in [first] + ([second] if second and self.chance(0.3) else [])]
        view = View(self.name("q"), first.type, "flat", "parameter", origins=origins)
        view.reach(self.small(0, 0))
        pointers = [f"{array.base} + {offset.operand}" for array, offset in origins]
        value = pointers[0] if len(pointers) == 1 else f"{self.condition(scope)} ? {pointers[0]} : {pointers[1]}"
        scope.views.append(view)
        return [f"{view.declarator(view.name)} = {value};"]

    def scalar_pointer(self, scope: Scope) -> list[str]:
        """Declares a pointer to one of two scalars."""
        first, name = self.rng.choice(self.scalars), self.name("r")
        second = self.rng.choice([each for each in self.scalars if each.type == first.type])
        line = f"{first.type} *{name} = {self.condition(scope)} ? &{first.text} : &{second.text};"
        scope.cursors.append(Place(f"(*{name})", first.type))
        return [line]

    def setting_change(self, scope: Scope) -> list[str]:
        """Sets a size, in a way that the analysis may or may not see through."""
        if not self.settings or not scope.loops and self.chance(0.3):
            name = self.name("h") + self.rng.choice(["", "", "$"])
            self.locals.append(Place(name, "int"))
            self.settings.append(Index(read(name), 0, max(self.n.high, 12)))
        size = self.rng.choice(self.settings)
        name = plain(size.text)
        options = [self.small(0, 8), self.n, self.n // 2, self.m, self.m + 1, self.width, self.variable(scope)]
        value = self.rng.choice([each for each in options if each.low >= 0 and each.high <= size.high])
        if self.chance(0.2):
            setter = self.helper("resize", "void @(int *out, int x)", [assign("*out", "x") + ";"])
            return [f"{setter}(&{name}, {value.text});"]
        line = [assign(name, value.text) + ";"]
        return block(f"if ({self.condition(scope)})", line) if self.chance(0.25) else line

    def copy(self, scope: Scope) -> list[str]:
        """Copies a whole struct or the bytes of an element, or stores one byte."""
        array = self.rng.choice(self.targets)
        if array.layout == "cells":
            to, source = (f"{array.base}[{array.reach(self.usual(array, scope) + self.rng.randint(0, int(i)))}]"
                          for i in (0, self.risks(0.5)))
            return [assign(to, read(source)) + ";"]
        place, other = self.element(array, scope), self.element(array, scope)
        if is_unsigned(array.type) and self.chance(0.5):
            byte = f"((unsigned char *)&{place.text})[{self.rng.choice(['0', f'sizeof({array.type}) - 1'])}]"
            return [assign(byte, self.value(scope)) + ";"]
        return [move(f"&{place.text}", f"&{other.text}", f"sizeof({array.type})")]

    def logical(self, scope: Scope) -> list[str]:
        name, operator = self.local("all", self.rng.choice(["int", "_Bool"])), self.rng.choice(["&&", "||"])
        kind = "a" if operator == "&&" else "o"
        sides = [read(name, kind), f"({self.condition(scope)})"]
        self.rng.shuffle(sides)
        return [assign(name, f" {operator} ".join(sides), kind) + ";"]

    def inside_expression(self, scope: Scope) -> list[str]:
        """An assignment whose value is used, or that only one arm of an operator makes."""
        scalar, name = self.rng.choice(self.scalars), self.name("x")
        change = self.rng.choice([assign(scalar.text, scalar.fitted(self.value(scope))), f"{modified(scalar.text)}++"])
        value = self.rng.choice([f"(unsigned)({change})", f"{self.condition(scope)} && ({change})",
                                 f"{self.condition(scope)} ? (unsigned)({change}) : 2u"])
        return [f"unsigned {name} = {value};", self.setting(self.target(scope), f"{name} / 2")]

    def out_parameter(self, place: Place, scope: Scope) -> str:
        out = Place("*out", place.type)
        body = self.one_of(
            (3, lambda: [self.setting(out, "x / 2")]),
            (self.risk, lambda: [*block("if (x % 3 == 0)", ["return;"]), self.setting(out, "x / 2")]),
            (1, lambda: self.commuting(out, "x")))
        name = self.helper("set", f"void @({place.type} *out, unsigned x)", body)
        return f"{name}(&{place.text}, {self.value(scope)});"

    def extreme(self, place: Place, value: str, companion: list[str]) -> list[str]:
        relation = self.rng.choice(["<", ">", "<=", ">="])
        kind, name = relation[0], self.name("x")
        old, first = read(place.text, kind), f"{place.type} {name} = {place.fitted(value)};"
        if companion or self.chance(0.5):
            return [first, *block(f"if ({name} {relation} {old})", [assign(place.text, name, kind) + ";", *companion])]
        forms = [f"{name} {relation} {old} ? {name} : {old}", f"{old} {relation} {name} ? {old} : {name}"]
        if is_real(place.type):
            forms.append(f"{'fmin' if kind == '<' else 'fmax'}({old}, {name})")
        return [first, assign(place.text, self.rng.choice(forms), kind) + ";"]

    def commuting(self, place: Place, value: str) -> list[str]:
        if self.chance(0.2):
            return self.extreme(place, value, [])
        operator = self.rng.choice("+" if is_real(place.type) else "++++-^|&*" if is_unsigned(place.type) else "+++-^|")
        kind = "+" if operator == "-" else operator
        operand = f"({value} | 1)" if operator == "*" else f"({place.fitted(value)})"
        old = read(place.text, kind)
        return [self.one_of(
            (5, lambda: f"{modified(place.text, kind)} {operator}= {operand};"),
            (2, lambda: assign(place.text, f"{old} {operator} {operand}", kind) + ";"),
            (operator != "-", lambda: assign(place.text, f"{operand} {operator} {old}", kind) + ";"),
            (operator == "+", lambda: f"++{modified(place.text, kind)};"))]

    def near_miss(self, place: Place, scope: Scope) -> list[str]:
        """Looks like a reduction, but depends on the order."""
        old, value = read(place.text), place.fitted(self.value(scope))
        add = f"{modified(place.text, '+')} += {value};"
        return self.one_of(
            (not is_real(place.type), lambda: [assign(place.text, f"({value}) - {old}") + ";"]),
            (1, lambda: [self.setting(place, f"{place.load()} * 2 + {self.term(scope)} % 8")]),
            (1, lambda: block(f"if ({old} < 90)", [add])),
            (1, lambda: [add, self.setting(self.target(scope), f"{place.load()} / 2")]),
            (1, lambda: [add, *self.commuting(place, "3u")]),
            (1, lambda: [f"{modified(place.text, '+')} += {place.fitted(place.load())};"]),
            (1, lambda: [assign(place.text, f"(unsigned char)(unsigned){old} / 2 + ({value})") + ";"]),
            (1, lambda: [add, *block(f"if ({self.condition(scope)})", [assign(place.text, "1") + ";"])]),
            (1, lambda: block(f"if (({value}) > {old})", [assign(place.text, f"({value}) / 2") + ";"])),
            (1, lambda: self.extreme(place, self.value(scope), self.store(scope))),
            (1, lambda: self.extreme(place, self.value(scope), self.commuting(self.rng.choice(self.scalars), "1u"))))

    def update(self, scope: Scope) -> list[str]:
        array = self.rng.choice(self.targets)
        place = self.one_of(
            (4, lambda: self.rng.choice(self.scalars)),
            (3, lambda: self.target(scope)),
            (1, lambda: array.element(self.invariant(), self.small(0), self.rng)),
            (1, lambda: array.element(self.from_data(scope), self.small(0), self.rng)),
            (1, lambda: array.element(self.mapped(self.variable(scope)), self.small(0), self.rng)))
        return self.near_miss(place, scope) if self.risks(0.15) else self.commuting(place, self.value(scope))

    def argmax(self, scope: Scope) -> list[str]:
        where = assign(self.local("at", "long"), self.variable(scope).text) + ";"
        companion = block(f"if ({self.condition(scope)})", [where]) if self.risks(0.15) else [where]
        return self.extreme(self.rng.choice(self.scalars), f"{self.term(scope)} % 7", companion)

    def flag(self, scope: Scope) -> list[str]:
        place = self.rng.choice(self.scalars)
        return block(f"if ({self.condition(scope)})", [assign(place.text, self.small(0, 1).text) + ";"])

    def call(self, scope: Scope) -> list[str]:
        array = self.flat_array(self.targets)
        if not array or self.chance(0.3):
            return [self.out_parameter(self.target(scope), scope)]
        offset = self.rng.randint(0, 1)
        place, first = Place(f"p[at + {offset}]", array.type), Place("p[at]", array.type)
        body = self.one_of(
            (2, lambda: [self.setting(place, "x / 2")]),
            (1, lambda: ["p += at;", self.setting(Place(f"p[{offset}]", place.type), "x / 2")]),
            (1, lambda: [self.setting(place, f"x * 3 + {first.load()} / 2")]),
            (2, lambda: self.commuting(place, "x")))
        shared = [scalar for scalar in self.scalars if scalar.text.endswith("$")]
        if shared and self.chance(0.4):
            scalar = self.rng.choice(shared)
            body += self.commuting(scalar, "x") if self.chance(0.5) else [self.setting(scalar, "x / 2")]
        name = self.helper("put", f"void @({array.type} *p, long at, unsigned x)", body)
        return [f"{name}({array.base}, {array.reach(self.usual(array, scope), 2)}, {self.value(scope)});"]

    def swap(self, scope: Scope) -> list[str]:
        first, second, name = self.target(scope), self.target(scope), self.name("x")
        return [f"unsigned {name} = {first.load()};", self.setting(first, f"{second.load()} / 2"),
                self.setting(second, f"{name} / 2")]

    def remap(self, scope: Scope) -> list[str]:
        entry = self.map_entry(self.variable(scope))
        return [assign(entry.text, f"({self.value(scope)}) % {self.map_length}") + ";"]

    def jump(self, scope: Scope) -> list[str]:
        action = self.one_of(
            (6 if scope.may_continue else 0, lambda: "continue;"),
            (self.risk, lambda: "«ordered(1);»break;"),
            (self.risk / 2, lambda: f"«ordered({len(scope.loops)});»goto {scope.exit_label};"),
            (self.risk / 3, lambda: f'{ORDERED}printf("%u\\n", {self.term(scope)});'))
        condition = self.condition(scope) if action == "continue;" else f"{self.source(scope).load()} % 7 == 1"
        return block(f"if ({condition})", [action])

    def check(self, scope: Scope) -> list[str]:
        """A check of the data that stops the program, and shows what the loop has done by then."""
        condition = f"{self.source(scope).load()} % {self.rng.choice([13, 61, 251, 1009])} == {self.small(5, 12).text}"
        seen = self.rng.choice([self.target(scope), self.source(scope), *self.scalars])
        return block(f"if ({condition})", [f'{ORDERED}printf("stop %u\\n", {seen.load()});', "exit(0);"])

    def simple(self, scope: Scope) -> list[str]:
        return self.one_of(
            (9, lambda: self.store(scope)),
            (4, lambda: self.update(scope)),
            (3, lambda: self.temporary(scope)),
            (1.5, lambda: self.declaration(scope)),
            (1.5, lambda: self.call(scope)),
            (0.7, lambda: self.argmax(scope)),
            (0.5, lambda: self.flag(scope)),
            (0.4, lambda: self.swap(scope)),
            (1.2, lambda: self.view(scope) + self.store(scope)),
            (0.6, lambda: self.copy(scope)),
            (0.3, lambda: self.logical(scope)),
            (0.4, lambda: self.inside_expression(scope)),
            (0.3 if self.settings else 0, lambda: self.setting_change(scope)),
            (0.2, lambda: self.remap(scope)))

    def switch(self, scope: Scope) -> list[str]:
        selector = f"{self.term(scope)} % 4"
        body: list[str] = []
        for label in self.rng.sample(["case 0:", "case 1:", "case 2:", "default:"], self.rng.randint(2, 3)):
            ending = self.rng.choice(["break;", "break;", "break;", ";", "continue;" if scope.may_continue else ";"])
            body += block(label, [*self.simple(scope.inner()), ending])
        return block(f"switch ({selector})", body)

    def skip(self, scope: Scope) -> list[str]:
        label, condition = self.name("skip"), self.condition(scope)
        return [*block(f"if ({condition})", [f"goto {label};"]), *block("", self.simple(scope.inner())), f"{label}:;"]
