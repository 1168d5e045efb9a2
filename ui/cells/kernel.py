"""The Jupyter kernel of loopwright: a thin shell over `loopwright cells --serve`, which does all the work.

usage: python3 kernel.py CONNECTION_FILE LOOPWRIGHT [OPTION...]
"""

from __future__ import annotations

import json
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from ipykernel.kernelapp import IPKernelApp
from ipykernel.kernelbase import Kernel

Message = dict[str, Any]


class Engine:
    """The engine's process, which starts when it is first needed, and again if it has ended."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, request: Message, show: Callable[[Message], None]) -> Message:
        """Passes each output to `show`, and returns the reply. Meanwhile an interrupt goes to the engine."""
        usual = signal.signal(signal.SIGINT, lambda *_: self.interrupt())
        try:
            if not self.process:
                # In a session of its own, it gets only the interrupts that are meant for a cell.
                self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                                start_new_session=True)
                self.await_reply(show)
            assert self.process.stdin
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            return self.await_reply(show)
        except (OSError, EOFError) as failure:
            text = ("The engine has ended, and all definitions and data are lost. The next cell starts a new one."
                    if self.process else
                    f"loopwright cannot be started ({failure}). If it has moved, run `loopwright jupyter install`.")
            self.close()
            show({"output_type": "error", "ename": "EngineError", "evalue": text, "traceback": [text]})
            return {"status": "error"}
        finally:
            signal.signal(signal.SIGINT, usual)

    def await_reply(self, show: Callable[[Message], None]) -> Message:
        assert self.process and self.process.stdout
        while (line := self.process.stdout.readline()).endswith(b"\n"):
            message: Message = json.loads(line)
            if "status" in message:
                return message
            show(message)
        raise EOFError

    def interrupt(self) -> None:
        if self.process:
            self.process.send_signal(signal.SIGINT)

    def close(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait()
        self.process = None


class CellKernel(Kernel):
    implementation = "loopwright"
    implementation_version = "1"
    banner = "C and CUDA cells, by loopwright. %help lists the magics."
    language_info = {"name": "c", "mimetype": "text/x-c++src", "file_extension": ".cu",
                     "codemirror_mode": "text/x-c++src", "pygments_lexer": "cuda"}
    engine = Engine([*sys.argv[2:3], "cells", "--serve", *sys.argv[3:]])

    def do_execute(self, code: str, silent: bool, store_history: bool = True, user_expressions: Any = None,
                   allow_stdin: bool = False, *, cell_id: str | None = None, **others: Any) -> Any:
        failure: Message = {}
        request = self.get_parent("shell")  # type: ignore[no-untyped-call]

        def show(output: Message) -> None:
            kind = output.pop("output_type")
            if kind == "error":
                failure.update(output)
            if not silent:
                self.session.send(self.iopub_socket, kind, output, parent=request)

        reply = self.engine.ask({"code": code, "number": self.execution_count, "id": cell_id}, show)
        return {**reply, **(failure or {"payload": [], "user_expressions": {}}),
                "execution_count": self.execution_count}

    def do_complete(self, code: str, cursor_pos: int) -> Any:
        typed = re.search(r"(^[ \t]*%%?)?\w*\Z", code[:cursor_pos], re.MULTILINE)
        prefix = typed.group().lstrip() if typed else ""
        matches = self.engine.ask({"complete": prefix}, lambda _: None).get("matches", [])
        return {"status": "ok", "matches": matches, "cursor_start": cursor_pos - len(prefix),
                "cursor_end": cursor_pos, "metadata": {}}

    def do_shutdown(self, restart: bool) -> Any:
        self.engine.close()
        return {"status": "ok", "restart": restart}


if __name__ == "__main__":
    IPKernelApp.launch_instance(argv=["-f", sys.argv[1]], kernel_class=CellKernel)
