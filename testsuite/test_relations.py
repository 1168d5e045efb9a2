"""The expert's view of a loop: access functions, and dependences with their relations and vectors."""

import re

import pytest
from conftest import INPUTS

SOURCE = INPUTS / "report" / "relations.c"


def view_of(lw, function):
    lines = SOURCE.read_text().splitlines()
    start = next(number for number, line in enumerate(lines) if f" {function}(" in line)
    line = next(number for number in range(start, len(lines)) if "for (" in lines[number]) + 1
    return " ".join(lw("explain", "--tier", "expert", f"relations.c:{line}", SOURCE).stdout.split())


@pytest.mark.parametrize("function, expected", [
    ("wavefront", [("flow", "i", "1, -1", "<, >"), ("flow", "j", "0, 1", "=, <")]),
    ("declared", [("flow", "i", "1, 0", "<, =")]),
    ("product", [("flow, anti and output", "k", "0, 0, *", "=, =, <")]),
    ("backwards", [("flow", "i", "-2", "<")]),
    ("strided", [("anti", "i", "4", "<")]),
    ("apart", []),
    ("renamed", [("flow", "i", "3", "<")]),
    ("rows", []),
    ("shifted", [("flow", "i", "*", "<"), ("anti", "i", "*", "<")]),
    ("indirect", [(f"possible {kind}", "i", "*", "<") for kind in ("flow", "anti", "output")]),
    ("triangle", [("flow", "i", "*, *", "<, <"), ("flow, anti and output", "i", "*, 0", "<, =")]),
])
def test_vectors(lw, function, expected):
    view = view_of(lw, function)
    kind = r"(?:possible )?(?:flow, anti and output|flow|anti|output)"
    assert re.findall(rf"({kind}), carried by (\w+): .*? distance \((.*?)\), direction \((.*?)\)", view) == expected
    assert ("None between iterations" in view) == (not expected)


@pytest.mark.parametrize("function, said", [
    ("wavefront", "[n, m] -> { [i, j] -> [i' = 1 + i, j' = -1 + j] : 0 < i <= -2 + n and 2 <= j <= -2 + m }"),
    ("wavefront", "writes a[i * m + j] (line 6); strides i: m, j: 1"),
    ("shifted", "[i] -> [i' = gap + i] : gap > 0"),
    ("product", "strides i: 0, j: 1, k: n"),
    ("product", "This loop carries none"),
    ("walking", "in[at], which is in[3 * i + 1]"),
    ("walking", "*out++, which is out[i]"),
    ("walking", "Given that out and in do not overlap"),
    ("triangle", "strides i: 1, j: row"),
    ("indirect", "a subscript depends on the data"),
    ("spilling", "they meet only if a subscript runs past the end of its row"),
    ("printing", "The accesses could not be modelled"),
    ("apart", "one core ~"),
])
def test_it_says(lw, function, said):
    assert said in view_of(lw, function)
