"""A port leaves a table of many small rows on the host until its loops would have paid for gathering them."""

from conftest import run

SOURCE = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int n = atoi(argv[1]), m = atoi(argv[2]);
    double **rows = malloc(n * sizeof *rows);
    for (int i = 0; i < n; i++)
        rows[i] = calloc(m, sizeof **rows);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            rows[i][j] = exp(sin(i + j));
    printf("%g\n", rows[n - 1][m - 1]);
}
"""


def test_short_rows_wait_and_long_ones_do_not(lw):
    port = lw.port(SOURCE, options=())
    port.build(gpu=False)

    def trace(*sizes):
        return run(port.folder / "program-emulated", *sizes, env={"LW_FORCE": "0", "LW_TRACE": "1"}).stderr

    assert "not yet worth gathering the rows" in trace(20000, 2)
    assert "rows" not in trace(200, 5000)
