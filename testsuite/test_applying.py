"""`apply`: rewrites and whole ports in the user's own tree, and undoing them."""

import shutil
import sqlite3

import pytest
from conftest import INPUTS, assert_same_output, run

PEEL = (b"/* caf\xe9 */\r\nvoid f(int n, double *a)\r\n{\r\n"
        b"    for (int i = 0; i < n; i++)\r\n        a[i] = 2 * a[i] + a[0];\r\n}\r\n")
REWRITE = ["apply", "--write", "peeling", "peel.c:4", "peel.c"]
SOURCES = ["main.c", "grid.c", "physics.c"]
PORT = ["apply", "--port", "--all", "--write", *SOURCES]


def tree(folder):
    """Each file's bytes and mode, and each folder, but for the store."""
    return {str(path.relative_to(folder)): (path.is_file() and path.read_bytes(), path.stat().st_mode)
            for path in folder.rglob("*") if ".loopwright" not in path.parts}


@pytest.fixture
def solver(lw):
    lw.folder = shutil.copytree(INPUTS / "residency/solver", lw.folder / "it's $mine #1")
    return lw


def test_a_rewrite_is_undone_to_the_byte_and_the_mode(lw):
    lw.write("real.c", PEEL).chmod(0o640)
    (lw.folder / "peel.c").symlink_to("real.c")
    before = tree(lw.folder)
    assert "Nothing was changed" in lw("apply", *REWRITE[2:]).stderr
    assert not (lw.folder / ".loopwright").exists()
    lw(*REWRITE)
    after = tree(lw.folder)
    assert after.keys() == before.keys() and (lw.folder / "peel.c").is_symlink()
    assert after["real.c"][0] != PEEL and after["real.c"][1] == before["real.c"][1]
    assert "restore real.c" in lw("apply", "--undo").stderr
    assert tree(lw.folder) == before
    assert "nothing to undo" in lw("apply", "--undo", status=2).stderr


def test_changes_are_undone_newest_first_after_the_folder_has_moved(lw):
    for name in ("peel.c", "other.c"):
        lw.write(f"here/{name}", PEEL)
        lw("apply", "--write", "peeling", f"{name}:4", name, cwd=lw.folder / "here")
    there = (lw.folder / "here").rename(lw.folder / "there")
    lw("apply", "--undo", cwd=there)
    assert (there / "other.c").read_bytes() == PEEL != (there / "peel.c").read_bytes()
    lw("apply", "--undo", "--store", "there/.loopwright")
    assert (there / "peel.c").read_bytes() == PEEL


def test_undo_never_loses_a_later_edit(solver):
    before = tree(solver.folder)
    solver(*PORT)
    edited = solver.write("physics.c", (solver.folder / "physics.c").read_bytes() + b"/* mine */\n").read_bytes()
    applied = tree(solver.folder)
    assert "physics.c has been edited" in solver("apply", "--undo", status=2).stderr
    assert tree(solver.folder) == applied
    assert "kept as physics.c.edited" in solver("apply", "--undo", "--force").stderr
    after = tree(solver.folder)
    assert after.pop("physics.c.edited")[0] == edited
    assert after == before


def test_an_applied_port_builds_both_ways_and_leaves_no_trace(solver):
    folder = solver.folder
    run("cc", "-O1", *SOURCES, "-o", folder.parent / "original", "-lm", cwd=folder)
    expected = run(folder.parent / "original", 12, 3).stdout
    before = tree(folder)
    preview = solver(*[word for word in PORT if word != "--write"])
    assert "+++ b/physics.c" in preview.stdout and "add     gpu-port/" in preview.stderr
    assert tree(folder) == before

    assert "@gpu-port/link.flags" in solver(*PORT).stderr
    run("make", "-C", "gpu-port", "emulated", "link-emulated.flags", cwd=folder)
    run("cc", "-O1", *SOURCES, "-o", folder.parent / "own", "-lm", "@gpu-port/link-emulated.flags", cwd=folder)
    for binary in (folder / "gpu-port/program-emulated", folder.parent / "own"):
        done = run(binary, 12, 3, env={"LW_TRACE": "1"})
        assert "lw: kernel physics.c" in done.stderr
        assert_same_output(expected, done.stdout)

    applied = (folder / "main.c").read_bytes()
    solver.write("main.c", applied + b"#error make reads my own file\n")
    assert "make reads my own file" in run("make", "-C", "gpu-port", "emulated", cwd=folder, status=2).stderr
    solver.write("main.c", applied)
    assert "hold a port already" in solver("port", "-o", "again", ".", status=2).stderr
    solver("apply", "--undo")
    assert tree(folder) == before


@pytest.mark.parametrize("obstacle, complaint", [
    (lambda folder: (folder / "physics.c").chmod(0o444), "physics.c is read-only"),
    (lambda folder: (folder / "lw_port.h").write_text("mine"), "lw_port.h is in the way"),
    (lambda folder: (folder / ".loopwright").write_text("mine"), "nothing was changed")])
def test_it_is_all_or_nothing(solver, obstacle, complaint):
    obstacle(solver.folder)
    before = tree(solver.folder)
    assert complaint in solver(*PORT, status=2).stderr
    assert tree(solver.folder) == before


def test_a_folder_of_the_users_is_not_taken_over(solver):
    solver.write("gpu-port/src/mine.txt", "mine")
    before = tree(solver.folder)
    assert "gpu-port-2/" in solver(*PORT).stderr
    solver("apply", "--undo")
    assert tree(solver.folder) == before


def test_a_change_that_a_kill_cut_short_is_undone(solver):
    solver.write("peel.c", PEEL)
    before = tree(solver.folder)
    solver(*PORT)
    # As a kill between two renames leaves it.
    solver.write("physics.c", before["physics.c"][0])
    shutil.rmtree(solver.folder / "gpu-port/runtime")
    with sqlite3.connect(solver.folder / ".loopwright/store.sqlite") as database:
        database.execute("UPDATE changes SET is_complete = 0")
    assert "cut short" in solver(*REWRITE, status=2).stderr
    solver("apply", "--undo")
    assert tree(solver.folder) == before


@pytest.mark.parametrize("words, complaint", [
    (["--undo", "peel.c"], "needs no other operand"),
    (["--force", "peeling", "peel.c:4", "peel.c"], "--force goes with --undo"),
    (["--port", "peel.c"], "no loop is ported")])
def test_bad_usage_is_explained(lw, words, complaint):
    lw.write("peel.c", PEEL)
    assert complaint in lw("apply", *words, status=2).stderr
