"""Decisions that are kept in the source, as `#pragma lw` or in Mint's directives."""

import json
import re

import pytest

PROGRAM = """#include <stdio.h>
enum { N = 24 };
static double u[N][N], v[N][N], line[N];
static int where[N];

static void scale(int n, double *to, const double *from)
{
    /*scale*/
    for (int i = 0; i < n; i++)
        to[i] = 2 * from[i];
}

int main(int argc, char **argv)
{
    /*fill*/
    for (int i = 0; i < N; i++) {
        where[i] = (N - 1 - i) * (N - 1 - i);
        line[i] = i;
    }
    /*sweep*/
    for (int i = 1; i < N; i++)
        /*row*/
        for (int j = 0; j < N; j++)
            v[i][j] = u[i - 1][j] + line[i] * j;
    /*scatter*/
    for (int i = 0; i < N; i++)
        (&u[0][0])[where[i] ^ 1] = line[i];
    /*chain*/
    for (int i = 1; i < N; i++)
        line[i] += line[i - 1] / 2;
    scale(N - argc, u[3], u[argc]);
    /*end*/
    printf("%g %g %g\\n", v[5][7], u[0][1], u[3][9]);
    return 0;
}
"""


def line_of(mark):
    return PROGRAM[:PROGRAM.index(f"/*{mark}*/")].count("\n") + 1


def steered(**pragmas):
    return re.sub(r"/\*(\w+)\*/", lambda found: pragmas.get(found[1], found[0]), PROGRAM)


def loop(mark):
    return f"input.c:{line_of(mark) + 1}"


def test_directives_choose_the_loops_and_their_shapes(lw):
    port = lw.port(steered(sweep="#pragma lw mapping(grid: i, j) block(4x8)", scatter='_Pragma("lw independent port")',
                           scale="#pragma lw port assume(same-or-apart:to,from)"), options=())
    assert set(port.compare().kernels) == {line_of(mark) + 1 for mark in ("sweep", "scatter", "scale")}
    text = port.kernel_text()
    assert "differ in i" in text and re.search(r"lw_grid_in_blocks\(.*4, 8", text) and text.count("ASSUMED") >= 2


def test_a_setting_may_have_a_hyphen_in_its_name(lw):
    text = """void f(int n, const double *restrict x, double *restrict g)
{
#pragma lw port gather-pairs(SWITCH)
    for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) { g[i] += x[i] - x[j]; g[j] -= x[i] - x[j]; }
}
"""
    assert "lw_first_other" in lw.port(text.replace("SWITCH", "on"), options=()).kernel_text()
    assert "lw_first_other" not in lw.port(text.replace("SWITCH", "off"), options=()).kernel_text()


def test_skip_holds_under_all_unless_its_branch_is_dead(lw):
    source = steered(fill="#pragma lw skip").replace("    /*sweep*/", "#ifdef SLOW\n#pragma lw skip\n#endif")
    kernels = lw.port(source).compare().kernels
    assert line_of("fill") + 1 not in kernels and line_of("sweep") + 3 in kernels
    assert f"main_{line_of('sweep') + 3}" not in lw.port(source, flags=["-DSLOW"]).kernel_text()


@pytest.mark.parametrize(("mark", "pragma", "said"), [
    ("sweep", "lw prot", "`prot` is not port"),
    ("sweep", "LW port", "should begin with"),
    ("sweep", "lw blok(32)", "has no setting `blok`"),
    ("sweep", "lw block(64x64)", "1,?024"),
    ("sweep", "lw block(32", "not closed"),
    ("sweep", "lw port skip", "contradicts"),
    ("end", "lw port", "just before a loop"),
    ("chain", "lw mapping(grid:i)", r"line\[1\]"),
    ("chain", "lw independent", "line"),
    ("chain", "mint for", "in order"),
    ("sweep", "mint for nest(3)", "too deep"),
    ("sweep", "mint for tile(0)", "above 0"),
    ("end", "mint copy(u, toDevise, N, N)", "toDevice"),
])
def test_a_bad_directive_is_an_error_at_its_line(lw, mark, pragma, said):
    done = lw("analyze", "--json", *lw.files(steered(**{mark: f"#pragma {pragma}"})), status=2)
    found = json.loads(done.stdout)
    [error] = found["errors"]
    assert (error["id"], error["line"]) == ("bad-steering", line_of(mark)) and re.search(said, error["message"])
    assert [each["verdict"] for each in found["loops"] if each["line"] == line_of("chain") + 1] == ["serial"]


def test_decisions_that_are_written_out_give_the_same_port(lw):
    path = lw.write("input.c", PROGRAM)
    for words in (["assume", loop("scatter")], ["accept", loop("scatter")], ["reject", loop("fill")],
                  ["set", loop("row"), "block=96"], ["accept", loop("scale")], ["set", loop("scale"), "size:n=5000"],
                  ["set", loop("scale"), "same-or-apart:to,from=assume"]):
        lw("decisions", *words, "input.c")
    stored = lw.port(path, options=()).kernel_text()
    assert "+    #pragma lw independent port\n" in lw("apply", "--decisions", "input.c").stdout
    assert path.read_text() == PROGRAM
    lw("apply", "--decisions", "--write", "input.c")
    written = lw.port(path, options=("--no-decisions",))
    incidental = re.compile(r"/\*.*?\*/|(\.c:|main_|scale_)\d+", re.DOTALL)
    assert incidental.sub("", written.kernel_text()).split() == incidental.sub("", stored).split()
    assert len(written.compare().kernels) == 2 + 23
    listed = lw("decisions", "input.c").stdout
    assert listed.count("by a directive") == 7 and "set aside" not in listed
    assert "no stored decision" in lw("apply", "--decisions", "input.c", status=2).stderr
    lw("apply", "--undo")
    assert path.read_text() == PROGRAM


def test_a_directive_holds_against_the_store_but_not_against_an_option(lw):
    lw.write("input.c", PROGRAM)
    lw("decisions", "set", loop("sweep"), "block=32x2", "input.c")
    source = steered(sweep="#pragma lw block(16x4)")
    assert "16, 4" in lw.port(source, options=()).kernel_text()
    assert f"input.c:{line_of('sweep')} says otherwise" in " ".join(lw("decisions", "input.c").stdout.split())
    assert "edit that line" in lw("decisions", "set", loop("sweep"), "block=64", "input.c", status=2).stderr
    assert "8, 8" in lw.port(source, options=("--set", f"{loop('sweep')}:block=8x8")).kernel_text()


def test_a_mint_program_is_ported_as_its_directives_say(lw):
    port = lw.port(steered(fill="#pragma mint single", sweep="#pragma mint for nest(all) tile(16,16) chunksize(1,8)",
                           scatter="#pragma mint barrier", end="#pragma mint copy(v, fromDevice, N, (N + 0))"))
    kernels = port.compare().kernels
    assert line_of("sweep") + 1 in kernels and line_of("fill") + 1 not in kernels
    assert re.search(r"lw_grid_in_blocks\(.*16, 2", port.kernel_text())


def test_a_directive_gets_a_line_of_its_own_and_cannot_go_inside_a_macro(lw):
    path = lw.write("a.c", "#define BOTH(i, j) for (int i = 0; i < 9; i++) for (int j = 0; j < 9; j++)\n"
                           "double a[9][9];\nvoid f(int is_due)\n{\n    if (is_due) BOTH(i, j) a[i][j] = i;\n}\n")
    outer, inner = (each["id"] for each in lw.analyze(path))
    lw("decisions", "reject", inner, path)
    assert "inside a macro" in lw("apply", "--decisions", path, status=2).stderr
    lw("decisions", "clear", path)
    lw("decisions", "accept", outer, path)
    lw("apply", "--decisions", "--write", path)
    assert "(is_due) \n    #pragma lw port\n    BOTH(i, j)" in path.read_text()
    assert "lw_f_7" in lw.port(path, options=("--no-decisions",)).kernel_text()


MAPPED = """#include <stdio.h>
#include <sys/mman.h>
int main(int argc, char **argv)
{
    int n = 40 * argc, at[40];
    double out[40], *table = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 2 * n + 1; i++)
        table[i] = i + (i < 40 ? at[i] = (7 * i) % 81 : 0);
    /*lookup*/
    for (int i = 0; i < 40; i++)
        out[i] = table[at[i]];
    for (int i = 0; i < 40; i++)
        printf("%g\\n", out[i]);
    return 0;
}
"""


def test_an_extent_brings_memory_of_unknown_size_to_the_device(lw):
    def port(extent):
        return lw.port(MAPPED.replace("/*lookup*/", f"#pragma lw extent(table = {extent})" * bool(extent)),
                       options=("--loop", "input.c:10"))

    assert port("").compare().fallbacks[0][1].startswith("pointer")
    right = port("2 * n + 1")
    assert right.compare().kernels == [10]
    assert "table has 2*n+1 elements" in lw("verify", "--emulated", right.folder, "--").stdout
    lw("verify", "--emulated", port("n").folder, "--", status=1)
    lw.write("input.c", MAPPED.replace("/*lookup*/", "#pragma lw extent(table = i)"))
    assert "input.c:9" in lw("port", "--all", "-o", "refused", "input.c", status=2).stderr
