"""docs/tutorial.md, followed as it is written: each command is run, and must print what the page shows."""

import os
import re

import pytest
from conftest import PROGRAM, ROOT, run

PAGE = (ROOT / "docs" / "tutorial.md").read_text()


def pattern_of(shown):
    """`...` alone stands for any lines, and within a line for any text."""
    return "".join(r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
                   for line in shown.splitlines())


@pytest.mark.long
def test_the_tutorial(lw, tmp_path_factory):
    programs = tmp_path_factory.mktemp("bin")
    (programs / "loopwright").symlink_to(PROGRAM)
    name, source = re.search(r"Save this as `(.*?)`.*?```c\n(.*?)```", PAGE, re.DOTALL).groups()
    lw.write(name, source)
    steps = [step for block in re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL)
             for step in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)]
    assert [command.split()[1] for command, _ in steps if command.startswith("loopwright")] == [
        "analyze", "profile", "explain", "apply", "port", "verify", "report"]
    for command, shown in steps:
        printed = run("sh", "-c", f"{command} 2>&1", cwd=lw.folder,
                      env={"PATH": f"{programs}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}).stdout
        assert re.fullmatch(pattern_of(shown), printed), f"$ {command}\n{printed}"
