"""The porting report, read back with an HTML parser. Markdown goes through GitHub's own renderer first."""

import json
import os
import re
import resource
import signal
import subprocess
from html.parser import HTMLParser

import pytest
from conftest import EXAMPLES, PROGRAM, run

each_format = pytest.mark.parametrize("ending", ["html", "md"])
GITHUB = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough", "-e", "autolink"]
TAGS = set("""html head meta title style body main section nav details summary div figure h1 h2 h3 h4 h5 p ol ul li pre
    code span a b small strong blockquote table thead tbody tr th td wbr svg g text tspan path polygon polyline rect
    line circle ellipse""".split())
SOURCE = """\
#include <math.h>
#include <stdio.h>
enum { N = 400000 };
double a[N], b[N];
void heavy(const double *from, double *to)
{
#pragma GCC ivdep
    for (int i = 0; i < N; i++) { %s
        double t = from[i];
        for (int k = 0; k < 500; k++)
            t += cos(t + k);
        to[i] = t;
    }
}
int main(int argc, char **argv)
{
    heavy(argc > 9 ? a : b, a);
    for (int i = 1; i < N; i++)
        for (int k = 0; k < 100; k++)
            a[i] = sin(a[i - 1] + a[i]);
    for (int i = 1; i < N; i++)
        b[i] = exp(sin(b[i - 1]) + cos(a[i]) + log(2 + b[i - 1]) + pow(2, a[i]) + tan(b[i - 1]));
    printf("%%g\\n", b[N - 1]);
}
"""
HEAVY, CHAIN = 8, 19
OTHER = ["--set", f"a.c:{HEAVY}:block=64"]


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.text = tag, dict(attributes), ""


class Report(HTMLParser):
    """Every element in order, each with all the text within it."""

    def __init__(self, path):
        super().__init__()
        self.raw = path.read_bytes().decode()
        self.elements, self.open = [], [Element("", [])]
        self.feed(self.raw if path.suffix == ".html" else run(*GITHUB, path).stdout)
        assert len(self.open) == 1
        self.text = " ".join(self.open[0].text.split())

    def handle_startendtag(self, tag, attrs):
        self.elements.append(Element(tag, attrs))

    def handle_starttag(self, tag, attrs):
        self.handle_startendtag(tag, attrs)
        if tag not in ("meta", "wbr"):
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag
        if tag in ("td", "th", "b", "small"):
            self.handle_data(" ")

    def handle_data(self, data):
        if self.open[-1].tag != "style":
            for element in self.open:
                element.text += data

    def texts(self, tag):
        return [element.text for element in self.elements if element.tag == tag]

    def between(self, start, end):
        return self.text[self.text.rindex(start):].split(end)[0]

    @property
    def outcome(self):
        return self.text[self.text.index("Outcome"):self.text.index("Contents")]


def report(lw, ending="html", *words, status=0):
    lw("report", "-o", f"report.{ending}", *(words or ["a.c"]), status=status)
    return Report(lw.folder / f"report.{ending}")


def import_run(lw, options=(), **changes):
    """Stores a check of the port as it is now. Its figures are made up: no GPU ran."""
    lw("port", *options, "-o", "port", "a.c")
    manifest = lw.folder / "port/check/manifest"
    results = {
        "kind": "loopwright-check", "format": 1, "id": os.urandom(8).hex(), "started": "2020-01-02T03:04:05Z",
        "host": "nowhere", "program": "a.c", "target": "cuda", "flags": "", "arguments": ["64"],
        "source_hash": re.search(rb"source\W+(\w{64})", manifest.read_bytes())[1].decode(),
        "port_hash": run("make", "-s", "-C", lw.folder / "port", "source-sum").stdout[:64],
        "port_folder": "port", "working_folder": ".", "device": "Made-up GPU", "emulated": False, "strict": False,
        "tolerance": 1e-10, "outcome": "verified", "timed_by": "cupti", "original_seconds": 8.4, "port_seconds": 2.1,
        "original_part_seconds": 7.0, "port_part_seconds": 0.5, "startup_seconds": 0.3, "summary": "A made-up run.",
        "regions": [{"loop": f"a.c:{HEAVY}:5", "site": f"a.c:{HEAVY}", "device_runs": 1, "launches": 1, "fallbacks": 0,
                     "fallback_reason": "", "bytes_up": 8, "bytes_down": 8, "kernel_seconds": 0.123,
                     "copy_seconds": 0.002}],
        "cupti_totals": [{"site": "a.c:20", "kind": "copy", "name": "d2h", "count": 7, "seconds": 0.456, "bytes": 7e6}],
        "cupti_records": [{"site": f"a.c:{HEAVY}", "kind": "kernel", "name": "heavy", "start_seconds": 0.3,
                           "seconds": 0.123, "bytes": 0, "grid": "1563x1x1", "block": "256x1x1", "registers": 32}],
    }
    lw("import", lw.write("results.json", json.dumps(results | changes)))


@pytest.fixture
def program(lw):
    lw.write("a.c", SOURCE % "")
    return lw


@each_format
def test_the_outcome_comes_first_and_each_link_leads_somewhere(program, ending):
    page = report(program, ending)
    assert page.texts("h2") == [
        "Outcome", "The ported loops", "Costly loops left on the CPU", "The other loops", "All changes to the sources",
        "Where the time and the data go", "What was verified", "What is left to do", "Lessons",
        "What this report is about"]
    anchors = [element.attributes["id"] for element in page.elements if "id" in element.attributes]
    links = {element.attributes["href"] for element in page.elements if "href" in element.attributes}
    assert len(anchors) == len(set(anchors))
    assert {"#lesson-may-overlap", "#lesson-flow-dependence", "#checks"} <= links <= {f"#{name}" for name in anchors}
    assert {element.tag for element in page.elements} <= TAGS
    assert not re.search(r"\bsrc=|url\(|@import", page.raw)
    assert bool(page.texts("svg")) == (ending == "html")
    assert sorted(path.name for path in program.folder.iterdir()) == ["a.c", f"report.{ending}"]


def test_a_loop_has_its_guards_and_the_diff_that_port_writes(program):
    page = report(program, "md")
    assert "to and from do not overlap" in page.between("The ported loops", "Costly loops")
    diff = page.texts("pre")[0].splitlines()
    program("port", "-o", "port", "a.c")
    after = "\n".join(line[1:] for line in diff if line[0] != "-")
    assert diff[0][0] == diff[-1][0] == "+"
    assert after in (program.folder / "port/src/a.c").read_text()
    assert "\n".join(line[1:] for line in diff if line[0] != "+") in SOURCE % ""


def test_tiers_differ(program):
    pages = [report(program, "html", "--tier", tier, "a.c").text for tier in ("novice", "intermediate", "expert")]
    assert [text.count("one pass through a loop's body") for text in pages] == [1, 0, 0]
    assert ["The alternatives" in text for text in pages] == [False, True, True]
    assert ["distance (*), direction (<)" in text for text in pages] == [False, False, True]


@each_format
def test_with_no_run_every_figure_is_an_estimate(program, ending):
    page = report(program, ending)
    assert "Not verified yet." in page.outcome
    assert "Nothing has been measured" in page.outcome
    figures = re.findall(r"(\S?)\b\d[\d.]*(?:x\b|%| [mun]?s\b)", re.sub(r"\.c:\d+", "", page.outcome))
    assert len(figures) >= 7 and set(figures) == {"~"}


@each_format
def test_a_run_of_this_port_gives_measured_figures_and_no_others_become_so(program, ending):
    import_run(program)
    page = report(program, ending)
    assert "Verified, and faster." in page.outcome
    assert "the original's results on Made-up GPU, with the arguments 64" in page.outcome
    assert re.findall(r"\S*(?:4\.0x|8\.4 s|2\.1 s)\S*", page.outcome) == ["4.0x", "8.4 s", "2.1 s"]
    cells = page.texts("td")
    share, host, device, ratio = cells[cells.index("guarded") + 1:][:4]
    assert device == "581 ms", "kernels, its own copies, and those that the host forced"
    assert share[0] == host[0] == ratio[0] == "~", "the original was not profiled, and the ratio rests on its time"
    assert "A measured time on the GPU is that of" in page.outcome
    assert "In run 1 it ran 1 time on the GPU, where its kernels took 123 ms." in page.text
    assert "†" not in page.text


def test_measured_and_estimated_figures_are_set_differently(program):
    import_run(program)
    figures = [element for element in report(program).elements if "figure" in element.attributes.get("class", "")]
    assert {(each.attributes["class"], "~" in each.text) for each in figures} == {
        ("figure measured", False), ("figure estimated", True)}
    bold = report(program, "md").texts("strong")
    assert {"4.0x", "581 ms"} <= set(bold) and not any("~" in text for text in bold)


def test_what_is_left_is_in_order_of_gain(program):
    import_run(program)
    left = report(program).between("What is left to do", "Lessons")
    stakes = re.findall(r"~?([\d.]+) (m?s) a\.c:(\d+)", left)
    seconds = [float(value) / (1000 if unit == "ms" else 1) for value, unit, _ in stakes]
    assert seconds == sorted(seconds, reverse=True)
    assert {CHAIN, 20} <= {int(line) for _, _, line in stakes}
    assert "456 ms a.c:20 This line uses data that are on the GPU, which took 7 copies" in left


def test_a_run_of_another_port_is_no_evidence(program):
    import_run(program, options=OTHER)
    page = report(program)
    assert "Not verified yet." in page.outcome and "no evidence for this one" in page.outcome
    assert "4.0x†" in page.outcome and "581 ms†" in page.outcome and "not yet" in page.outcome
    assert not re.search(r"4\.0x(?!†)", page.outcome + page.between("What was verified", "What is left"))
    assert "Verified, and faster." in report(program, "html", *OTHER, "a.c").outcome


def test_a_decision_makes_it_another_port(program):
    import_run(program)
    program("decisions", "set", f"a.c:{HEAVY}", "block=64", "a.c")
    page = report(program)
    assert "Not verified yet." in page.outcome
    assert "block=64" in page.text


def test_a_run_of_other_sources_is_no_evidence(program):
    import_run(program)
    program.write("a.c", SOURCE % "/* edited */")
    page = report(program)
    assert "Not verified yet." in page.outcome and "Made-up" not in page.outcome
    assert "other sources or flags Made-up GPU 64 verified 4.0x†" in page.text


def test_a_failure_is_not_hidden_by_a_later_success(program):
    import_run(program, outcome="different")
    import_run(program)
    outcome = report(program).outcome
    assert "Do not use this port." in outcome and "LW_CHECK=1" in outcome
    assert "4.0x" not in outcome


def test_a_slower_port_and_a_loop_that_never_ran_are_called_so(program):
    import_run(program, port_seconds=9.0, regions=[])
    outcome = report(program).outcome
    assert "Verified, but no faster." in outcome
    assert "No check ran the kernels of 1 of the 1 ported loops" in outcome


def test_a_real_emulated_run_verifies_and_proves_no_speed(lw):
    heat = EXAMPLES / "heat.c"
    lw("port", "--all", "-o", "port", heat, "--", "-lm")
    lw("verify", "--emulated", "port", "--", "24", "10")
    outcome = report(lw, "html", "--all", heat, "--", "-lm").outcome
    assert "Verified on the emulation only." in outcome and "with the arguments 24 10" in outcome
    assert "speed-up, estimated" in outcome and "Nothing has been measured" in outcome


def test_an_assumption_is_on_the_first_page(lw):
    lw.write("a.c", "void f(int n, int *to, double *a) {\n for (int i = 0; i < n; i++)\n  a[to[i] * to[i]] = i;\n}\n")
    assert "Assumed, and not proven. At a.c:2" in report(lw, "html", "--all", "--assume", "a.c:2", "a.c").outcome
    assert "Assumed" not in report(lw, "html", "--all", "a.c").outcome


@each_format
def test_the_user_s_text_stays_text(lw, ending):
    nasty = "</script><img src=x> \"q\" 'r' `t` ``` \\| | *em* _u_ ~~s~~ [l](#x) &amp; $m$ www.example.org <!--"
    name = "<b>`x|y` *a* &lt;\x1b[31m\udcff.c"
    source = (SOURCE % f"/* {nasty} \x1b[2J @ */").replace("i < N; i++) {", "i < N /* <i>|`*a* */; i++) {")
    lw.write(name, source.encode().replace(b"@", b"\xe9"))
    lw.write("a.c", source.encode().replace(b"@", b"\xe9"))
    import_run(lw, arguments=[nasty, "\x1b[2J\xff\n# two"], device=nasty, summary=f"```\n{nasty}\n</pre></details>")
    page = report(lw, ending, "--tier", "expert", name)
    assert {element.tag for element in page.elements} <= TAGS
    assert all(element.attributes.get("href", "#")[0] == "#" for element in page.elements)
    assert not re.search(r"[\x00-\x08\x0b-\x1f]", page.raw)
    shown = "<b>`x|y` *a* &lt;^[[31m\ufffd.c"
    assert page.texts("h1") == [f"Porting {shown} to the GPU"]
    assert f"{shown}:{CHAIN}" in page.texts("td")
    assert any(text.startswith(f"{shown}: ") for text in page.texts("summary"))
    assert any(f"/* {nasty} ^[[2J \ufffd */" in text for text in page.texts("pre"))
    assert any(text.startswith(f"```\n{nasty}\n</pre></details>") for text in page.texts("pre"))
    quoted = "'" + nasty.replace("'", "'\\''") + "' '^[[2J\ufffd^J# two'"
    assert quoted in page.texts("td")
    assert f"verified on {nasty}, with the arguments {quoted}." in page.outcome


def test_many_loops_take_a_row_each_up_to_a_limit(lw):
    body = "(double *a) { for (int i = 1; i < 9; i++) a[i] = a[i - 1]; }\n"
    lw.write("a.c", "".join(f"void f{number}{body}" for number in range(700)))
    page = report(lw, "md")
    assert "700 loops: 700 serial. The 600 that matter most" in page.text
    assert len(page.raw) < 400_000


@pytest.mark.parametrize("source, status, said", [
    ("int main(void) { return 0; }\n", 0, "The program has no loop."),
    ('#include "absent.h"\n' + SOURCE % "", 2, "The input has 1 error."),
])
def test_a_program_with_nothing_to_port_gets_a_report_too(lw, source, status, said):
    lw.write("a.c", source)
    outcome = report(lw, status=status).outcome
    assert said in outcome and "No loop is ported." in outcome


@pytest.mark.parametrize("words, said", [
    (["a.c"], "-o FILE.html"),
    (["-o", "a.c", "a.c"], "end it in .html or .md"),
    (["-o", "table.md", "a.c"], "one of the program's own files"),
    (["-o", "link.html", "a.c"], "one of the program's own files"),
    (["-o", "absent/r.html", "a.c"], "no folder absent"),
    (["-o", "folder.md", "a.c"], "not a plain file"),
])
def test_a_bad_name_is_refused_and_nothing_changes(lw, words, said):
    files = {"a.c": '#include "table.md"\n' + SOURCE % "", "table.md": "int table[3];\n"}
    lw.files(files)
    (lw.folder / "link.html").symlink_to("a.c")
    (lw.folder / "folder.md").mkdir()
    assert said in lw("report", *words, status=2).stderr
    assert {name: (lw.folder / name).read_text() for name in files} == files


def test_a_write_that_fails_keeps_the_old_report(program):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    old = program.write("report.html", "the old one")
    done = subprocess.run([PROGRAM, "report", "-o", old.name, "a.c"], cwd=program.folder, capture_output=True,
                          text=True, preexec_fn=limit_files, timeout=180)
    assert done.returncode == 2 and "is as it was" in done.stderr
    assert old.read_text() == "the old one"
    assert sorted(path.name for path in program.folder.iterdir()) == ["a.c", "report.html"]
