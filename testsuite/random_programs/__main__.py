"""python3 -m testsuite.random_programs: exits with 1 if anything was wrong, and with 2 if it could not run."""

import argparse
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from .trial import BatchFailed, Finding, Outcome, Trial

ROOT = Path(__file__).resolve().parents[2]
VERDICTS = ["parallel", "reduction", "guarded", "serial", "unknown"]
SAMPLES = 30


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m testsuite.random_programs",
                                     description="Tests verdicts and ports on random loop programs.")
    parser.add_argument("--first", type=int, default=0, metavar="N", help="the first seed")
    parser.add_argument("--count", type=int, default=200, metavar="N", help="the number of programs")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N")
    parser.add_argument("--batch", type=int, default=40, metavar="N", help="programs in each C file")
    parser.add_argument("--loopwright", type=Path, default=ROOT / "build" / "loopwright", metavar="PATH")
    parser.add_argument("--target", default="cuda", help="of the ports, as in `loopwright port`")
    parser.add_argument("--gpu", action="store_true", help="run the ports on the GPU, and not on the emulation")
    parser.add_argument("--no-ports", action="store_true", help="test only the verdicts")
    parser.add_argument("--keep", type=Path, default=ROOT / "build" / "random", metavar="DIR",
                        help="gets each wrong program, and a sample of the unconfirmed serial verdicts")
    parser.add_argument("--seconds", type=float, default=float("inf"), metavar="S", help="start no batch after this")
    options = parser.parse_args()
    if options.first < 0 or min(options.count, options.jobs, options.batch) < 1:
        parser.error("--first must be at least 0, and --count, --jobs and --batch at least 1")
    if not options.loopwright.is_file():
        parser.error(f"{options.loopwright} is missing: run ./dev build, or give --loopwright")
    return options


def check_before(deadline: float, trial: Trial, seeds: range) -> Outcome:
    return trial.check_seeds(seeds) if time.monotonic() < deadline else Outcome()


def keep(finding: Finding, folder: Path, kind: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{kind}-{finding.program.seed}.c"
    path.write_text(finding.text())
    return path


def summary(outcome: Outcome, seconds: float) -> str:
    totals = outcome.totals
    return "\n".join([
        f"programs: {totals['programs']} in {seconds:.0f} s, {sum(os.times()[:4]):.0f} s of CPU",
        f"loops: {sum(totals[name] for name in VERDICTS)} ({', '.join(f'{totals[name]} {name}' for name in VERDICTS)})",
        f"serial, though no run showed a dependence: {len(outcome.unconfirmed)}",
        f"kernels run: {totals['kernels']}, fall-backs to the host: {totals['fallbacks']}",
        f"wrong: {len({finding.program.seed for finding in outcome.wrong})}"])


def main() -> int:
    options, started, total = arguments(), time.monotonic(), Outcome()
    seeds = range(options.first, options.first + options.count)
    batches = [seeds[start:start + options.batch] for start in range(0, len(seeds), options.batch)]
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(options.jobs) as pool:
        trial = Trial(options.loopwright.resolve(), target=options.target, on_gpu=options.gpu)
        if not options.no_ports:
            trial = trial.with_runtime(Path(folder), options.jobs)
        for outcome in pool.map(partial(check_before, started + options.seconds, trial), batches):
            total.add(outcome)
            for finding in outcome.wrong:
                print(f"{keep(finding, options.keep, 'wrong')}: {finding.message}", flush=True)
    for finding in total.unconfirmed[:SAMPLES]:
        keep(finding, options.keep, "unconfirmed")
    print(summary(total, time.monotonic() - started))
    return 1 if total.wrong else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BatchFailed as failure:
        print(f"The test itself could not run: {failure}", file=sys.stderr)
        sys.exit(2)
