"""Has loopwright write a port as a library, and builds it in the cache."""

from __future__ import annotations

import fcntl
import hashlib
import os
import platform
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ._library import program

MOST_LINES_SHOWN = 30


class PortError(RuntimeError):
    """The C could not be ported, or its port could not be built or loaded."""


def _cache() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("LW_CACHE") or Path(home) / "loopwright").resolve() / "ported"


def _run(command: Sequence[str | Path], failure: str) -> None:
    environment = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MFLAGS")}
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, check=False)
    except OSError as error:
        raise PortError(f"{command[0]} could not be run: {error.strerror}. Install it, or add it to PATH.") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        raise PortError("\n".join([failure, *lines[-MOST_LINES_SHOWN:]]))


def _digest(folder: Path) -> str:
    """A build is for the processor and the GPU that it finds, and a cluster's machines share their homes."""
    digest = hashlib.sha256(platform.node().encode())
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        digest.update(os.fsencode(path.relative_to(folder)) + b"\0" + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:24]


def _make(folder: Path, runtime: Path, name: str) -> None:
    """All ports share one build of the runtime. make is given no path that might have a space."""
    if not runtime.exists():
        shutil.copytree(folder / "runtime", folder / "runtime-copy", dirs_exist_ok=True)
        (folder / "runtime-copy").rename(runtime)
    (folder / name).unlink(missing_ok=True)
    _run(["make", "-s", f"-j{len(os.sched_getaffinity(0))}", "-C", folder, f"LW_DIR=../{runtime.name}",
          f"LW_BUILD=../{runtime.name}/objects", name],
         f"the port in {folder} did not build. Correct the files or the flags; without nvcc, set LW_ENGINE=cpu.")


def build(words: Sequence[str], engine: str) -> Path:
    """The library for an engine, in its port's folder. `words` follow `loopwright port -o DIR`."""
    cache = _cache()
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache, prefix="writing-") as scratch:
            written = Path(scratch) / "port"
            _run([program(), "port", "-o", written, *words], "loopwright could not port it:")
            folder = cache / _digest(written)
            finished = folder / f"finished-{engine}.so"
            if not finished.exists():
                with (cache / "lock").open("w") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX)
                    if not folder.exists():
                        written.rename(folder)
                    if not finished.exists():
                        _make(folder, cache / f"runtime-{_digest(folder / 'runtime')}", f"library-{engine}.so")
                        (folder / f"library-{engine}.so").rename(finished)
    except OSError as error:
        raise PortError(f"the cache {cache} cannot be used: {error}. Set LW_CACHE to another folder.") from None
    return finished
