#!/usr/bin/env python3
"""Sets each ported loop's estimated speed-up beside the one measured on this machine's GPU.

Run it in the program's working folder, after `loopwright calibrate` there. A loop's measured speed-up is its time
in `loopwright profile` over the wall time that the port spends on it: kernels, launches, allocation and transfers.
"""

import argparse
import fcntl
import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

SMALLEST_SHARE = 0.01  # of the program's time; the profile's samples say little of a shorter loop


def run(*command: str | Path, env: dict[str, str] | None = None) -> str:
    return subprocess.run(command, check=True, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace", env={**os.environ, **(env or {})}).stdout


def estimates(loopwright: str, words: list[str]) -> dict[str, Any]:
    return {loop["id"]: loop for loop in json.loads(run(loopwright, "analyze", "--json", *words))["loops"]}


def runtime_seconds(port: Path, arguments: list[str], events: bool) -> dict[str, tuple[float, float]]:
    """Each region's time in the runtime and in its kernels; under "-", that of the copies for host code."""
    statistics = port / "statistics"
    with open(Path(tempfile.gettempdir(), "loopwright-benchmark.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # several of these may run at once, but not on the GPU
        run(port / "program", *arguments, env={"LW_FORCE": "1", "LW_START": "early", "LW_STATS": str(statistics),
                                               **({"LW_EVENTS": "1"} if events else {})})
    rows = [line.split("\t") for line in statistics.read_text().splitlines()]
    return {row[1]: (float(row[10]), float(row[8])) for row in rows if row[0] == "region"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loopwright", default="loopwright")
    parser.add_argument("--args", default="", help="the program's arguments")
    parser.add_argument("input", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    unprofiled = estimates(options.loopwright, options.input)
    run(options.loopwright, "profile", f"--args={options.args}", *options.input)
    profiled = estimates(options.loopwright, options.input)
    with tempfile.TemporaryDirectory() as scratch:
        port = Path(scratch, "port")
        run(options.loopwright, "port", "-o", port, *options.input)
        run("make", "-j4", "-C", port)
        # Launches return before their kernels end, so only a run that waits for each tells the regions apart.
        apart = runtime_seconds(port, shlex.split(options.args), events=True)
        together = runtime_seconds(port, shlex.split(options.args), events=False)
    apart.pop("-", None)
    # A program that never reads its results never waits for them, so the kernels' own time is a floor.
    total = max(sum(wall for wall, _ in together.values()), sum(kernels for _, kernels in apart.values()))
    walls = {site: wall for site, (wall, _) in apart.items()}
    for name, loop in profiled.items():
        estimate, site = loop["estimate"], f"{loop['file']}:{loop['line']}"
        if loop["decision"]["region"] == name and walls.get(site) and estimate["share"] >= SMALLEST_SHARE:
            measured = estimate["host_seconds"] / (total * walls[site] / sum(walls.values()))
            print(f"{Path(site).name:<34} from the source {unprofiled[name]['estimate']['speedup']:8.1f}"
                  f"  after a profile {estimate['speedup']:8.1f}  measured {measured:8.1f}")


if __name__ == "__main__":
    main()
