"""`loopwright learn`, taken as a user would take it."""

import os
import pty
import re
import subprocess

import pytest
from conftest import PROGRAM, ROOT

STEPS = ROOT / "ui" / "course" / "steps"
LOOP = re.compile(r"(?<=void compute\(int n\)\n\{\n).*(?=\}\n)", re.DOTALL)
SOLUTIONS = {
    "formula": "for (int i = 1; i < n; i++) x[i] = x[0] + 0.25 * i;",
    "leftover": "for (int i = 0; i < n; i++) y[i] = x[i] * x[i] - (i > 0 ? x[i - 1] * x[i - 1] : 0);",
    "overwrite": """static double old[N];
                    for (int i = 0; i < n; i++) old[i] = x[i];
                    for (int i = 0; i < n - 1; i++) x[i] = 0.7 * old[i] + 0.3 * old[i + 1];""",
    "printing": r"""for (int i = 0; i < n; i++) y[i] = exp(-x[i]) * sin(x[i]);
                    for (int i = 0; i < n; i++) printf("point %d: %.12f\n", i, y[i]);""",
}
# Each step's wrong answer and then its right one.
ANSWERS = [("serial", "parallel"), ("parallel", "serial"), ("check", "edit"), ("reduction", "Parallel"),
           ("check", "edit"), ("serial", "r"), ("check", "edit"), ("parallel", "guarded"), ("check", "edit"),
           ("serial", "unknown"), ("7", "6"), ("9", "11")]


def with_body(step, body):
    return LOOP.sub(lambda _: body + "\n", (STEPS / f"{step}.c").read_text())


@pytest.fixture
def learn(lw):
    """Types lines at the course. Returns what it said at first and after each line, with the white space evened."""
    for step, body in SOLUTIONS.items():
        lw.write(f"solutions/{step}.c", with_body(step, body))
    # It would swallow the lines that follow, if it were given them.
    lw.write("editor", '#!/bin/sh\ncat >/dev/null\necho "$1" >opened-at\ncp "solutions/${2##*/}" "$2"\n').chmod(0o755)

    def take(*lines, arguments=(), env=None):
        done = lw("learn", *arguments, stdin="".join(f"{line}\n" for line in lines),
                  env={"VISUAL": "", "EDITOR": "./editor", **(env or {})})
        return [" ".join(reply.split()) for reply in re.split(r"^learn> .*", done.stdout, flags=re.MULTILINE)]
    return take


def done_steps(lw):
    return [int(number) for number in re.findall(r"(\d+)  done", lw("learn", "--list").stdout)]


def test_the_whole_course_with_a_wrong_answer_at_each_step(lw, learn):
    replies = learn(*(line for wrong, right in ANSWERS for line in (wrong, "hint", right, "")))
    for number in range(len(ANSWERS)):
        shown, refused, hinted, accepted = replies[4 * number:4 * number + 4]
        assert f"Step {number + 1} of 12" in shown
        assert refused.startswith("Not ") and refused.endswith("Try again, or type `hint` or `skip`.")
        assert hinted.startswith("Hint 1 of 2")
        assert accepted.startswith("Right")
    assert "One iteration writes x[i], and a later one reads that element as x[i - 1]" in replies[5]
    assert replies[-1].startswith("You have done all 12 steps.")
    assert " ".join(replies).count("(iteration: one pass") == 1
    assert (lw.folder / "opened-at").read_text() == "+9\n"
    assert done_steps(lw) == list(range(1, 13))
    assert re.search(r"^\* carried-scalar", lw("explain").stdout, re.MULTILINE)
    assert learn()[0].startswith("You have done all 12 steps.")
    assert "Step 1 of 12" in learn(arguments=["--restart"])[0]
    assert done_steps(lw) == []


@pytest.mark.parametrize("step, body, complaint", [
    ("formula", "", r"results have changed.* original: with n = 7, x\[1\] is [\d.]+ yours: with n = 7, x\[1\] is"),
    ("formula", "for (int i = 1; i < n; i++) x[i] = x[0] + 0.2500001 * i;", "results have changed"),
    ("formula", "for (int i = 1; i < N; i++) x[i] = x[0] + 0.25 * i;", r"original: with n = 7, x\[7\]"),
    ("formula", "for (int i = 1; i < n; i++) x[i] = x[0] + i * step;", "does not compile. Line 6: .*step"),
    ("formula", "for (int i = 1; i < n; i++) x[i] = missing(i);", "does not build.*missing"),
    ("formula", 'for (;;) { int puts(const char *); puts("again"); }', "did not run to its end"),
    ("formula", "if (n > 1) { compute(n - 1); x[n - 1] = x[n - 2] + 0.25; }", "no loop is left that does the work"),
    ("formula", "for (int k = 0; k < 1; k++) for (int i = 1; i < n; i++) x[i] = x[i - 1] + 0.25;", "is serial"),
    ("leftover", "for (int i = 0; i < n; i++) y[i] = x[i] * x[i] - x[i - 1] * x[i - 1];", "outside its array"),
    ("printing", "for (int i = 0; i < n; i++) y[i] = exp(-x[i]) * sin(x[i]);", "original: point 0"),
    ("printing", r"""for (int i = 0; i < n; i++) y[i] = exp(-x[i]) * sin(x[i]);
                     for (int i = 0; i < n; i++) printf("point %d: %.12f\n", i, exp(-x[i]) * sin(x[i]));""",
     "is serial"),
], ids=["deleted", "nearly", "too-far", "undeclared", "unlinked", "endless", "recursive", "wrapped", "before-start",
        "silent", "work-twice"])
def test_an_edit_that_does_not_do_is_refused_with_the_cause(lw, learn, step, body, complaint):
    lw.write(f"solutions/{step}.c", with_body(step, body))
    reply = learn("edit", arguments=[step])[1]
    assert reply.startswith("Not yet")
    assert re.search(complaint, reply)
    assert done_steps(lw) == []


def test_it_resumes_with_the_edits_and_can_skip_and_go_back(lw, learn):
    lw.write("solutions/formula.c", with_body("formula", "/* half done \x1b[31m */"))
    replies = learn("back", "parallel", "", "skip", "edit", "quit", "never read")
    assert replies[1] == "This is the first step."
    assert replies[-1] == "You have done 1 of 12 steps. `loopwright learn` takes you to where you left off."
    resumed, reset, before, last, end = learn("reset", "back", "go 12", "skip")
    assert "Step 3 of 12" in resumed and "half done ^[[31m" in resumed
    assert "x[i] = x[i - 1] + 0.25;" in reset and "half done" not in reset
    assert "Step 2 of 12" in before and "Step 12 of 12" in last
    assert "the first that you skipped" in end
    assert "Step 2 of 12" in learn()[0]


def test_what_is_not_an_answer_costs_nothing(lw, learn):
    replies = learn("paralel", "\x1b[2J", "edit", "go 13", "hint", "hint", "hint", "lesson", "lesson roundng", "?")[1:]
    expected = ["Did you mean `parallel`?", "`^[[2j` is not an answer", "nothing to edit", "a number from 1 to 12",
                "Hint 1", "Hint 2", "no more hints", "[parallel]", "did you mean `rounding`?", "go NUMBER"]
    assert [want for want, reply in zip(expected, replies[:-1], strict=True) if want not in reply] == []
    assert "no step `0`" in lw("learn", "0", status=2).stderr


def test_a_broken_editor_and_an_unusable_state_folder_are_named(lw, learn):
    assert "the editor `false` failed" in learn("edit", arguments=["3"], env={"EDITOR": "false"})[1]
    replies = learn("parallel", "go 3", env={"XDG_STATE_HOME": str(lw.write("a-file", ""))})
    assert replies[1].startswith("Right.") and "Your progress is not being saved" in replies[1]
    assert "Set XDG_STATE_HOME" in replies[2]


def test_in_a_terminal_the_editor_gets_the_keyboard(lw, learn):
    lw.write("editor", '#!/bin/sh\ntest -t 0 && cp "solutions/${2##*/}" "$2"\n')
    ours, theirs = pty.openpty()
    os.write(ours, b"edit\nquit\n")
    shown = subprocess.run([PROGRAM, "learn", "formula"], cwd=lw.folder, stdin=theirs, capture_output=True, text=True,
                           env={**os.environ, "VISUAL": "./editor"}, timeout=120, check=True).stdout
    os.close(ours)
    os.close(theirs)
    assert "Right, and the results are the same." in shown
    assert "learn> edit" not in shown  # the terminal has shown it already
