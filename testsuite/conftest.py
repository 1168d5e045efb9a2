"""Fixtures that drive the built program. $LOOPWRIGHT names it; the default is build/loopwright."""

import collections
import json
import math
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from memo import build_once, once

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "testsuite" / "cases"
INPUTS = ROOT / "testsuite" / "inputs"
EXAMPLES = ROOT / "docs" / "examples"
PROGRAM = Path(os.environ.get("LOOPWRIGHT", ROOT / "build" / "loopwright")).resolve()
os.environ["LOOPWRIGHT"] = str(PROGRAM)  # for the scripts that tests run in other folders
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
collect_ignore = ["test_ported_calls.py"]  # test_ported.py runs it, in a process for each engine
each_device = pytest.mark.parametrize(
    "gpu", [pytest.param(False, id="emulated"), pytest.param(True, id="gpu", marks=pytest.mark.gpu)])


def pytest_configure(config):
    """Each port compiles the same runtime in a folder of its own, which ccache does only once."""
    os.environ["PATH"] = "/usr/lib/ccache:" + os.environ["PATH"]
    os.environ["CCACHE_NOHASHDIR"] = "1"
    if "LW_MEMO" not in os.environ:
        os.environ["LW_MEMO"] = tempfile.mkdtemp(prefix="loopwright-memo-")
        config.add_cleanup(lambda: shutil.rmtree(os.environ["LW_MEMO"]))
    os.environ["MESA_SHADER_CACHE_DIR"] = os.environ["LW_MEMO"]


def pytest_collection_modifyitems(items):
    """With $SAMPLE=N, runs every Nth case of a test with several, every Nth of a file's others, and no long test."""
    step, seen = int(os.environ.get("SAMPLE") or 1), collections.Counter()
    for item in items if step > 1 else ():
        if item.get_closest_marker("gpu"):
            continue
        group = item.function if hasattr(item, "callspec") else item.module
        if seen[group] % step or item.get_closest_marker("long"):
            item.add_marker(pytest.mark.skip(reason="not in the sample that $SAMPLE asks for"))
        seen[group] += 1


def has_gpu():
    if not shutil.which("nvidia-smi"):
        return False
    return "GPU" in subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout


def gcc_offloads():
    found = subprocess.run(["gcc", "-print-prog-name=accel/nvptx-none/mkoffload"], capture_output=True, text=True)
    return Path(found.stdout.strip()).is_absolute()


def pytest_runtest_setup(item):
    needs = {mark.name for mark in item.iter_markers()}
    if "unsanitized" in needs and os.environ.get("SANITIZE"):
        pytest.skip("checks nothing that is built with the sanitizers, so the plain run covers it")
    if "gpu" in needs and not has_gpu():
        pytest.skip("needs an NVIDIA GPU, and this machine has none")
    if needs & {"gpu", "nvcc"} and not shutil.which("nvcc"):
        pytest.skip("needs nvcc, which is not on PATH")


def run(*command, cwd=None, env=None, status=0, stdin="", timeout=180):
    """Runs a command to its end. Its exit status must be `status`, unless that is None."""
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=cwd, env={**os.environ, **(env or {})}, input=stdin, timeout=timeout,
                          capture_output=True, text=True, errors="replace")
    assert status in (None, done.returncode), f"{words} exited {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def assert_same_output(expected, actual, tolerance=1e-6):
    """Text and whole numbers must be equal, and real numbers close."""
    assert NUMBER.sub("#", expected) == NUMBER.sub("#", actual), f"{expected!r} became {actual!r}"
    for a, b in zip(NUMBER.findall(expected), NUMBER.findall(actual), strict=True):
        whole = a.lstrip("+-").isdigit() and b.lstrip("+-").isdigit()
        close = not whole and math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=1e-12)
        assert a == b or close, f"{a} became {b}: {expected!r} against {actual!r}"


class Loops(list):
    """The loops of `analyze --json`."""

    def at(self, line, file=None):
        """The outermost loop that starts on a line."""
        here = [loop for loop in self if loop["line"] == line and file in (None, Path(loop["file"]).name)]
        assert here, f"no loop is listed at line {line}"
        return here[0]

    @property
    def verdicts(self):
        return [loop["verdict"] for loop in self]


class Trace:
    """What LW_TRACE=1 printed in one run of a port."""

    def __init__(self, done):
        self.stdout, self.stderr = done.stdout, done.stderr
        launches = re.findall(r"^lw: kernel (.*)", done.stderr, re.MULTILINE)
        self.kernels = [int(line) for launch in launches for line in re.findall(r":(\d+)", launch)]
        self.fallbacks = [(int(line), why) for line, why in re.findall(r"^lw: host .*?:(\d+) (.*)", done.stderr, re.M)]
        self.uploads = [int(size) for size in re.findall(r"^lw: copy h2d (\d+)", done.stderr, re.MULTILINE)]
        self.downloads = [int(size) for size in re.findall(r"^lw: copy d2h (\d+)", done.stderr, re.MULTILINE)]


class Port:
    """A port's folder, beside the sources that it was made from."""

    def __init__(self, folder, sources, flags):
        self.folder, self.sources, self.flags = folder, sources, flags
        self.built = set()

    def kernel_text(self):
        """The CUDA files, with each comment on one line: where one wraps depends on the length of the source's path."""
        return "".join(path.read_text() for path in sorted(self.folder.glob("kernels/*.cu"))).replace("\n * ", " ")

    def build(self, gpu=False, settings=()):
        """`settings` are make's variables."""
        binary = self.folder / ("program" if gpu else "program-emulated")
        if binary not in self.built:
            words = [*settings, "all" if gpu else "emulated"]
            build_once(self.folder, words, lambda: run("make", "-C", self.folder, *words))
            self.built.add(binary)
        return binary

    def original(self):
        binary = self.folder.with_name(self.folder.name + "-original")
        if binary not in self.built:
            # ccache keeps nothing of a command that also links.
            objects = [f"{binary}-{number}.o" for number in range(len(self.sources))]
            for source, target in zip(self.sources, objects, strict=True):
                run("cc", "-std=gnu11", "-O2", "-w", "-c", source, "-o", target, *self.flags, cwd=self.folder.parent)
            run("cc", *objects, "-o", binary, *self.flags, cwd=self.folder.parent)
            self.built.add(binary)
        return binary

    def compare(self, *arguments, gpu=False, tolerance=1e-6, env=None):
        """Runs the original and the port, requires the same stdout and exit status, and returns the Trace."""
        expected = run(self.original(), *arguments, cwd=self.folder.parent, status=None)
        actual = run(self.build(gpu), *arguments, cwd=self.folder.parent, status=expected.returncode,
                     env={"LW_TRACE": "1", **(env or {})})
        assert_same_output(expected.stdout, actual.stdout, tolerance)
        return Trace(actual)


class Loopwright:
    """The program, run in a scratch folder. A source is a Path, C text, or a dict from file names to text."""

    def __init__(self, folder):
        self.folder = folder
        self.ports = 0

    def __call__(self, *arguments, **options):
        return run(PROGRAM, *arguments, **{"cwd": self.folder, **options})

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def files(self, source):
        if isinstance(source, Path):
            return [source]
        texts = source if isinstance(source, dict) else {"input.c": source}
        for name, text in texts.items():
            self.write(name, text)
        return [name for name in texts if name.endswith(".c")]

    def analyze(self, source, flags=(), status=0):
        done = self("analyze", "--json", *self.files(source), "--", *flags, status=status)
        return Loops(json.loads(done.stdout)["loops"])

    def loops_of(self, path):
        """As analyze(), for a file of the checkout that many tests ask about, and of which nothing is decided."""
        return once((PROGRAM, path), lambda: self.analyze(path))

    def port(self, source, options=("--all",), flags=("-lm",)):
        sources = self.files(source)
        self.ports += 1
        folder = self.folder / f"port{self.ports}"
        self("port", "--no-variants", *options, "-o", folder, *sources, "--", *flags)
        return Port(folder, sources, flags)


@pytest.fixture(autouse=True)
def state_home(tmp_path_factory, monkeypatch):
    """No test sees the preferences of the user, or of another test."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture
def lw(tmp_path):
    assert PROGRAM.exists(), f"{PROGRAM} is missing: run ./dev build, or set LOOPWRIGHT"
    return Loopwright(tmp_path)
