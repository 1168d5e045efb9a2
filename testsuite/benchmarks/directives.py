#!/usr/bin/env python3
"""Our OpenACC against the compiler's own `acc kernels`, a hand-written file, our OpenMP by clang and our CUDA.

    directives.py build DIR LIST    where loopwright and the offload compilers are
    directives.py run DIR           where the GPU is; this needs only make and Python

Each line of LIST is NAME | FILES [-- FLAGS] | ARGUMENTS [| HAND-WRITTEN FILES], with paths from LIST's folder. A
hand-written file takes the place of the source of the same name. CLANG_CUDA and GPU are as for a port's Makefile.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("LOOPWRIGHT", ROOT / "build/loopwright")).resolve()
# Each way's target, and its compiler if that is not the Makefile's choice.
WAYS = {"openacc": ("openacc", ""), "kernels": ("openacc", ""), "by-hand": ("openacc", ""),
        "openmp": ("openmp", "clang"), "cuda": ("cuda", "")}
CARRIED = re.compile(r"lib(gomp|omp|LLVM|z3|edit|xml2|icu)")


def call(*command: object, cwd: Path, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], cwd=cwd, env={**os.environ, **(env or {})},
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")


def left_to_the_compiler(text: str) -> str:
    """Our port with its data clauses kept, and all that says how to share out a loop taken away."""
    def rewrite(directive: re.Match[str]) -> str:
        indent, words = directive[1], " ".join(directive[2].replace("\\\n", " ").split())
        if words.startswith(("loop", "atomic")):
            return ""
        words = re.sub(r"^(parallel|serial)( loop)?", "kernels", words)
        if words.startswith("kernels"):
            words = re.sub(r" (collapse|reduction|\w*private|tile|num_\w+|vector_length)\([^()]*\)", "", words)
            words = re.sub(r" (gang|worker|vector|independent|seq)(?= |$)", "", words)
        return f"{indent}#pragma acc {words}"

    return re.sub(r"^([ \t]*)#pragma acc ((?:.*\\\n)*.*)", rewrite, text, flags=re.MULTILINE)


def edit_sources(way: str, folder: Path, by_hand: list[Path]) -> None:
    for source in (folder / "src").rglob("*.[ch]") if way in ("kernels", "by-hand") else ():
        if way == "kernels":
            source.write_text(left_to_the_compiler(source.read_text("latin-1")), "latin-1")
            continue
        original = folder / "original" / source.relative_to(folder / "src")
        shutil.copy(next((path for path in by_hand if path.name == source.name), original), source)


def carry_libraries(program: Path, libraries: Path) -> None:
    """A machine with no offload compiler lacks their runtimes, and would run the loops on the host."""
    linked = [Path(path) for path in re.findall(r"=> (/\S+)", call("ldd", program, cwd=libraries).stdout)]
    plugins = [plugin for path in linked if path.name.startswith("libgomp.")
               for plugin in path.parent.glob("libgomp-plugin-nvptx.so.1")]
    for path in linked + plugins:
        if CARRIED.match(path.name) and not (libraries / path.name).exists():
            shutil.copy(path, libraries)


def build_way(way: str, folder: Path, store: Path, words: list[str], home: Path, by_hand: list[Path]) -> str:
    """Returns what went wrong, or nothing."""
    target, compiler = WAYS[way]
    done = call(PROGRAM, "--store", store, "port", "--target", target, "-o", folder, *words, cwd=home)
    if not done.returncode:
        edit_sources(way, folder, by_hand)
        done = call("make", "check-build", *([f"COMPILER={compiler}"] if compiler else []), cwd=folder)
    return done.stderr[-1500:] if done.returncode else ""


def build(out: Path, listing: Path) -> None:
    (out / "lib").mkdir(parents=True)
    programs = {}
    for line in listing.read_text().splitlines():
        if not line.strip() or line.startswith("#"):
            continue
        name, files, arguments, *rest = (field.strip() for field in line.split("|"))
        by_hand = [listing.parent / word for word in shlex.split("".join(rest))]
        store, words = out / name / "store", shlex.split(files)
        store.parent.mkdir()
        if call(PROGRAM, "--store", store, "profile", f"--args={arguments}", *words, cwd=listing.parent).returncode:
            print(f"{name}: it could not be profiled, so its sizes are assumed", file=sys.stderr)
        programs[name] = arguments
        for way in WAYS:
            if way == "by-hand" and not by_hand:
                continue
            trouble = build_way(way, out / name / way, store, words, listing.parent, by_hand)
            print(f"{name}, {way}: {trouble or 'built'}", file=sys.stderr)
            if not trouble:
                carry_libraries(out / name / way / "program", out / "lib")
    (out / "programs.json").write_text(json.dumps(programs))


def check(out: Path, folder: Path, arguments: str) -> dict[str, object]:
    if not (folder / "program").exists():
        return {"outcome": "not built" if folder.exists() else "-"}
    results = folder / "results.json"
    results.unlink(missing_ok=True)
    libraries = os.pathsep.join(filter(None, [str(out / "lib"), os.environ.get("LD_LIBRARY_PATH")]))
    done = call("make", "-s", "check", f"ARGS={arguments}", f"WORKDIR={Path.cwd()}", cwd=folder,
                env={"LD_LIBRARY_PATH": libraries})
    (folder / "check.log").write_text(done.stdout + done.stderr)
    return dict(json.loads(results.read_text())) if results.exists() else {"outcome": "not run"}


def seconds(results: dict[str, object], key: str = "port_seconds") -> float:
    return float(str(results[key])) if results["outcome"] == "verified" else 0


def measure(out: Path) -> int:
    print("Seconds for the whole program, start-up and transfers included. Only a verified port has a time.")
    print(f"{'program':14}{'original':>11}", *(f"{way:>15}" for way in WAYS), f"{'of by-hand':>11}")
    devices, all_verified = set(), True
    for name, arguments in json.loads((out / "programs.json").read_text()).items():
        runs = {way: check(out, out / name / way, arguments) for way in WAYS}
        original = min((seconds(run, "original_seconds") for run in runs.values() if seconds(run)), default=0)
        ours, by_hand = seconds(runs["openacc"]), seconds(runs["by-hand"])
        cells = (f"{seconds(run):.3f}" if seconds(run) else str(run["outcome"]) for run in runs.values())
        print(f"{name:14}{f'{original:.3f}' if original else '-':>11}", *(f"{cell:>15}" for cell in cells),
              f"{f'{by_hand / ours:.0%}' if ours and by_hand else '-':>11}", flush=True)
        devices |= {str(run["device"]) for run in runs.values() if seconds(run)}
        all_verified &= all(run["outcome"] in ("verified", "-") for run in runs.values())
    print(f"On {', '.join(sorted(devices)) or 'no device'}. Each folder's check.log has the checker's words.")
    return 0 if all_verified else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["build", "run"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("listing", type=Path, nargs="?")
    options = parser.parse_args()
    if options.step == "run":
        return measure(options.folder.resolve())
    if not options.listing or options.folder.exists():
        parser.error("build takes a folder that does not exist yet, and a list of programs")
    build(options.folder.resolve(), options.listing.resolve())
    return 0


if __name__ == "__main__":
    sys.exit(main())
