"""The array bytecode through `loopwright bytecode`: its values, its refusals, what is fused, and the cache."""

import json
import os
import re
import shutil

import numpy as np
import pytest
from bytecode_programs import TYPES, Program, every_operation, random_program
from conftest import EXAMPLES, PROGRAM, ROOT, run

each_engine = pytest.mark.parametrize("engine", ["cpu", "emulated", pytest.param("cuda", marks=pytest.mark.gpu)])


@pytest.fixture(autouse=True)
def settings(monkeypatch):
    """Where there is a toolkit, NVRTC must compile each kernel that the emulation runs."""
    monkeypatch.setenv("LW_CACHE", os.environ["LW_MEMO"])
    monkeypatch.setenv("LW_GPU_FROM", "0")
    monkeypatch.setenv("LW_ENGINE", "cpu")
    monkeypatch.setenv("LW_ALSO_FOR", "sm_90" if shutil.which("nvcc") and not os.environ.get("SANITIZE") else "")


def bytecode(lw, text, *options, **more):
    """Semicolons outside brackets part the lines."""
    lw.write("p.lwb", re.sub(r";(?![^\[]*\])", "\n", text))
    return lw("bytecode", *options, "p.lwb", **more)


def batch(lw, text, *options, **more):
    return json.loads(bytecode(lw, text, "--json", *options, **more).stdout)


def stored(record):
    return [base["shape"] for base in record["bases"] if base["fate"].startswith("stored")]


# ---- Values ----


@pytest.mark.parametrize("dtype", TYPES)
def test_every_operation_is_numpys_on_awkward_values(dtype):
    assert every_operation(dtype).run() == []


@pytest.mark.parametrize("engine, dtype", [("emulated", "int8"), ("emulated", "float32"),
                                           *(pytest.param("cuda", each, marks=pytest.mark.gpu) for each in TYPES)])
def test_so_is_it_in_cuda(engine, dtype):
    assert every_operation(dtype).run("--engine", engine) == []


@pytest.mark.parametrize("engine, seed", [*(("cpu", seed) for seed in range(12)), ("emulated", 91), ("emulated", 149),
                                          *(pytest.param("cuda", seed, marks=pytest.mark.gpu) for seed in (91, 149))])
def test_random_programs_match_numpy(engine, seed):
    assert random_program(seed).run("--engine", engine) == []


def test_a_wrong_value_would_be_noticed():
    program = Program()
    row = program.new("float64", (3,), [1, 2, 3])
    program.store("add", "float64", [row, row], np.nextafter(row + row, 9))
    assert len(program.run()) == 3


@each_engine
def test_long_axes_are_shared_out_in_stages_and_parts(lw, engine):
    program, rng = Program(), np.random.default_rng(1)
    values = program.new("int32", (17003,), rng.integers(-1000, 1000, 17003))
    reals = rng.integers(0, 50, (120, 130)).astype(float)
    reals[70, 5] = reals[90, 1] = np.nan
    reals = program.new("float64", reals.shape, reals)
    columns = np.lib.stride_tricks.as_strided(values, (16991, 12), (4, 4))
    for op in ("sum", "max", "all"):
        program.reduce(op, "int32", columns, (0,))
    program.store("matmul", "int32", [columns.T[:3], columns[:, 4:7]], columns.T[:3] @ columns[:, 4:7])
    square = values[:16900].reshape(130, 130)
    for left, dtype in ((square[:1], "int32"), (square[:9], "int8"), (square.T[:6].reshape(2, 3, 130), "bool")):
        program.store("matmul", dtype, [left, square], left.astype(dtype) @ square.astype(dtype))
    wide = np.broadcast_to(values, (40, 17003)).T
    for op in ("sum", "min", "argmax"):
        program.reduce(op, "int32", wide, (0, 1))
    program.reduce("sum", "int8", np.broadcast_to(values[:130], (131, 130)), (0,))
    singles = program.new("float32", (129, 130), rng.random((129, 130)))
    program.reduce("sum", "float32", singles[::-1].T, (1,))
    program.reduce("argmin", "int32", columns.T[:6], (1,))
    program.reduce("argmin", "float64", reals, (0, 1))
    program.reduce("argmax", "float64", reals[:60].T, (0, 1))
    program.store("cumsum", "int32", [values[:5001]], values[:5001].cumsum(dtype="int32"), values[5000::-1], (0,))
    index = program.new("int64", (4100, 1), rng.integers(-300, 300, (4100, 1)))
    for source in (values[:8200].reshape(4100, 2), np.int64(7)):
        target = program.new("int16", (2, 500), 1).T
        program.emit("scatter", "int16", [target, source, index], (0,))
        for k, place in enumerate(index[:, 0]):
            target[place] = source[k] if source.ndim else source
    assert program.run("--engine", engine) == []
    kernels = batch(lw, program.text(), "--engine", engine)["kernels"]
    assert {kernel["side"] for kernel in kernels} == {"host" if engine == "cpu" else "device"}


def test_a_sum_of_floats_is_accurate_and_the_same_on_any_threads(lw):
    text = ("base x float32[3000000]; base y float64[3000000]; base s float32[]; base t float64[]; copy x, 0.1; "
            "sum s, x axis=0; iota y; sqrt y, y; sum t, y axis=0; free x; free y; sync s; sync t")
    outputs = {bytecode(lw, text, env={"LW_THREADS": threads}).stdout for threads in ("1", "5")}
    assert len(outputs) == 1
    single, double = map(float, re.findall(r"= (.*)", outputs.pop()))
    assert single == 300000
    assert double == pytest.approx(np.sqrt(np.arange(3e6)).sum(), rel=1e-14)


def test_a_constant_is_scattered_among_floats(lw):
    text = "base a float32[3] = 1 2 3; base i int8[2] = 2 0; scatter a, 0.5, i axis=0; sync a"
    assert bytecode(lw, text).stdout == "a = 0.5 2 0.5\n"


def test_empty_arrays_and_conversions_out_of_range(lw):
    done = bytecode(lw, "base e float64[3, 0]; base s float64[3]; base p int8[3]; base m float64[3, 3]; add e, e, 1; "
                        "sum s, e axis=1; prod p, e axis=1; matmul m, e, e[0; 0:1, 3:1]; sync e; sync s; sync p; "
                        "sync m; base x float64[4] = nan 1e30 -1.5 300; base i int32[4]; base u uint8[4]; copy i, x; "
                        "copy u, x; sync i; sync u")
    assert done.stdout.splitlines() == ["e =", "s = 0 0 0", "p = 1 1 1", "m =" + " 0" * 9,
                                        "i = -2147483648 -2147483648 -1 300", "u = 0 0 255 44"]


# ---- Refusals ----


@pytest.mark.parametrize("line, name, words", [
    ("add a[1; 12:1], a[0; 12:1], 1", "view-outside-base", "reaches element 12 of a base that has 12"),
    ("add v, a[2; 4:-1], 1", "view-outside-base", "reaches element -1"),
    ("add v, a[0; 4:4611686018427387904], 1", "view-outside-base", "beyond any memory"),
    ("add v, a[0; -4:1], 1", "bad-shape", "negative extent"),
    ("add v, a, 1", "shape-mismatch", "(3, 4), which does not suit (4)"),
    ("sum v, a axis=1", "shape-mismatch", "(4), which does not suit (3)"),
    ("matmul a, a, a", "shape-mismatch", "operand 2"),
    ("base w int8[2] = 1 2 3", "shape-mismatch", "is given 3"),
    ("add v[0; 4:0], v, 1", "overlapping-output", "may be the same"),
    ("add a[0; 3:2, 4:1], a, 1", "overlapping-output", "may be the same"),
    ("sum v, a axis=2", "bad-axis", "axis 2 of a view that has 2"),
    ("cumsum a, a", "bad-axis", "exactly one"),
    ("add a, a, 1 axis=0", "bad-axis", "takes no axes"),
    ("add v, v[0; 1:1, 1:1, 1:1, 1:1, 1:1, 1:1, 1:1, 1:1, 1:1], 1", "bad-rank", "at most 8"),
    ("sqrt i, i", "bad-type", "does not compute in int64"),
    ("gather v, v, v axis=0", "bad-type", "integer type"),
    ("min v, a[0; 0:4, 4:1] axis=0", "empty-reduction", "no elements"),
    ("add v, v", "operand-count", "takes 3 operands"),
    ("add 1, v, v", "needs-view", "not a constant"),
    ("multipy v, v, 2", "unknown-operation", "did you mean `multiply`?"),
    ("add.flaot64 v, v, 2", "unknown-type", "did you mean `float64`?"),
    ("add v, w, 2", "unknown-base", "`w`"),
    ("base v bool[1]", "repeated-base", "already"),
    ("free v; sync v", "freed-base", "v has been freed"),
    ("add v, v[0; 4], 1", "syntax", "a colon and a stride"),
    ("sum v, a axis=0,0", "bad-axis", "named twice"),
    ("add v, v 1", "syntax", "`1` stands where"),
])
def test_a_malformed_program_is_refused_by_name_and_nothing_runs(lw, line, name, words):
    done = bytecode(lw, f"base a float64[3, 4]; base v float64[4]; base i int64[4]; iota a; sync a; {line}",
                    status=2, env={"LW_CC": "false"})
    assert re.search(rf"p\.lwb:{6 + line.count('; sync')}: .*\[{name}\]", " ".join(done.stderr.split()))
    assert words in " ".join(done.stderr.split())
    assert not done.stdout


def test_checking_runs_nothing(lw):
    assert "well formed" in lw("bytecode", "--check", EXAMPLES / "distances.lwb", env={"LW_CC": "false"}).stdout
    assert not (lw.folder / ".loopwright").exists()


@pytest.mark.parametrize("op, index", [("gather", 3), ("scatter", -4), ("scatter_add", 2**62)])
def test_an_index_out_of_range_is_reported(lw, op, index):
    text = f"base a int8[3] = 1 2 3; base b int8[3] = 4 5 6; base i int64[3] = -3 2 {index}; {op} a, b, i axis=0"
    assert "[index-out-of-range]" in bytecode(lw, text, status=2).stderr
    left = {"gather": "4 6 0", "scatter": "4 2 5", "scatter_add": "5 2 8"}[op]
    assert bytecode(lw, f"{text} unchecked; sync a").stdout == f"a = {left}\n"


@pytest.mark.parametrize("options, env, name", [
    (["--engine", "opencl"], {}, "unknown-engine"), ([], {"LW_CC": "no-such-compiler"}, "no-compiler"),
    ([], {"LW_CC": "false"}, "cannot-compile")])
def test_what_the_machine_lacks_is_named(lw, options, env, name):
    assert f"[{name}]" in bytecode(lw, "base a int8[3]; iota a", *options, env=env, status=2).stderr


@pytest.mark.unsanitized
def test_so_is_memory(lw):
    assert "[out-of-memory]" in bytecode(lw, f"base a int8[{2**55}]; iota a", status=2).stderr


def test_a_compiler_that_is_interrupted_is_run_again(lw):
    lw.write("once", '[ -e seen ] && exec cc "$@"; touch seen; kill -TERM $$')
    assert bytecode(lw, "base a int8[3]; iota a; sync a", env={"LW_CC": "sh once"}).stdout == "a = 0 1 2\n"
    assert (lw.folder / "seen").exists()


# ---- Fusion ----

PAIRS = """base p float64[500, 3]; base a float64[500, 3]; base m float64[500]; iota p; iota m; sync m
base d float64[500, 500, 3]; base q float64[500, 500, 3]; base r float64[500, 500]; base g float64[500]
subtract d, p[0; 1:0, 500:3, 3:1], p[0; 500:3, 1:0, 3:1]; square q, d; sum r, q axis=2; add r, r, 1
multiply g, m, 2; power r, r, -1.5; multiply r, r, g; multiply d, d, r[0; 500:500, 500:1, 1:0]
sum a, d axis={axis}; free d; free q; free r; free g; add p, p, a"""


@pytest.mark.parametrize("engine, axis", [("cpu", 0), ("cpu", 1), ("emulated", 1)])
def test_no_temporary_of_all_pairs_is_stored(lw, engine, axis):
    """The masses are scaled in the middle of the nest's instructions, and must be done before it."""
    record = batch(lw, PAIRS.format(axis=axis), "--engine", engine)
    assert max(np.prod(shape) for shape in stored(record)) == 1500
    nest = next(kernel for kernel in record["kernels"] if 1 in kernel["instructions"])
    assert {1, 2, 3, 4, 6, 7, 8, 9} <= set(nest["instructions"])
    assert ("_reduce(sum0" if engine == "emulated" else "omp simd reduction") in nest["text"]


@pytest.mark.parametrize("second, why", [
    ("add y, x, 1", None),
    ("add y[0; 50:1], x[50; 50:1], 1", "different extents"),
    ("add y, x[99; 100:-1], 1", "overlaps another view"),
    ("base q int8[9, 9]; base r int8[9, 9]; iota q; add r, q, q[0; 9:1, 9:9]", "reads an element of b2 that another"),
    ("cumsum y, x axis=0", "must run in order"),
    ("base s float64[]; sum s, x axis=0; divide y, x, s", "only at its end"),
    ("add y, y, 1", "share no array"),
])
def test_what_is_not_fused_says_why(lw, second, why):
    first = "base x float64[100]; base y float64[100]; base w float64[100]; sqrt x, w"
    kernels = batch(lw, f"{first}; {second}")["kernels"]
    assert why in kernels[-1]["apart_from"]["why"] if why else len(kernels) == 1


@pytest.mark.parametrize("columns, count", [(5000, 1), (6, 2)])
def test_a_deeper_nest_joins_its_producer_only_if_their_common_loops_are_long(lw, columns, count):
    text = (f"base t int32[5, {columns}]; base y int32[5, {columns}, 9]; iota t; "
            f"add y, t[0; 5:{columns}, {columns}:1, 1:0], 1; free t")
    assert len(batch(lw, text)["kernels"]) == count


@pytest.mark.parametrize("ending, count", [("free t", 1), ("discard t", 1), ("", 2)])
def test_a_temporary_vanishes_only_if_it_is_given_up(lw, ending, count):
    assert len(stored(batch(lw, f"base t int32[9]; base u int32[9]; iota t; square u, t; {ending}"))) == count


@pytest.mark.parametrize("strides", ["25600:5, 5:1", "25600:1, 5:25600"])
def test_the_stages_of_a_long_reduction_are_not_fused_again(lw, strides):
    text = f"base x int8[128000]; base i int8[1]; base s int8[5]; iota x; sync i; max s, x[0; {strides}] axis=0"
    assert [kernel["instructions"] for kernel in batch(lw, text)["kernels"]] == [[1], [2]]


def test_the_source_of_a_gather_is_written_along_its_rows(lw):
    text = "base t int32[9, 7]; base y int32[9, 7]; base i int8[9, 1]; iota t; gather y, t, i axis=0 unchecked; free t"
    assert "a0[i0 * a0_row + i1] =" in batch(lw, text)["kernels"][0]["text"]


def test_columns_that_interleave_are_fused_and_need_no_copy(lw):
    record = batch(lw, "base a int32[9, 5]; iota a[0; 9:5]; add a[1; 9:5], a[0; 9:5], 1")
    assert (len(record["instructions"]), len(record["kernels"])) == (2, 1)


@pytest.mark.nvcc
def test_no_load_that_may_follow_a_store_takes_the_read_only_cache(lw):
    """nvcc merges the loads of `where`, and went by the array that is only read."""
    text = "base a int64[9]; base b int64[9]; base c int64[9]; base y float64[9]; negative a, c; where y, a, b, a"
    kernel = batch(lw, text, "--engine", "emulated")["kernels"][0]["text"]
    lw.write("k.cu", "#define lw_first_x() threadIdx.x\n" + kernel)
    ptx = run("nvcc", "-arch=sm_90", "-ptx", "k.cu", "-o", "-", cwd=lw.folder).stdout
    assert "ld.global" in ptx
    assert "ld.global.nc" not in ptx.partition("selp.b64")[2]


# ---- The cache, the explanation and the store ----


def test_other_sizes_offsets_and_constants_come_from_the_cache(lw):
    env = {"LW_CACHE": str(lw.folder / "cache")}
    text = "base a int32[{n}]; base b int32[{n}]; iota a; sync a; add b[{at}; 5:{by}], a[{at}; 5:1], {n}; sync b[0;]"

    def is_cached(**numbers):
        return batch(lw, text.format(**numbers), env=env)["cached"]

    assert [is_cached(n=20, at=0, by=2), is_cached(n=900, at=7, by=3)] == [False, True]
    assert not is_cached(n=20, at=0, by=1)
    for path in (lw.folder / "cache").rglob("*.code"):
        path.write_bytes(path.read_bytes()[:3000])
    assert [is_cached(n=20, at=0, by=2), is_cached(n=20, at=0, by=2)] == [False, True]
    for path in (lw.folder / "cache").rglob("*.json"):
        path.write_text(path.read_text()[:-9])
    assert [is_cached(n=20, at=0, by=2), is_cached(n=20, at=0, by=2)] == [False, True]


def test_a_batch_from_the_disk_does_what_it_did_when_it_was_made(monkeypatch):
    assert random_program(2).run() == []
    monkeypatch.setenv("PATH", "")
    assert random_program(2).run() == []


def test_a_cache_that_cannot_be_made_is_done_without(lw):
    env = {"LW_CACHE": str(lw.write("file", "")), "TMPDIR": str(lw.write("tmp/other", "").parent)}
    assert bytecode(lw, "base a int8[3]; iota a; sync a", env=env).stdout == "a = 0 1 2\n"
    assert os.listdir(lw.folder / "tmp") == ["other"]


def test_the_example_is_explained_and_stored(lw):
    shown = lw("bytecode", "--explain", EXAMPLES / "distances.lwb").stdout
    assert "nearest = 7 19 29 19" in shown
    assert re.search(r"base b0 float64\[4, 30, 3\] +# in registers", shown)
    assert "   3  sum.float64 b3, b0 axis=2" in shown
    assert re.search(r"Kernel 1: instructions 1-4, on the host, [\d.]+ [num]s", shown)
    assert re.search(r"1 .* ran .* the CPU's threads", lw("runs").stdout)
    assert re.search(r"launches +2,", lw("runs", "1").stdout)


@pytest.mark.unsanitized
def test_the_library_needs_no_compiler_no_screen_and_no_cuda():
    needed = run("ldd", PROGRAM.with_name("libloopwright-arrays.so")).stdout
    assert "libisl" in needed
    assert not re.search("clang|LLVM|curses|gvc|cuda|nvrtc", needed)


@pytest.mark.unsanitized
def test_the_manuals_examples_run(lw):
    blocks = (EXAMPLES.parent / "bytecode.md").read_text().split("```")
    assert bytecode(lw, blocks[1]).stdout == "nearest = 7 19 29 19\n"
    lw.write("sum.c", next(block for block in blocks if block.startswith("c\n"))[2:])
    run("cc", "sum.c", f"-I{ROOT}/src/arrays/include", f"-L{PROGRAM.parent}", f"-Wl,-rpath,{PROGRAM.parent}",
        "-lloopwright-arrays", cwd=lw.folder)
    assert run("./a.out", cwd=lw.folder).stdout == "499500\n"
