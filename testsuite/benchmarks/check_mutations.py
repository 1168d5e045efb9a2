#!/usr/bin/env python3
"""How many of the defects that one changed clause makes in a port does `loopwright check` find?

Each program is ported to each directive target, and the port must check clean. A mutant deletes or alters one clause,
or deletes one update, wait or atomic directive. It is a defect if `make emulated`, whose device has memory of its own,
then gives other results than the port. It is found if `check` reports an error, and warned of if it only gives a
warning on correctness that the port does not have. A race or an access out of bounds need not change a run's results,
so some mutants that are not counted as defects are rightly flagged.

    check_mutations.py [--sample N] [--seconds N] [--seed N] [--jobs N] [--keep DIR] [--target T]... [FILE.c]...
"""

import argparse
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("LOOPWRIGHT", ROOT / "build" / "loopwright")).resolve()
TARGETS = ["openacc", "openmp", "openmp-threads"]
OUTCOMES = ["found", "warned", "missed", "flagged", "harmless", "invalid"]
DIRECTIVE = re.compile(r"^[ \t]*#pragma (?:omp|acc) (?:.*\\\n)*.*", re.MULTILINE)
CLAUSE = re.compile(r"\b(\w+)\(((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*)\)")
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
OTHER_WAYS = {
    "copy(": ["copyin(", "copyout("], "copyin(": ["create(", "copyout("], "copyout(": ["create(", "copyin("],
    "map(tofrom:": ["map(to:", "map(from:"], "map(to:": ["map(alloc:", "map(from:"],
    "map(from:": ["map(alloc:", "map(to:"], "self(": ["device("], "device(": ["self("], "to(": ["from("],
    "from(": ["to("], "lastprivate(": ["private("], "firstprivate(": ["private("],
    "reduction(+:": ["reduction(*:", "private("], "reduction(*:": ["reduction(+:"],
    "reduction(max:": ["reduction(min:"], "reduction(min:": ["reduction(max:"],
}


@dataclass
class Mutant:
    """A port's source with one directive changed."""

    source: Path
    kind: str
    line: int
    directive: str
    text: str


def run(*command: object, timeout: int = 120) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], capture_output=True, text=True, errors="replace",
                          timeout=timeout, env={**os.environ, "OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "passive"})


def items_of(text: str) -> list[str]:
    return [item.strip() for item in re.split(r",(?![^\[(]*[\])])", text)]


def changes_of_clause(name: str, inside: str) -> Iterator[tuple[str, str]]:
    """Each kind of change, with what then stands in the clause's place."""
    if name == "if":
        yield "delete if", ""
    if name in ("if", "collapse", "schedule", "num_gangs", "vector_length", "default"):
        return
    modifier, _, listed = inside.partition(":") if name in ("map", "reduction") else ("", "", inside)
    opening = f"{name}({modifier}:" if modifier else f"{name}("
    family = name if name.endswith(("private", "reduction")) else "data"
    items = items_of(listed)
    for index, item in enumerate(items):
        others = items[:index] + items[index + 1:]
        rest = f"{opening}{', '.join(others)}) " if others else ""
        yield f"delete {family}", rest
        for other in OTHER_WAYS.get(opening, []):
            yield f"alter {family}", f"{rest}{other}{item})"
        if section := re.fullmatch(r"(.*?\[[^:]*:)(.*)\]", item):
            yield "shorten section", f"{rest}{opening}{section[1]}({section[2]}) / 2])"


def mutants_of(source: Path) -> Iterator[Mutant]:
    text = source.read_text()
    for found in DIRECTIVE.finditer(text):
        directive = found[0].replace("\\\n", " ")
        changed = [(kind, directive[:clause.start()] + new + directive[clause.end():])
                   for clause in CLAUSE.finditer(directive) for kind, new in changes_of_clause(*clause.groups())]
        if word := re.search(r"\b(atomic|update|acc wait)\b", directive):
            changed.append((f"delete {word[1]}", ""))
        for kind, new in changed:
            yield Mutant(source, kind, text.count("\n", 0, found.start()) + 1, " ".join(new.split()),
                         text[:found.start()] + new + "\n" * found[0].count("\n") + text[found.end():])


def findings_in(source: Path, severity: str) -> list[str]:
    done = run(PROGRAM, "check", "--json", source)
    assert done.returncode in (0, 1), done.stderr
    return [f"{each['line']}: {each['message']}" for each in json.loads(done.stdout)["findings"]
            if each["severity"] == severity and each["id"] not in ("uncoalesced", "transfer-in-loop")]


def errors_in(source: Path) -> list[str]:
    return findings_in(source, "error")


def results_of(port: Path) -> str | None:
    """None if it does not build, which the compiler tells the user."""
    if run("make", "-C", port, "WAY=emulated", "CFLAGS=-w -pipe -g0", "build/emulated/program").returncode:
        return None
    (port / "build/emulated/program").replace(port / "program")
    try:
        done = run(port / "program", timeout=10)
    except subprocess.TimeoutExpired:
        return "no end"
    return f"{done.stdout}\nstatus {done.returncode}"


def agree(first: str, second: str) -> bool:
    return NUMBER.sub("#", first) == NUMBER.sub("#", second) and all(
        math.isclose(float(a), float(b), rel_tol=1e-6, abs_tol=1e-12)
        for a, b in zip(NUMBER.findall(first), NUMBER.findall(second), strict=True))


def write_port(program: Path, target: str, folder: Path) -> Path:
    """Returns the port's source."""
    port = folder / f"{program.stem}-{target}"
    done = run(PROGRAM, "port", "--all", "--target", target, "--store", folder / "store", "-o", port, program,
               "--", "-lm")
    assert done.returncode == 0, done.stderr
    return port / "src" / program.name


def judge(mutant: Mutant, expected: dict[Path, str | None]) -> str:
    """A mutant that is no defect is harmless, or flagged if `check` reports an error all the same."""
    port, original = mutant.source.parents[1], mutant.source.read_text()
    if port not in expected:
        expected[port] = results_of(port)
    mutant.source.write_text(mutant.text)
    try:
        right, results = expected[port], results_of(port)
        if right is None or results is None:
            return "invalid"
        has_errors = bool(errors_in(mutant.source))
        if agree(right, results):
            return "flagged" if has_errors else "harmless"
        if has_errors:
            return "found"
        warnings = set(findings_in(mutant.source, "warning"))
    finally:
        mutant.source.write_text(original)
    return "warned" if warnings - set(findings_in(mutant.source, "warning")) else "missed"


def judge_all(mutants: list[Mutant], options: argparse.Namespace) -> Counter[tuple[str, str]]:
    """The mutants of one port share its folder, so they take turns."""
    expected: dict[Path, str | None] = {}
    turns = {mutant.source: Lock() for mutant in mutants}
    deadline = time.monotonic() + options.seconds

    def judge_in_turn(mutant: Mutant) -> str:
        with turns[mutant.source]:
            return judge(mutant, expected) if time.monotonic() < deadline else ""

    counts: Counter[tuple[str, str]] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for number, (mutant, outcome) in enumerate(zip(mutants, pool.map(judge_in_turn, mutants), strict=True)):
            port = mutant.source.parents[1].name
            counts.update([(mutant.kind, outcome), ("all", outcome)] if outcome else [])
            if outcome in ("warned", "missed", "flagged"):
                print(f"{outcome}: {port}:{mutant.line}: {mutant.kind}: {mutant.directive}", flush=True)
            if options.keep and outcome in ("found", "warned", "missed", "flagged"):
                options.keep.mkdir(parents=True, exist_ok=True)
                (options.keep / f"{outcome}-{port}-{mutant.line}-{number}.c").write_text(mutant.text)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description="Mutates ports, and counts the defects that `check` finds.")
    parser.add_argument("--sample", type=int, help="try only so many mutants, drawn at random")
    parser.add_argument("--seconds", type=float, default=math.inf, help="or only those that can start in this time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for all but the harmless mutants")
    parser.add_argument("--target", action="append", choices=TARGETS)
    parser.add_argument("programs", nargs="*", type=Path, default=sorted((ROOT / "testsuite" / "cases").glob("*.c")))
    options = parser.parse_args()
    wanted = [(program.resolve(), target) for program in options.programs for target in options.target or TARGETS]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        sources = list(pool.map(lambda each: write_port(each[0], each[1], Path(folder)), wanted))
        false_errors = [f"{source.parents[1].name}:{error}"
                        for source, errors in zip(sources, pool.map(errors_in, sources), strict=True)
                        for error in errors]
        print(f"{len(sources)} ports, {len(false_errors)} errors in them", *false_errors, sep="\n", flush=True)
        mutants = [mutant for source in sources for mutant in mutants_of(source)]
        random.Random(options.seed).shuffle(mutants)
        counts = judge_all(mutants[:options.sample], options)
    print(f"{sum(counts['all', each] for each in OUTCOMES)} of {len(mutants)} mutants tried")
    for kind in sorted({kind for kind, _ in counts}):
        print(f"{kind:20}", *(f"{counts[kind, each]:4} {each}" for each in OUTCOMES))
    return bool(false_errors) or (counts["all", "warned"] + counts["all", "missed"]) * 19 > counts["all", "found"]


if __name__ == "__main__":
    sys.exit(main())
