"""Random programs that mix parallel loops with host code of every shape, to look for a missing or narrow hook.

Each has several independent groups of arrays and functions. All arithmetic is on unsigned integers, so a port must
print exactly what the original does."""

import random

PRELUDE = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define N 24
#define TWICE(s) do { s; s; } while (0)
struct box { int n; unsigned bias, *u, **rows; };
static unsigned hash = 1;
static void mix(unsigned x) { hash = hash * 31 + x; }
static int coin(void) { static unsigned s; s = s * 1103515245 + 12345; return s >> 16 & 1; }
static unsigned *fresh(void) { return calloc(N, sizeof(unsigned)); }
static struct box *new_box(void)
{
    struct box *b = calloc(1, sizeof *b);
    b->n = N;
    b->u = fresh();
    b->rows = malloc(3 * sizeof *b->rows);
    for (int i = 0; i < 3; i++)
        b->rows[i] = fresh();
    return b;
}
"""
KERNELS = [
    "for (int i = 0; i < N; i++) {a}[i] = {a}[i] * 3 + {b}[i] + i;",
    "for (int i = 2; i < n - 3; i++) {a}[i] = i + s->bias;",
    "for (int r = 0; r < 3; r++) for (int i = 0; i < N; i++) s->rows[r][i] += r + i;",
    "{{ unsigned sum = 0; for (int i = 0; i < n; i++) sum += {a}[i]; mix(sum); }}",
]
HOST = [
    "mix({a}[{k}]);", "{a}[{k}] = hash;", "{a}[{k}] += {b}[{k}];", "{a}[{b}[{k}] % N]++;", "s->bias = {a}[{k}];",
    "coin() && ({a}[{k}] = 5);", "TWICE({a}[{k}] ^= hash);", "mix(*({a} + {k}));",
    "for (int i = {low}; i < {high}; i++) mix({a}[i]);",
    "for (int i = {low}; i <= {high} - 2; i++) {a}[i + 1] = hash = hash * 3 + 1;",
    "for (int i = {low}; i < {high}; i++) {{ if (coin()) break; {a}[i] = hash; }}",
    "for (int i = {low}; i < {high}; i++) if (coin()) {a}[i] = i;",
    "for (int i = {high} - 1; i > {low}; i--) {a}[i - 1] += {a}[i] + coin();",
    "for (int r = 0; r < 3; r++) mix(s->rows[r][{k}]);",
    "for (unsigned *w = {a}; w < {a} + 5; w++) mix(++*w);",
    "for (int i = 0; i < 3; i++) touch{group}({a} + i, {low});",
    "touch{group}({a}, {k});",
    "if ({a} != {b}) memcpy({a} + {low}, {b}, 7 * sizeof(unsigned));",
    "memset({a} + {low}, 1, 20);", "memmove({a}, {b} + 2, 36);",
    "{{ unsigned *t = x{group}; x{group} = y{group}; y{group} = t; }}",
    "{{ unsigned *t = s->rows[0]; s->rows[0] = s->rows[2]; s->rows[2] = t; }}",
    "if (coin() && coin()) return;",
]


class Group:
    """Writes the functions of one group, each of which may call those before it."""

    def __init__(self, chance: random.Random, number: int) -> None:
        self.chance, self.number = chance, number
        self.functions = self.labels = 0

    def fill(self, pattern: str) -> str:
        pick = self.chance.choice
        arrays = ["p", "p", "s->u", "s->rows[1]", *(f"{name}{self.number}" for name in "gxy")]
        return pattern.format(a=pick(arrays), b=pick(arrays), k=pick(["0", "5", "n - 1", "n / 2", "hash % N"]),
                              low=pick(["0", "3", "n / 3"]), high=pick(["N", "n", "s->n", "7", "0"]), group=self.number)

    def statement(self, depth: int) -> str:
        roll = self.chance.random()
        if roll < 0.22:
            return self.fill(self.chance.choice(KERNELS))
        if roll < 0.34 and self.functions:
            return self.fill(f"f{self.number}_{self.chance.randrange(self.functions)}(n, {{a}}, s);")
        if roll < 0.78 or depth == 2:
            return self.fill(self.chance.choice(HOST))
        self.labels += 1
        label, turn = f"label{self.labels}", f"turn{depth}"
        shape = self.chance.choice([
            "if (coin()) @ else @", "if ({a}[{k}] & 1) @",
            f"for (int {turn} = 0; {turn} < 2; {turn}++, mix({{a}}[{{k}}])) @",
            f"for (int {turn} = 0; {turn} < 1 + ({{a}}[{{k}}] & 1); {turn}++) @",
            "do @ while (coin() && coin());",
            "switch (hash % 3) {{ case 0: @ case 1: @ break; default: @ }}",
            f"{{{{ if (coin()) goto {label}; @ {label}: @ }}}}",
            f"{{{{ {label}: @ if (coin() && coin()) goto {label}; }}}}",
        ])
        first, *rest = self.fill(shape).split("@")
        return first + "".join(self.block(depth + 1, self.chance.randint(1, 3)) + text for text in rest)

    def block(self, depth: int, count: int) -> str:
        return "{\n" + "\n".join(self.statement(depth) for _ in range(count)) + "\n}"

    def text(self) -> str:
        me = self.number
        parts = [f"static unsigned g{me}[N], *x{me}, *y{me};",
                 f"static void touch{me}(unsigned *v, int i) {{ if (coin()) return; v[i] += hash; mix(v[0]); }}"]
        for _ in range(3):
            parts.append(f"static void f{me}_{self.functions}(int n, unsigned *p, struct box *s)\n{self.block(0, 5)}")
            self.functions += 1
        parts.append(f"""static void run{me}(int n)
{{
    unsigned own[N] = {{1}};
    struct box *s = new_box();
    x{me} = fresh();
    y{me} = fresh();
    for (int turn = 0; turn < {self.chance.choice([1, 3])}; turn++)
        f{me}_2(n, own, s);
    f{me}_1(n, own, s);
    for (int i = 0; i < N; i++)
        mix(own[i] + g{me}[i] + x{me}[i] + y{me}[i] + s->u[i] + s->rows[i % 3][i]);
    printf("%u\\n", hash);
}}""")
        return "\n".join(parts)


def make_program(seed: int, groups: int = 4) -> str:
    chance = random.Random(seed)
    calls = " ".join(f"run{number}(N + 1 - argc);" for number in range(groups))
    bodies = "\n".join(Group(chance, number).text() for number in range(groups))
    return f"{PRELUDE}{bodies}\nint main(int argc, char **argv) {{ {calls} return 0; }}\n"
