"""loopwright.numpy against NumPy, in this process and on its default engine."""

import collections
import copy
import ctypes
import gc
import itertools
import operator
import os
import pickle
import re
import sys
import threading
import warnings

import pytest
from conftest import EXAMPLES, PROGRAM, ROOT, assert_same_output, run

numpy = pytest.importorskip("numpy")
SETTINGS = {"LW_STORE": "", "LW_GPU_FROM": "0", "LW_CACHE": f"{os.environ['LW_MEMO']}/kernels"}

from random_arrays import programs, trial  # noqa: E402

loopwright = trial.loopwright
import loopwright.numpy as np  # noqa: E402, I001
from loopwright import _fallback  # noqa: E402

# Python cannot load a sanitized library.
pytestmark = [pytest.mark.unsanitized, pytest.mark.filterwarnings("ignore:.* runs in NumPy")]
PACKAGE = {"PYTHONPATH": str(ROOT / "src/python")}
ARRAYS = """a = np.array(values(1, (4, 6), 'float64'))
b = np.array(values(2, (4, 6), 'float32'))
c = np.array(values(5, (2, 4, 6), 'int64'))
i = np.array(values(3, (4, 6), 'int32'))
u = np.array(values(4, (6,), 'uint8'))"""


@pytest.fixture(autouse=True)
def everything_is_recorded(monkeypatch):
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)
    old = loopwright.record_from(0)
    _fallback._warned.clear()
    yield
    loopwright.record_from(old)


def python(text, *arguments, **env):
    return run(sys.executable, "-c", text, *arguments, env=PACKAGE | env)


def agree(*lines):
    """Arrays named r may be rounded."""
    lines = [line for text in (ARRAYS, *lines) for line in text.splitlines()]
    with numpy.errstate(all="ignore"):
        exec("\n".join(lines), programs.names_for(numpy))
    names = re.findall(r"^(?:\w+ = )", "\n".join(lines), re.MULTILINE)
    assert trial.fault_in([*lines, *(f"read({name[:-3]}, '{name[:-3]}')" for name in names)]) == ""


def instructions_of(action):
    before = loopwright.counters()["instructions"]
    action()
    return loopwright.counters()["instructions"] - before


# ---- Random programs ----

def test_random_programs_match_numpy():
    output = run(sys.executable, "-m", "testsuite.random_arrays", "--count", 24, "--jobs", 1, cwd=ROOT,
                 env={"LW_ENGINE": "cpu"}).stdout
    assert "24 programs on the cpu engine" in output and output.endswith(" 0 wrong\n")
    assert int(re.search(r"(\d+) launches", output)[1]) > 100


@pytest.mark.gpu
def test_random_programs_match_numpy_on_the_gpu():
    output = run(sys.executable, "-m", "testsuite.random_arrays", "--count", 200, cwd=ROOT,
                 env={"LW_ENGINE": "cuda"}).stdout
    assert "200 programs on the cuda engine" in output and output.endswith(" 0 wrong\n")


@pytest.mark.parametrize("name, wrong", [
    ("minimum", numpy.maximum),
    ("asarray", numpy.array),
    ("sum", lambda *args, **kwargs: numpy.sum(*args, **kwargs, dtype="float64")),
])
def test_random_programs_notice_a_wrong_library(name, wrong):
    library = type("Library", (), {"__getattr__": lambda _, each: wrong if each == name else getattr(numpy, each)})()
    assert any(trial.fault_in(programs.program(seed), library) for seed in range(400))


# ---- What is recorded ----

RECORDED = {
    "creation": """np.zeros(shape=(2, 3), dtype=int); np.ones_like(b.T); np.full((3, 2), 7); np.full_like(i, 2.9)
        np.arange(5, -7, -3); np.arange(0, 1, 0.1); np.arange(7, dtype='float32'); np.linspace(1, 2, 7)
        np.linspace(0, 1, 4, endpoint=False, dtype='float32'); np.eye(3, 5, 1); np.identity(3, int)
        np.diag(u, -2); np.diag(a, 1) + 1
        np.meshgrid(u, a[:, 0])[0]; np.meshgrid(u, a[:, 0], u[:2], indexing='ij')[1]; np.array([a[0], a[2]])""",
    "shapes": """a.T.reshape(3, 8); a.T.ravel(); a.flatten('F'); np.roll(c, shift=(1, -2), axis=(1, 2)); np.roll(a, 5)
        np.column_stack([u, a[1]]); np.append(u, 9); np.tile(u, (2, 2)); np.repeat(i, 3, 0); np.pad(a, 1)
        np.pad(i.T, ((0, 2), (3, 1)), 'wrap'); np.pad(u, (2, 1), mode='edge'); np.pad(b, (1, 0), constant_values=4)""",
    "reductions": """u.sum(0, keepdims=True); i.mean(1); b.std(0, ddof=1); c.var((0, 2)); c.argmin(1); b.cumsum(1)
        np.linalg.norm(c, axis=-1); np.linalg.norm(a, 1, 0); np.linalg.norm(b, numpy.inf, 1); np.count_nonzero(i, 0)
        np.add.reduce(i); np.maximum.reduce(a, axis=1); np.multiply.accumulate(u); np.diff(c, 2, 1)""",
    "products": """a @ b.T; a @ u; u @ a.T; c @ i.T; np.dot(i, u); np.outer(u, a); np.subtract.outer(u, b)
        np.einsum('ijk,ijk->ij', c, c); np.einsum('ij,kj', a, b); np.einsum('ij,j,ij->ji', a, u, b)""",
    "indexing": """a[[3, -1, 0]]; c[1, :, [5, 0]]; c[:, i % 4, u % 6]; a[i % 4, -1 - i % 6]; np.take(c, i % 5, axis=2)
        np.take_along_axis(a, abs(i) % 6, 1); np.bincount(abs(i[0]), a[0], 9); np.bincount(i.ravel() + 6)""",
    "others": """np.clip(i, -2, 3); a.clip(max=1); np.where(i, u, -0.5); np.round(a / 3, 2); np.isclose(a, b + 1e-9)
        np.deg2rad(b); np.reciprocal(a + 9); np.float_power(abs(i), 2); divmod(i, 4)[1]; -7 // (u + 1.0); 2.0 ** i""",
}


@pytest.mark.parametrize("family", RECORDED)
def test_functions_are_recorded_and_match(family):
    texts = [text.strip() for text in re.split(r"[;\n]", RECORDED[family])]
    agree(*(f"r{number} = {text}" for number, text in enumerate(texts)))
    assert not _fallback._warned
    names = programs.names_for(np)
    exec(ARRAYS, names)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert [text for text in texts if not instructions_of(lambda text=text: eval(text, names))] == []


def test_reductions_to_one_value_give_numpys_own_scalars():
    agree("v1 = i.sum()", "r2 = np.mean(b)", "v3 = np.argmax(a)", "v4 = (a > 9).any()", "v5 = a[0] @ a[1]",
          "v6 = c[1, 2, -3]", "v7 = np.count_nonzero(i)", "v8 = np.allclose(a, a + 1e-12)", "v9 = np.array_equal(a, b)")


def test_special_values_go_through_powers_and_comparisons():
    agree("x = np.array([-numpy.inf, -2, -0.0, 0, 0.25, 3, numpy.inf, numpy.nan])",
          *(f"r{number} = x ** {power}" for number, power in enumerate([-2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4])),
          "v1 = np.maximum(x, 1)", "v2 = np.fmin(x, 1)", "v3 = x.argmin()", "v4 = np.isclose(x, x[:, None])")


def test_an_operation_that_comes_again_has_its_own_operands():
    def steps(library):
        a, single = library.arange(12.0) + 1, library.arange(4, dtype="float32") + 1
        for k, number in enumerate((2.0, 0.5, -0.0, 3.0)):
            part = a[2 * k:2 * k + 4]
            yield from (part * number, number - part, part - a[k:k + 4], -part, part ** number, part + k,
                        single * number, single * (number * 1e300), library.maximum(part, numpy.float64(number)))
        theirs = numpy.asarray(a)
        later = a[:4] * 2.0
        theirs[:] = 0
        yield later
        with library.errstate(divide="raise"), pytest.raises(FloatingPointError):
            single / 0.0

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        np.arange(4, dtype="float32") / 0.0
        for ours, theirs in zip([*steps(np)], [*steps(numpy)], strict=True):
            assert not trial.difference(theirs, ours, may_round=True)


def test_types_are_promoted_as_in_this_numpy():
    """The results die unread, so nothing is compiled."""
    def outcome(library, function, *operands):
        try:
            return function(*(library.array(each) if numpy.ndim(each) else each for each in operands)).dtype
        except (TypeError, OverflowError, ValueError) as error:
            return type(error)

    numbers = [True, 1, -1, 2, 127, 128, 255, 256, -129, 2**31, 2**63, 0.5, 2.0, 1e300, numpy.float32(1),
               numpy.float64(1), numpy.int64(300), numpy.uint64(1), numpy.array(1.5), 1j]
    arrays = [numpy.ones(2, dtype) for dtype in [*dict.fromkeys(programs.TYPES), "float16"]]
    functions = [operator.sub, operator.truediv, operator.pow, operator.imul, operator.lt, numpy.hypot]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for case in itertools.product(functions, arrays, arrays + numbers):
            assert outcome(np, *case) == outcome(numpy, *case), case


def test_views_updates_and_overlaps():
    agree("v = a[1:, ::2]", "v += 1", "a[1:] += a[:-1]", "a[:, ::-1] = a", "w = b[:, :4]", "w -= w.T",
          "np.add(i[:-1], i[1:], out=i[1:])", "i[i > 0] = -1", "c[c < 0] *= 2", "u[[1, 1, 4]] = [7, 8, 9]",
          "np.add.at(a, ([0, 0, 3], [1, 1, 2]), 5.0)", "np.fill_diagonal(b, 9)", "np.clip(b, 0, 2, out=b)",
          "np.copyto(c[0], u)", "c[1, 0].fill(3)", "u[:3] = u[4, ...]", "v1 = v.base is a", "x = a.copy()",
          "x.shape = (2, -1)", "e = a[2:2] + u", "v2 = e.sum()", "v3 = e.sum(0)", "a[:0] = 1")


@pytest.mark.parametrize("line", [
    "a + a.T", "i += 0.5", "a[4]", "a[0, 0, 0]", "a[i]", "a[i] = 0", "a[:, u[:2] > 0]", "a[0] = a[:2]", "a.reshape(5)",
    "a.sum(2)", "a[:0].max()", "i ** -1", "i ** i", "~a", "a @ a", "np.concatenate([a, c])", "bool(a)", "i[0] = 'x'",
    "np.broadcast_to(u, (2, 6))[0] += 1", "a.flags.writeable = False; a[0] = 1", "np.add(a, 1, out=a[0])", "hash(a)",
    "a[a > 0] = a", "a.T.shape = -1", "np.zeros((2, -3))", "i[0, 0] = numpy.nan", "np.take(u, [6])", "a[a]",
    "with np.errstate(divide='raise'): a / 0",
])
def test_an_error_is_numpys_and_comes_at_its_line(line):
    errors = []
    for library in (numpy, np):
        names = programs.names_for(library)
        exec(ARRAYS, names)
        errors.append(trial.outcome(line, names))
    assert errors[0] and type(errors[1]) is type(errors[0])
    assert line == "hash(a)" or str(errors[1]) == str(errors[0])
    assert names["a"].tolist() == programs.values(1, (4, 6), "float64").tolist()


def test_an_index_that_has_changed_is_checked_again():
    a, index = np.arange(6.0), np.arange(3)
    assert a[index].shape == (3,)
    index += 4
    with pytest.raises(IndexError, match="index 6 is out of bounds"):
        a[index]
    index = np.array([0, 1])
    assert a[index].shape == (2,)
    numpy.asarray(index)[0] = 7
    with pytest.raises(IndexError, match="index 7 is out of bounds"):
        a[index]


def test_nothing_runs_until_a_value_is_needed():
    loopwright.wait()
    launches = loopwright.counters()["launches"]
    a = (np.arange(12.0).reshape(3, 4) * 2).T[1:]
    assert (a.shape, a.strides, len(a), np.ndim(a), np.result_type(a, 1)) == ((3, 3), (8, 32), 3, 2, float)
    assert loopwright.counters()["launches"] == launches
    assert a[2, 1] == 14
    assert loopwright.counters()["launches"] > launches


def test_small_operations_run_in_numpy_and_large_ones_do_not():
    loopwright.record_from(100)
    x = np.arange(20.0)
    assert instructions_of(lambda: np.sqrt(x[1:] * 2 + x[:-1]).sum()) == 0
    assert instructions_of(lambda: x[:, None] - x) > 0
    large = np.zeros(1000)

    def fill():
        for place in range(1000):
            large[place] = large[place - 1] + 1
    assert instructions_of(fill) < 200
    assert large[-1] == 1000


def test_a_loop_over_the_rows_of_a_large_array_lends_nothing(monkeypatch):
    def factorise(library):
        a = library.array(programs.values(1, (9, 9), "float64") + 30 * numpy.eye(9))
        for k in range(8):
            a[k + 1:, k] /= a[k, k]
            for row in range(k + 1, 9):
                a[row, k + 1:] = a[row, k + 1:] - a[row, k] * a[k, k + 1:]
        return a, a[0] @ a[:, 0], library.sqrt(abs(a[1])).sum(), library.linalg.norm(a[2], keepdims=True)

    loopwright.record_from(20)
    monkeypatch.setattr(loopwright._engine.Base, "lend", lambda _: pytest.fail("it took the long way"))
    for expected, actual in zip(factorise(numpy), factorise(np), strict=True):
        assert trial.difference(expected, actual, may_round=False) == ""


def test_small_operations_on_the_host_keep_in_step_with_recorded_ones():
    loopwright.record_from(20)
    agree("index = np.array(numpy.arange(24) % 3)", "first = a[index]", "index[:2] = 1", "index[2:4] += 1",
          "second = a[index]", "doubled = a * 2", "a[0] += u", "third = a + doubled", "column = a[:, 1:2] * a[0]")
    frozen = np.broadcast_to(np.array(numpy.ones(24)), (2, 24))
    for change in (lambda: frozen[0, :2].__iadd__(1), lambda: frozen.__setitem__((0, slice(2)), 1)):
        with pytest.raises(ValueError, match="read-only"):
            change()


# ---- Memory that NumPy also has ----

def test_a_numpy_operand_counts_as_it_was():
    theirs, total = numpy.ones(41), np.zeros(41)
    for value in (1, 10, 10, 1, 100):
        theirs[20] = value
        total += theirs
    theirs[:] = 7
    assert total.tolist() == [5] * 20 + [122] + [5] * 20


def test_asarray_shares_memory_both_ways():
    theirs = numpy.ones(5)
    ours = np.asarray(theirs)
    before = ours * 2
    theirs[0] = 3
    ours[1:] += 1
    assert (before.tolist(), theirs.tolist(), (ours * 2).tolist()) == ([2] * 5, [3, 2, 2, 2, 2], [6, 4, 4, 4, 4])


def test_an_exported_array_stays_in_step_until_it_is_dropped():
    ours = np.zeros(5)
    theirs = numpy.asarray(ours)[1:]
    with pytest.warns(loopwright.FallbackWarning, match="memory that a NumPy array also holds"):
        ours += 1
    assert theirs.tolist() == [1] * 4
    before = ours + 1
    theirs[0] = 9
    del theirs
    assert instructions_of(lambda: ours.__iadd__(1)) > 0
    assert (before.tolist(), ours.tolist()) == ([2] * 5, [2, 10, 2, 2, 2])


def test_an_address_stays_good():
    ours = np.array([1.0, 2, 3])
    second = ctypes.c_double.from_address(ours[1:].ctypes.data)
    ours += 1
    before = ours * 1
    second.value += 10
    assert (before.tolist(), (ours * 1).tolist()) == ([2, 3, 4], [2, 13, 4])


def test_an_exported_array_outlives_ours():
    theirs = numpy.asarray(np.zeros(5) + 1)
    gc.collect()
    assert (np.zeros(5) + 2).tolist() == [2] * 5
    assert theirs.tolist() == [1] * 5


# ---- What runs in NumPy ----

@pytest.mark.parametrize("line, warning", [
    ("np.sort(a, 1)", "sort runs in NumPy, because loopwright does not support it"),
    ("numpy.median(a, 0)", "median runs in NumPy"),
    ("np.linalg.pinv(a)", "linalg.pinv runs in NumPy"),
    ("a.argsort(kind='stable')", "ndarray.argsort runs in NumPy"),
    ("np.logaddexp(a, 1)", "logaddexp runs in NumPy"),
    ("np.sum(a, 0, where=a > 0)", "sum runs in NumPy, because it is given where="),
    ("np.sqrt(u)", "sqrt runs in NumPy, because the engines have no float16"),
    ("a * 1j", "multiply runs in NumPy, because an operand is of type complex"),
])
def test_what_is_not_supported_warns_once_at_the_users_line(line, warning):
    names, theirs = programs.names_for(np), programs.names_for(numpy)
    for each in (names, theirs):
        exec(ARRAYS, each)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results = [eval(compile(line, "user.py", "eval"), names) for _ in range(2)]
    assert [(each.category, each.filename) for each in caught] == [(loopwright.FallbackWarning, "user.py")]
    assert str(caught[0].message).startswith(warning)
    assert type(results[1]) is loopwright.Array and trial.difference(eval(line, theirs), results[1], False) == ""


def test_numpy_may_write_to_our_arrays_and_return_views_of_them():
    agree("v0 = a + 1", "a.sort()", "v1 = a + 1", "v2 = np.split(i, 2)[1]", "v2 += 1", "v3 = b.view('int32')",
          "b += 1", "np.random.default_rng(1).shuffle(c)", "c.flat[::5] = 0", "np.put(u, [0], 9)",
          "v4 = np.random.RandomState(2).rand(3)", "v5 = np.mgrid[:2, :3]", "v6 = np.block([[a], [a]])",
          "v7 = np.lib.stride_tricks.sliding_window_view(a, 3, axis=0)", "a *= 2", "v8 = v7.sum(-1)")


def test_numpys_own_shuffle_is_refused_as_it_would_lose_rows():
    text = "import numpy, loopwright.numpy as np; numpy.random.default_rng(1).shuffle(np.eye(6))"
    assert "UserWarning: you are shuffling" in run(sys.executable, "-c", text, env=PACKAGE, status=1).stderr


def test_it_behaves_as_an_array_in_python():
    a = np.arange(6.0).reshape(2, 3)
    theirs = numpy.arange(6.0).reshape(2, 3)
    assert (repr(a), str(a), f"{a}", [*a[1]], 4 in a) == (repr(theirs), str(theirs), f"{theirs}", [3, 4, 5], True)
    assert isinstance(a, np.ndarray) and isinstance(theirs, np.ndarray) and not isinstance([], np.ndarray)
    copies = [pickle.loads(pickle.dumps(a.T)), copy.copy(a.T), copy.deepcopy(a.T)]
    a += 1
    assert [trial.difference(theirs.T, each, False) for each in copies] == [""] * 3
    assert {type(each) for each in [*copies, theirs + a, numpy.sin(a), numpy.float64(2) * a]} == {loopwright.Array}
    functions = [np.sum, np.zeros, np.sqrt, np.linalg.norm, np.random.rand, np.random.default_rng]
    assert pickle.loads(pickle.dumps(functions)) == functions
    assert numpy.concatenate(collections.deque([a, a])).shape == (4, 3)
    same = theirs
    theirs += a
    assert theirs is same and theirs[1, 2] == 11
    assert (a + numpy.ma.masked_less(theirs, 4)).count() == 4


def test_every_name_of_numpy_can_be_imported():
    python("""if 1:
        import numpy, loopwright
        from loopwright.numpy import *
        from loopwright.numpy.linalg import norm
        from loopwright.numpy.random import rand
        from loopwright.numpy.lib.stride_tricks import as_strided
        import loopwright.numpy.fft
        assert set(numpy.__all__) <= set(dir()) and float32 is numpy.float32 and pi == numpy.pi and add.nin == 2
        assert type(rand(3)) is type(loopwright.numpy.fft.fft([1, 2])) is loopwright.Array and norm([3, 4]) == 5""")


# ---- Processes and threads ----

def test_threads_may_share_an_array():
    shared = np.zeros((4, 8))

    def work(row):
        for step in range(200):
            shared[row] += np.ones(8)
            shared[row, step % 8]
    threads = [threading.Thread(target=work, args=(row,)) for row in range(4)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    sys.setswitchinterval(interval)
    assert shared.tolist() == [[200] * 8] * 4


def test_a_signals_handler_may_use_arrays():
    python("""if 1:
        import signal, loopwright.numpy as np
        a, b, seen = np.zeros(8), np.ones(8), []

        def handle(*_):
            seen.append((b * 3).shape)
            signal.setitimer(signal.ITIMER_REAL, 1e-4)
        signal.signal(signal.SIGALRM, handle)
        handle()
        for _ in range(5000):
            a = a + 1.0
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        assert a.tolist() == [5000] * 8 and len(seen) > 1""", LW_SMALLEST="0")


def test_a_forked_child_has_the_values_and_its_own_copy():
    assert python("""if 1:
        import os, loopwright.numpy as np
        a, unset = np.ones((300, 300)), np.empty(90000)
        a.sum()
        a += 1
        if not os.fork():
            a *= 2
            unset[:] = a.T.reshape(-1)
            print(unset.sum(), (np.ones(90000) + 1).sum(), flush=True)
            os._exit(0)
        os.wait()
        print(a.sum())""").stdout == "360000.0 180000.0\n180000.0\n"


def test_arrays_can_be_read_while_python_exits():
    assert python("""if 1:
        import atexit
        atexit.register(lambda: print(a[5]))
        import loopwright.numpy as np
        a = np.ones(90000)""").stdout == "1.0\n"


def test_a_million_steps_that_read_nothing_run_in_bounded_memory():
    sizes = python("""if 1:
        import resource, loopwright, loopwright.numpy as np
        a = np.zeros(64)
        for steps in (50_000, 950_000):
            for _ in range(steps):
                a = a + 1.0
            print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        assert a.tolist() == [1e6] * 64
        counters = loopwright.counters()
        assert counters["instructions"] >= 1e6 and counters["compilations"] < 8, counters""", LW_SMALLEST="0")
    early, late = map(int, sizes.stdout.split())
    assert late - early < 4096  # kilobytes, or 4 bytes a step


def test_what_is_copied_in_for_a_batch_is_bounded(monkeypatch):
    monkeypatch.setattr(loopwright._engine, "MOST_STAGED_BYTES", 1 << 20)
    total, theirs = np.zeros(1 << 16), numpy.ones(1 << 16)
    loopwright.wait()
    before = loopwright.counters()["bytes_held"]
    for _ in range(60):
        total += theirs
    assert loopwright.counters()["bytes_held"] - before < 8 << 20
    assert total[0] == 60


@pytest.mark.parametrize("env, message", [
    ({"LW_SMALLEST": "few"}, "LW_SMALLEST is 'few'. Set it to a number"),
    ({"LW_ENGINE": "abacus"}, "EngineError: .*abacus"),
])
def test_a_wrong_setting_is_named(env, message):
    done = run(sys.executable, "-c", "import loopwright.numpy as np; np.ones(10**6)", env=PACKAGE | env, status=1)
    assert re.search(message, done.stderr.splitlines()[-1])


# ---- explain, the five programs, and installing ----

def test_explain_shows_the_last_batch(capsys):
    x = np.array([1.0, 2, 3])
    loopwright.wait()
    assert np.sum(np.sqrt(x) * 2) > 0
    loopwright.explain()
    text = capsys.readouterr().out
    assert all(word in text for word in ("sqrt", "multiply", "sum", "ernel"))
    assert loopwright.explanation(as_json=True)["kernels"]


def test_a_product_down_columns_goes_by_rows_though_its_vector_is_still_to_be_computed():
    shown = python("""import numpy, loopwright, loopwright.numpy as np
a, plain = (each.arange(90000.0).reshape(300, 300) % 7 for each in (np, numpy))
loopwright.wait()
y = (a @ a[0]) @ a
loopwright.explain()
print(y.tolist() == ((plain @ plain[0]) @ plain).tolist())
""", LW_ENGINE="cpu").stdout
    assert shown.endswith("True\n") and "add_product" in shown


def test_explain_says_why_nothing_ran():
    text = python("import loopwright, loopwright.numpy as np; np.ones(9).sum(); loopwright.explain()").stdout
    assert "fewer than 32768 elements" in text and "record_from(0)" in text


def test_a_run_goes_into_the_store(lw):
    lw.write("solver.py", "import loopwright.numpy as np; print(np.ones(90000).sum())")
    run(sys.executable, "solver.py", cwd=lw.folder, env=PACKAGE | {"LW_STORE": ".loopwright"})
    assert "solver.py" in lw("runs").stdout


def test_with_a_device_data_stay_there_and_little_is_fetched():
    """The emulation has separate memory. Masks are recorded only where there is a device."""
    python("""if 1:
        import loopwright, loopwright.numpy as np
        a = np.array([*range(4000)])
        a *= 2
        assert a[7] == 14
        a *= 2
        assert a[7] == 28 and (a[a > 15980] + 1).tolist() == [15985, 15989, 15993, 15997]
        a[a < 500] *= -1
        assert a[123:127].tolist() == [-492, -496, 500, 504]
        counters = loopwright.counters()
        assert counters["bytes_to_device"] == 32000 and counters["bytes_to_host"] < 200, counters""",
           LW_ENGINE="emulated", LW_SMALLEST="100")


@pytest.mark.parametrize("name, size", [("jacobi", 200), ("neighbours", 200), ("shallow_water", 200),
                                        ("black_scholes", 40000), ("nbody", 200)])
def test_a_program_runs_with_only_its_import_changed(name, size):
    text = (EXAMPLES / "numpy" / f"{name}.py").read_text()
    changed = text.replace("import numpy as np", "import loopwright.numpy as np")
    done = python(changed + "import loopwright; assert loopwright.counters()['launches']", size, 3)
    assert_same_output(python(text, size, 3).stdout, done.stdout)
    assert done.stderr == ""


def test_pip_installs_it_from_the_checkout_and_from_a_wheel(tmp_path):
    if not PROGRAM.with_name("build.ninja").exists():
        pytest.skip("needs the folder in which the program was built")
    pip = [tmp_path / "env/bin/python", "-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
    options = ["--no-index", "--config-settings", f"build-dir={PROGRAM.parent}"]
    run(sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "env")
    run(*pip, "wheel", *options, "--no-deps", "-w", tmp_path, ROOT)
    for source in (ROOT, *tmp_path.glob("loopwright-*.whl")):
        run(*pip, "install", *options, "--force-reinstall", "--no-deps", source)
        output = run(pip[0], "-c", """import loopwright.numpy as np, loopwright._library as files
print(np.ones(90000).sum(), files.library()._name, files.program())""", cwd=tmp_path, env={"LOOPWRIGHT": ""}).stdout
        total, library, program = output.split()
        assert total == "90000.0" and library.startswith(str(tmp_path)) and program.startswith(str(tmp_path))
    assert source.suffix == ".whl" and run(program, "--version").stdout.startswith("loopwright")
