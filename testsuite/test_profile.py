"""profile, its watch on one loop, and calibrate."""

import json
import re
import shutil
import sqlite3

import pytest
from conftest import INPUTS

PROGRAM = ["main.c", "parts/work.c", "--", "-Iparts"]


def place(file, label):
    lines = (INPUTS / "profile" / file).read_text().splitlines()
    return f"{file}:{next(number for number, text in enumerate(lines, 1) if f'/* {label} */' in text)}"


@pytest.fixture
def folder(lw):
    shutil.copytree(INPUTS / "profile", lw.folder, dirs_exist_ok=True)
    return lw.folder


def test_counts_are_exact_and_time_goes_to_the_loops_that_take_it(lw, folder):
    assert "Not measured" in lw("profile", "--args", "40", *PROGRAM).stdout
    database = sqlite3.connect(folder / ".loopwright/store.sqlite")
    rows = {loop.rsplit(":", 1)[0]: rest
            for loop, *rest in database.execute("SELECT loop, runs, iterations, seconds FROM profiled_loops")}
    database.close()
    for file, label, counts in [
        ("main.c", "steps", [1, 40]), ("main.c", "tiny", [40, 120]), ("main.c", "recursive", [16, 15]),
        ("main.c", "left by goto", [1, 7]), ("main.c", "empty", [1, 0]), ("main.c", "left by exit", [1, 4]),
        ("parts/work.c", "heavy", [40, 36000000]), ("parts/work.h", "light", [40, 4000000]),
    ]:
        assert rows[place(file, label)][:2] == counts, label
    steps, heavy, light = (rows[place(*loop)][2] for loop in
                           [("main.c", "steps"), ("parts/work.c", "heavy"), ("parts/work.h", "light")])
    assert steps >= heavy > light
    assert not (folder / "result.dat").exists()


def test_estimates_use_the_profile_until_the_source_changes(lw):
    source = """#include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        int main(int argc, char **argv) {
            int n = atoi(argv[1]); double sum = 0;
            for (int i = 0; i < n; i++) sum += sin(i);
            printf("%g\\n", sum);
        }"""
    lw.write("sum.c", source)
    explain = ("explain", "sum.c:6", "sum.c")
    assert "in all, measured" not in lw(*explain).stdout
    lw("profile", "--args", "5000000", "sum.c")
    assert "in all, measured" in lw(*explain).stdout
    assert " 5000000 " in lw("profile", "sum.c").stdout
    lw.write("sum.c", source.replace("sin", "cos"))
    assert "in all, measured" not in lw(*explain).stdout


def test_a_program_with_directives_is_profiled_on_one_thread(lw):
    lw.write("sum.c", """#include <omp.h>
        int main(void) {
            long sum = 0;
        #ifdef _OPENMP
        #pragma omp parallel for collapse(2) default(none) reduction(+ : sum) num_threads(3)
        #endif
            for (int i = 0; i < 300; i++)
                for (int j = 0; j < _OPENMP / 100000; j++) sum += omp_get_num_threads();
            return sum != 600;
        }""")
    lw("profile", "sum.c", "--", "-fopenmp")
    database = sqlite3.connect(lw.folder / ".loopwright/store.sqlite")
    assert sorted(database.execute("SELECT runs, iterations FROM profiled_loops")) == [(1, 300), (300, 600)]
    database.close()


WAVES = """#include <math.h>
    #include <stdlib.h>
    #define N 1000
    double few[N];
    static double wave(int i) { return sin(i); }
    int main(int argc, char **argv) {
        int n = atoi(argv[1]); double sum = 0;
        for (int i = 0; i < n; i++) sum += wave(i);
        for (int i = 0; i < n; i++) sum += cos(i);
        for (int i = 0; i < N; i++) few[i] = sum;
        return few[argc] > 9;
    }"""


def test_a_profile_outlives_an_edit_for_the_loops_that_did_not_change(lw):
    def standing(line, *flags):
        done = lw("explain", "--tier", "expert", f"waves.c:{line}", "waves.c", "--", "-lm", *flags)
        return {word for word, is_so in [("timed", "in all, measured" in done.stdout),
                                         ("counted", "Size: 5 million iterations" in done.stdout),
                                         ("older", "from before an edit" in done.stderr)] if is_so}

    lw.write("waves.c", WAVES)
    lw("profile", "--args", "5000000", "waves.c", "--", "-lm")
    assert standing(8) == {"timed", "counted"}
    lw.write("waves.c", "/* a comment */\n" + WAVES)
    assert standing(9) == {"timed", "counted", "older"}
    assert standing(9, "-DOTHER") == set()
    lw.write("waves.c", WAVES.replace("sin(i)", "tan(i)"))
    assert standing(8) == {"counted", "older"} and standing(9) == {"timed", "counted", "older"}
    lw.write("waves.c", WAVES.replace("i < n; i++) sum += cos", "i < n / 2; i++) sum += cos"))
    assert standing(9) == {"older"}
    lw.write("waves.c", WAVES.replace("N 1000", "N 2000"))
    assert standing(8) == set()


def test_a_profile_tells_how_seldom_a_branch_is_taken(lw):
    source = """#include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        static double a[1000][1000];
        int main(int argc, char **argv) {
            int n = atoi(argv[1]);
            for (int i = 0; i < n; i++)
                if (i % n == n - 1)
                    for (int j = 0; j < n; j++) a[i][j] = sin(j);
            if (argc > 2)
                for (int j = 0; j < n; j++) a[0][j] = cos(j);
            printf("%g\\n", a[n - 1][1]);
        }"""
    guessed = lw.analyze(source)
    lw("profile", "--args", "1000", "input.c")
    seen = lw.analyze(source)
    assert seen.at(7)["estimate"]["operations"] < guessed.at(7)["estimate"]["operations"] / 100
    assert guessed.at(11)["estimate"]["runs"] > 0 == seen.at(11)["estimate"]["runs"]
    assert "never ran when the program was profiled" in seen.at(11)["decision"]["message"]


def test_a_program_that_cannot_be_run_is_named_as_that(lw, folder):
    assert "crashed" in lw("profile", *PROGRAM, status=2).stderr
    assert "name all its files" in lw("profile", "main.c", status=2).stderr
    assert "no main function" in lw("profile", *PROGRAM[1:], status=2).stderr
    assert "--args takes words" in lw("profile", "--args", "'", *PROGRAM, status=2).stderr


def test_a_run_that_only_prints_its_usage_is_not_stored(lw):
    lw.write("a.c", "#include <stdio.h>\ndouble a[5000];\nint main(int argc, char **argv) {\n"
                    '  if (argc < 2) { for (int i = 0; i < 3; i++) puts("usage"); return 1; }\n'
                    "  if (argc > 2) return 0;\n"
                    "  for (int i = 0; i < 5000; i++) a[i] = i;\n  return 1;\n}\n")
    for arguments in ("", "two words"):
        assert "no profile was stored" in lw("profile", "--args", arguments, "a.c", status=2).stderr
    assert lw.analyze(lw.folder / "a.c").at(6)["estimate"]["runs"] > 0
    assert "Stored in" in lw("profile", "--args", "one", "a.c").stdout


@pytest.mark.parametrize("label, clean, conflict", [
    ("update", "2 runs, 100 iterations",
     r"iteration 12 writes an element at watched.c:27 .* iteration 30 reads the same element at watched.c:26"),
    ("scatter", "1 run, 50 iterations", r"iteration 12 writes .* iteration 30 writes .* only reuse"),
    ("carried", "1 run, 50 iterations", r"iteration 29 writes last .* iteration 30 reads last"),
])
def test_a_watch_finds_the_first_real_conflict_or_none(lw, folder, label, clean, conflict):
    def watch(arguments):
        done = lw("profile", "--watch", place("watched.c", label), "--args", arguments, "watched.c")
        return " ".join(done.stdout.split())

    assert re.search(f"Saw no conflict .* {clean}", watch(""))
    assert re.search(conflict, watch("clash"))


def test_a_device_profile_travels_and_changes_the_estimates(lw):
    lw("calibrate", "--host-only", "-o", "device.json", "--store", "elsewhere")
    profile = json.loads((lw.folder / "device.json").read_text())
    assert profile["figures"]["host_cores"] >= 1
    assert profile["figures"]["host_bandwidth"] > 0

    lw.write("big.c", """#include <math.h>
        #include <stdio.h>
        int main(void) { double sum = 0; for (int i = 0; i < 1000000000; i++) sum += sin(i); printf("%g", sum); }""")

    def speedup():
        return json.loads(lw("analyze", "--json", "big.c").stdout)["loops"][0]["estimate"]["speedup"]

    lw("import", "device.json")
    before = speedup()
    profile["figures"]["device_double_flops"] = 1e9
    lw("import", lw.write("slow.json", json.dumps({**profile, "name": "A slow card"})))
    assert speedup() < before / 10


@pytest.mark.gpu
def test_calibrate_measures_the_gpu(lw):
    lw("calibrate", "-o", "device.json")
    figures = json.loads((lw.folder / "device.json").read_text())["figures"]
    assert {"startup_seconds", "launch_seconds", "device_bandwidth", "device_double_flops", "processor_registers",
            "processor_schedulers", "register_grain", "least_shared_bytes"} <= set(figures)
