"""What the tests of the terminal screen share.

Whole screens are compared with the files in testsuite/screens. After a change that is meant, write them again with

    LW_REFRESH_SCREENS=1 ./dev test -k screen

and read the difference. Estimates, and the lengths of pages, are masked.
"""

import os
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from terminal import PATIENCE, Terminal

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("LOOPWRIGHT", HERE.parent / "build" / "loopwright")).resolve()
MASKS = [
    (r" *<?\b\d[\d.]*x\b", " #x"),
    (r" *<?\b\d+%", " #%"),
    (r" *\b\d[\d.]* (s|ms|us)\b", " #s"),
    (r"([─-])+ (\d+-\d+)/\d+", r"\1 \2/#"),
    (r"(#.*?) +(│|tier)", r"\1 \2"),
]


def masked(screen: str) -> str:
    for pattern, mask in MASKS:
        screen = re.sub(pattern, mask, screen)
    return screen


def selected(line: int) -> str:
    """A pattern for the loop list's cursor on the loop at a line."""
    return rf"^>[ *+-] \w+ .*:{line} "


def listed(screen: str) -> list[int]:
    """The lines of the loops in the list, from the top."""
    return [int(line) for line in re.findall(r"^[ >][ *+-] [a-z]+ .* \w+\.c:(\d+) ", screen, re.MULTILINE)]


class Screen(Terminal):
    def start(self, *arguments: object, tier: str | None = "intermediate", env: str = "",
              see: str = "in the port") -> str:
        self.run(PROGRAM, *(["--tier", tier] if tier else []), *arguments, env=env)
        return self.wait_for(see)

    def leave(self, status: int = 0) -> None:
        """Under the sanitizers, a leak changes the status."""
        self.press("Q", see=f"restored, status {status}$")

    def expect(self, name: str, *keys: str, see: str) -> None:
        """Presses the keys, waits for `see`, and requires the whole screen to become the stored one."""
        text = masked(self.press(*keys, see=see) if keys else self.wait_for(see))
        path = HERE / "screens" / f"{name}.txt"
        refreshes = bool(os.environ.get("LW_REFRESH_SCREENS"))
        expected = None if refreshes else path.read_text()
        # A pane may still be on its way. With nothing to compare it with, only time tells.
        deadline = time.monotonic() + (1 if refreshes else PATIENCE)
        while text != expected and time.monotonic() < deadline:
            time.sleep(0.05)
            text = masked(self.text())
        if refreshes:
            path.write_text(text)
        else:
            assert text == expected, f"{path.name} differs; see {Path(__file__).name}. The screen is\n{text}"


@pytest.fixture(name="screen")
def screen_fixture(tmp_path: Path, state_home: Path) -> Iterator[Screen]:
    """An 80x24 terminal in a folder that holds the files of inputs/screen."""
    shutil.copytree(HERE / "inputs" / "screen", tmp_path, dirs_exist_ok=True)
    opened = Screen(tmp_path)
    yield opened
    opened.close()
