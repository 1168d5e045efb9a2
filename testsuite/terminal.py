"""A real terminal for a program: a tmux server of its own, which is sent keys and asked what it shows."""

import os
import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE = 120.0  # seconds; only a failure waits so long


class Terminal:
    """It talks to tmux over one control connection, so that a look at the screen costs no process."""

    def __init__(self, folder: Path, size: tuple[int, int] = (80, 24)) -> None:
        # A socket's path must be short, which pytest's folders are not.
        self.scratch = tempfile.TemporaryDirectory()
        self.client = subprocess.Popen(
            ["tmux", "-u", "-f", os.devnull, "-S", f"{self.scratch.name}/tmux", "-C", "new-session", "cat"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", errors="replace",
            env={**os.environ, "LC_ALL": "C.UTF-8", "SHELL": "/bin/sh", "TMUX": ""})
        self.folder = folder
        self.reply()
        self.tmux("refresh-client", "-f", "no-output")
        self.tmux("set", "-g", "destroy-unattached", "on")
        self.resize(*size)

    def close(self) -> None:
        self.client.communicate("kill-server\n")
        self.scratch.cleanup()

    def reply(self) -> str:
        assert self.client.stdout
        lines: list[str] = []
        for line in self.client.stdout:
            if line.startswith("%begin "):
                lines.clear()
            elif line.startswith(("%end ", "%error ")):
                assert line.startswith("%end "), "".join(lines)
                return "".join(lines)
            else:
                lines.append(line)
        raise AssertionError("tmux has ended")

    def tmux(self, *words: object) -> str:
        assert self.client.stdin
        quoted = ("'" + str(word).replace("'", "'\"'\"'") + "'" for word in words)
        print(*quoted, file=self.client.stdin, flush=True)
        return self.reply()

    def resize(self, columns: int, rows: int) -> None:
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def run(self, *command: object, env: str = "") -> None:
        """Runs a command in place of the last. When it ends, the screen says so if the terminal's modes are as before.

        The shell has job control, so that Ctrl-Z stops the command, and Enter then lets it go on.
        """
        pid = shlex.quote(f"{self.scratch.name}/pid")
        words = shlex.join(["sh", "-c", f'echo $$ >{pid}; exec "$@"', "sh", *map(str, command)])
        script = Path(self.scratch.name, "script")
        script.write_text(f"""set -m; trap : INT; modes=$(stty -g)
            report() {{ [ "$(stty -g)" = "$modes" ] && echo "restored, status $1"; read -r line; }}
            env -u NO_COLOR -u VISUAL -u EDITOR TERM=screen-256color {env} {words}
            report $?; fg; report $?""")
        self.tmux("respawn-pane", "-k", "-c", self.folder, f"sh {shlex.quote(str(script))}")

    def pid(self) -> int:
        return int(Path(self.scratch.name, "pid").read_text())

    def text(self, *options: str) -> str:
        return self.tmux("capture-pane", "-p", *options)

    def wait_for(self, pattern: str) -> str:
        """The screen, once it matches and has stopped changing."""
        deadline, last = time.monotonic() + PATIENCE, None
        while (text := self.text()) != last or not re.search(pattern, text, re.MULTILINE):
            assert time.monotonic() < deadline, f"no {pattern!r} in\n{text}"
            last = text
            time.sleep(0.02)
        return text

    def send(self, *keys: str) -> None:
        """Each is a key by tmux's name for it, or else text to type."""
        self.tmux("send-keys", "--", *keys)

    def press(self, *keys: str, see: str) -> str:
        self.send(*keys)
        return self.wait_for(see)

    def mouse(self, button: int, column: int, row: int, see: str) -> str:
        events = [button, 3] if button == 0 else [button]
        data = b"".join(b"\x1b[M" + bytes([32 + event, 32 + column, 32 + row]) for event in events)
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in data))
        return self.wait_for(see)
