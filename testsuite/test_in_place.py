"""A nest that is called with one array as both its input and its output."""

import pytest
from conftest import each_device

SOURCE = r"""
#include <stdio.h>
#include <stdlib.h>
enum { N = 40 };
static void residual(int n, TABLE out, TABLE in)
{
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++)
            AT(out, i, j) = 0.5 * AT(in, FROM) + i - j;
}
int main(void)
{
    double *cells = calloc(2 * N * N, sizeof *cells), **rows = malloc(2 * N * sizeof *rows), sum = 0;
    for (int i = 0; i < 2 * N; i++)
        rows[i] = cells + i * N;
    residual(N, FIRST, SECOND);
    residual(N, FIRST, FIRST);
    residual(N, SECOND, FIRST);
    for (int i = 0; i < 2 * N * N; i++)
        sum = sum * 0.999 + cells[i];
    printf("%.12g\n", sum);
}
"""
LAYOUTS = {
    "rows": {"TABLE": "double **", "FIRST": "rows", "SECOND": "rows + N", "AT(out, i, j)": "out[i][j]",
             "AT(in, FROM)": "in[ROW][COLUMN]"},
    "flat": {"TABLE": "double *", "FIRST": "cells", "SECOND": "cells + N * N", "AT(out, i, j)": "out[i * n + j]",
             "AT(in, FROM)": "in[(ROW) * n + COLUMN]"},
}


@each_device
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("row", "column", "falls_back"),
                         [("i", "j", False), ("i", "j - 1", True), ("i - 1", "j", True)])
def test_only_a_read_of_the_same_element_stays_on_the_device(lw, layout, row, column, falls_back, gpu):
    source = SOURCE
    for name, text in {**LAYOUTS[layout], "ROW": row, "COLUMN": column}.items():
        source = source.replace(name, text)
    trace = lw.port(source).compare(gpu=gpu)
    assert 7 in trace.kernels
    assert bool(trace.fallbacks) == falls_back
