"""Plug-ins: the API as version 1 promised it, the example, and each way in which a plug-in can be wrong."""

import json
import re

import pytest
from conftest import EXAMPLES, INPUTS, ROOT, assert_same_output, run
from screens import screen_fixture  # noqa: F401

HEADERS = ROOT / "advisors" / "plugins" / "include"
VERSION_1 = INPUTS / "plugins" / "version1"

SAMPLE = """#define HALF 0.5
static float a[100], b[100];
static float twice(float x) { return x + x; }
int main(void)
{
    for (int i = 0; i < 100; i++)
        a[i] = HALF * twice(b[i]);
    int k = 1;
    do {
        if (k > 50) break;
        while (k % 7) { b[k] += b[k - 1]; k++; }
    } while (++k < 90);
    return a[3] > b[3];
}
"""

PASS = "static void pass(const lw_api *api, const lw_api_loop *loop, void *data) {{ {} }}\n"
START = 'static void start(const lw_api *api) {{ api->add_advisor(pass, NULL); {} }}\nLW_PLUGIN("{}", start);\n'
INCLUDES = "".join(f"#include <{name}.h>\n" for name in ("loopwright/plugin", "stdio", "stdlib", "string", "unistd"))
LESSON = 'api->add_lesson("my-idea", "# My idea\\n\\nText.");'


def build(source, library, headers=HEADERS, *flags):
    run("cc", "-shared", "-fPIC", "-I", headers, source, "-o", library, *flags)
    return library


def plugin(lw, each_loop="", start=LESSON, name="mine", file=None):
    file = file or name
    source = lw.write(f"plugins/{file}.c", INCLUDES + PASS.format(each_loop) + START.format(start, name))
    return build(source, lw.folder / f"{file}.so").name


def analyze(lw, *plugins, source="sample.c"):
    return json.loads(lw("analyze", "--json", *(f"--plugin={each}" for each in plugins), source).stdout)["loops"]


def facts(loop):
    return {fact["name"]: fact["value"] for fact in loop["facts"]}


@pytest.fixture(autouse=True)
def sample(lw):
    lw.write("sample.c", SAMPLE)


@pytest.fixture(scope="module")
def precision(tmp_path_factory):
    return build(EXAMPLES / "plugin" / "precision.c", tmp_path_factory.mktemp("plugin") / "precision.so", HEADERS,
                 "-Wall", "-Wextra", "-Werror")


# ---- The API ----


def test_a_plugin_built_against_version_1_gets_the_same_answers(lw):
    tour = INPUTS / "plugins" / "tour.c"
    functions = re.findall(r"\(\*(\w+)\)\(", (VERSION_1 / "loopwright" / "plugin.h").read_text())
    assert [name for name in functions if f"->{name}(" not in tour.read_text()] == ["lw_api_pass", "start"]
    first, outer, inner = analyze(lw, build(tour, lw.folder / "tour.so", VERSION_1))
    assert facts(first) == {
        "loop": "sample.c:6:5 in main, sample.c:6, outer none, parallel, reason none, 1, its data",
        "plan": f"0 {first['estimate']['host_seconds']:.4g}",
        "tree": "6(3(4i(33=0)) 40<(32i 33=100) 39++(32i) "
                "2(41=(37(32a 32i) 45(40*(34=0.5 45(43twice(36twice 37(32b 32i))))))))",
        "accesses": "reads b b[i]; writes a a[i];",
        "type": "float[100]: kind 4, 400 bytes, of float",
        "callee": "1(11return(40+(32x 32x)))",
        "constant": "HALF 1 1",
        "edits": "111100",
    }
    assert facts(outer)["tree"].startswith("8(1(5(40>(32k 33=50) 11break(_) _) 7(40%(32k 33=7) 1(2(41+=(37(32b ")
    assert f"outer sample.c:9:5, {inner['verdict']}, reason {inner['reasons'][0]['id']}," in facts(inner)["loop"]
    assert outer["advice"][-1]["id"] == "tour-idea" and outer["advice"][-1]["changes_results"]
    assert first["advice"][0]["line"] == 7
    diff = lw("apply", "--plugin", "tour.so", "tour-edit", "sample.c:6", "sample.c").stdout
    assert "+        a[i] = HALF * A(B(thrice(1))b)a;" in diff


def test_the_header_only_adds_to_version_1(lw):
    def declarations(folder):
        text = re.sub(r"/\*.*?\*/", "", (folder / "loopwright" / "plugin.h").read_text(), flags=re.DOTALL)
        table = re.search(r"struct lw_api \{(.*?)\};", text, re.DOTALL)[1]
        entry = re.search(r"struct \{([^}]*)\} lw_api_plugin;", text)[1]
        version = int(re.search(r"#define LW_API_VERSION (\d+)", text)[1])
        return "".join(table.split()), "".join(entry.split()), set(re.findall(r"LW_API_\w+ = \d+", text)), version

    old, new = declarations(VERSION_1), declarations(HEADERS)
    assert new[0].startswith(old[0]) and new[1].startswith(old[1]) and new[2] >= old[2]
    assert new[:3] == old[:3] or new[3] > old[3], "an addition must raise LW_API_VERSION"


@pytest.mark.parametrize("compiler", [("cc", "-std=c99"), ("c++", "-x", "c++")])
def test_the_header_stands_alone(lw, compiler):
    source = lw.write("least.c", "#include <loopwright/plugin.h>\nstatic void start(const lw_api *api) { (void)api; }\n"
                                 'LW_PLUGIN("least", start);\n')
    run(*compiler, "-pedantic", "-Wall", "-Wextra", "-Werror", "-fvisibility=hidden", "-shared", "-fPIC", "-I", HEADERS,
        source, "-o", lw.folder / "least.so")
    assert analyze(lw, "least.so") == analyze(lw)


def test_a_plugin_reads_the_facts_of_one_named_before_it(lw):
    writer = plugin(lw, 'api->record(loop, "size", "old"); api->record(loop, "size", "9");', "", "writer")
    reader = plugin(lw, 'api->record(loop, "seen", api->fact(loop, "writer", "size"));', "", "reader")
    assert analyze(lw, writer, reader)[0]["facts"] == [{"plugin": "writer", "name": "size", "value": "9"},
                                                       {"plugin": "reader", "name": "seen", "value": "9"}]
    assert facts(analyze(lw, reader, writer)[0])["seen"] == ""


# ---- What a plug-in cannot do ----


def test_a_plugin_that_overwrites_the_loops_changes_no_verdict_and_no_port(lw):
    wild = plugin(lw, 'memset((void *)loop, 0, 128); puts("noise"); fflush(stdout); fputs("noise", stderr);')
    assert analyze(lw, wild) == analyze(lw)
    lw("port", "--all", "-o", "plain", "sample.c")
    assert "noise" not in lw("port", "--all", "-o", "other", "--plugin", wild, "sample.c").stderr
    run("diff", "-r", "plain/src", "other/src", cwd=lw.folder)


def test_a_plugin_is_loaded_only_when_named(lw):
    name = plugin(lw, start='fclose(fopen("loaded", "w"));')
    lw("analyze", "--plugin", name, "sample.c")
    (lw.folder / "loaded").unlink()
    lw("analyze", "sample.c")
    lw("--complete", "explain", "--plugin", name, "")
    assert not (lw.folder / "loaded").exists()
    (lw.folder / "lib").mkdir()
    (lw.folder / name).rename(lw.folder / "lib" / name)
    done = lw("analyze", "--plugin", name, "sample.c", env={"LD_LIBRARY_PATH": str(lw.folder / "lib")}, status=2)
    assert "no folder is searched" in done.stderr


def test_its_text_stays_text(lw):
    text = r'"\033[2J</script>%s\n\xff sample.c:1:1: parallel"'
    name = plugin(lw, f'api->advise(loop, "my-idea", NULL, {text}); api->record(loop, "note", {text});',
                  r'api->add_lesson("my-idea", "# \033[2J</script>\n\n\033]0;title\a <b>bold</b>");')
    for arguments in (["analyze", "sample.c"], ["explain", "sample.c:6", "sample.c"], ["explain", "my-idea"]):
        shown = lw(*arguments, "--plugin", name).stdout
        assert "^[[2J</script>" in shown and "\x1b" not in shown
    assert analyze(lw, name)[0]["advice"][0]["message"].startswith("From the plug-in mine: \x1b[2J</script>%s \ufffd s")
    lw("report", "-o", "report.html", "--plugin", name, "sample.c")
    page = (lw.folder / "report.html").read_text()
    assert "[2J&lt;/script&gt;" in page and "[2J</script>" not in page and "<b>bold" not in page


ADVISE = 'api->advise(loop, "my-idea", NULL, "Do.")'


@pytest.mark.parametrize("each_loop, start, expected", [
    ("", 'api->add_lesson("scan", "# Mine");', "there is a lesson `scan` already"),
    ("", LESSON + LESSON, "there is a lesson `my-idea` already"),
    ("", 'api->add_lesson("My idea", "# Mine");', "lower-case words"),
    ("", 'api->add_lesson("my-idea", NULL);', "begin with `# `"),
    ("", 'api->fail("no licence server");', "it says: no licence server"),
    ("", "exit(0);", "ended its process while starting"),
    (ADVISE + ";", "", "`my-idea` has no lesson"),
    ('api->advise(loop, "scan", NULL, "Do.");', LESSON, "`scan` has no lesson of its own"),
    (f"{ADVISE}; {ADVISE};", LESSON, "twice on the loop at sample.c:6:5"),
    (f'lw_api_advice *it = {ADVISE}; api->changes_results(it); api->replace(it, api->loop_node(loop), ";");', LESSON,
     "may have no rewrite"),
    (LESSON, "", "calls add_lesson after its start function"),
    ('api->record(loop, "A fact", "");', "", "cannot be a fact's name"),
    ('if (api->outer_loop(loop)) { fputs("last words", stderr); abort(); }', "",
     "crashed (Aborted) on the loop at sample.c:11:9; correct it, or leave out its --plugin\nIt printed:\nlast words"),
    ("ualarm(1000, 0); pause();", "", "took over 60 s on the loop at sample.c:6:5"),
])
def test_a_faulty_plugin_is_named_with_its_fault(lw, each_loop, start, expected):
    done = lw("analyze", "--plugin", plugin(lw, each_loop, start), "sample.c", status=2)
    assert done.stderr.startswith("loopwright: plug-in mine.so: ") and expected in done.stderr
    assert done.stdout == ""


def test_files_that_are_no_plugin_or_clash_are_refused(lw):
    def refusal(*plugins):
        return lw("analyze", *(f"--plugin={each}" for each in plugins), "sample.c", status=2).stderr

    newer = lw.write("newer.c", '#include <loopwright/plugin.h>\nconst unsigned lw_plugin = LW_API_VERSION + 1;\n')
    assert "No such file" in refusal("absent.so")
    assert "not a file" in refusal(".")
    assert "cannot be loaded" in refusal("sample.c")
    assert "no LW_PLUGIN" in refusal(build(lw.folder / "sample.c", lw.folder / "library.so"))
    assert "install a newer loopwright" in refusal(build(newer, lw.folder / "newer.so"))
    assert "cannot be its name" in refusal(plugin(lw, name="My own", file="spaced"))
    assert "is also that of mine.so" in refusal(plugin(lw), plugin(lw, file="copy"))
    assert "the same id as one of the plug-in mine" in refusal("mine.so", plugin(lw, name="other"))


# ---- The example ----

FLOATS = """#include <math.h>
#include <stdio.h>
#define THIRD (1.0 / 3.0)
#define GAIN 2.5
#define SCALE(x) (0.25 * (x))
static float v[64], w[64];
static double d[64];
int main(void)
{
    for (int i = 0; i < 64; i++) {
        w[i] = i + 1;
        %s
    }
    printf("%%.7g\\n", v[9]);
}
"""


@pytest.mark.parametrize("statement, operations, rewritten", [
    ("v[i] = 0.5 * w[i] / sqrt(1. + w[i] * w[i]);", 4, "v[i] = 0.5f * w[i] / sqrtf(1.f + w[i] * w[i]);"),
    ("v[i] += -1e-3 * pow(w[i], 2); /* \xe9t\xe9 */", 3, "v[i] += -1e-3f * powf(w[i], 2); /* \xe9t\xe9 */"),
    ("float t = (float)(GAIN * w[i]); v[i] = t;", 1, "float t = (float)((float)GAIN * w[i]); v[i] = t;"),
    ("v[i] = THIRD * w[i];", 2, None),
    ("v[i] = SCALE(w[i]);", 1, None),
    ("v[i] = 0.5f * w[i];", 0, None),
    ("v[i] = 0.5 * w[i] + d[i];", 0, None),
    ("v[i] = 0.5 * (double)w[i];", 0, None),
    ("v[i] = 1e-50 * w[i] * 1e50;", 0, None),
    ("d[i] = 0.5 * w[i];", 0, None),
])
def test_the_example_keeps_floats_in_float(lw, precision, statement, operations, rewritten):
    def output():
        run("cc", "floats.c", "-lm", cwd=lw.folder)
        return run(lw.folder / "a.out").stdout

    def encoded(text):
        return (FLOATS % text).replace("\n", "\r\n").encode("latin-1")

    path = lw.write("floats.c", encoded(statement))
    loop = analyze(lw, precision, source="floats.c")[0]
    assert facts(loop) == ({"promoted-operations": str(operations)} if operations else {})
    assert [(each["plugin"], each["can_apply"]) for each in loop["advice"]] == [
        ("precision", bool(rewritten))] * bool(operations)
    if operations and not rewritten:
        assert f"such as {statement[7:12]}, is left to you" in loop["advice"][0]["message"]
    if rewritten:
        before = output()
        done = lw("apply", "--write", "--plugin", precision, "double-promotion", "floats.c:10", "floats.c")
        assert "not proven" in done.stderr
        assert path.read_bytes() == encoded(rewritten)
        assert_same_output(before, output())


def test_every_view_shows_a_plugins_advice_and_lesson(lw, precision):
    lw.write("floats.c", FLOATS % "v[i] = 0.5 * w[i];")
    lw("report", "-o", "report.md", "--plugin", precision, "floats.c")
    views = [lw(*command, "--plugin", precision, "floats.c").stdout
             for command in ([], ["analyze"], ["explain", "floats.c:10"])]
    for shown in (*views, (lw.folder / "report.md").read_text().replace("\\", "")):
        shown = " ".join(shown.split())
        assert "From the plug-in precision, on line 12 (rewrite not proven by loopwright): 1 operation on" in shown
        assert "promoted-operations" in shown
    assert "double-promotion" in lw("explain", "--plugin", precision).stdout
    assert "from the plug-in precision" in lw("explain", "double-promotion", "--plugin", precision).stdout
    lw("explain", "double-promotion", status=2)


def test_the_screen_shows_a_plugins_advice_and_applies_it(lw, screen, precision):
    path = lw.write("floats.c", FLOATS % "v[i] = 0.5 * w[i];")
    screen.start("--plugin", precision, "floats.c", see=r"1 loop[\s\S]*From the plug-in precision")
    screen.press("2", see="Which loop to port")
    screen.press("G", see=r"^>  double-promotion[\s\S]*not proven")
    screen.press("L", see="One double constant")
    screen.press("Escape", see="Whether to rewrite")
    screen.press("Enter", see=r"has not\s+proven[\s\S]*Change your own files")
    screen.press("y", see="Applied")
    assert "0.5f * w[i]" in path.read_text()
    screen.leave()


def test_a_plugin_that_fails_leaves_the_terminal_restored(lw, screen):
    screen.start("--plugin", plugin(lw, "abort();"), "sample.c",
                 see=r"plug-in mine\.so: it crashed[\s\S]*restored, status 2")


def test_the_examples_lesson_shows_what_its_rewrite_does(lw, precision):
    shown = lw("explain", "double-promotion", "--plugin", precision).stdout
    before, after = re.findall(r"^    void damp.*?^    \}\n", shown, re.DOTALL | re.MULTILINE)
    path = lw.write("damp.c", "#include <math.h>\n" + before)
    lw("apply", "--write", "--plugin", precision, "double-promotion", "damp.c:4", "damp.c")
    assert path.read_text() == "#include <math.h>\n" + after


def test_the_manuals_plugin_works(lw):
    code = re.search(r"```c\n(.*?)```", (ROOT / "docs" / "plugins.md").read_text(), re.DOTALL)[1]
    library = build(lw.write("house.c", code), lw.folder / "house.so", HEADERS, "-Wall", "-Werror")
    assert [[each["id"] for each in loop["advice"] if each["plugin"]] for loop in analyze(lw, library)] == [
        [], ["use-for"], ["use-for"]]
