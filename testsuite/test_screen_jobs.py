"""What the screen runs in the background, and the runs that it then shows."""

import json
import os
import re
import select
import signal

import pytest
from screens import screen_fixture, selected  # noqa: F401
from terminal import PATIENCE
from test_figures import made_up_results

# It will not take a hint. The pipe that it writes to is open for just as long as it or its child lives.
STUBBORN = r"""#include <fcntl.h>
#include <signal.h>
#include <unistd.h>
double a[9];
int main(int argc, char **argv)
{
    for (int i = 0; i < 9; i++)
        a[i] = i;
    signal(SIGTERM, SIG_IGN);
    int pipe = open(argv[1], O_WRONLY);
    if (argc > 2 && fork() == 0)
        setpgid(0, 0);
    else
        write(pipe, "!", 1);
    sleep(300);
    return a[0];
}
"""


@pytest.mark.parametrize("ending", ["cancel", "quit", "kill"])
def test_a_job_runs_in_the_background_and_all_of_it_ends(screen, lw, ending):
    pipe = os.path.join(screen.scratch.name, "pipe")
    os.mkfifo(pipe)
    lw.write("stubborn.c", STUBBORN)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as program:
        screen.start("stubborn.c")
        screen.press("m", pipe if ending == "kill" else f"{pipe} fork", "Enter", see="Measuring")
        assert select.select([program], [], [], PATIENCE)[0] and program.read(1) == b"!"
        screen.press("Escape", see=r"\[Loops[\s\S]*Measuring[\s\S]*c cancel")
        screen.press("v", see="`verify` is off: something else is running")
        assert program.read(1) is None, "the program is still running"
        if ending == "cancel":
            screen.press("c", see="Measuring was cancelled")
            screen.leave()
        elif ending == "quit":
            screen.press("q", see=r"and leave\? \(y/n\)")
            screen.press("y", see="restored, status 0")
        else:
            os.kill(screen.pid(), signal.SIGKILL)
        assert select.select([program], [], [], PATIENCE)[0] and program.read(1) == b"", "it was left running"


def test_measuring_refreshes_the_estimates_and_shows_output_as_text(screen, lw):
    lw.write("input", "3\n")
    lw.write("reads.c", '#include <math.h>\n#include <stdio.h>\nfloat a[9000000];\nint main(void)\n{\n    int n;\n'
                        '    if (scanf("%d", &n) != 1)\n        return fputs("no \\033[2J size\\n", stderr), 1;\n'
                        "    for (int i = 0; i < n; i++)\n        a[i] = sin(i);\n    return a[0];\n}\n")
    screen.start("reads.c", "--", "-lm")
    assert "with --args" not in screen.press("m", "Enter", see=r"no (\^\[|\S+)\[2J size[\s\S]*Not measured")
    screen.press("C", see=r"`loopwright\s+profile`\s+\(here,\s+m\)")
    screen.press("W", see="from assumed sizes")
    screen.press("m", "< input", "Enter", see="Measured: at that size no loop would repay")
    screen.press("W", see="from measured sizes")
    screen.press(":watch", "Enter", see="arguments: < input")
    screen.press("C-u", "small < input", "Enter", see="Watching is done")
    screen.press("m", see="arguments: < input")
    screen.press("Escape", see=r"\? help")
    screen.leave()


def test_two_runs_are_compared(screen):
    screen.start("sample.c", "--", "-lm")
    screen.press("H", see="No run is stored")
    screen.press("v", "Enter", see="arguments:")
    screen.press("short", "Enter", see="Verified: ")
    screen.press("v", see="arguments: short")
    screen.press("er", "Enter", see=r"run 2[\s\S]*Verified: ")
    screen.press("H", see=r"^> *2 ")
    screen.press("=", see="Run 2 is marked")
    screen.press("k", "=", see=r"\[Two runs\][\s\S]*short\b[\s\S]*shorter")
    screen.leave()


def test_a_stored_run_is_wrapped_anew_and_said_to_be_another_ports(screen, lw):
    lw("port", "--all", "-o", "port", "small.c")
    source_hash = re.search(r"^source\t(\w+)", (lw.folder / "port/check/manifest").read_text(), re.M)[1]
    summary = "Word " * 19 + "and\nso on.\nPorted loops:\n"
    lw("import", lw.write("results.json", json.dumps(made_up_results(source_hash, "a", summary=summary))))
    screen.start("small.c")
    screen.press("a", "T", see=r"Run 1 was of another port[\s\S]*Timeline of run 1")
    screen.press("H", see=r"^> *1 ")
    screen.press("Enter", see=r"Word and so on\.\n Ported loops:")
    screen.leave()


@pytest.mark.long
def test_a_race_ends_in_the_table_of_targets(screen):
    screen.start("small.c", "--", "-lm")
    screen.press(":race", "Enter", see="arguments:")
    screen.press("Enter", see=r"\[Targets[\s\S]*^ +cuda .* same[\s\S]*^ +openmp-threads .* same[\s\S]*is done")
    screen.press("H", see=r"^ +1 .* cuda +verified[\s\S]* openmp-threads +verified")
    screen.leave()


def test_a_cancelled_analysis_leaves_the_one_before(screen, lw):
    commands = lw.write("compile_commands.json", json.dumps(
        [{"directory": str(screen.folder), "file": "sample.c", "arguments": ["cc", "-c", "sample.c"]}]))
    text = commands.read_text()
    screen.start("-p", ".")
    commands.unlink()
    os.mkfifo(commands)
    screen.press("r", see=r"\(c cancels\)")
    screen.press("c", "j", see=selected(16))
    commands.write_text(text)
    screen.wait_for("Not done: .*cancelled")
    screen.press("k", "x", see="is rejected")
    screen.leave()
