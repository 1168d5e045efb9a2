"""When a port starts the GPU: by the runs that it foresees, or before main if the start-up is taken as paid.

Nearly every decision here is made at a loop's first run, from the estimate alone or after a set number of iterations,
so that it depends on no clock.
"""

import json
import re
import sys

import pytest
from conftest import INPUTS, ROOT, assert_same_output, each_device, run
from test_schedules import marks

FORESIGHT, TRIALS = INPUTS / "plan" / "foresight.c", INPUTS / "plan" / "trials.c"
TINY = INPUTS / "plan" / "tiny.c"
BY_SIZE = {"LW_FORCE": "0"}

# The three loops together gain more than the start-up costs, and none does alone.
THREE_LOOPS = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    long n = atol(argv[1]);
    double sum = 0;
    AGAIN {
        for (long i = 0; i < n; i++)
            sum += i % 64 ? 0 : exp(sin(i));
        for (long i = 0; i < n; i++)
            sum += i % 64 ? 0 : exp(sin(2 * i));
        for (long i = 0; i < n; i++)
            sum += i % 64 ? 0 : exp(sin(3 * i));
    }
    printf("%g\n", sum);
}
"""

SHORT = r"""
#include <math.h>
#include <stdio.h>
static double x[100000];
int main(void)
{
    for (int i = 0; i < 100000; i++)
        x[i] = exp(sin(i));
    for (int i = 0; i < 10; i++)
        printf("%g\n", x[i]);
    double y[10];
    for (int i = 0; i < 10; i++)
        y[i] = i;
    return y[9] != 9;
}
"""


def first_side(trace):
    return re.search(r"^lw: (kernel|host) ", trace.stderr, re.MULTILINE)[1]


def device_of(port, *arguments):
    stats = port.folder / "stats"
    run(port.build(), *arguments, env=BY_SIZE | {"LW_STATS": str(stats)})
    return stats.read_text().split("\n")[0].split("\t")[1]


def test_foreseen_runs_start_the_device_at_once(lw):
    port = lw.port(FORESIGHT, options=())
    edited = next(port.folder.rglob("src/**/foresight.c")).read_text()
    wanted = re.findall(r"for \(.*/\* (.*) \*/", FORESIGHT.read_text())
    assert re.findall(r"lw_host_repeats\(\d+, (.*)\);", edited) == wanted
    for form in ("called", "downwards", "time"):
        assert first_side(port.compare(form, 20_000, 10**6, env=BY_SIZE)) == "kernel"
        assert first_side(port.compare(form, 20_000, 3, env=BY_SIZE)) == "host"
    assert first_side(port.compare("unforeseen", 20_000, 10**6, env=BY_SIZE)) == "host"
    assert first_side(port.compare("called", 2, 10**6, env=BY_SIZE)) == "host"


def test_a_program_whose_end_is_in_sight_does_not_start_the_device_too_late(lw):
    for again, device in (("", "none"), ("while (sum == 0)", "emulation")):
        port = lw.port(THREE_LOOPS.replace("AGAIN", again), options=())
        each = float(re.search(r"lw_expect\(run, ([-.e\d]+)", port.kernel_text())[1])
        assert device_of(port, round(0.2 / each)) == device


def test_a_host_loop_is_taken_for_the_last_until_it_runs_again(lw):
    source = THREE_LOOPS.replace("AGAIN", "for (int t = 0; t < 2; t++)").replace("int main(", "static void work(")
    source = source.replace("(3 * i));", "(3 * i)); sum /= 2;")
    source += "int main(int argc, char **argv) { do work(argc, argv); while (--argc > 1); }"
    port = lw.port(source, options=())
    each = float(re.search(r"lw_expect\(run, ([-.e\d]+)", port.kernel_text())[1])
    assert "LW_RUNS_AT_LEAST" in port.kernel_text() and device_of(port, round(0.1 / each)) == "none"


@pytest.mark.parametrize("target", ["cuda", "vulkan"])
@each_device
def test_a_loop_is_handed_over_in_mid_run_only_if_it_can_go_on_from_there(lw, target, gpu):
    port = lw.port(TRIALS, options=("--target", target))
    edited = next(port.folder.rglob("src/**/trials.c")).read_text()
    assert set(re.findall(r"LW_UNTIL_HANDED_OVER.*/\* ([a-z ]+):", edited)) == {"handed over"}
    marked = {line: mark for line, mark in marks(TRIALS).items() if mark in ("handed", "whole")}
    for done, more in ((1, {}), (7, {"LW_CHECK": "1"}), (18, {})):
        trace = port.compare(40, 9, gpu=gpu, env={"LW_HAND_OVER": str(done), "LW_FORCE": "1", **more})
        tried = set(map(int, re.findall(r"^lw: host \S+:(\d+) .*being timed", trace.stderr, re.MULTILINE)))
        handed = {line for line in marked if marked[line] == "handed"}
        assert tried & set(marked) == handed and handed <= set(trace.kernels)
    assert "being timed" in port.compare(40, 9, gpu=gpu, env={"LW_HAND_OVER": "99", "LW_FORCE": "1"}).stderr


def test_tiny_runs_are_not_weighed_and_a_large_one_among_them_is(lw):
    port = lw.port(TINY, options=())
    stats = port.folder / "stats"
    arguments = (2, 300_000, 4000)
    result = run(port.build(), *arguments, env=BY_SIZE | {"LW_START": "early", "LW_STATS": str(stats)})
    assert result.stdout == run(port.original(), *arguments).stdout
    records = [line.split("\t") for line in stats.read_text().splitlines()]
    tiny = {int(record[1].split(":")[1]): int(record[2]) for record in records if record[0] == "tiny"}
    runs = {int(record[1].split(":")[1]): (int(record[2]), int(record[4])) for record in records
            if record[0] == "region" and record[1] != "-"}
    marked = marks(TINY)
    assert set(tiny) == {line for line in marked if marked[line] == "passes"}
    assert set(runs) == set(tiny) | {line for line in marked if marked[line] == "weighed"}
    for line in tiny:
        assert sum(runs[line]) == 4000 and tiny[line] <= runs[line][1]
    assert runs[min(tiny)][0] >= 1


TINY_AROUND_LARGE = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static struct { char name[3]; struct { short spare, rows; } shape; } options, *given = &options;
#define rows (given->shape.rows)
static double norm(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += sin(x[i]);
    return sum;
}
int main(int argc, char **argv)
{
    int many = atoi(argv[2]), length[2] = {1, 1};
    rows = atoi(argv[1]);
    double *x = calloc(many, sizeof *x), *y = calloc(many, sizeof *y), total = 0;
    for (int t = 0; t < 3000; t++) {
        x[0] = t;
        length[0] = t == 2500 ? many : 1;
        for (int r = 0; r < rows; r++)
            y[r] = norm(x, length[r % 2]);
        total += y[0];
    }
    printf("%.9g %.9g\n", total, norm(x, many));
}
"""


def test_a_launcher_within_a_run_that_passed_as_tiny_stays_on_the_host(lw):
    """The original loop has no hooks, so nothing in it may move data. The size is a member that a macro hides."""
    port = lw.port(TINY_AROUND_LARGE, options=("--set=input.c:10:block=128", "--set=input.c:22:block=128"))
    stats = port.folder / "stats"
    result = run(port.build(), 2, 300_000, env=BY_SIZE | {"LW_START": "early", "LW_STATS": str(stats)})
    assert_same_output(run(port.original(), 2, 300_000).stdout, result.stdout, 1e-9)
    assert int(re.search(r"^tiny\t\S+:22\t(\d+)", stats.read_text(), re.MULTILINE)[1]) > 1500
    assert re.search(r"^fallback\t\S+:10\tnested\t6000$", stats.read_text(), re.MULTILINE)


def test_a_guess_alone_does_not_start_the_device(lw):
    """The estimate is some seconds for each loop, whose inner loops turn out to be empty."""
    source = TRIALS.read_text().replace("    whole(a);\n", "")
    assert device_of(lw.port(source, options=()), 2000, 0) == "none"
    threaded = lw.port(source, options=(), flags=("-fopenmp", "-lm"))
    assert "lw_may_hand_over" not in threaded.kernel_text()


def test_with_the_start_up_paid_a_short_loop_is_ported_and_a_tiny_one_is_not(lw):
    def decisions(*options):
        loops = json.loads(lw("analyze", "--json", *options, *lw.files(SHORT)).stdout)["loops"]
        return [loop["decision"]["id"] for loop in loops]

    assert decisions() == ["startup-dominates", "not-independent", "too-small"]
    assert decisions("--startup-paid") == ["on-gpu", "not-independent", "too-small"]


def test_with_the_start_up_paid_sizes_are_still_tested(lw):
    port = lw.port(FORESIGHT, options=("--startup-paid",))
    assert first_side(port.compare("unforeseen", 20_000, 3, env=BY_SIZE)) == "kernel"
    assert first_side(port.compare("unforeseen", 2, 3, env=BY_SIZE)) == "host"
    assert first_side(port.compare("unforeseen", 20_000, 3, env=BY_SIZE | {"LW_START": "late"})) == "host"


STEPS = r"""
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    double *x = calloc(n, sizeof *x);
    for (int t = 0; t < 1500; t++) {
        for (int i = 0; i < n; i++)
            x[i] += i % 7 - t % 5;
        printf("%g\n", x[t]);
    }
}
"""


def test_a_loop_that_the_clock_shows_to_lose_goes_back_to_the_host(lw):
    """The emulation is a device that is many times slower than the host."""
    trace = lw.port(STEPS, options=("--startup-paid",)).compare(20000, env=BY_SIZE | {"LW_RETREAT": "1"})
    assert trace.kernels and (9, "small: it was timed on the device, and lost") in trace.fallbacks


def test_the_benchmark_of_whole_processes_builds_in_one_step_and_times_in_another(lw):
    def wholes(*words, status=0):
        return run(sys.executable, ROOT / "testsuite/benchmarks/wholes.py", *words, status=status, cwd=lw.folder)

    assert "run `wholes.py build` first" in wholes("time", "out", status=1).stderr
    wholes("build", "out", "--emulated", INPUTS / "speed" / "triad.c")
    assert re.search(r"^\| triad 16 \|.* \| 12 \| - \|$", wholes("time", "out").stdout, re.MULTILINE)
    original, = (lw.folder / "out").glob("*-original")
    original.write_text("#!/bin/sh\necho 1\n")
    assert "and not '1\\n'" in wholes("time", "out", status=1).stderr
    wholes("time", "out", "--ignore", r"\d")
    for binary in (original, original.with_name(original.name.removesuffix("-original"))):
        binary.write_text("#!/bin/sh\nexit 3\n")
    assert "exited with 3" in wholes("time", "out", status=1).stderr
    wholes("time", "out", "--status", 3)
    binary.write_text("#!/bin/sh\n")
    original.write_text("#!/bin/sh\nexec sleep 1000\n")
    assert "| triad 16 | over " in wholes("time", "out").stdout


BLOCKS_OF_ROWS = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int blocks = atoi(argv[1]), rows = atoi(argv[2]);
    int *start = calloc(rows + 1, sizeof *start);
    double *x = calloc(blocks, sizeof *x), *weight = calloc(9, sizeof *weight);
    for (int b = 0; b < blocks; b++)
        for (int i = 0; i < rows; i++) {
            double sum = 0;
            for (int k = start[i]; k < start[i + 1]; k++)
                sum += weight[k] * exp(sin(k + x[b]));
            x[b] = sum;
        }
    printf("%g\n", x[0]);
}
"""


def test_one_team_on_rows_of_unknown_length_is_no_gain(lw):
    port = lw.port(BLOCKS_OF_ROWS, options=("--startup-paid",))
    assert "lw_teams" in "".join(path.read_text() for path in port.folder.rglob("*.cu"))
    sides = [first_side(run(port.build(), blocks, rows, env=BY_SIZE | {"LW_TRACE": "1"}))
             for blocks, rows in ((1, 60000), (24, 2500))]
    assert sides == ["host", "kernel"]


SHARED_CALLEE = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static double weigh(int n, const double *x, int shift)
{
    double sum = 0;
    for (int k = 0; k < n; k++)
        sum += sin(x[k] + shift);
    return sum;
}
int main(int argc, char **argv)
{
    int n = 2000, many = atoi(argv[1]);
    double *x = calloc(n, sizeof *x), total = 0;
    for (int i = 0; i < 100000; i++)
        total += weigh(n, x, i % many);
    for (int i = 0; i < OTHERS; i++)
        printf("%g\n", total += weigh(n, x, i));
}
"""


def test_a_short_loop_that_ported_loops_call_gets_no_launcher_for_its_few_other_runs(lw):
    for others, decision in ((1000, "called-from-region"), (100000, "on-gpu")):
        report = json.loads(lw("analyze", "--json", *lw.files(SHARED_CALLEE), "--", f"-DOTHERS={others}").stdout)
        assert [loop["decision"]["id"] for loop in report["loops"][:2]] == [decision, "on-gpu"]
