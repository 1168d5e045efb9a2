"""The screen and the user's files: the editor, the port's folder, and applying to their own tree."""

import re

from screens import screen_fixture, selected  # noqa: F401

# It stands in for a user at an editor: it shows its arguments, and runs the line that is typed as a sed script.
EDITOR = '#!/bin/sh\necho "editing $*"; read -r script; sed -i "$script" "$2"\n'


def edit(screen, line, script, see):
    screen.press("e", see=rf"editing \+{line} sample\.c\n\s*\Z")
    return screen.press(script, "Enter", see=see)


def test_the_editor_opens_at_the_loop_and_nothing_is_lost(screen, lw):
    lw.write("editor", EDITOR).chmod(0o755)
    screen.start("sample.c", env="VISUAL=./editor EDITOR=false")
    screen.press("x", see="is rejected")
    screen.press(":sample.c:20", "Enter", see=r"^>  serial")
    edit(screen, 20, "21s/0.5/)/", see=r"1 error[\s\S]*^>sample\.c:21:[\s\S]*decisions are kept")
    text = edit(screen, 21, r"21s/) . a.i - 1./2/; 2s/$/\n\n/", see=selected(22))
    assert ">  parallel" in text.replace("*", " ") and " - parallel" in text
    screen.press("u", see=selected(16) + r"[\s\S]*Undone")
    screen.leave()


def test_an_editor_that_is_missing_is_named(screen):
    screen.start("small.c", env="EDITOR=no-such-editor")
    screen.press("e", see=r"The editor `no-such-editor` failed")
    screen.leave()


def test_a_port_asks_first_and_overwrites_no_folder_of_the_users(screen, lw):
    kept = lw.write("sample-cuda/Makefile", "mine\n")
    screen.start("sample.c")
    screen.press("p", "Enter", see=r"\[Not done\][\s\S]*sample-cuda")
    assert kept.read_text() == "mine\n"
    screen.press("p", "2", see="into: sample-cuda2")
    screen.press("Escape", see=r"\? help")
    assert not (screen.folder / "sample-cuda2").exists()
    screen.leave()


def test_applying_asks_first_and_can_be_undone(screen):
    source = screen.folder / "sample.c"
    before = source.read_text()
    screen.start("sample.c")
    screen.press("A", see=r"edit +sample\.c[\s\S]*^ \+[\s\S]*\(y/n\)")
    screen.press("Enter", "x", "n", see="Your files are unchanged")
    assert source.read_text() == before
    screen.press("A", see=r"\(y/n\)")
    screen.press("y", see="Shown as before the port in gpu-port")
    assert "lw_main_14" in source.read_text()
    screen.press("u", see=r"restore sample\.c[\s\S]*\(y/n\)")
    screen.press("y", see=r"Undone:(?![\s\S]*Shown as before)")
    assert source.read_text() == before
    screen.leave()


def test_files_that_hold_a_port_are_shown_as_they_were(screen, lw):
    lw("decisions", "accept", "sample.c:14", "sample.c")
    lw("apply", "--port", "--write", "sample.c", "--", "-lm")
    text = screen.start("sample.c", "--", "-lm", see="Shown as before the port")
    assert re.search(r"^.\+ .*:14 ", text, re.M) and "set aside" not in text and "lw_" not in text
    screen.press("a", see="`accept` is off: your files hold the port; Z")
    screen.press("v", see="arguments:")
    screen.press("short", "Enter", see="Verified: ")
    screen.press("H", see=r"^> *1 .*verified")
    notes = lw("report", "-o", "report.md", "sample.c", "--", "-lm").stderr
    assert "as they were before it" in notes and "set aside" not in notes
    assert "Verified on the emulation only" in (lw.folder / "report.md").read_text()

    with (lw.folder / "sample.c").open("a") as source:
        source.write("/* a later edit */\n")
    assert "set aside" not in screen.press("Escape", "r", see="are shown with your later edits")
    assert "warning" not in lw("analyze", "sample.c").stderr
    screen.leave()


def test_a_graph_is_exported(screen, lw):
    screen.start("sample.c")
    screen.press("E", see="`export` is off: no graph or chart is open")
    screen.press("C", see="E export")
    screen.press("E", "C-u", "calls.png", "Enter", see=r"must end in \.svg or \.dot")
    kept = lw.write("calls.dot", "mine")
    screen.press("E", "C-u", "calls.dot", "Enter", see="That file exists")
    assert kept.read_text() == "mine"
    screen.press("y", see=r"The figure is in calls\.dot")
    assert kept.read_text().startswith("digraph")
    screen.press("F", "E", "Enter", see=r"The figure is in roofline\.svg")
    assert "<svg" in (lw.folder / "roofline.svg").read_text()
    screen.leave()


def test_a_narrow_list_names_the_file_of_each_nest(screen, lw):
    lw.write("a_file_with_a_long_name.c", "void clear(double *a)\n{\nfor (int i = 0; i < 9; i++) a[i] = 0;\n}\n")
    screen.resize(120, 40)
    text = screen.start("sample.c", "a_file_with_a_long_name.c")
    assert re.search(r" sample\.c:14 .*│", text) and re.search(r" a_file…ame\.c:3 .*│", text)
    screen.leave()


def test_a_rewrite_is_chosen_among_the_options(screen, lw):
    source = lw.write("two.c", "double a[99], b[99];\nvoid f(int n)\n{\n"
                               "for (int i = 1; i < n; i++) {\na[i] *= a[i - 1];\nb[i] *= i;\n    }\n}\n")
    screen.start("two.c")
    screen.press("2", see="Which loop")
    screen.press("/distribution", "Enter", see=r"^> +distribution[\s\S]*n N match")
    screen.press("Enter", see=r"To apply the rewrite[\s\S]*\(y/n\)")
    screen.press("y", see=r"2 loops[\s\S]*Analysed again")
    assert source.read_text().count("for (") == 2
    screen.leave()


def test_a_change_by_another_program_is_noticed(screen):
    source = screen.folder / "small.c"
    screen.start("small.c")
    source.write_text("\n" + source.read_text())
    screen.wait_for("Your files have changed")
    assert "have changed" not in screen.press("r", see=selected(8) + r"[\s\S]*Analysed again")
    screen.leave()
