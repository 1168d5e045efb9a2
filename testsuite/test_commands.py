"""The command line: what each command prints, where, and with which exit status."""

import json
import re
import subprocess

import pytest
from conftest import EXAMPLES, INPUTS, PROGRAM, ROOT, each_device

SAMPLE = (INPUTS / "screen" / "sample.c").read_text()
HALVE, HEAVY, INNER, FILTER, SUM = 7, 14, 16, 20, 24


@pytest.fixture
def sample(lw):
    return lw.write("sample.c", SAMPLE).name


def ported_lines(done):
    return [int(line) for line in re.findall(r"^sample\.c:(\d+):\d+: ported", done.stdout, re.MULTILINE)]


def test_json_holds_the_documented_fields(lw, sample):
    report = json.loads(lw("analyze", "--json", sample).stdout)
    loops = {loop["line"]: loop for loop in report["loops"]}
    assert report["format"] == 1
    assert {line: loop["verdict"] for line, loop in loops.items()} == {
        HALVE: "guarded", HEAVY: "parallel", INNER: "reduction", FILTER: "serial", SUM: "reduction"}
    assert {key: loops[HALVE][key] for key in ("id", "file", "column", "function", "parent")} == {
        "id": "sample.c:7:5", "file": "sample.c", "column": 5, "function": "halve", "parent": None}
    assert loops[INNER]["parent"] == loops[HEAVY]["id"]
    assert "overlap" in loops[HALVE]["guards"][0]
    assert loops[HEAVY]["private"] == ["t"]
    assert loops[SUM]["reductions"] == [{"variable": "sum", "operation": "sum", "atomic": False}]
    reason = loops[FILTER]["reasons"][0]
    assert (reason["id"], reason["line"]) == ("flow-dependence", FILTER + 1)
    assert (reason["witness"]["first"]["access"], reason["witness"]["second"]["access"]) == ("a[i]", "a[i - 1]")
    assert loops[HEAVY]["estimate"]["speedup"] > 1
    assert report["estimate"]["ranking"][0] == loops[HEAVY]["id"]


def test_text_has_compiler_style_lines_and_creates_no_file(lw, sample):
    done = lw("analyze", sample)
    assert "sample.c:20:5: note: serial: for (int i = 1; i < N; i++) in main\n" in done.stdout
    assert re.search(r"^sample\.c:21:\d+: note: .* \[flow-dependence\]$", done.stdout, re.MULTILINE)
    assert "5 loops: 1 parallel, 2 reduction, 1 guarded, 1 serial\n" in done.stdout
    assert done.stderr == ""
    assert lw(sample).stdout == done.stdout, "without a terminal, the bare command is analyze"
    lw("explain", f"{sample}:{SUM}", sample)
    assert [path.name for path in lw.folder.iterdir()] == [sample]


def test_tiers_say_different_things(lw, sample):
    novice, usual, expert = (lw("analyze", "--tier", tier, sample).stdout
                             for tier in ("novice", "intermediate", "expert"))
    assert usual == lw("analyze", sample).stdout
    assert ["one pass through a loop" in text for text in (novice, usual, expert)] == [True, False, False]
    assert ["private: t" in text for text in (novice, usual, expert)] == [False, True, True]
    assert ["scalar sum: sum reduction" in text for text in (novice, usual, expert)] == [False, False, True]


@pytest.mark.parametrize("place", ["sample.c:20", "./sample.c:20", "sample.c:20:5"])
def test_explain_gives_one_loop_its_witness(lw, sample, place):
    text = lw("explain", place, sample).stdout
    assert re.search(r"i = 1  read  write\n +[v▼]\n  i = 2 +read +write", text)
    assert "loopwright explain flow-dependence" in text


@pytest.mark.parametrize("stage, expected", [
    ("ir", "halve"), ("effects", "does input or output: printf"), ("loops", "scalar t: private"), ("plan", "on-gpu")])
def test_each_stage_can_be_dumped(lw, sample, stage, expected):
    assert expected in lw("dump", stage, sample).stdout


@pytest.mark.parametrize("arguments, expected", [
    ([], "--help"),
    (["analyse", "sample.c"], "neither a command nor a file"),
    (["jupyter"], "install or uninstall"),
    (["analyze"], "name the C files"),
    (["analyze", "-DN=1", "sample.c"], "after --"),
    (["analyze", "--tier", "wizard", "sample.c"], "novice, intermediate or expert"),
    (["explain", "nonsense"], "`loopwright explain` lists them"),
    (["explain", "sample.c:8", "sample.c"], "the nearest starts at sample.c:7"),
    (["explain", "other.c:8", "sample.c"], "not among the files"),
    (["explain", "sample.c:x", "sample.c"], "write FILE:LINE"),
    (["dump", "sample.c"], "ir|effects|loops|plan"),
    (["port", "sample.c"], "-o DIR"),
    (["port", "--target", "metal", "-o", "out", "sample.c"], "cuda"),
    (["port", "--loop", "sample.c:20", "-o", "out", "sample.c"], "cannot be ported"),
    (["apply", "peeling", "sample.c:24", "sample.c"], "not advised"),
])
def test_bad_usage_is_refused_with_a_way_forward(lw, sample, arguments, expected):
    done = lw(*arguments, status=2)
    assert expected in done.stderr
    assert done.stdout == ""
    assert [path.name for path in lw.folder.iterdir()] == [sample]


def test_help_and_the_manual_name_every_command(lw):
    names = re.findall(r"^  loopwright ([a-z]+)(?: |$)", lw("--help").stdout, re.MULTILINE)
    assert {"analyze", "explain", "port", "verify", "import"} <= set(names)
    manual = (ROOT / "docs" / "commands.md").read_text()
    for name in names:
        assert f"loopwright {name} " in lw(name, "--help").stdout
        assert f"`{name} " in manual
    assert re.fullmatch(r"loopwright \d+\.\d+\.\d+\n", lw("--version").stdout)


def test_a_bad_file_costs_only_itself(lw, sample):
    lw.write("bad.c", '#include "absent.h"\n')
    done = lw("analyze", "--json", sample, "bad.c", status=2)
    assert re.match(r"bad\.c:1:\d+: error: .*absent\.h", done.stderr)
    report = json.loads(done.stdout)
    assert len(report["loops"]) == 5
    assert [(error["id"], error["file"]) for error in report["errors"]] == [("missing-header", "bad.c")]


def test_results_that_cannot_be_written_are_an_error(lw, sample):
    with open("/dev/full", "w") as full:
        done = subprocess.run([PROGRAM, "analyze", sample], cwd=lw.folder, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert b"could not write the results" in done.stderr


def test_escape_codes_and_latin_1_stay_text(lw):
    name = "red\x1b[31m.c"
    lw.write(name, b"void f(int *a) { for (int i = 0; /* caf\xe9 \x1b[2J */ i < 9; i++) a[i] = i; }\n")
    text = lw("analyze", name).stdout
    assert "red^[[31m.c:1:18: note: parallel: for (int i = 0; /* caf\ufffd ^[[2J */ i < 9; i++)" in text
    assert "\x1b" not in text + lw("analyze", "absent" + name, status=2).stderr
    assert json.loads(lw("analyze", "--json", name).stdout)["loops"][0]["file"] == name


def test_port_takes_the_loops_that_it_is_told_to(lw, sample):
    assert HEAVY in ported_lines(lw("port", "-o", "out", sample))
    assert {HALVE, HEAVY, SUM} <= set(ported_lines(lw("port", "--all", "-o", "out", sample)))
    one = lw("port", "--loop", f"{sample}:{SUM}", "-o", "out", sample)
    assert ported_lines(one) == [SUM]
    assert re.search(rf":{HEAVY}:5: not ported: .*\[not-chosen\]", one.stdout)
    without = lw("port", "--skip", f"{sample}:{HEAVY}", "-o", "out", sample)
    assert re.search(rf":{HEAVY}:5: not ported: .*\[dropped\]", without.stdout)
    assert (lw.folder / sample).read_text() == SAMPLE


def test_apply_changes_the_file_only_when_told_to(lw):
    text = (b"/* caf\xe9 */\r\nvoid f(int n, double *a)\r\n{\r\n"
            b"    for (int i = 0; i < n; i++)\r\n        a[i] = 2 * a[i] + a[0];\r\n}\r\n")
    path = lw.write("peel.c", text)
    assert lw("apply", "peeling", "peel.c:4", "peel.c").stdout.startswith("--- a/peel.c")
    assert path.read_bytes() == text
    lw("apply", "--write", "peeling", "peel.c:4", "peel.c")
    assert path.read_bytes().startswith(text[:20])
    assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    assert "parallel" in lw.analyze(path).verdicts


@each_device
@pytest.mark.parametrize("name, size, hot_line", [("heat", [33, 5], 20), ("dft", [100], 22), ("blur", [33, 9, 2], 25)])
def test_each_bundled_program_ports_its_hot_loop(lw, name, size, hot_line, gpu):
    source = EXAMPLES / f"{name}.c"
    assert lw.analyze(source).at(hot_line)["decision"]["id"] == "on-gpu"
    assert hot_line in lw.port(source).compare(*size, gpu=gpu).kernels


def test_links_in_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [page.parent / link for page in pages
             for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_an_assumption_is_shown_wherever_the_loop_is(lw):
    lw.write("map.c", "void f(int n, const int *restrict next, double *restrict a)\n"
                      "{ for (int i = 0; i < n; i++) a[i] = a[next[i]]; }\n")
    for command in (["analyze"], ["explain", "map.c:2"], ["port", "--all", "-o", "out"]):
        assert "not proven" not in lw(*command, "map.c").stdout
        assert "not proven" in lw(*command, "--assume", "map.c:2", "map.c").stdout


FILL = "double a[99];\nvoid fill(void) { for (int i = 0; i < 99; i++) a[i] = i; }\n"
CHAIN = "double a[99];\nint main(void) { for (int i = 1; i < 99; i++) a[i] = a[i - 1] * a[i] + 1; }\n"


@pytest.mark.parametrize(("text", "status", "words"), [
    (FILL, 0, "the file that has main"),
    (FILL + "int main(void) { fill() }", 2, "The input has errors"),
    (CHAIN, 0, "serial or unknown: 1 loop")])
def test_port_offers_no_next_step_that_cannot_help(lw, text, status, words):
    lw.write("a.c", text)
    for options in (["--all"], []):
        said = " ".join(lw("port", *options, "-o", "port", "a.c", status=status).stdout.split())
        assert words in said
        assert "loopwright verify" not in said
        assert "--all" not in said


def test_an_error_is_not_taken_to_mean_that_nothing_pays(lw):
    lw.write("a.c", '#include "generated.h"\n' + SAMPLE)
    done = lw("analyze", "a.c", status=2)
    assert "build once first" in " ".join(done.stderr.split())
    assert "until the errors in the input are corrected" in done.stdout
    assert "expected to pay" not in done.stdout


def test_amdahl_s_bound_follows_from_the_figures_beside_it(lw):
    lw.write("two.c", """#include <math.h>
        static double a[9000000];
        int main(void) {
            for (int t = 0; t < 99; t++) for (int i = 0; i < 9000000; i++) a[i] = sin(a[i] + t);
            for (int i = 1; i < 9000000; i++) a[i] = cos(a[i - 1]);
            return a[77] > 2;
        }""")
    said = " ".join(lw("analyze", "two.c").stdout.split())
    total, total_unit, left, left_unit, bound = re.search(
        r"Amdahl's bound: (\S+) (\w+) / (\S+) (\w+) left on the CPU = ([\d.]+),", said).groups()
    seconds = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
    assert float(bound) == pytest.approx(float(total) * seconds[total_unit] / float(left) / seconds[left_unit], 0.1)


def test_a_tiny_estimate_is_about_nothing(lw):
    lw.write("a.c", """#include <math.h>
double a[4000000], b[8];
int main(void)
{
    for (int i = 0; i < 4000000; i++)
        a[i] = sin(i);
    for (int i = 1; i < 8; i++)
        b[i] = b[i - 1] + 1;
    return a[1] > b[7];
}
""")
    assert ", ~0% of the program" in lw("explain", "--tier", "expert", "a.c:7", "a.c").stdout


def test_a_program_s_usage_keeps_its_tabs(lw):
    lw.write("a.c", '#include <stdio.h>\nint main(void) { fputs("\\tN\\033 size\\n", stderr); return 1; }\n')
    ended = lw("profile", "a.c", status=2)
    assert "\tN? size" in ended.stdout + ended.stderr
