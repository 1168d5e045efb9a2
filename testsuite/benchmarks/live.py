#!/usr/bin/env python3
"""Times a live session from the saving of an edit to its verified, timed result, beside rebuilding and rerunning.

The program is a heat solver that first computes on the host for --lead-in seconds, and ends after one step. Each edit
makes different machine code, so that no cache helps either side.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from programs import CORES, HERE, PROGRAM

LEAD_IN = """struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while (now.tv_sec - start.tv_sec + 1e-9 * (now.tv_nsec - start.tv_nsec) < %g);
    """
SETTING_UP = "heat_the_middle(n, u);"
SUM = "double around = "


def edited(text: str, number: int) -> str:
    assert SUM in text
    return text.replace(SUM, f"{SUM}(n == {-number} ? 1 : 0) + ", 1)


class Session:
    def __init__(self, folder: Path, options: list[str], arguments: list[str]) -> None:
        self.process = subprocess.Popen([str(PROGRAM), "live", "--json", *options, str(folder), "--", *arguments],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.held = self.reply()
        self.first = self.reply()
        self.draft = Path(self.held["draft"])
        self.text = self.draft.read_text()

    def reply(self) -> dict[str, Any]:
        assert self.process.stdout
        for line in self.process.stdout:
            event: dict[str, Any] = json.loads(line)
            if event["event"] != "output":
                return event
        sys.exit("the session has ended")

    def wait_after(self, outcome: str, text: str = "", command: str = "") -> float:
        """The seconds from saving the text, or giving the command, to the reply."""
        assert self.process.stdin
        start = time.perf_counter()
        if text:
            self.draft.write_text(text)
        else:
            print(command, file=self.process.stdin, flush=True)
        reply = self.reply()
        seconds = time.perf_counter() - start
        if reply.get("outcome") != outcome or (outcome == "same" and not (reply["time"] or self.held["emulated"])):
            sys.exit(f"expected {outcome}, and got {reply}")
        print(f"  {1e3 * seconds:7.1f} ms, compiling {1e3 * reply['compile_seconds']:5.1f}: {outcome}",
              reply["time"] or reply["message"] or "", flush=True)
        return seconds


def rebuild_and_rerun(folder: Path, emulated: bool, arguments: list[str]) -> tuple[float, float]:
    kernels = folder / "kernels/heat.cu"
    make = ["make", "-s", f"-j{CORES}", "emulated" if emulated else "all"]
    subprocess.run(make, cwd=folder, check=True)
    kernels.write_text(edited(kernels.read_text(), 1000))
    start = time.perf_counter()
    subprocess.run(make, cwd=folder, check=True)
    built = time.perf_counter()
    print("Rerunning...", flush=True)
    subprocess.run([folder / ("program-emulated" if emulated else "program"), *arguments], check=True,
                   stdout=subprocess.DEVNULL)
    return built - start, time.perf_counter() - built


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lead-in", type=float, default=10, help="seconds before the kernel (10)")
    parser.add_argument("--side", type=int, default=2048, help="of the grid (2048)")
    parser.add_argument("--edits", type=int, default=10)
    parser.add_argument("--emulated", action="store_true", help="only to try this script")
    options = parser.parse_args()
    arguments = [str(options.side), "1"]
    source = (HERE.parent.parent / "docs/examples/heat.c").read_text()
    assert SETTING_UP in source
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "port")
        Path(scratch, "heat.c").write_text(source.replace(SETTING_UP, LEAD_IN % options.lead_in + SETTING_UP))
        subprocess.run([PROGRAM, "port", "--all", "--no-variants", "-o", folder, "heat.c", "--", "-include", "time.h",
                        "-lm"], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        live = Session(folder, ["--kernel", "step_20", *(["--emulated"] if options.emulated else [])], arguments)
        print(f"On the {live.held['device']}, {options.side} x {options.side} doubles. The port's own kernel:",
              live.first["outcome"], live.first["time"], flush=True)
        edits = [live.wait_after("same", edited(live.text, k + 1)) for k in range(options.edits)]
        blocks = [live.wait_after("same", command=f"block {shape}") for shape in ("32x4", "64x4", "256")]
        live.wait_after("fault", live.text.replace(SUM, f"next[1L << 32] = 1; {SUM}"))
        recovery = live.wait_after("same", edited(live.text, options.edits + 1))
        live.process.communicate("quit\n")
        building, running = rebuild_and_rerun(folder, options.emulated, arguments)
    median = statistics.median(edits)
    print(f"From a save to its result:        median {1e3 * median:.0f} ms, worst {1e3 * max(edits):.0f} ms")
    print(f"From a new block to its result:   median {1e3 * statistics.median(blocks):.0f} ms")
    print(f"The save just after a fault:      {1e3 * recovery:.0f} ms")
    print(f"Rebuilding and rerunning:         {building:.1f} s + {running:.1f} s, "
          f"{(building + running) / median:.0f} times as long as a save")


if __name__ == "__main__":
    main()
