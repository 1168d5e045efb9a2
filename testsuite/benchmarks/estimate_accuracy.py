#!/usr/bin/env python3
"""Sets each ported loop's estimated speed-up beside the one measured on this machine's GPU.

Each line of LIST is NAME | FOLDER | FILES [-- FLAGS] | ARGUMENTS, with FOLDER from LIST's own. The programs are
profiled and built together, and then run one at a time. A loop's measured speed-up is its time in `loopwright
profile` over the wall time that the port spends on it: kernels, launches, allocation and transfers.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("LOOPWRIGHT", ROOT / "build/loopwright")).resolve()
SMALLEST_SHARE = 0.01  # of the program's time; the profile's samples say little of a shorter loop


@dataclass
class Subject:
    name: str
    home: Path
    words: list[str]
    arguments: str
    folder: Path
    seconds: float
    loops: list[dict[str, Any]] = field(default_factory=list)

    def run(self, *command: str | Path, **env: str) -> str:
        return subprocess.run(command, check=True, cwd=self.home, stdin=subprocess.DEVNULL, capture_output=True,
                              text=True, errors="replace", env={**os.environ, **env}, timeout=self.seconds).stdout

    def ask(self, command: str, *options: str | Path) -> str:
        return self.run(PROGRAM, "--store", self.folder / "store", command, *options, *self.words)


def prepare(subject: Subject) -> None:
    """Leaves the estimates of the loops that count, and their port."""
    try:
        subject.ask("profile", f"--args={subject.arguments}")
        analysis = subject.ask("analyze", "--json")
        (subject.folder / "analysis.json").write_text(analysis)
        loops = [loop for loop in json.loads(analysis)["loops"]
                 if loop["decision"]["region"] == loop["id"] and loop["estimate"]["share"] >= SMALLEST_SHARE]
        if loops:
            subject.ask("port", "-o", subject.folder / "port")
            subject.run("make", "-j2", "-C", subject.folder / "port")
        subject.loops = loops
    except subprocess.SubprocessError as error:
        print(f"{subject.name}: left out: {error}")


def runtime_seconds(subject: Subject, name: str, **env: str) -> dict[str, float]:
    """Each region's time in the runtime; under "-", that of the copies and waits for host code."""
    statistics = subject.folder / name
    subject.run(subject.folder / "port/program", *shlex.split(subject.arguments), LW_FORCE="1", LW_START="early",
                LW_STATS=str(statistics), **env)
    rows = [line.split("\t") for line in statistics.read_text().splitlines()]
    return {row[1]: float(row[10]) for row in rows if row[0] == "region"}


def measure(subject: Subject) -> list[bool]:
    # Launches return before their kernels end, so only a run that waits for each tells the regions apart.
    apart = runtime_seconds(subject, "apart.tsv", LW_EVENTS="1")
    total = sum(runtime_seconds(subject, "together.tsv").values())
    apart.pop("-", None)
    verdicts = []
    for loop in subject.loops:
        estimate, site = loop["estimate"], f"{loop['file']}:{loop['line']}"
        if apart.get(site):
            measured = estimate["host_seconds"] / (total * apart[site] / sum(apart.values()))
            verdicts.append(0.5 <= estimate["speedup"] / measured <= 2)
            print(f"{subject.name:<16}{Path(site).name:<32} estimated {estimate['speedup']:8.1f}"
                  f"  measured {measured:8.1f}{'' if verdicts[-1] else '  miss'}", flush=True)
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("listing", type=Path, metavar="LIST")
    parser.add_argument("folder", type=Path, help="a new folder, for the stores, ports and measurements")
    parser.add_argument("--seconds", type=float, default=300, help="the limit on each step of each program")
    options = parser.parse_args()
    out = options.folder.resolve()
    out.mkdir()
    subprocess.run([PROGRAM, "--store", out / "store", "calibrate"], check=True, stdout=subprocess.DEVNULL)
    subjects = []
    for line in options.listing.read_text().splitlines():
        name, home, words, arguments = (part.strip() for part in line.split("|"))
        shutil.copytree(out / "store", out / name / "store")
        subjects.append(Subject(name, options.listing.parent / home, shlex.split(words), arguments, out / name,
                                options.seconds))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(prepare, subjects))
    verdicts = []
    for subject in subjects:
        try:
            verdicts += measure(subject) if subject.loops else []
        except subprocess.SubprocessError as error:
            print(f"{subject.name}: left out: {error}")
    print(f"{sum(verdicts)} of {len(verdicts)} estimates are within a factor of 2.")


if __name__ == "__main__":
    main()
