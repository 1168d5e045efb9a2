"""The labelled programs: `/* expect: LABEL */` on a loop's line gives its right verdict."""

import re

import pytest
from conftest import CASES, INPUTS, each_device

LABEL = re.compile(r"/\* expect: ([a-z|]+) \*/")
INDEPENDENT = {"parallel", "reduction"}
REFUSED = {"false-friends": [35], "macros-and-levels": [160]}  # one stores pointers, and the other leaks memory
SIZES = [[], [0], [1], [257]]
SOURCES = sorted([*CASES.glob("*.c"), *(INPUTS / "verdicts").glob("*.c")])
each_case = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)


def labels(source):
    """From each labelled line to the verdicts that are right for it."""
    found = {number: LABEL.search(line) for number, line in enumerate(source.read_text().split("\n"), 1)}
    return {number: set(label[1].replace("unsafe", "guarded|serial|unknown").split("|"))
            for number, label in found.items() if label}


def nest_lines(loops, loop):
    """The lines of a loop, of those around it and of those inside it."""
    by_id = {each["id"]: each for each in loops}

    def outward(start):
        return [start, *outward(by_id[start["parent"]])] if start["parent"] else [start]

    return {each["line"] for each in loops if each in outward(loop) or loop in outward(each)}


@each_case
def test_verdicts(lw, source):
    loops, right = lw.loops_of(source), labels(source)
    assert right
    verdicts = {line: loops.at(line)["verdict"] for line in right}
    assert {line: verdict for line, verdict in verdicts.items() if verdict not in right[line]} == {}
    for loop in loops:
        assert loop["reasons"] or loop["verdict"] == "parallel", f"{loop['id']} has no reason"
        if loop["verdict"] == "serial":
            assert loop["reasons"][0]["witness"], f"{loop['id']} has no witness"


@each_case
@each_device
def test_ports(lw, source, gpu):
    port = lw.port(source)
    tolerance = 1e-4 if re.search(r"\bfloat\b", source.read_text()) else 1e-6
    launched = {line for size in SIZES for line in port.compare(*size, gpu=gpu, tolerance=tolerance).kernels}
    loops = lw.loops_of(source)
    independent = [line for line, right in labels(source).items() if right & INDEPENDENT]
    left = [line for line in independent if not nest_lines(loops, loops.at(line)) & launched]
    assert left == REFUSED.get(source.stem, [])


def test_a_program_with_more_loops_than_are_kept_in_memory_is_still_planned(lw):
    """The first function's models are dropped before the planner asks for them."""
    nest = """static void f{0}(int n, double *a, const double *b)
{{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] = b[j * n + i] + {0};
}}
"""
    source = "#include <stdio.h>\n#include <stdlib.h>\n" + "".join(nest.format(k) for k in range(230)) + """
int main(void)
{
    double *a = calloc(800, sizeof *a);
    f0(20, a, a + 400);
    f1(20, a + 400, a);
    f0(20, a, a + 400);
    f0(20, a + 1, a);
    printf("%g %g\\n", a[7], a[777]);
    return 0;
}
"""
    trace = lw.port(source, options=("--all", "--loop", "input.c:5", "--loop", "input.c:11")).compare()
    assert trace.kernels.count(5) == 2 and len(trace.fallbacks) == 1


@pytest.mark.parametrize(("statement", "is_reduction"), [
    ("if (at < 0 || x[i] > m) { m = x[i]; at = i; }", True),
    ("if (x[i] > 0 && (at == -1 || x[i] < x[at])) at = i;", True),
    ("if (i == 0 || x[i] > m) { m = x[i]; at = i; }", True),
    ("if (at < 0 || x[i] > m) { m = x[i]; at = i - 5; }", False),
    ("if (i % 8 == 0 || x[i] > m) { m = x[i]; at = i; }", False),
    ("if (x[i] < 0 || x[i] > m) m = x[i];", False),
    ("if (m < 0 || x[i] > m) m = x[i];", False),
])
def test_an_extreme_may_let_in_its_first_candidate_but_no_later_one(lw, statement, is_reduction):
    loop = lw.analyze("double f(int n, const double *x) { double m = 0; int at = -1;\n"
                      f"for (int i = 0; i < n; i++) {statement}\nreturn m + at; }}\n").at(2)
    assert loop["verdict"] in (["reduction"] if is_reduction else ["serial", "unknown"])


@pytest.mark.parametrize(("factor", "verdict"), [("signgam", "serial"), ("2", "parallel")])
def test_lgamma_is_ordered_only_in_a_program_that_reads_its_sign(lw, factor, verdict):
    loop = lw.analyze("#include <math.h>\nvoid f(int n, double *x) { for (int i = 0; i < n; i++)\n"
                      f"{{ double y = lgamma(x[i]); x[i] = {factor} * exp(y); }} }}\n").at(2)
    assert loop["verdict"] == verdict


def test_a_temporary_that_was_not_set_sends_only_that_run_to_the_host(lw):
    trace = lw.port(INPUTS / "verdicts/temporaries.c").compare()
    for line in (19, 40):
        assert trace.kernels.count(line) == 2
    assert len([each for each in trace.fallbacks if "sets its temporaries" in str(each)]) == 2
    assert 56 not in trace.kernels  # its last step reads what the one before left


def test_a_grid_takes_one_array_under_two_names_if_its_threads_keep_apart(lw):
    port = lw.port(INPUTS / "verdicts/large-bodies.c")
    assert "One thread for each (i, j)" in port.kernel_text()
    assert port.compare().kernels.count(29) == 2


def test_guards_on_gaps_and_pivots_pass_where_the_iterations_keep_apart(lw):
    source = INPUTS / "verdicts/chessboards.c"
    guarded = {loop["line"] for loop in lw.loops_of(source)
               if loop["function"] in ("fields", "eliminate") and not loop["parent"]}
    assert len(guarded) == 4 and guarded <= set(lw.port(source).compare().kernels)
