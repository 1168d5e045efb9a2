"""What loopwright takes as input: folders, builds and flags, and what it says of bad files."""

import json
import shutil

import pytest
from conftest import CASES, run

SCALE = "void scale(int n, double *a)\n{\n\tfor (int i = 0; i < n; i++) /* caf@ */\n\t\ta[i] *= 2;\n}\n"
NEEDS_FLAGS = '#include "sizes.h"\ndouble a[N];\nint main(void)\n{\n    for (int i = 0; i < N; i++) a[i] = STEP;\n}\n'
needs_bear = pytest.mark.skipif(not shutil.which("bear"), reason="needs bear, which is not on PATH")


def loops(lw, *words, status=0, **options):
    done = lw("analyze", "--json", *words, status=status, **options)
    return [(loop["file"], loop["line"], loop["verdict"]) for loop in json.loads(done.stdout)["loops"]], done.stderr


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(("name", "text"), [
    ("crlf.c", SCALE.replace("\n", "\r\n").encode()),
    ("bom.c", b"\xef\xbb\xbf" + SCALE.encode()),
    ("latin.c", SCALE.replace("@", "\xe9").encode("latin-1")),
    ("unended.c", SCALE.rstrip().encode()),
    ("a folder/it's \"odd\" $x.c", SCALE.encode()),
    ("@at.c", SCALE.encode()),
])
def test_a_file_s_form_changes_nothing(lw, name, text):
    lw.write(name, text)
    assert loops(lw, name) == ([(name, 3, "parallel")], "")


@pytest.mark.parametrize(("name", "text", "words"), [
    ("a.cpp", "int x;", "C++"),
    ("a.c", "#include <iostream>\nint main() { std::cout << 1; }\n", "C++"),
    ("a.f90", "program p\nend program\n", "Fortran"),
    ("a.c", "program p\nimplicit none\nend program\n", "Fortran"),
    ("a.c", b"\x7fELF\x02\x01\x00\x00", "binary"),
    ("a.c", "int x;".encode("utf-16"), "UTF-16"),
    ("a.c", "", "empty"),
    ("a.c", "void f(int n) {\n int g(void) { return n; }\n}", "a.c:2:14: error: a nested function"),
    ("a.c", "void f(int n) {\n struct { int a[n]; } s;\n}", "a.c:2:15: error: a variable-length array in a struct"),
    ("a.c", "int x;\nint y = ;\n", "a.c:2:9: error: expected expression"),
    ("a.c", '\n#include "absent.h"\n', "-I DIR"),
    ("a.c", "int f(int n) { return n" + " + n" * 3000 + "; }", "limit of 1000 levels"),
    ("a.c", "int f(int n) { return n" + " + n" * 500000 + "; }", "limit of 1000 levels"),
    ("a.c", "void f(int n) {" + "while (n) " * 50000 + "; }", "limit of 1000 levels"),
    ("a.c", "void f(void)" + "{" * 2000 + "}" * 2000, "limit of 1000 levels"),
], ids=lambda value: str(value)[:24])
def test_a_bad_file_is_named_and_costs_only_itself(lw, name, text, words):
    lw.write(name, text)
    lw.write("good.c", SCALE)
    found, errors = loops(lw, name, "good.c", status=2)
    assert found == [("good.c", 3, "parallel")]
    assert name in errors
    assert words in errors


def test_files_that_are_missing_or_too_large_are_refused(lw):
    with lw.write("large.c", " " * 10000).open("r+b") as large:
        large.truncate(65 << 20)
    errors = lw("analyze", "large.c", "absent.c", status=2).stderr
    assert "larger than the limit of 64 MiB" in errors
    assert "absent.c: error: cannot read it" in errors
    (lw.folder / "bare").mkdir()
    assert "no C source in bare" in lw("analyze", "bare", status=2).stderr


def test_bad_flags_are_named(lw):
    lw.write("a.c", SCALE)
    assert "[bad-flags]" in lw("analyze", "a.c", "--", "-std=c1066", status=2).stderr
    assert "name source files before `--`" in lw("analyze", "a.c", "--", "b.c", status=2).stderr


@pytest.mark.parametrize("before", ['#include "absent.h"\nreal carry;', "real carry;", "void carry_on(real *x) {}"])
def test_no_loop_that_lost_a_statement_is_parallel(lw, before):
    use = "carry_on(a);" if "carry_on" in before else "a[i] += carry; carry = a[i];"
    text = f"{before}\nvoid f(int n, double *a) {{\n for (int i = 0; i < n; i++) {{ a[i] = 1; {use} }}\n}}\n"
    assert lw.analyze(text, status=2).verdicts == ["unknown"]


def test_the_user_s_files_see_the_user_s_compiler(lw):
    if "__clang__" in run("cc", "-dM", "-E", "-xc", "/dev/null").stdout:
        pytest.skip("needs cc to be gcc")
    found = lw.analyze({
        "config.h": "#if defined __clang__ || __GNUC__ < 5\n#define BACK 0\n#else\n#define BACK 1\n#endif\n",
        "a.c": '#include <math.h>\n#include "config.h"\nvoid f(int n, double *a) {\n'
               "for (int i = 1; i < n; i++) a[i] = a[i - BACK];\n"
               "#ifdef __clang__\nfor (;;);\n#endif\n}\n"})
    assert found.verdicts == ["serial"]


def test_a_folder_gives_its_c_files_and_their_headers_once(lw):
    lw.write("code/inline.h", "static inline " + SCALE)
    lw.write("code/a.c", '#include "inline.h"\n#include "piece.c"\n')
    lw.write("code/piece.c", "void piece(double *a) { scale(1, a); for (int i = 0; i < 9; i++) a[i] = 0; }")
    lw.write("code/sub/b.c", '#include "../inline.h"\n')
    lw.write("code/empty.c", "")
    lw.write("code/solver.f90", "end\n")
    for skipped in ("code/.git/x.c", "code/port/src/a.c", "code/port/check/manifest"):
        lw.write(skipped, "not C")
    (lw.folder / "code/sub/again").symlink_to("..")
    found, notes = loops(lw, "code/")
    assert found == [("code/inline.h", 3, "parallel"), ("code/piece.c", 1, "parallel")]
    assert "solver.f90" in notes


def write_project(lw):
    lw.write("project/include dir/sizes.h", "#define N 100\n")
    lw.write("project/src/main.c", NEEDS_FLAGS)
    lw.write("project/src/unused.c", "not C")


@pytest.mark.parametrize("command", [
    {"command": "ccache gcc '-I../include dir' -DSTEP=a[0] -fipa-pta -MD -MF x.d -c ../src/main.c -o main.o"},
    {"arguments": ["gcc", "-I", "../include dir", "@flags", "-c", "../src/main.c"]},
])
def test_a_compilation_database_gives_files_and_flags(lw, command):
    write_project(lw)
    lw.write("project/build/flags", "-DSTEP=a[0]")
    entry = {"directory": str(lw.folder / "project/build"), "file": "../src/main.c", **command}
    lw.write("project/build/compile_commands.json", json.dumps([entry]))
    before = tree(lw.folder)
    for words in (["project/src/main.c", "-p", "project/build"], ["project/src", "-p", "project/build"], ["project"]):
        assert loops(lw, *words) == ([("project/src/main.c", 5, "serial")], "")
    assert tree(lw.folder) == before


@pytest.mark.parametrize(("text", "words"), [(None, "bear -- make"), ("[{", "compile_commands.json:1"),
                                             ("{}", "list of commands"), ('[{"file": "a.c"}]', "entry 1")])
def test_a_bad_database_is_named(lw, text, words):
    lw.write("a.c", SCALE)
    if text:
        lw.write("build/compile_commands.json", text)
    assert words in lw("analyze", "a.c", "-p", "build", status=2).stderr


@needs_bear
def test_a_makefile_is_run_in_a_copy(lw):
    write_project(lw)
    lw.write("project/Makefile", "../program: main.o\n\t@$(CC) main.o -o $@ -lm\n\techo >> src/main.c\n"
                                 "main.o: src/main.c\n\t$(CC) -I'$(CURDIR)/include dir' -DSTEP=1 -c $< -o $@\n")
    (lw.folder / "scratch").mkdir()
    before = tree(lw.folder)
    found = loops(lw, "project", env={"TMPDIR": str(lw.folder / "scratch")})
    assert found == ([("project/src/main.c", 5, "parallel")], "")
    assert tree(lw.folder) == before


@needs_bear
@pytest.mark.long
def test_a_makefile_s_port_links_what_the_original_does(lw):
    lw.write("project/lib/scale.c", SCALE)
    lw.write("project/main.c", "#include <stdio.h>\nvoid scale(int, double *);\ndouble start(void), a[9];\n"
                               'int main(void) { a[3] = start(); scale(9, a); printf("%g\\n", a[3]); }\n')
    lw.write("start.c", "double start(void) { return 21; }")
    run("cc", "-c", "start.c", cwd=lw.folder)
    run("ar", "rc", "project/libstart.a", "start.o", cwd=lw.folder)
    lw.write("project/Makefile", "program: main.o libscale.a\n\t@$(CC) -o $@ main.o -L. -lscale -lstart\n"
                                 "libscale.a: lib/scale.o\n\t$(AR) rc $@ $^\n")
    lw("port", "--all", "-o", "port", "project")
    run("make", "-C", lw.folder / "port", "emulated")
    assert run(lw.folder / "port/program-emulated").stdout == "42\n"


@needs_bear
@pytest.mark.parametrize(("rule", "words"), [("all: absent.o\n", "No rule to make target"),
                                             ("all:\n\ttouch {}/made\n", "could change your files")])
def test_a_makefile_that_cannot_be_used_falls_back_to_the_c_files(lw, rule, words):
    lw.write("project/a.c", SCALE)
    lw.write("project/Makefile", rule.format(lw.folder / "project"))
    before = tree(lw.folder)
    found, notes = loops(lw, "project", env={"LC_ALL": "C"})
    assert found == [("project/a.c", 3, "parallel")]
    assert words in notes
    assert tree(lw.folder) == before


def test_a_folder_of_programs_is_analysed_like_each_alone(lw):
    names = ["globals.c", "jacobi-swap.c", "macros.c"]
    for name in names:
        lw.write(f"all/{name}", (CASES / name).read_text())
    together, notes = loops(lw, "all")
    alone = [loop for name in names for loop in loops(lw, f"all/{name}")[0]]
    assert [loop[:2] for loop in together] == [loop[:2] for loop in alone]
    for joint, apart in zip(together, alone, strict=True):
        assert apart[2] != "serial" or joint[2] in ("serial", "unknown")
    assert "3 files define main" in notes


@pytest.mark.parametrize("statement", [
    '__asm__("" : : : "memory")', "__atomic_fetch_add(&total, 1, 0)", "__real__ *z += 1", "(*v)[0] += 1",
    "int t __attribute__((cleanup(count))) = 0", "a[i] = total++ ?: 1", "_Generic(i, int: total++, default: 0)",
    "double t[total += a[i]]", "(void)sizeof(int[total += a[i]])", "a[i] = first; alias = i",
])
def test_an_extension_does_not_hide_a_dependence(lw, statement):
    text = ('int total = 1; extern int alias __attribute__((alias("first"))); int first = 1;\n'
            "static void count(int *t) { total++; } typedef float four __attribute__((vector_size(16)));\n"
            "void f(int n, int *restrict a, _Complex double *restrict z, four *restrict v) {\n"
            f"for (int i = 0; i < n; i++) {{ a[i] = total; {statement}; }} }}\n")
    assert lw.analyze(text).at(4)["verdict"] in ("serial", "unknown")


def test_a_loop_with_an_error_in_it_is_still_listed(lw):
    assert lw.analyze(SCALE.replace("*= 2", "*= FACTOR"), status=2).verdicts == ["unknown"]


def test_the_do_while_that_wraps_a_macro_is_not_listed_as_a_loop(lw):
    loops = lw.analyze("""#define CLEAR(x) do { for (int k = 0; k < 9; k++) x[k] = 0; } while (0)
#define BUMP(x) do { x++; } while (0)
void f(double *a, int n) {
    CLEAR(a);
    BUMP(n);
    do { a[0] = n; } while (0);
}
""")
    assert [(loop["line"], loop["verdict"]) for loop in loops] == [(4, "parallel"), (6, "unknown")]
