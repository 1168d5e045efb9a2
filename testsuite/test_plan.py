"""Which loops become regions, how they are mapped, and what they are expected to gain."""

import re

import pytest
from conftest import INPUTS

HEAD = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n"


def sweep(size, steps, work="0.5 * a[i] + 1"):
    """The parallel loop is at line 9."""
    return HEAD + f"""int main(int argc, char **argv)
{{
    const int n = {size};
    double *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b);
    for (int t = 0; t < {steps}; t++) {{
        for (int i = 0; i < n; i++)
            b[i] = {work};
        double *swap = a; a = b; b = swap;
    }}
    printf("%g\\n", a[3]);
    return 0;
}}
"""


def test_mappings_and_decisions(lw):
    source = INPUTS / "plan" / "mappings.c"
    loops = lw.analyze(source)
    labels = [(number, found) for number, line in enumerate(source.read_text().split("\n"), 1)
              if (found := re.search(r"for \(.*/\* ([a-z-]+)(?:: (.*))? \*/", line))]
    assert len(labels) > 20
    wrong = [(number, decision) for number, label in labels
             if (decision := loops.at(number)["decision"])["id"] != label[1]
             or (label[2] or "") not in decision["message"]]
    assert not wrong


@pytest.mark.parametrize(("size", "steps", "work", "decision"), [
    (20_000_000, 200, "0.5 * a[i] + 1", "on-gpu"),
    (20_000_000, 1, "0.5 * a[i] + 1", "transfers-dominate"),
    (1_000_000, 1, "sin(a[i]) + exp(a[i])", "startup-dominates"),
    (1_000_000, 1000, "sin(a[i]) + exp(a[i])", "on-gpu"),
    (100, 100_000_000, "0.5 * a[i] + 1", "too-small"),
    ("atoi(argv[1])", 1, "0.5 * a[i] + 1", "on-gpu"),
])
def test_only_what_pays_is_taken(lw, size, steps, work, decision):
    assert lw.analyze(sweep(size, steps, work)).at(9)["decision"]["id"] == decision


def test_a_loop_that_only_recursion_reaches_runs(lw):
    loops = lw.analyze("""double b[1000]; void odd(int n);
        void even(int n) { for (int i = 1; i < 9; i++) b[i] += b[i - 1]; if (n) odd(n - 1); }
        void odd(int n) { for (int i = 0; i < 1000; i++) b[i] += 1; if (n) even(n - 1); }
        int main(int n, char **words) { even(n); }""")
    assert loops.at(3)["estimate"]["runs"] >= 1


def test_a_nest_with_a_branch_takes_all_of_a_program_that_has_nothing_else(lw):
    loops = lw.analyze(HEAD + """static double a[999][999];
        int main(void) { for (int i = 0; i < 999; i++)
            if (a[i][0] < 1) for (int j = 0; j < 999; j++) a[i][j] = sin(j); }""")
    assert loops[0]["estimate"]["share"] > 0.99


def test_an_assumed_size_is_said_to_be(lw):
    known = lw.analyze(sweep(20_000_000, 200)).at(9)
    unknown = lw.analyze(sweep("atoi(argv[1])", 200)).at(9)
    assert (known["estimate"]["sizes"], unknown["estimate"]["sizes"]) == ("constant", "assumed")
    assert "assumed" in unknown["estimate"]["arithmetic"][0]
    assert "assumed" not in " ".join(known["estimate"]["arithmetic"])
    assert "known only at run time" in unknown["decision"]["message"]


SIZE_IN_MEMBER = HEAD + """#include <stddef.h>
#include <string.h>
typedef struct { int n, twice; double *x; } box;
static box *new_box(int n) { box *b = calloc(1, sizeof *b); b->n = n; return b; }
static void load(void *to, size_t size) { if (fread(to, size, 1, stdin) != 1) exit(1); }
box *never_called(int n) { return new_box(n); }
static void fill(box *b) { for (int i = 0; i < b->twice; i++) b->x[i] = sin(i); }
int main(int argc, char **argv)
{
    box *b = new_box(4), other = {0};
    ALSO;
    b->twice = 2 * b->n;
    b->x = calloc(b->twice, sizeof *b->x);
    fill(b);
    printf("%g\\n", b->x[1]);
}
"""


@pytest.mark.parametrize(("also", "is_constant"), [
    ("", True),
    ("*b = (box){.n = 4}", True),
    ("other.n = 4; memcpy(b, &other, sizeof *b)", True),
    ("*b = (box){.n = 4000000}", False),
    ("new_box(4000000)", False),
    ("for (int k = 0; k < 24; k++) b = new_box(1 << k)", False),
    ("b->n = atoi(argv[1])", False),
    ("b->n *= argc", False),
    ('sscanf(argv[1], "%d", &b->n)', False),
    ("load(b, sizeof *b)", False),
    ("load(&other, sizeof other); *b = other", False),
    ("load(&other, sizeof other); memcpy(b, &other, sizeof *b)", False),
    ("*(int *)((char *)b + offsetof(box, n)) = argc", False),
    ("union { box b; long all; } u; u.all = argc; *b = u.b", False),
    ("void configure(box *); configure(b)", False),
])
def test_a_member_that_only_ever_gets_one_size_is_a_constant(lw, also, is_constant):
    loop = lw.analyze(SIZE_IN_MEMBER.replace("ALSO", also)).at(10)
    expected = ("constant", "too-small") if is_constant else ("assumed", "on-gpu")
    assert (loop["estimate"]["sizes"], loop["decision"]["id"]) == expected


@pytest.mark.parametrize(("default", "assumed"), [(16384, 16384), (10, 2000)])
def test_loops_over_one_input_get_one_size(lw, default, assumed):
    loops = lw.analyze(HEAD + f"""int main(int argc, char **argv)
{{
    int n = argc > 1 ? atoi(argv[1]) : {default};
    double *x = calloc(n, sizeof *x), sum = 0;
    for (int i = 0; i < n; i++)
        x[i] = i;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            sum += x[i] * x[j];
    return sum > 0;
}}
""")
    assert loops.at(8)["estimate"]["arithmetic"][0].startswith(f"Size: {assumed} (assumed) iterations")
    assert loops.at(11)["estimate"]["runs"] == pytest.approx(assumed, rel=1e-3)


@pytest.mark.parametrize(("side", "test"), [("32", "{0} < {0}{0} + side && {0} < n"),
                                            ("32", "{0} < fmin({0}{0} + side, n)"),
                                            ("atoi(argv[2])", "{0} < ({0}{0} + side < n ? {0}{0} + side : n)")])
def test_a_tiled_nest_does_not_shrink_the_assumed_size(lw, side, test):
    tiles = "".join(f"for (int {axis * 2} = 0; {axis * 2} < n; {axis * 2} += side) " for axis in "ijk")
    within = "".join(f"for (int {axis} = {axis * 2}; {test.format(axis)}; {axis}++) " for axis in "ijk")
    loops = lw.analyze(HEAD + f"""int main(int argc, char **argv)
{{
    int n = atoi(argv[1]), side = {side};
    double *a = calloc(n * n, sizeof *a), *c = calloc(n * n, sizeof *c);
    for (int i = 0; i < n * n; i++) a[i] = i;
    {tiles}{within}c[i * n + j] += a[i * n + k] * a[k * n + j];
    return c[n] > 0;
}}
""")
    assert loops.at(8)["estimate"]["arithmetic"][0].startswith("Size: 65536 (assumed) iterations")


def test_a_serial_loop_over_a_mesh_is_not_taken_for_a_time_loop(lw):
    loops = lw.analyze("""int rand(void);
void f(int n, double (*restrict x)[3])
{
    for (int i = 0; i < n; i++) {
        int shake = rand();
        for (int axis = 0; axis < 3; axis++)
            x[i][axis] = shake;
    }
    for (int i = 0; i < n; i++)
        x[i][0] *= 2;
}
""")
    assert loops.at(9)["estimate"]["arithmetic"][0].startswith("Size: 1 million (assumed)")


def size_of(loop):
    return re.findall(r"(\d[\d.]*(?: \w+)?) \(assumed\) (?:x|iterations)", loop["estimate"]["arithmetic"][0])


@pytest.mark.parametrize(("around", "sizes"), [
    ("for (int t = 0; t < steps; t++)", ["2000", "2000"]),
    ("for (int t = 0; t < steps; t++) for (int stage = 0; stage < stages; stage++)", ["2000", "2000"]),
    ("for (int pivot = 0; pivot < n; pivot++)", ["256", "256"]),
])
def test_steps_and_stages_are_no_axes_of_the_problem_but_pivots_are(lw, around, sizes):
    loops = lw.analyze(HEAD + f"""static void smooth(int n, double *restrict a, double *restrict b)
{{
    for (int i = 1; i <= n; i++)
        for (int j = 0; j < n; j++)
            b[i * n + j] += a[i * n + j - n];
}}
int main(int argc, char **argv)
{{
    int n = atoi(argv[1]), steps = atoi(argv[2]), stages = atoi(argv[3]);
    double *a = calloc(n * n + n, sizeof *a), *b = calloc(n * n + n, sizeof *b);
    {around} smooth(n, a, b), smooth(n, b, a);
    return b[n] > 0;
}}
""")
    assert size_of(loops.at(6)) == sizes


def test_one_deep_nest_does_not_keep_the_other_loops_over_its_size_on_the_host(lw):
    deep = "".join(f"for (int {index} = 0; {index} < n; {index}++) " for index in "pqrstu")
    loops = lw.analyze(HEAD + f"""int main(int argc, char **argv)
{{
    int n = atoi(argv[1]);
    double *a = calloc(n * n, sizeof *a), *c = calloc(n * n, sizeof *c);
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k];
    if (argc > 2) {deep}a[p * n + q] += c[r * n + s] * c[t * n + u];
    return c[n] + a[n] > 0;
}}
""")
    product = next(loop for loop in loops if loop["line"] == 8)
    assert size_of(product) == ["48"] * 3 and product["decision"]["id"] == "on-gpu"


def test_the_loop_over_cells_is_ported_and_not_that_over_their_neighbours(lw):
    loops = lw.analyze("""static int find_neighbours(int cell, int cells, int *found)
{
    int count = 0;
    for (int k = 0; k < 27; k++)
        found[count++] = (cell + k) % cells;
    return count;
}
void forces(int cells, const int *restrict counts, const double *restrict x, double *restrict f)
{
    for (int cell = 0; cell < cells; cell++) {
        int around[27], own = counts[cell], neighbours = find_neighbours(cell, cells, around);
        for (int k = 0; k < neighbours; k++) {
            int other = around[k], theirs = counts[other];
            for (int i = 0; i < own; i++)
                for (int j = 0; j < theirs; j++)
                    f[64 * cell + i] += 1 / (1 + x[64 * cell + i] - x[64 * other + j]);
        }
    }
}
""")
    assert size_of(loops.at(10)) == ["1 million", "27", "32", "32"]
    assert loops.at(10)["decision"]["id"] == "on-gpu"


def test_a_profile_replaces_the_assumption(lw):
    source = sweep("atoi(argv[1])", 3)
    assert lw.analyze(source).at(9)["decision"]["id"] == "on-gpu"
    lw("profile", "--args", "50", "input.c", "--", "-lm")
    loop = lw.analyze(source, flags=["-lm"]).at(9)
    assert loop["decision"]["region"] is None
    assert loop["estimate"]["arithmetic"][0].startswith("Size: 50 iterations")


@pytest.mark.parametrize(("size", "steps", "tested"), [
    (20_000_000, 500, False),
    ("atoi(argv[1])", 500, True),
    (20_000_000, "atoi(argv[1])", True),
])
def test_only_sizes_that_may_vary_are_tested_at_run_time(lw, size, steps, tested):
    port = lw.port(sweep(size, steps), options=())
    assert ("lw_expect" in (port.folder / "kernels" / "input.cu").read_text()) == tested


def test_a_loop_under_a_periodic_test_runs_that_seldom(lw):
    source = sweep(1000, 600).replace("        for (int i", "        if (t % 200 == 0) for (int i")
    assert lw.analyze(source).at(9)["estimate"]["runs"] == 3


def test_the_speedup_is_its_arithmetic(lw):
    estimate = lw.analyze(sweep(20_000_000, 200)).at(9)["estimate"]
    assert estimate["runs"] == 200
    assert estimate["run_on"] == "gpu"
    assert estimate["speedup"] == pytest.approx(
        estimate["host_seconds"] / (estimate["kernel_seconds"] + estimate["transfer_seconds"]), rel=0.01)


def test_only_what_the_host_reads_is_counted_as_coming_back(lw):
    def moved(printed):
        source = HEAD + f"""static double a[1000000], b[1000000];
int main(void)
{{
    for (int t = 0; t < 2000; t++)
        for (int i = 0; i < 1000000; i++) {{
            a[i] = sin(i + t);
            b[i] = cos(a[i]);
        }}
    for (int i = 0; i < 1000000; i++)
        printf("%g\\n", {printed});
}}
"""
        return lw.analyze(source).at(8)["estimate"]["transfer_seconds"]

    assert moved("a[i] + b[i]") > 1.5 * moved("b[i]")


def test_a_train_of_launches_hides_some_of_their_time(lw):
    few, many = (lw.analyze(sweep(20_000_000, steps)).at(9)["estimate"] for steps in (100, 400))
    assert many["kernel_seconds"] / 400 < 0.99 * few["kernel_seconds"] / 100
    assert "hides" in " ".join(many["arithmetic"]) and "hides" not in " ".join(few["arithmetic"])


def test_threads_are_advised_where_the_gpu_cannot_pay(lw):
    assert lw.analyze(sweep(1_000_000, 1, "sin(a[i]) + exp(a[i])")).at(9)["estimate"]["run_on"] == "cpu-threads"
    assert lw.analyze(sweep(100, 1)).at(9)["estimate"]["run_on"] == "stay"


def test_triangular_nests_are_counted_through_arguments(lw):
    loops = lw.analyze("""static double a[600][600];
static void nest(int n)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[j][k];
}
int main(void)
{
    for (int t = 0; t < 3; t++)
        nest(600);
    return a[5][4] > 0;
}
""")
    assert loops.at(6)["estimate"]["runs"] == pytest.approx(3 * 600 * 599 / 2, rel=0.01)
    flops, steps = 2, 2
    assert loops.at(6)["estimate"]["operations"] == pytest.approx(3 * 600**3 / 6 * (flops + steps), rel=0.02)


def test_walking_columns_costs_the_cpu_more_than_walking_rows(lw):
    loops = lw.analyze("""static double a[4000][4000];
int main(void)
{
    for (int i = 0; i < 4000; i++)
        for (int j = 0; j < 4000; j++)
            a[i][j] += 1;
    for (int i = 0; i < 4000; i++)
        for (int j = 0; j < 4000; j++)
            a[j][i] += 1;
    return a[1][2] > 0;
}
""")
    assert loops.at(7)["estimate"]["host_seconds"] > 2 * loops.at(4)["estimate"]["host_seconds"]


TWO_LOOPS = HEAD + """int main(void)
{
    static double a[40], b[40];
    for (int i = 0; i < 40; i++)
        a[i] = i;
    for (int i = 0; i < 40; i++)
        b[i] = 2 * a[i];
    printf("%g\\n", b[7]);
    return 0;
}
"""


@pytest.mark.parametrize(("options", "kernels"), [
    (("--all",), [7, 9]),
    (("--all", "--loop", "input.c:9"), [9]),
    (("--all", "--skip", "input.c:9"), [7]),
])
def test_the_users_choices_decide_the_regions(lw, options, kernels):
    assert lw.port(TWO_LOOPS, options).compare().kernels == kernels
