"""Every id has a lesson, and the code in each lesson gets the verdicts that it claims.

A claim is a comment on a loop's line: `/* VERDICT */`, `/* VERDICT: ID */` or `/* [ID] */`. The id is one of the
loop's reasons, its decision or a piece of its advice.
"""

import re

import pytest
from conftest import ROOT

PAGES = sorted((ROOT / "advisors" / "lessons" / "pages").glob("*.md"))
ID_HEADERS = ["analyses/loops/reasons.h", "advisors/ids.h", "src/front/ids.h"]
PRELUDE = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
CLAIM = re.compile(r"/\* (parallel|reduction|guarded|serial|unknown)?(?:(?:: |\[)([a-z-]+)\]?)? \*/")
# A small piece of code cannot bring these about. test_commands.py does so for the first two, with options.
WITHOUT_OWN_CLAIM = {"not-chosen", "dropped", "budget", "reading-files"}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)


def test_every_id_has_a_lesson_and_every_page_is_built_in(lw):
    ids = {name for header in ID_HEADERS
           for name in re.findall(r'#define LW_\w+ "([a-z-]+)"', (ROOT / header).read_text())}
    listed = {line.split()[0] for line in lw("explain").stdout.splitlines() if line.startswith("  ")}
    assert len(ids) > 40
    assert listed == {page.stem for page in PAGES}
    for name in ids - listed:
        assert f"`{name}`" in lw("explain", name).stdout


@each_page
def test_lesson(lw, page):
    text = page.read_text()
    shown = lw("explain", page.stem).stdout.splitlines()
    assert [line for line in shown if line in ("Before", "After", "When it does not apply")] == [
        "Before", "After", "When it does not apply"]
    for paragraph in re.findall(r"\b[Ss]ee\s+(`.*?)\.", text, re.DOTALL):
        for other in re.findall(r"`([^`]*)`", paragraph):
            assert page.with_stem(other).exists()

    claimed = set()
    for code in re.findall(r"```c\n(.*?)```", text, re.DOTALL):
        source = PRELUDE + code
        loops = lw.analyze(source, status=2 if "compile-error" in code else 0)
        claims = [(number, found) for number, line in enumerate(source.split("\n"), 1) if (found := CLAIM.search(line))]
        assert claims
        for number, (verdict, name) in ((number, found.groups()) for number, found in claims):
            loop = loops.at(number)
            ids = [each["id"] for each in [*loop["reasons"], loop["decision"], *loop["advice"]]]
            assert verdict in (None, loop["verdict"]), (ids, code)
            assert name is None or name in ids, code
            claimed |= {verdict, name}
    assert page.stem in claimed | WITHOUT_OWN_CLAIM
