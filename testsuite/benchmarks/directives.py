#!/usr/bin/env python3
"""Ports with directives on a GPU: do they match, and how fast are they beside other ways of writing them?

    directives.py build DIR [--ways W,...] [--all] [LIST|FILE.c]...   where loopwright and the offload compilers are
    directives.py count DIR [--args ARGS]                             anywhere: OpenACC's launches and bytes, emulated
    directives.py check DIR [--args ARGS]                             where the GPU is: every port's own `make check`
    directives.py time DIR [--seconds N]                              there too: the table of times
    directives.py all DIR                                             `build`, `check` and `time`, on the nine programs

`check` and `time` need only make, a C compiler and Python, and nvcc for the CUDA ports. `build` may be run again, and
then compiles only what has changed. CLANG_CUDA and GPU are as for a port's Makefile.

A LIST is as programs.py describes. The hand-written file takes the place of the first source, once for each N in a
`WAY == N` of its own.
"""

import argparse
import json
import math
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from programs import CORES, HERE, PROGRAM, STARTED, Entry, agree, build_starter, call, entries_of

NINE = HERE.parent / "inputs/nine/list"
# Each way's target, and the compiler that builds it.
WAYS = {"openacc": ("openacc", "gcc"), "kernels": ("openacc", "gcc"), "by-hand": ("openacc", "gcc"),
        "openmp": ("openmp", "clang"), "openmp-gcc": ("openmp", "gcc"), "cuda": ("cuda", ""),
        "no-foothold": ("openacc", "gcc")}
COLUMNS = ["openacc", "no-foothold", "by-hand", "kernels", "openmp", "cuda"]
# Our port without one of its choices, to show what that gains.
WITHOUT = {"no-foothold": r"#pragma acc data create\(lw_foothold\).*"}
CARRIED = re.compile(r"lib(gomp|omp|LLVM|z3|edit|xml2|icu)")
MOST_ROUNDS = 7


# ---- Building ----

def left_to_the_compiler(text: str) -> str:
    """Our port with its data clauses kept, and all that says how to share out a loop taken away."""
    def rewrite(directive: re.Match[str]) -> str:
        indent, words = directive[1], " ".join(directive[2].replace("\\\n", " ").split())
        if words.startswith(("loop", "atomic")):
            return ""
        words = re.sub(r"^(parallel|serial)( loop)?", "kernels", words)
        if words.startswith("kernels"):
            words = re.sub(r" (collapse|reduction|\w*private|tile|num_\w+|vector_length)\((?:[^()]|\([^()]*\))*\)", "",
                           words)
            words = re.sub(r" (gang|worker|vector|independent|seq)(?= |$)", "", words)
        return f"{indent}#pragma acc {words}"

    return re.sub(r"^([ \t]*)#pragma acc ((?:.*\\\n)*.*)", rewrite, text, flags=re.MULTILINE)


def texts_of(way: str, entry: Entry, port: Path) -> dict[str, dict[Path, str]]:
    """The folders that a way makes of our port, each with the texts that take the place of the port's."""
    sources = sorted((port / "src").rglob("*.[ch]"))
    if way == "kernels":
        return {way: {source: left_to_the_compiler(source.read_text("latin-1")) for source in sources}}
    if way in WITHOUT:
        edits = {source: re.subn(WITHOUT[way], "", source.read_text("latin-1")) for source in sources}
        changed = {source: text for source, (text, changes) in edits.items() if changes}
        return {way: changed} if changed else {}
    if way != "by-hand":
        return {way: {}}
    if not entry.by_hand:
        return {}
    text = (entry.home / entry.by_hand).read_text("latin-1")
    originals = {source: (port / "original" / source.relative_to(port / "src")).read_text("latin-1")
                 for source in sources}
    first = next(source for source in sources if source.name == Path(shlex.split(entry.files)[0]).name)
    return {f"{way}-{number}": originals | {first: f"#define WAY {number}\n{text}"}
            for number in sorted(set(re.findall(r"WAY == (\d+)", text))) or ["1"]}


def update_folder(folder: Path, port: Path, texts: dict[Path, str]) -> None:
    """A file that is the same keeps its time, so that make does not compile it again."""
    for source in (path for path in port.rglob("*") if path.is_file()):
        copy = folder / source.relative_to(port)
        content = texts[source].encode("latin-1") if source in texts else source.read_bytes()
        if not copy.exists() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)


def carry_libraries(program: Path, libraries: Path) -> None:
    """A machine with no offload compiler lacks their runtimes, and would run the loops on the host."""
    linked = [Path(path) for path in re.findall(r"=> (/\S+)", call("ldd", program, cwd=libraries).stdout)]
    plugins = [plugin for path in linked if path.name.startswith("libgomp.")
               for plugin in path.parent.glob("libgomp-plugin-nvptx.so.1")]
    for path in linked + plugins:
        if CARRIED.match(path.name) and not (libraries / path.name).exists():
            shutil.copy(path, libraries)


def compile_port(folder: Path, compiler: str, libraries: Path) -> str:
    """Returns what went wrong, or nothing. A CUDA port is left to `check`, since nvcc comes with the GPU."""
    if not compiler:
        return ""
    done = call("make", "-s", "current", "WANTED=program", f"COMPILER={compiler}", cwd=folder)
    if done.returncode:
        return done.stderr[-1500:]
    carry_libraries(folder / "program", libraries)
    return ""


def build_entry(out: Path, entry: Entry, ways: list[str], every_loop: bool) -> bool:
    store, words, troubles = out / entry.name / "store", shlex.split(entry.files), {}
    store.parent.mkdir(exist_ok=True)
    (store.parent / "arguments.json").write_text(json.dumps({"checked": entry.checked, "timed": entry.timed}))
    if not every_loop and not store.exists():
        call(PROGRAM, "--store", store, "profile", f"--args={entry.timed or entry.checked}", *words, cwd=entry.home)
    for way in ways:
        target, compiler = WAYS[way]
        with tempfile.TemporaryDirectory() as scratch:
            port = Path(scratch) / "port"
            done = call(PROGRAM, "--store", store, "port", *["--all"] * every_loop, "--target", target, "-o", port,
                        *words, cwd=entry.home)
            if done.returncode:
                troubles[way] = done.stderr[-1500:]
                continue
            for name, texts in texts_of(way, entry, port).items():
                update_folder(store.parent / name, port, texts)
                troubles[name] = compile_port(store.parent / name, compiler, out / "lib")
    for name, trouble in troubles.items():
        print(f"{entry.name}, {name}: {trouble or 'done'}", file=sys.stderr, flush=True)
    return not any(troubles.values())


def build(out: Path, lists: list[Path], ways: list[str], every_loop: bool) -> bool:
    (out / "lib").mkdir(parents=True, exist_ok=True)
    built = [build_entry(out, entry, ways, every_loop) for path in lists for entry in entries_of(path.resolve())]
    return all(built)


# ---- Checking ----

def ports_in(out: Path) -> list[Path]:
    return sorted(path.parent for path in out.glob("*/*/Makefile"))


def arguments_of(port: Path, purpose: str) -> str:
    return str(json.loads((port.parent / "arguments.json").read_text())[purpose])


def with_libraries(out: Path) -> dict[str, str]:
    return {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(out / "lib"), os.environ.get("LD_LIBRARY_PATH")]))}


def results_of(port: Path) -> dict[str, object]:
    path = port / "results.json"
    return dict(json.loads(path.read_text())) if path.exists() else {"outcome": "not run"}


def check_port(port: Path, tools: Path, arguments: str | None, limit: float) -> str:
    if not (port / "build/check").exists():
        shutil.copytree(tools, port / "build/check")
    (port / "results.json").unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as empty:
        done = call("make", "-s", "check", f"ARGS={arguments_of(port, 'checked') if arguments is None else arguments}",
                    f"WORKDIR={empty}", f"CHECK_OPTIONS=--untimed --timeout {limit}", cwd=port,
                    env=with_libraries(port.parents[1]) | {"LW_FORCE": "1"})
    (port / "check.log").write_text(done.stdout + done.stderr)
    outcome = str(results_of(port)["outcome"])
    print(f"{port.parent.name}, {port.name}: {outcome}", flush=True)
    return outcome


def check(out: Path, arguments: str | None, limit: float) -> bool:
    """Loops go to the GPU at any size. `acc kernels` may leave a loop to one thread, which would hold up the
    others, so only `time` runs it."""
    ports = [port for port in ports_in(out) if port.name != "kernels"]
    call("make", "-s", f"-j{CORES}", "check-tools", cwd=ports[0])
    with ThreadPoolExecutor(CORES) as pool:
        outcomes = list(pool.map(lambda port: check_port(port, ports[0] / "build/check", arguments, limit), ports))
    for way in sorted({port.name for port in ports}):
        seen = [outcome for port, outcome in zip(ports, outcomes, strict=True) if port.name == way]
        print(f"{way}:", ", ".join(f"{seen.count(each)} {each}" for each in sorted(set(seen))))
    return set(outcomes) == {"verified"}


# ---- Counting ----

def count(out: Path, arguments: str | None) -> bool:
    print(f"{'program':10}{'way':22}{'launches':>10}{'bytes up':>12}{'bytes down':>12}")
    is_well = True
    for port in (port for port in ports_in(out) if port.name.startswith(("openacc", "by-hand"))):
        words = shlex.split(arguments_of(port, "checked") if arguments is None else arguments)
        totals = port / "build/totals"
        totals.unlink(missing_ok=True)
        call("make", "-s", "emulated", "original", cwd=port)
        expected = call(port / "program-original", *words, cwd=port).stdout
        done = call(port / "program-emulated", *words, cwd=port, env={"LW_STATS": str(totals)})
        if done.returncode or not totals.exists() or not agree(expected, done.stdout):
            print(f"{port.parent.name:10}{port.name:22}different")
            is_well = False
            continue
        fields = totals.read_text().splitlines()[-1].split("\t")
        print(f"{port.parent.name:10}{port.name:22}{int(fields[2]):10,}{int(fields[6]):12,}{int(fields[7]):12,}")
    return is_well


# ---- Timing ----

@dataclass
class Runs:
    """A port's times for the whole process, and from when the GPU had started. `trouble` says why there are no more."""

    port: Path
    whole: list[float] = field(default_factory=list)
    started: list[float] = field(default_factory=list)
    trouble: str = ""

    def median(self, kind: str) -> float:
        return math.inf if self.trouble or not self.whole else float(statistics.median(getattr(self, kind)))


def run_original(port: Path) -> tuple[float, str]:
    call("make", "-s", "current", "WANTED=program-original", cwd=port)
    start = time.perf_counter()
    output = call(port / "program-original", *shlex.split(arguments_of(port, "timed")), cwd=port).stdout
    return time.perf_counter() - start, output


def run_once(runs: Runs, expected: str, limit: float) -> None:
    out = runs.port.parents[1]
    insist = {"ACC_DEVICE_TYPE": "nvidia", "OMP_TARGET_OFFLOAD": "MANDATORY", "LW_FORCE": "1",
              "LD_PRELOAD": str(out / "lib/started.so")}
    start = time.perf_counter()
    try:
        done = call(runs.port / "program", *shlex.split(arguments_of(runs.port, "timed")), cwd=runs.port,
                    env=with_libraries(out) | insist, timeout=limit)
    except subprocess.TimeoutExpired:
        runs.trouble = f">{limit:g}"
        return
    whole, started = time.perf_counter() - start, STARTED.search(done.stderr)
    if done.returncode or not started or not agree(expected, done.stdout):
        runs.trouble = "different" if started else "failed"
        return
    runs.whole.append(whole)
    runs.started.append(float(started[1]))


def best_of(row: list[Runs], way: str) -> Runs | None:
    rivals = [runs for runs in row if runs.port.name.startswith(way)]
    return min(rivals, key=lambda runs: runs.median("started")) if rivals else None


def is_worth_a_run(runs: Runs, row: list[Runs]) -> bool:
    """Time goes to the close contests: our OpenACC, and the hand-written ways that may be the best."""
    best = best_of(row, "by-hand")
    if runs.trouble or not runs.whole or runs.port.name == "openacc":
        return not runs.trouble
    if best and runs.port.name.startswith("by-hand"):
        return runs.median("started") < 1.1 * best.median("started")
    return len(runs.whole) < 3 and runs.median("started") < 1


def print_table(rows: dict[str, list[Runs]], originals: dict[str, float], kind: str) -> None:
    print(f"{'program':10}{'original':>10}", *(f"{way:>11}" for way in COLUMNS), f"{'of by-hand':>11}")
    for name, row in rows.items():
        best = {way: best_of(row, way) for way in COLUMNS}
        cells = (runs.trouble or f"{runs.median(kind):.3f}" if runs else "-" for runs in best.values())
        ours, by_hand = (runs.median(kind) if runs else math.inf for runs in (best["openacc"], best["by-hand"]))
        print(f"{name:10}{originals[name]:10.2f}", *(f"{cell:>11}" for cell in cells),
              f"{f'{by_hand / ours:.0%}' if math.isfinite(ours + by_hand) else '-':>11}")


def measure(out: Path, seconds: float, limit: float) -> bool:
    deadline, rows = time.monotonic() + seconds, dict[str, list[Runs]]()
    build_starter(out / "lib")
    for port in (port for port in ports_in(out) if arguments_of(port, "timed")):
        outcome = "verified" if port.name == "kernels" else str(results_of(port)["outcome"])
        rows.setdefault(port.parent.name, []).append(Runs(port, trouble="" if outcome == "verified" else outcome))
    with ThreadPoolExecutor(CORES) as pool:
        originals = dict(zip(rows, pool.map(run_original, (row[0].port for row in rows.values())), strict=True))
    print(*(f"{name}, original: {taken:.2f}" for name, (taken, _) in originals.items()), sep="\n", file=sys.stderr)
    for turn in range(MOST_ROUNDS):
        for name, row in rows.items():
            for runs in row:
                if is_worth_a_run(runs, row) and (not turn or time.monotonic() < deadline):
                    run_once(runs, originals[name][1], limit if runs.port.name == "kernels" else 10 * limit)
                    print(f"{name}, {runs.port.name}:", runs.trouble or f"{runs.whole[-1]:.3f} {runs.started[-1]:.4f}",
                          file=sys.stderr, flush=True)
    devices = {str(results_of(port).get("device")) for port in ports_in(out)} - {"None", "none"}
    print(f"Median seconds on {', '.join(sorted(devices))}, transfers included, of runs whose output was right.")
    for kind, title in (("whole", "The whole process:"), ("started", "From when the GPU had started:")):
        print(f"\n{title}")
        print_table(rows, {name: taken for name, (taken, _) in originals.items()}, kind)
    return all(not runs.trouble or runs.port.name == "kernels" for row in rows.values() for runs in row)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["build", "count", "check", "time", "all"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("lists", type=Path, nargs="*", default=[NINE])
    parser.add_argument("--ways", default=",".join(COLUMNS), help=f"some of {', '.join(WAYS)}")
    parser.add_argument("--all", action="store_true", help="port every safe loop, and take no profile")
    parser.add_argument("--args", help="check every program with these arguments")
    parser.add_argument("--seconds", type=float, default=300, help="repeat no run after this time")
    parser.add_argument("--limit", type=float, default=20, help="seconds for a run of `check` or of `acc kernels`")
    options = parser.parse_intermixed_args()
    out, ways, is_well = options.folder.resolve(), options.ways.split(","), True
    if not set(ways) <= set(WAYS):
        parser.error(f"--ways takes some of {', '.join(WAYS)}")
    if options.step in ("build", "all"):
        is_well &= build(out, options.lists, ways, options.all)
    if not ports_in(out):
        parser.error(f"{options.folder} holds no ports; `build` writes them")
    if options.step == "count":
        is_well &= count(out, options.args)
    if options.step in ("check", "all"):
        is_well &= check(out, options.args, options.limit)
    if options.step in ("time", "all"):
        is_well &= measure(out, options.seconds, options.limit)
    return 0 if is_well else 1


if __name__ == "__main__":
    sys.exit(main())
