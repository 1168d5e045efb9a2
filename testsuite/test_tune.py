"""Tuning. On the emulation its variants are real. Its choices are tested on a stand-in for the GPU's program, all of
whose times are made up."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from conftest import run

SOURCE = r"""#include <stdio.h>
static double a[40], b[40], c[40];
int main(void)
{
    for (int i = 0; i < 40; i++)
        a[i] = i * 0.5;
    puts("a");
    for (int i = 0; i < 40; i++)
        b[i] = a[i] * a[39 - i];
    puts("b");
    for (int i = 0; i < 40; i++)
        c[i] = b[39 - i] / 3;
    printf("%.9f %.9f\n", c[7], c[30]);
}
"""

NEST = r"""#include <stdio.h>
static double a[9][40], sums[9];
int main(void)
{
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < 40; j++)
            a[i][j] = i * 0.5 + j;
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < 40; j++)
            sums[i] += a[i][j];
    for (int i = 0; i < 9; i++)
        sums[i] /= 3;
    printf("%.9f %.9f\n", sums[2], sums[8]);
}
"""

DRIVER = """int cuInit(void) { return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
"""

# This writes the stand-in, whose times go by the text of the kernels.
STAND_IN = r"""has() { sed -n "/site = {.p.c:$1[^0-9]/,/^}/p" kernels/p.cu | grep -q "$2"; }
echo '#!/bin/sh
first=2 second=4 third=1'
has 8 ', 32, 1, 1)' && echo 'second=3'
has 8 ', 64, 1, 1)' && echo 'second=1; echo wrong'
has 8 ', 128, 1, 1)' && echo 'second=5; [ -z "$INTERRUPT" ] || { kill -INT $PPID; sleep 99; }'
has 5 ', 256, 1, 1)' && echo 'first=1'
has 11 ', true}' && echo 'third=0'
echo "echo '$(./program-original)'"
cat - kernels/p.cu <<'END'
exec > "$LW_STATS"
printf 'device\ta made-up GPU\nelapsed\t%d\n' $((first + second + third))
[ "$LW_DEVICE" = none ] && printf 'host\tp.c:%s\t%s\n' 5 90 8 90 11 0.1 && exit
printf 'region\tp.c:%d\t%d\t1\t0\t-\t0\t0\t%d\t0\t%d\n' 5 1 $first $first 8 1 $second $second 11 $third $third $third
exit
END
"""


def outcomes(trials):
    return {(trial.get("site") or trial.get("loop"), trial["settings"]): trial["outcome"] for trial in trials}


def code_of(folder):
    return (folder / "kernels/p.cu").read_text().split("*/", 1)[1]


def keep_variants(port, *wanted):
    """Leaves in the port's list only the variants whose `SITE SETTINGS` are among these."""
    path, kept, site, keeps = port / "check/variants", [], "", True
    for row in path.read_text().splitlines(keepends=True):
        fields = row.split("\t")
        site = fields[2] if fields[0] == "loop" else site
        keeps = keeps if fields[0] == "edit" else fields[0] != "variant" or f"{site} {fields[2]}" in wanted
        kept += [row] * keeps
    assert sum(row.startswith("variant") for row in kept) == len(wanted)
    path.write_text("".join(kept))


@pytest.fixture
def port(lw):
    lw.write("p.c", SOURCE)
    lw("port", "--all", "-o", "port", "p.c")
    return lw.folder / "port"


@pytest.fixture
def tune(lw, port):
    """Runs `make tune` with the stand-in, and returns what it printed."""
    run("cc", "-shared", "-fPIC", lw.write("driver.c", DRIVER), "-o", lw.folder / "libcuda.so.1")
    lw.write("port/stand-in", STAND_IN)
    makefile = (port / "Makefile").read_text()
    rule = "program: kernels/p.cu\n\tsh stand-in > $@; chmod +x $@\n\t$(RECORD_SOURCES)\n\n"
    (port / "Makefile").write_text(re.sub(r"^program\$\(VARIANT\):.*?\n\n", lambda _: rule, makefile,
                                          flags=re.M | re.S))
    keep_variants(port, "p.c:8 block=32", "p.c:8 block=64", "p.c:8 block=128", "p.c:5 block=256", "p.c:11 rejected")

    def make(*words, status=0, **env):
        return run("make", "-C", port, "tune", *words, cwd=lw.folder, status=status,
                   env={"LD_LIBRARY_PATH": str(lw.folder), **env})
    return make


def test_the_winners_of_another_machine_become_decisions(lw, port, tune):
    before = run("sha256sum", "kernels/p.cu", "src/p.c", cwd=port).stdout
    assert "p.c:8 block=32: won, 3000 ms against 4000" in tune().stdout
    assert run("sha256sum", "kernels/p.cu", "src/p.c", cwd=port).stdout == before
    tuned = (port / "program-tuned").read_text()
    assert all(text in tuned for text in (", 32, 1, 1)", ", 256, 1, 1)", '"p.c:11", true'))

    lw.write("p.c", "\n\n" + SOURCE)
    shown = " ".join(lw("import", port / "tuning.json").stdout.split())
    assert "The loop takes 3 s against 4 s, in 4 runs of each" in shown and "Its results differ" in shown
    stored = json.loads(lw("runs", "tuning", "--json").stdout)
    assert stored["kept"] and list(outcomes(stored["trials"]).items()) == [
        (("p.c:8", "block=32"), "won"), (("p.c:8", "block=64"), "different"), (("p.c:8", "block=128"), "lost"),
        (("p.c:5", "block=256"), "won"), (("p.c:11", "rejected"), "won")]
    listed = lw("decisions", "p.c").stdout
    assert all(line in listed for line in ("p.c:10:5: block=32", "p.c:7:5: block=256", "p.c:13:5: rejected"))

    lw.write("p.c", SOURCE)
    lw("port", "--all", "-o", "again", "p.c")
    searched = code_of(port / "build/tune")
    assert code_of(lw.folder / "again").split("lw_main_8(")[0] == searched.split("lw_main_8(")[0]
    assert ", 32, 1, 1)" in code_of(lw.folder / "again") and "p.c:11" not in code_of(lw.folder / "again")
    assert re.search(r"\n +1 .* 5 +3 +a made-up GPU", lw("runs").stdout)
    lw("report", "--all", "-o", "r.md", "p.c")
    assert "since its kernels lose to the loop" in (lw.folder / "r.md").read_text()

    lw("decisions", "undo", "p.c")
    assert "Already stored" in lw("import", port / "tuning.json").stdout
    assert "block=32" not in lw("decisions", "p.c").stdout

    results = json.loads((port / "tuning.json").read_text())
    for change, complaint in (({"anchor": "gone.c"}, "the folder where `loopwright port` was run"),
                              ({"emulated": True}, '"winners" is missing or wrong'),
                              ({"trials": [{}]}, '"site" is missing or wrong'),
                              ({"winners": [{**results["winners"][0], "settings": "apart:a,b=assume"}]},
                               "nothing that")):
        damaged = lw.write("other.json", json.dumps({**results, "id": complaint, **change}))
        assert complaint in lw("import", damaged, status=2).stderr
    assert "block=32" not in lw("decisions", "p.c").stdout


@pytest.mark.unsanitized
def test_an_interrupt_the_budget_and_edits_lose_nothing(lw, port, tune):
    def results():
        return json.loads((port / "tuning.json").read_text())

    assert "interrupted" in tune(INTERRUPT="1", status=2).stderr
    assert results()["ending"] == "interrupted" and len(results()["trials"]) == 2
    assert [winner["settings"] for winner in results()["winners"]] == ["block=32"]
    assert ", 32, 1, 1)" in (port / "program-tuned").read_text()

    assert "ran out" in tune("BUDGET=1e-6").stdout
    assert results()["ending"] == "budget" and set(outcomes(results()["trials"]).values()) == {"untried"}

    kernels = port / "kernels/p.cu"
    edited = "/* Mine. */\n" + re.sub(r'("p.c:8"};.*?)lw_grid\(trips', r"\1lw_grid(+trips", kernels.read_text(),
                                      flags=re.S)
    kernels.write_text(edited)
    assert "lines of kernels/p.cu that you have edited" in tune().stdout
    assert {winner["site"] for winner in results()["winners"]} == {"p.c:5", "p.c:11"}
    assert kernels.read_text() == edited and "/* Mine. */" in (port / "program-tuned").read_text()
    assert "has been edited" in lw("tune", "--all", "-o", port, "p.c", status=2).stderr
    assert kernels.read_text() == edited


def test_the_emulation_verifies_variants_and_changes_nothing(lw):
    lw.write("p.c", SOURCE)
    tuning = json.loads(lw("tune", "--emulated", "--json", "--loop", "p.c:11", "p.c").stdout)
    assert len(tuning["trials"]) >= 3 and set(outcomes(tuning["trials"]).values()) == {"verified"}
    assert not tuning["winners"] and not any(trial["times"] for trial in tuning["trials"])
    assert "Times on the emulation mean nothing" in lw("runs", "tuning", 1).stdout
    with closing(sqlite3.connect(lw.folder / ".loopwright/store.sqlite")) as store:
        assert store.execute("SELECT count(*) FROM decisions").fetchone() == (0,)


@pytest.mark.unsanitized
def test_a_wrong_variant_is_caught_and_a_dropped_loop_stays_on_the_host(lw):
    lw("port", "--all", "-o", "port", lw.write("p.c", NEST).name)
    port = lw.folder / "port"
    keep_variants(port, "p.c:8 mapping=grid:i", "p.c:11 block=32")
    variants = port / "check/variants"
    kernels = port / "kernels/p.cu"
    variants.write_text(re.sub(r"(\tblock=32\t.*\n)", r"\1edit\tkernels/p.cu\t\t/= 3\t/= 4\n", variants.read_text()))
    kernels.write_text(kernels.read_text().replace('{"p.c:5"}', '{"p.c:5", true}'))
    run("make", "-C", port, "tune", "EMULATED=1")
    assert outcomes(json.loads((port / "tuning.json").read_text())["trials"]) == {
        ("p.c:8", "mapping=grid:i"): "verified", ("p.c:11", "block=32"): "different"}
    trace = run(port / "build/tune/program-emulated", env={"LW_TRACE": "1"}).stderr
    assert "lw: host p.c:5 small: its kernels lost" in trace


@pytest.mark.parametrize(("words", "complaint"), [
    (["--budget", "0"], "above zero"), (["--target", "openmp"], "only a CUDA port"), ([], "nothing to tune")])
def test_refusals(lw, words, complaint):
    lw.write("p.c", SOURCE)
    assert complaint in lw("tune", *words, "p.c", status=2).stderr
    assert not (lw.folder / ".loopwright").exists()


@pytest.mark.gpu
def test_tuning_on_a_gpu_times_its_variants(lw):
    lw.write("p.c", NEST.replace("40", "400000"))
    tuning = json.loads(lw("tune", "--json", "--all", "--budget", "60", "-o", "port", "p.c").stdout)
    assert not {"different", "failed", "verified"} & set(outcomes(tuning["trials"]).values())
    assert any(trial["times"] for trial in tuning["trials"])
    assert lw("verify", "--untimed", "port", status=None).returncode in (0, 3)
