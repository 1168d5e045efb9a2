"""The screen and its terminal: sizes, character sets, odd bytes and signals."""

import os
import re
import signal

import pytest
from screens import screen_fixture, selected  # noqa: F401

MODES = "#{alternate_on} #{mouse_any_flag} #{cursor_flag}"


def test_panes_follow_the_terminals_size(screen):
    screen.start("sweep.c")
    screen.expect("80x24", "j", see=selected(8))
    for columns, rows in [(120, 24), (170, 24)]:
        screen.resize(columns, rows)
        screen.expect(f"{columns}x{rows}", see=rf"^.{{{columns - 15},}}intermediate$")
    screen.resize(60, 20)
    screen.expect("60x20", see="Enlarge")
    screen.resize(80, 24)
    screen.expect("80x24", see=selected(8))
    screen.leave()


def test_ascii_and_no_colour(screen):
    screen.start("sweep.c", tier="novice", env="LC_ALL=C NO_COLOR=1")
    screen.expect("ascii", "j", see=selected(8))
    for key, title in [("Enter", "Why"), ("d", "Original and port"), ("?", "Keys")]:
        text = screen.press(key, see=rf"\[{title}.*\d+/\d+$")
        assert text.isascii() and "??" not in text
        assert not re.search(r"\x1b\[(\d+;)*[39][0-8][;m]", screen.text("-e"))
    screen.leave()


def test_odd_bytes_stay_text(screen, lw):
    name = "red\x1b[31m.c"
    lw.write(name, "\ufeffvoid f(int *a)\r\n{\r\n\tfor (int i = 0; i < 9; i++) /* 熱 \x1b[2J ".encode()
             + b"caf\xe9 */\r\n\t\ta[i] = i; /* " + "熱".encode() * 60 + b" */\r\n}")
    text = screen.start(name)
    assert "─ red^[[31m.c ─" in text
    assert "   3 par┃    for (int i = 0; i < 9; i++) /* 熱 ^[[2J caf\ufffd */\n" in text
    assert re.search(r"^   4    ┃ {8}a\[i\] = i; /\* 熱{24} ?…\n   5     }$", text, re.MULTILINE)
    screen.press("a", see=r"red\^\[\[31m\.c:3:2 is accepted")
    screen.press("d", see=r"^ red\^\[\[31m\.c [\s\S]*\^\[\[2J")
    screen.leave()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGABRT, signal.SIGSEGV])
def test_a_signal_leaves_the_terminal_as_it_was(screen, number):
    screen.start("small.c")
    os.kill(screen.pid(), number)
    screen.wait_for("restored, status")
    assert screen.tmux("display", "-p", MODES) == "0 0 1\n"


def test_suspending_gives_the_terminal_back_for_a_while(screen):
    screen.start("sample.c")
    screen.press("C-z", see="restored, status")
    assert screen.tmux("display", "-p", MODES) == "0 0 1\n"
    screen.press("Enter", see=selected(14))
    screen.press("Down", see=selected(16))
    screen.press("C-c", see="restored, status 0")


def test_keys_are_answered_while_the_analysis_runs(screen):
    os.mkfifo(screen.folder / "compile_commands.json")
    screen.start("sample.c", "-p", ".", see="the C files")
    screen.press("a", see="`accept` is off: the analysis has not ended")
    screen.press("?", see=r"\[Keys\]")
    screen.press("q", "q", see="restored, status 0")
