"""Graphs, charts, compared runs, and what limits a kernel."""

import json
import random
import re
import shutil
import xml.etree.ElementTree as tree

import pytest
from conftest import EXAMPLES, Loopwright, run

UTF8 = {"LC_ALL": "C.UTF-8"}
ASCII = {"LC_ALL": "C"}


def shown(lw, *words, env=UTF8, **options):
    return lw(*words, env=env, **options).stdout


def prose(text):
    return " ".join(text.split())


def svg_texts(lw, *words):
    """The texts of a figure, which must be fit to stand in any page."""
    lw(*words, "-o", "figure.svg")
    root = tree.parse(lw.folder / "figure.svg").getroot()
    for element in root.iter():
        assert element.tag.split("}")[1] in ("svg", "title", "g", "rect", "path", "circle", "text")
        assert not {"id", "style", "href"} & set(element.attrib)
    return [element.text for element in root.iter() if element.tag.endswith("}text")]


def dot_graph(lw, *words):
    """The nodes' lines, and the edges as (first line of one node, of the other, label)."""
    lw(*words, "-o", "graph.dot")
    text = (lw.folder / "graph.dot").read_text()
    quoted = r'"((?:[^"\\]|\\.)*)"'
    nodes = {name: label.split("\\l")[:-1] for name, label in re.findall(rf"^    (n\d+) \[label={quoted}", text, re.M)}
    edges = re.findall(rf"^    (n\d+) -> (n\d+) \[label={quoted}", text, re.M)
    return ({lines[0]: lines[1:] for lines in nodes.values()},
            {(nodes[a][0], nodes[b][0], line) for a, b, label in edges for line in label.split("\\l")[:-1] or [""]})


# ---- Dependences ----

LOOPS = """#include <stdio.h>
double a[1000], b[1000], c[1000], level; static void relax(int i) { level = level / 2 + i; b[i] = level; }
double f(void) {
    double sum = 0, last = 0;
    for (int i = 3; i < 999; i++) {
        a[i] = b[i - 3];
        b[i] = c[i + 1];
        c[i] = 1;
    }
    for (int i = 0; i < 1000; i++) {
        double t = a[i] * a[i];
        sum += t;
    }
    for (int i = 0; i < 1000; i++) {
        a[i] = last;
        last = b[i];
    }
    for (int i = 0; i < 1000; i++)
        printf("%g", a[i]);
    for (int i = 0; i < 1000; i++) {
        a[i] = 0;
        relax(i);
    }
    return sum;
}
"""


def labelled_edges(lw, line):
    lw.write("loops.c", LOOPS)
    _, edges = dot_graph(lw, "graph", f"loops.c:{line}", "loops.c")
    return {(a.split(":")[0], b.split(":")[0], label) for a, b, label in edges if ":" in a and ":" in b}


@pytest.mark.parametrize("line, edges", [
    (5, {("7", "6", "flow b[i] to b[i - 3], distance 3 in i"), ("7", "8", "anti c[i + 1] to c[i], distance 1 in i")}),
    (10, {("11", "12", ""), ("12", "12", "sum into sum, in any order")}),
    (14, {("16", "15", "flow of last to a later iteration")}),
    (18, {("19", "19", "order matters: printf")}),
    (20, {("22", "22", "flow of level to a later iteration")}),
])
def test_a_dependence_has_its_kind_ends_and_distance(lw, line, edges):
    assert labelled_edges(lw, line) == edges


def test_only_a_serial_loop_has_carried_edges(lw):
    lw.write("loops.c", LOOPS)
    assert "These keep it serial" in prose(shown(lw, "graph", "loops.c:5", "loops.c"))
    assert "keep it serial" not in prose(shown(lw, "graph", "loops.c:10", "loops.c"))


# ---- Boxes and lines ----

WAYS = {"│": "ud", "─": "lr", "╭": "dr", "╮": "dl", "╰": "ur", "╯": "ul", "├": "udr", "┤": "udl", "┬": "dlr",
        "┴": "ulr", "┼": "udlr"}
STEPS = {"u": (0, -1), "d": (0, 1), "l": (-1, 0), "r": (1, 0)}
BACK = {"u": "d", "d": "u", "l": "r", "r": "l"}


def read_drawing(text):
    """The edges that a reader finds by following each line from its box, never backwards, to an arrow."""
    cells = {(x, y): c for y, row in enumerate(text.splitlines()) for x, c in enumerate(row)}
    frames = {}
    for y, row in enumerate(text.splitlines()):
        for name in re.finditer(r"f\d+", row):
            left, right, bottom = name.start() - 2, name.end(), y
            while cells[right, y - 1] != "╮":
                right += 1
            while cells[left, bottom] != "╰":
                bottom += 1
            frames |= {(i, k): name[0] for i in range(left, right + 1) for k in range(y - 1, bottom + 1)}
    onwards = "r" if "▶" in text else "d"
    edges = set()
    heads = [(cell, onwards, name) for cell, name in frames.items()
             if cells.get(cell) == {"r": "├", "d": "┬"}[onwards]]
    while heads:
        (x, y), way, source = heads.pop()
        dx, dy = STEPS[way]
        here = cells.get((x + dx, y + dy), " ")
        if here in "▶▼":
            edges.add((source, frames[x + 2 * dx, y + 2 * dy]))
            continue
        ways = way if here == "│" and way in "lr" else WAYS[here]
        heads += [((x + dx, y + dy), each, source) for each in ways if each not in (BACK[way], BACK[onwards])]
    return edges


def calls_source(count, edges):
    return "".join(f"void f{i}(void) {{ {' '.join(f'{b}();' for a, b in sorted(edges) if a == f'f{i}')} }}\n"
                   for i in reversed(range(count)))


@pytest.mark.parametrize("seed", range(12))
def test_the_drawn_lines_are_the_graph(lw, seed):
    dice = random.Random(seed)
    count = 5 + seed
    edges = {(f"f{dice.randrange(min(b, 1 + seed % 4 * 3))}", f"f{b}") for b in range(1, count) for _ in range(2)}
    lw.write("calls.c", calls_source(count, edges))
    drawing = shown(lw, "graph", "calls", "--width", "70", "calls.c").split("Times are")[0]
    assert "Boxes would not fit" not in drawing
    assert read_drawing(drawing) == edges, drawing
    assert max(map(len, drawing.splitlines())) <= 70


def test_an_ascii_locale_gets_ascii(lw):
    lw.write("loops.c", LOOPS)
    for subject in ("loops.c:5", "loops.c:10"):
        drawing = shown(lw, "graph", subject, "loops.c", env=ASCII)
        assert drawing.isascii() and "+--" in drawing


# ---- Calls ----

def test_callers_share_a_function_by_their_counts(lw):
    lw.write("calls.c", """double a[1000000];
        void work(void) { for (int i = 1; i < 1000000; i++) a[i] += a[i - 1]; }
        void often(void) { work(); work(); work(); }
        void seldom(void) { work(); }
        int main(void) { often(); seldom(); return a[5] > 0; }""")
    nodes, edges = dot_graph(lw, "graph", "calls", "calls.c")
    assert {name: lines[0].split(",")[0] for name, lines in nodes.items()} == {
        "main": "100%", "work": "100%", "often": "75%", "seldom": "25%"}
    assert {edge[:2] for edge in edges} == {("main", "often"), ("main", "seldom"),
                                            ("often", "work"), ("seldom", "work")}
    assert "by estimated time" in shown(lw, "graph", "calls", "calls.c")


def test_recursion_counts_no_time_twice(lw):
    lw.write("calls.c", """double a[1000], b[1000];
        void odd(int n);
        void even(int n) { for (int i = 1; i < 1000; i++) a[i] += a[i - 1]; if (n) odd(n - 1); }
        void odd(int n) { for (int i = 1; i < 1000; i++) b[i] += b[i - 1]; if (n) even(n - 1); }
        int main(int n, char **words) { even(n); odd(n); }""")
    nodes, _ = dot_graph(lw, "graph", "calls", "calls.c")
    shares = {name: int(lines[0].split("%")[0]) for name, lines in nodes.items()}
    assert shares["main"] == 100 and 0 < shares["even"] < 100 and 0 < shares["odd"] < 100


def test_a_large_graph_is_folded_on_a_page_and_whole_in_a_file(lw):
    count = 300
    edges = {(f"f{a}", f"f{b}") for b in range(1, count) for a in (b // 2, b // 3, b // 7)}
    lw.write("calls.c", "double a[1000];\nvoid hot(void) { for (int i = 1; i < 1000; i++) a[i] += a[i - 1]; }\n"
             + calls_source(count, edges | {("f299", "hot")}) + "int main(void) { f0(); }\n")
    page = shown(lw, "graph", "calls", "--width", "80", "calls.c")
    assert "100 of 302 nodes" in page and "hot  100%" in page and "f299" in page
    assert len(set(re.findall(r"\b(?:f\d+|main|hot)\b", page))) == 100
    assert {f"f{i}" for i in range(count)} <= set(svg_texts(lw, "graph", "calls", "calls.c"))
    assert edges <= {edge[:2] for edge in dot_graph(lw, "graph", "calls", "calls.c")[1]}


# ---- The user's text ----

ODD = r'</script><b>&amp;\"\\N\\'
ODD_NAME = "a\x1b[31m<i>\"\\N&lt;.c"


@pytest.fixture
def odd(lw):
    lw.write(ODD_NAME, b'#include <stdio.h>\nint main(void) {\n for (int i = 0; i < 9; i++)\n  puts("' + ODD.encode()
             + b'\x1b[2J\xe9\xef\xbf\xbf");\n}\n')
    return "graph", f"{ODD_NAME}:3", ODD_NAME


def test_odd_text_stays_text(lw, odd):
    page = shown(lw, *odd)
    assert ODD + "^[[2J\ufffd" in page and "\x1b" not in page
    texts = svg_texts(lw, *odd)
    assert any(ODD + "^[[2J\ufffd" in text for text in texts)
    assert ODD_NAME.replace("\x1b", "^[") in texts[0]
    assert b"</script>" not in (lw.folder / "figure.svg").read_bytes()


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz's dot")
def test_graphviz_reads_odd_text_back_as_it_was(lw, odd):
    lw(*odd, "-o", "odd.dot")
    drawn = json.loads(run("dot", "-Tjson", lw.folder / "odd.dot").stdout)
    texts = [step["text"] for part in (drawn, *drawn["objects"]) for step in part["_ldraw_"] if step["op"] == "T"]
    assert any(ODD in text for text in texts)
    assert ODD_NAME.replace("\x1b", "^[") in texts[0]


@pytest.mark.parametrize("words, said", [
    (["graph", "heat.c"], "say what to draw first"),
    (["graph", "calls", "-o", "heat.c", "heat.c"], "must end in .svg or .dot"),
    (["graph", "roofline", "-o", "r.dot", "heat.c"], "must end in .svg"),
    (["graph", "calls", "-o", "no/such/g.svg", "heat.c"], "cannot write no/such/g.svg"),
    (["graph", "calls", "--width", "3", "heat.c"], "from 60 to 1000"),
    (["kernels", "--compile", "--arch", "x y", "heat.c"], "such as sm_80"),
    (["runs", "compare", "1"], "two runs"),
    (["runs", "compare", "1", "2"], "has no run 1"),
    (["runs", "timeline", "-o", "t.svg"], "no run with CUPTI's records"),
])
def test_a_mistake_is_named_and_makes_no_file(lw, words, said):
    shutil.copy(EXAMPLES / "heat.c", lw.folder)
    assert said in lw(*words, status=2).stderr
    assert [path.name for path in lw.folder.iterdir()] == ["heat.c"]
    assert (lw.folder / "heat.c").read_bytes() == (EXAMPLES / "heat.c").read_bytes()


# ---- Runs on a GPU. Every figure in them is made up. ----

STEPS_SOURCE = """#include <stdio.h>
enum { N = 4000000 };
static double x[N], y[N], z[N];
int main(void) {
    for (int step = 0; step < 1000; step++) {
        for (int i = 0; i < N; i++)
            y[i] = 0.5 * y[i] + x[i];
        for (int i = 0; i < N; i++)
            z[i] = y[i] > 1 ? y[i] : 1;
        if (step % 100 == 0)
            printf("%g\\n", z[step]);
    }
}
"""
SITE = "steps.c:6"


def made_up_results(source_hash, name, kernel_seconds=1e-3, **changes):
    """1 ms of upload at 100 ms, then 1000 kernels, one every 2 ms, of which 100 were kept, and one download."""
    def record(kind, title, start, seconds, site=SITE):
        return {"site": site, "kind": kind, "name": title, "start_seconds": start, "seconds": seconds, "bytes": 0,
                "grid": "15625x1x1", "block": "256x1x1", "registers": 80}

    def total(kind, title, count, seconds, size=0, site=SITE):
        return {"site": site, "kind": kind, "name": title, "count": count, "seconds": seconds, "bytes": size}

    kernel = "from_steps::main_6(long)"
    return {
        "kind": "loopwright-check", "format": 1, "id": name, "started": "2000-01-01T00:00:00Z", "host": "made-up",
        "program": "steps.c", "target": "cuda", "source_hash": source_hash, "port_hash": "0", "flags": "cc -O2",
        "arguments": [], "port_folder": "port", "working_folder": ".", "device": "Made-up GPU", "emulated": False,
        "strict": False, "tolerance": 1e-6, "outcome": "verified", "timed_by": "cupti", "original_seconds": 12,
        "port_seconds": 2 + 1000 * kernel_seconds, "original_part_seconds": 11, "port_part_seconds": 1,
        "startup_seconds": 0.1, "summary": "Made up.\n",
        "regions": [{"loop": SITE + ":9", "site": SITE, "device_runs": 1000, "launches": 1000, "fallbacks": 0,
                     "fallback_reason": "", "bytes_up": 64e6, "bytes_down": 0,
                     "kernel_seconds": 1000 * kernel_seconds, "copy_seconds": 1e-3}],
        "cupti_totals": [total("kernel", kernel, 1000, 1000 * kernel_seconds), total("copy", "h2d", 1, 1e-3, 64e6),
                         total("copy", "d2h", 1, 1e-5, 80, "steps.c:11"), total("call", "cudaMalloc_v3020", 1, 0.009)],
        "cupti_records": [record("copy", "h2d", 0.1, 1e-3), record("call", "cudaMalloc_v3020", 0.101, 0.009),
                          *(record("kernel", kernel, 0.111 + 0.002 * i, kernel_seconds) for i in range(100)),
                          record("copy", "d2h", 2.2, 1e-5, "steps.c:11")],
        **changes}


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    """steps.c with two runs: 1 has kernels of 0.5 ms and other arguments, and 2 has kernels of 1 ms."""
    lw = Loopwright(tmp_path_factory.mktemp("timed"))
    lw.write("steps.c", STEPS_SOURCE)
    lw("port", "-o", "port", "steps.c")
    manifest = next((lw.folder / "port").rglob("*manifest*")).read_text()
    source_hash = re.search(r"^source\t(\w+)", manifest, re.M)[1]
    for results in (made_up_results(source_hash, "a", 5e-4, arguments=["a b"], flags="cc -O0"),
                    made_up_results(source_hash, "b")):
        lw("import", lw.write("results.json", json.dumps(results)))
    return lw


def lane(page, name):
    return next(row for row in page.splitlines() if row.startswith(name)).split("│")[1]


def test_a_timeline_bins_its_records(timed):
    page = shown(timed, "runs", "timeline", "--from", "111", "--to", "131", "--width", "72")
    assert "run 2, measured on Made-up GPU" in page
    assert re.fullmatch(r"([▁-▇]+ +){10}[▁]?", lane(page, SITE)) and not lane(page, "copies up").strip()
    assert "busy for 50% of the time" in prose(page)
    assert re.search(rf"{SITE} .* 1 s +1000\n", page)


def test_a_timeline_explains_its_longest_gap(timed):
    page = prose(shown(timed, "runs", "timeline"))
    assert f"gap is 10 ms, from a copy at {SITE} to a kernel at {SITE}" in page and "chiefly in cudaMalloc." in page
    assert "first work came after 100 ms" in page


def test_a_call_within_another_is_counted_once(lw):
    results = made_up_results("0", "nested")
    outer = results["cupti_records"][1]
    results["cupti_records"].insert(2, {**outer, "name": "cuMemAlloc_v2", "start_seconds": 0.102, "seconds": 0.007})
    lw("import", lw.write("results.json", json.dumps(results)))
    page = prose(shown(lw, "runs", "timeline", "--from", "100", "--to", "120"))
    assert re.search(r"in CUDA for (at least )?45% ", page)


def test_records_that_were_not_kept_are_not_shown_as_idleness(timed):
    page = shown(timed, "runs", "timeline", "--from", "1000", "--to", "2000")
    assert set(lane(page, SITE)) == {"·"} and set(lane(page, "copies up")) == {" "}
    assert "busy for" not in prose(page) and "103 of 1003" in prose(page)
    assert "before the run's end at 2200.0 ms" in timed("runs", "timeline", "--from", "9000", status=2).stderr
    assert {SITE, "copies up", "copies down", "calls of CUDA"} <= set(svg_texts(timed, "runs", "timeline"))


def roofline_row(page, site):
    return re.split(r"  +", next(row for row in page.splitlines() if site + " " in row))


def test_only_a_timed_loop_has_a_measured_point(timed):
    page = shown(timed, "graph", "roofline", "steps.c")
    letter, _, intensity, _, measured, limit = roofline_row(page, SITE)
    # A run moves 96 MB in the made-up 1 ms.
    assert float(measured.removesuffix(" Gop/s")) == pytest.approx(float(intensity) * 96, rel=0.02)
    assert limit == "memory bandwidth" and f"●{letter}" in page
    assert roofline_row(page, "steps.c:8")[4] == "-" and page.count("●") == 2
    assert "The roofs are another device's" in prose(page)
    assert measured in svg_texts(timed, "graph", "roofline", "steps.c")


def test_a_run_of_other_sources_measures_nothing(timed):
    page = shown(timed, "graph", "roofline", "steps.c", "--", "-DOTHER")
    assert roofline_row(page, SITE)[4] == "-" and "no run of these sources on a GPU" in prose(page)


def test_without_a_run_the_timeline_says_how_to_get_one(lw):
    assert "`loopwright verify PORT` on a machine with a GPU" in prose(shown(lw, "runs", "timeline"))


def test_two_runs_are_compared(timed):
    page = prose(shown(timed, "runs", "compare", "1", "2"))
    assert "flags cc -O0 → cc -O2" in page and "arguments 'a b' → (none)" in page
    assert "The same: outcome (verified), program, source, port, target, build, device, host." in page
    assert "need not be the port's doing: arguments." in page
    assert f"{SITE} 1000 runs 1000 runs kernels 500 ms 1 s 2.00 times slower" in page
    assert "speed-up 4.80 4.00 1.20 times less" in page


def test_a_copy_is_laid_to_the_host_line_and_the_array_that_cause_it(timed):
    nodes, edges = dot_graph(timed, "graph", "data", "steps.c")
    assert nodes["host steps.c:11"] == ["up to 10 times", "measured: 80 bytes down"]
    assert nodes["x"] == ["32 MB, sent up"] and nodes["z"] == ["32 MB, made on the GPU"]
    assert {edge[:2] for edge in edges} == {("x", "GPU steps.c:6"), ("y", "GPU steps.c:6"), ("y", "GPU steps.c:8"),
                                            ("GPU steps.c:8", "z"), ("z", "host steps.c:11")}
    assert "z written 32 MB - up to 10 times" in prose(shown(timed, "kernels", "--loop", "steps.c:8", "steps.c"))
    assert "No host code touches" in shown(timed, "kernels", "--loop", SITE, "steps.c")


def test_occupancy_follows_from_the_recorded_registers(timed):
    page = prose(shown(timed, "kernels", "--tier", "expert", "--loop", SITE, "steps.c"))
    # 80 registers for each of 256 threads go three times into 65536.
    assert "registers a thread 80 measured by CUPTI in run 2" in page
    assert "occupancy 38%" in page and "holds 3 blocks" in page
    assert "Run 2 was of another port" in page


def test_a_kernel_with_an_optimisation_switched_was_not_measured(lw):
    lw.write("steps.c", """double a[2000][2000], b[2000][2000], c[2000][2000];
int main(void)
{
    for (int t = 0; t < 1000; t++) {
        a[t][t] = 1;
        for (int i = 0; i < 2000; i++)
            for (int j = 0; j < 2000; j++)
                for (int k = 0; k < 2000; k++) c[i][j] += a[i][k] * b[k][j];
    }
    return c[1][1] > 0;
}""")
    lw("port", "-o", "port", "steps.c")
    source_hash = re.search(r"^source\t(\w+)", (lw.folder / "port/check/manifest").read_text(), re.M)[1]
    lw("import", lw.write("results.json", json.dumps(made_up_results(source_hash, "a"))))
    assert re.search(r"GPU: [^\n]*, measured", shown(lw, "explain", SITE, "steps.c"))
    lw("decisions", "set", SITE, "tiled-product=off", "steps.c")
    assert not re.search(r"GPU: [^\n]*, measured", shown(lw, "explain", SITE, "steps.c"))


def test_a_report_gives_estimates_for_a_kernel_that_was_set_since_its_run(timed, lw):
    def row():
        lw("report", "-o", "report.md", "steps.c")
        return re.search(rf"^\| \[`{SITE}`.*", (lw.folder / "report.md").read_text(), re.M)[0]

    shutil.copytree(timed.folder, lw.folder, dirs_exist_ok=True)
    assert "†" in row()
    lw("decisions", "set", SITE, "block=64", "steps.c")
    assert "†" not in row()


def test_occupancy_takes_its_limits_from_the_device_profile(timed, lw):
    shutil.copytree(timed.folder, lw.folder, dirs_exist_ok=True)
    lw.write("device.json", json.dumps({
        "kind": "loopwright-device", "format": 1, "name": "a made-up GPU", "measured": "",
        "figures": {"processor_registers": 131072, "processor_blocks": 5, "processor_shared_bytes": 8192}}))
    lw("import", "device.json")
    page = prose(shown(lw, "kernels", "--tier", "expert", "--loop", SITE, "steps.c"))
    assert "holds 5 blocks of this kernel" in page and "its registers 6, its shared memory 8 and its slots 5" in page


@pytest.mark.nvcc
def test_nvcc_gives_the_registers_until_the_kernel_changes(lw):
    lw.write("steps.c", STEPS_SOURCE)
    words = "kernels", "--tier", "expert", "steps.c"
    assert prose(shown(lw, *words)).count("Only the compiler knows") == 2
    lw("kernels", "--compile", "--arch", "sm_80", "steps.c")
    counts = re.findall(r"registers a thread (\d+) from nvcc, for sm_80", prose(shown(lw, *words)))
    assert len(counts) == 2 and all(4 <= int(count) <= 255 for count in counts)
    lw.write("steps.c", STEPS_SOURCE.replace("0.5", "0.25"))
    assert "from nvcc" not in shown(lw, *words)


# ---- Limits ----

def chief_limit(lw, declarations, loop):
    lw.write("k.c", f"""#include <math.h>
        int puts(const char *); {declarations}
        int main(void) {{ for (int t = 0; t < 100000; t++) {{
            {loop}
            if (t == 77) puts("");
        }} return a[1] > 0; }}""")
    return prose(shown(lw, "kernels", "--loop", "k.c:4", "k.c"))


@pytest.mark.parametrize("limit, lesson, declarations, loop", [
    ("memory bandwidth", "roofline", "double a[1 << 24], b[1 << 24];",
     "for (int i = 0; i < 1 << 24; i++) a[i] += b[i];"),
    ("arithmetic", "roofline", "double a[1 << 22];",
     "for (int i = 0; i < 1 << 22; i++) a[i] = pow(sin(a[i]), cos(a[i])) + exp(tan(a[i])) + atan2(log(a[i]), 3);"),
    ("launch overhead", "launch-overhead", "double a[20000];", "for (int i = 0; i < 20000; i++) a[i] = sin(a[i]);"),
    ("too few threads", "occupancy", "double a[500];",
     "for (int i = 0; i < 500; i++) for (int k = 0; k < 9000; k++) a[i] = sin(a[i]);"),
    ("uncoalesced access", "coalescing", "double a[1 << 26];",
     "for (int i = 0; i < 1 << 20; i++) a[64 * i] += a[64 * i + 1] * a[64 * i + 2] + a[64 * i + 3];"),
    ("atomics", "atomics", "double a[4]; int k[1 << 22];", "for (int i = 0; i < 1 << 22; i++) a[k[i]] += sin(i);"),
])
def test_the_chief_limit_is_named_with_its_lesson(lw, limit, lesson, declarations, loop):
    found = re.search(r"Chiefly (.*?)\..*?\[([a-z-]+)\]", chief_limit(lw, declarations, loop))
    assert found.groups() == (limit, lesson)


@pytest.mark.parametrize("test, diverges", [("v > 1", True), ("t > 1", False)])
def test_only_a_test_that_differs_between_threads_diverges(lw, test, diverges):
    loop = f"for (int i = 0; i < 1 << 22; i++) {{ double v = a[i];\nif ({test}) a[i] = sin(v); }}"
    assert ("different ways at line 5," in chief_limit(lw, "double a[1 << 22];", loop)) == diverges
