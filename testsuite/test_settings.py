"""An expert's settings and facts: each legal one gives a port that matches, and each illegal one has its witness."""

import json

import pytest
from conftest import INPUTS, run
from test_sweep import knobs_of

SOLVER = (INPUTS / "settings" / "solver.c").read_text()
STENCIL, SHIFT, RECURRENCE, PRODUCT, EXCHANGE, SUM = 7, 14, 28, 32, 37, 46
HEAD = "#include <stdio.h>\n#include <stdlib.h>\n"


def options(*settings):
    return [word for line, setting in settings for word in ("--set", f"input.c:{line}:{setting}")]


def refusal(lw, source, *settings):
    done = lw("port", *options(*settings), "-o", "refused", *lw.files(source), status=2)
    assert not (lw.folder / "refused").exists()
    return " ".join(done.stderr.split())


def knobs(lw, source):
    return {int(loop.split(":")[1]): found for loop, found in knobs_of(lw, *lw.files(source)).items()}


def seconds(text):
    number, unit = text.split()
    return float(number) * {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}[unit]


def test_the_mapping_and_the_block_reach_the_kernel(lw):
    port = lw.port(SOLVER, ["--all", *options((STENCIL, "mapping=grid:i,j"), (STENCIL, "block=5x3"),
                                              (PRODUCT, "mapping=team:j"), (PRODUCT, "block=96"),
                                              (SUM, "block=1024"), (EXCHANGE, "mapping=single"))])
    text = port.kernel_text()
    assert "nth_i = lw_point_x()" in text and "nth_j = lw_point_y()" in text
    assert "lw_grid_in_blocks(trips + 1, j_trips, 1, 5, 3, 1)" in text and "lw_teams_of(trips, 96)" in text
    assert "__launch_bounds__(1024) main_46" in text and "set mapping=grid:i,j at" in " ".join(text.split())
    for size in 0, 1, 8, 97:
        launched = set(port.compare(size).kernels)
    assert {STENCIL, PRODUCT, SUM, EXCHANGE} <= launched and EXCHANGE + 1 not in launched


@pytest.mark.parametrize(("line", "setting", "words"), [
    (RECURRENCE, "mapping=grid:i", "Iteration i = 1 writes u[1] as u[i], and iteration i = 2 then reads it"),
    (EXCHANGE, "mapping=grid:i", "Iteration s = 0, i = 1 writes y[1] as y[i], and iteration s = 1, i = 2 then reads"),
    (PRODUCT, "mapping=grid:j,i", "Iteration i = 0, j = 0 writes y[0] as y[i], and iteration i = 0, j = 1"),
    (EXCHANGE, "mapping=team:i", "line 37 must run in order"),
    (31, "mapping=single", "printf"),
    (STENCIL, "mapping=grid:i,i", "only one axis"),
    (STENCIL, "mapping=grid:k", "there are: i, j"),
    (STENCIL, "mapping=grid:", "1 to 3 axes"),
    (STENCIL, "mapping=split", "cannot be cut"),
    (STENCIL, "mapping=fast", "A mapping is grid:"),
    (STENCIL, "block=64x32", "at most 1024 threads, and this one would have 2048"),
    (STENCIL, "block=65536x65536", "at most 1024 threads"),
    (STENCIL, "block=8x8x2", "along z would repeat"),
    (STENCIL, "block=0", "whole numbers above 0"),
    (STENCIL, "block=4x", "whole numbers above 0"),
    (SUM, "block=100", "values of sum a warp at a time"),
    (PRODUCT, "block=48", "whole warps"),
    (PRODUCT, "data=keep:round", "Host code at input.c:35 reads y"),
    (STENCIL, "data=keep:round", "a loop around this one"),
    (SHIFT, "same-or-apart:to,from=assume", "shift(n, y + 1, y) at input.c:44"),
    (STENCIL, "size:n=-3", "whole number"),
    (STENCIL, "tile=8", "it has mapping, block, strips, time-blocks, data, apart:to,from, size:n"),
])
def test_an_illegal_setting_is_refused_with_its_witness(lw, line, setting, words):
    assert words in refusal(lw, SOLVER, (line, setting))


def test_a_setting_on_an_inner_loop_moves_the_kernel_there_unless_the_outer_has_one(lw):
    trace = lw.port(SOLVER, ["--all", *options((STENCIL + 1, "block=7"))]).compare(10)
    assert trace.kernels.count(STENCIL + 1) == 80 and STENCIL not in trace.kernels
    assert "take those back first" in refusal(lw, SOLVER, (STENCIL, "block=64"), (STENCIL + 1, "block=7"))


def test_a_block_that_a_later_mapping_makes_illegal_is_left_out_aloud(lw):
    done = lw("port", *options((STENCIL, "block=8x8"), (STENCIL, "mapping=grid:i")), "-o", "out", *lw.files(SOLVER))
    assert "Not in force. The kernel has 1 axis" in " ".join(done.stdout.split())
    assert "lw_grid_in_blocks" not in (lw.folder / "out" / "kernels" / "input.cu").read_text()


def test_estimates_answer_to_the_mapping_the_block_and_the_data(lw):
    source = SOLVER.replace("atoi(argv[1]) : 40", "atoi(argv[1]) : 4000").replace("t < 5", "t < 500")
    found = knobs(lw, source)[STENCIL]
    mapping = {value: seconds(text) for value, text in found["mapping"].estimates.items()}
    assert found["mapping"].value == "grid:j,i"
    assert 2 * mapping["grid:j,i"] < mapping["grid:i,j"] < mapping["single"] / 100
    assert seconds(found["block"].estimates["8x8"]) > seconds(found["block"].estimates["32x8"])
    assert seconds(found["data"].estimates["copy"]) > 10 * mapping["grid:j,i"]


def test_data_are_kept_across_a_loop_or_copied_at_each_run(lw):
    only = ["--skip", "input.c:31", "--skip", f"input.c:{EXCHANGE}"]
    automatic = lw.port(SOLVER, only).compare(30, env={"LW_FORCE": "1"})
    kept = lw.port(SOLVER, [*only, *options((STENCIL, "data=keep:t"))]).compare(30)
    copied = lw.port(SOLVER, ["--all", *only, *options((STENCIL, "data=copy"))]).compare(30)
    assert RECURRENCE not in automatic.kernels and len(automatic.downloads) >= 5
    assert kept.kernels.count(STENCIL) == 10 and kept.kernels.count(RECURRENCE) == 5
    assert [size for size in kept.downloads if size > 240] == [7200] and len(kept.downloads) < 5
    assert sum(size > 6000 for size in copied.downloads) >= 10


ASSUMED = HEAD + """static void gather(int n, double *to, const int *where)
{
    for (int i = 0; i < n; i++)
        to[where[i]] = i;
}

int main(int argc, char **argv)
{
    int n = argc > 2 ? atoi(argv[1]) : 50, *where = malloc(n * sizeof *where), step = atoi(argv[argc - 1]);
    double *a = calloc(2 * n, sizeof *a);
    for (int i = 0; i < n; i++)
        where[i] = i * step % n;
    gather(n, a, where);
    for (int i = 0; i < n; i++)
        a[i] = a[i + step] + 1;
    printf("%g\\n", a[0] + a[10]);
}
"""


def test_an_assumed_guard_is_dropped_recorded_and_still_checked(lw):
    condition = next(name for name in knobs(lw, ASSUMED)[16] if name.startswith("holds:"))
    checked = lw.port(ASSUMED)
    assert {line for line, _ in checked.compare(5).fallbacks} == {5, 16}
    port = lw.port(ASSUMED, ["--all", *options((5, "no-repeats:where=assume"), (16, f"{condition}=assume"))])
    assert "ASSUMED by the user" in port.kernel_text()
    assert "not proven: where holds no value twice" in " ".join(port.kernel_text().split())
    for step, words in (5, "c:5: it was assumed that where holds no value twice"), (7, "c:16: it was assumed"):
        unchecked = run(port.build(), step, env={"LW_TRACE": "1"}, status=None)
        assert "lw: host" not in unchecked.stderr
        done = run(port.build(), step, env={"LW_CHECK": "1"}, status=None)
        assert done.returncode != 0 and words in done.stderr


@pytest.mark.parametrize(("call", "name", "words"), [
    ("shift(50, a, a + 1, 60)", "apart:to,from", "both point into a, 8 bytes apart"),
    ("relay(a, &a[49])", "apart:to,from", "in the call relay(a, &a[49]) at input.c:"),
    ("shift(50, a, b, 1)", "holds:", "in the call shift(50, a, b, 1)"),
    ("place(3, a, twice)", "no-repeats:where", "twice[2] is 4, as an earlier element is"),
    ("shift(50, a, a + 200, 60)", "apart:to,from", None),
    ("shift(0, a, a + 1, 1)", "holds:", None),
    ("place(2, a, twice)", "no-repeats:where", None),
])
def test_a_guard_that_some_call_breaks_cannot_be_assumed(lw, call, name, words):
    source = HEAD + """void shift(int n, double *to, const double *from, int m)
{
    for (int i = 0; i < n; i++)
        to[i] = to[i + m] + from[i + 1];
}
void relay(double *x, double *y) { shift(50, x, y - 10, 50); }
void place(int n, double *to, const int *where)
{
    for (int i = 0; i < n; i++)
        to[where[i]] = i;
}
double a[400], b[400];
const int twice[] = {4, 1, 4};
int main(int argc, char **argv)
{
    int once[] = {argc, 0};
    shift(argc, argc ? a : b, argc ? b : a, atoi(argv[0]));
    place(argc, b, once);
    CALL;
}
""".replace("CALL", call)
    found = knobs(lw, source)
    knob = next(knob for each, knob in (found[5] | found[11]).items()
                if each.removeprefix("same-or-").startswith(name))
    assert words in knob.refused["assume"] if words else knob.offered == ["assume"]


def test_a_typical_size_moves_the_estimates_and_not_the_size_test(lw):
    lw.files(SOLVER)

    def decision(size):
        port = lw.port(SOLVER, options((STENCIL, f"size:n={size}")))
        return port.kernel_text() if (port.folder / "kernels").exists() else ""

    large, small = decision(9000), decision(4)
    assert "take n to be 9000" in " ".join(large.split()) and "lw_expect" in large
    assert "smooth_7" in large and "main_46" in large and "main_46" not in small


def test_a_loop_that_is_ported_at_assumed_sizes_is_not_also_said_to_be_best_on_the_cpu(lw):
    loops = json.loads(lw("analyze", "--json", *lw.files(SOLVER)).stdout)["loops"]
    ported = [loop for loop in loops if loop["decision"]["id"] == "on-gpu"]
    assert any(loop["estimate"]["threaded_seconds"] < loop["estimate"]["transfer_seconds"] for loop in ported)
    assert {loop["estimate"]["run_on"] for loop in ported} == {"gpu"}


def test_one_thread_checks_the_overlap_that_its_hoisted_load_rests_on(lw):
    source = HEAD + """void damp(int n, double *a, const double *rate)
{
    for (int i = 1; i < n; i++)
        a[i] = a[i - 1] * *rate + 1;
}
int main(void)
{
    double *a = calloc(20, sizeof *a), *half = calloc(1, sizeof *half);
    *half = 0.5;
    damp(20, a, half);
    damp(20, a, a + 3);
    printf("%g\\n", a[19]);
}
"""
    trace = lw.port(source, ["--all", *options((5, "mapping=single"))]).compare()
    assert trace.kernels == [5] and [line for line, _ in trace.fallbacks] == [5]


def test_the_times_of_a_tuned_kernel_are_not_taken_for_those_of_the_automatic_one(lw):
    """The emulation measures nothing, so the kernels' times are made up."""
    port = lw.port(SOLVER, ["--all", *options((STENCIL, "mapping=single"))])
    run("make", "-C", port.folder, "check", "EMULATED=1", "ARGS=20")
    results = json.loads((port.folder / "results.json").read_text())
    for region in results["regions"]:
        region["kernel_seconds"] = 123
    lw("import", lw.write("made-up.json", json.dumps(results | {"emulated": False, "timed_by": "events"})))
    loops = lw.analyze(SOLVER, flags=["-lm"])
    assert loops.at(SUM)["estimate"]["kernel_seconds"] == 123
    assert loops.at(STENCIL)["estimate"]["kernel_seconds"] < 1
