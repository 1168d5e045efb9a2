#!/usr/bin/env python3
"""Captures the screen from tmux, with its colours, into docs/screen.svg."""

import argparse
import html
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from terminal import Terminal

ROOT = Path(__file__).resolve().parent.parent
CELL_WIDTH, CELL_HEIGHT, BORDER = 8.4, 17, 12
GROUND, INK = "#1b1e24", "#d4d8de"
COLOURS = {31: "#f07178", 32: "#98c379", 33: "#e5c07b", 34: "#61afef", 35: "#c678dd", 36: "#56b6c2", 94: "#61afef"}
BOLD, DIM, UNDERLINE, REVERSE = 1, 2, 4, 7


def runs(capture: str) -> Iterator[tuple[int, int, str, set[int]]]:
    """The row, the column, the text and the graphic codes of each stretch of one look."""
    codes: set[int] = set()
    for row, line in enumerate(capture.splitlines()):
        column = 0
        for escape, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", line):
            if text:
                yield row, column, text, codes
                column += len(text)
                continue
            for code in map(int, escape.split(";")):
                if code == 0:
                    codes = set()
                elif code == 39 or code in COLOURS:
                    codes = codes - {39, *COLOURS}
                codes = codes | {code}


def elements(row: int, column: int, text: str, codes: set[int]) -> Iterator[str]:
    x, y = BORDER + column * CELL_WIDTH, BORDER + row * CELL_HEIGHT
    ink = next((COLOURS[code] for code in codes if code in COLOURS), INK)
    if REVERSE in codes:
        yield f'<rect x="{x:.1f}" y="{y}" width="{len(text) * CELL_WIDTH:.1f}" height="{CELL_HEIGHT}" fill="{ink}"/>'
        ink = GROUND
    looks = {BOLD: ' font-weight="bold"', DIM: ' opacity="0.6"', UNDERLINE: ' text-decoration="underline"'}
    look = "".join(looks[code] for code in looks if code in codes)
    # Each word is placed and sized by itself, so that the columns hold in any monospaced font.
    for word in re.finditer(r"\S+", text):
        yield (f'<text x="{x + word.start() * CELL_WIDTH:.1f}" y="{y + 13}" fill="{ink}"{look}'
               f' textLength="{len(word[0]) * CELL_WIDTH:.1f}">{html.escape(word[0])}</text>')


def svg(capture: str, columns: int, rows: int) -> str:
    size = f'width="{columns * CELL_WIDTH + 2 * BORDER:.0f}" height="{rows * CELL_HEIGHT + 2 * BORDER}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-size="14"'
                      ' shape-rendering="crispEdges" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">',
                      f'<rect {size} rx="8" fill="{GROUND}"/>',
                      *("".join(elements(*run)) for run in runs(capture)), "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loopwright", type=Path, default=ROOT / "build" / "loopwright")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "docs" / "screen.svg")
    options = parser.parse_args()
    size = 132, 32
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = scratch
        shutil.copy(ROOT / "docs" / "examples" / "heat.c", scratch)
        terminal = Terminal(Path(scratch), size)
        terminal.run(options.loopwright.resolve(), "--tier", "intermediate", "heat.c")
        terminal.wait_for("In the port")
        options.output.write_text(svg(terminal.text("-e", "-N"), *size))
        terminal.close()


if __name__ == "__main__":
    main()
