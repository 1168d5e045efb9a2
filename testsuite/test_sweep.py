"""Ports programs with the mappings that loopwright offers, in odd blocks, and compares each port with the original.

One port carries a setting for as many loops as can have one at once. LW_SWEEP=all takes every mapping of every labelled
program, which needs some hundreds of ports; otherwise a sample runs.
"""

import itertools
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from conftest import CASES, INPUTS, Loopwright, Port

IS_WHOLE = os.environ.get("LW_SWEEP") == "all"
SAMPLE = [CASES / "triangular.c", CASES / "reductions.c"]
SOURCES = sorted([*CASES.glob("*.c"), *(INPUTS / "verdicts").glob("*.c")]) if IS_WHOLE else SAMPLE
# For each rank: blocks that are not whole warps, and then some that are, for teams and reductions.
BLOCKS = {
    1: (["7", "33", "1", "100"], ["96", "1024", "32", "160"]),
    2: (["5x3", "1x7", "33x2", "7"], ["3x32", "12x8", "32x32", "96"]),
    3: (["3x2x5", "1x1x3", "7x5"], ["4x8x3", "2x1x48", "16x8x8"]),
}
SIZES = [[], [0], [1], [8], [34], [97]]


@dataclass
class Knob:
    value: str
    offered: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    estimates: dict[str, str] = field(default_factory=dict)


def knobs_of(lw: Loopwright, *inputs: Path | str) -> dict[str, dict[str, Knob]]:
    """From each loop's id to its knobs by name, as `dump settings` shows them."""
    text = lw("dump", "settings", *inputs).stdout
    parts = re.split(r"^(\S+:\d+:\d+\S*)\n\nSettings\n", text, flags=re.MULTILINE)
    loops: dict[str, dict[str, Knob]] = {}
    for loop, page in zip(parts[1::2], parts[2::2], strict=True):
        loops[loop] = {}
        for name, value, rows in re.findall(r"^(\S+) = (\S+).*\n(?:  .*\n)*?(\* (?:.+\n)+)", page, re.MULTILINE):
            knob = loops[loop][name] = Knob(value)
            for each, rest, why in re.findall(r"^[* ] (?!It takes)(\S+) +(.*)\n((?:      .*\n)*)", rows, re.MULTILINE):
                if rest == "refused":
                    knob.refused[each] = " ".join(why.split())
                elif each != "auto":
                    knob.offered.append(each)
                    knob.estimates[each] = rest.split("  ")[0]
    return loops


@dataclass
class Wish:
    loop: str
    mapping: str
    turn: int
    needs_warps: bool = False

    def options(self) -> list[str]:
        settings = [f"mapping={self.mapping}"]
        if self.mapping != "single":
            blocks = BLOCKS[self.mapping.count(",") + 1][self.needs_warps]
            settings.append(f"block={blocks[self.turn % len(blocks)]}")
        return [word for setting in settings for word in ("--set", f"{self.loop}:{setting}")]


def port_some(lw: Loopwright, source: Path, wishes: list[Wish],
              parents: dict[str, str | None]) -> tuple[Port, list[Wish]]:
    """A port, and those of the wishes that are in force in it."""
    def outwards(loop: str | None) -> list[str]:
        return [loop, *outwards(parents[loop])] if loop else []

    taken: list[Wish] = []
    for wish in wishes:
        if not any(wish.loop in outwards(other.loop) or other.loop in outwards(wish.loop) for other in taken):
            taken.append(wish)
    while True:
        lw.ports += 1
        folder = lw.folder / f"port{lw.ports}"
        options = [word for wish in taken for word in wish.options()]
        done = lw("port", "--all", *options, "-o", folder, source, "--", "-lm", status=None)
        refusal = re.search(r"is refused for the loop at (\S+)\. (.*)", done.stderr, re.DOTALL)
        if not refusal:
            assert done.returncode == 0, done.stderr
            tuned = re.findall(r"^tuned\t(.*)", (folder / "check" / "manifest").read_text(), re.MULTILINE)
            return Port(folder, [source], ["-lm"]), [wish for wish in taken if wish.loop in tuned]
        wish = next(wish for wish in taken if wish.loop == refusal[1])
        if "no multiple of 32" in refusal[2] and not wish.needs_warps:
            wish.needs_warps = True
        else:
            assert "part of the kernel" in refusal[2], done.stderr
            taken.remove(wish)


def sweep(lw: Loopwright, source: Path, most_ports: int | None = None) -> tuple[int, int]:
    """Returns how many mappings were ported, and how many of them launched a kernel."""
    parents = {loop["id"]: loop["parent"] for loop in lw.loops_of(source)}
    turns = itertools.count()
    wishes = [Wish(loop, mapping, next(turns)) for loop, knobs in knobs_of(lw, source).items()
              for mapping in reversed(knobs["mapping"].offered)]
    tolerance = 1e-4 if re.search(r"\bfloat\b", source.read_text()) else 1e-6
    ported = launched = ports = 0
    while wishes and ports != most_ports:
        port, served = port_some(lw, source, wishes, parents)
        assert served, f"no setting took effect: {wishes[0]}"
        lines = {line for size in SIZES for line in port.compare(*size, tolerance=tolerance).kernels}
        wishes = [wish for wish in wishes if wish not in served]
        ports += 1
        ported += len(served)
        launched += sum(int(wish.loop.split(":")[-2]) in lines for wish in served)
    return ported, launched


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_offered_mappings_in_odd_blocks_match_the_original(lw, source):
    ported, launched = sweep(lw, source, most_ports=None if IS_WHOLE else 2)
    assert launched > ported / 2
    assert source not in SAMPLE or ported == launched >= 6
