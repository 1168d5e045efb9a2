"""The checker, the store and import, on a stand-in for a port in which each test chooses both programs."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from conftest import INPUTS, PROGRAM, ROOT, has_gpu, run

HEADERS = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "math", "time", "unistd", "sys/time"))
MANIFEST = "format\t1\ntarget\tcuda\nname\tport.c\nprecision\t{}\nflags\tcc -O1\nsource\tabc\n" + "".join(
    f"region\tport.c:{line}:1\tport.c:{line}\n" for line in (1, 2))
RESULT = 'printf("sum %.6f\\n", 1.5);'


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """Holds the checker that meson built, which the sanitizers see."""
    folder = tmp_path_factory.mktemp("template")
    shutil.copytree(INPUTS / "verify", folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "src/runtime/check", folder / "check")
    run("make", "-j2", "check-tools", cwd=folder)
    built = PROGRAM.parent / "src/runtime/check/lw-check"
    if built.exists():
        shutil.copy(built, folder / "build/check")
    return folder


@pytest.fixture
def stand_in(lw, template):
    def make(original, port=None, precision="double", name="my port"):
        folder = lw.folder / name
        shutil.copytree(template, folder, dirs_exist_ok=True)
        (folder / "check/manifest").write_text(MANIFEST.format(precision))
        for file, body in (("original.c", original), ("port.c", port or original)):
            (folder / file).write_text(f"{HEADERS}int main(int argc, char **argv) {{ {body} return 0; }}\n")
        return folder

    return make


def verify(lw, folder, *words, **options):
    """The summary, unwrapped."""
    return " ".join(lw("verify", "--emulated", folder, *words, **options).stdout.split())


def query(lw, sql):
    database = sqlite3.connect(lw.folder / ".loopwright/store.sqlite")
    with database:
        rows = database.execute(sql).fetchall()
    database.close()
    return rows


# ---- Verdicts ----


def test_says_where_each_kernel_ran_and_stores_the_run(lw, stand_in):
    summary = verify(lw, stand_in(RESULT), "--", "a b", "it's")
    assert "Verified on the emulation" in summary
    assert "port.c:1 ran 3 times on the emulation" in summary
    assert "port.c:2 not verified: never ran" in summary
    assert "No speed was measured" in summary
    assert query(lw, "SELECT source_hash, flags, device, outcome FROM runs") == [
        ("abc", "cc -O1", "emulation", "verified")]
    assert "port.c 'a b' 'it'\\''s'" in lw("runs").stdout
    assert "ran 3 times" in lw("runs", 1).stdout


def test_a_port_that_only_fell_back_is_not_verified(lw, stand_in):
    statistics = "device\temulation\nregion\tport.c:1\t0\t0\t2\tguard: a and b overlap\n"
    summary = verify(lw, stand_in(RESULT), env={"STATISTICS": statistics}, status=3)
    assert "not verified: fell back to the host 2 times (guard: a and b overlap)" in summary


@pytest.mark.parametrize("port, message", [
    ('printf("sum %.6f\\n", 1.6);', "stdout, line 1, column 5: original 1.500000 port 1.600000"),
    (RESULT + 'fputs("oh", stderr);', "stderr, line 1"),
    (RESULT + "return 4;", "the exit status: original 0 port 4"),
    (RESULT + 'fopen("extra", "w");', "the file extra: original does not write it"),
    ("abort();", "the port crashed (signal 6"),
    ("fork(); pause();", "the port hung"),
])
def test_differences_crashes_and_hangs(lw, stand_in, port, message):
    assert message in verify(lw, stand_in(RESULT, port), *(["--timeout", 5] if "pause" in port else []), status=1)


def test_an_original_that_crashes_is_bad_input(lw, stand_in):
    summary = verify(lw, stand_in('fputs("no mesh", stderr); abort();'), status=2)
    assert "the original program crashed" in summary
    assert "no mesh" in summary


def test_output_with_no_values_is_backed_by_the_shadow_check(lw, stand_in):
    folder = stand_in('puts("done");')
    assert "matched it in 3 runs" in verify(lw, folder)
    statistics = "device\temulation\nregion\tport.c:1\t3\t3\ndiffers\tport.c:1 a[4] is 2\n"
    assert "a[4] is 2" in verify(lw, folder, env={"STATISTICS": statistics}, status=1)


@pytest.mark.skipif(has_gpu(), reason="needs a machine with no GPU")
def test_with_no_gpu_it_says_how_to_go_on(lw, stand_in):
    errors = lw("verify", stand_in(RESULT), status=2).stderr
    assert "no GPU" in errors
    assert "--emulated" in errors


def test_bad_usage(lw, stand_in):
    assert "not a port's folder" in lw("verify", ".", status=2).stderr
    folder = stand_in(RESULT, "syntax error")
    assert "the port does not build" in lw("verify", "--emulated", folder, status=2).stderr
    assert "regular expression" in lw("verify", "--ignore", "(", folder, status=2).stderr
    assert "above zero" in lw("verify", "--timeout=-1", folder, status=2).stderr


# ---- Clocks and rounding ----

TIMED = """
    struct timeval a, b; time_t start = time(0); srand(start); gettimeofday(&a, 0);
    #ifdef PORT
    usleep(250000);
    #endif
    gettimeofday(&b, 0);
    printf("%d gave %.3f in %.1f s, pid %d\\n", rand(), VALUE, b.tv_sec - a.tv_sec + 1e-6 * (b.tv_usec - a.tv_usec),
           getpid());
    for (int i = 0; i < 10; i++) printf("%d\\n", i);
"""


def test_a_timing_that_repeats_is_left_out_but_not_the_result_beside_it(lw, stand_in):
    right = TIMED.replace("VALUE", "2.5")
    assert "Left out 2 fields" in verify(lw, stand_in(right))
    assert "original 2.500 port 2.600" in verify(lw, stand_in(right, TIMED.replace("VALUE", "2.6")), status=1)


def test_progress_lines_can_be_ignored(lw, stand_in):
    folder = stand_in(RESULT, 'puts("still working");' + RESULT)
    assert "Verified" in verify(lw, folder, "--ignore", "^still .*ing$")


x86 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs x87 arithmetic")
SUM = 'TYPE sum = 0; for (int i = 0; i < 3000000 * argc; i++) sum += 0.1f; printf("%.6e\\n", sum);'
CHAOS = """double x = 0.3 * argc; for (int i = 0; i < 200; i++) x = STEP;
    for (int i = 0; i < 3; i++) printf("%.6f\\n", x = STEP);"""


@x86
def test_a_sum_that_is_more_accurate_than_the_original_passes(lw, stand_in):
    summary = verify(lw, stand_in(SUM.replace("TYPE", "float"), SUM.replace("TYPE", "double"), "single"))
    assert "The port is the more accurate" in summary


@x86
def test_an_ill_conditioned_program_is_named_and_matches_when_strict(lw, stand_in):
    fused = "\n#ifdef LW_STRICT\n1 - 1.9 * x * x\n#else\nfma(-1.9 * x, x, 1)\n#endif\n"
    folder = stand_in(CHAOS.replace("STEP", "1 - 1.9 * x * x"),
                      CHAOS.replace('printf("%.6f\\n", x = STEP);', '{ x = STEP; printf("%.6f\\n", x); }')
                      .replace("STEP", fused))
    summary = verify(lw, folder, status=1)
    assert "ill-conditioned" in summary
    assert "the port matches the original" in summary
    assert "Verified on the emulation in the strict mode" in verify(lw, folder, "--strict")


def test_a_small_error_needs_evidence_of_rounding(lw, stand_in):
    summary = verify(lw, stand_in('printf("%g\\n", 1.6e-19);', 'printf("%g\\n", 3.2e-19);'), status=1)
    assert "Rounding does not explain" in summary


# ---- Files, arguments and input ----

FILES = """
    char line[16];
    printf("%s", fgets(line, 16, fopen("big.dat", "r")));
    printf("%s", fgets(line, 16, fopen("../above.dat", "r")));
    const char *paths[] = {"result.dat", "big.dat", "link.dat", "../above.dat", "out/new.dat", argv[1]};
    for (int i = 0; i < 6; i++) fprintf(fopen(paths[i], "a"), "%d\\n", VALUE);
    if (remove("kept.dat") || rename("../above.dat", "moved.dat") || system("echo more >> big.dat")) abort();
"""


def test_the_drivers_cache_is_no_output_but_a_file_beside_it_is(lw, stand_in):
    cache = lw.write("cache/f/6/old", "").parents[2]
    write = 'fclose(fopen("%s/%s", "w"));'
    program = '%s puts("1.5");'
    env = {"CUDA_CACHE_PATH": f"{cache}/"}
    folder = stand_in(program % "", program % (write % (cache, "index") + write % (cache, "f/6/e4660f")))
    assert "0 written files" in verify(lw, folder, env=env, status=None) and (cache / "f/6/e4660f").exists()
    folder = stand_in(program % "", program % (write % (cache, "feed")))
    assert "cache/feed" in verify(lw, folder, env=env, status=1) and not (cache / "feed").exists()


def test_runs_never_write_to_the_users_files(lw, stand_in):
    work = lw.write("work/result.dat", "precious\n").parent
    for name in ("above.dat", "absolute.dat", "linked.dat", "work/kept.dat", "work/out/old.dat"):
        lw.write(name, "precious\n")
    lw.write("work/big.dat", "big\n" * 500000)
    (work / "link.dat").symlink_to(lw.folder / "linked.dat")
    folder = stand_in(FILES.replace("VALUE", "1"), FILES.replace("VALUE", "i == 5 ? argc - 1 : 1"))

    def files():
        return {path: path.read_bytes() for path in lw.folder.rglob("*.dat")}

    before = files()
    assert "6 written files" in verify(lw, folder, "--", lw.folder / "absolute.dat", cwd=work)
    assert "absolute.dat, line 2" in verify(lw, folder, "--", lw.folder / "absolute.dat", "x", cwd=work, status=1)
    assert files() == before


def test_arguments_and_input_are_remembered(lw, stand_in):
    folder = stand_in('int n = 0; scanf("%d", &n); fprintf(stderr, "%d %s", n, argv[argc - 1]); return 1;')
    assert "| 42 -x y" in verify(lw, folder, "--", "-x y", stdin="42")
    assert "| 42 -x y" in verify(lw, folder)
    assert "| 7 -x y" in verify(lw, folder, "--input", lw.write("seven", "7"))
    assert "| 0 ./program" in verify(lw, folder, "--")


# ---- Interruptions ----


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interruption_ends_the_program_and_leaves_the_store_whole(lw, stand_in, number):
    folder = stand_in(RESULT, RESULT + 'if (argc > 1) { fprintf(stderr, "%d\\n", getpid()); pause(); }')
    verify(lw, folder)
    scratch = lw.folder / ".tmp"
    scratch.mkdir()
    child = subprocess.Popen([PROGRAM, "verify", "--emulated", folder, "--", "wait"], cwd=lw.folder,
                             env={**os.environ, "TMPDIR": str(scratch)}, stdin=subprocess.DEVNULL)

    def reported():
        return "".join(path.read_text() for path in scratch.glob("*/trial-2/stderr"))

    wait_until(reported)
    port = int(reported())
    child.send_signal(number)
    assert child.wait(60) == -number
    wait_until(lambda: not is_running(port) and not list(scratch.glob("*/input")))
    assert number == signal.SIGKILL or not list(scratch.iterdir())
    assert query(lw, "PRAGMA integrity_check") == [("ok",)]
    assert query(lw, "SELECT count(*) FROM runs") == [(1,)]


# ---- make check, import and the store ----


@pytest.fixture
def results(lw, stand_in):
    folder = stand_in(RESULT)
    work = lw.write("it's $here/input", "").parent
    done = run("make", "-C", folder, "check", "EMULATED=1", "ARGS=5 'caf\udce9 x'", env={"PWD": str(work)})
    assert "Verified" in done.stdout
    return folder / "results.json"


def test_results_are_imported_once(lw, results):
    assert "Stored as run 1" in lw("import", results).stdout
    assert "Already stored as run 1" in lw("import", results).stdout
    assert query(lw, "SELECT CAST(arguments AS BLOB) FROM runs") == [(b"'5' 'caf\xe9 x'",)]
    assert query(lw, "SELECT site, device_runs FROM regions") == [("port.c:1", 3), ("port.c:2", 0)]


def test_binaries_built_elsewhere_are_used_while_they_match_the_sources(lw, results):
    folder = results.parent
    verify(lw, folder, "--", "the variants are built now")
    for path in folder.rglob("*.c"):
        path.touch()
    lw.write("bin/cc", "#!/bin/sh\necho no compiler here >&2; exit 1\n").chmod(0o755)
    env = {"PATH": f"{lw.folder}/bin:{os.environ['PATH']}"}
    assert "Verified" in run("make", "check", "EMULATED=1", cwd=folder, env=env).stdout
    (folder / "port.c").write_text((folder / "port.c").read_text().replace("1.5", "2.5"))
    os.utime(folder / "port.c", (0, 0))
    assert "no compiler here" in run("make", "check", "EMULATED=1", cwd=folder, env=env, status=2).stderr
    assert "port 2.500000" in verify(lw, folder, status=1)


def test_bad_files_are_refused_whole(lw, results):
    text = results.read_text()
    good = json.loads(text)
    for content, message in [
        ("", "not JSON"),
        (b"\x7fELF\0\1", "not JSON"),
        (text[:len(text) // 2], "cut short"),
        ("[1]", "not loopwright's"),
        (json.dumps({**good, "format": 2}), "format 2"),
        (json.dumps({**good, "outcome": "great"}), '"outcome"'),
        (json.dumps({**good, "port_seconds": -1}), '"port_seconds"'),
        (json.dumps({**good, "regions": [*good["regions"], {"loop": 1}]}), '"loop"'),
        (json.dumps({"kind": "loopwright-device", "format": 1, "name": "", "measured": "", "figures": {"x": 0}}),
         '"x"'),
    ]:
        assert message in lw("import", lw.write("bad.json", content), status=2).stderr
    assert "cannot read" in lw("import", "absent.json", status=2).stderr
    assert query(lw, "SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM regions)") == [(0, 0)]


def test_a_kill_during_an_import_stores_none_of_it(lw, results):
    lw("import", results)
    record = {"site": "s" * 400, "kind": "call", "name": "n", "start_seconds": 0, "seconds": 0, "bytes": 0, "grid": "",
              "block": "", "registers": 0}
    good = json.loads(results.read_text())
    big = lw.write("big.json", json.dumps({**good, "id": "2", "cupti_records": [record] * 40000}))
    store = lw.folder / ".loopwright/store.sqlite"
    child = subprocess.Popen([PROGRAM, "import", big], cwd=lw.folder, stdout=subprocess.DEVNULL)
    wait_until(lambda: store.stat().st_size > 1 << 20)
    child.kill()
    child.wait()
    lw("runs")
    assert query(lw, "PRAGMA integrity_check") == [("ok",)]
    counts = query(lw, "SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM cupti_records)")
    assert counts in ([(1, 0)], [(2, 40000)])


def test_import_into_a_locked_full_newer_or_damaged_store(lw, results):
    assert "has no runs" in lw("runs").stdout
    assert not (lw.folder / ".loopwright").exists()
    lw("import", results)

    store = lw.folder / ".loopwright/store.sqlite"
    other = lw.write("other.json", json.dumps({**json.loads(results.read_text()), "id": "2", "summary": "x" * 900000}))
    full = run("sh", "-c", 'trap "" XFSZ; ulimit -f 400; exec "$@"', "sh", PROGRAM, "import", other, cwd=lw.folder,
               status=2)
    assert "Make room" in full.stderr
    holder = sqlite3.connect(store)
    holder.execute("BEGIN EXCLUSIVE")
    assert "Another program is using it" in lw("import", other, status=2).stderr
    holder.close()
    assert query(lw, "SELECT count(*) FROM runs") == [(1,)]

    query(lw, "PRAGMA user_version = 99")
    assert "newer loopwright" in lw("runs", status=2).stderr
    store.write_bytes(b"rubbish" * 1000)
    assert "damaged" in lw("import", results, status=2).stderr
    assert store.read_bytes() == b"rubbish" * 1000


# ---- Timing, against a stand-in for the driver and CUPTI ----

LAUNCHES = """void *dlopen(), *dlsym(), *driver = dlopen("libcuda.so.1", 2);
    void (*pretend)(const char *, size_t) = dlsym(driver, "pretend");
    ((int (*)(unsigned))dlsym(driver, "cuInit"))(0);
    pretend("port.c:2", 4096);
    for (int i = 0; i < 100000; i++) pretend(i % 4 ? "port.c:1" : "port.c:2", 0);
"""


def toolkit():
    return Path(re.search("TOP=(.*)", run("nvcc", "--dryrun", "any.o").stderr)[1])


@pytest.mark.nvcc
def test_the_toolkit_is_found_when_nvcc_is_a_script_that_stands_elsewhere(lw):
    script = lw.folder / "nvcc"
    script.write_text(f'#!/bin/sh\nexec {shutil.which("nvcc")} "$@"\n')
    script.chmod(0o755)
    folder = lw.port(ROOT / "docs/examples/dft.c").folder
    commands = run("make", "-n", "-C", folder, f"NVCC={script}", "CUDA_HOME=", "build/check/cupti.so").stdout
    assert f"-I{toolkit()}/include" in commands


def stand_in_for_driver(lw):
    """Returns the environment in which it is found."""
    headers = toolkit() / "include"
    if "CUpti_ActivityKernel10" not in "".join(path.read_text() for path in headers.glob("cupti_activity.h")):
        pytest.skip("needs the headers of CUPTI 13")
    libraries = lw.folder / "cuda/lib64"
    libraries.mkdir(parents=True)
    (lw.folder / "cuda/include").symlink_to(headers)
    run("cc", "-shared", "-fPIC", f"-I{headers}", INPUTS / "verify/driver.c", "-Wl,-soname,libcuda.so.1", "-o",
        libraries / "libcuda.so.1")
    (libraries / "libcupti.so").symlink_to("libcuda.so.1")
    return {"CUDA_HOME": str(libraries.parent), "LD_LIBRARY_PATH": str(libraries)}


@pytest.mark.nvcc
def test_cupti_records_go_against_their_loops_and_events_stand_in(lw, stand_in):
    env = {**stand_in_for_driver(lw),
           "STATISTICS": "device\tPretend 1\nstartup\t0.001\nelapsed\t0.003\n"
                         "region\tport.c:1\t3\t3\t0\t-\t8\t8\t0.25\t0\t0.001\n"}
    folder = stand_in(RESULT + "usleep(50000);", LAUNCHES + RESULT)

    summary = lw("verify", folder, env=env).stdout
    for part in ("Verified on Pretend 1", "whole program", "ported loops", "on the GPU in 150 ms", "CUPTI timed"):
        assert part in summary
    assert query(lw, "SELECT site, name, count, bytes FROM cupti_totals WHERE kind != 'call' ORDER BY 1, 2") == [
        ("port.c:1", "sweep", 75000, 0), ("port.c:2", "h2d", 1, 4096), ("port.c:2", "sweep", 25000, 0)]
    assert query(lw, "SELECT count(*), max(grid) FROM cupti_records") == [(401, "4x1x1")]

    summary = " ".join(lw("verify", folder, env={**env, "REFUSE_CUPTI": "1"}).stdout.split())
    assert "CUDA events timed" in summary
    assert "refused with CUPTI_ERROR_INSUFFICIENT_PRIVILEGES" in summary
    assert "on the GPU in 250 ms" in summary
