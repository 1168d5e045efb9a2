"""Data stays on the device, and the host never sees a stale copy. The emulation poisons what the device owns."""

import os
import re

import pytest
from conftest import INPUTS, each_device, run
from host_programs import make_program

HERE = INPUTS / "residency"
HOOK = re.compile(r"lw_host_\w+\(.*?\"\)")
GRID_BYTES = 64 * 64 * 8


def hooks_in(port, name="input.c"):
    return [re.sub(r',? ?"[^"]*"\)$', ")", hook) for hook in HOOK.findall((port.folder / "src" / name).read_text())]


def escaped_in(port):
    """The arrays that launchers treat as escaped."""
    return set(re.findall(r'lw_(?:use|rows)\w*\([^;"]*"([^"]*)"[^;]*LW_ESCAPED', port.kernel_text()))


@each_device
def test_every_kind_of_host_access_sees_the_valid_copy(lw, gpu):
    port = lw.port(HERE / "accesses.c")
    assert escaped_in(port) == set()
    for size in (40, 1000):
        assert len(port.compare(size, gpu=gpu).kernels) > 60


@each_device
def test_arrays_that_cannot_be_hooked_move_at_every_launch(lw, gpu):
    port = lw.port(HERE / "escapes.c")
    assert escaped_in(port) == {"at_exit", "signalled", "as_integer", "same_expression", "in_macro", "on_stack"}
    assert len(port.compare(gpu=gpu).kernels) == 14


@each_device
def test_a_time_loop_across_files_moves_its_arrays_once(lw, gpu):
    port = lw.port({path.name: path.read_text() for path in (HERE / "solver").iterdir()})
    short, long = port.compare(10, gpu=gpu), port.compare(30, gpu=gpu)
    assert len(long.kernels) >= 60 and not long.fallbacks
    # Each step reads two values and writes one, and every tenth prints a row.
    assert sum(long.downloads) - sum(short.downloads) < GRID_BYTES / 4
    assert sum(long.uploads) - sum(short.uploads) < GRID_BYTES / 4
    assert sum(short.uploads) < 5 * GRID_BYTES
    assert sum(short.downloads) < 1.5 * GRID_BYTES


@pytest.mark.parametrize("seed", range(int(os.environ.get("LW_HOST_PROGRAMS", "2"))))
def test_random_host_code_never_sees_a_stale_copy(lw, seed):
    assert lw.port(make_program(seed)).compare().kernels


FRAME = """#include <stdio.h>
#include <stdlib.h>
#include <time.h>
struct grid { int n; double *u; };
static void step(int n, double *u, const double *v)
{
    for (int i = 0; i < n; i++)
        u[i] += v[i];
}
static void show(const double *x, int i) { printf("%%g", x[i]); }
int main(int argc, char **argv)
{
    int n = 9 * argc;
    double *u = calloc(n, 8), *v = calloc(n, 8);
    struct grid grid = {n, u}, *g = argc ? &grid : NULL;
    u[0] = v[0] = clock();
    step(n, u, v);
    %s
}
"""


@pytest.mark.parametrize(("code", "hooks"), [
    ('printf("%g", v[1]); free(u);', []),
    ("v[1] = 0;", ["lw_host_overwrites_range(&v[1], sizeof(double))"]),
    ("u[n / 3] += 1;", ["lw_host_writes_range(&u[n / 3], sizeof(double))"]),
    ("for (int i = 0; i < n; i++) show(u, i);", ["lw_host_reads_range(u, n * sizeof(double))"]),
    ("for (int i = 0; i < n; i += 2) show(u, i); show(u, 0);", ["lw_host_reads(u)"]),
    ("for (double *p = u; p < u + n; p++) show(p, 0);", ["lw_host_reads_class(1)"]),
    ("for (int i = 0; i < g->n; i += 2) show(g->u, i);", ["lw_host_reads(g->u)"]),
    ("for (int i = 0; i < n; i += 2) show(g->u, i);", ["lw_host_reads_class(1)"]),
    ("return clock() > 0;", ["lw_host_timer()"]),
])
def test_hooks_are_few_and_narrow(lw, code, hooks):
    assert hooks_in(lw.port(FRAME % code)) == hooks


@pytest.mark.parametrize(("helper", "escapes"), [("void helper(void);", True), ("void helper(void) {}", False)])
def test_a_missing_function_is_named_as_the_reason_for_an_escape(lw, helper, escapes):
    source = helper + "double u[9];\nint main(void) { for (int i = 0; i < 9; i++) u[i] = i; helper(); }\n"
    done = lw("port", "--all", "-o", "port", lw.write("input.c", source))
    assert ("helper has no source" in " ".join((done.stdout + done.stderr).split())) == escapes
    assert ("LW_ESCAPED" in (lw.folder / "port/kernels/input.cu").read_text()) == escapes


def test_what_only_a_copy_on_the_device_has_written_comes_back(lw):
    """No kernel writes `saved`, so only the memcpy can call for a hook before it is printed."""
    port = lw.port("""#include <stdio.h>
#include <string.h>
double made[500], saved[500], twice[500];
int main(void)
{
    for (int i = 0; i < 500; i++)
        made[i] = i;
    memcpy(saved, made, sizeof saved);
    for (int i = 0; i < 500; i++)
        twice[i] = 2 * saved[i];
    printf("%g %g\\n", saved[7], twice[7]);
}
""")
    assert port.compare().uploads == []


@pytest.mark.parametrize("target", ["cuda", "vulkan"])
@each_device
def test_a_local_array_that_is_only_work_space_stays_in_its_function(lw, target, gpu):
    port = lw.port(HERE / "work-arrays.c", ["--all", "--target", target])
    text = (port.folder / "src/work-arrays.c").read_text()
    assert sorted(re.findall(r"LW_TRACK_LOCAL\((\w+)", text)) == ["last", "line"]
    assert "lw_blend_10(n, a)" in text
    for size in (1, 37, 300):
        trace = port.compare(size, gpu=gpu, env={"LW_CHECK": "1"} if size == 37 else None)
        assert 10 in trace.kernels and not trace.fallbacks


CHECKED_MAIN = """double a[1 << 22];
int wrong(int);
int main(int n, char **argv)
{
    %s
    for (int i = 0; i < n; i++)
        a[i] += 1;
    return a[3];
}
"""


@pytest.mark.unsanitized
def test_an_original_loop_in_main_is_still_vectorised(lw):
    """After each check that may return, gcc takes the rest of main to be rarer, until it optimises for size."""
    def vectorised(folder):
        return run("gcc", "-O3", "-I", port.folder, "-fopt-info-vec", "-S", "-o", "-", "input.c",
                   cwd=folder).stderr.count("loop vectorized")

    counts = set()
    for checks in range(14):
        port = lw.port(CHECKED_MAIN % " ".join(f"if (wrong({k})) return {k};" for k in range(checks)))
        counts.add((vectorised(lw.folder), vectorised(port.folder / "src")))
    assert counts - {(0, 0)} == {(1, 1)}
