"""What `analyze` gives to other programs: gcc's form of line, and SARIF."""

import base64
import json
import re
from pathlib import Path
from urllib.parse import unquote_to_bytes, urljoin, urlparse

import pytest
from conftest import run

SOURCE = """\
#include <stdio.h>
enum { N = 9000000 };
double a[N], b[N];
void twice(int n, double *x) { for (int i = 0; i < n; i++) x[i] *= 2; }
int main(void)
{
    /* größer */ for (int i = 1; i < N; i++)
        /* → */ a[i] = a[i - 1] + b[i];
    for (int i = 0; i < N; i++)
        b[i] = b[0] + i;
    for (int j = 0; j < 3; j++)
        for (int k = 0; k < 3; k++)
            printf("{%g}\\n", a[j] + b[k]);
    for (int i = 0; i < 900; i++)
        twice(900, a + 900 * i);
}
"""
CHAIN, PEEL, PRINT = 7, 9, 11


@pytest.mark.parametrize("tier", ["novice", "intermediate", "expert"])
def test_only_real_places_look_like_places(lw, tier):
    lw.write("my dir/a.c", SOURCE)
    lw("decisions", "accept", "a.c:14", "my dir/a.c")
    lines = lw("analyze", "--tier", tier, "my dir/a.c").stdout.splitlines()
    places = [line for line in lines if re.search(r":\d+:", line)]
    assert all(re.match(r"my dir/a\.c:\d+:\d+: (note|warning): ", line) for line in places)
    loops = {int(line.split(":")[1]): line.split(": ")[1:3] for line in places if " for (" in line}
    assert len(loops) == 6
    assert (loops[CHAIN], loops[PRINT]) == (["warning", "serial"], ["note", "serial"]), "only a costly loop warns"


def test_the_outcome_is_first_and_nothing_is_said_twice(lw):
    text = lw("analyze", lw.write("a.c", SOURCE).name).stdout
    assert text.index("6 loops") < text.index("Costly loops") < text.index("a.c:4:")
    assert re.search(rf"serial  a\.c:{CHAIN} in main \[flow-dependence\]", text)
    assert text.count("printf does input or output") == 1
    assert text.splitlines()[-1].startswith("Next: ")


def sarif(lw, *words, status=0):
    log = json.loads(lw("analyze", "--sarif", *words, status=status).stdout)
    assert log["version"] == "2.1.0"
    only, = log["runs"]
    assert all(only["tool"]["driver"]["rules"][each["ruleIndex"]]["id"] == each["ruleId"] for each in only["results"])
    return only


def result_of(log, rule):
    return next(each for each in log["results"] if each["ruleId"] == rule)


def file_of(log, artifact):
    base = log["originalUriBaseIds"][artifact["uriBaseId"]]["uri"] if "uriBaseId" in artifact else ""
    uri = urlparse(urljoin(base, artifact["uri"]))
    assert uri.scheme == "file" and re.fullmatch(r"[\w/%.~:-]+", artifact["uri"], re.ASCII)
    return Path(unquote_to_bytes(uri.path).decode(errors="surrogateescape"))


def span_of(text, region):
    lines = text.splitlines(keepends=True)
    return (len("".join(lines[:region[f"{end}Line"] - 1])) + region[f"{end}Column"] - 1 for end in ("start", "end"))


def text_at(log, location):
    text = file_of(log, location["physicalLocation"]["artifactLocation"]).read_bytes().decode("utf-8-sig")
    start, end = span_of(text, location["physicalLocation"]["region"])
    return text[start:end]


@pytest.mark.parametrize("name", ["a.c", "x:y #1/50% é\udcff.c", "../outside.c"])
def test_a_result_marks_its_loop_and_the_two_accesses(lw, name):
    lw.folder = lw.folder / "within"
    lw.folder.mkdir()
    lw.write(name, "\ufeff" + SOURCE)
    log = sarif(lw, name)
    result = result_of(log, "flow-dependence")
    assert (result["level"], result["properties"]["verdict"]) == ("warning", "serial")
    assert text_at(log, result["locations"][0]) == "for (int i = 1; i < N; i++)"
    assert [(text_at(log, each), each["message"]["text"]) for each in result["relatedLocations"][1:]] == [
        ("a[i]", "First, i = 1 writes a[1] here."), ("a[i - 1]", "Then, i = 2 reads a[1] here.")]
    assert sum("verdict" in each.get("properties", {}) for each in log["results"]) == 6


def test_a_rule_is_its_lesson(lw):
    log = sarif(lw, lw.write("a.c", SOURCE))
    for rule in log["tool"]["driver"]["rules"]:
        assert lw("explain", rule["id"]).stdout.startswith(rule["shortDescription"]["text"])
        assert "## " in rule["help"]["markdown"]


@pytest.mark.parametrize("source", [SOURCE.encode(), SOURCE.replace("\n", "\r\n").encode(),
                                    SOURCE.encode("latin-1", "replace")], ids=["utf-8", "crlf", "latin-1"])
def test_a_fix_makes_the_change_that_apply_makes(lw, source):
    path = lw.write("a.c", source)
    change, = result_of(sarif(lw, "a.c"), "peeling")["fixes"][0]["artifactChanges"]
    (region, content), = ((each["deletedRegion"], each["insertedContent"]) for each in change["replacements"])
    if "binary" in content:
        start, end = region["byteOffset"], region["byteOffset"] + region["byteLength"]
        fixed = source[:start] + base64.b64decode(content["binary"]) + source[end:]
    else:
        start, end = span_of(source.decode(), region)
        fixed = (source.decode()[:start] + content["text"] + source.decode()[end:]).encode()
    lw("apply", "--write", "peeling", f"a.c:{PEEL}", "a.c")
    assert fixed == path.read_bytes() != source
    run("cc", "-fsyntax-only", path)


def test_an_error_is_a_result_too(lw):
    lw.write("a.c", "int f(void) {\n  /* é */ return 1 +;\n}\n")
    log = sarif(lw, "a.c", "absent.c", status=2)
    assert log["invocations"] == [{"executionSuccessful": False}]
    assert [each["level"] for each in log["results"]] == ["error", "error"]
    region = result_of(log, "syntax-error")["locations"][0]["physicalLocation"]["region"]
    assert (region["startLine"], region["startColumn"]) == (2, 21)
    assert "not both" in lw("analyze", "--json", "--sarif", "a.c", status=2).stderr
