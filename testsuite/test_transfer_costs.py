"""What moving data costs a plan: rows that are allocated one by one, and host code between kernels."""

import pytest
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


GRID = r"""
#include <stdio.h>
#include <stdlib.h>
enum { N = 4000000, M = 4 };
int main(void)
{
    double **rows = malloc(N * sizeof *rows), *block = calloc(N, M * sizeof *block);
    for (int i = 0; i < N; i++)
        rows[i] = ROW;
    for (int step = 0; step < 100; step++)
        for (int i = 0; i < N; i++)
            for (int j = 0; j < M; j++)
                rows[i][j] = 0.5 * rows[i][j] + step;
    printf("%g\n", rows[7][1]);
}
"""


def test_the_plan_prices_separate_rows_above_rows_in_one_block(lw):
    assert lw.analyze(GRID, ["-DROW=block + i * M"]).at(11)["decision"]["region"]
    assert not lw.analyze(GRID, ["-DROW=calloc(M, 8)"]).at(11)["decision"]["region"]


def test_a_host_loop_between_two_kernels_adds_a_round_trip(lw):
    def transfers(array):
        loops = lw.analyze(f"""#include <math.h>
            #include <stdio.h>
            enum {{ N = 50000000 }};
            static double a[N], b[N];
            int main(void) {{
                for (int i = 0; i < N; i++) a[i] = sin(i) * cos(i);
                for (int i = 1; i < N; i++) {array}[i] += {array}[i - 1];
                for (int i = 0; i < N; i++) a[i] = sin(a[i]) * cos(i);
                printf("%g %g\\n", a[5], b[5]);
            }}""")
        return loops.at(6)["estimate"]["transfer_seconds"] + loops.at(8)["estimate"]["transfer_seconds"]

    assert transfers("a") > 1.5 * transfers("b")


@pytest.mark.parametrize(("between", "decision"), [
    ("fread(y, sizeof y, 1, stdin); fwrite(y, sizeof y, 1, stdout);", "transfers-dominate"),
    ("fwrite(y, sizeof *y, 1, stdout);", "on-gpu"),
    ("for (int k = 0; k < 400000; k++) scanf(\"%lf\", &y[k]);", "transfers-dominate"),
    ("if (t == argc) for (int k = 0; k < 400000; k++) scanf(\"%lf\", &y[k]);", "on-gpu"),
])
def test_input_and_output_between_kernels_move_their_arrays_on_each_step(lw, between, decision):
    loops = lw.analyze(f"""#include <stdio.h>
        double y[400000];
        int main(int argc, char **argv) {{
            for (int t = 0; t < 100000; t++) {{
                for (int i = 0; i < 400000; i++) y[i] += 2 * i;
                {between}
            }}
            printf("%g", y[7]);
        }}""")
    assert loops.at(5)["decision"]["id"] == decision


def test_a_serial_loop_between_kernels_launches_its_inner_loops_to_stay_off_the_data(lw):
    loops = lw.analyze("""#include <math.h>
        #include <stdio.h>
        enum { N = 3000 };
        static double a[N][N];
        static void blend(double *to, const double *from) { *to = (*to + *from) / 2; }
        int main(void) {
            for (int t = 0; t < 500; t++) {
                for (int i = 0; i < N; i++)
                    for (int j = 0; j < N; j++) a[i][j] = sin(a[i][j] + j);
                for (int i = 1; i < 5; i++)
                    for (int j = 1; j < 200; j++) blend(&a[i][j], &a[i - 1][200 - j]);
            }
            printf("%g\\n", a[5][5]);
        }""")
    assert loops.at(10)["verdict"] == "serial"
    assert loops.at(10)["decision"]["region"] or loops.at(11)["decision"]["region"]
    assert loops.at(8)["estimate"]["transfer_seconds"] < 0.1


def test_a_host_loop_that_runs_often_between_two_launches_moves_its_array_once(lw):
    loops = lw.analyze("""#include <math.h>
#include <stdio.h>
static double x[400000];
static void sort_cell(double *cell)
{
    for (int k = 1; k < 4; k++)
        cell[k] = fmax(cell[k], cell[k - 1]);
}
int main(void)
{
    for (int step = 0; step < 50; step++) {
        for (int i = 0; i < 400000; i++)
            x[i] = exp(sin(x[i] + i)) + pow(i, 0.3);
        for (int cell = 0; cell < 100000; cell++) {
            if (cell % 50000 == 0)
                printf("%g\\n", x[4 * cell]);
            sort_cell(x + 4 * cell);
        }
    }
}
""")
    assert loops.at(12)["decision"]["region"] and not loops.at(6)["decision"]["region"]
