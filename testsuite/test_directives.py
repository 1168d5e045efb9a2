"""Ports in OpenACC and OpenMP. The emulation is GCC's own runtime on a device with separate memory."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from conftest import CASES, EXAMPLES, INPUTS, PROGRAM, ROOT, assert_same_output, gcc_offloads, run

OWN = INPUTS / "directives"
OFFLOADING = ["openacc", "openmp"]
TARGETS = [*OFFLOADING, "openmp-threads"]
SOURCES = sorted([*CASES.glob("*.c"), *OWN.glob("*.c")])
SIZES = [0, 1, 257]
THREADS = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
CLANG = shutil.which("clang-19")
CLANG_LIBRARIES = Path("/usr/lib/llvm-19/lib")
CLANG_OFFLOADS = CLANG and (CLANG_LIBRARIES / "libomptarget.so").exists()
# The lines of the loops that are labelled independent, and that have no directive within or around them.
REFUSED = {"macros": [32], "while-forms": [45]}
REFUSED_FOR_A_DEVICE = {"false-friends": [35]}
each_source = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)


def port_to(lw, source, target):
    return lw.port(source, ("--all", "--target", target))


def text_of(port):
    [path] = (port.folder / "src").rglob("*.c")
    return path.read_text()


def directives_of(port):
    return re.findall(r"#pragma (?:acc|omp) (.*)", re.sub(r"\\\n\s*", "", text_of(port)))


def ported_lines(port):
    return {int(line) for line in re.findall(r"^region\t.*?:(\d+)", (port.folder / "check/manifest").read_text(), re.M)}


def lines_with(pattern, source):
    return [number for number, line in enumerate(source.read_text().split("\n"), 1) if re.search(pattern, line)]


def left_out(loops, source, ported):
    by_id = {loop["id"]: loop for loop in loops}

    def outward(loop):
        return [loop["line"], *(outward(by_id[loop["parent"]]) if loop["parent"] else [])]

    around = {line for each in ported for line in outward(loops.at(each))}
    return [line for line in lines_with(r"expect: .*(parallel|reduction)", source)
            if line not in around and not ported & set(outward(loops.at(line)))]


def compare_built(port, binary, source, env=None, sizes=None):
    for size in sizes or (SIZES + [100] if source.parent == OWN else SIZES):
        expected = run(port.original(), size, status=None)
        actual = run(binary, size, status=expected.returncode, env=THREADS | (env or {}))
        assert_same_output(expected.stdout, actual.stdout, 1e-4 if "float" in source.read_text() else 1e-6)


def compile_port(port, compiler, *flags):
    binary = port.folder / "built"
    run(compiler, *(port.folder / "src").rglob("*.c"), "-w", *flags, "-o", binary, "-lm")
    return binary


# ---- Every labelled program ----

@each_source
def test_it_matches_the_original_in_each_target_and_with_the_directives_ignored(lw, source):
    loops, original = lw.loops_of(source), None
    for target in TARGETS:
        port = port_to(lw, source, target)
        original = port.original = original or port.original
        port.build(settings=["CFLAGS=-w -pipe"])
        statistics = port.folder / "statistics"
        compare_built(port, port.folder / "program-emulated", source, env={"LW_STATS": str(statistics)})
        ported = ported_lines(port)
        refused = REFUSED | (REFUSED_FOR_A_DEVICE if target in OFFLOADING else {})
        assert left_out(loops, source, ported) == refused.get(source.stem, [])
        if target in OFFLOADING:
            assert not ported or re.search(r"^region\t[^\t]*\t[1-9]", statistics.read_text(), re.M), "no kernel ran"
            assert set(lines_with(r"/\* ported", source)) <= ported
        if target == "openacc":
            compare_built(port, compile_port(port, "cc"), source, sizes=[0, 33])


@pytest.mark.gpu
@pytest.mark.parametrize("target", OFFLOADING)
@each_source
def test_it_matches_the_original_on_a_gpu(lw, source, target):
    if not (gcc_offloads() or shutil.which("nvc") or (CLANG_OFFLOADS and target == "openmp")):
        pytest.skip("needs a compiler that offloads, such as Debian's gcc-offload-nvptx")
    port = port_to(lw, source, target)
    insist = {"ACC_DEVICE_TYPE": "nvidia", "OMP_TARGET_OFFLOAD": "MANDATORY"}
    compare_built(port, port.build(gpu=True), source, env=insist)


def test_random_programs_match(tmp_path):
    done = run(sys.executable, "-B", "-m", "testsuite.random_programs", "--target", "openacc", "--count", 12,
               "--jobs", 1, "--loopwright", PROGRAM, "--keep", tmp_path, cwd=ROOT)
    assert "programs: 12 " in done.stdout and "wrong: 0" in done.stdout
    assert "kernels run: 0," not in done.stdout


# ---- Data ----

def bulk(copies):
    return sum(size for size in copies if size > 100)


@pytest.mark.parametrize("target", OFFLOADING)
def test_a_time_loop_across_functions_moves_its_arrays_once(lw, target):
    trace = port_to(lw, EXAMPLES / "heat.c", target).compare(40, 30)
    assert trace.stderr.count("lw: kernel") == 33
    assert bulk(trace.uploads) == 2 * 40 * 40 * 8
    assert bulk(trace.downloads) == 0


@pytest.mark.parametrize("target", OFFLOADING)
def test_output_on_every_hundredth_step_moves_data_only_then(lw, target):
    trace = port_to(lw, OWN / "steps.c", target).compare()
    assert trace.stderr.count("lw: kernel") == 301
    assert bulk(trace.uploads) == 2 * 8000
    assert bulk(trace.downloads) == 3 * 8000


@pytest.mark.parametrize("target, source, old, new", [
    ("openacc", OWN / "steps.c", r"#pragma acc update self.*", ""),
    ("openacc", OWN / "steps.c", r"data copyin\(", "data create("),
    ("openacc", CASES / "host-between.c", r"#pragma acc update device.*", ""),
    ("openacc", CASES / "host-between.c", r"data copy\(", "data copyin("),
    ("openmp", OWN / "steps.c", r"#pragma omp target update from.*", ""),
    ("openmp", CASES / "host-between.c", r"data map\(tofrom", "data map(from"),
])
def test_the_emulation_shows_a_spoilt_clause(lw, target, source, old, new):
    port = port_to(lw, source, target)
    spoilt, count = re.subn(old, new, text_of(port))
    assert count
    next((port.folder / "src").rglob("*.c")).write_text(spoilt)
    assert run(port.build(), status=None).stdout != run(port.original()).stdout


@pytest.mark.parametrize("target", OFFLOADING)
def test_rows_cross_together_and_stay_between_loops(lw, target):
    port = port_to(lw, """#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int n = 50, steps = atoi(argv[1]);
    double **a = malloc(n * sizeof *a);
    for (int i = 0; i < n; i++)
        a[i] = calloc(n, sizeof **a);
    for (int t = 0; t < steps; t++)
        if (putchar('.'))
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++)
                    a[i][j] = 0.5 * a[i][j] + i - j;
    printf("%g\\n", a[7][3]);
}
""", target)
    trace = port.compare(20)
    assert trace.stderr.count("lw: kernel") == 20
    assert [size // (50 * 50 * 8) for size in trace.uploads if size > 100] == [0, 1], "the table, and then the rows"
    assert [size // (50 * 50 * 8) for size in trace.downloads] == [1]


@pytest.mark.parametrize("target", OFFLOADING)
def test_a_small_input_stays_on_the_host_and_a_large_one_leaves(lw, target):
    port = lw.port(EXAMPLES / "heat.c", ("--target", target))
    small = port.compare(12, 30, env={"LW_FORCE": "0"})
    assert "lw: kernel" not in small.stderr and not small.uploads
    large = port.compare(700, 12, env={"LW_FORCE": "0"})
    assert large.stderr.count("lw: kernel") >= 12 and bulk(large.uploads) <= 2 * 700 * 700 * 8
    assert "lw: kernel" in port.compare(12, 30).stderr, "the emulation passes every size unless it is told"


def test_a_small_loop_stays_on_one_core(lw):
    port = lw.port(EXAMPLES / "heat.c", ("--target", "openmp-threads"))
    assert all(" if(lw_pays(" in each for each in directives_of(port))
    telling = THREADS | {"OMP_DISPLAY_AFFINITY": "true", "OMP_AFFINITY_FORMAT": "a team of %N"}
    assert "a team of 3" not in port.compare(12, 3, env=telling | {"LW_FORCE": "0"}).stderr
    assert "a team of 3" in port.compare(400, 3, env=telling | {"LW_FORCE": "0"}).stderr
    assert "a team of 3" in port.compare(12, 3, env=telling).stderr, "the emulation passes every size unless it is told"


def test_the_emulation_shows_a_wait_that_an_edit_has_left_out(lw):
    port = port_to(lw, OWN / "waits.c", "openacc")
    [path], text = (port.folder / "src").rglob("*.c"), text_of(port)
    assert "async" not in text
    queued, expected = text.replace("parallel loop", "parallel loop async", 1), run(port.original()).stdout
    for wait in ("", "\n#pragma acc wait"):
        path.write_text(queued.replace("0.25 * t);", f"0.25 * t);{wait}"))
        port.built.clear()
        assert (run(port.build(), status=None).stdout == expected) == bool(wait)


@pytest.mark.parametrize("target", OFFLOADING)
def test_a_clearing_joins_the_last_reader_and_a_list_is_sent_as_far_as_it_is_used(lw, target):
    port = port_to(lw, OWN / "savings.c", target)
    assert re.findall(r"The last loop that reads (\w+) clears it", text_of(port)) == ["merged"]
    assert re.findall(r"The loops read (\w+) only below", text_of(port)) == ["part"]
    trace = port.compare(100)
    assert trace.stderr.count("lw: kernel") == 1 + 4 * 5 + 2
    assert sum(size >= 8 * 808 for size in trace.uploads) == 1


def test_an_array_is_not_held_across_a_loop_in_which_only_the_host_rewrites_it(lw):
    port = port_to(lw, """#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    static double a[1000], b[10];
    for (int i = 0; i < 1000; i++)
        a[i] = i;
    for (int t = 0; t < 50; t++) {
        a[rand() % 1000] += 1;
        for (int i = 0; i < 10; i++)
            b[i] = b[i] * b[i] / 9 + 1;
    }
    for (int i = 0; i < 1000; i++)
        a[i] *= b[i % 10];
    printf("%g\\n", a[383]);
}
""", "openacc")
    trace = port.compare()
    assert trace.stderr.count("lw: kernel") == 52
    assert bulk(trace.uploads) // 8000 == 1


def test_only_buffers_that_may_meet_are_guarded(lw):
    text = re.sub(r"\\\n\s*", "", text_of(port_to(lw, OWN / "buffers.c", "openacc")))
    loops = re.findall(r"(#pragma acc parallel.*)\n.*/\* ported, (\w+)", text)
    assert len(loops) == 7
    assert ["guarded" if " if(" in directive else "unguarded" for directive, _ in loops] == [each for _, each in loops]


def test_a_guard_loads_nothing_for_an_inner_loop_that_has_no_trips(lw):
    port = lw.port("""#include <stdio.h>
#include <stdlib.h>
struct bath { int noisy; };
int main(int argc, char **argv)
{
    static double y[200];
    int baths = argc - 1;
    struct bath *bath = baths ? calloc(1, sizeof *bath) : NULL;
    for (int i = 0; i < 200; i++) {
        y[i] = i;
        for (int j = 0; j < baths; j++)
            if (bath->noisy) y[i] += drand48();
    }
    printf("%g\\n", y[199]);
}
""", ("--all", "--target", "openmp-threads"))
    assert "baths > 0 && (bath->noisy == 0)" in text_of(port)
    run("make", "-C", port.folder)
    assert run(port.folder / "program").stdout == run(port.folder / "program", 1).stdout == "199\n"


# ---- The text ----

def test_the_examples_get_the_directives_that_one_would_write(lw):
    loop = "parallel loop gang worker vector num_gangs(n / 1024 + 1) num_workers(8)"
    assert directives_of(port_to(lw, OWN / "steps.c", "openacc")) == [
        f"{loop} present(weight[0:n + 2])",
        f"{loop} present(now[0:n + 2], weight[0:n + 2], next[0:n + 2])",
        "data create(lw_foothold)",
        "data copyin(next[0:n + 2], now[0:n + 2]) create(weight[0:n + 2])",
        "update self(now[0:n + 2]) if_present"]
    assert directives_of(port_to(lw, EXAMPLES / "heat.c", "openmp")) == [
        "target teams distribute parallel for collapse(2)",
        "target teams distribute parallel for collapse(2)",
        "target teams distribute parallel for reduction(+:total) reduction(max:hottest) map(tofrom: total, hottest)",
        "target data map(to: u[0:(long)n * n], next[0:(long)n * n])"]


@pytest.mark.parametrize("top, declarations, size, section", [
    ("", "int w = n + 2;", "w * w", "a[0:(long)w * w]"),
    ("", "int m = 2 * argc;", "(n + 2) * (m + 1)", "a[0:(n + 2L) * (m + 1)]"),
    ("#define ROWS 40\n#define ALL (ROWS * 3)", "", "ALL * n", "a[0:(long)ALL * n]"),
    ("#define ROWS 40 + 1", "int rows = ROWS;", "rows * n", "a[0:(long)rows * n]"),
    ("#define ROWS 40\nint f(void) { return ROWS; }\n#undef ROWS\n#define ROWS 50", "", "ROWS * n", "a[0:50L * n]"),
    ("", "", "n++", "a[0:LW_LENGTH(a)]"),
])
def test_a_length_is_said_in_the_terms_of_the_source(lw, top, declarations, size, section):
    port = port_to(lw, f"""#include <stdio.h>
#include <stdlib.h>
{top}
int main(int argc, char **argv)
{{
    int n = 9 + argc; {declarations}
    double *a = calloc({size}, sizeof *a);
    for (int t = 0; t < 3; t++)
        if (putchar('.'))
            for (int i = 0; i < 10; i++)
                a[i] = a[i] * a[i] + i;
    printf("%g\\n", a[3]);
}}
""", "openacc")
    assert f"data copyin({section})" in directives_of(port)
    port.compare()


def test_a_cell_is_reduced_on_the_lanes_and_a_nest_follows_memory(lw):
    text = " ".join(text_of(port_to(lw, OWN / "rewrites.c", "openacc")).split())
    assert "#pragma acc loop vector reduction(+:lw_sum) for (int j = 0; j < n; j++) lw_sum += a[i][j] * x[j];" in text
    assert re.search(r"for \(int i = 0; i < WIDTH; i\+\+\) for \(int j = 0; j < WIDTH; j\+\+\) /\* ported \*/", text)


def test_a_reduction_gets_few_gangs_and_short_rows_get_a_worker_each(lw):
    loops = [each for each in directives_of(port_to(lw, CASES / "csr.c", "openacc")) if each.startswith("parallel")]
    reducing = [each for each in loops if "reduction(" in each]
    assert reducing and all(re.search(r"num_gangs\((LW_SHARE\(.*, )?132\)", each) for each in reducing)
    assert any(each.startswith("parallel loop gang worker num_gangs(") for each in loops)


@pytest.mark.parametrize("first, text", [
    ("INFINITY", "least = d < least ? d : least;"), ("NAN", "least = fmin(least, d);")])
def test_fmin_becomes_a_comparison_unless_it_may_start_from_a_nan(lw, first, text):
    assert text in text_of(port_to(lw, f"""#include <math.h>
int main(int argc, char **argv)
{{
    double least = {first};
    for (int i = 0; i < 100 * argc; i++) {{
        double d = i % 7 - 2.5;
        least = fmin(least, d);
    }}
    return least > 0;
}}
""", "openacc"))


def test_products_and_column_sums_take_several_rows_to_a_thread(lw):
    text = " ".join(text_of(port_to(lw, OWN / "shapes.c", "openacc")).split())
    assert text.count("lw_sums[lw_row] += a[i * n + k] * b[k * n + j];") == 1
    assert "c[i * n + j] *= 0.5; // the old value fades lw_sums[lw_row] = c[i * n + j];" in text
    assert "if (i > 0) { double lw_sum = c[i * n + j];" in text
    assert "lw_sum += a[i * n + j] * b[i]; #pragma acc atomic update x[j] += lw_sum;" in text


@pytest.mark.parametrize("name, words", [
    ("macros", "a NaN would make its minimum or maximum depend on the order"),
    ("false-friends", "it stores or compares pointers to or in row"),
])
def test_what_directives_cannot_say_is_refused_by_name(lw, name, words):
    done = lw("port", "--all", "--target", "openacc", "-o", "port", CASES / f"{name}.c")
    assert words in " ".join(done.stdout.split())


# ---- Other compilers ----

@pytest.mark.skipif(not gcc_offloads(), reason="needs GCC's offload compiler, Debian's gcc-12-offload-nvptx")
@pytest.mark.parametrize("target, source", [
    ("openacc", OWN / "rewrites.c"), ("openacc", CASES / "pure-calls.c"), ("openmp", OWN / "steps.c")])
def test_gcc_compiles_it_for_nvidia(lw, target, source):
    port = port_to(lw, source, target)
    run("make", "-C", port.folder, "COMPILER=gcc")
    assert b".entry " in (port.folder / "program").read_bytes()


@pytest.mark.skipif(not CLANG_OFFLOADS, reason="needs clang's offload runtime, Debian's libomp-19-dev")
@pytest.mark.parametrize("source", [OWN / "rewrites.c", OWN / "buffers.c"], ids=lambda path: path.stem)
def test_it_matches_under_clang_with_the_host_as_its_device(lw, source):
    port = port_to(lw, source, "openmp")
    binary = compile_port(port, CLANG, "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu", f"-L{CLANG_LIBRARIES}",
                          f"-Wl,-rpath,{CLANG_LIBRARIES}")
    compare_built(port, binary, source, {"OMP_TARGET_OFFLOAD": "MANDATORY"}, [0, 33])
