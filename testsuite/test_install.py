"""An installed copy: its main job, its header, its man page and its completions; and the help that they share."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess

import pytest
from conftest import EXAMPLES, PROGRAM, ROOT, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    run("meson", "install", "-C", PROGRAM.parent, "--no-rebuild", "--quiet", "--strip", "--destdir", stage)
    return next(stage.rglob("bin/loopwright")).parent.parent


@pytest.fixture(scope="module")
def helps():
    """From each command's name, which is empty for the screen, to its help."""
    names = re.findall(r"^  loopwright ([a-z]+) ", run(PROGRAM, "--help").stdout.split("\nINPUT")[0], re.MULTILINE)
    assert {"analyze", "port", "verify"} <= set(names)
    return {name: run(PROGRAM, name or "any.c", "--help").stdout for name in ["", *names]}


def options_in(help_text):
    return re.findall(r"^  (?:-\w,|   ) (--[a-z-]+)", help_text, re.MULTILINE)


def examples_in(help_text):
    return re.findall(r"^  # .*\n  loopwright (.*)", help_text, re.MULTILINE)


def test_the_installed_program_does_the_main_job(prefix, tmp_path):
    def installed(*arguments):
        return run(prefix / "bin" / "loopwright", *arguments, cwd=tmp_path).stdout

    shutil.copy(prefix / "share/doc/loopwright/docs/examples/heat.c", tmp_path)
    assert "heat.c:20:5: note: guarded" in installed("analyze", "heat.c")
    assert "Before" in installed("explain", "scan")
    installed("port", "-o", "port", "heat.c", "--", "-lm")
    installed("verify", "--emulated", "port", "--", "16", "2")
    assert "emulat" in installed("runs", "1")


def test_nothing_installed_names_the_checkout_or_the_build(prefix):
    files = [path for path in prefix.rglob("*") if path.is_file()]
    assert len(files) > 10
    for folder in (ROOT, PROGRAM.parent):
        # A short path, such as /src, is also the end of others.
        mention = re.compile(rb"(?<![\w.)}/-])" + re.escape(bytes(folder)) + rb"[/\0]")
        assert [path for path in files if mention.search(path.read_bytes())] == []


def test_the_example_plugin_builds_against_the_installed_header(prefix, tmp_path):
    flags = run("pkg-config", "--define-prefix", "--cflags", "--libs", "loopwright",
                env={"PKG_CONFIG_LIBDIR": str(prefix / "share/pkgconfig")}).stdout.split()
    assert flags == [f"-I{prefix}/include"]
    run("cc", "-shared", "-fPIC", *flags, prefix / "share/doc/loopwright/docs/examples/plugin/precision.c",
        "-o", "precision.so", cwd=tmp_path)
    (tmp_path / "a.c").write_text("void f(float v[9])\n{\n    for (int i = 0; i < 9; i++)\n        v[i] *= 0.1;\n}\n")
    done = run(prefix / "bin/loopwright", "analyze", "--plugin", "precision.so", "a.c", cwd=tmp_path)
    assert "[double-promotion]" in done.stdout


# ---- Help ----


def test_each_command_has_help_that_fits_and_an_example(helps):
    for name, text in [*helps.items(), ("", run(PROGRAM, "--help").stdout)]:
        assert max(map(len, text.splitlines())) <= 80, text
        assert examples_in(text), f"add `{name}` to ui/manual/guide.c"
        assert all(example.startswith(name) for example in examples_in(text))
    assert run(PROGRAM, "help", "port").stdout == helps["port"]


def test_the_examples_run(lw, helps):
    """Those that measure, or that need what a GPU left, must at least be understood."""
    shutil.copy(EXAMPLES / "heat.c", lw.folder)
    shutil.copy(EXAMPLES / "distances.lwb", lw.folder)
    lw.write("sums.c", "double sums[100000];\nvoid add_up(void)\n{\n    for (int i = 1; i < 100000; i++)\n"
                       "        sums[i] += sums[i - 1];\n}\n")
    for name, text in helps.items():
        for example in examples_in(text):
            words = shlex.split(example)
            if name in ("verify", "calibrate", "import", "runs", "profile", "cells", "jupyter", "live"):
                lw(*words[:words.index("--") if "--" in words else None], "--help")
            else:
                lw(*words)


@pytest.mark.parametrize("typed, expected", [
    ("analyse a.c", "did you mean `analyze`?"),
    ("prot a.c", "did you mean `port`?"),
    ("help verfy", "did you mean `verify`?"),
    ("version", "did you mean `--version`?"),
    ("--verison", "did you mean --version?"),
    ("analyze --jsno a.c", "did you mean --json?"),
    ("analyze -json a.c", "did you mean --json?"),
    ("port --traget=cuda a.c", "did you mean --target?"),
    ("verify --emul port", "did you mean --emulated?"),
    ("zebra", "a file; `loopwright --help`"),
    ("port -Wall a.c", "compiler flags go last"),
    ("port -std=c99 a.c", "compiler flags go last"),
])
def test_a_slip_gets_the_nearest_word(lw, typed, expected):
    assert expected in lw(*typed.split(), status=2).stderr


def test_the_man_page_is_clean_and_has_every_option(prefix, helps):
    done = run("man", "--warnings", "-l", prefix / "share/man/man1/loopwright.1", env={"MANWIDTH": "200"})
    assert done.stderr == ""
    page = " ".join(done.stdout.split())
    for name, text in helps.items():
        assert f"loopwright {name}" in page
        assert [each for each in options_in(text) + examples_in(text) if each not in page] == []


# ---- Completion ----


def test_completion_offers_every_command_and_option(helps):
    def offers(*words):
        return [line.split("\t")[0] for line in run(PROGRAM, "--complete", *words).stdout.splitlines()]

    assert offers("") == [*filter(None, helps), ":sources"]
    for name, text in helps.items():
        assert offers(name or "a.c", "-") == options_in(text)


SETUP = {
    "bash": ("bash --norc --noprofile -i",
             "BASH_COMPLETION_USER_DIR={share}/bash-completion; . /usr/share/bash-completion/bash_completion"),
    "zsh": ("zsh -f -i", "fpath+=({share}/zsh/*); autoload compinit; compinit -D -u; bindkey -e"),
}
COMPLETIONS = {
    "anal": "analyze",
    "sol": "solver.c",
    "help ver": "help verify",
    "--store x cali": "--store x calibrate",
    "port --tar": "port --target",
    "port --target cu": "port --target cuda",
    "analyze --tier=no": "analyze --tier=novice",
    "--tier ex": "--tier expert",
    "analyze --json sol": "analyze --json solver.c",
    "analyze my": "analyze my file.c",
    "analyze --plugin solver.s": "analyze --plugin solver.so",
    "explain may-ov": "explain may-overlap",
    "explain solver.c:3 sol": "explain solver.c:3 solver.c",
    "apply --write inter": "apply --write interchange",
    "apply --port sol": "apply --port solver.c",
    "decisions rej": "decisions reject",
    "decisions undo sol": "decisions undo solver.c",
    "runs time": "runs timeline",
    "graph roof": "graph roofline",
    "dump eff": "dump effects",
    "dump ir sol": "dump ir solver.c",
    "verify --emulated p": "verify --emulated port1/",
    "verify port1 -- pa": "verify port1 -- params",
    "calibrate sol": "calibrate sol",
}


@pytest.mark.parametrize("shell", SETUP)
def test_tab_completes_in_a_real_shell(lw, prefix, shell):
    for name in ("solver.c", "solver.so", "my file.c", "params", "port1/Makefile"):
        lw.write(name, "")
    command, setup = SETUP[shell]
    ours, theirs = pty.openpty()
    environment = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}", "TERM": "dumb", "INPUTRC": "/dev/null",
                   "HISTFILE": "/dev/null"}
    child = subprocess.Popen(command.split(), stdin=theirs, stdout=theirs, stderr=theirs, cwd=lw.folder,
                             env=environment, start_new_session=True)

    def answer_to(keys):
        os.write(ours, keys.encode())
        seen = b""
        while not (found := re.search(rb"<<(.*)>>.*ready> ", seen, re.DOTALL)):
            assert select.select([ours], [], [], 120)[0], seen
            seen += os.read(ours, 4096)
        return found[1].decode()

    try:
        answer_to(setup.format(share=prefix / "share") + """; PS1=rea'dy> '; say() { echo '<'"<${*:2}>"'>'; }; say\n""")
        # Control-A puts `say` before the completed line. The dot keeps zsh from taking back a folder's slash.
        completed = {typed: answer_to(f"loopwright {typed}\t.\x01say \n").rstrip(" .") for typed in COMPLETIONS}
        assert completed == COMPLETIONS
    finally:
        child.kill()
        child.wait()
        os.close(ours)
        os.close(theirs)
