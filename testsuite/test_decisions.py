"""Stored decisions: made from a script, applied by `port`, and followed through edits."""

import json
import re
import shutil

import pytest

FILL = "    for (int i = 0; i < n; i++)\n        a[i] = i;\n"
HEAVY = "    for (int i = 0; i < n; i++)\n        for (int k = 0; k < 400; k++)\n            b[i] += a[i] / (k + 1);\n"
SMALL = "    for (int i = 0; i < 4; i++)\n        a[i] = 0;\n"
CHAIN = "    for (int i = 1; i < n; i++)\n        a[i] = a[i - 1] * a[i];\n"
TWIN = "    for (int i = 0; i < n; i++)\n        a[i] *= 2;\n"


def program(*statements, above=""):
    return (f"{above}enum {{ n = 20000000 }};\ndouble a[n], b[n];\nint main(void)\n{{\n{''.join(statements)}"
            "    return a[1] + b[1] > 0;\n}\n")


PROGRAM = program(FILL, HEAVY, SMALL, CHAIN)


def line_of(text, statement, nth=0):
    start = [found.start() for found in re.finditer(re.escape(statement), text)][nth]
    return text.count("\n", 0, start) + 1


def place(statement, text=PROGRAM, nth=0):
    return f"p.c:{line_of(text, statement, nth)}"


def listed(lw, *words, **options):
    """The decisions that apply, by line, and the text about those that are set aside."""
    said = lw("decisions", *(words or ["p.c"]), **options).stdout
    applied = re.findall(r"^\S+?:(\d+):\d+: (.*)$(?!\n    set aside)", said, re.MULTILINE)
    return [(int(line), text) for line, text in applied], " ".join(said.split()) if "set aside:" in said else ""


def ported(lw, *options):
    said = lw("port", *options, "-o", "out", "p.c").stdout
    return [f"p.c:{line}" for line in re.findall(r"^p\.c:(\d+):\d+: ported", said, re.MULTILINE)]


@pytest.fixture
def decided(lw):
    lw.write("p.c", PROGRAM)
    lw("decisions", "reject", place(FILL), "p.c")
    lw("decisions", "accept", place(SMALL), "p.c")
    return lw


def test_reading_makes_no_store(lw):
    lw.write("p.c", PROGRAM)
    assert "no decisions" in lw("decisions", "p.c").stdout
    assert "no decision to undo" in lw("decisions", "undo", "p.c", status=2).stderr
    lw("decisions", "accept", place(CHAIN), "p.c", status=2)
    assert not lw("analyze", "p.c").stderr
    assert [path.name for path in lw.folder.iterdir()] == ["p.c"]


def test_port_applies_them_and_options_win(decided):
    assert "Applying 2 stored decisions" in decided("port", "-o", "out", "p.c").stderr
    assert ported(decided) == ported(decided, "--all") == [place(HEAVY), place(SMALL)]
    assert ported(decided, "--skip", place(SMALL)) == [place(HEAVY)]
    assert ported(decided, "--loop", place(FILL)) == [place(FILL)]
    assert place(SMALL) not in ported(decided, "--no-decisions")
    assert place(FILL) in ported(decided, "--no-decisions", "--all")


def test_analyze_shows_their_plan_and_leaves_the_store_alone(decided):
    store = decided.folder / ".loopwright/store.sqlite"
    before = store.read_bytes()
    done = decided("analyze", "--json", "p.c")
    decisions = {f"p.c:{loop['line']}": loop["decision"] for loop in json.loads(done.stdout)["loops"]}
    assert decisions[place(FILL)]["id"] == "dropped" and decisions[place(SMALL)]["region"]
    assert "Applying 2 stored decisions" in done.stderr
    assert store.read_bytes() == before and list(store.parent.iterdir()) == [store]


def test_undo_and_redo_outlive_the_process(decided):
    both = listed(decided)[0]
    assert listed(decided, "clear", "p.c")[0] == []
    assert listed(decided, "undo", "p.c")[0] == both
    assert listed(decided, "undo", "p.c")[0] == both[:1]
    assert listed(decided, "redo", "p.c")[0] == both
    assert listed(decided, "reset", place(FILL), "p.c")[0] == both[1:]
    assert "no decision to redo" in decided("decisions", "redo", "p.c", status=2).stderr


def test_they_follow_their_loops_through_edits_elsewhere(decided):
    respaced = "for(int i=0;i<n;i++) /* first */ a[i]\n=i; // set\n"
    text = program(TWIN, SMALL, CHAIN, HEAVY, respaced, above="/* one\n two */\nvoid other(void) {}\n")
    decided.write("p.c", text.replace("20000000", "30000000").replace("\n", "\r\n"))
    assert listed(decided) == ([(line_of(text, respaced), "rejected"), (line_of(text, SMALL), "accepted")], "")


def test_one_whose_loop_changed_is_set_aside_until_the_loop_is_back(decided):
    decided.write("p.c", PROGRAM.replace("i < 4", "i < 5"))
    done = decided("port", "-o", "out", "p.c")
    assert f"{place(SMALL)}, in main (accepted) is set aside: the loop has changed" in done.stderr
    assert f"{place(SMALL)}:5: ported" not in done.stdout
    decided.write("p.c", PROGRAM)
    assert place(SMALL) in ported(decided)

    decided.write("p.c", program(FILL))
    assert listed(decided, "forget", "p.c") == ([(line_of(PROGRAM, FILL), "rejected")], "")


def test_a_syntax_error_loses_none(decided):
    for broken in (PROGRAM.replace("return a", "return oops a"), PROGRAM.replace("int main(void)", "}{ ((")):
        decided.write("p.c", broken)
        assert "set aside" in decided("analyze", "p.c", status=2).stderr
    decided.write("p.c", PROGRAM)
    assert len(listed(decided)[0]) == 2


ONE, TWO, THREE, NEW = (f"    b[{k}] = {k};\n" for k in range(4))


@pytest.mark.parametrize("before, chosen, after, found", [
    pytest.param([ONE, TWIN, TWIN, TWIN], 1, [NEW, TWIN, TWIN, TWIN, TWO], 1, id="edits around a run"),
    pytest.param([ONE, TWIN, TWO, TWIN, THREE], 1, [ONE, TWIN, NEW, TWIN, THREE], 1, id="an edit between"),
    pytest.param([ONE, TWIN, TWO, TWIN, THREE], 1, [NEW, TWIN, ONE, TWIN, TWO, TWIN, THREE], 2, id="a third above"),
    pytest.param([ONE, TWIN, TWO], 0, [TWIN, NEW, ONE, TWIN, TWO], 1, id="a copy above"),
    pytest.param([ONE, TWIN, TWO, TWIN, THREE], 1, [TWO, TWIN, THREE], 0, id="the other removed"),
    pytest.param([ONE, TWIN, TWO, THREE, TWIN, NEW], 0, [THREE, TWIN, NEW, ONE, TWIN, TWO], 1, id="swapped"),
    pytest.param([ONE, TWIN, TWO, TWIN, THREE], 0, [ONE, TWO, TWIN, THREE], None, id="itself removed"),
    pytest.param([ONE, TWIN, TWIN, TWO], 0, [ONE, TWIN, TWO], None, id="one of a pair removed"),
    pytest.param([ONE, TWIN, TWIN, TWO], 0, [ONE, TWIN, TWO, NEW, TWIN], None, id="one removed and one added"),
    pytest.param([ONE, TWIN, TWO], 0, [ONE, TWIN, TWIN, TWO], None, id="doubled")])
def test_twins_are_told_apart_or_left_alone(lw, before, chosen, after, found):
    lw.write("p.c", program(*before))
    lw("decisions", "reject", place(TWIN, program(*before), chosen), "p.c")
    lw.write("p.c", program(*after))
    applied, aside = listed(lw)
    assert applied == ([] if found is None else [(line_of(program(*after), TWIN, found), "rejected")])
    assert ("written alike" in aside) == (found is None)


MIXING = """#define SHIFT 5
typedef int index_t;
static const int keys[2] = {1, 2};
static int twist(int i) { return i ^ SHIFT ^ keys[1]; }
static index_t slot(int i, int mask) { return twist(i) & mask; }
static int unrelated(void) { return 1; }
double a[1024];
int main(int argc, char **argv)
{
    for (int i = 0; i < 500; i++) a[slot(i, argc)] = a[slot(i, argc)] / 2 + i;
    return a[1] > unrelated();
}
"""


@pytest.mark.parametrize("old, new, survives", [
    ("return 1;", "return 2;", True),
    ("return twist(i) & mask;", "return /* wraps */ twist( i )&mask;", True),
    ("/ 2", "/ 3", False),
    ("& mask", "% mask", False),
    ("i ^ SHIFT", "(i >> 1) ^ SHIFT", False),
    ("SHIFT 5", "SHIFT 6", False),
    ("{1, 2}", "{1, 3}", False),
    ("typedef int", "typedef unsigned char", False)])
def test_an_assumption_lasts_only_as_long_as_the_code_that_it_was_about(lw, old, new, survives):
    lw.write("p.c", MIXING)
    lw("decisions", "assume", "p.c:10", "p.c")
    lw.write("p.c", MIXING.replace(old, new))
    done = lw("port", "--all", "-o", "out", "p.c")
    assert ("p.c:10:5: ported" in done.stdout) == survives
    assert ("set aside" in done.stderr) != survives


def test_an_assumption_can_be_given_again(lw):
    lw.write("p.c", MIXING)
    lw("decisions", "assume", "p.c:10", "p.c")
    lw.write("p.c", MIXING.replace("SHIFT 5", "SHIFT 6"))
    assert listed(lw, "assume", "p.c:10", "p.c") == ([(10, "assumed independent")], "")
    assert "vouched" in listed(lw, "undo", "p.c")[1]


def test_a_choice_or_setting_that_has_become_illegal_is_not_applied(lw):
    text = program("    for (int i = 1; i < 99; i++)\n        a[i] = a[i - LAG] * a[i];\n", above="#define LAG 0\n")
    lw.write("p.c", text)
    lw("decisions", "accept", "p.c:6", "p.c")
    lw("decisions", "set", "p.c:6", "block=64", "p.c")
    assert "1024" in lw("decisions", "set", "p.c:6", "block=2000", "p.c", status=2).stderr
    assert "block=64" in lw("port", "-o", "out", "p.c").stdout
    assert "block=32" in lw("port", "--set", "p.c:6:block=32", "-o", "out", "p.c").stdout
    lw.write("p.c", text.replace("LAG 0", "LAG 1"))
    done = lw("port", "-o", "out", "p.c")
    assert "(accepted) is set aside" in done.stderr and "(block=64) is set aside" in done.stderr
    assert "with 0 loops ported" in done.stdout
    assert "block" not in listed(lw, "set", "p.c:6", "block=auto", "p.c")[1].split("To undo")[0]


def test_programs_in_one_store_keep_their_own(lw):
    lw.write("shared.c", "void fill(int n, double *a)\n{\n" + FILL + "}\n")
    for name in ("one", "two"):
        lw.write(f"{name}.c", "void fill(int, double *);\ndouble a[9];\nint main(void) { fill(9, a); }\n")
    lw("decisions", "reject", "shared.c:3", "one.c", "shared.c")
    assert listed(lw, "shared.c", "one.c")[0] == [(3, "rejected")]
    assert listed(lw, "two.c", "shared.c") == ([], "")
    lw("decisions", "undo", "two.c", "shared.c", status=2)
    (lw.folder / "one.c").unlink()
    said = lw("decisions", "two.c", "shared.c").stdout
    assert "no decisions on this program" in said and "one.c, which is gone" in " ".join(said.split())


def test_a_project_that_moves_keeps_them_and_a_copy_starts_afresh(lw):
    lw.write("first/p.c", PROGRAM)
    expected = ([(line_of(PROGRAM, FILL), "rejected")], "")
    lw("decisions", "reject", place(FILL), "p.c", cwd=lw.folder / "first")
    lw("decisions", "reject", place(FILL), "first/p.c")
    shutil.copytree(lw.folder / "first", lw.folder / "copy")
    assert listed(lw, "copy/p.c") == ([], "")

    (lw.folder / "first").rename(lw.folder / "second")
    assert listed(lw, cwd=lw.folder / "second") == expected
    (lw.folder / "second/p.c").rename(lw.folder / "second/q.c")
    assert listed(lw, "second/q.c") == expected
    assert len(listed(lw, "accept", f"q.c:{line_of(PROGRAM, SMALL)}", "second/q.c")[0]) == 2
    assert listed(lw, "copy/p.c") == ([], "")


@pytest.mark.parametrize("words, complaint", [
    (["accept"], "needs a loop"),
    (["set", "p.c:5", "p.c"], "name the C files"),
    (["set", "p.c:5", "block", "p.c"], "NAME=VALUE"),
    (["accept", "p.c:1", "p.c"], "the nearest starts at"),
    (["assume", place(FILL), "p.c"], "needs no assumption"),
    (["assume", place(CHAIN), "p.c"], "because it is not"),
    (["forget", "p.c"], "no decision is set aside")])
def test_bad_usage_is_explained(lw, words, complaint):
    lw.write("p.c", PROGRAM)
    assert complaint in lw("decisions", *words, status=2).stderr
