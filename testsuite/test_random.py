"""Random loop programs: verdicts against the dependences that really occur, and ports against their originals."""

import dataclasses
import os
import re
import sys

import pytest
from conftest import PROGRAM, ROOT, run
from random_programs import marks, oracle, trial
from random_programs.marks import assign, block, for_loop, modified, read
from random_programs.programs import Program, Source


def program_with(*body):
    """A program of one loop over i, which is at line 3."""
    top = ["static int a[20], s, k;", "«scalar(&s);scalar(&k);»"]
    loop = for_loop("int i = 0", "i < 9", "i++", [line + ";" for line in body])
    lines = block("static void program_0(int zero)", [*top, *loop, "fwrite(a, sizeof a, 1, stdout);"])
    return Program(0, lines)


@pytest.mark.unsanitized
@pytest.mark.parametrize("body, kinds", [
    ([assign("a[i]", read("a[i]"))], ""),
    ([assign("a[i + 1]", read("a[i]"))], "flow"),
    ([assign("a[i]", read("a[i + 1]"))], "anti"),
    ([assign("a[i / 2]", "i")], "output"),
    ([modified("a[i % 2]", "+") + " += i"], "update"),
    ([modified("a[0]", "+") + " += i", modified("a[0]", "^") + " ^= i"], "anti flow"),
    ([assign("s", "i"), assign("a[i]", read("s"))], ""),
    (["if (i % 3 == 0) " + assign("s", "i"), assign("a[i]", read("s"))], "flow"),
    ([assign(f"a[{read('k')}]", "i"), modified("k", "+") + " += 2"], ""),
    ([assign("a[i]", read("k")), "if (i % 3) " + modified("k", "+") + " += 2"], "anti flow"),
    (["if (i == 7) { «ordered(1);»break; }"], "order"),
])
def test_the_twin_sees_each_kind_of_dependence(tmp_path, body, kinds):
    [truth] = trial.observe([program_with(*body)], tmp_path)
    assert truth.loops[3].kinds == set(kinds.split())


def test_a_flipped_verdict_is_wrong(tmp_path):
    [truth] = trial.observe([program_with(assign("a[i + 1]", read("a[i]") + " + 1"))], tmp_path)
    (tmp_path / "random.c").write_text(marks.plain(Source([truth.program]).text))
    start = Source([truth.program]).spans[0].start
    [given] = [each for each in trial.Trial(PROGRAM).verdicts(tmp_path) if each.line == start + 3]
    assert given.name == "serial"
    assert trial.judge(truth, [dataclasses.replace(given, line=3)]).wrong == []
    for claim in ["parallel", "reduction"]:
        [finding] = trial.judge(truth, [oracle.Verdict(3, claim)]).wrong
        assert finding.message == f"line {start + 3}: called {claim}, but a run shows: flow"


def test_a_port_with_other_output_is_wrong(tmp_path):
    [truth] = trial.observe([program_with(assign("a[i]", "i"))], tmp_path)
    (tmp_path / "random.c").write_text(marks.plain(Source([truth.program]).text))
    tester = trial.Trial(PROGRAM)
    port = tester.build_port(tmp_path)
    right = tester.run_port(truth, port)
    assert (right.wrong, right.totals["kernels"]) == ([], 1)
    [finding] = tester.run_port(dataclasses.replace(truth, output=truth.output[::-1]), port).wrong
    assert finding.message == "the port's output differs"


@pytest.mark.unsanitized
def test_programs_are_well_defined_and_do_as_their_twins(tmp_path):
    truths = trial.truths_of(range(25), tmp_path)
    (tmp_path / "plain.c").write_text(marks.plain(Source([truth.program for truth in truths]).text))
    run("cc", "-w", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all", "plain.c", "-lm",
        cwd=tmp_path)
    for truth in truths:
        done = trial.run(tmp_path, tmp_path / "a.out", truth.program.seed, ASAN_OPTIONS="detect_leaks=0")
        assert (done.returncode, done.stderr, done.stdout) == (0, b"", truth.output)


@pytest.mark.long
def test_nothing_is_wrong(tmp_path):
    count = os.environ.get("RANDOM_PROGRAMS", "60")
    done = run(sys.executable, "-B", "-m", "testsuite.random_programs", "--count", count, "--batch", 30, "--jobs", 1,
               "--loopwright", PROGRAM, "--keep", tmp_path, cwd=ROOT, timeout=900)
    assert f"programs: {count} " in done.stdout and "wrong: 0" in done.stdout
    for total in [r"(\d+) parallel", r"(\d+) reduction", r"(\d+) guarded", r"(\d+) serial", r"kernels run: (\d+)"]:
        assert int(re.search(total, done.stdout)[1]) > 0
