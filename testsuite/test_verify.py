"""verify on real ports: it passes a right one, and fails each planted fault."""

import re
import shutil

import pytest
from conftest import INPUTS, Loopwright, each_device, run

NUMBERS = " ".join(str(i * i % 97) for i in range(600))


@pytest.fixture(scope="module")
def smooth(tmp_path_factory):
    """One port for all the faults, so that its runtime and checker are built once."""
    lw = Loopwright(tmp_path_factory.mktemp("smooth"))
    shutil.copy(INPUTS / "verify/smooth.c", lw.folder)
    lw("port", "--all", "-o", "port", "smooth.c")
    return lw


def verify(lw, gpu, *words, **options):
    return " ".join(lw("verify", *([] if gpu else ["--emulated"]), *words, **options).stdout.split())


def verify_with_fault(lw, gpu, file, right, wrong):
    path = lw.folder / "port" / file
    text = path.read_text()
    planted, count = re.subn(right, wrong, text)
    assert count == 1
    path.write_text(planted)
    try:
        return verify(lw, gpu, "port", stdin=NUMBERS, status=1)
    finally:
        path.write_text(text)


@each_device
def test_the_port_as_written_is_verified(smooth, gpu):
    summary = verify(smooth, gpu, "port", stdin=NUMBERS)
    assert "600 numbers, all equal" in summary
    assert f"smooth.c:10 ran 1 time on the {'GPU' if gpu else 'emulation'}" in summary
    assert re.search(r"forced copies: smooth.c:13 4.7\d kB down", summary)
    assert ("CUPTI timed" if gpu else "No speed was measured") in summary


@each_device
def test_a_wrong_index(smooth, gpu):
    summary = verify_with_fault(smooth, gpu, "kernels/smooth.cu", r"a\[i \+ 1\]", "a[i == 300 ? i : i + 1]")
    assert "stdout, line 301, column 1" in summary
    assert "Rounding does not explain" in summary
    assert "memory that it has not set" not in summary
    assert re.search(r"a kernel differs: .*smooth.c:10.* b\[300\]", summary)


@each_device
def test_a_race(smooth, gpu):
    summary = verify_with_fault(smooth, gpu, "kernels/smooth.cu", r"b\[i\] = ([^;]*);",
                                r"b[1] = \1; if (i > 1) b[i] = b[1];")
    assert "the results differ" in summary
    assert gpu or "lw: race" in summary


@each_device
def test_a_missing_transfer(smooth, gpu):
    summary = verify_with_fault(smooth, gpu, "src/smooth.c", r"lw_host_reads\w*\(.*\);", "")
    assert "stdout, line 2, column 1" in summary
    assert "missing transfer" in summary


@pytest.mark.gpu
def test_make_check_brings_cupti_records_to_the_store(smooth):
    run("make", "check", cwd=smooth.folder / "port", stdin=NUMBERS)
    smooth("import", "--store", "imported", "port/results.json")
    shown = smooth("runs", "--store", "imported", 1).stdout
    assert re.search(r"kernel +smooth.c:10 ", shown)
    assert re.search(r"4800 +copy +smooth.c:10 +h2d", shown)
    assert re.search(r"call +smooth.c:10 +cuda\w*Launch", shown)


@each_device
def test_rounding_is_told_from_error(lw, gpu):
    folder = lw.port(INPUTS / "verify/roundoff.c").folder
    assert "The port is the more accurate" in verify(lw, gpu, folder)
    summary = verify(lw, gpu, folder, "--", "chaos", status=1)
    assert "the program is ill-conditioned" in summary
    assert "the port matches the original" in summary
    assert "in the strict mode" in verify(lw, gpu, "--strict", folder)


RESIDUALS = r"""
#include <math.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    static double near[200], exact[200];
    for (int i = 0; i < 200; i++) {
        near[i] = log(exp(i / 256.0 * argc));
        exact[i] = pow(2, i % 9 * argc);
    }
    for (int i = 0; i < 200; i++)
        printf("%g %d\n", near[i] - i / 256.0, (int)exact[i]);
}
"""


@pytest.mark.unsanitized
def test_another_maths_library_explains_residuals_and_no_error(lw):
    folder = lw.port(RESIDUALS, ("--all", "--target", "vulkan")).folder
    summary = verify(lw, False, folder)
    assert "That is rounding noise" in summary
    [shader] = folder.glob("kernels/*/*.comp")
    shader.write_text(shader.read_text().replace("256.0lf", "256.0000001lf"))
    assert "Rounding does not explain" in verify(lw, False, folder, status=1)


UNSET = r"""
#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    double *a = malloc(50 * sizeof *a), *b = malloc(50 * sizeof *b);
    for (int i = 0; i < 50; i++) a[i] = i;
    for (int i = 0; i < 50; i += 2) printf("%g\n", a[i]);
    long *marks = malloc(30 * sizeof *marks);
    for (int i = 0; i < 30; i++) printf("%ld\n", marks[i]);
    return !b;
}
"""


def test_a_program_that_relies_on_a_clean_heap(lw):
    lw.write("unset.c", UNSET)
    lw("port", "--all", "-o", "port", "unset.c")
    assert "all equal" in verify(lw, False, "port")
    summary = verify_with_fault(lw, False, "kernels/unset.cu", r"a\[i\] = ", "a[i] = 1 + ")
    assert "may read memory that it has not set" in summary


NEAR_TIES = r"""
#include <stdio.h>
static double x[500], square[500];
static int above[500];
int main(void)
{
    for (int i = 0; i < 500; i++) {
        x[i] = i ? x[i - 1] + 0.1 : 0.1;
        square[i] = x[i] * x[i];
    }
    for (int i = 0; i < 500; i++)
        above[i] = x[i] * x[i] - square[i] > 0;
    printf("%d\n", above[7] < 2);
}
"""


@pytest.mark.parametrize(("in_strict", "said"), [("x[i] * x[i] - square[i]", "In the strict mode every kernel matches"),
                                                 ("1", "The output hides it")], ids=["rounding", "fault"])
def test_a_hidden_difference_is_tried_in_the_strict_mode(lw, in_strict, said):
    """The emulation does not fuse, so the kernel is given the multiply-add that a GPU would make."""
    lw.write("ties.c", NEAR_TIES)
    lw("port", "--all", "-o", "port", "ties.c")
    fused = f"\n#ifdef LW_STRICT\n{in_strict}\n#else\nfma(x[i], x[i], -square[i])\n#endif\n"
    assert said in verify_with_fault(lw, False, "kernels/ties.cu", r"x\[i\] \* x\[i\] - square\[i\]", fused)


@pytest.mark.parametrize("changed", ["smooth.c", None])
def test_a_port_of_files_that_have_since_changed_is_called_out_of_date(smooth, changed):
    source = smooth.folder / "smooth.c"
    text = source.read_text()
    source.write_text(text + ("int added;\n" if changed else ""))
    try:
        summary = verify(smooth, False, "port", stdin=NUMBERS)
    finally:
        source.write_text(text)
    assert re.findall(r"out of date: (\S+) no longer", summary) == ([changed] if changed else [])


def test_the_exit_status_of_a_void_main_is_explained(lw):
    lw.write("old.c", "#include <stdlib.h>\ndouble x[99];\n"
                      "void main(void) { for (int i = 0; i < 99; i++) x[i] = i; exit(x[3]); }\n")
    lw("port", "--all", "-o", "port", "old.c")
    assert "junk when a `void main` returns" in verify_with_fault(lw, False, "src/old.c", r"exit\(x", "exit(1 + x")
