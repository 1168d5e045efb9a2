"""How kernels use memory: each marked loop gets its optimisation, however it is written, and keeps its results."""

import re

import pytest
from conftest import INPUTS, each_device, run
from test_schedules import advice_by_line, marks

BINS = INPUTS / "memory" / "bins.c"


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


def test_the_sums_do_pass_through_the_bins(lw):
    port = lw.port(BINS)
    header = port.folder / "runtime" / "lw_bins.cuh"
    header.write_text(header.read_text().replace("lw_atomic((T *)room.first + bin, lw_sum(), total);", ";"))
    lines = run(port.build(), 20_000, 20).stdout.split("\n")[1:-2]
    # All that is left is what went to the second array of a shared function, and the extremes.
    assert {float(word) for line in lines[:20] for word in line.split()[:5] + line.split()[6:7]} == {0}
    assert {float(word) for line in lines[20:] for word in line.split()} == {0}
