"""The cell engine, without Jupyter: `loopwright cells`."""

import json
import os
import re
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ElementTree
from contextlib import contextmanager

import pytest
from conftest import EXAMPLES, INPUTS, PROGRAM, each_device, run
from notebooks import check_course, check_heat, errors_of, source_of, text_of


def device(gpu):
    return "--gpu" if gpu else "--emulated"


def cells_after(lw, path, *options, status=0):
    """The code cells, with their outputs. What they printed is shown if the test fails."""
    command = [PROGRAM, "cells", *options, "-o", "out.ipynb", path]
    assert subprocess.run(command, cwd=lw.folder, timeout=300).returncode == status
    cells = json.loads((lw.folder / "out.ipynb").read_text())["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


def check_marks(cells):
    """A cell must print what its //> lines say, and fail if and as its //! lines do."""
    assert cells
    for cell in cells:
        marks = re.findall(r"^//([>!]) (.*)", source_of(cell), re.MULTILINE)
        assert bool(errors_of(cell)) == any(kind == "!" for kind, _ in marks), cell
        for kind, text in marks:
            assert f"\n{text}" in f"\n{text_of(cell)}" if kind == ">" else text in errors_of(cell), cell


@contextmanager
def engine(folder, *options):
    """Yields a function that runs a cell and returns its outputs. It interrupts one that prints `ready`."""
    with subprocess.Popen([PROGRAM, "cells", "--serve", *options], cwd=folder, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        def ask(code, **more):
            print(json.dumps({"code": code, **more}), file=process.stdin, flush=True)
            outputs = []
            while "status" not in (output := json.loads(process.stdout.readline())):
                outputs.append(output)
                if "ready" in output.get("text", "").split():
                    process.send_signal(signal.SIGINT)
            print(code, outputs, sep="\n")
            return {"outputs": outputs}

        assert json.loads(process.stdout.readline())["status"] == "ok"
        yield ask
    assert process.returncode == 0


def test_c_cells(lw):
    check_marks(cells_after(lw, INPUTS / "cells" / "c.cells", "--keep-going", status=1))


def test_a_changed_header_or_flag_leaves_no_stale_code_or_data(lw):
    def write_header(factor, members):
        lw.write("inner.h", f"#ifndef INNER\n#define INNER\n#define K ({factor} * UNIT)\n"
                            f"typedef struct {{ double {members}; }} pair;\ntypedef float real;\n#endif\n")

    lw.write("outer.h", '#include "inner.h"\n')
    write_header(2, "a, b")
    with engine(lw.folder) as ask:
        ask("%flags -DN=2")
        assert text_of(ask('#define UNIT 1\n#include "outer.h"\nint k(void) { return K; }\n'
                           "pair p = {1, 2}; real r = 5; double g[N][N] = {{1, 2}, {3, 4}};\nk()")) == "2\n"
        write_header(3, "z, a, b")
        assert text_of(ask("k() + r + g[1][0]")) == "11\n"
        assert "`p`, of cell" in errors_of(ask("p.a"))
        assert text_of(ask("#define UNIT 10\nk()")) == "30\n"
        ask("%flags -DN=3")
        assert "`g`, of cell" in errors_of(ask("g[1][0]"))
        assert text_of(ask("r")) == "5\n"


@each_device
def test_cuda_cells(lw, gpu):
    cells = cells_after(lw, INPUTS / "cells" / "cuda.cells", device(gpu), "--keep-going", status=1)
    check_marks(cells)
    assert ("in nan ms" in text_of(cells[1])) != gpu


def test_the_emulation_stops_a_faulty_kernel_and_keeps_the_data(lw):
    check_marks(cells_after(lw, INPUTS / "cells" / "faults.cells", "--emulated", "--keep-going", status=1))


@pytest.mark.gpu
def test_the_heat_notebook_on_the_gpu(lw):
    """A compute node may lack Graphviz's plug-ins, which only the graphs need."""
    lw.write("heat.ipynb", re.sub(r"%graph (\w+)", r"%graph \1 -o \1.dot", (EXAMPLES / "heat.ipynb").read_text()))
    check_heat(cells_after(lw, "heat.ipynb", "--gpu", "--keep-going"), gpu=True)


@pytest.mark.gpu
def test_the_course_notebook_on_the_gpu(lw):
    check_course(cells_after(lw, EXAMPLES / "matmul.ipynb", "--gpu"), gpu=True)


@pytest.mark.gpu
def test_a_session_outlives_faults_on_the_gpu(lw):
    start = """
        __global__ void put(int *p) { *p = 7; }
        __global__ void spin() { for (long long start = clock64(); clock64() - start < 12000000000;) {} }
        __device__ int unused;
        int *d, seen; cudaMalloc(&d, sizeof *d);"""
    with engine(lw.folder, "--gpu") as ask:
        assert not errors_of(ask(start))
        error = errors_of(ask("put<<<1, 1>>>((int *)8);"))
        assert "illegal memory access" in error and "run again: unused, d, seen" in error
        assert "was lost" in errors_of(ask("put<<<1, 1>>>(d);"))
        assert "interrupted" in errors_of(ask('spin<<<1, 1>>>(); puts("ready"); cudaDeviceSynchronize();'))
        assert text_of(ask(start + "put<<<1, 1>>>(d); cudaMemcpy(&seen, d, 4, cudaMemcpyDeviceToHost);"
                           "cudaDeviceReset(); seen")) == "7\n"
        assert text_of(ask("seen + 1")) == "8\n"


@pytest.mark.nvcc
@pytest.mark.long
@pytest.mark.unsanitized
@pytest.mark.parametrize("name", ["heat", "matmul"])
def test_the_notebooks_build_and_load_for_a_gpu(lw, name):
    cells = cells_after(lw, EXAMPLES / f"{name}.ipynb", "--gpu", "--build-only")
    assert not any(re.search("Correct|after 100 steps|warning|emulation here", text_of(cell)) for cell in cells)


WRONG_ANSWERS = [
    ("serial", "b[k * n + j]", "b[j * n + k]", "Not yet: for n = 16"),
    ("loops", '"ij"', '"ijk"', "Not yet: do two iterations of the k loop"),
    ("naive", "i < n && j < n", "j < n", "Not yet: for n = 1, a thread wrote past the end"),
    ("naive", "load(a, i * n + k) * load(b, k * n + j)", "a[i * n + k] * b[k * n + j]", "with load()"),
    ("tiled", "__syncthreads(); /* all have", "/* all have", "race in the kernel"),
    ("tiled", "first + y < n && j < n", "j < n", "Not yet: for n = 1"),
]


@pytest.mark.long
def test_the_course_refuses_wrong_answers(lw):
    cells = {cell["id"]: source_of(cell) for cell in json.loads((EXAMPLES / "matmul.ipynb").read_text())["cells"]}
    with engine(lw.folder, "--emulated") as ask:
        assert not errors_of(ask(cells["checks"])) + errors_of(ask(cells["kernel-checks"]))
        for exercise, right, wrong, complaint in WRONG_ANSWERS:
            assert right in cells[f"{exercise}-solution"]
            answer = ask(cells[f"{exercise}-solution"].replace(right, wrong))
            assert complaint in text_of(answer) + errors_of(answer)
            assert "Correct" not in text_of(answer)


def test_an_interrupt_keeps_the_data_where_it_can(lw):
    with engine(lw.folder, "--emulated") as ask:
        ask("volatile int kept = 5;")
        assert "Nothing is lost" in errors_of(ask('puts("ready"); while (kept) {}'))
        endless = '__global__ void spin(volatile int *p) { puts("ready"); while (*p) {} }\n' \
                  "int *d; cudaMalloc(&d, 4); cudaMemset(d, 1, 4); spin<<<1, 1>>>(d);"
        assert "it was interrupted.\nNothing is lost" in errors_of(ask(endless))
        assert text_of(ask("kept")) == "5\n"
        deaf = '#include <signal.h>\nsignal(SIGINT, SIG_IGN); puts("ready"); int pause(void); pause();'
        assert "run again: kept, d" in errors_of(ask(deaf))
        assert text_of(ask("1 + 1")) == "2\n"


def test_magics_say_what_the_terminal_does(lw):
    with engine(lw.folder, "--emulated") as ask:
        assert "No C cell" in errors_of(ask("%analyze"))
        ask("double a[100];\nvoid sums(void)\n{\n    for (int i = 1; i < 100; i++)\n        a[i] += a[i - 1];\n}")
        ask('for (int i = 0; i < 100; i++)\n    a[i] = 1;\nputs("first try");', id="one")
        ask("for (int i = 0; i < 100; i++)\n    a[i] = 2;\nsums();", id="one")
        listing = text_of(ask("%source"))
        assert "a[i] = 2" in listing and "first try" not in listing
        lw.write("cells.c", re.sub(r"(?m)^ *\d+  ", "", listing))
        assert json.loads(text_of(ask("%analyse --json"))) == json.loads(lw("analyze", "--json", "cells.c").stdout)
        line = lw.analyze(lw.folder / "cells.c")[0]["line"]
        for tier in ("novice", "expert"):
            expected = lw("explain", f"cells.c:{line}", "--tier", tier, "cells.c").stdout
            expected = re.sub(r"( -o DIR)? INPUT", "", re.sub(r"loopwright (?=explain|port|apply)", "%", expected))
            assert text_of(ask(f"%tier {tier}\n%explain sums")) == expected
        assert "+++" in text_of(ask("%apply scan sums"))
        assert "not a C function with a loop" in errors_of(ask("%explain a"))
        assert not errors_of(ask("%port --all --no-variants -o kept"))
        assert (lw.folder / "kept" / "Makefile").exists()
        assert not (lw.folder / ".loopwright").exists()
        assert text_of(ask("#define NEW malloc(count)\nint count = 8; char *const text = NEW;\n"
                           'int main(void) { puts(strcpy(text, "set")); }')) == "set\n"
        lw.write("cells.c", re.sub(r"(?m)^ *\d+  ", "", text_of(ask("%source"))))
        run("cc", "cells.c", cwd=lw.folder)
        assert run(lw.folder / "a.out").stdout == "set\n"


def test_users_text_stays_text(lw):
    lw.write("a.cells", 'double v[3] = {1, NAN, 3};\n'
             'for (int i = 0; i < 3; i++) v[i] += sizeof "</iframe><script>";\n'
             '%plot v, "<script>&\\xff"\n%report\nputs("\\x1b[2J\\xff");')
    [cell] = cells_after(lw, "a.cells")
    plot, report = (output["data"] for output in cell["outputs"] if "data" in output)
    labels = "".join(ElementTree.fromstring(plot["image/svg+xml"]).itertext())
    assert "<script>&" in labels and "1 are not finite" in labels
    frame = ElementTree.fromstring(report["text/html"].replace("sandbox", 'sandbox=""', 1))
    assert frame.tag == "iframe" and "&lt;script&gt;" in frame.get("srcdoc") and "<script" not in frame.get("srcdoc")
    assert "\x1b" not in lw("cells", "-", stdin='puts("\\x1b[2J");').stdout


def test_cells_need_no_python_and_leave_nothing_behind(lw):
    tools, scratch = lw.folder / "bin", lw.folder / "tmp"
    tools.mkdir()
    scratch.mkdir()
    for name in ("cc", "c++", "as", "ld"):
        (tools / name).symlink_to(shutil.which(name, path=os.defpath))
    lw.write("mine.h", "enum { MINE = 40 };\n")
    lw.write("a.cu", '#include "mine.h"\n__global__ void k() { printf("%d\\n", MINE + MORE); }\n'
                     "int main() { k<<<1, 1>>>(); }\n")
    program = shutil.copy(PROGRAM, tools)
    done = run(program, "cells", "a.cu", "--", "-DMORE=2", cwd=lw.folder,
               env={"PATH": str(tools), "TMPDIR": str(scratch)})
    assert done.stdout == "[1]\n42\n"
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("name, text, status, message", [
    ("a.ipynb", "{", 2, "this is not a notebook"),
    ("a.ipynb", "[]", 2, "has no list of cells"),
    ("a.ipynb", '{"cells": [], "metadata": {"kernelspec": {"language": "python"}}}', 2, "a notebook of python"),
    ("a.cells", "int f(void) {\n// %%\nputs(\"later\");", 1, "cell 1 failed; --keep-going"),
    ("a.cells", "%plot", 1, "ARRAY, ROWS, COLUMNS"),
    ("a.cells", "int n = 3;\ndouble a[n];", 1, "needs a constant size"),
])
def test_bad_input(lw, name, text, status, message):
    done = lw("cells", lw.write(name, text), status=status)
    assert message in done.stderr
    assert "later" not in done.stdout
