"""The novice's view of a loop: its pictures, its terms and its choices."""

import fcntl
import os
import pty
import random
import re
import struct
import subprocess
import termios
import textwrap

import pytest
from conftest import EXAMPLES, PROGRAM

HEAD = """int printf(const char *, ...); int rand(void);
double x[1000], y[1000], a[50][50], s; int at[1000];
static void halve(double *row, int k) { row[k] = row[k - 1] / 2; }
void f(int n, int m, double *p, double *q) {
"""
LINE = HEAD.count("\n") + 1


def explain(lw, body, tier="novice", locale="C"):
    lw.write("f.c", HEAD + body + "\n}\n")
    return lw("explain", "--tier", tier, f"f.c:{LINE}", "f.c", env={"LC_ALL": locale}).stdout


PICTURES = {
    "for (int i = 1; i < n; i++) x[i] = x[i - 1] / 2;": """
               x[0]  x[1]   x[2]   x[3]
        i = 1  read  write
                     v
        i = 2        read   write
                            v
        i = 3               read   write
        An arrow means: must come before.
        """,
    "for (int i = 0; i < n; i++) x[i] = x[i + 1];": """
               x[0]   x[1]   x[2]   x[3]
        i = 0  write  read
                      v
        i = 1         write  read""",
    "for (int i = 0; i < n; i++) y[i / 2] = x[i];": """
               y[0]   y[1]
        i = 0  write
               v
        i = 1  write
        i = 2         write""",
    "for (int i = n - 2; i >= 0; i--) x[i] = x[i + 1] / 2;": """
               x[2]   x[3]   x[4]   x[5]
        i = 4                write  read
                             v
        i = 3         write  read
                      v
        i = 2  write  read
        An arrow means: must come before. This supposes n = 6.""",
    "for (int i = 100; i < 900; i++) x[i] = x[i - 100] / 2;": """
                 x[0]  x[100]  x[200]
        i = 100  read  write
        ...            |
                       v
        i = 200        read    write""",
    "for (int i = 1; i < 50; i++) for (int j = 0; j < 49; j++) a[i][j] = a[i - 1][j + 1];": """
               a[0][1]  a[1][1]  a[2][1]  a[3][1]
        i = 1  read     write
                        v
        i = 2           read     write""",
    # Only two iterations exist, so no third is drawn.
    "for (int i = 1; i < 3; i++) halve(y + 10, i);": """
               y[10]  y[11]  y[12]
        i = 1  read   write
                      v
        i = 2         read   write
        An arrow""",
    # The reads need no order among themselves.
    "for (int i = 0; i < n; i++) x[i] = x[0] * x[i];": """
        i = 0  read, write
               v
        i = 1  read         write
        i = 2  read                write""",
    "for (int i = 1; i < n; i++) { if (y[i] > 0) continue; x[i] = x[i - 1] / 2; }": """
        i = 3                 read?   write?
        ? means: if a condition holds.""",
    "for (int i = 0; i < n; i++) { y[i] = s; s = x[i]; }": """
               s
        i = 0  read, write
               v
        i = 1  read, write""",
    # A switch is not followed, so only the witness is shown.
    "for (int i = 1; i < n; i++) { switch (m) { case 1: y[i] = 0; } x[i] = x[i - 1] / 2; }": """
        i = 1: can write x[i]
          | the same element
          v
        i = 2: can read x[i - 1]""",
    'for (int i = 9; i > 0; i--) printf("%g", x[i]);': """
        i = 9: any use of printf
          | must come before
          v
        i = 8: any use of printf""",
    "for (int i = 0; i < n; i++) if (x[i] < 0) break;": """
        i = 0: may end the loop
          | only if it does not
          v
        i = 1: runs""",
    "for (int i = 0; i < n; i += 2) y[i + 1] = x[i];": """
               y[1]   y[3]   y[5]
        i = 0  write
        i = 2         write
        i = 4                write
        No iteration touches what another writes in y.""",
    "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { int k = i * m + j; p[k] = k; }": """
        i = 0  writes p[j]
        i = 1  writes p[m + j]
        i = 2  writes p[2 * m + j]""",
    # Nothing says where m starts.
    "while (m < n) { y[m] = 1; m++; }": """
        iteration 1  keeps to its own part of y
        iteration 2  keeps to its own part of y""",
    "int k = 5; for (int i = 0; i < n; i++) y[k++] = 1;": """
               y[5]   y[6]   y[7]
        i = 0  write""",
    "for (int i = 0; i < n; i++) y[at[i]] = x[i];": """
        i = 2                      write
        No iteration touches what another writes in y, if the tests pass.""",
    "for (int i = 0; i < n; i++) y[at[i]] += x[i];": """
        i = 0  updates y[at[0]]
        i = 1  updates y[at[1]]""",
    "for (int i = 0; i < n; i++) s += x[i] * y[i];": """
        i = 0: x[0] * y[0] -.
                           (+)-.
        i = 1: x[1] * y[1] -'  |
                              (+)-> s""",
    # Not every iteration adds its element, so the elements are not shown.
    "for (int i = 0; i < n; i++) if (y[i] > 0) s += x[i];": """
        i = 0 -.
              (+)-.""",
}


@pytest.mark.parametrize("body", PICTURES)
def test_picture(lw, body):
    shown = explain(lw, body)
    assert shown.isascii()
    assert textwrap.indent(textwrap.dedent(PICTURES[body].rstrip(" ")), "  ") in shown


def cells_of(shown):
    """What a grid says: (the index, the element, whether it is written)."""
    lines = shown.splitlines()
    header = next(line for line in lines if re.fullmatch(r"  \w? +(\w?(\[\d+\])+ *)+", line))
    columns = {found.start(): re.search(r"\[.*", found[0])[0] for found in re.finditer(r"\w?\[\S+", header)}
    for line in lines:
        if row := re.match(r"  i = (\d+) ", line):
            for cell in re.finditer(r"(read|write|R|W)(, \w+|[RW])*", line):
                for deed in re.findall("read|write|R|W", cell[0]):
                    yield int(row[1]), columns[cell.start()], deed in ("write", "W")


def test_every_cell_of_a_picture_is_an_access_that_the_loop_makes(lw):
    chance = random.Random(4)
    drawn = 0
    for _ in range(24):
        step = chance.choice([1, 1, 2, -1, -3])
        start, test = (4, "i < 20") if step > 0 else (19, "i > 3")
        subscripts = [chance.choice(["i + {}", "i + {}", "i - {}", "2 * i + {}", "i / 2 + {}", "30 - i + {}"])
                      .format(chance.randrange(4)) for _ in range(2)]
        inner = [f"j + {chance.randrange(2)}" for _ in range(2)]
        shown = explain(lw, f"for (int i = {start}; {test}; i += {step}) for (int j = 0; j < 3; j++) "
                            f"a[{subscripts[0]}][{inner[0]}] = 2 * a[{subscripts[1]}][{inner[1]}] + i;")
        if "An arrow means" not in shown:
            continue
        real = {(i, "".join(f"[{eval(each.replace('/', '//'), {'i': i, 'j': j})}]"
                            for each in (subscripts[side], inner[side])), side == 0)
                for i in range(start, 20 if step > 0 else 3, step) for j in range(3) for side in (0, 1)}
        cells = set(cells_of(shown))
        assert cells <= real, shown
        assert any(a[0] != b[0] and a[1] == b[1] and a[2] for a in cells for b in cells), shown
        drawn += 1
    assert drawn >= 12


@pytest.mark.parametrize("body", [
    "for (int i = 3; i < n; i++) x[i] = x[i - 3] / 2;",
    "for (int row = 1; row < 50; row++) for (int j = 0; j < 49; j++) a[row][j] = a[row - 1][j + 1];",
    "for (int i = 0; i < n; i++) s += x[i] * x[i] * y[i] * y[i];"])
def test_a_picture_fits_a_narrow_terminal(lw, body):
    lw.write("f.c", HEAD + body + "\n}\n")
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 40, 0, 0))
    subprocess.run([PROGRAM, "explain", "--tier", "novice", f"f.c:{LINE}", "f.c"], cwd=lw.folder, stdout=theirs,
                   env={**os.environ, "NO_COLOR": "1", "LC_ALL": "C.UTF-8"}, timeout=120, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        shown = terminal.read(1 << 16).decode().split("In the port")[0]
    assert "An arrow means" in shown and "▼" in shown or "─▶ s" in shown
    assert max(len(line) for line in shown.splitlines()) <= 40


def test_each_term_is_explained_once_below_its_first_use(lw):
    body = "for (int i = 0; i < n; i++) { double launch = q[i]; s += launch; p[i] = 1; }"
    lines = explain(lw, body).splitlines()
    for term in ("iteration", "guard", "thread", "port"):
        [defined] = [number for number, line in enumerate(lines) if line.lstrip().startswith(f"({term}: ")]
        assert re.search(rf"\b{term}", " ".join(lines[max(defined - 5, 0):defined]))
    assert "(iteration: " not in explain(lw, body, tier="intermediate")
    assert "  warp: 32 threads" in lw("explain", "glossary").stdout


def test_a_variable_that_is_named_like_a_term_is_not_explained(lw):
    shown = explain(lw, "for (int i = 0, warp = 0; i < n; i++) { y[i] = warp; warp = at[i]; }")
    assert "warp can still hold" in shown
    assert "(warp: " not in shown


def test_a_novice_is_offered_only_what_keeps_the_results(lw):
    safe = explain(lw, "for (int i = 0; i < n; i++) x[i] = x[i + 1] / 2;")
    assert "A safe way forward\n  Copy the old values of x first" in safe
    assert "loopwright apply array-expansion" in safe
    unsafe = explain(lw, "for (int i = 1; i < n; i++) x[i] = (x[i - 1] + x[i + 1]) / 2;")
    assert "It would change your results." in unsafe
    assert "loopwright apply" not in unsafe and "A safe way" not in unsafe


def test_each_tier_of_explain_adds_to_the_one_below(lw):
    headings = ["In the port", "Alternatives", "The data's movement", "What limits the kernel",
                "Registers and occupancy", "Settings"]
    shown = {tier: lw("explain", "--tier", tier, "heat.c:20", EXAMPLES / "heat.c").stdout.splitlines()
             for tier in ("novice", "intermediate", "expert")}
    assert {tier: [each for each in headings if each in lines] for tier, lines in shown.items()} == {
        "novice": headings[:1], "intermediate": headings[:4], "expert": headings}
