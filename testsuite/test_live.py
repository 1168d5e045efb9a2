"""`loopwright live`: holding a port at a kernel, and trying edits to it."""

import json
import os
import re
import select
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import CASES, EXAMPLES, INPUTS, PROGRAM, assert_same_output, each_device, run
from screens import screen_fixture  # noqa: F401
from terminal import PATIENCE

STORE = "next[i * n + j] = 0.5 * u[i * n + j]"
REGROUPED = "next[i * n + j] = u[i * n + j] / 2"
# Each thread of a block brings one number to shared memory, and takes its neighbour's.
SHARED = """static __device__ double value_at(int k, int n)
{
    return k / n + 0.001 * (k % n);
}

__global__ void main_31(long k_trips, double *__restrict__ u, int n)
{
    __shared__ double values[1024];
    int first = blockIdx.x * blockDim.x, other = threadIdx.x ^ 1;
    values[threadIdx.x] = value_at(first + threadIdx.x, n);
    __syncthreads();
    if (first + other < k_trips)
        u[first + other] = values[other];
}
"""


def fields(reply, *keys):
    return [reply[key] for key in keys]


class Session:
    """It is told a line at a time, and answers in JSON."""

    def __init__(self, folder, kernel, *options, gpu=False, arguments=(), env=None):
        words = [PROGRAM, "live", "--json", "--kernel", kernel, *options, *([] if gpu else ["--emulated"]), folder]
        self.process = subprocess.Popen([*map(str, words), "--", *arguments], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, bufsize=0, env={**os.environ, **(env or {})})
        self.printed = ""
        self.held = self.reply()
        assert (self.held["event"], self.held["emulated"]) == ("held", not gpu)
        self.draft = Path(self.held["draft"])
        self.text = self.draft.read_text()
        self.first = self.reply()
        assert self.first["outcome"] == "same"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(PATIENCE)
        self.process.stdout.close()

    def reply(self):
        while True:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "no reply came"
            event = json.loads(self.process.stdout.readline())
            print(str(event)[:1000])
            if event["event"] != "output":
                return event
            self.printed += event["text"]

    def say(self, line):
        self.process.stdin.write(f"{line}\n".encode())
        return self.reply()

    def refusal(self, line):
        reply = self.say(line)
        assert reply["event"] == "refused"
        return reply["message"]

    def save(self, old, new):
        assert old in self.text
        self.draft.write_text(self.text.replace(old, new))
        return self.reply()


@pytest.fixture(scope="module", name="home")
def home_fixture(tmp_path_factory):
    """One port serves every test, so that it is built once."""
    folder = tmp_path_factory.mktemp("live")
    shutil.copy(INPUTS / "live" / "plate.c", folder)
    run(PROGRAM, "port", "--all", "--no-variants", "-o", "a port", "plate.c", "--", "-lm", cwd=folder)
    run("cc", "-O1", "plate.c", "-o", "original", "-lm", cwd=folder)
    return folder


@pytest.fixture(name="port")
def port_fixture(home):
    kernels = home / "a port/kernels/plate.cu"
    text = kernels.read_text()
    yield home / "a port"
    if kernels.read_text() != text:
        kernels.write_text(text)


@each_device
def test_a_session_survives_each_fault_and_ends_with_the_right_result(home, port, gpu):
    with Session(port, "plate.c:14", "--launch", "3", "--timeout", "2", gpu=gpu) as live:
        assert (live.held["kernel"], live.held["launch"]) == ("relax_14", 3)
        assert "LW_SWEEPS=alone" in live.held["caveat"]
        failure = live.save(STORE, f"{STORE} + missing")
        line = live.text[:live.text.index(STORE)].count("\n") + 1
        assert failure["outcome"] == "compile-error"
        assert re.search(rf"relax_14\.cu[:(]{line}\b.*missing", failure["message"])
        fault = live.save(STORE, f"next[1L << 32] = 1; {STORE}")
        assert (fault["outcome"], "illegal" in fault["message"]) == ("fault", True)
        assert live.save(STORE, f"while (*(const volatile double *)u < 1e9) {{}} {STORE}")["outcome"] == "timeout"
        wrong = live.save(STORE, "next[i * n + j] = (i == 5 && j == 7 ? 0.6 : 0.5) * u[i * n + j]")
        assert (wrong["outcome"], wrong["differing"]) == ("differs", 1)
        assert wrong["message"].startswith(f"next[{5 * 24 + 7}] is ")
        for deed in ("keep", "go", "next 2"):
            assert "attempt 4 has not given the original loop's results" in live.refusal(deed)
        good = live.save(STORE, REGROUPED)
        assert (good["number"], good["outcome"], good["compared"]) == (5, "same", 22 * 24 - 2)
        assert (good["time"] is not None) == gpu
        assert not gpu or (good["time"]["clock"], good["time"]["seconds"] > 0) == ("CUPTI", True)
        assert [each["outcome"] for each in live.say("attempts")["attempts"]] == [
            "same", "compile-error", "fault", "timeout", "differs", "same"]
        ending = live.say("go")
    assert fields(ending, "status", "launches", "edited_launches") == [0, 6, 3]
    assert_same_output(run(home / "original").stdout, live.printed)
    assert live.process.returncode == 2, "some commands were refused"


@each_device
def test_a_kept_edit_is_in_the_port_and_outlasts_porting(home, port, gpu):
    kernels = port / "kernels/plate.cu"
    with Session(port, "31", gpu=gpu) as live:
        assert live.save(live.text, SHARED)["outcome"] == "same"
        assert "whole warps" in live.refusal("block 48")
        assert "does not use" in live.refusal("block 32x2")
        assert fields(live.say("block 128"), "outcome", "block", "grid") == ["same", [128, 1, 1], [5, 1, 1]]
        if not gpu:
            race = live.save(live.text, SHARED.replace("__syncthreads();", ""))
            assert re.search("race .* shared memory", race["message"])
            assert (live.say("back")["number"], live.draft.read_text()) == (2, SHARED)
        assert live.say("keep")["number"] == 2
        assert "another live session" in run(PROGRAM, "live", "-k", "31", port, status=2).stderr
    kept = kernels.read_text()
    assert SHARED in kept and "lw_in_blocks(run, geometry, 128, 1, 1)" in kept

    porting = [PROGRAM, "port", "--no-variants", "-o", port]
    run(*porting, "--all", "plate.c", "--", "-lm", cwd=home)
    assert "has been edited" in run(*porting, "--loop", "plate.c:31", "plate.c", "--", "-lm", cwd=home, status=2).stderr
    assert kernels.read_text() == kept
    with Session(port, "31", gpu=gpu) as live:
        assert (live.text, live.first["block"]) == (SHARED, [128, 1, 1])
        assert live.say("back 0")["outcome"] == "same"
        assert live.say("go")["edited_launches"] == 0
    assert_same_output(run(home / "original").stdout, live.printed)


@each_device
def test_pointers_in_the_data_follow_the_snapshot(home, port, gpu):
    with Session(port, "42", gpu=gpu) as live:
        arrays = {each["name"]: each for each in live.say("arrays")["arrays"]}
        assert {"probes.hits", "probes.reading", "probes.history", "rows"} <= set(arrays)
        hits = live.say("show probes.hits 3 2")
        assert (hits["before"], hits["after"], hits["original"]) == ([3, 4], [5, 6], [5, 6])
        wrong = live.save("history[1] = rows[i][1]", "history[1] = rows[i][i == 9 ? 2 : 1]")
        assert wrong["message"].startswith("probes[9].history[1] is ")
        stray = live.save("hits += 2;", "hits += 2; if (i == 4) rows[4][1] = 7;")
        assert stray["message"] == "the kernel stores to rows[4][1], which the original loop does not"
        assert live.save("hits += 2;", "hits += 2; if (i == 4) probes[i].history++;")["outcome"] == "differs"


@each_device
def test_a_reduction_in_other_blocks_goes_on_checked(home, port, gpu):
    with Session(port, "52", gpu=gpu) as live:
        assert live.say("block 256")["outcome"] == "same"
        assert live.save("total = -0.0", "total = 1")["message"].startswith("total is ")
        assert live.say("back")["number"] == 1
        total = live.say("show total")
        assert total["before"] == [0] and total["after"] == pytest.approx(total["original"])
        assert live.say("go check")["status"] == 0
    assert_same_output(run(home / "original").stdout, live.printed)
    assert live.process.returncode == 0


def test_an_edit_that_is_wrong_only_later_is_found_there(port):
    lucky = "next[i * n + j] = (u[5 * n] > 0 ? 0.5 : 0.4) * u[i * n + j]"  # that edge is 0 in every other step
    with Session(port, "14") as live:
        assert live.save(STORE, lucky)["outcome"] == "same"
        assert live.say("next")["launch"] == 2
        assert live.reply()["outcome"] == "differs"
        assert live.say("next")["launch"] == 3
        assert fields(live.reply(), "outcome", "launch") == ["differs", 2]
        assert "not kept" in live.refusal("keep")
        assert live.save(STORE, f"{lucky} + 0")["outcome"] == "same"
        assert live.say("go check")["status"] == 70
    assert "lw: check plate.c:14: next[" in live.printed
    assert live.process.returncode == 1


def test_an_edit_is_not_kept_if_it_would_change_another_kernel(port):
    with Session(port, "14") as live:
        assert live.save(live.text, f"__device__ double sqrt(double) {{ return 0; }}\n{live.text}")["outcome"] == "same"
        assert "what `sqrt` means" in live.refusal("keep")
        assert live.save(STORE, f"\n#define sqrt(x) 0\n{STORE}")["outcome"] == "same"
        assert "what `sqrt` means" in live.refusal("keep")


def test_a_kept_edit_that_differs_later_is_said_to_be_in_the_port(port, lw):
    with Session(port, "14") as live:
        lucky = lw.write("lucky.cu", live.text.replace("0.5 * u", "(u[5 * n] > 0 ? 0.5 : 0.4) * u"))
    said = run(PROGRAM, "live", "--emulated", "-k", "14", port, stdin=f"try '{lucky}'\nkeep\nnext\n").stdout
    assert "It was kept, and is still in kernels/plate.cu" in said


def test_no_earlier_draft_is_lost(port):
    drafts = {"// one\n", "// two\n"}
    (port / "build/live").mkdir(parents=True, exist_ok=True)
    for draft in drafts:
        (port / "build/live/main_31.cu").write_text(draft)
        run(PROGRAM, "live", "--emulated", "-k", "31", port)
    assert drafts <= {path.read_text() for path in port.glob("build/live/main_31-earlier*.cu")}


def test_arrays_as_numbers_and_as_a_heat_map(port):
    with Session(port, "14") as live:
        assert live.say("show u 3,4 2")["before"] == [3.004, 3.005]
        assert "is not an index" in live.refusal("show u 3,24")
        assert "it has u, next" in live.refusal("show v")
        cells = live.say("map u before")["cells"]
        assert (len(cells[0]), cells[0][0], cells[7][2]) == (24, None, 7.002)
        assert "parameters" in live.save("int n,", "long n,")["message"]
        assert "left no results" in live.refusal("map next after")
        live.save(STORE, f"if (i != 5 || j != 7) {STORE}")
        gaps = live.say("map next difference")["cells"]
        assert [(i + 1, j) for i, row in enumerate(gaps) for j, gap in enumerate(row) if gap] == [(5, 7)]
        assert live.say("show")["first"] == "5,5"
        assert "allow a block 256 threads" in live.say("block 32x16")["message"]
        assert "did you mean `attempts`" in live.refusal("atempts")


def test_stale_results_do_not_excuse_a_kernel_and_an_idle_launch_proves_nothing(lw):
    port = lw.port("""#include <stdio.h>
double a[64], b[64], c[64];
int main(void) {
    int scale;
    while (scanf("%d", &scale) == 1) {
        for (int i = 0; i < 64; i++) c[i] = i; for (int i = 0; i < 64; i++) a[i] = c[63 - i] + 1;
        for (int i = 0; i < 64; i++) b[i] += scale * a[63 - i];
        for (int i = 0; i < 64; i++) { b[i] += 1e-17 * a[i]; c[i] += a[i]; }
    }
    printf("%g\\n", b[0]);
}""").folder
    options = ["--input", lw.write("scales", "0 2")]
    with Session(port, "main_6_2", "--launch", "2", *options) as live:
        assert live.save("a[i] =", "if (i) a[i] =")["message"].startswith("a[0] is unset after the kernel")
    with Session(port, "7", *options) as live:
        assert live.held["idle"]
        assert live.save("scale *", "3 * scale *")["outcome"] == "same"
        assert "any kernel would pass" in live.refusal("keep")
        assert not live.say("next")["idle"]
        assert live.reply()["outcome"] == "differs"
    with Session(port, "8", *options) as live:
        assert fields(live.held, "idle", "unchanged") == [False, ["b"]]
    assert "before it came to" in lw("live", "--emulated", "-k", "7", port, status=2).stderr


def test_what_cannot_be_held_is_refused(lw, port):
    def error(*words):
        return lw("live", "--emulated", *words, status=2).stderr

    assert re.search("main_47 cannot be held: .* many launches.*`loopwright verify`", error("-k", "47", port))
    assert "choose a kernel with --kernel: relax_14, main_31" in error(port)
    assert "has no kernel 15" in error("-k", "15", port)
    assert "after launch 6 of relax_14" in error("-k", "14", "--launch", "7", port)
    assert "stayed on the host: it had no iterations" in error("-k", "14", port, "--", "2")
    assert "does not exist" in error("nowhere")
    assert "--launch counts from 1" in error("--launch", "0", port)
    other = lw.port(INPUTS / "live" / "plate.c", ("--all", "--target", "openmp")).folder
    assert "--target cuda" in error(other)
    listed = json.loads(lw("live", "--list", "--json", port).stdout)["kernels"]
    assert [each["name"] for each in listed if each["obstacle"]] == ["main_47"]


def test_a_script_in_text_with_an_editor(lw, port):
    editor = lw.write("editor", '#!/bin/sh\nsed -i "s/0.001 \\*/0.002 */" "$2"\n')
    editor.chmod(0o755)
    done = lw("live", "--emulated", "-k", "31", port, stdin="edit\nmap\nback\ngo",
              env={"VISUAL": str(editor), "LC_ALL": "C"})
    assert re.search(r"Attempt 1, .* results differ in 552 of 576 numbers\.\n  u\[1\] is 0\.002", done.stdout)
    assert re.search(r"^ +0 \.+\n(.*\n)+ +552 @+\n", done.stdout, re.MULTILINE)
    assert re.search(r"Attempt 0 .* same results.*\ntotal \d.*\nThe program exited with status 0", done.stdout)


def test_no_process_outlasts_a_session(port):
    with Session(port, "14") as live:
        children = Path(f"/proc/{live.process.pid}/task/{live.process.pid}/children").read_text().split()
        live.process.send_signal(signal.SIGTERM)
    assert len(children) == 2
    assert [child for child in children if Path(f"/proc/{child}").exists()] == []


@pytest.mark.nvcc
def test_nvrtc_compiles_attempts_without_a_gpu(lw, port):
    with Session(port, "39") as live:
        assert live.say("compile sm_80")["architecture"] == "sm_80"
        assert live.save("int i = nth_i;", "int i = nth_i + lw_emulated.block.z;")["outcome"] == "same"
        assert re.search(r"main_39\.cu\(\d+\): error: .*lw_emulated", live.refusal("compile"))


@pytest.mark.nvcc
@pytest.mark.unsanitized
@pytest.mark.parametrize("source, kernel, compiler", [
    (CASES / "flat-index.c", "41", "NVRTC"),
    (CASES / "nbody-cutoff.c", "31", "NVRTC"),
    (INPUTS / "ports/language.c", "67", "nvcc"),
], ids=["product", "pairs", "packed"])
def test_kernels_of_other_kinds_compile_for_a_gpu(lw, source, kernel, compiler):
    with Session(lw.port(source).folder, kernel, arguments=["24"]) as live:
        assert live.say("compile")["compiler"] == compiler


def test_the_screen(screen, home, port):
    screen.run(PROGRAM, "live", "--emulated", port)
    screen.wait_for(r"^> relax_14 +plate.c:14")
    screen.press("j", "Enter", see=r"(?s)main_31, launch 1.*> +0  the port's .*same results")
    screen.press("m", "Enter", see=r"u, after: \d+ stretches")
    draft = port / "build/live/main_31.cu"
    draft.write_text(draft.read_text().replace("0.001", "0.002"))
    screen.wait_for(r"(?s)> +1  edited .*results differ.*u\[1\] is 0.002.*u, after")
    screen.press("K", see="Not done: attempt 1")
    screen.press("Tab", see=r"\d +u\[k\] = k / n \+ 0.002")
    screen.press("u", "b", "64", "Enter", see=r"> +2  the port's +64 +same results")
    screen.press("G", see=r"(?s)exited with status 0.*total \d")
    screen.press("q", see=r"(?s)total \d.*restored, status 0")


def test_the_main_screen_opens_a_session(screen, lw):
    shutil.copy(EXAMPLES / "heat.c", lw.folder)
    screen.start("heat.c", "--", "-lm")
    screen.press("f", ":live", "Enter", see="Write the port into")
    screen.press("Enter", see="arguments")
    screen.press("8 2", "Enter", see=r"loopwright live +step_20, launch 1")
    screen.press("q", see="The live session is over")
    screen.leave()
