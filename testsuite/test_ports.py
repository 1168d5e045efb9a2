"""The CUDA writer: what it prints, where it edits, what it refuses, and the folder that it makes."""

import os
import signal
import subprocess
import time

import pytest
from conftest import INPUTS, PROGRAM, each_device, run

PORTS = INPUTS / "ports"
SQUARES = """#include <stdio.h>
int main(void)
{
    static double x[100];
    for (int i = 0; i < 100; i++)
        x[i] = i * i;
    printf("%g\\n", x[99]);
    return 0;
}
"""


def marked_lines(source):
    return {number for number, line in enumerate(source.read_text().split("\n"), 1) if "/* kernel */" in line}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@each_device
@pytest.mark.parametrize(("name", "flags"), [
    ("language", ()), ("shapes", ()), ("results", ()), ("pointers", ()), ("addresses", ()),
    ("placement", ("-std=c89", "-pedantic"))])
def test_marked_loops_run_as_kernels_with_the_same_results(lw, name, flags, gpu):
    source = PORTS / f"{name}.c"
    port = lw.port(source, flags=(*flags, "-lm"))
    assert marked_lines(source) <= set(port.compare(gpu=gpu, tolerance=1e-7).kernels)
    for size in (0, 1, 257):
        port.compare(size, gpu=gpu, tolerance=1e-7)
    assert marked_lines(source) <= set(port.compare(gpu=gpu, env={"LW_CHECK": "1"}).kernels)


@pytest.mark.nvcc
@pytest.mark.unsanitized
def test_nvcc_compiles_the_awkward_kernels(lw):
    port = lw.port(PORTS / "language.c")
    done = run("make", "-C", port.folder, "ARCH=-arch=sm_75", "build/objects/cuda/language.o")
    assert "warning" not in done.stderr


@each_device
def test_a_branch_that_the_loop_switches_on_through_an_alias_finds_its_data(lw, gpu):
    trace = lw.port("""#include <stdio.h>
#include <stdlib.h>
void step(int n, double *y, int *seen, const int *hot)
{
    for (int i = 0; i < n; i++)
        if (*hot) y[i] += rand() % 9;
        else seen[i] = 1;
}
int main(int argc, char **argv)
{
    int n = 200 * argc, *seen = calloc(n, sizeof *seen);
    double *y = malloc(n * sizeof *y), sum = 0;
    for (int i = 0; i < n; i++) y[i] = i;
    step(n, y, seen, seen + 5);
    for (int i = 0; i < n; i++) sum += y[i];
    printf("%g\\n", sum);
}
""").compare(gpu=gpu)
    assert {13, 15} <= set(trace.kernels) and [line for line, _ in trace.fallbacks] == [5]


@each_device
def test_parts_of_one_block_count_as_apart_while_the_indices_stay_within_one(lw, gpu):
    source = PORTS / "workspace.c"
    port, marked = lw.port(source), sorted(marked_lines(source))
    for above, below, failing in ((0, 0, []), (1, 0, marked), (0, 1, marked), (1, 1, sorted(2 * marked))):
        for env in ({}, {"LW_CHECK": "1"}):
            trace = port.compare(40, above, below, gpu=gpu, env=env)
            assert [line for line, _ in trace.fallbacks if line in marked] == failing
            assert set(marked) <= set(trace.kernels)


@each_device
def test_a_scatter_runs_between_parts_of_one_block_that_its_indices_keep_apart(lw, gpu):
    port = lw.port(PORTS / "pool.c")
    for reach, fallbacks in ((40, []), (41, [8, 8])):
        trace = port.compare(40, reach, gpu=gpu, env={"LW_CHECK": "1"})
        assert [line for line, _ in trace.fallbacks] == fallbacks and trace.kernels.count(8) == 2 - len(fallbacks)


@each_device
def test_a_red_black_sweep_keeps_within_rows_that_lie_side_by_side(lw, gpu):
    port = lw.port(PORTS / "red-black.c")
    for size in (3, 4, 16, 17):
        trace = port.compare(size, gpu=gpu)
        assert not trace.fallbacks and trace.kernels.count(8) == trace.kernels.count(17) == 2


def test_functions_and_hidden_globals_of_other_files_reach_the_kernel(lw):
    port = lw.port({
        "include/model.h": "double response(int i);\nvoid tune(double value);\n",
        "lib/model.c": """#include "model.h"
            static double gain, offsets[3] = {1, 2, 3};
            static double shape(int i) { return offsets[i % 3]; }
            void tune(double value) { gain = value; offsets[1] = -value; }
            double response(int i) { return gain * shape(i); }""",
        "app/model.c": """#include <stdio.h>
            #include "model.h"
            static double gain = 7, y[50];
            static double shape(int i) { return gain + i; }
            int main(int argc, char **argv) {
                tune(argc + 1);
                for (int i = 0; i < 50; i++) y[i] = response(i) * shape(i);
                printf("%g %g\\n", y[1], y[48]);
            }""",
    }, flags=("-Iinclude",))
    port.original()
    for folder in ("include", "lib", "app"):
        (lw.folder / folder).rename(lw.folder / f"{folder}.gone")
    assert port.compare().kernels == [7]


def test_a_header_is_edited_and_a_small_serial_loop_runs_where_its_data_are(lw):
    port = lw.port({
        "sweep.h": """static inline void sweep(int n, double *u) {
            for (int i = 0; i < n; i++) u[i] = 0.5 * u[i] + i; }""",
        "main.c": """#include <stdio.h>
            #include "sweep.h"
            enum { N = 20000 };
            static double u[N], v[N], w[N];
            int main(void) {
                double carried = 1;
                int k;
                for (int t = 0; t < 3; t++) {
                    sweep(N, u), sweep(N, v), sweep(N, w);
                    for (k = 0; k < 4; k++) u[k + 1] = v[k + 1] = w[k + 1] = carried += u[k] + v[k] + w[k];
                }
                printf("%.12g %.12g %d\\n", u[3], carried, k);
            }""",
    })
    assert port.compare().kernels == [2, 2, 2, 10] * 3
    assert "lw_single()" in (port.folder / "kernels/main.cu").read_text()


def test_odd_paths_and_flags_survive_make_and_edits_keep_the_files_bytes(lw):
    text = ('#include "a b$#.h"\n/* caf\xe9 */\n' + SQUARES.replace('"%g\\n",', '"%s %g\\n", WORD,')).rstrip()
    original = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("latin-1")
    name = "it's a $(dir) #1/*x:y%;\".c"
    port = lw.port({name: original, "in c$#/a b$#.h": "\n"}, flags=("-Iin c$#", '-DWORD="a $b #c \'d\' \\\\"'))
    assert port.compare().kernels == [7]
    edited, = (path.read_bytes() for path in (port.folder / "src").rglob("*.c"))
    assert edited.startswith(b"\xef\xbb\xbf#include")
    assert edited.count(b"\n") == edited.count(b"\r\n")
    assert set(original[3:].split(b"\r\n")) <= set(edited.split(b"\r\n"))


@pytest.mark.parametrize(("before", "loop", "cause"), [
    ("", "for (int i = 0; i < n; i++) x[i] = i / 3.0L;", "long double"),
    ("", "for (int i = 0; i < n; i++) x[i] = (long)&x[i] % 16;", "integer of a pointer"),
    ("static double *p[9];", "for (int i = 0; i < n; i++) p[i] = x + i; x[0] = *p[1];", "stores pointers"),
    ("#define CLEAR n--; for (int i = 0; i < n; i++) x[i] = 0;", "CLEAR", "macro"),
    ("", "for (int i = 0; i < n; i++) x[i] = sqrt(x[i]); n = errno;", "errno"),
])
def test_what_cannot_be_written_exactly_is_refused_by_name(lw, before, loop, cause):
    lw.write("a.c", f"#include <errno.h>\n#include <math.h>\n{before}\nstatic double x[9];\n"
                    f"int main(int n, char **argv) {{\n{loop}\nreturn n + x[1]; }}\n")
    assert cause in lw("port", "--loop", "a.c:6", "-o", "port", "a.c", status=2).stderr
    assert not (lw.folder / "port").exists()


@pytest.mark.parametrize("target", ["cuda", "vulkan"])
def test_a_refusal_within_a_called_function_names_its_file(lw, target):
    lw.write("a.c", "int wide(int), x[9];\nint main(void) {\nfor (int i = 0; i < 9; i++) x[i] = wide(i); }\n")
    lw.write("b.c", "int wide(int i) {\nswitch (i) { case 1 ... 9999: return 1; } return 0; }\n")
    said = lw("port", "--target", target, "--loop", "a.c:3", "-o", "port", "a.c", "b.c", status=2).stderr
    assert "in wide of b.c, " in said and "at line 2" in said


def test_a_refused_loop_gives_its_reason_though_an_inner_one_is_ported(lw):
    lw.write("a.c", """double u[2000][100], v[2000][100];
int main(void) { double w[100];
for (int i = 0; i < 2000; i++) { int k = 0;
    for (int j = 0; j < 100; j++) if (u[i][j] > 0.5) w[k++] = u[i][j];
    for (int j = 0; j < k; j++) v[i][j] = w[k - 1 - j]; }
return v[1][1]; }
""")
    said = lw("port", "--target", "vulkan", "--loop", "a.c:3", "-o", "port", "a.c", status=2).stderr
    assert "a shader cannot check" in said


def test_make_says_what_to_do_without_the_toolkit(lw):
    done = run("make", "-C", lw.port(SQUARES).folder, "NVCC=no-such-nvcc", status=2)
    assert "no-such-nvcc was not found" in done.stderr
    assert "make emulated" in done.stderr


def test_a_port_replaces_only_its_own_unedited_files(lw):
    lw.write("a.c", SQUARES)
    lw.write("b.c", SQUARES)
    lw.write("mine/notes.txt", "keep")
    assert "did not write" in lw("port", "--all", "-o", "mine", "a.c", status=2).stderr
    assert os.listdir(lw.folder / "mine") == ["notes.txt"]

    lw("port", "--all", "-o", "port", "a.c")
    notes = lw.write("port/notes.txt", "keep")
    lw("port", "--all", "-o", "port", "b.c")
    assert notes.exists()
    assert os.listdir(lw.folder / "port/kernels") == ["b.cu"]

    lw.write("port/kernels/b.cu", "/* tuned */")
    before = contents(lw.folder / "port")
    assert "kernels/b.cu has been edited" in lw("port", "--all", "-o", "port", "b.c", status=2).stderr
    assert contents(lw.folder / "port") == before


def test_a_kill_while_saving_leaves_a_folder_that_can_be_written_again(lw):
    lw.write("a.c", SQUARES)
    lw("port", "--all", "-o", "whole", "a.c")
    with subprocess.Popen([PROGRAM, "port", "--all", "-o", "port", "a.c"], cwd=lw.folder,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None and not (lw.folder / "port/src").exists():
            time.sleep(0.0002)
        child.send_signal(signal.SIGKILL)
    lw("port", "--all", "-o", "port", "a.c")
    assert contents(lw.folder / "whole").items() <= contents(lw.folder / "port").items()


def test_a_case_range_is_spelt_out_or_refused(lw):
    """nvcc compiles `case 1 ... 3` as `case 1`, which the emulation cannot show."""
    source = """#include <stdio.h>
int y[100];
int main(void)
{
    for (int i = 0; i < 100; i++)
        switch (i) { case 1 ... HIGH: y[i] = 1; }
    printf("%d\\n", y[3]);
    return 0;
}
"""
    path = lw.write("range.c", source)
    lw("port", "--all", "-o", "narrow", path, "--", "-DHIGH=3")
    assert "case 1: case 2: case 3:" in (lw.folder / "narrow" / "kernels" / "range.cu").read_text()
    assert "too wide" in lw("port", "--loop", "range.c:5", "-o", "wide", path, "--", "-DHIGH=9999", status=2).stderr


def test_the_emulation_builds_where_there_is_no_nvcc(lw):
    port = lw.port(PORTS / "language.c")
    assert "was not found" in run("make", "NVCC=no-such-nvcc", cwd=port.folder, status=2).stderr
    run("make", "clean", cwd=port.folder)
    run("make", "emulated", "NVCC=no-such-nvcc", cwd=port.folder)
    assert run(port.folder / "program-emulated").stdout.startswith("names ")


def test_a_launcher_loads_each_size_once_and_keeps_its_bounds_short(lw):
    port = lw.port("""#include <stdio.h>
        struct grid { int nx, ny; };
        static void shift(const struct grid *g, double *to, const double *from) {
            for (int y = 0; y < g->ny; y++)
                for (int x = 0; x < g->nx; x++) {
                    int e = (x + 1) % g->nx, w = x ? x - 1 : g->nx - 1, n = (y + 1) % g->ny, s = y ? y - 1 : g->ny - 1;
                    to[y * g->nx + x] = from[n * g->nx + e] + from[n * g->nx + w] + from[s * g->nx + e] +
                                        from[s * g->nx + w] + from[y * g->nx + e] + from[s * g->nx + x];
                }
        }
        int main(void) {
            static double a[35], b[35];
            struct grid g = {7, 5};
            for (int i = 1; i < 35; i++) a[i] = a[i - 1] + i;
            shift(&g, b, a);
            printf("%g %g\\n", b[0], b[34]);
        }""")
    assert 4 in port.compare().kernels
    text = port.kernel_text()
    assert text.count("lw_peek(run, &g->nx)") == 1
    assert len(text) < 6000


def test_a_scratch_array_that_outlives_its_nest_allows_two_axes(lw):
    port = lw.port(INPUTS.parent / "cases/scratch-lines-kept.c")
    assert "One thread for each (j, k)" in port.kernel_text()


DEAD_EXITS = r"""
#include <stdio.h>
static int a[100];
static int work(int n)
{
    for (int i = 0; i < n; i++) {
        a[i] = i;
        for (int k = i; k < i; k++)
            if (a[i] > 3)
                goto done;
    }
    for (int i = 0; i < n; i++) {
        a[i] += i;
        for (int k = i; k < i; k++)
            if (a[i] > 3)
                return 7;
    }
done:
    return a[n - 1];
}
int main(void) { printf("%d\n", work(100)); }
"""


@pytest.mark.parametrize("target", ["cuda", "vulkan"])
def test_a_jump_out_of_the_loop_that_no_iteration_comes_to_is_left_out(lw, target):
    assert lw.port(DEAD_EXITS, ("--all", "--target", target)).compare().kernels == [6, 12]
