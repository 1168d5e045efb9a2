"""How kernels use memory: each marked loop gets its optimisation, however it is written, and keeps its results."""

import collections
import re

import pytest
from conftest import INPUTS, each_device, run
from test_schedules import advice_by_line, line_in, marks
from test_vulkan import VALIDATED

BINS, BOXES, POINTS, ROWS, SPELLINGS, SWEEPS, TURNING = (
    INPUTS / "memory" / f"{name}.c" for name in ("bins", "boxes", "points", "rows", "spellings", "sweeps", "turning"))


def same_bits(port, *arguments, gpu=False, **env):
    trace = port.compare(*arguments, gpu=gpu, env=env)
    assert gpu or trace.stdout == run(port.original(), *arguments).stdout
    return trace


def binned(trace):
    return {name: (int(bins), int(copies))
            for name, bins, copies in re.findall(r"^lw: bins (\S+) (\d+) x (\d+)", trace.stderr, re.MULTILINE)}


def test_sums_get_bins_and_extremes_do_not(lw):
    advice = advice_by_line(lw, BINS)
    assert {line: "block-bins" in advice[line] for line in marks(BINS)} == {
        line: mark == "block-bins" for line, mark in marks(BINS).items()}
    off = [f"--set={BINS}:{line}:block-bins=off" for line, mark in marks(BINS).items() if mark == "block-bins"]
    assert "lw_bins" not in lw.port(BINS, options=("--all", *off)).kernel_text()


@each_device
def test_bins_are_used_where_they_fit_and_fill(lw, gpu):
    port, many = lw.port(BINS), 2_000_000 if gpu else 20_000
    rooms = binned(same_bits(port, many, 20, gpu=gpu))
    assert set(rooms) == {"count", "sum", "tenths", "cells", "tally->counts", "even", "centres[]", "apart"}
    assert rooms["count"][0] == 20 and rooms["count"][1] > 1
    assert "count" not in binned(same_bits(port, many, 9000, gpu=gpu, LW_SEED="2"))
    assert not binned(same_bits(port, 3, 20, gpu=gpu))
    assert not binned(same_bits(port, 4000, 5, gpu=gpu, LW_STRICT="1"))
    assert binned(same_bits(port, 4000, 5, gpu=gpu, LW_CHECK="1"))


def test_no_shared_variable_has_a_flag_for_its_first_use(lw):
    """The compiler's own code would set that, and the emulation would take it for a race."""
    symbols = run("nm", "--demangle", lw.port(BINS).build()).stdout
    assert "::of_warp" in symbols and "::of_member" in symbols and "guard variable" not in symbols


def test_the_sums_do_pass_through_the_bins(lw):
    port = lw.port(BINS)
    header = port.folder / "runtime" / "lw_bins.cuh"
    header.write_text(header.read_text().replace("lw_atomic((T *)room.first + bin, lw_sum(), total);", ";"))
    lines = run(port.build(), 20_000, 20).stdout.split("\n")[1:-2]
    # All that is left is what went to the second array of a shared function, and the extremes.
    assert {float(word) for line in lines[:20] for word in line.split()[:5] + line.split()[6:7]} == {0}
    assert {float(word) for line in lines[20:] for word in line.split()} == {0}


def test_every_spelling_gets_the_same_optimisation(lw):
    advice = advice_by_line(lw, SPELLINGS)
    assert {line for line, mark in marks(SPELLINGS).items() if mark not in advice[line]} == set()
    text = " ".join(lw.port(SPELLINGS).kernel_text().split())
    stencils = re.findall(r"void LW_(?:DEEP_)?STRIP_BOUNDS ([a-z]+)\w+\(([^)]*)\)", text)
    assert [name for name, _ in stencils] == ["cube"] * 4 + ["square"] * 4
    assert all(parameters.count("*") == parameters.count("__restrict__") for _, parameters in stencils)
    assert re.findall(r"lw_grid_of_strips\([^;]*, ([12]), \w+\)\);", text) == ["2"] * 4 + ["1"] * 4


@each_device
def test_every_spelling_keeps_its_results(lw, gpu):
    port = lw.port(SPELLINGS)
    for sizes in ((109, 101, 103), (3, 4, 35), (1, 1, 1)):  # the first is enough for strips, and ends in a part of one
        kernels = port.compare(*sizes, gpu=gpu).kernels
        assert sizes == (1, 1, 1) or set(marks(SPELLINGS)) <= set(kernels)


def switched_on(lw, source, name, lines, target="cuda"):
    return lw.port(source, ("--all", "--target", target, *(f"--set={source}:{line}:{name}=on" for line in lines)))


def lines_marked(source, *wanted):
    return {line for line, mark in marks(source).items() if mark in wanted}


def refusal(lw, source, line, name):
    return lw("port", f"--set={source}:{line}:{name}=on", "-o", "refused", source, status=2).stderr


def passes(trace):
    """For each line, the depths of the passes that started with its sweep."""
    found = collections.defaultdict(list)
    for line, depth in re.findall(r"^lw: sweeps .*:(\d+) (\d+)$", trace.stderr, re.MULTILINE):
        found[int(line)].append(int(depth))
    return found


def blocked_port(lw, source, target, gpu):
    """Also returns the environment in which it holds every sweep, and rounds as the original does."""
    port = switched_on(lw, source, "time-blocks", lines_marked(source, "blocked", "alone"), target)
    port.build(gpu, ["NVCCFLAGS=-O3 -std=c++17 -arch=native -fmad=false", "EMULATED_CXXFLAGS=-O0 -w"])
    [launchers] = (port.folder / "kernels").glob("*.c[up]*")
    offered = set(map(int, re.findall(r'lw_sweep_later<\w+>\(run,\s+"[^"]*:(\d+)"', launchers.read_text())))
    assert offered == lines_marked(source, "blocked", "partner", "alone")
    return port, {"LW_SWEEPS": "held"} | ({"LW_STRICT": "1"} if target == "vulkan" else {})


@pytest.mark.parametrize("target", ["cuda", "vulkan"])
@each_device
def test_sweeps_share_passes_and_leave_every_bit_of_both_arrays(lw, target, gpu):
    port, held = blocked_port(lw, SWEEPS, target, gpu)
    # The least with a band that is clear of the rim, or with two towers.
    trace = port.compare(56, 130 if target == "cuda" else 520, 18, gpu=gpu, env=held | VALIDATED)
    assert set(passes(trace)) == lines_marked(SWEEPS, "blocked", "partner")
    first = line_in(SWEEPS, "swapped")
    assert passes(trace)[first] == [7, 7] and trace.kernels.count(first) == 6
    for seed, sizes in enumerate([(2, 9, 10), (3, 3, 8), (5, 57, 9), (19, 6, 15), (7, 7, 1)]):
        port.compare(*sizes, gpu=gpu, env=held | {"LW_SEED": str(seed)})
    assert not passes(port.compare(6, 8, 8, gpu=gpu, env=held | {"LW_CHECK": "1"}))
    assert not passes(port.compare(6, 8, 8, gpu=gpu, env=held | {"LW_SWEEPS": "alone"}))


@pytest.mark.parametrize("target", ["cuda", "vulkan"])
@each_device
def test_sweeps_of_a_box_do_so_too(lw, target, gpu):
    port, held = blocked_port(lw, BOXES, target, gpu)
    trace = port.compare(21, 31, 33, 12, gpu=gpu, env=held | VALIDATED)  # two towers along each axis
    assert set(passes(trace)) == lines_marked(BOXES, "blocked", "partner")
    assert passes(trace)[line_in(BOXES, "swapped")] == [3, 3, 3]
    for seed, sizes in enumerate([(2, 5, 5, 5), (3, 3, 3, 7), (4, 29, 3, 5), *[(300, 90, 150, 9)] * gpu]):
        port.compare(*sizes, gpu=gpu, env=held | {"LW_SEED": str(seed)})


def test_a_pass_that_lavapipe_cuts_short_stops_the_program(lw):
    port = switched_on(lw, BOXES, "time-blocks", [line_in(BOXES, "swapped")], "vulkan")
    shader = port.folder / "runtime/vulkan/lw_sweeps.glsl"
    shader.write_text(shader.read_text().replace("lw_check_loops(lw_cut_short);", "lw_give_up(lw_cut_short);"))
    assert not passes(port.compare(5, 5, 5, 9, env={"LW_STRICT": "1"}))
    done = run(port.build(), 5, 5, 5, 9, env={"LW_SWEEPS": "held"}, status=None)
    assert done.returncode and "ended a long loop of a sweep early" in done.stderr and not done.stdout


@each_device
def test_turned_tiles_keep_the_results(lw, gpu):
    port = switched_on(lw, TURNING, "turned-tiles", lines_marked(TURNING, "turned-tiles"))
    assert port.kernel_text().count("lw_grid_of_squares") == len(lines_marked(TURNING, "turned-tiles"))
    for seed, sizes in enumerate([(70, 45), (1, 33), (32, 64), (2, 2)]):
        assert set(marks(TURNING)) <= set(port.compare(*sizes, gpu=gpu, env={"LW_SEED": str(seed)}).kernels)


@pytest.mark.parametrize("target", ["cuda", "vulkan"])
@each_device
def test_teams_follow_the_lengths_of_the_rows(lw, target, gpu):
    teams = [f"--set={ROWS}:{line}:mapping=team:k" for line in marks(ROWS)]
    port = lw.port(ROWS, options=("--all", "--target", target, *teams))

    def members(*arguments, **env):
        trace = port.compare(*arguments, gpu=gpu, env=env)
        return [int(count) for count in re.findall(r"^lw: teams \S+ (\d+)", trace.stderr, re.MULTILINE)]

    # Few rows cannot fill the device, so each entry gets a member.
    for mean, wanted in ((0, [1, 1]), (2, [4, 4]), (5, [8, 8]), (9, [16, 16]), (50, [])):
        assert members(333, mean, LW_SEED=str(mean)) == wanted
    assert members(66000, 2) == [1, 1]
    assert members(66000, 2, 5000) == []  # one long row would outlast all the others
    assert not members(50, 7, LW_STRICT="1")


@each_device
def test_a_grid_with_a_thread_for_each_point_misses_none(lw, gpu):
    """Blocks of one row make more along y, and along z, than CUDA allows."""
    folded = [f"--set={POINTS}:{line}:{setting}" for line, mark in marks(POINTS).items()
              for setting in {"tall": ("mapping=grid:j,i", "block=2x1"),
                              "deep": ("mapping=grid:k,j,i", "block=2x1x1")}.get(mark, ())]
    port = lw.port(POINTS, options=("--all", *folded))
    text = " ".join(port.kernel_text().split())
    assert text.count("lw_for_strip_along_x") == 1 and "lw_step_y" not in text
    for rows in (65521, 131100, 5) if gpu else (65521, 5):
        assert set(marks(POINTS)) <= set(port.compare(rows, 9 * rows, gpu=gpu).kernels)


@pytest.mark.parametrize(("source", "mark", "name"), [
    (SWEEPS, "never", "time-blocks"), (BOXES, "never", "time-blocks"), (TURNING, "plain", "turned-tiles"),
    (ROWS, "plain", "narrow-teams")])
def test_a_near_miss_has_no_such_switch(lw, source, mark, name):
    for line in lines_marked(source, mark):
        assert f"has no setting `{name}`" in refusal(lw, source, line, name)


@pytest.mark.unsanitized
def test_one_file_may_use_every_optimisation(lw):
    folder = lw.port(TURNING).folder
    headers = ["lw_kernel", "lw_sweeps", "lw_colours", "lw_pairs", "lw_search", "lw_product"]
    (folder / "all.cpp").write_text("".join(f'#include "{name}.cuh"\n' for name in headers))
    assert not run("c++", "-std=c++14", "-w", "-fsyntax-only", "-Iruntime", "all.cpp", cwd=folder).stderr
