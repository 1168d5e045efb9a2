"""`check`, its fixes, and directives as assumptions."""

import json
import re
import sys

import pytest
from conftest import CASES, INPUTS, PROGRAM, ROOT, run

IDS = re.findall(r'#define LW_CHECK_\w+ "([a-z-]+)"', (ROOT / "analyses" / "directives" / "ids.h").read_text())
FIXABLE = {"missing-private", "missing-firstprivate", "missing-lastprivate", "missing-reduction", "wrong-reduction",
           "missing-atomic", "missing-data", "wrong-direction", "stale-data", "short-section", "missing-wait"}
SHIFT = """double a[100];
void shift(void)
{
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (int i = 1; i < 100; i++)
        a[i] = a[i - 1];
}
"""
SCATTER = """void scatter(int n, const int *restrict where, double *restrict a)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[where[i] * where[i]] = i;
#pragma omp parallel for
    for (int i = 1; i < n; i++)
        a[i] = a[i - 1];
    for (int i = 0; i < n; i++)
        a[where[i] * where[i]] = i;
}
"""


def findings(lw, *words):
    done = lw("check", "--json", *words, status=None)
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(each["severity"] == "error" for each in found), done.stderr
    return found


@pytest.mark.parametrize("path", sorted((INPUTS / "check").glob("*.c")), ids=lambda path: path.stem)
def test_it_finds_what_the_comments_say_and_no_more(lw, path):
    expected = {(number, *found) for number, line in enumerate(path.read_text().split("\n"), 1)
                for found in re.findall(r"/\* (error|warning|note) ([a-z-]+) \*/", line)}
    found = findings(lw, path)
    assert {(each["line"], each["severity"], each["id"]) for each in found} == expected
    assert all(each["witness"] for each in found if each["severity"] == "error" and each["id"] != "bad-directive")
    assert list(lw.folder.iterdir()) == []


@pytest.mark.parametrize("name", IDS)
def test_a_lesson_shows_its_mistake_and_the_cure(lw, name):
    page = (ROOT / "advisors" / "lessons" / "pages" / f"{name}.md").read_text()
    before, after = (f"#include <math.h>\n{code}" for code in re.findall(r"```c\n(.*?)```", page, re.DOTALL))
    path = lw.write("before.c", before)
    [finding] = findings(lw, "before.c")
    assert finding["id"] == name
    assert bool(finding["fix"] and finding["fix"]["applicable"]) == (name in FIXABLE)
    if name in FIXABLE:
        lw("apply", "--write", name, f"before.c:{finding['line']}", "before.c")
        assert path.read_text().split() == after.split()
    assert findings(lw, lw.write("after.c", after)) == []


def test_a_fix_keeps_the_rest_of_its_clause(lw):
    path = lw.write("a.c", "#define N n\nvoid f(int n, double *restrict a, double *restrict b)\n{\n"
                           "#pragma acc parallel loop \\\n copyin(a[0:N], b[0:N]) // why\n"
                           "    for (int i = 0; i < n; i++)\n        a[i] += b[i];\n}\n")
    assert "there is no" in lw("apply", "wrong-direction", "a.c:5", "a.c", status=2).stderr
    lw("apply", "--write", "wrong-direction", "a.c:4", "a.c")
    assert " copyin(b[0:N]) copy(a[0:N]) // why\n" in path.read_text()


SWAPPED = """#include <stdio.h>
#include <stdlib.h>
#define ALL (n + 2)
static void show(const double *x) { printf("%%g\\n", x[1]); }
int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 9;
    double *u = calloc(ALL, sizeof *u), *v = calloc(ALL, sizeof *v);
#pragma acc data copy(u[0:ALL], v[0:%s])
    for (int t = 0; t < 4; t++) {
#pragma acc parallel loop
        for (int i = 0; i < n + 2; i++)
            v[i] = u[i] + i;
        double *old = u;
        u = v;
        v = old;
        %s
    }
    show(u);
}
"""


@pytest.mark.parametrize("length, host, name, cure", [
    ("ALL", "if (t % 2) { show(u); }", "stale-data", "{ #pragma acc update self(u[0:ALL]) show(u); }"),
    ("ALL", "for (int i = 0; i < n; i++) { show(u); }", "stale-data", "#pragma acc update self(u[0:ALL]) for (int i"),
    ("ALL", "for (int i = 0; i < ALL; i++) u[i] = t;", "stale-data", "update device(u[0:ALL]) #pragma acc parallel"),
    ("ALL", "u[0] = 1; show(u);", "stale-data", None),
    ("ALL", "{ int n = 0; show(u); }", "stale-data", None),
    ("n", "", "short-section", "v[0:n + 2]"),
    ("ALL - 3", "", "short-section", "v[0:ALL]"),
    ("n / 2", "", "short-section", None),
])
def test_data_are_fixed_only_where_that_is_sure_to_cure_them(lw, length, host, name, cure):
    path = lw.write("a.c", SWAPPED % (length, host))
    before = [each for each in findings(lw, "a.c") if each["id"] == name]
    fixable = [each["line"] for each in before if each["fix"] and each["fix"]["applicable"]]
    assert before and bool(fixable) == bool(cure)
    if cure:
        lw("apply", "--write", name, f"a.c:{fixable[0]}", "a.c")
        assert cure in " ".join(path.read_text().split())
        # What the host writes in the last round is still buried when the region ends.
        assert [each["line"] for each in findings(lw, "a.c")] == ([4] if "device" in cure else [])


@pytest.mark.parametrize("second, severity", [("present(a[0:9])", "error"), ("", "warning")])
def test_an_unnamed_pointer_is_an_error_where_the_other_directives_name_theirs(lw, second, severity):
    loops = "".join(f"#pragma acc parallel loop {clause}\nfor (int i = 0; i < 9; i++) a[i] = i;\n"
                    for clause in ("present(a[0:9])", second, "present(a[0:9])", ""))
    lw.write("a.c", f"double all[9];\nvoid f(double *a) {{\n{loops}}}\n"
                    "int main(void) {\n#pragma acc data copy(all)\nf(all);\n}\n")
    assert {(each["id"], each["severity"]) for each in findings(lw, "a.c")} == {("missing-data", severity)}


def test_the_users_flags_decide_which_directives_there_are(lw):
    lw.write("a.c", SHIFT)
    assert "No OpenMP or OpenACC directive" in lw("check", "a.c").stdout
    lines = lw("check", "a.c", "--", "-fopenmp", status=1).stdout.splitlines()
    assert re.fullmatch(r"a\.c:5:1: error: .* \[directive-race\]", lines[0])
    assert lines[1:3] == ["a.c:8:9: note: i = 1 writes a[1] here", "a.c:8:16: note: i = 2 reads it here"]
    [result] = json.loads(lw("check", "--sarif", "a.c", "--", "-fopenmp", status=1).stdout)["runs"][0]["results"]
    assert (result["ruleId"], result["level"], len(result["relatedLocations"])) == ("directive-race", "error", 2)


def test_a_header_and_renumbered_lines_keep_their_places(lw):
    lw.write("shift.h", "#line 500\n" + SHIFT.replace("void shift", "static void shift"))
    files = [lw.write(f"{name}.c", f'#include "shift.h"\nvoid {name}(void) {{ shift(); }}\n').name for name in "fg"]
    assert [(each["file"].split("/")[-1], each["line"]) for each in findings(lw, *files, "--", "-fopenmp")] == [
        ("shift.h", 6)]


def test_a_directive_is_an_assumption_only_on_the_users_word(lw):
    lw.write("a.c", SCATTER)
    plain = lw("analyze", "--json", "a.c")
    assert re.search(r"a\.c:3:1: note: .*--trust-directives", plain.stderr)
    assert re.search(r"a\.c:6:1: warning: `omp parallel for` is wrong here", plain.stderr)
    assert "ASSUMED" not in plain.stdout
    loops = json.loads(lw("analyze", "--json", "--trust-directives", "a.c").stdout)["loops"]
    assert [(loop["verdict"], "ASSUMED" in json.dumps(loop)) for loop in loops] == [
        ("unknown", True), ("serial", False), ("unknown", False)]


@pytest.mark.parametrize("target", ["openacc", "openmp", "openmp-threads"])
@pytest.mark.parametrize("name", ["globals", "host-between", "live-out", "overlap", "structs"])
def test_a_port_has_no_error(lw, name, target):
    port = lw.port(CASES / f"{name}.c", options=("--all", "--target", target))
    assert not re.search(r"^No OpenMP", lw("check", port.folder / "src" / f"{name}.c").stdout)


@pytest.mark.long
def test_the_defects_of_mutated_ports_are_found():
    """OpenACC's emulation has one thread, so which mutants are defects does not depend on timing."""
    done = run(sys.executable, ROOT / "testsuite" / "benchmarks" / "check_mutations.py", "--sample", 12,
               "--target", "openacc", CASES / "flat-index.c", CASES / "jacobi-swap.c",
               env={"LOOPWRIGHT": str(PROGRAM)})
    assert int(re.search(r"^all +(\d+) found", done.stdout, re.MULTILINE)[1]) > 0


def test_a_loop_that_the_inputs_leave_empty_makes_no_data_stale(lw):
    """The if clause fails just when there is nothing to do. With `n > 3`, the host does write."""
    text = """#include <stdio.h>
double a[50];
static void fill(int n) {
#pragma acc parallel loop present(a) if(n > %d)
    for (int i = 2; i < n; i++) a[i] = i;
}
int main(int argc, char **argv) {
#pragma acc data copy(a)
    fill(%d + (argc > 1));
    printf("%%g", a[2]);
}
"""
    assert findings(lw, lw.write("empty.c", text % (2, 1))) == []
    assert [each["severity"] for each in findings(lw, lw.write("short.c", text % (3, 2)))] == ["error"]
