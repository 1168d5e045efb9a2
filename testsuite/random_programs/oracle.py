"""What really happens when a program runs, and whether a verdict is true to it."""

import re
from dataclasses import dataclass, field

LONG_ENOUGH = 6  # iterations, for a run to say something about a serial verdict
SCALAR_NAME = re.compile(r"[stuv](_\d+)?|(i|j|k|x|h|at|all)\d+(_\d+)?")


@dataclass(frozen=True)
class Observation:
    """One loop, over all its runs. tracer.h defines the kinds of dependence."""

    most_iterations: int = 0
    kinds: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Verdict:
    line: int
    name: str
    private: list[str] = field(default_factory=list)
    reason: str = ""


def observations(report: str) -> dict[int, Observation]:
    """From the line of each loop that ran to what the twin saw."""
    rows = (line.split() for line in report.splitlines() if line.startswith("loop "))
    return {int(row[1]): Observation(int(row[2]), frozenset(row[3:])) for row in rows}


def contradictions(verdict: Verdict, seen: Observation) -> frozenset[str]:
    """The dependences that occurred although the verdict excludes them. Ports are the test of guards."""
    if verdict.name not in ("parallel", "reduction"):
        return frozenset()
    allowed = {"update"} if verdict.name == "reduction" else set()
    if not all(SCALAR_NAME.fullmatch(name) for name in verdict.private):
        allowed.add("output")
    return seen.kinds - allowed


def is_unconfirmed(verdict: Verdict, seen: Observation) -> bool:
    """A serial verdict that no run bore out. Other data or sizes still might."""
    return verdict.name == "serial" and seen.most_iterations >= LONG_ENOUGH and not seen.kinds
