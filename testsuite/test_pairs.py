"""Pair loops and element loops are known by their meaning, and every way to run them keeps the original's results."""

import re
from collections import namedtuple

import pytest
from conftest import EXAMPLES, INPUTS, Loopwright, each_device, run

FORMS, GRAVITY, SCATTER = (INPUTS / "pairs" / name for name in ("forms.c", "gravity.c", "scatter.c"))
ARGON, POISSON = EXAMPLES / "argon.c", EXAMPLES / "poisson.c"
Way = namedtuple("Way", "runs builds work")


def labelled(path, label):
    return {number for number, line in enumerate(path.read_text().splitlines(), 1) if f"/* {label} */" in line}


def settings(path, lines, *values):
    return [word for line in lines for value in values for word in ("--set", f"{path}:{line}:{value}")]


def lines_with(port, call):
    """The loops whose kernels or launchers have that text."""
    parts = re.split(r"/\* The loop at \S*?:(\d+),", port.kernel_text())
    return {int(line) for line, text in zip(parts[1::2], parts[2::2], strict=True) if call in text}


def ways(port, *arguments, gpu=False, tolerance=1e-9, **env):
    """Compares the port with its original. Returns its Trace, and how each loop ran, by line and way."""
    stats = port.folder / "stats"
    env = {"LW_STATS": str(stats), "LW_FORCE": "1", **env}
    trace = port.compare(*arguments, gpu=gpu, tolerance=tolerance, env=env)
    records = re.findall(r"^way\t.*:(\d+)\t(\S+)\t(\d+)\t(\d+)\t(\d+)", stats.read_text(), re.MULTILINE)
    return trace, {(int(line), name): Way(*map(int, counts)) for line, name, *counts in records}


GATHERED, IN_TEAMS = labelled(FORMS, "neighbours, gathered"), labelled(FORMS, "neighbours, in teams")
SEARCHED = labelled(FORMS, "neighbours") | GATHERED | IN_TEAMS
BODIES = {name: min(labelled(GRAVITY, name)) for name in ("arrays", "structs", "once", "coordinates", "local")}
COLOURED = labelled(SCATTER, "colours")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Loopwright(tmp_path_factory.mktemp("pairs"))


@pytest.fixture(scope="module")
def forms(shop):
    chosen = [*settings(FORMS, GATHERED, "gather-pairs=on"), *settings(FORMS, IN_TEAMS, "mapping=team:q")]
    return shop.port(FORMS, options=["--all", *chosen], flags=["-lm", "-DNO_MISSES"])


@pytest.fixture(scope="module")
def argon(shop):
    return shop.port(ARGON, options=[])


# ---- Neighbour search ----

def test_cut_offs_are_found_in_every_form_and_near_misses_are_not(shop):
    port = shop.port(FORMS)
    misses = labelled(FORMS, "no neighbours")
    assert lines_with(port, "lw_begin_search") == SEARCHED and len(SEARCHED) > 8
    assert misses <= lines_with(port, "LW_LAUNCH") and len(misses) > 12


@each_device
@pytest.mark.parametrize("case", ["90 gas 1.5", "90 edges 1.5", "90 edges 2", "90 outside 2.5", "60 clump 1.5",
                                  "60 gas 7", "5 gas 9"])
def test_every_way_gives_the_originals_results(forms, case, gpu):
    for way in ("cells", "verlet"):
        trace, ran = ways(forms, *case.split(), 1, gpu=gpu, LW_PAIRS=way)
        assert set(ran) == {(line, way) for line in SEARCHED} and labelled(FORMS, "own lists") <= set(trace.kernels)


@pytest.mark.parametrize("case", ["40 nan 1.5", "40 inf 1.5", "40 gas nan", "40 gas inf", "1 gas 1.5"])
def test_the_direct_sum_runs_where_nothing_can_be_concluded(forms, case):
    _, ran = ways(forms, *case.split(), 1, LW_PAIRS="cells")
    assert (min(SEARCHED), "direct") in ran and (min(SEARCHED), "cells") not in ran


@pytest.mark.parametrize("cut_off", ["0", "-1.5"])
def test_a_cut_off_that_is_not_positive_keeps_the_results(forms, cut_off):
    assert (min(SEARCHED), "cells") in ways(forms, 40, "clump", cut_off, 1, LW_PAIRS="cells")[1]


def test_a_zero_term_is_not_left_out_if_its_factor_is_infinite(forms):
    trace, ran = ways(forms, 30, "heavy", 1.5, 1, LW_PAIRS="cells")
    assert [name for _, name in ran].count("direct") == 1 and "28 29 a kernel" in trace.stdout


@each_device
def test_a_verlet_list_lasts_until_the_particles_leap_and_changes_no_bit(forms, gpu):
    listed, ran = ways(forms, 50, "gas", 2, 5, gpu=gpu, LW_PAIRS="verlet")
    assert {(way.runs, way.builds) for way in ran.values()} == {(5, 2)}
    direct, _ = ways(forms, 50, "gas", 2, 5, gpu=gpu, LW_PAIRS="direct", LW_SEED="7")
    differing = set(listed.stdout.splitlines()) - set(direct.stdout.splitlines())
    assert [line for line in differing if not line.startswith("earlier")] == []  # that one has atomic sums of reals


@each_device
def test_the_pairs_visited_grow_linearly(argon, gpu):
    small, large = (ways(argon, atoms, 0, gpu=gpu, LW_PAIRS="cells")[1][38, "cells"].work for atoms in (1000, 3375))
    assert large / 3375 < 1.1 * small / 1000 and large < 3375 * 3374 / 2 / 3


def test_each_way_is_tried_and_then_the_cheapest_runs(argon, shop):
    trace, ran = ways(argon, 125, 16, tolerance=1e-7)
    assert ran[38, "cells"].runs == 2 and ran[38, "verlet"].runs >= 14 and ran[38, "verlet"].builds < 5
    assert re.search(r"lw: pairs \S+:38 verlet: direct 7751 looks cells \d+ looks verlet \d+ looks", trace.stderr)
    shown = shop("verify", "--emulated", argon.folder, "--", 27, 16).stdout
    assert "cells: 2 runs, 2 builds" in shown and "direct: 5 runs; a run looks at 351 pairs" in shown


def test_a_full_device_and_a_crowd_fall_back_to_the_direct_sum(argon, shop):
    _, ran = ways(argon, 343, 1, tolerance=1e-7, LW_DEVICE_MEMORY="40000")
    assert set(ran) == {(38, "direct")}
    crowd = shop.port("""#include <math.h>
#include <stdio.h>
static double x[1500];
static int near[1500];
int main(void)
{
    for (int i = 0; i < 1500; i++) x[i] = i < 1100 ? 0 : i;
    for (int i = 0; i < 1500; i++)
        for (int j = 0; j < 1500; j++)
            if (fabs(x[i] - x[j]) < 1.5) near[i]++;
    printf("%d %d\\n", near[0], near[1200]);
}
""", options=["--all", "--set", "input.c:8:mapping=grid:i"])
    assert ways(crowd)[0].stdout == "1100 3\n"


def test_the_search_is_advice_with_a_switch_that_other_targets_ignore(lw):
    shown = " ".join(lw("explain", "--tier", "expert", f"{ARGON}:38", ARGON).stdout.split())
    assert "neighbours=off" in shown and "periodic box (box, box, box)" in shown and "gather-pairs" in shown
    assert "lw_search.cuh" not in lw.port(ARGON, options=settings(ARGON, [38], "neighbours=off")).kernel_text()
    port = lw.port(ARGON, options=["--all", "--target", "openacc"])
    assert "#pragma acc atomic" in (port.folder / "src" / "argon.c").read_text()


# ---- The direct sum ----

@each_device
def test_tiles_inverse_roots_and_gathering_keep_the_results(shop, gpu):
    port = shop.port(GRAVITY)
    assert lines_with(port, "lw_tiles_of") == {BODIES["arrays"], BODIES["structs"], *labelled(GRAVITY, "no root")}
    assert lines_with(port, "_root<3>") == lines_with(port, "_root<") == set(BODIES.values())
    assert lines_with(port, "lw_first_other") == {BODIES["once"], BODIES["coordinates"]}
    assert set(BODIES.values()) <= lines_with(port, "A team of threads") and "lw_atomic(&sum" not in port.kernel_text()
    for bodies in (0, 1, 2, 33):
        ways(port, bodies, 1, gpu=gpu)
    # There are two tiles, and the last block has a team with no particle.
    ways(port, 515, 1, "structs", gpu=gpu)
    assert ways(port, 40, 1, LW_SEED="2")[0].stdout == ways(port, 40, 1, LW_SEED="3")[0].stdout
    strict = ways(port, 20, 2, LW_STRICT="1")[0]
    assert strict.stdout == run(port.original(), 20, 2).stdout and set(BODIES.values()) <= set(strict.kernels)


def test_only_updates_of_a_particles_own_elements_are_gathered(lw):
    nest = """void f%d(int n, const double *restrict x, double *restrict g, const int *restrict to)
{   for (int i = 0; i < n; i++) for (int j = i + 1; j < n; j++) { double d = x[i] - x[j]; %s; } }
"""
    updates = ["g[2 * i + 1] += d; g[2 * j] -= d", "g[i] += d; g[to[j]] -= d", "g[i] += d; g[j + 1] -= d",
               "g[2 * i] += d; g[j] -= d", "g[i] += d; g[i + j] -= d", "g[i] += d; g[j] -= d *= 2"]
    port = lw.port("".join(nest % each for each in enumerate(updates)))
    assert lines_with(port, "lw_first_other") == {2} and len(lines_with(port, "LW_LAUNCH")) == len(updates)


@pytest.mark.parametrize("others", ["j = i; j < n", "j = 0; j <= i"])
def test_a_particle_that_meets_itself_gets_atomics_in_place_of_a_guard_that_never_holds(lw, others):
    port = lw.port("""#include <stdio.h>
static double x[50], g[50];
int main(int n, char **words)
{
    n *= 50;
    for (int i = 0; i < n; i++) x[i] = i % 7;
    for (int i = 0; i < n; i++) for (int OTHERS; j++) { double d = x[i] - x[j]; g[i] += d + 1; g[j] += d * d; }
    printf("%g %g\\n", g[0], g[31]);
}
""".replace("OTHERS", others))
    assert 7 in port.compare().kernels


@each_device
@pytest.mark.parametrize("target", ["cuda", "vulkan"])
def test_the_first_particles_may_be_only_ever_the_other_one(lw, target, gpu):
    nest = "    for (int i = 3; i < n; i++) for (int j = 0; j < i; j++) { double d = x[i] - x[j]; %s }\n"
    port = lw.port("""#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    double *x = malloc(n * sizeof *x), *g = calloc(n, sizeof *g);
    for (int i = 0; i < n; i++) x[i] = rand() % 97 / 4.0;
""" + nest % "g[i] += d + 1; g[j] += d * d;" + nest % "if (d * d < 9) { g[i] += d + 1; g[j] += d * d; }" + """
    for (int i = 0; i < n; i++) printf("%.17g\\n", g[i]);
}
""", options=["--all", "--target", target, *settings("input.c", [8, 9], "gather-pairs=on")])
    for particles, way in [(4, "direct"), (70, "direct"), (70, "cells"), (259, "verlet")]:
        trace, ran = ways(port, particles, gpu=gpu, LW_PAIRS=way)
        assert {8, 9} <= set(trace.kernels) and not trace.fallbacks and (9, way) in ran


# ---- Finite elements ----

@each_device
def test_the_poisson_solver_stays_on_the_device(shop, gpu):
    trace = shop.port(POISSON, options=settings(POISSON, [94], "colouring=on")).compare(12, gpu=gpu)
    assert {94, 126, 137, 146, 152, 157} <= set(trace.kernels) and trace.kernels.count(126) > 20
    # Only the dot products come back, and the arrays go up before the solver's second step.
    steps = trace.stderr.split("poisson.c:126", 2)[2].rsplit("poisson.c:157", 1)[0]
    assert "lw: host" not in steps and max(map(int, re.findall(r"copy \w+ (\d+)", steps))) < 64


@each_device
def test_colours_give_the_same_bits_on_every_run(shop, gpu):
    port = shop.port(SCATTER, options=settings(SCATTER, COLOURED, "colouring=on"))
    assert lines_with(port, "lw_next_turn") == COLOURED and "lw_expect" not in port.kernel_text()
    for sizes in [(400, 150), (200, 2), (1, 1)]:
        (first, ran), (second, _) = (ways(port, *sizes, gpu=gpu, LW_SEED=seed) for seed in "12")
        assert first.stdout == second.stdout and ran[min(COLOURED), "colours"][:2] == (4, 1 if sizes == (1, 1) else 2)
    atomic = [ways(port, 400, 150, "misses", LW_SEED=seed)[0].stdout for seed in "12"]
    assert atomic[0] != atomic[1]
    assert (min(COLOURED), "in-order") in ways(port, 400, 150, LW_DEVICE_MEMORY="20000")[1]


def test_a_target_with_no_colours_says_so(lw):
    def said(*target):
        chosen = settings(SCATTER, [min(COLOURED)], "colouring=on")
        return " ".join(lw("port", "--all", *target, *chosen, "-o", f"port{len(target)}", SCATTER).stdout.split())

    assert "this target lacks it" in said("--target", "vulkan") and "this target lacks it" not in said()


def test_a_loop_that_reads_its_results_or_adds_integers_is_not_coloured(lw):
    for line in labelled(SCATTER, "no colours"):
        done = lw("port", "--all", *settings(SCATTER, [line], "colouring=on"), "-o", "port", SCATTER, status=2)
        assert "has no setting `colouring`" in " ".join(done.stderr.split())


@pytest.mark.nvcc
@pytest.mark.unsanitized
def test_nvcc_compiles_every_method(lw):
    source = {"input.c": ARGON.read_text(), "gravity.c": GRAVITY.read_text().replace("main(", "gravity("),
              "scatter.c": SCATTER.read_text().replace("main(", "scatter(")}
    port = lw.port(source, options=[
        *settings("input.c", [38], "gather-pairs=on"), *settings("scatter.c", COLOURED, "colouring=on"),
        *(f"--loop=gravity.c:{BODIES[name]}" for name in ("structs", "once")),
        "--loop=input.c:38", f"--loop=scatter.c:{min(COLOURED)}"])
    (port.folder / "all.cu").write_text("".join(f'#include "kernels/{name}u"\n' for name in source))
    run("nvcc", "-std=c++17", "-arch=sm_90", "-Iruntime", "-ptx", "all.cu", cwd=port.folder)
    code = (port.folder / "all.ptx").read_text()
    # The root and the division that a strict build would want are gone.
    tiled = next(kernel for kernel in code.split(".entry")[1:] if "over_structs" in kernel.partition("(")[0])
    assert "rsqrt.approx" in tiled and not re.search(r"(div|sqrt)\.rn\.f64", tiled) and "lw_list_neighbours" in code
