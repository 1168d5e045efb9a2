"""The store when things go wrong: damage, other versions, no room, no permission, and other processes."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from conftest import INPUTS, PROGRAM, run

STORES = INPUTS / "stores"
REJECT = ["decisions", "reject", "p.c:4", "p.c"]
ACCEPT = ["decisions", "accept", "p.c:4", "p.c"]
APPLY = ["apply", "--port", "--all", "--no-decisions", "--write", "p.c"]
APPLICATION_ID = 0x4C575254


@pytest.fixture
def store(lw):
    shutil.copy(STORES / "p.c", lw.folder)
    return lw.folder / ".loopwright/store.sqlite"


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def rows(path):
    with closing(sqlite3.connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: database.execute(f"SELECT * FROM {name}").fetchall() for name, in tables}


def version_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def write_version(path, version):
    path.parent.mkdir()
    script = "".join((STORES / f"version-{n}.sql").read_text() for n in range(1, version + 1))
    execute(path, f"BEGIN; {script} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {version}; COMMIT")


def require(*prefix):
    if not shutil.which(prefix[0]) or run(*prefix, "true", status=None).returncode:
        pytest.skip(f"needs `{' '.join(prefix)}`, which does not work here")
    return prefix


def test_each_earlier_version_has_a_sample(lw, store):
    lw(*REJECT)
    assert [n for n in range(1, version_of(store)) if not (STORES / f"version-{n}.sql").exists()] == []


@pytest.mark.parametrize("version", range(1, len(list(STORES.glob("*.sql"))) + 1))
def test_a_store_of_an_earlier_version_opens_whole(lw, store, version):
    write_version(store, version)
    held, untouched = rows(store), store.read_bytes()
    assert "A made-up summary." in lw("runs", 1).stdout
    done = lw("analyze", "--json", "p.c")
    assert "warning" not in done.stderr
    assert (json.loads(done.stdout)["estimate"]["host_seconds"] == 7) == (version >= 2)
    assert ("p.c:4:5: rejected" in lw("decisions", "p.c").stdout) == (version >= 3)
    assert store.read_bytes() == untouched

    lw(*ACCEPT)
    assert version_of(store) >= version
    now = rows(store)
    for table, old in held.items():
        assert [row[:len(old[0])] for row in now[table][:len(old)]] == old


def scribble(path):
    data = path.read_bytes()
    path.write_bytes(data[:4096] + b"\xa5" * (len(data) - 4096))


@pytest.mark.parametrize("spoil, complaint", [
    pytest.param(lambda path: path.write_bytes(b"not a database " * 999), "It is damaged", id="overwritten"),
    pytest.param(lambda path: os.truncate(path, 5000), "It is damaged", id="truncated"),
    pytest.param(scribble, "It is damaged", id="scribbled"),
    pytest.param(lambda path: execute(path, "DROP TABLE decisions"), "It is damaged", id="a table gone"),
    pytest.param(lambda path: execute(path, "PRAGMA user_version = 999"), "a newer loopwright", id="newer"),
    pytest.param(lambda path: execute(path, "PRAGMA application_id = 7"), "another program's", id="foreign")])
def test_a_bad_store_is_named_left_alone_and_stops_no_analysis(lw, store, spoil, complaint):
    lw(*REJECT)
    spoil(store)
    spoiled = store.read_bytes()
    done = lw("analyze", "p.c")
    assert "1 parallel" in done.stdout
    assert done.stderr.count(complaint) == 1 and "--store DIR" in done.stderr
    assert complaint in lw(*ACCEPT, status=2).stderr
    assert store.read_bytes() == spoiled


def test_a_read_only_store_is_read(lw, store):
    # Permissions bind root only once it has given up the right to pass over them.
    prefix = require("setpriv", "--bounding-set=-dac_override,-dac_read_search") if os.geteuid() == 0 else ()
    write_version(store, 3)
    store.chmod(0o444)
    store.parent.chmod(0o555)
    assert "p.c:4:5: rejected" in run(*prefix, PROGRAM, "decisions", "p.c", cwd=lw.folder).stdout
    for command in (ACCEPT, APPLY):
        assert "Check that you may write there" in run(*prefix, PROGRAM, *command, cwd=lw.folder, status=2).stderr
    assert sorted(path.name for path in lw.folder.iterdir()) == [".loopwright", "p.c"]
    store.parent.chmod(0)
    assert "warning" in run(*prefix, PROGRAM, "analyze", "p.c", cwd=lw.folder).stderr
    store.parent.chmod(0o755)


def test_a_limit_on_file_sizes_loses_nothing(lw, store):
    lw(*REJECT)
    held = rows(store)
    for command in (ACCEPT, APPLY):
        assert "Make room" in run("prlimit", "--fsize=8192", PROGRAM, *command, cwd=lw.folder, status=2).stderr
    assert "p.c:4:5: rejected" in lw("decisions", "p.c").stdout
    assert rows(store) == held
    assert (lw.folder / "p.c").read_bytes() == (STORES / "p.c").read_bytes()


FULL_DISK = """
mount -t tmpfs -o size=400k none disk && cd disk && cp ../p.c . || exit
step() { name=$1; shift; "$LW" "$@" > ../$name.txt 2>&1; echo "status $?" >> ../$name.txt; }
step first decisions reject p.c:4 p.c
step port apply --port --all --no-decisions --write p.c
ls -A > ../left.txt; cp p.c ../after.c
step undo apply --undo
cat /dev/zero > filler
step second decisions accept p.c:4 p.c
step list decisions p.c
rm filler
step third decisions accept p.c:4 p.c
"""


def test_a_full_disk_loses_nothing(lw, store):
    (lw.folder / "disk").mkdir()
    prefix = require("unshare", "--map-root-user", "--mount")
    if run(*prefix, "mount", "-t", "tmpfs", "none", "disk", cwd=lw.folder, status=None).returncode:
        pytest.skip("needs to mount a tmpfs, which is not allowed here")
    run(*prefix, "sh", "-c", FULL_DISK, cwd=lw.folder, env={"LW": str(PROGRAM)})
    said = {path.stem: " ".join(path.read_text().split()) for path in lw.folder.glob("*.txt")}
    assert re.search("nothing was changed: cannot write .*No space left.* status 2", said["port"])
    assert said["left"] == ".loopwright p.c" and "nothing to undo" in said["undo"]
    assert (lw.folder / "after.c").read_bytes() == (STORES / "p.c").read_bytes()
    assert re.search("was not saved.*disk is full.*Make room.* status 2", said["second"])
    assert re.search("rejected.* status 0", said["list"])
    assert re.search("accepted.* status 0", said["third"])


def test_a_writer_that_is_killed_loses_only_its_own_change(lw, store):
    lw(*REJECT)
    run(sys.executable, "-c", f"""import os, sqlite3
database = sqlite3.connect({str(store)!r})
database.execute("PRAGMA cache_size = 1")
database.execute("DELETE FROM decisions")
database.execute("INSERT INTO preferences VALUES ('filler', zeroblob(999999))")
os.kill(os.getpid(), 9)""", status=-9)
    assert store.with_name("store.sqlite-journal").exists()
    assert "p.c:4:5: rejected" in lw("decisions", "p.c").stdout


def test_processes_that_decide_at_once_all_succeed(lw):
    count = 6
    loops = "".join(f"    for (int i = 0; i < {k + 9}; i++) a[i] = i;\n" for k in range(count))
    lw.write("p.c", f"double a[99];\nint main(void) {{\n{loops}}}\n")
    children = [subprocess.Popen([PROGRAM, "decisions", "reject", f"p.c:{k + 3}", "p.c"], cwd=lw.folder,
                                 stdout=subprocess.DEVNULL) for k in range(count)]
    assert [child.wait() for child in children] == [0] * count
    assert lw("decisions", "p.c").stdout.count(": rejected") == count
