"""Vulkan ports, on Mesa's lavapipe and on a GPU. The validation layers print to stdout, so a port that matches its
original has kept them silent."""

import json
import re

import pytest
from conftest import CASES, EXAMPLES, INPUTS, Loopwright, Trace, each_device, run
from test_cases import INDEPENDENT, REFUSED, SIZES, labels, nest_lines
from test_checker import query
from test_pairs import BODIES, FORMS, GATHERED, GRAVITY, IN_TEAMS, SEARCHED, settings, ways
from test_targets import said

OURS = INPUTS / "vulkan"
VULKAN = ("--all", "--target", "vulkan")
LAYER = "VK_LAYER_KHRONOS_validation"
VALIDATED = {"VK_INSTANCE_LAYERS": LAYER,
             "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"}


def named_lines(source):
    """From the comment that ends a loop's line to the numbers of those lines."""
    named = {}
    for number, line in enumerate(source.read_text().split("\n"), 1):
        if found := re.search(r"\bfor \(.*/\* (.*) \*/$", line):
            named.setdefault(found[1], set()).add(number)
    return named


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    """make's variables for a port that is to link another's runtime objects, which is quicker even than ccache."""
    folder = Loopwright(tmp_path_factory.mktemp("runtime")).port(OURS / "devices.c", VULKAN).folder
    run("make", "-C", folder, "emulated")
    return [f"LW_DIR={folder}/runtime", f"LW_BUILD={folder}/build/objects/runtime"]


@pytest.mark.unsanitized
@pytest.mark.parametrize("source", sorted(CASES.glob("*.c")), ids=lambda path: path.stem)
@each_device
def test_cases_match(lw, runtime, source, gpu):
    port = lw.port(source, VULKAN)
    port.build(gpu, runtime)
    tolerance = 1e-4 if re.search(r"\bfloat\b", source.read_text()) else 1e-6
    launched = {line for size in SIZES
                for line in port.compare(*size, gpu=gpu, tolerance=tolerance, env=None if size else VALIDATED).kernels}
    loops = lw.loops_of(source)
    independent = [line for line, right in labels(source).items() if right & INDEPENDENT]
    left = [line for line in independent if not nest_lines(loops, loops.at(line)) & launched]
    assert left == REFUSED.get(source.stem, [])


@each_device
def test_c_keeps_its_meaning_or_stays_on_the_host_with_a_reason(lw, gpu):
    source = OURS / "language.c"
    port, marked = lw.port(source, VULKAN), named_lines(source)
    for arguments in ([1], [257], [70, 30]):
        port.compare(*arguments, gpu=gpu, tolerance=1e-12)
    trace = port.compare(gpu=gpu, tolerance=1e-12, env=VALIDATED)
    assert set(trace.kernels) == marked.pop("kernel") and not trace.fallbacks
    loops = json.loads(lw("analyze", "--json", "--target", "vulkan", source).stdout)["loops"]
    refusals = {loop["line"]: loop["decision"]["message"] for loop in loops if loop["decision"]["id"] == "cannot-write"}
    assert [reason for reason, [line] in marked.items() if reason not in refusals.get(line, "")] == []


@pytest.mark.unsanitized
@each_device
def test_a_thread_keeps_the_values_with_which_it_left_a_loop(lw, gpu):
    trace = lw.port(OURS / "leaving.c", VULKAN).compare(40, gpu=gpu)
    assert len(trace.kernels) == 2 and not trace.fallbacks


@pytest.mark.unsanitized
@each_device
def test_an_atomic_subtraction_takes_away_its_whole_term(lw, gpu):
    trace = lw.port(r"""#include <stdio.h>
int main(int argc, char **argv)
{
    static double real[5];
    static unsigned whole[5];
    for (int i = 0; i < 40 * argc; i++) {
        double x = i / 4.0;
        unsigned u = 3 * i;
        real[i % 5] -= x + 2;
        real[i % 4] -= -x;
        real[i % 3] = real[i % 3] - (x - 1);
        whole[i % 5] -= u / 7;
        whole[i % 4] -= i > 9 ? u : u >> 1;
    }
    for (int k = 0; k < 5; k++)
        printf("%g %u\n", real[k], whole[k]);
}
""", VULKAN).compare(gpu=gpu)
    assert 6 in trace.kernels and not trace.fallbacks


@pytest.mark.unsanitized
@each_device
def test_maths_is_within_a_few_units_of_the_last_place(lw, gpu):
    source = OURS / "maths.c"
    done = run(lw.port(source, VULKAN).build(gpu), env={"LW_TRACE": "1", **VALIDATED})
    assert set(Trace(done).kernels) >= named_lines(source)["kernel"]
    errors = {name: float(units) for name, units, *_ in map(str.split, done.stdout.splitlines())}
    assert errors.pop("flushes") == ("lw: note: the device takes doubles under 2.2e-308 for zero" in done.stderr)
    exact = {"floor", "ceil", "trunc", "round", "rint", "fabs", "fmod", "remainder", "copysign"}
    close = {"exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "pow", "cbrt", "sqrt", "ldexp", "quotient",
             "expf", "sinf"}
    assert errors["sqrtf"] == errors["float_quotient"] == 0.5
    assert exact | close < set(errors)
    assert {name: units for name, units in errors.items()
            if units > (0 if name in exact else 1 if name in close else 3)} == {}, done.stdout


# ---- What a device lacks ----

DEVICES = OURS / "devices.c"
LINES = {name: min(lines) for name, lines in named_lines(DEVICES).items()}


@pytest.fixture
def devices(lw):
    return lw.port(DEVICES, VULKAN)


def test_the_layers_are_there_and_the_shadow_check_passes(devices):
    trace = devices.compare(env={**VALIDATED, "VK_LOADER_DEBUG": "layer", "LW_CHECK": "1"})
    assert re.search(f'Insert instance layer "?{LAYER}', trace.stderr)
    assert set(trace.kernels) == set(LINES.values())


@pytest.mark.unsanitized
def test_the_shadow_check_finds_a_spoilt_shader(devices):
    shader = devices.folder / f"kernels/devices/main_{LINES['doubles']}.comp"
    assert "1e-12lf" in shader.read_text()
    shader.write_text(shader.read_text().replace("1e-12lf", "1e-3lf"))
    done = run(devices.build(), env={"LW_CHECK": "1"}, status=70)
    assert f"devices.c:{LINES['doubles']}: reals[1] is 1.00" in done.stderr


@pytest.mark.unsanitized
@pytest.mark.parametrize(("withheld", "on_host", "reason"), [
    ("shaderFloat64", {"doubles", "doubles-added"}, "lacks doubles"),
    ("shaderBufferFloat32AtomicAdd,shaderBufferFloat64AtomicAdd", set(), ""),
    ("shaderBufferInt64Atomics,shaderBufferFloat64AtomicAdd", {"doubles-added"}, "lacks 64-bit atomics"),
    ("storageBuffer8BitAccess", {"bytes"}, "lacks 8-bit"),
    ("bufferDeviceAddress", set(LINES), "lacks pointers"),
])
@each_device
def test_only_the_loops_that_need_a_missing_feature_stay_on_the_host(devices, withheld, on_host, reason, gpu):
    trace = devices.compare(gpu=gpu, tolerance=1e-12, env={**VALIDATED, "LW_VULKAN_WITHOUT": withheld})
    assert {line for line, why in trace.fallbacks if reason in why} == {LINES[name] for name in on_host}
    assert set(trace.kernels) == {line for name, line in LINES.items() if name not in on_host}


@pytest.mark.unsanitized
def test_a_strict_run_that_is_cut_short_is_no_evidence(lw):
    port = lw.port("""#include <stdio.h>
int main(void)
{
    double sum = 0, again = 0;
    for (int i = 1; i < 900; i++)
        for (int j = 0; j < i; j++)
            sum += 1.0 / (i + j);
    for (volatile int i = 1; i < 900; i++)
        for (volatile int j = 0; j < i; j++)
            again += 1.0 / (i + j);
    puts(sum == again ? "equal" : "unequal");
}
""", VULKAN)
    shown = " ".join(lw("verify", "--emulated", port.folder, "--", status=1).stdout.split())
    assert "The strict mode settles nothing" in shown and "strict mode too" not in shown
    assert "no kernel ran" in lw("verify", "--emulated", "--strict", port.folder, "--", status=3).stdout


@pytest.mark.unsanitized
def test_a_port_runs_where_vulkan_has_no_driver(devices):
    trace = devices.compare(env={"VK_ICD_FILENAMES": "absent.json", "VK_DRIVER_FILES": "absent.json"})
    assert not trace.kernels and {why for _, why in trace.fallbacks} == {"no-device: Vulkan finds no driver"}


@pytest.mark.unsanitized
@each_device
def test_loops_that_the_device_cuts_short_are_run_again_on_the_host(devices, gpu):
    """The loops make steps * steps trips. Only some versions of lavapipe stop at 65,535, and they must fall back."""
    assert not devices.compare(250, gpu=gpu).fallbacks
    for steps in (255, 256, 400):
        fallbacks = devices.compare(steps, gpu=gpu).fallbacks
        assert fallbacks in ([], [(LINES["long"], "guard: no thread's loops are longer than this device can run")])
        assert not (gpu and fallbacks)


# ---- Pair loops ----

[CROWD] = named_lines(OURS / "crowd.c")["pairs"]

@pytest.mark.unsanitized
@each_device
def test_every_form_of_neighbour_search_matches(lw, gpu):
    chosen = [*settings(FORMS, GATHERED, "gather-pairs=on"), *settings(FORMS, IN_TEAMS, "mapping=team:q")]
    port = lw.port(FORMS, [*VULKAN, *chosen], flags=["-lm", "-DNO_MISSES"])
    for case in ("90 edges 1.5 1", "90 outside 2.5 1", "60 clump 1.5 1", "60 gas 7 1"):
        _, ran = ways(port, *case.split(), gpu=gpu, LW_PAIRS="cells", **(VALIDATED if "edges" in case else {}))
        assert set(ran) == {(line, "cells") for line in SEARCHED}
    _, ran = ways(port, 50, "gas", 2, 5, gpu=gpu, LW_PAIRS="verlet")
    assert {(way.runs, way.builds) for way in ran.values()} == {(5, 2)}
    _, ran = ways(port, 40, "nan", 1.5, 1, gpu=gpu, LW_PAIRS="cells")
    assert (min(SEARCHED), "direct") in ran and (min(SEARCHED), "cells") not in ran


@each_device
def test_a_search_gives_way_where_the_device_cannot_make_it(lw, gpu):
    """Some lavapipes cannot finish the lists of the larger crowd, and a later step must not trust them."""
    port = lw.port(OURS / "crowd.c", [*VULKAN, *settings(OURS / "crowd.c", [CROWD], "mapping=grid:i")])
    assert set(ways(port, 300, gpu=gpu, LW_PAIRS="cells", **VALIDATED)[1]) == {(CROWD, "cells")}
    trace, ran = ways(port, 300, gpu=gpu, LW_PAIRS="cells", LW_VULKAN_WITHOUT="shaderFloat64")
    assert set(ran) == {(CROWD, "direct")} and not trace.fallbacks
    ways(port, 70000, gpu=gpu, LW_PAIRS="verlet")


@pytest.mark.unsanitized
@each_device
def test_a_direct_sum_has_inverse_roots_and_gathers_its_pairs(lw, gpu):
    port = lw.port(GRAVITY, VULKAN)
    paths = port.folder.glob("kernels/*/*[0-9].comp")
    shaders = {int(path.stem.rpartition("_")[2]): path.read_text() for path in paths}
    assert {BODIES["arrays"], BODIES["structs"]} <= {line for line, text in shaders.items() if "lw_in_tile" in text}
    assert {line for line, text in shaders.items() if "_root(3" in text} == set(BODIES.values())
    gathered = {line for line, text in shaders.items() if "lw_first_other" in text}
    assert gathered == {BODIES["once"], BODIES["coordinates"]}
    assert "sum[2] = lw_team_reduce(sum[2]" in shaders[BODIES["local"]]
    for bodies in (1, 2, 70):
        trace, _ = ways(port, bodies, 1, gpu=gpu, tolerance=1e-12, **VALIDATED)
    assert set(BODIES.values()) <= set(trace.kernels)
    # The other forms call pow, whose last bit is not always the C library's.
    forms = "arrays structs local"
    strict, _ = ways(port, 20, 2, forms, gpu=gpu, LW_STRICT="1")
    assert strict.stdout == run(port.original(), 20, 2, forms).stdout
    assert {BODIES[form] for form in forms.split()} <= set(strict.kernels)


# ---- verify ----

def test_verify_stores_the_timestamps_of_a_device_that_is_named(lw):
    source = lw.write("heat.c", (EXAMPLES / "heat.c").read_text())
    lw("port", *VULKAN, "-o", "port", source.name, "--", "-lm")
    assert "Verified on the emulation" in said(lw("verify", "--emulated", "port", "--", 20, 3))
    summary = said(lw("verify", "port", "--", 20, 3, env={"LW_VULKAN_DEVICE": "llvmpipe", **VALIDATED}))
    assert "Verified on the CPU, as llvmpipe" in summary and "Vulkan's timestamps timed the kernels" in summary
    assert query(lw, "SELECT target, timed_by FROM runs") == [("vulkan", "none"), ("vulkan", "timestamps")]
    totals = query(lw, "SELECT site, name, count FROM cupti_totals WHERE kind = 'kernel' AND seconds > 0")
    assert ("heat.c:20", "step_20", 3) in totals
    assert re.search(r"heat.c:20 .* copies up .* copies down .* the loading of Vulkan", said(lw("runs", "timeline")))
    page = lw("compare", "--loop", "heat.c:20", "heat.c", "--", "-lm").stdout
    assert re.search(r"^  vulkan\* +~[\d.]+ .?s +[\d.]+ .?s +[\d.]+ .?s ", page, re.MULTILINE), page
