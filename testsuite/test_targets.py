"""Choosing a target, building and verifying ports with directives, anyone's port, and comparing targets."""

import json
import re
import shutil

import pytest
from conftest import INPUTS, gcc_offloads, has_gpu, run
from screens import screen_fixture  # noqa: F401
from test_checker import query, stand_in_for_driver

SWEEPS = (INPUTS / "targets/sweeps.c").read_text()
THREADS = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
without_gpu = pytest.mark.skipif(has_gpu(), reason="needs a machine with no GPU")


def said(done):
    return " ".join((done.stdout + done.stderr).split())


def port(lw, target, source=SWEEPS):
    return lw.port(source, ("--all", "--target", target)).folder


# ---- Planning and words ----

ONE_PASS = """#include <stdio.h>
static double a[4000000], b[4000000], bins[8];
int main(void) {
    for (int i = 0; i < 4000000; i++) b[i] = a[i] * 2 + i;
    for (int i = 0; i < 20; i++) a[i] = b[i] + 1;
    for (int i = 0; i < 4000000; i++) bins[i % 8] += b[i];
    printf("%f %f\\n", a[3], bins[1]);
}
"""


def test_threads_are_weighed_without_a_gpus_costs_and_spoken_of_without_one(lw):
    lw.write("a.c", ONE_PASS)

    def decisions(target):
        loops = json.loads(lw("analyze", "--json", "--target", target, "a.c").stdout)["loops"]
        return [loop["decision"]["id"] for loop in loops]

    assert "on-gpu" not in decisions("cuda")
    assert decisions("openmp-threads") == ["cpu-threads", "too-small", "too-small"]
    for words in (["port", "-o", "out"], ["analyze", "--tier", "expert"], ["analyze", "--tier", "novice"], ["kernels"]):
        text = said(lw(*words, "--target", "openmp-threads", "a.c"))
        without_terms = re.sub(r"\(\w+: [^)]*\)", "", text)
        assert "thread" in text and not re.search("GPU|start-up|transfers", without_terms), text
    lw("report", "--target", "openmp-threads", "-o", "a.md", "a.c")
    assert "to the CPU's threads" in (lw.folder / "a.md").read_text().replace("\\", "").splitlines()[0]
    assert "only the kernels of --target cuda" in lw("kernels", "--compile", "--target", "openmp-threads", "a.c",
                                                     status=2).stderr


def test_directives_are_applied_with_nothing_of_the_runtime(lw):
    source = lw.write("a.c", ONE_PASS)
    notes = said(lw("apply", "--port", "--write", "--target", "openmp-threads", "a.c"))
    assert "#pragma omp parallel for" in source.read_text() and "-fopenmp" in notes and "link.flags" not in notes
    assert not (lw.folder / "lw_port.h").exists()
    assert "Verified on 2 CPU threads" in lw("verify", "gpu-port", env=THREADS).stdout
    lw("apply", "--undo")
    assert source.read_text() == ONE_PASS


# ---- Building and verifying ----


@pytest.mark.parametrize("target", ["openacc", "openmp"])
def test_the_emulation_tells_the_loops_apart(lw, target):
    summary = said(lw("verify", "--emulated", port(lw, target)))
    assert "input.c:13 ran 3 times on the emulation input.c:15 ran 3 times" in summary
    assert re.search(r"data clauses [\d.]+ MB up", summary)
    assert query(lw, "SELECT device_runs FROM regions WHERE site = 'input.c:21'") == [(1,)]


def test_threads_are_timed_and_one_thread_verifies_nothing(lw):
    folder = port(lw, "openmp-threads")
    summary = said(lw("verify", folder, "--", "4", env=THREADS))
    assert "Verified on 2 CPU threads" in summary and "input.c:15 ran 4 times on threads in" in summary
    assert "whole program" in summary and "GPU" not in summary
    assert "Threads: " in lw("explain", "--target", "openmp-threads", "input.c:15", "input.c", "--", "-lm").stdout
    assert "GPU: " not in lw("explain", "input.c:15", "input.c", "--", "-lm").stdout
    summary = said(lw("verify", folder, env={"OMP_NUM_THREADS": "1"}, status=3))
    assert "no loop ran on threads" in summary and "fell back to the host 4 times (there was one thread)" in summary


def test_make_says_what_each_compiler_lacks(lw):
    folder = port(lw, "openmp")
    lw.write("gcc-alone", '#!/bin/sh\ncase $1 in -print*) echo "${1#*=}" ;; *) exec gcc "$@" ;; esac\n').chmod(0o755)
    lw.write("old-clang", "#!/bin/sh\necho 14.0.6\n").chmod(0o755)
    make = ["make", "-C", folder, "NVC=no-nvc", f"CLANG={lw.folder}/old-clang", f"GCC={lw.folder}/gcc-alone"]
    warning = run(*make, "all", "original").stderr
    for part in ("no-nvc is not on PATH", "is release 14", "gcc-offload-nvptx", "make emulated", "on the CPU alone"):
        assert part in warning
    assert run(folder / "program").stdout == run(folder / "program-original").stdout
    assert "no compiler here" in run(*make, "current", "WANTED=program", status=2).stderr
    assert "must be gcc, clang or nvc" in run("make", "-C", folder, "COMPILER=icc", status=2).stderr
    commands = run("make", "-n", "-C", folder, "NVC=true").stdout
    assert re.search(r"true .*-mp=gpu .*-c input.c", commands)


@without_gpu
@pytest.mark.skipif(not gcc_offloads(), reason="needs GCC's compiler for NVIDIA GPUs, Debian's gcc-offload-nvptx")
def test_a_real_runtime_that_falls_back_to_the_host_is_noticed(lw):
    folder = port(lw, "openacc")
    summary = said(lw("verify", folder, env={"COMPILER": "gcc"}, status=3))
    assert "no kernel ran" in summary and "fell back to the host 3 times (the runtime found no device)" in summary
    assert b"sweep$_omp_fn$1" in (folder / "program").read_bytes()


@pytest.mark.nvcc
def test_each_compilers_kernels_go_against_their_loops(lw):
    env = stand_in_for_driver(lw)
    folder = port(lw, "openacc")
    run("make", "-C", folder, "original", "emulated")
    for ending in ("", ".sum"):
        shutil.copy(folder / f"program-original{ending}", folder / f"program{ending}")
    shutil.copy(folder / "program-emulated.kernels", folder / "program.kernels")
    summary = said(lw("verify", folder, env=env, status=3))
    assert "CUPTI counted no kernel on it" in summary

    lines = dict(re.findall(r"directive\tinput.c:(\d+)\t\w+\t(\d+)", (folder / "check/manifest").read_text()))
    names = {"sweep$_omp_fn$0": "input.c:13", "sweep$_omp_fn$1": "input.c:15", "shift$_omp_fn$0": "input.c:21",
             f"__omp_offloading_10_ab3_sweep_l{lines['13']}": "input.c:13", f"sweep_{lines['15']}_gpu": "input.c:15",
             "library_kernel": "library_kernel"}
    summary = said(lw("verify", folder, env={**env, "KERNELS": " ".join(names)}))
    assert dict(query(lw, "SELECT name, site FROM cupti_totals WHERE kind = 'kernel'")) == names
    assert "input.c:21 ran 200 times on the GPU in 400 us" in summary
    assert "Transfers take longer than the kernels" in summary and "[data-region]" in summary


# ---- Anyone's port ----


@pytest.fixture
def programs(lw):
    for name, text in (("right", SWEEPS), ("wrong", SWEEPS.replace("1.5", "1.6"))):
        run("cc", "-O1", lw.write(f"{name}.c", text), "-o", lw.folder / name)


@without_gpu
def test_a_command_is_compared_with_a_command_or_a_folders_original(lw, programs):
    both = ("--original", "./right", "--port")
    assert "The port ran on the host" in said(lw("verify", *both, "./right", "--", "2", status=3))
    assert "first difference is in stdout" in said(lw("verify", *both, "./wrong", "--on-host", status=1))
    summary = said(lw("verify", "--on-host", "--port", "env A=1 ./right", port(lw, "openacc"), "--", "2"))
    assert "Verified on the CPU" in summary and "env A=1 ./right" in summary
    assert query(lw, "SELECT target, arguments, port_hash FROM runs") == [("command", "'2'", "")] * 3
    page = lw("compare", "--loop", "input.c:15", "input.c", "--", "-lm").stdout
    assert re.search(r"your command +- +- +[\d.]+ .?s", page)


@pytest.mark.parametrize("words, cause", [
    (["--port", "./absent", "--original", "true"], "cannot run ./absent"),
    (["--port", "'", "--original", "true"], "unmatched quote"),
    (["--port", "true"], "name the original"),
    (["--original", "true"], "go with --port"),
    (["--port", "true", "--original", "true", "--emulated"], "cannot be done for a command"),
])
def test_bad_commands_are_named(lw, words, cause):
    assert cause in said(lw("verify", *words, status=2))


@pytest.mark.nvcc
def test_a_commands_kernels_are_profiled_and_advised_on(lw, programs):
    env = {**stand_in_for_driver(lw), "KERNELS": "mine"}
    summary = said(lw("verify", "--original", "./right", "--port", "./right", env=env))
    assert "Kernels: mine ran 200 times on the GPU in 400 us" in summary
    assert "mine is launched 200 times for 2.0 us each" in summary and "[launch-overhead]" in summary
    assert "mine" in lw("runs", "timeline").stdout


# ---- Comparing targets ----


def row(page, target):
    return re.search(rf"^  {target}\*? +(.*)", page, re.MULTILINE)[1]


@pytest.mark.long
def test_targets_stand_side_by_side_and_only_runs_give_measured_times(lw):
    lw.write("a.c", SWEEPS)
    page = lw("compare", "--loop", "a.c:15", "a.c").stdout
    assert re.search(r"__global__ void sweep_15.* [|│] #pragma acc parallel loop", page)
    assert re.search(r"#pragma omp target teams.* [|│] #pragma omp parallel for", page)
    assert re.search(r"^vulkan\nvoid main\(\)\n[\s\S]*\]\.v = [\s\S]*LW_LAUNCH", page, re.MULTILINE)
    assert "blockIdx.x" in page and "reduction" not in page
    assert re.fullmatch(r"~[\d.]+ .s +- +- +- +not checked", row(page, "cuda"))
    assert not (lw.folder / ".loopwright").exists()
    assert row(lw("compare", "--loop", "a.c:30", "a.c").stdout, "openacc").endswith("cannot port it")

    page = lw("compare", "--loop", "a.c:15", "--measure", "--emulated", "--args", "2", "a.c", env=THREADS).stdout
    for target in ("cuda", "openacc", "openmp", "vulkan"):
        assert re.fullmatch(r"~[\d.]+ .s +- +- +- +same, emulated", row(page, target))
    assert re.fullmatch(r"~[\d.]+ .?s +[\d.]+ .?s +[\d.]+ .?s +<?[\d.]+x +same", row(page, "openmp-threads"))
    assert "Measured with the arguments 2: openmp-threads on 2 CPU threads (run 4)" in " ".join(page.split())


def test_a_target_is_chosen_on_the_screen_and_verified(screen):
    screen.start("small.c", env=" ".join(f"{name}={value}" for name, value in THREADS.items()))
    screen.press("V", see=r"\[Targets[\s\S]*openmp-threads +~[\s\S]*__global__")
    screen.press("Escape", "2", see="Which loop")
    screen.press("/openmp-threads", "Enter", see=r"^> +openmp-threads")
    screen.press("Enter", see="The target is openmp-threads")
    screen.press("a", see="is accepted")
    screen.press("v", see="into: small-openmp-threads")
    screen.press("Enter", see="arguments:")
    screen.press("Enter", see=r"built by gcc[\s\S]*gives the same results\.")
    assert "#pragma omp parallel for" in (screen.folder / "small-openmp-threads/src/small.c").read_text()
    screen.leave()
