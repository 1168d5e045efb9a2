"""Ports as shared libraries, and calling them from Python."""

import json
import os
import sys

import pytest
from conftest import ROOT, run


@pytest.mark.unsanitized  # Python cannot load a sanitized library.
@pytest.mark.parametrize("engine", ["cpu", "emulated", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_calls_from_python(engine):
    """A process has one engine. Its arrays are small, so the port is told to launch whatever their size."""
    pytest.importorskip("numpy")
    cache = f"{os.environ['LW_MEMO']}/a cache"
    run(sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", ROOT / "testsuite" / "test_ported_calls.py",
        env={"LW_ENGINE": engine, "LW_FORCE": "1", "LW_GPU_FROM": "0", "LW_STORE": "", "LW_CACHE": cache,
             "PYTHONPATH": str(ROOT / "src" / "python")})


@pytest.mark.parametrize("text, message", [
    ("void g(void) {}", "none of the files defines a function f"),
    ("void f(int n) { n = m; }", "a.c:1: use of undeclared identifier 'm'"),
    ("void f(double **rows) {}", "f takes double **rows, which Python cannot pass"),
    ("struct s { double *u; }; void f(struct s *grid) {}", "f takes struct s *grid"),
    ("double *f(double *x) { return x; }", "f returns double *"),
    ("void f(int n, ...) {}", "f takes a varying number of arguments"),
    ("void free(void *); void f(double *x) { free(x); }", "the free at a.c:1 may be given an argument"),
    ("double *last; void f(double *x) { if (last) *x = *last; last = x; }", "last may keep the address of an array"),
    ("void *calloc(unsigned long, unsigned long); struct s { int n; double *u[2]; };\n"
     "void f(double *x) { static void *kept; if (!kept) kept = calloc(1, sizeof(struct s));\n"
     "struct s *s = kept; if (s->u[1]) *x = *s->u[1]; s->u[1] = x; }", "kept may keep the address of an array"),
])
def test_a_function_that_python_cannot_call_safely_is_refused(lw, text, message):
    lw.write("a.c", text)
    assert message in lw("port", "--function", "f", "-o", "out", "a.c", status=2).stderr


def test_what_cannot_be_followed_is_not_given_a_bound(lw):
    lw.write("a.c", """#include <stdio.h>
#include <string.h>
void unseen(double *);
static int length;
static double deep(const double *x, int n) { return n ? x[n] + deep(x, n - 1) : 0; }
void set(int n) { length = n; }
double f(int n, double *recursed, double *global, double *counted, const char *text,
         int *size, double *sized, double *plain)
{
    for (int i = 0; i < length; i++) global[i] = 0;
    for (int i = 0; i < *size; i++) sized[i] = 0;
    for (int i = 0, k = 0; i < n; i++) if (plain[i] > 0) counted[k++] = 1;
    return deep(recursed, n) + strlen(text);
}
void hand(double *x) { unseen(x); }
void g(int n, double *x) { again: x[n] = 0; if (++n < 9) goto again; }
void h(int n, double *x) { if (scanf("%d", &n) == 1) x[n] = 0; }
""")
    lw("port", *(f"--function={name}" for name in ("f", "g", "h", "hand", "set")), "-o", "out", "a.c")
    interface = json.loads((lw.folder / "out" / "interface.json").read_text())
    bounded = {each["name"] for function in interface["functions"] for each in function["parameters"]
               if "array" in each and not any(reach["doubt"] for reach in each["array"]["reaches"])}
    assert bounded == {"size", "plain"}
    assert interface["class"] is None
    assert "This port is a library" in run("make", "-C", lw.folder / "out", "original", status=2).stderr
