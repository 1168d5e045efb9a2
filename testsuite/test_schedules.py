"""What the planner does to a nest by itself: each marked loop gets its optimisation, and keeps its results."""

import json
import re

from conftest import INPUTS, each_device, run

STAGES = INPUTS / "schedules" / "stages.c"


def marks(source):
    lines = enumerate(source.read_text().split("\n"), 1)
    return {number: found[1] for number, line in lines if (found := re.search(r"\bfor \(.*/\* ([\w-]+)", line))}


def line_in(source, function):
    """Of the function's first marked loop."""
    start = source.read_text().split(f" {function}(")[0].count("\n")
    return min(line for line in marks(source) if line > start)


def advice_by_line(lw, source, *options):
    loops = json.loads(lw("analyze", "--json", *options, source).stdout)["loops"]
    return {loop["line"]: {each["id"] for each in loop["advice"]} for loop in loops}


def test_each_marked_loop_is_advised_of_its_optimisation(lw):
    advice = advice_by_line(lw, STAGES)
    for line, mark in marks(STAGES).items():
        assert mark in advice[line] if mark != "host" else not advice[line] & {"waves", "pivots"}, line


@each_device
def test_stages_keep_the_results_and_in_the_strict_mode_the_bits(lw, gpu):
    port = lw.port(STAGES)
    staged = {line for line, mark in marks(STAGES).items() if mark != "host"}
    assert set(port.compare(37, gpu=gpu, tolerance=1e-11).kernels) & set(marks(STAGES)) == staged
    for size in (0, 1, 2, 3, 8):
        port.compare(size, gpu=gpu, tolerance=1e-11)
    port.compare(2, 731, gpu=gpu, tolerance=1e-11)  # enough for strips, and the largest teams abreast
    assert staged <= set(port.compare(12, gpu=gpu, env={"LW_CHECK": "1"}).kernels)

    trace = port.compare(19, gpu=gpu, env={"LW_STRICT": "1"})
    assert gpu or trace.stdout == run(port.original(), 19).stdout
    assert line_in(STAGES, "factor") in trace.kernels
    assert line_in(STAGES, "relax_columns") not in trace.kernels


def test_each_can_be_switched_off(lw):
    signs = {"waves": "lw_part_of_wave(", "pivots": "lw_part_around(", "abreast": "lw_teams_abreast(",
             "fission": "geometry_2", "strips": "lw_grid_of_strips(", "thin-warps": "lw_thin_grid("}
    marked = {line: mark for line, mark in marks(STAGES).items() if mark != "host"}

    def optimised(*options):
        kernels = (lw.port(STAGES, options=("--all", *options)).folder / "kernels" / "stages.cu").read_text()
        launchers = dict(re.findall(r'site =\s*{"[^"]*:(\d+)"}(.*?)lw_end', kernels, re.DOTALL))
        return {line for line, mark in marked.items() if signs[mark] in launchers.get(str(line), "")}

    assert optimised() == set(marked)
    assert optimised(*(f"--set={STAGES}:{line}:{mark}=off" for line, mark in marked.items())) == set()


def test_directives_leave_stages_alone(lw):
    port = lw.port(STAGES, options=("--all", "--target", "openmp"))
    text = next(port.folder.glob("src/**/stages.c")).read_text()
    assert "#pragma omp" in text
    assert not re.search(r"#pragma omp.*\b(for|distribute)\b.*\n.*/\* (waves|pivots)", text)
