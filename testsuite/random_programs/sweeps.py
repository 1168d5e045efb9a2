"""Nests that update a matrix, as relaxations, factorisations and dynamic programming do.

Many of them suit one of the planner's optimisations, and many just miss. All arithmetic is unsigned, so a port must
give the same bits.
"""

from random import Random

from .marks import assign, block, for_loop, read

SIDE, MARGIN = 32, 4
SIZES = [(13, 17), (1, 0), (2, 3), (21, 9)]
LAYOUTS = {
    "square": ("unsigned (*a)[{side}], unsigned (*b)[{side}]", "{name}[{row}][{column}]"),
    "flat": ("unsigned *a, unsigned *b, int w", "{name}[({row}) * w + {column}]"),
    "strided": ("unsigned *a, unsigned *b, int w, int v", "{name}[({row}) * w + ({column}) * v]"),
    "shifted": ("unsigned *a, unsigned *b, int w", "{name}[(({row}) << w) + {column}]"),
    "struct": ("struct both$ *g", "g->{name}[({row}) * g->w + {column}]"),
    "rows": ("unsigned **a, unsigned **b", "{name}[{row}][{column}]"),
}


class Sweeps:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.layout = rng.choice(list(LAYOUTS))
        self.is_transposed = self.chance(0.25)
        self.scalars: list[str] = []

    def chance(self, odds: float) -> bool:
        return self.rng.random() < odds

    # ---- Expressions ----

    def place(self, row: str, column: str, name: str = "a") -> str:
        if self.is_transposed:
            row, column = column, row
        return LAYOUTS[self.layout][1].format(name=name, row=row, column=column)

    def near(self, index: str) -> str:
        return index + self.rng.choice(["", "", " - 1", " - 1", " + 1", " - 2", " + 2"])

    def operand(self, row: str, column: str) -> str:
        if self.scalars and self.chance(0.25):
            return self.rng.choice(self.scalars)
        if self.chance(0.08):
            return read(self.place(*self.rng.choice([(column, row), (column, column), (row, row)])))
        return read(self.place(self.near(row), self.near(column), "b" if self.chance(0.15) else "a"))

    def mix(self, operands: list[str]) -> str:
        """The constant keeps an element's new value from being a product that commutes with others."""
        return " + ".join([*(f"{2 * self.rng.randrange(1, 9) + 1} * {each}" for each in operands), "1"])

    def value(self, row: str, column: str) -> str:
        return self.mix([self.operand(row, column) for _ in range(self.rng.randint(1, 4))])

    # ---- Loops ----

    def loop(self, index: str, low: str, high: str, body: list[str]) -> list[str]:
        if self.chance(0.2):
            return for_loop(f"{index} = {high} - 1", f"{index} >= {low}", f"{index}--", body)
        return for_loop(f"{index} = {low}", f"{index} < {high}", f"{index} += {1 + self.chance(0.05)}", body)

    def dot_product(self, column: str) -> list[str]:
        low, high = self.rng.choice([("LOW", column), ("LOW", "i"), ("i + 1", column), ("LOW", "n")])
        other = self.place(*self.rng.choice([("k", column), (column, "k"), ("k + 1", column)]),
                           "b" if self.chance(0.3) else "a")
        term = f"{read(self.place('i', 'k'))} * {read(other)}"
        own = self.place("i", column)
        if self.chance(0.5):
            return for_loop(f"k = {low}", f"k < {high}", "k++", [assign(own, f"{read(own, '+')} + {term}", "+") + ";"])
        return ["s = 1;", *for_loop(f"k = {low}", f"k < {high}", "k++", [f"s += {term};"]),
                assign(own, f"{read(own)} * 3 + s") + ";"]

    def point(self, column: str) -> list[str]:
        own = self.place("i", column)
        lines = self.dot_product(column) if self.chance(0.3) else []
        if not lines or self.chance(0.4):
            test = f"if ({self.operand('i', column)} & 4) " if self.chance(0.15) else ""
            lines.append(f"{test}{assign(own, self.value('i', column))};")
        if self.chance(0.1):
            lines.append(assign(self.place("i", self.near(column), "b"), self.value("i", column)) + ";")
        if self.chance(0.2):
            lines.append(self.rng.choice([f"total += {read(own)};", f"if ({read(own)} > most) most = {read(own)};"]))
        if self.chance(0.06):
            lines.append(f"u = {read(own)};")
        return lines

    def stretch(self, low: str, high: str) -> list[str]:
        skip = ["if ((i + j) % 5 == 0) continue;"] if self.chance(0.1) else []
        return self.loop("j", low, high, skip + self.point("j"))

    def row(self) -> list[str]:
        lines = []
        if self.chance(0.35):
            value = self.rng.choice(["i * 7", read(self.place("i", "LOW", "b")), self.operand("i", "LOW")])
            lines.append(f"u = {value};")
            self.scalars.append("u")
        if self.chance(0.15):
            lines += self.point("LOW - 1")
        low, high = self.rng.choice([("LOW", "m")] * 3 + [("LOW", "i")] * 2 + [("i + 1", "m"), ("i - 2", "i + 2")])
        lines += self.stretch(low, high)
        if high == "i" and self.chance(0.8):
            lines += self.stretch("i", "m") if self.chance(0.5) else self.point("i")
        elif self.chance(0.15):
            lines += self.rng.choice([self.point("m"), self.stretch("LOW", "m")])
        return lines

    def sweep(self) -> list[str]:
        nest = self.loop("i", "LOW", "n", self.row())
        return for_loop("t = 0", "t < steps", "t++", nest) if self.chance(0.3) else nest

    def closure(self) -> list[str]:
        """A step of Floyd's algorithm or of an elimination, for each k."""
        pivot = self.near("k") if self.chance(0.15) else "k"
        operands = [self.place("i", "j"), self.place("i", "k"), self.place(pivot, "j"), self.place("k", "k")]
        if self.chance(0.1):
            operands.append(self.place(self.near("i"), self.near("j")))
        body = [assign(operands[0], self.mix([read(each) for each in operands if self.chance(0.85)])) + ";"]
        body += [f"total += {read(operands[0])};"] * self.chance(0.2)
        before = [f"u = {read(operands[1])};"] * self.chance(0.15)
        body += [assign(operands[0], f"{read(operands[0])} + u") + ";"] * len(before)
        rows = self.loop("i", "LOW", "n", before + self.loop("j", "LOW", self.rng.choice("nm"), body))
        return for_loop("k = LOW", f"k < {self.rng.choice('nm')}", "k++", rows)

    def columns(self) -> list[str]:
        """Each column is summed and then rescaled, unless a test skips it."""
        own = self.place("i", "j")
        low = self.rng.choice(["LOW", "LOW", "j"])
        body = ["s = j;", *for_loop(f"i = {low}", "i < n", "i++", [f"s += {read(own)} * 3;"]),
                assign(self.place("LOW", "j", "b"), "s") + ";"]
        if self.chance(0.5):
            body += block("if (s & 1)", for_loop("i = LOW", "i < n", "i++", [assign(own, f"{read(own)} ^ s") + ";"]))
        return self.loop("j", "LOW", "m", body)

    def scatter(self) -> list[str]:
        """An inner loop that both gathers a sum and spreads one, as a product with half of a symmetric matrix does."""
        row, column, own_row = (self.near(index) if self.chance(0.15) else index for index in "kji")
        spread = self.place(row, column)
        term = read(self.place("i", "j", "b")) if self.chance(0.85) else "s"
        update = self.rng.choice(["+", ""])
        inner = [assign(spread, f"{read(spread, update)}{'' if update else ' * 3'} + {term}", update) + ";",
                 f"s += {read(self.place('k', 'j', 'b' if self.chance(0.85) else 'a'))};"]
        self.rng.shuffle(inner)
        low, high = self.rng.choice([("LOW", "i"), ("LOW", "i"), ("i + 1", "n"), ("LOW", "i + 1"), ("i", "n")])
        own = self.place(own_row, "j")
        last = [assign(own, f"{read(own)} * 5 + s") + ";"]
        first = [assign(own, f"{read(own)} ^ 9") + ";"] * self.chance(0.15)
        body = ["s = 0;", *first, *for_loop(f"k = {low}", f"k < {high}", "k++", inner), *last]
        return self.loop("i", "LOW", "n", self.loop("j", "LOW", "m", body))

    def stencil(self) -> list[str]:
        around = [self.place(self.near("i"), self.near("j")) for _ in range(2)]
        around += [self.place(f"i {step}", "j") for step in ("- 1", "+ 0", "+ 1")]
        scale = ["u = i * 7;"] * self.chance(0.3)
        skip = ["if ((i + j) % 5 == 0) continue;"] * self.chance(0.2)
        body = [*skip, assign(self.place("i", "j", "b"), self.mix([*map(read, around), "u"])) + ";"]
        return self.loop("i", "LOW", "n", scale + self.loop("j", "LOW", "m", body))

    def chessboard(self) -> list[str]:
        """Updates the cells of one colour from their neighbours, perhaps across the edges."""
        rows = [self.near("i"), "i - 1"]
        if self.chance(0.3):
            rows = ["LOW + (i - LOW + 1) % (n - LOW)", "(i == LOW ? n - 1 : i - 1)"]
        around = [self.place(row, "j") for row in rows] + [self.place("i", self.near("j"))]
        store = assign(self.place("i", "j"), self.mix([read(each) for each in around])) + ";"
        if self.chance(0.4):
            test = self.rng.choice(["(i ^ j) & 1", "(i ^ j ^ steps) & 1", "(i + j) % 2 == 0", "(i ^ j) & 2", "j & 1"])
            return self.loop("i", "LOW", "n", self.loop("j", "LOW", "m", [f"if ({test}) {store}"]))
        first, change = self.rng.choice([("0", "1 - k"), ("1", "3 - k"), ("0", "2 - k"), ("1", "!k"), ("0", "k ^ 1"),
                                         ("steps % 2", "1 - k"), ("0", "(k + 1) % 2"), ("0", "(k + 1) % 3")])
        row = for_loop(f"j = LOW + {read('k')}", "j < m", "j += 2", [store])
        rows = self.loop("i", "LOW", "n", [*row, assign("k", change.replace("k", read("k"))) + ";"])
        return [f"«scalar_count = 0; scalar(&k);»k = {first};", *rows]

    def transform(self) -> list[str]:
        """Each row is multiplied by a matrix, by way of a work array."""
        term = f"{read(self.place('i', 'k'))} * {read(self.place('k', 'j', 'b'))}"
        gather = ["spare$[j] = i;", *for_loop("k = LOW", "k < m", "k++", [f"spare$[j] += {term};"])]
        poke = ["spare$[LOW] ^= 5;"] * self.chance(0.3)
        back = [assign(self.place("i", "j"), self.rng.choice(["spare$[j]", "spare$[m - 1 + LOW - j]"])) + ";"]
        return self.loop("i", "LOW", "n", self.loop("j", "LOW", "m", gather) + poke + self.loop("j", "LOW", "m", back))

    # ---- The program ----

    def arguments(self, second: str) -> tuple[list[str], str]:
        """Lines that prepare a call, and its first arguments."""
        if self.layout == "square":
            return [], f"(void *)x$, (void *){second}"
        if self.layout == "flat":
            return [], f"x$, {second}, {SIDE} + zero"
        if self.layout == "strided":
            row, column = self.rng.choice([(SIDE, 1), (1, SIDE), (SIDE, 1), (6, 1), (3, 7)])
            return [], f"x$, {second}, {row} + zero, {column} + zero"
        if self.layout == "shifted":
            return [], f"x$, {second}, {self.rng.choice([5, 5, 3])} + zero"
        if self.layout == "struct":
            return [f"g = (struct both$){{x$, {second}, {SIDE} + zero}};"], "&g"
        fill = [f"x_rows[r] = x$ + r * {SIDE};", f"y_rows[r] = {second} + r * {SIDE};"]
        return for_loop("int r = 0", f"r < {SIDE}", "r++", fill), "x_rows, y_rows"

    def lines(self) -> list[str]:
        kinds = [self.sweep] * 6 + [self.closure, self.scatter, self.chessboard] * 2
        kinds += [self.columns, self.stencil, self.transform]
        nest = self.rng.choice(kinds)()
        kept = self.rng.choice([""] * 10 + [" + j", " + u", " + i"] + [" + spare$[LOW]"] * 3)
        parameters = LAYOUTS[self.layout][0].format(side=SIDE)
        work = block(f"static unsigned work$({parameters}, int n, int m, int steps)",
                     ["int t, i = 0, j = 0, k;", "unsigned s, u = 2, total = 1, most = 9;", *nest,
                      f"return total * 3 + most{kept};"])
        cells = SIDE * SIDE
        body = [f"unsigned sum = 0, *x_rows[{SIDE}], *y_rows[{SIDE}];", "struct both$ g;",
                *for_loop("int r = 0", f"r < {cells}", "r++", ["x$[r] = r * 2654435761u >> 7;", "y$[r] = r * r + 5;"])]
        for n, m in SIZES:
            prepare, arguments = self.arguments("x$" if self.chance(0.15) else "y$")
            sizes = f"{MARGIN + n} + zero, {MARGIN + m} + zero, 3 + zero"
            body += [*prepare, f"sum = sum * 31 + work$({arguments}, {sizes});"]
        body += ['printf("%u\\n", sum);', "fwrite(x$, sizeof x$, 1, stdout);", "fwrite(y$, sizeof y$, 1, stdout);"]
        top = [f"static unsigned x$[{cells}], y$[{cells}], spare$[{SIDE}];",
               "struct both$ { unsigned *a, *b; int w; };"]
        return [line.replace("LOW", str(MARGIN)) for line in top + work + block("static void program$(int zero)", body)]
