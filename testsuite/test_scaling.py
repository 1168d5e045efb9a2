"""The decomposition that is drawn for several GPUs, and the scaling that is predicted. Nothing here needs MPI."""

import json
import re
from xml.etree import ElementTree

import pytest

STEPS = r"""
#include <stdio.h>
enum { N = 600, M = 40000 };
static double u[N][N][N], v[N][N][N], p[M], q[M];
static struct { double east, west; } cell[N * N * N], next[N * N * N];
static int place[N * N * N], count[N];
#define GRID for (int i = 4; i < N - 4; i++) for (int j = 4; j < N - 4; j++) for (int k = 4; k < N - 4; k++)
int main(void)
{
    for (int t = 0; t < 1000; t++) {
        FIRST
        SECOND
    }
    printf("%g %g %g %d\n", u[9][9][9], p[9], cell[9].east, count[9]);
}
"""
BACK = "GRID u[i][j][k] = v[i][j][k];"
HEAT = "GRID v[i][j][k] = u[i-1][j][k] + u[i+1][j][k] + u[i][j-1][k] + u[i][j+1][k] + u[i][j][k-1] + u[i][j][k+1];"


def program(lw, first, second=BACK):
    return lw.write("p.c", STEPS.replace("FIRST", first).replace("SECOND", second))


def scaling(lw, *loops):
    program(lw, *loops)
    return " ".join(lw("graph", "scaling", "p.c").stdout.split())


def row(text, gpus):
    """Its grid and its speed-up."""
    found = re.search(rf" {gpus} ([\dx]+) ~\S+ \w+ ~\S+ \w+ ~([\d.]+)x", text)
    return found[1], float(found[2])


@pytest.mark.parametrize(("first", "second", "sent"), [
    (HEAT, BACK, "the halo of u (layers on both sides together: 2 in i, 2 in j, 2 in k)"),
    ("GRID v[i][j][k] = u[i + 2][j][k - 1];", BACK, "the halo of u (layers on both sides together: 2 in i, 1 in k)"),
    ("GRID { double s = 0; for (int r = -4; r <= 4; r++) s += u[i + r][j][k]; v[i][j][k] = s; }", BACK,
     "the halo of u (layers on both sides together: 8 in i)"),
    ("GRID v[i][j][k] = u[(i + N - 1) % N][j][k] + u[i][(j + 1) % N][k];", BACK,
     "the halo of u (layers on both sides together: 1 in i, 1 in j)"),
    ("for (int i = 1; i < N * N * N - 1; i++) { next[i].east = cell[i - 1].east; next[i].west = cell[i + 1].west; }",
     "for (int i = 0; i < N * N * N; i++) cell[i] = next[i];",
     "the halo of cell (layers on both sides together: 1 in i)"),
    ("GRID v[i][j][k] = u[j][i][k];", BACK, "all of u"),
    ("for (int i = 0; i < M; i++) { q[i] = 0; for (int j = 0; j < M; j++) q[i] += 1 / (p[i] - p[j] + 2); }",
     "for (int i = 0; i < M; i++) p[i] += q[i];", "all of p"),
    ("GRID v[i][j][k] = v[i][j][k] * u[i + 1][j][k] + 1;", 'printf("%g", v[5][5][5]);', "nothing")])
def test_what_a_rank_is_sent_follows_from_the_accesses(lw, first, second, sent):
    assert f"p.c:11: A rank is sent {sent}." in scaling(lw, first, second)


def test_a_stencil_scales_until_its_faces_cost_more_and_a_slow_network_shows(lw):
    text = scaling(lw, HEAT)
    assert "This is a prediction, and none of it was measured." in text
    assert "On 8 GPUs, p.c:11 cuts i in 2 (down), j in 2 (across), k in 2" in text and "ranks 6 to 7" in text
    assert row(text, 1) == ("1", 1) and 1.9 <= row(text, 2)[1] <= 2
    grid, speedup = row(text, 1024)
    assert "x" in grid and row(text, 8)[1] < speedup < 1024 / 4

    lw.write("slow.json", json.dumps({"kind": "loopwright-device", "format": 1, "name": "Slow", "measured": "",
                                      "figures": {"network_bandwidth": 1e8}}))
    lw("import", "slow.json")
    slow = scaling(lw, HEAT)
    assert "100 MB a second" in slow and row(slow, 8)[1] < 1


def test_a_loop_that_is_not_shared_gains_nothing(lw):
    text = scaling(lw, "for (int i = 0; i < N * N * N; i++) count[place[i]]++;", "")
    assert "p.c:10: Every rank runs the whole loop, because several iterations may update the same" in text
    assert row(text, 64)[1] == 1


def test_it_is_exported_and_is_in_the_report_of_that_target_alone(lw):
    program(lw, HEAT)
    lw("graph", "scaling", "-o", "s.svg", "p.c")
    assert len(ElementTree.parse(lw.folder / "s.svg").findall(".//{*}circle")) == 2 * 11
    for target in ("cuda", "cuda-mpi"):
        lw("report", "--target", target, "-o", f"{target}.html", "p.c")
        assert ("strong, predicted" in (lw.folder / f"{target}.html").read_text()) == (target == "cuda-mpi")


def test_a_program_with_nothing_to_port_says_so(lw):
    assert "No loop of this program would be ported" in scaling(lw, "", "")
    assert "nothing to plot" in lw("graph", "scaling", "-o", "s.svg", "p.c", status=2).stderr
