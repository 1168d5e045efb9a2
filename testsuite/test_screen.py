"""The terminal screen, driven in a tmux server that each test starts for itself."""

import os
import re
import select
import shlex
import signal
import tempfile
import time
from pathlib import Path

import pytest
from conftest import PROGRAM, run
from test_commands import SAMPLE

PATIENCE = 120  # seconds; only a failing test waits so long


class Terminal:
    def __init__(self, lw, socket):
        self.lw, self.socket = lw, socket

    def tmux(self, *arguments, status=0):
        return run("tmux", "-u", "-f", "/dev/null", "-S", self.socket, *arguments, status=status,
                   env={"LC_ALL": "C.UTF-8", "SHELL": "/bin/sh"}).stdout

    def start(self, *arguments, size=(80, 24), env="LC_ALL=C.UTF-8", ready="in the port"):
        """Runs loopwright, and then prints its exit status and whether the terminal's modes are as before."""
        command = shlex.join(["sh", "-c", 'echo $$ >pid; exec "$@"', "sh", str(PROGRAM), *arguments])
        script = (f"trap : INT; modes=$(stty -g); env -u NO_COLOR TERM=screen {env} {command}; status=$?; "
                  '[ "$(stty -g)" = "$modes" ] && echo "restored, status $status"; read line')
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "-c", self.lw.folder, script)
        return self.wait_for(ready)

    def text(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def wait_for(self, pattern):
        """The screen, once it matches and has stopped changing."""
        deadline, last = time.monotonic() + PATIENCE, None
        while (text := self.text()) != last or not re.search(pattern, text, re.MULTILINE):
            assert time.monotonic() < deadline, f"no {pattern!r} in\n{text}"
            last = text
            time.sleep(0.03)
        return text

    def press(self, *keys, see):
        self.tmux("send-keys", *keys)
        return self.wait_for(see)

    def mouse(self, button, column, row, see):
        press, release = (f"\x1b[M{32 + code:c}{32 + column:c}{32 + row:c}" for code in (button, 3))
        return self.press("-l", press + (release if button == 0 else ""), see=see)

    def pid(self):
        return int((self.lw.folder / "pid").read_text())


@pytest.fixture
def terminal(lw):
    lw.write("sample.c", SAMPLE)
    # A socket's path must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory() as folder:
        opened = Terminal(lw, Path(folder, "tmux"))
        yield opened
        opened.tmux("kill-server", status=None)


def listed(screen):
    """The lines of the loops in the list, from the top."""
    return [int(line) for line in re.findall(r"^[ >][ *+-] [a-z]+ .* sample\.c:(\d+)", screen, re.MULTILINE)]


def selected(line):
    return rf"^>.*sample\.c:{line}\b"


def test_the_first_screen_shows_loops_source_and_reason(terminal):
    screen = terminal.start("sample.c")
    assert listed(screen)[:2] == [14, 16], "the nest that gains most is first"
    assert re.search(r"^>\* parallel  main: for \(int i = 0; i < N; i\+\+\) .* \d+%  +[\d.]+x$", screen, re.M)
    assert re.search(r"reduction └ for \(int k", screen)
    assert "  14 par┃    for (int i = 0; i < N; i++) {" in screen
    assert "Each thread has its own t." in screen
    assert screen.splitlines()[23] == " ? help  q quit  Enter why  a accept  d diff  p port  v verify  Tab pane  w gain"
    terminal.press("q", see="restored, status 0")
    assert sorted(path.name for path in terminal.lw.folder.iterdir()) == ["pid", "sample.c"]


def test_a_serial_loop_shows_its_conflict_and_its_lesson(terminal):
    terminal.start("sample.c")
    screen = terminal.press(":sample.c:20", "Enter", see=selected(20))
    assert "  21 w r┃        a[i] = 0.5 * a[i - 1] + a[i];" in screen
    coloured = terminal.text("-e")
    assert re.search(r"\x1b\[[\d;]*7m(\x1b\[\d+m)*a\[i\]\x1b", coloured), "the write is in reverse"
    assert re.search(r"\x1b\[[\d;]*4m(\x1b\[\d+m)*a\[i - 1\]\x1b", coloured), "the read is underlined"
    terminal.press("Enter", see=r"\[sample\.c:20:5\][\s\S]*both are a\[")
    terminal.press("e", see="An iteration reads what an earlier one wrote")
    terminal.press("Escape", see=selected(20))
    terminal.press("a", see="Refused: ")


def test_moving_sorting_folding_and_filtering(terminal):
    terminal.start("sample.c")
    assert listed(terminal.press("s", see="in source order")) == [7, 14, 16, 20, 24]
    terminal.press("j", see=selected(16))
    terminal.press("Up", see=selected(14))
    assert listed(terminal.press("h", see=r"\[\+\]")) == [7, 14, 20, 24]
    terminal.press("l", "G", see=" 5/5 ")
    assert listed(terminal.press("/reduc", "Enter", see=r"matching reduc[\s\S]*\? help")) == [14, 16, 24]
    terminal.press("/", "zz", "Enter", see="No loop matches")
    terminal.press("a", see="`accept` is off: no loop is selected")
    assert len(listed(terminal.press("Escape", see=r"source order\]"))) == 5
    terminal.press("Tab", "g", see=r"\[sample\.c\].* 1-\d+/27$[\s\S]*#include <math.h>")
    terminal.press("t", see=" expert$")
    terminal.press("?", see=r"j Down +down")
    terminal.press(":", "nonsense", "Enter", see="is not a command")
    terminal.press(":", "quit", "Enter", see="restored, status 0")


def test_the_mouse_selects_and_scrolls(terminal):
    terminal.start("sample.c")
    terminal.press("s", see="in source order")
    terminal.mouse(0, 20, 3, see=selected(7))
    terminal.mouse(65, 20, 3, see=selected(14))
    first = int(re.search(r"sample\.c ─+ (\d+)-", terminal.text())[1])
    terminal.mouse(64, 20, 11, see=rf"sample\.c ─+ {first - 3}-")


def test_choices_can_be_undone_and_are_printed_on_leaving(terminal):
    terminal.start("sample.c")
    terminal.press("x", see=r"^>- parallel[\s\S]*is rejected; the port has 0 loops")
    terminal.press("d", see="`diff` is off: no loop is in the port")
    terminal.press(":sample.c:24", "Enter", "a", see=r"^>\+ reduction[\s\S]*the port has 1 loop")
    terminal.press("u", "u", see=r"^>\* parallel[\s\S]*Undone")
    terminal.press("u", see="nothing to undo")
    terminal.press("U", "U", see=r"^>\+ reduction[\s\S]*Redone")
    terminal.press("q", see="restored, status 0")
    command = re.search(r"^loopwright (.*)", terminal.text("-J"), re.MULTILINE)[1]
    assert re.findall(r":(\d+):\d+: ported", terminal.lw(*shlex.split(command)).stdout) == ["24"]


def test_from_a_serial_file_to_a_verified_port(terminal):
    terminal.start("--tier", "novice", "sample.c", "--", "-lm", ready="Next: d shows")
    terminal.press("a", "d", see=r"\[Diff\][\s\S]*^ \+")
    terminal.press("v", see="Write the port into: sample-cuda")
    terminal.press("Escape", see=r"\? help")
    assert not (terminal.lw.folder / "sample-cuda").exists(), "a change asks first"
    terminal.press("v", "Enter", see="[Aa]rguments")
    screen = terminal.press("short", "Enter", see="erified: ")
    assert "Verified: the port gives the same results." in screen, screen
    assert (terminal.lw.folder / "sample.c").read_text() == SAMPLE


def test_a_verification_runs_in_the_background_and_can_be_cancelled(terminal):
    # The program writes to a pipe and then sleeps, so the pipe is open for just as long as the program lives.
    pipe = terminal.socket.with_name("pipe")
    os.mkfifo(pipe)
    terminal.lw.write("slow.c", "#include <fcntl.h>\n#include <unistd.h>\ndouble a[9];\nint main(int c, char **v) {\n"
                                "for (int i = 0; i < 9; i++) a[i] = i;\n"
                                'write(open(v[1], O_WRONLY), "!", 1); sleep(300); return a[0]; }\n')
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as program:
        terminal.start("slow.c")
        terminal.press("a", "v", "Enter", see="[Aa]rguments")
        terminal.press(shlex.quote(str(pipe)), "Enter", see="Verifying")
        assert select.select([program], [], [], PATIENCE)[0] and program.read(1) == b"!"
        terminal.press("Escape", see=r"\[Loops[\s\S]*Verifying[\s\S]*c cancel")
        terminal.press("p", see="`port` is off: a verification is running")
        assert program.read(1) is None, "the program is still running"
        terminal.press("c", see="The verification was cancelled")
        assert select.select([program], [], [], PATIENCE)[0] and program.read(1) == b"", "it was left running"


def test_a_folder_of_the_users_is_not_overwritten(terminal):
    kept = terminal.lw.write("sample-cuda/Makefile", "mine\n")
    terminal.start("sample.c")
    terminal.press("p", "Enter", see=r"\[Not done\][\s\S]*sample-cuda")
    assert kept.read_text() == "mine\n"


def test_panes_follow_the_terminals_size(terminal):
    terminal.start("sample.c")
    terminal.tmux("resize-window", "-x", 160, "-y", 40)
    assert len(terminal.wait_for(r"\[Loops.*┬─ sample\.c ").splitlines()) == 40
    terminal.tmux("resize-window", "-x", 30, "-y", 5)
    terminal.wait_for("Enlarge")
    terminal.tmux("resize-window", "-x", 80, "-y", 24)
    terminal.wait_for(r"^─ sample\.c ")


def test_ascii_and_no_colour(terminal):
    screen = terminal.start("sample.c", env="LC_ALL=C NO_COLOR=1")
    assert screen.isascii()
    assert "  14 par|" in screen
    assert not re.search(r"\x1b\[(\d+;)*3[0-7]m", terminal.text("-e"))


def test_odd_bytes_stay_text(terminal):
    name = "red\x1b[31m.c"
    terminal.lw.write(name, "\ufeffvoid f(int *a)\r\n{\r\n\tfor (int i = 0; i < 9; i++) /* 熱 \x1b[2J ".encode()
                      + b"caf\xe9 */\r\n\t\ta[i] = i; /* " + "熱".encode() * 60 + b" */\r\n}")
    screen = terminal.start(name)
    assert "─ red^[[31m.c ─" in screen
    assert "   3 par┃        for (int i = 0; i < 9; i++) /* 熱 ^[[2J caf\ufffd */\n" in screen
    assert re.search(r"^   4    ┃ {16}a\[i\] = i; /\* 熱{20} ?…\n   5     }$", screen, re.MULTILINE)


def test_errors_come_first_and_set_the_exit_status(terminal):
    terminal.lw.write("bad.c", '#include "absent.h"\n')
    assert "absent.h" in terminal.start("bad.c", ready=r"1 error \(!\)")
    terminal.press("Escape", see="No loop was found")
    terminal.press("j", "l", "s", "w", see="until the errors in the input")
    terminal.press("q", see="restored, status 2")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGABRT])
def test_a_signal_leaves_the_terminal_as_it_was(terminal, number):
    terminal.start("sample.c")
    os.kill(terminal.pid(), number)
    terminal.wait_for("restored, status")
    assert terminal.tmux("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}") == "0 0 1\n"


def test_the_screen_does_not_wait_for_the_analysis(terminal):
    os.mkfifo(terminal.lw.folder / "compile_commands.json")
    terminal.start("sample.c", "-p", ".", ready="Reading the C files")
    terminal.press("q", see="restored, status 0")
