#!/usr/bin/env python3
"""Sets each ported loop's estimated speed-up beside the one measured on this machine's GPU.

Each line of LIST is NAME | FOLDER | FILES [-- FLAGS] | ARGUMENTS, with FOLDER from LIST's own. The programs are
profiled and built together, and then run one at a time. A loop's measured speed-up is its time in `loopwright
profile` over the wall time that the port spends on it: its kernels and launches, and its share of allocating and
copying the arrays that it uses. As in the estimates, an array's users share by their time in the original.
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
LONGEST_WAIT = 2e-5  # seconds that timing a launch by events can add to it
LAUNCHES, WALL, DATA = 3, 10, 11  # fields of a region's statistics

Rows = list[list[str]]


@dataclass
class Subject:
    name: str
    home: Path
    words: list[str]
    arguments: str
    folder: Path
    seconds: float
    estimates: dict[str, Any] = field(default_factory=dict)  # of each region, by FILE:LINE

    def run(self, *command: str | Path, **env: str) -> str:
        return subprocess.run(command, check=True, cwd=self.home, stdin=subprocess.DEVNULL, capture_output=True,
                              text=True, errors="replace", env={**os.environ, **env}, timeout=self.seconds).stdout

    def ask(self, command: str, *options: str | Path) -> str:
        return self.run(PROGRAM, "--store", self.folder / "store", command, *options, *self.words)


def prepare(subject: Subject) -> None:
    """Leaves the estimates, and the port."""
    try:
        subject.ask("profile", f"--args={subject.arguments}")
        analysis = subject.ask("analyze", "--json")
        (subject.folder / "analysis.json").write_text(analysis)
        estimates = {f"{loop['file']}:{loop['line']}": loop["estimate"] for loop in json.loads(analysis)["loops"]
                     if loop["decision"]["region"] == loop["id"]}
        if estimates:
            subject.ask("port", "-o", subject.folder / "port")
            subject.run("make", "-j2", "-C", subject.folder / "port")
        subject.estimates = estimates
    except subprocess.SubprocessError as error:
        print(f"{subject.name}: left out: {error}")


def statistics(subject: Subject, name: str, **env: str) -> Rows:
    path = subject.folder / name
    subject.run(subject.folder / "port/program", *shlex.split(subject.arguments), LW_FORCE="1", LW_START="early",
                LW_STATS=str(path), **env)
    return [line.split("\t") for line in path.read_text().splitlines()]


def region_seconds(apart: Rows, together: Rows, host_seconds: dict[str, float]) -> dict[str, float]:
    """Launches return before their kernels end, so only a run that waits for each tells the regions `apart`. The
    total is that of a usual run, `together`."""
    regions = [row for row in apart if row[0] == "region" and row[1] != "-"]
    total = sum(float(row[WALL]) for row in together if row[0] == "region")
    excess = sum(float(row[WALL]) for row in apart if row[0] == "region") - total
    wait = min(max(excess, 0) / max(sum(int(row[LAUNCHES]) for row in regions), 1), LONGEST_WAIT)
    seconds = {row[1]: max(float(row[WALL]) - float(row[DATA]) - wait * int(row[LAUNCHES]), 0) for row in regions}
    for _, spent, *users in (row for row in apart if row[0] == "data"):
        weights = {user: host_seconds.get(user) or 1e-9 for user in users}
        for user, weight in weights.items():
            seconds[user] += float(spent) * weight / sum(weights.values())
    return {site: total * own / sum(seconds.values()) for site, own in seconds.items() if own}


def measure(subject: Subject) -> list[bool]:
    spent = region_seconds(statistics(subject, "apart.tsv", LW_EVENTS="1"), statistics(subject, "together.tsv"),
                           {site: estimate["host_seconds"] for site, estimate in subject.estimates.items()})
    verdicts = []
    for site, estimate in subject.estimates.items():
        if site in spent and estimate["share"] >= SMALLEST_SHARE:
            measured = estimate["host_seconds"] / spent[site]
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
            verdicts += measure(subject) if subject.estimates else []
        except subprocess.SubprocessError as error:
            print(f"{subject.name}: left out: {error}")
    print(f"{sum(verdicts)} of {len(verdicts)} estimates are within a factor of 2.")


if __name__ == "__main__":
    main()
