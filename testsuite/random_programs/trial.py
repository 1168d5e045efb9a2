"""Puts a batch of programs through their twins, the analysis and a port."""

import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import oracle
from .marks import plain, twin
from .programs import Program, Source, generate

TRACER = Path(__file__).with_name("tracer.h")
UNDEFINED = 77  # as in tracer.h
BUILD_SECONDS, RUN_SECONDS = 600, 60
Finished = subprocess.CompletedProcess[bytes]


class BatchFailed(Exception):
    """A step failed for a whole file, so the program at fault is not yet known."""


@dataclass(frozen=True)
class Finding:
    program: Program
    message: str

    def text(self) -> str:
        """The program alone. The message follows it, so that its line numbers hold."""
        return f"{plain(Source([self.program]).text)}\n/* {self.message.replace('*/', '* /')} */\n"


@dataclass
class Outcome:
    totals: Counter[str] = field(default_factory=Counter)
    wrong: list[Finding] = field(default_factory=list)
    unconfirmed: list[Finding] = field(default_factory=list)

    def add(self, other: "Outcome") -> None:
        self.totals += other.totals
        self.wrong += other.wrong
        self.unconfirmed += other.unconfirmed


@dataclass(frozen=True)
class Truth:
    """A twin's run. Lines count from the program's first, which is 0."""

    program: Program
    output: bytes
    loops: dict[int, oracle.Observation]


def run(folder: Path, *command: object, seconds: int = BUILD_SECONDS, **variables: str) -> Finished:
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, cwd=folder, env={**os.environ, **variables}, capture_output=True,
                              stdin=subprocess.DEVNULL, timeout=seconds)
    except subprocess.TimeoutExpired:
        return Finished(words, 124, b"", f"no end after {seconds} s".encode())


def complaint(done: Finished) -> str:
    lines = [line for line in done.stderr.decode(errors="replace").splitlines()
             if not re.match(r"lw: (kernel|copy|host) ", line)]
    return "\n".join(([line for line in lines if "error" in line] or lines)[:4])


def succeed(folder: Path, step: str, *command: object) -> bytes:
    done = run(folder, *command)
    if done.returncode:
        raise BatchFailed(f"{step} exited with {done.returncode}: {complaint(done)}")
    return done.stdout


def observe(programs: list[Program], folder: Path) -> list[Truth]:
    """Leaves out the programs that their twins reject."""
    source = Source(programs)
    (folder / "twin.c").write_text(twin(source.text))
    succeed(folder, "compiling the twin", "cc", "-w", "-pipe", "-include", TRACER, "twin.c", "-o", "twin", "-lm")
    truths = []
    for program in programs:
        done = run(folder, folder / "twin", program.seed, seconds=RUN_SECONDS)
        if done.returncode == 0:
            start = source.spans[program.seed].start
            loops = {line - start: seen for line, seen in oracle.observations(done.stderr.decode()).items()}
            truths.append(Truth(program, done.stdout, loops))
        elif done.returncode != UNDEFINED:
            raise BatchFailed(f"the twin of program {program.seed} exited with {done.returncode}")
    return truths


def truths_of(seeds: range, folder: Path) -> list[Truth]:
    """One program for each seed."""
    found: dict[int, Truth] = {}
    attempt = 0
    while missing := [seed for seed in seeds if seed not in found]:
        found |= {truth.program.seed: truth for truth in observe([generate(s, attempt) for s in missing], folder)}
        attempt += 1
    return [found[seed] for seed in seeds]


def judge(truth: Truth, verdicts: list[oracle.Verdict]) -> Outcome:
    """The verdicts' lines count as the truth's do. Messages have those of the program alone."""
    outcome, start = Outcome(), Source([truth.program]).spans[truth.program.seed].start
    for line in truth.loops.keys() - {verdict.line for verdict in verdicts}:
        outcome.wrong.append(Finding(truth.program, f"line {start + line}: the loop is not listed"))
    for verdict in verdicts:
        seen, where = truth.loops.get(verdict.line, oracle.Observation()), f"line {start + verdict.line}"
        outcome.totals[verdict.name] += 1
        if kinds := oracle.contradictions(verdict, seen):
            message = f"{where}: called {verdict.name}, but a run shows: {', '.join(sorted(kinds))}"
            outcome.wrong.append(Finding(truth.program, message))
        if oracle.is_unconfirmed(verdict, seen):
            outcome.unconfirmed.append(Finding(truth.program, f"{where}: {verdict.reason}"))
    return outcome


@dataclass(frozen=True)
class Trial:
    """`runtime` is a built port, whose runtime objects all the others link. Without it, nothing is ported."""

    loopwright: Path
    runtime: Path | None = None
    target: str = "cuda"
    on_gpu: bool = False

    def verdicts(self, folder: Path) -> list[oracle.Verdict]:
        report = json.loads(succeed(folder, "analyze", self.loopwright, "analyze", "--json", "random.c"))
        return [oracle.Verdict(loop["line"], loop["verdict"], loop["private"],
                               "".join(reason["message"] for reason in loop["reasons"][:1]))
                for loop in report["loops"]]

    def build_port(self, folder: Path, *options: str) -> Path:
        succeed(folder, "port", self.loopwright, "port", "--all", "--no-variants", "--target", self.target,
                "-o", "port", "random.c", "--", "-lm")
        succeed(folder, "make", "make", "-C", "port", "all" if self.on_gpu else "emulated", "CFLAGS=-w -pipe",
                "EMULATED_CXXFLAGS=-std=c++14 -w -pipe", *options)
        return folder / "port"

    def with_runtime(self, folder: Path, jobs: int) -> "Trial":
        (folder / "random.c").write_text("int a[99];\nint main(void) { for (int i = 0; i < 99; i++) a[i] = i; }\n")
        return replace(self, runtime=self.build_port(folder, f"-j{jobs}"))

    def run_port(self, truth: Truth, port: Path) -> Outcome:
        seed, outcome = truth.program.seed, Outcome()
        program = port / ("program" if self.on_gpu else "program-emulated")
        done = run(port, program, seed, seconds=RUN_SECONDS, LW_TRACE="1", LW_SEED=str(seed),
                   OMP_NUM_THREADS="3", OMP_WAIT_POLICY="passive")
        outcome.totals.update(kernels=done.stderr.count(b"lw: kernel "), fallbacks=done.stderr.count(b"lw: host "))
        if done.returncode:
            outcome.wrong.append(Finding(truth.program, f"the port exited with {done.returncode}: {complaint(done)}"))
        elif done.stdout != truth.output:
            outcome.wrong.append(Finding(truth.program, "the port's output differs"))
        return outcome

    def check_together(self, truths: list[Truth], folder: Path) -> Outcome:
        source, outcome = Source([truth.program for truth in truths]), Outcome()
        (folder / "random.c").write_text(plain(source.text))
        verdicts = self.verdicts(folder)
        for truth in truths:
            span = source.spans[truth.program.seed]
            outcome.add(judge(truth, [oracle.Verdict(each.line - span.start, each.name, each.private, each.reason)
                                      for each in verdicts if each.line in span]))
        if self.runtime:
            port = self.build_port(folder, f"LW_DIR={self.runtime}/runtime",
                                   f"LW_BUILD={self.runtime}/build/objects/runtime")
            for truth in truths:
                outcome.add(self.run_port(truth, port))
        outcome.totals["programs"] = len(truths)
        return outcome

    def check(self, truths: list[Truth]) -> Outcome:
        """Halves a batch that fails as a whole, until the program at fault stands alone."""
        try:
            with tempfile.TemporaryDirectory() as folder:
                return self.check_together(truths, Path(folder))
        except BatchFailed as failure:
            if len(truths) == 1:
                return Outcome(Counter(programs=1), [Finding(truths[0].program, str(failure))])
            outcome = self.check(truths[:len(truths) // 2])
            outcome.add(self.check(truths[len(truths) // 2:]))
            if not outcome.wrong:
                message = f"only together with the programs up to {truths[-1].program.seed}: {failure}"
                outcome.wrong.append(Finding(truths[0].program, message))
            return outcome

    def check_seeds(self, seeds: range) -> Outcome:
        with tempfile.TemporaryDirectory() as folder:
            return self.check(truths_of(seeds, Path(folder)))
