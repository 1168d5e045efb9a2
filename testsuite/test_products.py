"""Matrix products are known by their meaning, made by tiles, and give the original's results."""

import re

import pytest
from conftest import INPUTS, PROGRAM, Loopwright, each_device, run

FORMS = INPUTS / "products" / "forms.c"
LABELS = {number: label for number, line in enumerate(FORMS.read_text().splitlines(), 1)
          for label in re.findall(r"/\* (product|no product) \*/", line)}
PRODUCTS = {number for number, label in LABELS.items() if label == "product"}
TILES = {"LW_PRODUCTS": "tiles", "LW_FORCE": "1"}

SMALL = """#include <stdio.h>
static double a[40][30], b[30][20], c[40][20];
int main(void)
{
    for (int k = 0; k < 30; k++) {
        for (int i = 0; i < 40; i++) a[i][k] = (i + k) % 5;
        for (int j = 0; j < 20; j++) b[k][j] = (j * k) % 3;
    }
    for (int i = 0; i < 40; i++)
        for (int j = 0; j < 20; j++)
            for (int k = 0; k < TERMS; k++)
                c[i][j] += a[i][k] * b[k][j];
    printf("%g\\n", c[39][19]);
}
"""


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    assert PROGRAM.exists()
    return Loopwright(tmp_path_factory.mktemp("products")).port(FORMS)


def launched(port, *arguments, gpu, env):
    """Compares the port with its original. Returns the lines of the loops that launched each kernel, by its name."""
    stats = port.folder / "stats"
    trace = port.compare(*arguments, gpu=gpu, env={"LW_STATS": str(stats), **env})
    lines = {}
    for line, name in re.findall(r"^kernel\t.*:(\d+)\t(\w+)", stats.read_text(), re.MULTILINE):
        lines.setdefault(name, set()).add(int(line))
    return lines, trace


def test_products_are_found_in_every_form_and_near_misses_are_not(forms):
    found = {int(line) for line in re.findall(r'lw_multiply<[^;]*?:(\d+)"', forms.kernel_text())}
    assert found == PRODUCTS and len(LABELS) > len(PRODUCTS) > 10


@each_device
@pytest.mark.parametrize("sizes", [(2, 2, 3), (131, 67, 35), (20, 12, 300)], ids=["least", "past-a-tile", "sliced"])
def test_tiles_give_every_bit_of_sums_that_are_exact(forms, sizes, gpu):
    lines, _ = launched(forms, *sizes, "exact", gpu=gpu, env=TILES)
    assert lines["lw_tiled_product"] == PRODUCTS
    assert len(lines["gather_rows"]) == 2


@pytest.mark.parametrize("sizes", [(0, 5, 5), (5, 0, 5), (5, 5, 0), (1, 1, 3)], ids=str)
def test_empty_ranges_do_what_the_original_does(forms, sizes):
    forms.compare(*sizes, "special", env=TILES)


@each_device
def test_nans_and_infinities_come_out_as_in_the_original_even_where_beta_is_zero(forms, gpu):
    lines, _ = launched(forms, 24, 20, 18, "special", gpu=gpu, env=TILES)
    assert lines["lw_tiled_product"] == PRODUCTS


def test_near_misses_and_aliased_arrays_keep_their_results(forms):
    trace = forms.compare(18, 16, 17, "exact", "all", env=TILES)
    assert any(line == min(PRODUCTS) and "overlap" in why for line, why in trace.fallbacks)


def test_the_strict_mode_keeps_the_order_that_slices_change(forms):
    arguments = (9, 8, 300, "rough")
    lines, _ = launched(forms, *arguments, gpu=False, env={"LW_STRICT": "1"})
    assert "lw_tiled_product" not in lines
    assert run(forms.build(), *arguments).stdout != run(forms.original(), *arguments).stdout


@each_device
def test_the_shadow_check_allows_for_sums_that_cancel(forms, gpu):
    lines, trace = launched(forms, 16, 12, 900, "rough", gpu=gpu, env={"LW_CHECK": "1"})
    assert min(PRODUCTS) in lines["lw_tiled_product"] and "after the kernel" not in trace.stderr


def test_thin_products_and_a_full_device_use_the_plain_loop(forms):
    lines, _ = launched(forms, 7, 7, 40, "exact", gpu=False, env={})
    assert "lw_tiled_product" not in lines
    lines, trace = launched(forms, 64, 64, 16, "exact", gpu=False, env={"LW_DEVICE_MEMORY": "140000"})
    assert min(PRODUCTS) in trace.kernels and min(PRODUCTS) not in lines.get("lw_tiled_product", ())


@pytest.mark.gpu
def test_cublas_is_loaded_only_when_it_is_used(forms):
    assert "cublas" not in run("ldd", forms.build(gpu=True)).stdout
    lines, _ = launched(forms, 300, 260, 280, "exact", gpu=True, env={"LW_FORCE": "1"})
    assert "cublas_gemm" not in lines and lines["lw_tiled_product"] == PRODUCTS
    lines, trace = launched(forms, 300, 260, 280, "exact", gpu=True, env={"LW_PRODUCTS": "cublas", "LW_FORCE": "1"})
    if "could not be started" in trace.stderr:
        pytest.skip("needs cuBLAS on the library path")
    assert len(PRODUCTS - lines["cublas_gemm"]) == 3  # no unit stride; floats summed as doubles; a batch


def test_a_short_sum_a_check_in_it_and_the_directive_targets_keep_the_plain_nest(lw):
    checked = "#include <assert.h>\n" + SMALL.replace("c[i][j] +=", "{ assert(a[i][k] < 9); c[i][j] +=")
    checked = checked.replace("* b[k][j];", "* b[k][j]; }")
    assert "lw_multiply" not in lw.port(checked, flags=["-DTERMS=30"]).kernel_text()
    assert "lw_multiply" in lw.port(SMALL, flags=["-DTERMS=30"]).kernel_text()
    assert "lw_product.cuh" not in lw.port(SMALL, flags=["-DTERMS=3"]).kernel_text()
    port = lw.port(SMALL, options=["--all", "--target", "openacc"], flags=["-DTERMS=30"])
    assert re.search(r"#pragma acc parallel loop.*collapse\(2\)", (port.folder / "src" / "input.c").read_text())
    assert "tiles" not in (port.folder / "src" / "input.c").read_text()


def test_it_is_advice_that_can_be_switched_off(lw):
    source = INPUTS / "speed" / "product.c"
    assert "tiled-product=off" in lw("explain", f"{source}:15", source).stdout
    port = lw.port(SMALL, options=["--all", "--set", "input.c:9:tiled-product=off"], flags=["-DTERMS=30"])
    assert "lw_multiply" not in port.kernel_text() and 9 in port.compare().kernels


@pytest.mark.nvcc
@pytest.mark.unsanitized
def test_nvcc_compiles_the_tiles_for_the_matrix_units(lw):
    port = lw.port(SMALL, flags=["-DTERMS=30"])
    run("nvcc", "-std=c++17", "-arch=sm_90", "-Iruntime", "-ptx", "kernels/input.cu", cwd=port.folder)
    assert "mma.sync" in (port.folder / "input.ptx").read_text()
