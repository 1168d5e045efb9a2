"""Advice for serial loops. Whatever is applied must keep the program's output, and free a loop."""

import os
import random

import pytest
from conftest import assert_same_output, run

# The loop under test starts at line 15.
FRAME = """#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define W 20
static double x[700], y[700], z[700], u[W + 4][W + 4], flat[700];
static int counts[700];
int main(int argc, char **argv)
{
    int n = atoi(argv[1]), m = n < W ? n : W, k = n / 3, kept = 0, i, j;
    double s = 1, t = 2, sum = 0;
    for (i = 0; i < 700; i++) {
        x[i] = i % 7 + 1, y[i] = i % 5 - 2, z[i] = i % 3, counts[i] = i % 4, flat[i] = i % 11;
        u[i % (W + 4)][i / 30] = i % 13;
    }
    LOOP
    for (i = 0; i < 700; i++)
        sum += (i % 17 + 1) * (x[i] + 2 * y[i] + 3 * z[i] + counts[i] + flat[i] + u[i % (W + 4)][i / 30]);
    printf("%.12g %.12g %d\\n", sum, s, kept);
    return 0;
}
"""
INDEPENDENT = {"parallel", "reduction"}
NEST = "for (i = 1; i <= m; i++) for (j = 1; j <= m; j++) "

FREED = [
    ("interchange", NEST + "u[i][j] = 0.5 * u[i - 1][j] + 1;"),
    ("wavefront", NEST + "u[i][j] = 0.25 * (u[i - 1][j] + u[i][j - 1] + u[i + 1][j] + u[i][j + 1]);"),
    ("wavefront", NEST + "{ t = u[i - 1][j + 1] + u[i][j - 1]; u[i][j] = 0.5 * t; }"),
    ("wavefront", "for (int p = 1; p < m; p++) for (int q = 1; q < m; q++)"
                  " flat[p * m + q] = 0.5 * (flat[(p - 1) * m + q] + flat[p * m + q - 1]);"),
    ("distribution", 'for (i = 0; i < n; i++) { y[i] = 2 * x[i]; printf("%g\\n", y[i]); }'),
    ("distribution", "for (i = 1; i < n; i++) { y[i] = sqrt(x[i]); z[i] = 0.5 * z[i - 1] + y[i]; }"),
    ("distribution", "for (i = 2; i <= n; i++) { const double r = rand() % 9; y[i] = exp(r) * x[i]; }"),
    ("scalar-expansion", "for (i = 0; i < n; i++) { t = x[i]; x[i] = t - s; s = t; }"),
    ("scalar-expansion", "for (i = 1; i < n; i++) { s = 0.9 * s + x[i]; y[i] = exp(-s); }"),
    ("scan", "for (i = 0; i < n; i++) { s += x[i]; y[i] = s; }"),
    ("scan", "for (i = 3; i < n; i++) { y[i] = kept; if (x[i] > 3) kept++; }"),
    ("scan", "for (i = 1; i < n; i++) y[i] = y[i - 1] + 2 * x[i];"),
    ("scan", "for (int p = 0; p < n; p++) counts[p + 1] += counts[p];"),
    ("array-expansion", "for (i = 0; i < n; i++) x[i] = x[i + 1] - x[i + 2] + y[i];"),
    ("array-expansion", "for (i = n; i > 0; i--) x[i] = x[i - 1] + y[i];"),
    ("scan", "for (i = n - 1; i >= k; i--) y[i] = y[i + 1] + x[i];"),
    ("wavefront", "for (i = m; i >= 1; i--) for (j = 1; j <= m; j++) u[i][j] = 0.5 * (u[i + 1][j + 1] + u[i][j - 1]);"),
    ("peeling", "for (i = 0; i < n; i++) x[i] = x[0] + y[i];"),
    ("peeling", "for (i = 0; i < n; i++) x[i] = x[n - 1] + y[i];"),
    ("peeling", "for (int p = 1; p < n; p++) x[p] = x[k] + y[p];"),
]

NEAR_MISSES = [
    ("interchange", NEST + "u[i][j] = 0.5 * u[i - 1][j + 1] + 1;"),
    ("interchange", "for (i = 1; i <= m; i++) for (j = 1; j <= i; j++) u[i][j] = 0.5 * u[i - 1][j] + 1;"),
    ("wavefront", NEST + "u[i][j] = 0.5 * (u[j][i] + u[i][j - 1]);"),
    ("wavefront", NEST + "{ s = 0.5 * s + u[i - 1][j]; u[i][j] = s + u[i][j - 1]; }"),
    ("wavefront", "for (i = 1; i < m; i++) for (j = 0; j < m; j++)"
                  " flat[i * m + j] = 0.5 * (flat[(i - 1) * m + j] + flat[i * m + j - 1]);"),
    ("distribution", 'for (i = 0; i < n; i++) { y[i] = 2 * x[i]; printf("%g\\n", y[i + 1]); }'),
    ("distribution", "for (i = 1; i < n; i++) { y[i] = sqrt(z[i - 1]); z[i] = y[i] + 1; }"),
    ("distribution", 'for (i = 0; i < n; i++) { y[i] = 1; if (x[i] > 6) break; printf("%d\\n", i); }'),
    ("scalar-expansion", "for (i = 1; i < n; i++) { x[i] = s + 1; s = 0.5 * x[i]; }"),
    ("scan", "for (i = 0; i < n; i++) { if (s < 50) s += x[i]; y[i] = s; }"),
    ("scan", "for (i = 0; i < n; i++) { kept += 0.5 * y[i]; z[i] = kept; }"),
    ("scan", "for (i = 2; i < n; i++) y[i] = y[i - 1] + y[i - 2];"),
    ("array-expansion", "for (i = 1; i < n; i++) x[i] = x[i + 1] - x[i - 1];"),
    ("array-expansion", "for (i = n; i > 0; i--) x[i] = 0.5 * x[i + 1];"),
    ("scan", "for (i = n; i > 0; i--) y[i] = y[i - 1] + x[i];"),
    ("peeling", "for (i = 1; i < n; i++) x[i] = x[0] + x[i - 1];"),
]


def program(loop):
    return FRAME.replace("LOOP", loop)


def applicable(lw, text, line=15):
    return [advice["id"] for advice in lw.analyze(text).at(line)["advice"] if advice["can_apply"]]


def outputs(lw, name, sizes):
    run("cc", "-std=gnu11", "-O0", "-w", "input.c", "-o", name, "-lm", cwd=lw.folder)
    return [run(lw.folder / name, size).stdout for size in sizes]


def apply_and_compare(lw, text, advice, sizes=(0, 1, 2, 19, 256, 257, 600)):
    lw.write("input.c", text)
    before = outputs(lw, "before", sizes)
    lw("apply", "--write", advice, "input.c:15", "input.c")
    changed = (lw.folder / "input.c").read_text()
    assert changed != text
    for expected, actual in zip(before, outputs(lw, "after", sizes), strict=True):
        assert_same_output(expected, actual, 1e-9)
    return changed


@pytest.mark.parametrize(("advice", "loop"), FREED)
def test_applied_advice_keeps_the_results_and_frees_a_loop(lw, advice, loop):
    text = program(loop)
    changed = apply_and_compare(lw, text, advice)
    last = 15 + changed.count("\n") - text.count("\n")
    new = [each for each in lw.analyze(changed) if 15 <= each["line"] <= last]
    candidates = {"distribution": new, "peeling": new, "interchange": new[:1]}.get(advice, new[-1:])
    assert any(each["verdict"] in INDEPENDENT for each in candidates), changed


@pytest.mark.parametrize(("advice", "loop"), NEAR_MISSES)
def test_a_near_miss_is_not_offered(lw, advice, loop):
    assert advice not in applicable(lw, program(loop))


@pytest.mark.parametrize(("advice", "loop"), [
    ("use-jacobi", NEST + "u[i][j] = 0.25 * (u[i - 1][j] + u[i][j - 1] + u[i + 1][j] + u[i][j + 1]);"),
    ("counter-rng", "for (i = 0; i < n; i++) y[i] = rand();"),
])
def test_what_changes_results_is_advice_only(lw, advice, loop):
    found = next(each for each in lw.analyze(program(loop)).at(15)["advice"] if each["id"] == advice)
    assert found["changes_results"]
    assert not found["can_apply"]


def test_an_unproven_overlap_leaves_the_change_to_the_user(lw):
    (advice,) = lw.analyze("""#include <stdio.h>
void show(int n, double *out, const double *in)
{
    for (int i = 0; i < n; i++) {
        out[i] = 2 * i;
        printf("%g\\n", in[i]);
    }
}
""").at(4)["advice"]
    assert not advice["can_apply"]
    assert "not proven" in advice["message"]


def test_an_index_that_is_read_later_leaves_the_change_to_the_user(lw):
    assert not applicable(lw, program("for (i = 0; i < n; i++) x[i] = x[0] + y[i];\n kept = i;"))


BODIES = """#include <math.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct TAG { double x, at[2], m; struct { double x, y; } f; } body;
static double gap(body a, body b) { return a.x - b.x + a.at[1] * b.at[0]; }
static double weight(body a) { return a.m * gap(a, a); }
static double pulled(body a) { return a.f.x; }
static double walked(body a) { return (&a.m)[1]; }
int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    body *p = calloc(n + 1, sizeof *p), q;
    for (int i = 0; i < n; i++) p[i] = (body){i % 5, {i % 3, 2}, 1 + i % 2, {1, 1}};
    double sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) { PAIR; }
    for (int i = 0; i < n; i++) sum += (i + 1) * p[i].f.x;
    printf("%.12g\\n", sum);
}
"""


@pytest.mark.parametrize(("tag", "pair"), [
    ("", "body r = p[j]; p[i].f.x += r.m * r.x"),
    ("", "const body r = (*(p + j)); p[i].f.x += r.at[i % 2]"),
    ("body_s", "q = p[j]; p[i].f.x += weight(q)"),
    ("", "p[i].f.x += gap(p[i], p[j])"),
    ("", "__auto_type r = p[j]; p[i].f.x += r.m"),
])
def test_copying_only_the_used_members_frees_a_pair_loop(lw, tag, pair):
    changed = apply_and_compare(lw, BODIES.replace("TAG", tag).replace("PAIR", pair), "copy-members", (0, 1, 9))
    assert lw.analyze(changed).at(15)["verdict"] in INDEPENDENT, changed


@pytest.mark.parametrize("pair", ["body r = p[j]; p[i].f.x += 1e-3 * r.f.x", "p[i].f.x += 1e-3 * pulled(p[j])",
                                  "p[i].f.x += 1e-3 * walked(p[j])", "int body = j; p[i].f.x += weight(p[body])",
                                  "q = p[j]; p[i].f.x += 1e-3 * ((double (*)[4])q.at)[0][3]",
                                  "q = p[j]; p[i].f.x += q.m; p[n] = q",
                                  "q = p[j]; p[i].f.x += q.m;\n#ifdef MORE\np[i].f.x += q.f.x;\n#endif\n",
                                  "q = p[j]; p[i].f.x += q.m;\n#ifdef MORE\np[i].f.x += pulled(q);\n#endif\n"])
def test_a_copy_whose_written_member_is_used_stays_whole(lw, pair):
    assert "copy-members" not in applicable(lw, BODIES.replace("TAG", "").replace("PAIR", pair))


def test_comments_survive(lw):
    changed = apply_and_compare(lw, program("""for (i = 0; i < n; i++) {
        /* Double it. */
        y[i] = 2 * x[i]; // exactly
        printf("%g\\n", y[i]);
    }"""), "distribution")
    assert "/* Double it. */" in changed
    assert "y[i] = 2 * x[i]; // exactly\n" in changed


def random_loop(chance):
    nested = chance.random() < 0.3

    def shifted(index):
        return index + chance.choice(["", "", " - 1", " + 1"])

    def place():
        if chance.random() < 0.25:
            return chance.choice(["t"] if nested else ["s", "t"])
        if nested:
            return chance.choice([f"u[{shifted('i')}][{shifted('j')}]"] * 4 + [f"flat[({shifted('i')}) * 23 + j]"])
        return f"{chance.choice('xyz')}[{chance.choice([shifted('i')] * 6 + ['1', 'k'])}]"

    def statement():
        if not nested and chance.random() < 0.1:
            return f'printf("%.9g\\n", {place()});'
        guard = f"if ({place()} > 1.4142) " if chance.random() < 0.15 else ""
        forms = [f"{place()} = 0.25 * {place()} + 0.5 * {place()};", f"{place()} += 0.001 * {place()};"]
        return guard + chance.choice(forms)

    body = " ".join(statement() for _ in range(chance.randint(1, 3)))
    header = NEST if nested else "for (i = 1; i < n; i++) "
    if chance.random() < 0.3:
        header = "for (i = m; i > 0; i--) for (j = 1; j <= m; j++) " if nested else "for (i = n - 1; i >= 1; i--) "
    return header + "{ " + body + " }"


def test_random_loops_keep_their_results(lw):
    chance = random.Random(int(os.environ.get("LW_TEST_SEED", "1")))
    applied = 0
    for _ in range(int(os.environ.get("LW_TEST_PROGRAMS", "15"))):
        text = program(random_loop(chance))
        for advice in applicable(lw, text):
            apply_and_compare(lw, text, advice, sizes=(0, 2, 300))
            applied += 1
    assert applied >= 3


FUSABLE = [
    "for (i = 0; i < n; i++) x[i] += y[i]; for (i = 0; i < n; i++) s += x[i] * x[i];",
    "for (int p = 1; p <= n; p++) { double d = x[p]; y[p + 1] = d; } /* Mine. */ "
    "for (int p = 1; p <= n; p++) { double d = y[p + 1]; x[p] = d * d; }",
    "for (i = 0; i < n; i++) { t = x[i]; y[i] = t * t; } for (i = 0; i < n; i++) { t = x[i] + 1; z[i] = t; } t = 0;",
]
UNFUSABLE = [
    "for (i = 0; i < n; i++) x[i] += y[i]; for (i = 0; i < n; i++) z[i] = x[i + 1] + y[i];",
    "for (i = 1; i < n; i++) y[i] = x[i - 1] + x[i]; for (i = 1; i < n; i++) x[i] = y[i];",
    "for (i = 0; i < n; i++) s += x[i]; for (i = 0; i < n; i++) x[i] /= s;",
    "for (i = 0; i < n; i++) { t = x[i]; y[i] = t; } for (i = 0; i < n; i++) z[i] = y[i] + t;",
    "for (i = 0; i < n; i++) x[i] += 1; for (i = 1; i < n; i++) y[i] = x[i];",
    "for (i = 0; i < n; i++) x[i] += 1; for (i = 0; i <= n; i++) y[i] = x[i];",
    "for (i = 0; i < n; i++) x[i] += 1; for (int i = 0; i < n; i++) y[i] = x[i] + x[counts[i]];",
    "for (i = 0; i < n; i++) x[i] += 1; for (j = 0; j < n; j++) y[j] = x[j] + i;",
    "for (i = 0; i < n; i++) x[i] += 1; for (i = 0; i < n; i++) y[i] = z[i];",
    "for (i = 0; i < n; i++) x[i] += 1; x[0] = 0; for (i = 0; i < n; i++) y[i] = x[i];",
]


def test_ported_loops_are_fused_if_they_meet_only_within_an_iteration(lw):
    pairs = FUSABLE + UNFUSABLE
    text = program("\n    ".join(f"{{ {pair} }}" for pair in pairs))
    loops = lw.analyze(text)
    for line, pair in enumerate(pairs, 15):
        assert [each["decision"]["id"] for each in loops if each["line"] == line] == ["on-gpu"] * 2, pair
        assert ("fusion" in [advice["id"] for advice in loops.at(line)["advice"]]) == (pair in FUSABLE), pair

    sizes = (0, 1, 19, 600)
    before = outputs(lw, "before", sizes)
    for line in reversed(range(15, 15 + len(FUSABLE))):
        lw("apply", "--write", "fusion", f"input.c:{line}", "input.c")
    changed = (lw.folder / "input.c").read_text()
    assert outputs(lw, "after", sizes) == before and "/* Mine. */" in changed
    fused = lw.analyze(changed)
    assert len(fused) == len(loops) - len(FUSABLE) and set(fused.verdicts[1:1 + len(FUSABLE)]) <= INDEPENDENT


@pytest.mark.parametrize(("first", "is_preset"), [("F[j] = u[i][j]", True), ("F[j] += u[i][j]", False),
                                                  ("F[j] = F[j + 1] + u[i][j]", False)])
def test_a_work_array_with_elements_set_before_the_loop_is_pointed_out(lw, first, is_preset):
    loop = lw.analyze("""double u[400][20], v[400][20];
void flux(void) {
    double F[21] = {0};
    for (int i = 0; i < 400; i++) {
        for (int j = 1; j < 20; j++) FIRST;
        for (int j = 0; j < 20; j++) v[i][j] = F[j + 1] - F[j];
    }
}
""", flags=[f"-DFIRST={first}"]).at(4)
    assert loop["verdict"] == "serial"
    assert ("Set those in each iteration" in loop["reasons"][0]["message"]) == is_preset


def test_a_pointer_that_is_lost_is_not_said_to_be_part_of_itself(lw):
    loop = lw.analyze("""double *find(int n, double *a) { for (; n; n--) if (a[n] > 0) return a + n; return 0; }
void add(int n, double *a) { for (int e = 0; e < n; e++) { double *q = find(e, a); if (q) *q += 1; } }
""").at(2)
    assert loop["verdict"] == "unknown"
    assert [reason["message"] for reason in loop["reasons"] if "*q" in reason["message"]] == [
        "It is not known where *q lies, and it may be part of a.",
        "It is not known where *q lies, so two iterations may write the same place."]
