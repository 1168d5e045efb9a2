"""Calls of ported C, on the engine that $LW_ENGINE names. test_ported.py runs this file once for each."""

import os
import types
import warnings

import loopwright
import loopwright.numpy as np
import numpy
import pytest
from conftest import INPUTS

FILES = [INPUTS / "ported" / "functions.c", INPUTS / "ported" / "scaled.c"]
NAMES = "axpy dot jacobi transpose meddle running_sum gather halve push remember recall report reaches".split()
N = 3000
on_a_device = pytest.mark.skipif(os.environ["LW_ENGINE"] == "cpu", reason="the CPU engine has one side")
each_kind = pytest.mark.parametrize("kind", ["numpy", "loopwright"])


@pytest.fixture(scope="module")
def c():
    loopwright.record_from(0)
    return types.SimpleNamespace(**dict(zip(NAMES, loopwright.port(FILES, NAMES, flags="-DFACTOR=3"), strict=True)))


def ramp(kind, count=N):
    """0, 1, 2 ... A loopwright array is still to be computed, on its engine."""
    return numpy.arange(count, dtype=float) if kind == "numpy" else np.arange(count, dtype=float) + 0


def same(actual, expected):
    assert numpy.array_equal(numpy.array(actual), expected)


def counted(c, action):
    """The port's launches and fall-backs, and the bytes that it and the engine moved."""
    def totals():
        loopwright.wait()
        own, engines = c.axpy.counters(), loopwright.counters()
        return {"launches": own["launches"], "fallbacks": own["fallbacks"],
                "up": own["bytes_to_device"] + engines["bytes_to_device"],
                "down": own["bytes_to_host"] + engines["bytes_to_host"]}

    before = totals()
    action()
    return types.SimpleNamespace(**{name: count - before[name] for name, count in totals().items()})


# ---- Where the data are ----

@on_a_device
def test_arrays_stay_on_the_device_through_calls_and_array_operations(c):
    x, y = ramp("loopwright"), ramp("loopwright")

    def work():
        for _ in range(5):
            c.axpy(N, 2, x, y)
            y[:] = y - x
            c.axpy(N, 0.5, x * 2, y)

    moved = counted(c, work)
    assert (moved.launches, moved.fallbacks, moved.up, moved.down) == (10, 0, 0, 0)
    moved = counted(c, lambda: same(y, 11 * numpy.arange(N)))
    assert (moved.up, moved.down) == (0, 8 * N)


@on_a_device
def test_an_input_goes_up_once_and_stays_valid_on_both_sides(c):
    x, y = np.array(numpy.arange(N, dtype=float)), ramp("loopwright")
    moved = counted(c, lambda: [c.axpy(N, 1, x, y) for _ in range(3)])
    assert (moved.launches, moved.up, moved.down) == (3, 8 * N, 0)
    assert counted(c, lambda: same(x, numpy.arange(N))).down == 0


@on_a_device
def test_host_code_moves_only_what_it_touches(c):
    x = ramp("loopwright")
    moved = counted(c, lambda: c.meddle(N, x))
    assert (moved.launches, moved.up, moved.down) == (2, 8, 24)


@on_a_device
def test_numpys_arrays_travel_in_each_call(c):
    x, y = ramp("numpy"), ramp("numpy")
    moved = counted(c, lambda: [c.axpy(N, 1, x, y) for _ in range(2)])
    assert (moved.launches, moved.up // N, moved.down) == (2, 2 * 16, 2 * 8 * N)  # an upload has some padding


# ---- Results ----

@each_kind
def test_python_may_read_and_write_between_calls(c, kind):
    x, y, expected = ramp(kind), ramp(kind), 3.0 * numpy.arange(N)
    earlier = y * 1
    c.axpy(N, 1, x, y)
    assert y[7] == 14
    x[7], y[8] = 100, 0
    c.axpy(n=N, y=y, a=numpy.float32(1), x=x)
    expected[7:9] = 114, 8
    same(y, expected)
    same(earlier, numpy.arange(N))
    assert c.dot(N, y, numpy.ones(N)) == expected.sum()


def test_a_numpy_view_of_a_loopwright_array_sees_and_is_seen(c):
    x, y = ramp("loopwright"), ramp("loopwright")
    view = numpy.asarray(y)
    c.axpy(N, 1, x, y)
    assert view[5] == 10
    view[5] = 0
    c.axpy(N - 1, 1, view[1:], y)
    same(y[3:7], [14, 8, 12, 26])


@each_kind
def test_host_code_sees_the_arrays_as_they_are(c, kind):
    x, expected = ramp(kind) + 5, 3 * (numpy.arange(N) + 5.0) + 1
    expected[N // 2] += 5
    assert c.meddle(N, x) == expected[-1]
    x += 1
    c.running_sum(N, x)
    c.axpy(N, 1, x, x)
    same(x, 2 * numpy.cumsum(expected + 1))


@each_kind
def test_views_and_overlaps_give_what_c_gives(c, kind):
    x, expected = ramp(kind), numpy.arange(N, dtype=float)
    c.axpy(1000, 1, x[:1000], x[1000:2000])
    c.axpy(10, 1, x[2500:2510], x[20:30])
    moved = counted(c, lambda: c.axpy(N - 1, 1, x, x[1:]))
    expected[1000:2000] += expected[:1000]
    expected[20:30] += expected[2500:2510]
    same(x, numpy.cumsum(expected))
    assert (moved.launches, moved.fallbacks) == (0, loopwright.engine() != "cpu")


@each_kind
def test_two_grids_that_are_swapped(c, kind):
    u, v = (ramp(kind, 1200).reshape(30, 40) ** 2 for _ in range(2))
    a, b = numpy.array(u), numpy.array(v)
    for _ in range(9):
        b[1:-1, 1:-1] = 0.25 * (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:])
        a, b = b, a
    c.jacobi(30, 40, 9, u, v)
    same(v, a)
    same(u, b)
    out = ramp(kind, 1200).reshape(40, 30)
    c.transpose(30, 40, v, out)
    same(out, a.T)


@each_kind
def test_functions_share_their_variables(c, kind):
    y = ramp(kind)
    c.remember(N, ramp(kind))
    c.recall(N, y)
    same(y, 2 * numpy.arange(N))


def test_structs_are_structured_arrays(c):
    p = numpy.zeros(N, c.push.dtypes["p"])
    p["v"][:, 1], p["id"] = 4, numpy.arange(N)
    c.push(N, p, 0.5)
    same(p["x"], 2 + numpy.arange(N))


def test_numbers_and_output_pass_unchanged(c, capfd):
    assert c.report(200, 2**64 - 1, None) is True
    assert c.report(numpy.uint8(3), np.arange(5).sum(), numpy.arange(2.0)) is False
    assert capfd.readouterr().out == "200 18446744073709551615 -1\n3 10 1\n"
    c.axpy(0, 1, numpy.empty(0), np.zeros(0))


@each_kind
def test_exit_and_assert_end_only_the_call(c, kind):
    x, expected = ramp(kind), numpy.arange(N) / 2
    with pytest.raises(loopwright.ExitError, match=r"halve called exit\(3\)"):
        c.halve(N, x, 1)
    x[100] = expected[100] = -1
    with pytest.raises(loopwright.ExitError, match=r"assertion `x\[i\] >= 0` in halve"):
        c.halve(N, x, N)
    expected[:100] /= 2
    moved = counted(c, lambda: c.axpy(N, 1, x, x))
    c.running_sum(N, x)
    same(x, numpy.cumsum(2 * expected))
    assert moved.fallbacks == 0


# ---- Refusals ----

@each_kind
def test_bad_arguments_are_refused_by_name(c, kind):
    x, y, fixed = ramp(kind), ramp(kind), ramp(kind)
    fixed.flags.writeable = False
    grid = x.reshape(50, 60)
    for error, message, function, arguments in [
        (ValueError, r"`double \*y` is too short: it has 2999 elements, and this call may use 3000 \(.*s.c:13\)",
         c.axpy, (N, 1, x, y[1:])),
        (ValueError, r"`double \*v` is too short", c.jacobi, (50, 60, 2, x, y[2:])),
        (ValueError, r"`double \*y` is too short", c.recall, (N + 1, y)),
        (ValueError, r"`const double \*x` was given None", c.axpy, (N, 1, None, y)),
        (TypeError, r"\*x` takes float64, and was given float32", c.axpy, (N, 1, x.astype("f4"), y)),
        (TypeError, r"\*x` takes float64, and was given >f8", c.axpy, (N, 1, numpy.ones(N, ">f8"), y)),
        (TypeError, r"\*x` takes a NumPy or loopwright array .* list", c.axpy, (1, 1, [1.0], y)),
        (TypeError, r"no mask", c.axpy, (1, 1, numpy.ma.ones(3), y)),
        (TypeError, r"`int n` takes an integer, and was given float", c.axpy, (1.0, 1, x, y)),
        (TypeError, r"`double a` takes a real number", c.axpy, (1, x, x, y)),
        (OverflowError, r"`int n` cannot hold 2147483648", c.axpy, (2**31, 1, x, y)),
        (OverflowError, r"n` cannot hold -1", c.dot, (-1, x, y)),
        (TypeError, r"axpy takes \(int n, .* given 3 by position", c.axpy, (N, x, y)),
        (ValueError, r"\*y` takes elements that lie side by side.*strides \(16,\)", c.axpy, (9, 1, x, y[::2])),
        (ValueError, r"\*x` takes elements that lie side by side", c.axpy, (9, 1, grid.T, y)),
        (ValueError, r"\*y` may be written, and was given a read-only array", c.axpy, (N, 1, x, fixed)),
        (ValueError, r"\*x` must be aligned", c.axpy, (1, 1, numpy.frombuffer(bytes(17), float, 2, 1), y)),
        (ValueError, r"takes shape \(any, 50\) in this call, and was given \(50, 60\)",
         c.transpose, (50, 60, grid, y.reshape(50, 60))),
        (ValueError, r"overlap, which restrict forbids", c.transpose, (50, 60, grid, x.reshape(60, 50))),
    ]:
        with pytest.raises(error, match=message):
            function(*arguments)
    c.axpy(N, 1, fixed, y)
    same(y, 2 * numpy.arange(N))


def test_each_array_must_be_just_long_enough(c):
    least = {"strided": 10, "ring": 11, "packed": 66, "below": 109, "rows": 33, "edge": 11, "optional": 11,
             "backwards": 11}
    arrays = {name: numpy.ones(count) for name, count in least.items()}
    with warnings.catch_warnings(action="error"):
        assert c.reaches(11, 3, 1, **arrays) == 4 + 11 + 66 + 55 + 33 + 18 + 11 + 11
        assert c.reaches(11, 3, 0, **{**arrays, "optional": None}) == 4 + 11 + 66 + 55 + 33 + 18 + 11
    for name, array in arrays.items():
        with pytest.raises(ValueError, match=rf"\*{name}` is too short"):
            c.reaches(11, 3, 1, **{**arrays, name: array[1:]})
    with pytest.raises(ValueError, match=r"\*backwards` may be used at index -1"):
        c.reaches(11, 3, 2, **arrays)


def test_a_bound_that_is_not_known_is_said_once(c):
    index, x, y = numpy.arange(N, dtype="i4")[::-1].copy(), ramp("loopwright"), ramp("loopwright")
    with pytest.warns(loopwright.UnknownBoundWarning,
                      match=r"\*x` is not checked .* the data decide where x\[index\[i\]\] is"):
        c.gather(N, index, x, y)
    with warnings.catch_warnings(action="error"):
        c.gather(N, index, y, x)
    same(y, index)
    same(x, numpy.arange(N))
    assert "y: may be written; its length is checked" in str(c.gather)
    assert "x: only read; its length is not checked in full" in str(c.gather)


def test_a_second_port_comes_from_the_cache_and_may_leave_a_length_unchecked(c):
    [built] = c.axpy.folder.glob(f"*-{loopwright.engine()}.so")
    when = built.stat().st_mtime_ns
    again = dict(zip(NAMES, loopwright.port(FILES, NAMES, flags=["-DFACTOR=3"], unchecked="x"), strict=True))
    assert (again["axpy"].folder, built.stat().st_mtime_ns) == (c.axpy.folder, when)
    with warnings.catch_warnings(action="error"):
        again["gather"](1, numpy.zeros(1, "i4"), numpy.ones(1), numpy.ones(1))
    with pytest.raises(loopwright.PortError, match="none of the files defines a function axpby"):
        loopwright.port(FILES, "axpby", flags="-DFACTOR=3")


@pytest.mark.skipif(os.environ["LW_ENGINE"] != "cpu", reason="all libraries are linked alike")
def test_the_flags_of_a_library_leave_the_process_alone(tmp_path):
    (tmp_path / "a.c").write_text("double last(int m, double a[][m]);\n"
                                  "double last(int n, double a[][n]) { return a[0][n - 1]; }")
    assert loopwright.port(tmp_path / "a.c", "last", flags="-Ofast")(2, numpy.array([[1.0, 2.0]])) == 2
    assert (numpy.array([1e-308]) / 4).view("u8") != 0
