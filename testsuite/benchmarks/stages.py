"""What the benchmarks share that build in one step, where the compilers are, and time in another, at the GPU."""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from programs import CORES, HERE, PROGRAM, Entry, agree, call
from speed import print_table

SPEED = HERE.parent / "inputs/speed"


class Trouble(Exception):
    """A command failed, or printed the wrong thing."""


def must(*command: object, cwd: Path, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    done = call(*command, cwd=cwd, env=env)
    if done.returncode:
        raise Trouble(f"`{shlex.join(map(str, command))}` exited with {done.returncode}\n{done.stderr[-2000:]}")
    return done


def expect(expected: str, done: subprocess.CompletedProcess[str]) -> None:
    if not agree(expected, done.stdout):
        raise Trouble(f"`{shlex.join(done.args)}` printed {done.stdout[:200]!r}, and not {expected[:200]!r}")


def build_port(entry: Entry, settings: list[str], binary: Path, options: argparse.Namespace) -> None:
    """The original lands beside the port, with -original after its name."""
    words = shlex.split(entry.files)
    words += ["--"] * ("--" not in words) + ["-O3", f"-march={options.march}"]
    target = "program-emulated" if options.emulated else "program"
    with tempfile.TemporaryDirectory() as scratch:
        port = Path(scratch) / "port"
        must(PROGRAM, "--store", Path(scratch) / "store", "port", "--no-variants", *settings, "-o", port, *words,
             cwd=entry.home)
        must("make", "-s", f"ARCH=-arch={options.arch}", target, "program-original", cwd=port)
        must("strip", "-o", binary, target, cwd=port)
        must("strip", "-o", f"{binary}-original", "program-original", cwd=port)
    print("built", binary.name, file=sys.stderr, flush=True)


def has_gpu() -> bool:
    return bool(shutil.which("nvidia-smi")) and "GPU" in call("nvidia-smi", "-L", cwd=HERE).stdout


def verdict(is_met: bool, options: argparse.Namespace) -> str:
    return "-" if options.emulated else "met" if is_met else "MISSED"


def print_part(heading: list[str], cases: list[Any], measure: Any) -> bool:
    """True if all went well. A case that goes wrong does not cost the others their turn."""
    lines, is_well = [heading], True
    for case in cases:
        try:
            lines += measure(case)
        except Trouble as trouble:
            print(trouble, file=sys.stderr)
            is_well = False
    print()
    print_table(lines)
    sys.stdout.flush()
    return is_well and all(line[-1] != "MISSED" for line in lines)


def parser_of_stages(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stage", choices=("build", "time", "all"))
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--arch", default="sm_90", help="the GPU's, for nvcc (default: %(default)s)")
    parser.add_argument("--march", default="native", help="the host's, if that is not this machine")
    parser.add_argument("--jobs", type=int, default=CORES, help="ports that are built at once")
    parser.add_argument("--emulated", action="store_true", help="build for the emulation, to try the command")
    return parser


def run_stages(parser: argparse.ArgumentParser, build: Callable[[argparse.Namespace], None],
               measure: Callable[[argparse.Namespace], bool]) -> int:
    """The exit status. `measure` gets the --emulated and --target that the folder was built with."""
    options = parser.parse_intermixed_args()
    record = options.folder / "built.json"
    try:
        if options.stage != "time":
            options.folder.mkdir(parents=True, exist_ok=True)
            build(options)
            record.write_text(json.dumps({key: vars(options).get(key) for key in ("emulated", "target")}))
        if not record.exists():
            raise Trouble(f"{options.folder} has nothing to time; run `{parser.prog} build` first")
        vars(options).update(json.loads(record.read_text()))
        return 0 if options.stage == "build" or measure(options) else 1
    except (Trouble, FileNotFoundError) as trouble:
        print(f"{parser.prog}: {trouble}", file=sys.stderr)
        return 1
