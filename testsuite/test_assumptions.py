"""`--assume`: the user vouches for a loop that the analysis cannot decide."""

SOURCE = r"""#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = 500, mask = atoi(argv[1]);
    double *a = calloc(1024, sizeof *a), sum = 0;
    for (int i = 0; i < n; i++)
        a[(i ^ 5) & mask] = 0.5 * a[(i ^ 5) & mask] + i;
    for (int i = 1; i < n; i++)
        a[i] = 0.5 * a[i - 1] + a[i];
    for (int i = 0; i < n; i++)
        a[i] += *(double *)calloc(1, 8);
    for (int i = 0; i < n; i++)
        sum += a[i] * i;
    printf("%.10g\n", sum);
    return 0;
}
"""


def test_an_unknown_loop_is_ported_only_on_the_users_word(lw):
    source = lw.write("mix.c", SOURCE)
    assert lw.analyze(source).at(8)["verdict"] == "unknown"
    assert "cannot be ported" in lw("port", "--loop", "mix.c:8", "-o", "port", source, status=2).stderr
    said = lw("port", "--assume", "mix.c:8", "--all", "-o", "port", source).stdout
    assert "ASSUMED by the user" in said
    assert "ASSUMED" in (lw.folder / "port" / "kernels" / "mix.cu").read_text()

    summary = " ".join(lw("verify", "--emulated", "port", "--", "1023").stdout.split())
    assert "mix.c:8 is assumed to be independent" in summary
    assert "each kernel matched its original loop" in summary
    lw("verify", "--emulated", "port", "--", "63", status=1)


def test_an_assumption_changes_no_verdict(lw):
    source = lw.write("mix.c", SOURCE)
    text = lw("analyze", "--json", "--assume", "mix.c:8", source).stdout
    assert '"verdict": "unknown"' in text.split('"line": 8')[1].split('"reasons"')[0]
    assert "ASSUMED by the user" in text


def test_a_dependence_or_another_obstacle_cannot_be_assumed_away(lw):
    source = lw.write("mix.c", SOURCE)
    refusal = lw("port", "--assume", "mix.c:10", "-o", "port", source, status=2).stderr
    assert "because it is not" in refusal and "a[i - 1]" in refusal
    assert "allocates memory" in lw("port", "--assume", "mix.c:12", "-o", "port", source, status=2).stderr
    assert not (lw.folder / "port").exists()


def test_the_user_may_vouch_for_a_work_array(lw):
    source = lw.write("turn.c", """#include <stdio.h>
int main(int argc, char **argv)
{
    double work[8] = {0}, y[40];
    for (int i = 0; i < 40; i++) {
        for (int k = 0; k < 8; k++)
            work[k * k * k * k * k % 8 | k] = i + k;
        y[i] = work[1] - 2 * work[7];
    }
    printf("%g %g\\n", y[3], y[39]);
    return 0;
}
""")
    assert lw.analyze(source).at(5)["reasons"][0]["id"] == "unknown-scratch"
    said = " ".join(lw("port", "--assume", "turn.c:5", "--all", "-o", "port", source).stdout.split())
    assert "except in work, of which each reads only what it has written itself" in said
    assert "Verified" in lw("verify", "--emulated", "port").stdout
