"""The screen's panes: the loops, the source and the pages, and moving among them."""

import re

from screens import listed, screen_fixture, selected  # noqa: F401


def test_the_first_screen_changes_no_file(screen):
    before = sorted(screen.folder.iterdir())
    screen.start("sample.c")
    screen.expect("first", see=selected(14))
    screen.press("q", see="restored, status 0")
    assert sorted(screen.folder.iterdir()) == before


def test_a_serial_loop_shows_its_conflict_and_its_lesson(screen):
    screen.start("sample.c")
    screen.expect("serial", ":sample.c:20", "Enter", see=selected(20))
    coloured = screen.text("-e")
    assert re.search(r"\x1b\[[\d;]*7m(\x1b\[\d+m)*a\[i\]\x1b", coloured), "the write is in reverse"
    assert re.search(r"\x1b\[[\d;]*4m(\x1b\[\d+m)*a\[i - 1\]\x1b", coloured), "the read is underlined"
    screen.press("Enter", see=r"\[Why: sample\.c:20:5\][\s\S]*flow-dependence")
    screen.press("L", see="An iteration reads what an earlier one wrote")
    screen.press("q", see=r"\[Why: ")
    screen.press("Escape", see=selected(20))
    screen.press("a", see="Not done: ")
    screen.leave()


def test_moving_sorting_folding_and_filtering(screen):
    screen.start("sample.c")
    assert listed(screen.press("s", "s", see="Loops by place")) == [7, 14, 16, 20, 24]
    screen.press("j", see=selected(16))
    screen.press("Up", see=selected(14))
    assert listed(screen.press("h", see=r"\[\+\]")) == [7, 14, 20, 24]
    screen.press("l", "G", see=" 5/5 ")
    assert listed(screen.press("/reduc", "Enter", see=r"matching reduc[\s\S]*\? help")) == [14, 16, 24]
    assert listed(screen.press("/", " k++", "Enter", see=r"matching reduc k\+\+[\s\S]*\? help")) == [14, 16]
    screen.press("/", "zz", "Enter", see="No loop matches")
    screen.press("a", see="`accept` is off: no loop is selected")
    assert len(listed(screen.press("Escape", see=r"by place\]"))) == 5
    screen.press("f", see=selected(14))
    screen.leave()


def test_searching_the_source_and_a_page(screen):
    screen.start("sample.c")
    screen.press("Tab", "g", see=r"\[sample\.c\].* 1-\d+/27$")
    screen.press("/PRINTF", "Enter", see=r"printf\([\s\S]*n N match")
    assert re.search(r"\x1b\[[\d;]*7m(\x1b\[\d+m)*printf\x1b", screen.text("-e")), "the match is marked"
    screen.press("/absent", "Enter", see=r"`absent` is not here")
    assert "interrupt" not in screen.press("?", see=r"\[Keys\]")
    screen.press("/Ctrl-", "Enter", see=r"Ctrl-R redo[\s\S]*n N match")
    screen.press("n", "n", see="Ctrl-C interrupt")
    screen.press("N", "N", see="Ctrl-R redo")
    screen.leave()


def test_commands_are_completed_and_edited(screen):
    screen.start("sample.c")
    screen.press(":glo", "Tab", see=":glossary$")
    screen.press("Enter", see=r"\[Terms\]")
    screen.press(":", "two words", "C-w", "BSpace", "Home", "DC", "n", "Enter", see="`nwo` is not a command")
    screen.press(":reduction", "Enter", see=r"\[Lesson\][\s\S]*\[reduction\]")
    screen.press(":sample.c:3", "Enter", see="Not done: .*no loop")
    screen.press(":q", "Enter", see="restored, status 0")


def test_the_mouse_selects_and_scrolls(screen):
    screen.start("sample.c")
    screen.press("s", "s", see="by place")
    screen.mouse(0, 20, 3, see=selected(7))
    screen.mouse(65, 20, 3, see=selected(14))
    first = int(re.search(r"sample\.c ─+ (\d+)-", screen.text())[1])
    screen.mouse(64, 20, 11, see=rf"sample\.c ─+ {first - 3}-")
    screen.leave()


def test_each_generated_line_shows_and_leads_to_its_decision(screen):
    screen.start("sample.c")
    screen.press(":sample.c:24", "Enter", see=selected(24))
    screen.press("a", see="is accepted")
    screen.press("f", see=selected(14))
    screen.expect("side-by-side", "d", see=r"^>.*│ +\d+\+ .*lw_main_14")
    screen.press("/lw_main_24", "Enter", see=r"^>.*lw_main_24[\s\S]*n N match")
    screen.press("Enter", see=r"\[Why: sample\.c:24:5\]")
    screen.press("Escape", see=r"^>.*lw_main_24")
    screen.press("L", see=r"\[Lesson\][\s\S]*\[on-gpu\]")
    screen.leave()


def test_every_view_of_the_menu_opens(screen):
    screen.start("sample.c", tier="expert")
    names = re.findall(r"^[ >] \S (\w+) ", screen.press("w", see=r"\[Views\]"), re.MULTILINE)
    assert {"timeline", "roofline", "history", "calls", "movement", "dependences"} <= set(names)
    for index, name in enumerate(names):
        screen.press("w", *["j"] * index, see=rf"^> \S {name} ")
        text = screen.press("Enter", see=r"^─\[(?!Views).*\n(?!\s+Working on it).*\w")
        assert "is off" not in text, text
    screen.leave()


def test_errors_come_first_and_set_the_exit_status(screen, lw):
    lw.write("bad.c", '#include "absent.h"\n')
    screen.start("bad.c", see=r"1 error \(!\)[\s\S]*absent\.h")
    screen.press("Escape", see="No loop was found")
    screen.press("j", "l", "s", "W", see="until the errors in the input")
    screen.leave(status=2)


def test_input_that_names_nothing_ends_the_screen_with_its_error(screen):
    (screen.folder / "empty").mkdir()
    assert "empty" in screen.start("empty", see="restored, status 2")
