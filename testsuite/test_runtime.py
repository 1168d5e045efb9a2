"""The runtime alone, driven by the port in inputs/runtime. The same program with LW_DEVICE=none is the oracle."""

import os
import re

import pytest
from conftest import INPUTS, ROOT, Trace, assert_same_output, each_device, run

FAILED = 70
SUM_RACE, NEIGHBOUR_RACE, WRONG_INDEX, HOST_POINTER, MISSING_BARRIER, SHARED_RACE = range(1, 7)


class Scenarios:
    def __init__(self, folder):
        self.folder = folder
        self.built = set()

    def binary(self, gpu=False):
        name = "gpu" if gpu else "emulated"
        if name not in self.built:
            run("make", "-j2", "-C", INPUTS / "runtime", f"BUILD={self.folder}", name)
            self.built.add(name)
        return self.folder / name

    def run(self, scenario, size, gpu=False, status=0, **env):
        """Like many a real program, the scenarios leave their arrays to the exit."""
        return run(self.binary(gpu), scenario, size, env={"ASAN_OPTIONS": "detect_leaks=0", **env}, status=status)

    def compare(self, scenario, size, gpu=False, **env):
        expected = self.run(scenario, size, gpu, LW_DEVICE="none")
        actual = self.run(scenario, size, gpu, LW_TRACE="1", **env)
        assert expected.stdout
        assert_same_output(expected.stdout, actual.stdout, 1e-9)
        return Trace(actual)

    def stats(self, scenario, size, gpu=False, status=0, **env):
        path = self.folder / "stats"
        self.run(scenario, size, gpu, status, LW_STATS=str(path), **env)
        return [line.split("\t") for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    return Scenarios(tmp_path_factory.mktemp("runtime"))


def reasons(trace):
    return [why.split(":")[0] for _, why in trace.fallbacks]


@each_device
@pytest.mark.parametrize("check", ["0", "1"])
@pytest.mark.parametrize(("scenario", "size", "kernels", "fallbacks"), [
    ("steps", 300, 50, []),
    ("escaped", 300, 50, []),
    ("variables", 300, 7, []),
    ("heap", 300, 16, []),
    ("heap", 5000, 16, []),
    ("threads", 300, 400, []),
    ("processes", 300, 2, ["no-device"] * 2),
    ("keeps_errno", 10, 1, []),
    ("pointers", 300, 7, []),
    ("far_before", 1, 0, ["pointer"]),
    ("adjacent", 1, 2, ["pointer"]),
    ("unregistered", 300, 1, ["pointer"]),
    ("peeks", 300, 3, ["pointer"] * 3),
    ("changing_rows", 300, 6, ["guard"] * 2),
    ("junk_slots", 300, 5, []),
    ("cube", 9, 3, []),
    ("bodies", 300, 4, []),
    ("overlap", 300, 2, ["guard"]),
    ("indices", 300, 4, ["guard"] * 4),
    ("nested", 300, 2, ["guard", "nested"]),
    ("reductions", 0, 0, ["empty"] * 2),
    ("reductions", 1, 2, []),
    ("reductions", 257, 2, []),
    ("reductions", 100000, 2, []),
    ("teams", 1, 2, []),
    ("teams", 1100, 2, []),
    ("scratch", 5000, 1, []),
    ("grids", 257, 5, []),
])
def test_scenario_matches_its_original_loops(port, gpu, check, scenario, size, kernels, fallbacks):
    trace = port.compare(scenario, size, gpu, LW_CHECK=check)
    assert (len(trace.kernels), reasons(trace)) == (kernels, fallbacks)


@each_device
@pytest.mark.parametrize("env", [{}, {"LW_DEVICE_MEMORY": "20000"}, {"LW_CHECK": "1"}], ids=str)
@pytest.mark.parametrize("size", [50, 1000])
def test_random_mix_of_kernels_and_host_accesses(port, gpu, env, size):
    trace = port.compare("random_ranges", size, gpu, **env)
    assert len(trace.kernels) > 800
    assert set(reasons(trace)) == {"empty", "guard"}


@each_device
@pytest.mark.parametrize("size", [1000, 1500001])
def test_arrays_move_once_across_a_time_loop(port, gpu, size):
    if size > 1000 and not gpu:
        size = 20001
    trace = port.compare("steps", size, gpu)
    assert (trace.uploads, trace.downloads) == ([8 * size, 8, 8], [8 * (size - 2)])


def test_a_host_write_moves_only_its_bytes(port):
    trace = port.compare("corner", 1000)
    assert sum(trace.uploads) + sum(trace.downloads) < 2 * 8000 + 50 * 16 + 32


def test_escaped_arrays_move_at_every_launch(port):
    trace = port.compare("escaped", 1000)
    assert (trace.uploads, trace.downloads) == ([8000] * 50, [7984] * 50)


@each_device
def test_memcpy_and_memset_run_where_the_data_are(port, gpu):
    trace = port.compare("copies", 1000, gpu)
    assert (len(trace.uploads), len(trace.downloads)) == (1, 1)


def test_a_timer_on_every_step_does_not_fetch_on_every_step(port):
    assert len(port.compare("timers", 1000).downloads) == 4
    assert len(port.compare("timers", 1000, LW_TIMERS="cold").uploads) == 50


@each_device
def test_many_rows_move_together(port, gpu):
    trace = port.compare("rows", 100000, gpu)
    assert (len(trace.kernels), len(trace.uploads), len(trace.downloads)) == (6, 1, 1)


@each_device
def test_a_full_device_evicts_and_then_falls_back(port, gpu):
    trace = port.compare("crowded", 1000, gpu, LW_DEVICE_MEMORY="17000")
    assert (len(trace.kernels), reasons(trace)) == (10, ["no-memory"])


@pytest.mark.parametrize("scenario", ["changing_rows", "bodies", "reductions", "scratch", "peeks"])
def test_memory_may_run_out_at_any_point(port, scenario):
    traces = [port.compare(scenario, 40, LW_DEVICE_MEMORY=str(limit)) for limit in [*range(0, 4000, 160), 20000]]
    assert not traces[0].kernels and traces[-1].kernels


def test_a_missing_hook_shows(port):
    assert port.run("missing_hook", 100).stdout != port.run("missing_hook", 100, LW_DEVICE="none").stdout


@pytest.mark.parametrize("seed", ["1", "2", "3"])
@pytest.mark.parametrize(("fault", "message"), [
    (SUM_RACE, r"race in the kernel of faulty:14: .* a, 8 bytes at offset 0$"),
    (NEIGHBOUR_RACE, r"race in the kernel of faulty:14: "),
    (MISSING_BARRIER, r"race in the kernel of normalise:11: "),
    (SHARED_RACE, r"race in the kernel of faulty:14: .* 8 bytes of shared memory$"),
    (HOST_POINTER, r"the kernel of faulty:14 uses the address .* not on the device"),
])
def test_the_emulation_stops_at_a_planted_fault(port, seed, fault, message):
    assert re.search(message, port.run("planted", fault, status=FAILED, LW_SEED=seed).stderr)


@each_device
def test_the_shadow_check_names_the_first_difference(port, gpu):
    rows = port.stats("planted", WRONG_INDEX, gpu, status=FAILED, LW_CHECK="1")
    assert ["checked", "1"] in rows
    assert "faulty:14: a[17] is 0 after the kernel but 34 after the original loop" in rows[-1][1]


@each_device
def test_a_serial_float_sum_is_not_taken_for_the_truth(port, gpu):
    serial = port.run("float_sum", 1000000, gpu, LW_DEVICE="none").stdout
    assert float(serial) > 100900
    assert float(port.run("float_sum", 1000000, gpu).stdout) == pytest.approx(100001, rel=1e-5)
    assert "within the rounding error" in port.run("float_sum", 1000000, gpu, LW_CHECK="1").stderr
    assert port.run("float_sum", 1000000, gpu, LW_STRICT="1").stdout == serial


def test_a_reduction_does_not_depend_on_the_order_of_threads(port):
    assert len({port.run("float_sum", 54321, LW_SEED=str(seed)).stdout for seed in range(4)}) == 1


def test_a_short_run_never_starts_the_device(port):
    assert reasons(port.compare("tiny", 1000, LW_FORCE="0")) == ["small"] * 50
    assert port.stats("tiny", 1000, LW_FORCE="0")[0][:2] == ["device", "none"]


def test_the_device_starts_once_the_missed_time_adds_up(port):
    trace = port.compare("adding_up", 1000, LW_FORCE="0")
    assert 5 < len(trace.fallbacks) < 100 and len(trace.kernels) == 120 - len(trace.fallbacks)


def test_small_loops_stay_with_their_data_until_that_costs_more_than_moving(port):
    trace = port.compare("small_between_large", 10000, LW_FORCE="0")
    assert trace.kernels[:10] == [1, 2] * 5
    assert len(trace.kernels) < 30 and len(trace.downloads) == 1


@each_device
def test_statistics(port, gpu):
    rows = port.stats("overlap", 1000, gpu, LW_EVENTS="1")
    region = next(row for row in rows if row[:2] == ["region", "smooth:1"])
    assert region[2:6] == ["2", "2", "1", "guard: to and from do not overlap"]
    assert float(region[8]) > 0
    assert (rows[0][1] == "emulation") != gpu
    assert ["fallback", "smooth:1", "guard", "1"] in [row[:4] for row in rows]
    assert ["hook", "print", "0", "7984"] in [row[:4] for row in rows]
    data = [row for row in rows if row[0] == "data"]
    assert data and all("smooth:1" in row[2:] for row in data)
    charged = sum(float(row[11]) for row in rows if row[0] == "region")
    assert charged > 0 and sum(float(row[1]) for row in data) == pytest.approx(charged, abs=1e-7)


def test_a_bad_setting_is_refused_by_name(port):
    assert "LW_START must be one of" in port.run("steps", 10, status=FAILED, LW_START="soon").stderr
    assert "LW_DEVICE_MEMORY must be a number" in port.run("steps", 10, status=FAILED, LW_DEVICE_MEMORY="1G").stderr


@pytest.mark.nvcc
@pytest.mark.unsanitized
def test_the_cuda_build_runs_the_original_loops_when_it_finds_no_gpu(port):
    trace = port.compare("reductions", 300, gpu=True, CUDA_VISIBLE_DEVICES="", LW_START="background")
    assert reasons(trace) == ["no-device"] * 2


def test_the_host_header_is_c89(tmp_path):
    source = tmp_path / "old.c"
    source.write_text('#include "lw.h"\nstatic int all[4];\nLW_TRACK_GLOBAL(all);\n'
                      "int f(void)\n{\n    int own[4];\n    LW_TRACK_LOCAL(own);\n    static int kept[4];\n"
                      '    LW_TRACK_STATIC(kept);\n    lw_host_writes(own, "old.c:9");\n    return 0;\n}\n')
    run(os.environ.get("CC", "cc"), "-std=c89", "-pedantic", "-Wall", "-Wextra", "-Werror", "-nostdinc", "-O2", "-c",
        source, "-I", ROOT / "src" / "runtime", "-o", tmp_path / "old.o")


def test_every_file_of_the_runtime_is_copied_into_ports():
    folder = ROOT / "src" / "runtime"
    listed = set(re.findall(r"'([^'/]+\.\w+)'", (folder / "meson.build").read_text().split("]")[0]))
    assert listed == {path.name for path in folder.iterdir() if path.is_file()} - {"meson.build"}
