"""Deciding on the screen: accepting, alternatives, settings, assumptions, undoing, and what survives."""

import os
import re
import signal

from screens import screen_fixture, selected  # noqa: F401


def ported(lw, source="sample.c"):
    return [int(line) for line in re.findall(r":(\d+):\d+: ported", lw("port", "-o", "out", source).stdout)]


def test_choices_can_be_undone_and_redone(screen):
    screen.start("sample.c")
    screen.expect("rejected", "x", see=r"^>- parallel[\s\S]*is rejected")
    screen.press("u", see=r"^>\* parallel[\s\S]*Undone")
    screen.expect("first", "Escape", see=r"^\n Enter")
    screen.press("u", see="nothing to undo")
    screen.press("j", "U", see=r"^>- parallel[\s\S]*Redone")
    screen.leave()


def test_a_kill_loses_no_decision(screen, lw):
    screen.start("sample.c")
    screen.press("x", see="is rejected")
    screen.press(":sample.c:24", "Enter", see=selected(24))
    screen.press("a", see="is accepted; the port has 1 loop")
    os.kill(screen.pid(), signal.SIGKILL)
    assert ported(lw) == [24]
    screen.start("sample.c", see=r"^ - parallel")
    screen.expect("restarted", see=r"^>\+ reduction")
    screen.press("u", "u", see=r"^>\* parallel[\s\S]*Undone")
    screen.leave()


def test_leaving_at_once_waits_for_the_decision(screen, lw):
    screen.start("sample.c")
    screen.press("x", "Q", see="restored, status 0")
    assert "sample.c:14:5: rejected" in lw("decisions", "sample.c").stdout


def test_an_alternative_is_chosen_in_one_step(screen, lw):
    screen.start("sample.c")
    screen.expect("options", "2", see="Which loop")
    screen.press("Enter", see="Not done: that is how the nest runs already")
    screen.press("j", "Enter", see="Chosen: loop k")
    assert 16 in ported(lw) and 14 not in ported(lw)
    screen.press("u", see=r"Undone")
    assert 14 in ported(lw)
    screen.leave()


def test_a_chosen_target_outlasts_the_run(screen):
    screen.start("sample.c")
    screen.press("2", see="Which loop")
    screen.press("/openacc", "Enter", see="^> +openacc")
    screen.press("Enter", see="The target is openacc")
    screen.leave()
    screen.start("--target", "cuda", "sample.c")
    screen.press("p", see="into: sample-cuda$")
    screen.press("Escape", see=r"^\n Enter")
    screen.leave()
    screen.start("sample.c", see="The target is openacc, as you chose before")
    screen.press("p", see="into: sample-openacc$")


def test_an_expert_changes_a_mapping_and_is_refused_an_illegal_one(screen, lw):
    screen.start("sweep.c", tier="expert")
    screen.expect("settings", "7", see="^>mapping")
    screen.press("Enter", see="another value")
    screen.press("G", "Enter", see="mapping =$")
    screen.expect("refused", "grid:j,i", "Enter", see=r"\[Refused\][\s\S]*cell\[")
    assert "no decisions" in lw("decisions", "sweep.c").stdout

    screen.press("Escape", see="another value")
    screen.press("/single", "Enter", see=r"^> +single[\s\S]*n N match")
    screen.expect("set", "Enter", see=r"^>mapping = single[\s\S]*mapping of sweep\.c:7:5 is single")
    assert "One thread runs" in lw("port", "-o", "out", "sweep.c").stdout
    screen.press("u", see="Undone")
    screen.expect("settings", "k", see=r"^\n Esc")
    screen.leave()


def test_an_assumption_asks_first(screen, lw):
    lw.write("hidden.c", "int place(int);\nvoid f(int n, double *a, int *to)\n{\n    for (int i = 0; i < n; i++)\n"
                         "        a[to[i] * to[i]] = a[to[i]] + 1;\n}\n")
    screen.start("hidden.c", tier="expert", see="^>  unknown")
    screen.press("I", see="wrong results")
    screen.press("n", see=r"^>  unknown[\s\S]*\? help")
    screen.press("I", "y", see=r"^>. assumed[\s\S]*is now assumed")
    screen.press("u", see=r"^>  unknown[\s\S]*Undone")
    screen.leave()


def test_each_level_of_an_uneven_nest_can_be_chosen(screen, lw):
    lw.write("uneven.c", """double a[900][9], b[900][90][9];
        void f(void) {
            for (int i = 0; i < 900; i++) {
                for (int k = 0; k < 9; k++) a[i][k] = k;
                for (int j = 0; j < 90; j++)
                    for (int k = 0; k < 9; k++) b[i][j][k] = j;
            }
        }""")
    screen.start("uneven.c")
    screen.press("2", see="Which loop")
    screen.press("/depth 3", "Enter", see=r"^> +2 loops at depth 3")
    screen.press("Enter", see="Chosen: 2 loops at depth 3")
    assert "uneven.c:6:" in lw("decisions", "uneven.c").stdout
    screen.leave()


def test_an_optimisation_is_an_option_with_an_estimate(screen, lw):
    lw.write("product.c", """double a[2000][2000], b[2000][2000], c[2000][2000];
        int main(void) {
            for (int i = 0; i < 2000; i++)
                for (int j = 0; j < 2000; j++)
                    for (int k = 0; k < 2000; k++) c[i][j] += a[i][k] * b[k][j];
            return c[1][1] > 0;
        }""")
    screen.start("product.c")
    screen.press("2", see="Which loop")
    screen.press("/without", "Enter", see=r"^> +without tiled-product +[\d.]+ ms")
    screen.press("Enter", see=r"with tiled-product +[\d.]+ ms[\s\S]*Chosen: without")
    assert "tiled-product=off" in lw("decisions", "product.c").stdout
    screen.press("Enter", see="Chosen: with tiled")
    assert "tiled-product=off" not in lw("decisions", "product.c").stdout.split("To undo")[0]
    screen.leave()
