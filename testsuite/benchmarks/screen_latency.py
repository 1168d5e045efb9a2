#!/usr/bin/env python3
"""Times the terminal screen on a generated code: its first picture, and each key, also while it is busy.

A time runs from handing the key to tmux until tmux shows the answer, so it includes tmux's own. On a busy
machine it is mostly waiting for a processor, so the last column gives the most that the drawing thread itself took.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from analysis_scale import generate

sys.path.append(str(Path(__file__).resolve().parent.parent))
from terminal import Terminal  # noqa: E402

FIRST_SCREEN_MS, KEY_MS = 200, 50
PATIENCE = 900.0  # seconds
BUSY = r"^ \S \w.*, \d+ s"


class Bench:
    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        self.times: dict[str, list[float]] = {}
        self.most_work: dict[str, float] = {}

    def work(self) -> float:
        """The processor time of the program's first thread so far, in milliseconds."""
        pid = self.terminal.pid()
        return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e6

    def note(self, label: str, start: float, work: float) -> None:
        self.times.setdefault(label, []).append(1000 * (time.monotonic() - start))
        self.most_work[label] = max(self.most_work.get(label, 0), self.work() - work)

    def shows(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.terminal.text(), re.MULTILINE))

    def until(self, pattern: str) -> None:
        start = time.monotonic()
        while not self.shows(pattern):
            if time.monotonic() > start + PATIENCE:
                raise SystemExit(f"no {pattern!r} in\n{self.terminal.text()}")
            time.sleep(0.001)

    def key(self, label: str, key: str, answer: str) -> None:
        if self.shows(answer):
            raise SystemExit(f"{answer!r} is on the screen before {key}, so it would time nothing")
        work, start = self.work(), time.monotonic()
        self.terminal.send(key)
        self.until(answer)
        self.note(label, start, work)

    def browse(self, label: str) -> None:
        """A round of keys that starts and ends in the list of loops."""
        self.terminal.send("g")
        self.until(r" 1/\d+ ~time")
        for key, answer in [("j", r" 2/\d+ ~time"), ("G", r" (\d\d+)/\1 ~time"), ("s", "by time"), ("s", "by place"),
                            ("s", "by gain"), ("/", "Filter:"), ("r", "matching r"), ("e", "matching re"),
                            ("C-u", r"by gain\]"), ("Enter", r"\? help"), ("Tab", r"\[generated\.c\]"),
                            ("/", "Search:"), ("@", "is not here"), ("C-c", r"\? help"), ("BTab", r"\[Loops"),
                            ("?", r"\[Keys\]"), ("q", r"\[Loops")]:
            self.key(label, key, answer)

    def browse_while_busy(self, label: str) -> None:
        self.browse(label)
        while self.shows(BUSY):
            self.browse(label)
            time.sleep(0.5)


def run(bench: Bench, program: Path) -> None:
    start = time.monotonic()
    bench.terminal.run(program, "--tier", "expert", "generated.c")
    bench.until(r"\? help")
    bench.note("first screen", start, 0)
    while not bench.shows("in the port"):
        bench.key("key, in the first analysis", "?", r"\[Keys\]")
        bench.key("key, in the first analysis", "q", r"\[Loops")
        time.sleep(0.5)
    print(f"The analysis filled the screen in after {time.monotonic() - start:.1f} s.")
    for _ in range(5):
        bench.browse("key, at rest")

    bench.terminal.send("f", "x")
    bench.browse_while_busy("key, while planning again")
    for key, title in [("d", "Original and port"), ("C", "Calls")]:
        bench.key("key, while a view is drawn", key, rf"\[{title}\]")
        bench.key("key, while a view is drawn", "q", r"\[Loops")
        bench.browse_while_busy("key, while a view is drawn")
    bench.terminal.send("r")
    bench.browse_while_busy("key, while analysing again")
    bench.key("key that starts a job", "K", r"\[Output\]")
    bench.terminal.send("c")
    bench.until("was cancelled")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loopwright", type=Path, default=Path("build/loopwright"))
    parser.add_argument("--lines", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = scratch
        Path(scratch, "generated.c").write_text(generate(options.lines))
        bench = Bench(Terminal(Path(scratch), (120, 40)))
        try:
            run(bench, options.loopwright.resolve())
        finally:
            bench.terminal.close()

    print(f"{'':<30}{'count':>6}{'median ms':>11}{'worst ms':>10}{'target':>8}{'worst CPU ms':>14}")
    missed = False
    for label, times in bench.times.items():
        target = FIRST_SCREEN_MS if label == "first screen" else KEY_MS
        missed |= max(times) > target
        print(f"{label:<30}{len(times):>6}{statistics.median(times):>11.1f}{max(times):>10.1f}{target:>8}"
              f"{bench.most_work[label]:>14.1f}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
