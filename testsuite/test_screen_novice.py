"""The novice's path. These tests know no key: they press the one that the screen names."""

import re
import shlex
import shutil

from screens import screen_fixture  # noqa: F401

STEP = r"^ Next: press (\S+) to (.*)"


def follow(screen, until):
    """Takes the next step until it is to press `until`, and returns the keys pressed."""
    keys, text = [], screen.wait_for(STEP)
    while (step := re.search(STEP, text, re.MULTILINE))[1] != until:
        assert len(keys) < 30, f"the path goes round: {keys}"
        keys.append(step[1])
        text = screen.press({"Esc": "Escape"}.get(step[1], step[1]), see=rf"^(?!{re.escape(step[0])}$){STEP}")
    return keys


def test_from_a_serial_file_to_a_verified_port(screen, lw):
    source = (screen.folder / "small.c").read_text()
    screen.start("small.c", "--", "-lm", tier=None)
    screen.expect("novice-measure", see=STEP)
    assert follow(screen, until="a") == ["m", "Enter"]
    screen.expect("novice-pick", see=STEP)
    assert follow(screen, until="R") == ["a", "Enter", "d", "p", "Enter", "v", "Enter"]
    screen.wait_for("✓ measure ── ✓ pick ── ✓ understand ── ✓ apply ── ✓ verify[\\s\\S]*Verified: the port gives")
    follow(screen, until="q")
    screen.press("q", see="restored, status 0")
    assert "verified" in lw("runs").stdout.lower()
    assert "small.c:7" in (screen.folder / "small-report.html").read_text()
    assert (screen.folder / "small.c").read_text() == source

    screen.start("small.c", "--", "-lm", tier=None, see=r"✓ verify[\s\S]*Next: press q")
    screen.leave()
    shutil.rmtree(screen.folder / "small-cuda")
    screen.start("small.c", "--", "-lm", tier=None, see="Next: press p")
    screen.leave()
    (screen.folder / "small.c").write_text(source + "int added;\n")
    screen.start("small.c", "--", "-lm", tier=None, see="Next: press Enter to read")
    screen.leave()


def test_the_path_goes_on_when_measuring_fails(screen):
    screen.start("sample.c", "--", "-lmissing", tier="novice")
    assert follow(screen, until="S") == ["m", "Enter", "m", "Enter"]
    screen.wait_for(r"-lmissing[\s\S]*Not measured")
    assert follow(screen, until="d") == ["S", "a", "Enter"]
    screen.wait_for("^ 1 measure ── ✓ pick")
    screen.leave()


def test_with_no_safe_loop_the_path_leads_to_the_editor_and_on(screen, lw):
    lw.write("chain.c", "void f(int n, double *a)\n{\n    for (int i = 1; i < n; i++)\n        a[i] *= a[i - 1];\n}\n")
    editor = "EDITOR=" + shlex.quote("""sh -c 'sed -i "s/ - 1//" "$2"' editor""")
    screen.start("chain.c", tier="novice", env=editor)
    assert follow(screen, until="p") == ["Enter", "L", "e", "a", "Enter", "d"]
    screen.leave()


def test_a_novice_is_offered_only_safe_keys_and_the_tier_is_remembered(screen):
    screen.start("sample.c", tier=None, see="in the port.*novice$")
    screen.press("I", see="`assume` is off: it is for experts")
    text = screen.press("?", "/reject", "Enter", see=r"x reject[\s\S]*n N match")
    assert "accept" in text and "assume" not in text
    screen.press("t", "t", see="expert$")
    screen.leave()
    screen.start("sample.c", tier=None, see=r"in the port.*expert$")
    screen.leave()


def test_what_was_measured_is_offered_again_and_outlives_an_edit(screen):
    screen.start("small.c", "--", "-lm", tier="novice")
    screen.press("m", "12 3", "Enter", see="✓ measure")
    assert follow(screen, until="v") == ["a", "Enter", "d", "p", "Enter"]
    screen.press("v", see="arguments: 12 3$")
    screen.press("Escape", see="Next: press v")
    source = screen.folder / "small.c"
    source.write_text(source.read_text() + "int added;\n")
    screen.press("r", see=r"older profile[\s\S]*keep their measurements")
    source.write_text(source.read_text().replace("i < N", "i < N - 1"))
    assert "older profile" not in screen.press("r", see=r"N - 1[\s\S]*Next: press m")
    screen.leave()


def test_a_loss_at_assumed_sizes_is_not_given_as_the_port_s(screen, lw):
    lw.write("sum.c", """#include <math.h>
#include <stdio.h>
int main(void)
{
    int n;
    double sum = 0;
    if (scanf("%d", &n) != 1)
        return 1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            sum += exp(-0.1 * i * j);
    printf("%g", sum);
}
""")
    screen.start("sum.c", tier="novice", see="1 in the port, gain unknown")
    screen.leave()
